/* A short sweep spends much of its time waiting for the last decisions and the barrier. Warps use
 * that time to search for their next move. */
#ifndef PAIRMC_KERNELS_CHAIN_AHEAD_CUH
#define PAIRMC_KERNELS_CHAIN_AHEAD_CUH

#include "kernels/chain/search.cuh"
#include "kernels/chain/sort.cuh"

/* While the sweep before is still ending: queues every atom that the warp's move of `sweep`
 * can meet. */
template <class Kind> DEVICE int search_ahead(const Team &team, uint64_t sweep) {
    const BlockState &state = team.state();
    const uint32_t slot = team.first_item();
    if (slot >= team.count())
        return NONE_QUEUED;
    const Record own = load_record(team.records() + slot);
    const Position shift =
        shift_at<Kind>(team, draw_shift<Kind>(team, sweep, own), own.position.at[0]);
    Query query = query_of_move<Kind>(state, own, shift, slot, own.tag);
    return queue_whole<Kind, Seek::ahead>(team, state.stencil, query);
}

/* Asks for all the queued records at once, since L1 is empty after a barrier. */
DEVICE void warm_cache(const Team &team, int queued) {
    constexpr int GROUPS = 5;
    if (queued <= 0)
        return;
#pragma unroll
    for (int group = 0; group < GROUPS; group++)
        load_tag<false>(team.records() + team.queue()[min(group * WARP + team.lane, queued - 1)]);
}

#endif
