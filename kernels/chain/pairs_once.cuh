/* If every molecule has a warp of its own, the team sums all moves before it decides any. Each pair
 * is then summed once, for the later molecule, in all four combinations of their poses. That gives
 * both moves' changes and their link for two thirds of the work. */
#ifndef PAIRMC_KERNELS_CHAIN_PAIRS_ONCE_CUH
#define PAIRMC_KERNELS_CHAIN_PAIRS_ONCE_CUH

#include "kernels/chain/move.cuh"

/* [the probe's pose][the neighbour's] */
struct PoseSums {
    Change of[2][2];
};

template <class Kind>
DEVICE PoseSums sum_in_all_poses(const Probe<Kind> &probe, Neighbor other, Position shift) {
    const Team &team = probe.team;
    const Space &space = team.state().space;
    const Metric metric = metric_of<Kind>(space);
    Neighbor moved = other;
    moved.position = position_add(other.position, shift);
    PoseSums sums = {};
    for_each_site<Kind>(team, other, 0, [&](OtherSite<Kind> theirs) {
        const Position there[2] = {theirs.position(space),
                                   site_of<Kind>(team, moved, 1, theirs.number).position(space)};
#pragma unroll 1
        for (int k = 0; k < probe.site_count; k++) {
            const PairTerms terms = terms_of<Kind>(team, probe.type(k), theirs.site.type);
            float r2[4];
#pragma unroll
            for (int n = 0; n < 4; n++)
                r2[n] = separation(metric, probe.site(n / 2, k), there[n % 2]).r2;
            const float nearest2 = fminf(fminf(r2[0], r2[1]), fminf(r2[2], r2[3]));
            with_pair_formula<Kind>(team, terms, nearest2, [&](auto pair) {
#pragma unroll
                for (int n = 0; n < 4; n++)
                    sums.of[n / 2][n % 2] = change_plus(sums.of[n / 2][n % 2], pair(space, r2[n]));
            });
        }
    });
    return sums;
}

/* The warp's move. They are dealt back and forth from the last, so all blocks get as many pairs. */
DEVICE uint32_t slot_of_warp(const Team &team) {
    const int block = team.warp % 2 ? team.plan.blocks - 1 - team.block : team.block;
    const uint32_t from_last = plan_warp_number(&team.plan, block, team.warp);
    return from_last < team.count() ? team.slot_of()[team.count() - 1 - from_last] : NO_SLOT;
}

/* Each molecule that is queued will become a link. Without room for them, the sweep is crowded. */
template <class Kind>
DEVICE Backlog queue_earlier(const Team &team, uint64_t sweep, uint32_t slot) {
    const Record own = load_record(team.records() + slot);
    const Query query =
        query_of_move<Kind>(team.state(), own, draw_shift<Kind>(team, sweep, own), slot, own.tag);
    int queued = queue_whole<Kind, Seek::earlier>(team, team.state().stencil, query);
    if (queued == NONE_QUEUED || queued > team.plan.link_capacity) {
        team.control().crowded_until = sweep + 1;
        queued = 0;
    }
    return Backlog{slot, tag_species(own.tag), queued};
}

DEVICE void add_to_lone_change(const Team &team, uint32_t slot, Change change) {
    Change *sum = team.lone_changes() + slot;
    if (change.energy)
        add_global(&sum->energy, (uint64_t)change.energy);
    if (change.overlaps)
        add_global(&sum->overlaps, change.overlaps);
}

/* Sums 32 entries of a warp's queue, and leaves their links in the same places. */
template <class Kind>
DEVICE void sum_group(const Team &owner, uint32_t parity, Backlog backlog, int first) {
    const bool active = first + owner.lane < backlog.length;
    const uint32_t slot = owner.queue()[active ? first + owner.lane : first];
    const PoseSums sums = sum_in_all_poses(Probe<Kind>(owner, backlog.species, {}, {}),
                                           load_neighbor(owner.records(), slot),
                                           load_trial(owner.trials(parity) + slot).shift);
    const Change own = change_minus(sums.of[1][0], sums.of[0][0]),
                 coupling = change_minus(change_minus(sums.of[1][1], sums.of[0][1]), own);
    if (active) {
        owner.links()[first + owner.lane] = Link{coupling.energy, coupling.overlaps, slot};
        add_to_lone_change(owner, slot, change_minus(sums.of[0][1], sums.of[0][0]));
    }
    __syncwarp();
    const Change total = warp_sum<Kind>(active ? own : Change{0, 0});
    if (owner.lane == 0)
        add_to_lone_change(owner, backlog.slot, total);
    __syncwarp();
}

/* The last molecules have all the pairs and the first none, so a block's warps share them out. */
template <class Kind> DEVICE void sum_backlogs(const Team &team, uint32_t parity) {
    const Backlog *backlogs = team.state().backlogs;
    const int length = team.lane < team.plan.warps ? backlogs[team.lane].length : 0;
    uint32_t groups;
    const uint32_t before = warp_prefix((uint32_t)(length + WARP - 1) / WARP, groups);
    for (uint32_t group = team.warp; uniform(group < groups); group += team.plan.warps) {
        const int owner = __popc(__ballot_sync(ALL_LANES, before <= group)) - 1;
        sum_group<Kind>(team.in_memory_of(owner), parity, backlogs[owner],
                        (int)(group - __shfl_sync(ALL_LANES, before, owner)) * WARP);
    }
}

/* In place of a number of links left, for a crowded sweep, which must be summed the usual way. */
constexpr int NOT_SWEPT = -1;

template <class Kind> DEVICE int decide_backlog(const Team &team, uint64_t sweep) {
    const Backlog &backlog = team.state().backlogs[team.warp];
    if (uniform(backlog.slot == NO_SLOT))
        return uniform(team.control().crowded_until == sweep + 1) ? NOT_SWEPT : 0;
    const Move move = load_move<Kind>(team, parity_tag(sweep), backlog.slot);
    const bool is_crowded = team.control().crowded_until == sweep + 1;
    Pending<Kind> pending;
    if (team.lane == 0)
        pending.known = team.lone_changes()[move.slot];
    const int count = uniform(backlog.length);
#pragma unroll 1
    for (int first = 0; first < count; first += WARP) {
        const Link link = team.links()[min(first + team.lane, count - 1)];
        __syncwarp();
        pending.link(team, first + team.lane < count, link.slot, link_change<Kind>(link));
    }
    if (team.lane == 0)
        team.lone_changes()[move.slot] = Change{0, 0};
    __syncwarp();
    if (uniform(is_crowded))
        return NOT_SWEPT;
    return decide_move<Kind, true>(team, move, ShapeMove<Kind>(team, move.slot), Change{0, 0},
                                   pending, true);
}

/* Returns the number of links left to settle_links, or NOT_SWEPT. Unless the sweep `is_drawn`,
 * spare warps draw it while the others search. */
template <class Kind> DEVICE int sweep_pairs_once(const Team &team, uint64_t sweep, bool is_drawn) {
    if (!is_drawn)
        draw_trials<Kind>(team, sweep);
    const uint32_t slot = uniform(slot_of_warp(team));
    Backlog backlog = {NO_SLOT, 0, 0};
    if (slot != NO_SLOT)
        backlog = queue_earlier<Kind>(team, sweep, slot);
    if (team.lane == 0)
        team.state().backlogs[team.warp] = backlog;
    if (!is_drawn)
        team.barrier();
    if (slot != NO_SLOT) {
        const Move move = load_move<Kind>(team, parity_tag(sweep), slot);
        probe_of_move<Kind>(team, slot, move.own, move.trial.shift);
    }
    __syncthreads();
    sum_backlogs<Kind>(team, parity_tag(sweep));
    team.barrier();
    return uniform(decide_backlog<Kind>(team, sweep));
}

#endif
