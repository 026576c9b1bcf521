/* Waiting for the earlier moves that a move depends on. A team of several blocks (`in_team`) has to
 * look past L1 for their outcomes. */
#ifndef PAIRMC_KERNELS_CHAIN_LINKS_CUH
#define PAIRMC_KERNELS_CHAIN_LINKS_CUH

#include "kernels/chain/team.cuh"

/* A long list is polled this many groups of 32 at a time. */
constexpr int POLL_GROUPS = 3;

DEVICE bool is_decided(uint32_t tag, uint32_t parity) {
    return ((tag ^ parity) & TAG_PARITY) == 0;
}

template <class Kind> DEVICE Change link_change(Link link) {
    return Change{link.energy, Kind::extended ? link.overlaps : 0};
}

template <bool in_team> DEVICE void await_kept(const Team &team, uint32_t parity, int count) {
#pragma unroll 1
    for (int first = 0; first < count; first += WARP) {
        const Record *record =
            team.records() + team.links()[min(first + team.lane, count - 1)].slot;
        while (uniform(!is_decided(load_tag<in_team>(record), parity))) {
        }
    }
    /* Searches read through L1, which must forget what it holds. */
    if (in_team)
        load_acquire(&team.control().arrivals);
    __syncwarp();
}

/* A move's change, as each lane's share of it, and its open links, which are in shared memory. */
template <class Kind> struct Pending {
    Change known = {0, 0};
    Bounds spread = {{0, 0}, {0, 0}}; /* how far the open links can move it */
    int links = 0;                    /* counting those that did not fit */

    /* Each lane that `has_term` adds it to the list. */
    DEVICE void keep(const Team &team, bool has_term, uint32_t slot, Change term) {
        const uint32_t kept = __ballot_sync(ALL_LANES, has_term);
        const int number = links + team.count_below(kept);
        if (has_term && number < team.plan.link_capacity)
            team.links()[number] = Link{term.energy, term.overlaps, slot};
        links += __popc(kept);
    }

    DEVICE void link(const Team &team, bool is_open, uint32_t slot, Change coupling) {
        is_open &= coupling.energy != 0 || coupling.overlaps != 0;
        if (is_open)
            spread = bounds_widen(spread, coupling);
        keep(team, is_open, slot, coupling);
    }

    /* Each lane that `has_link` folds it into the known part if `tag` shows an outcome, and
     * otherwise lists it again. */
    DEVICE void take(const Team &team, uint32_t parity, bool has_link, uint32_t tag, uint32_t slot,
                     Change coupling) {
        const bool decided = is_decided(tag, parity);
        if (has_link && decided && (tag & TAG_ACCEPTED))
            known = change_plus(known, coupling);
        __syncwarp();
        link(team, has_link && !decided, slot, coupling);
    }

    DEVICE Bounds bounds() const {
        Change least = warp_sum<Kind>(change_plus(known, spread.least));
        return Bounds{least, links ? warp_sum<Kind>(change_plus(known, spread.most)) : least};
    }

    /* Looks at every link, and keeps those still open. With one link to a lane it can spin in
     * registers until one is decided, which is what the last rounds of a sweep wait on. */
    template <bool in_team> DEVICE void await(const Team &team, uint32_t parity) {
        const int count = links;
        spread = Bounds{{0, 0}, {0, 0}};
        links = 0;
        if (count <= WARP) {
            Link link = team.links()[min(team.lane, count - 1)];
            const Record *record = team.records() + link.slot;
            uint32_t tag;
            while (!uniform(is_decided(tag = load_tag<in_team>(record), parity))) {
            }
            take(team, parity, team.lane < count, tag, link.slot, link_change<Kind>(link));
        } else {
            poll_long_list<in_team>(team, parity, count);
        }
        __syncwarp();
    }

    template <bool in_team>
    DEVICE void poll_long_list(const Team &team, uint32_t parity, int count) {
#pragma unroll 1
        for (int first = 0; first < count; first += POLL_GROUPS * WARP) {
            Link group_links[POLL_GROUPS];
            uint32_t tags[POLL_GROUPS];
#pragma unroll
            for (int group = 0; group < POLL_GROUPS; group++) {
                group_links[group] = team.links()[min(first + group * WARP + team.lane, count - 1)];
                tags[group] = load_tag<in_team>(team.records() + group_links[group].slot);
            }
#pragma unroll
            for (int group = 0; group < POLL_GROUPS; group++)
                if (first + group * WARP < count)
                    take(team, parity, first + group * WARP + team.lane < count, tags[group],
                         group_links[group].slot, link_change<Kind>(group_links[group]));
        }
    }
};

#endif
