/* A whole sweep at once. Each move is summed against the molecules that it can be sure of. An
 * earlier move that is still undecided becomes a link, which widens the bounds on the change until
 * that move's record shows its outcome. The lowest undecided move has no links, and some warp is
 * always working on it, so the sweep ends, with the serial chain's answer. */
#ifndef PAIRMC_KERNELS_CHAIN_SWEEP_CUH
#define PAIRMC_KERNELS_CHAIN_SWEEP_CUH

#include "kernels/chain/ahead.cuh"
#include "kernels/chain/lists.cuh"
#include "kernels/chain/move.cuh"

/* Sums the move against each queued neighbour where the serial chain would see it. An earlier one
 * that is undecided counts where it began, and its term is kept. */
template <class Kind>
DEVICE void sum_queued(const Move &move, const Probe<Kind> &probe, int count,
                       Pending<Kind> &pending) {
    const Team &team = probe.team;
    const Metric metric = metric_of<Kind>(team.state().space);
    visit_queue(team, count, move.slot, [&](Neighbor other, bool active) {
        /* The tag before the mover's is never in doubt. */
        const uint32_t tag = active ? other.tag : move.tag - 1;
        const bool in_doubt = is_in_doubt(tag, move.tag), any_in_doubt = uniform(in_doubt);
        const bool decided = is_decided(tag, move.parity);
        const int pose = (decided & !in_doubt) ? (int)(tag & TAG_ACCEPTED) : 0;
        if (any_in_doubt) {
            /* A later move that was accepted, which this one must see undone. */
            if (in_doubt & decided & (tag & TAG_ACCEPTED))
                other.position = position_undone<Kind>(team, move.parity, other);
            __syncwarp();
        }
        const Change change = neighbor_change<2>(probe, metric, other, pose);
        if (active)
            pending.known = change_plus(pending.known, change);
        if (any_in_doubt)
            pending.keep(team, in_doubt & !decided, other.slot, change);
    });
    __syncwarp();
}

/* Turns the terms that were kept into links, by summing against those neighbours' trials. */
template <class Kind>
DEVICE void couple(const Probe<Kind> &probe, uint32_t parity, Pending<Kind> &pending) {
    const Team &team = probe.team;
    const int kept = pending.links;
    pending.links = 0;
#pragma unroll 1
    for (int first = 0; first < kept; first += WARP) {
        Link link = team.links()[min(first + team.lane, kept - 1)];
        Neighbor other = load_neighbor(team.records(), link.slot);
        Position shift = load_shift<Kind>(team, parity, link.slot, other.position.at[0]);
        if (!is_decided(other.tag, parity))
            other.position = position_add(other.position, shift);
        Change coupling =
            change_minus(neighbor_change<2>(probe, metric_of<Kind>(team.state().space), other, 1),
                         link_change<Kind>(link));
        pending.take(team, parity, first + team.lane < kept, other.tag, link.slot, coupling);
    }
    __syncwarp();
}

/* Returns what decide_move does. */
template <class Kind, bool in_team>
DEVICE int try_move(const Team &team, uint32_t parity, uint32_t item, uint32_t slot, bool has_lists,
                    int queued, bool may_leave_links) {
    ListShare list = {};
    if (has_lists) {
        list = load_list(team, item);
        prefetch_list(team, item + team.moves<in_team>().stride);
    }
    const Move move = load_move<Kind>(team, parity, slot);
    const ShapeMove<Kind> shape(team, slot);
    if (shape.is_idle()) {
        if (team.lane == 0)
            store_record<in_team>(team.records() + slot, Record{move.own.position, move.tag});
        return 0;
    }
    Probe<Kind> probe = probe_of_move<Kind>(team, slot, move.own, move.trial.shift);
    probe.moved = shape.moved();
    const Change binding = is_adsorbed<Kind>(team) ? binding_of(probe, 1) : Change{0, 0};
    Pending<Kind> pending;
    const int length = has_lists && uniform(move.trial.allowance > 0) ? list.length() : 0;
    bool is_summed = length || queued != NONE_QUEUED;
    if (is_summed)
        sum_queued(move, probe,
                   length ? queue_listed<Kind, in_team>(team, query_of_move<Kind>(team, move), list,
                                                        length)
                          : queued,
                   pending);
    for (; !is_summed || pending.links > team.plan.link_capacity; is_summed = true) {
        /* Too many to keep: once these are decided, the next attempt meets fewer. */
        if (is_summed)
            await_kept<in_team>(team, parity, team.plan.link_capacity);
        pending = Pending<Kind>();
        search<Kind, Seek::in_sweep>(team, team.state().stencil, query_of_move<Kind>(team, move),
                                     [&](int count) { sum_queued(move, probe, count, pending); });
    }
    if (is_adsorbed<Kind>(team) && team.lane == 0)
        pending.known = change_plus(pending.known,
                                    change_minus(binding, team.bindings()[tag_molecule(move.tag)]));
    if (shape.changes_shape() && team.lane == 0)
        pending.known = change_plus(pending.known, shape.inner());
    couple(probe, parity, pending);
    return decide_move<Kind, in_team>(team, move, shape, binding, pending, may_leave_links);
}

/* Returns the number of links left to settle_links. */
template <class Kind, bool in_team> DEVICE int try_moves(const Team &team, uint32_t parity) {
    const bool has_lists = !Kind::molecular && uniform(team.state().listed_drift > 0);
    const Moves moves = team.moves<in_team>();
    int links_left = 0;
    /* A team has too few moves to hide a load behind, so it looks each slot up a move ahead. */
    uint32_t next = in_team && moves.first < moves.end ? team.slot_of_move(moves.first) : 0;
    for (uint32_t item = moves.first; item < moves.end; item += moves.stride) {
        bool is_last = item + moves.stride >= moves.end;
        uint32_t slot = in_team ? next : team.slot_of_move<false>(item);
        if (in_team && !is_last)
            next = team.slot_of_move(item + moves.stride);
        links_left = try_move<Kind, in_team>(team, parity, item, slot, has_lists, NONE_QUEUED,
                                             in_team && is_last);
        __syncwarp();
    }
    return links_left;
}

/* In a team that looks ahead, a warp has at most one move, and no list. */
template <class Kind> DEVICE int try_queued_move(const Team &team, uint32_t parity, int queued) {
    const uint32_t slot = team.first_item();
    if (slot >= team.count())
        return 0;
    warm_cache(team, queued);
    int links_left = try_move<Kind, true>(team, parity, slot, slot, false, queued, true);
    __syncwarp();
    return uniform(links_left);
}

/* `queued` is what search_ahead returned. Returns the number of links left to settle_links. */
template <class Kind> DEVICE int run_sweep(const Launch &launch, uint64_t sweep, int queued) {
    const uint32_t parity = parity_tag(sweep);
    if (!Kind::molecular && launch.plan.looks_ahead)
        return try_queued_move<Kind>(Team(launch), parity, queued);
    if (launch.plan.blocks > 1)
        return try_moves<Kind, true>(Team(launch), parity);
    return try_moves<Kind, false>(Team(launch), parity);
}

#endif
