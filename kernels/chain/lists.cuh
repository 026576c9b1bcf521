/* Neighbour lists that last from one sort to the next, and spare most moves the search of cells. An
 * atom's list holds all that were within BlockState.list_range of it at the sort. It is complete
 * for as long as no atom has drifted too far, and this one has not strayed (see draw_trials_ahead).
 */
#ifndef PAIRMC_KERNELS_CHAIN_LISTS_CUH
#define PAIRMC_KERNELS_CHAIN_LISTS_CUH

#include "kernels/chain/search.cuh"

/* A lane's share of a list: entries lane, lane + 32 and so on, as 16-bit slots. The very last entry
 * is the list's length, or 0 if it did not fit. */
struct ListShare {
    uint4 words;

    DEVICE uint32_t slot(int group) const {
        uint32_t word = group < 2 ? words.x : group < 4 ? words.y : group < 6 ? words.z : words.w;
        return group % 2 ? word >> 16 : word & 0xffff;
    }
    DEVICE int length() const {
        return (int)__shfl_sync(ALL_LANES, words.w >> 16, WARP - 1);
    }
};

DEVICE uint4 *list_share_of(const Team &team, uint32_t item) {
    return team.lists() + (item * WARP + team.lane);
}

/* Each list is read once in a sweep, so it is kept out of L1. */
DEVICE ListShare load_list(const Team &team, uint32_t item) {
    return ListShare{load_past_l1(list_share_of(team, item))};
}

/* The lists of many chains do not fit in L2. */
DEVICE void prefetch_list(const Team &team, uint32_t item) {
    if (item < team.count())
        prefetch_to_l2(list_share_of(team, item));
}

template <class Kind> DEVICE void build_list(const Team &team, uint32_t item) {
    const BlockState &state = team.state();
    Position centre = load_record(team.records() + team.slot_of_move(item)).position;
    Query query = {Ball{centre, state.list_range}, 0, NO_SLOT, 0};
    int length = queue_whole<Kind, Seek::at_rest>(team, state.list_stencil, query);
    if (length == NONE_QUEUED || length >= LIST_ENTRIES)
        length = 0;
    auto entry = [&](int group) {
        int number = group * WARP + team.lane;
        return number < length ? team.queue()[number] : number == LIST_ENTRIES - 1 ? length : 0;
    };
    auto word = [&](int k) { return entry(2 * k) | entry(2 * k + 1) << 16; };
    store_past_l1(list_share_of(team, item), uint4{word(0), word(1), word(2), word(3)});
    __syncwarp();
}

/* Ends with a barrier, since the sweep moves what this reads. */
template <class Kind> DEVICE void build_lists(const Team &team) {
    const Moves moves = team.moves();
    for (uint32_t item = moves.first; item < moves.end; item += moves.stride)
        build_list<Kind>(team, item);
    team.barrier();
}

template <class Kind, int first_group, int groups>
DEVICE void queue_groups(const Team &team, const Query &query, ListShare list, int length,
                         uint32_t &queue_end) {
    const Record *all = team.records();
    Record records[groups];
    uint32_t slots[groups];
#pragma unroll
    for (int group = 0; group < groups; group++) {
        slots[group] = list.slot(first_group + group);
        records[group] = load_record(all + slots[group]);
    }
    queue_near<Kind, Seek::in_sweep>(team, query, records, slots, length - first_group * WARP,
                                     queue_end);
}

/* Queues those of the list that the move may meet, and returns how many they are. */
template <class Kind, bool in_team>
DEVICE int queue_listed(const Team &team, const Query &query, ListShare list, int length) {
    /* A team's barrier has emptied L1, so the second half is asked for with the first. */
#pragma unroll
    for (int group = 4; in_team && group < 7; group++)
        load_tag<false>(team.records() + list.slot(group));
    uint32_t queue_end = team.queue_address();
    queue_groups<Kind, 0, 4>(team, query, list, length, queue_end);
    if (length > 7 * WARP)
        queue_groups<Kind, 4, 4>(team, query, list, length, queue_end);
    else if (length > 6 * WARP)
        queue_groups<Kind, 4, 3>(team, query, list, length, queue_end);
    else if (length > 4 * WARP)
        queue_groups<Kind, 4, 2>(team, query, list, length, queue_end);
    __syncwarp();
    return queue_length(team, queue_end);
}

#endif
