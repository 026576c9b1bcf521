/* A sample of atoms' pairs can be taken during the sweep that follows it. It then needs no barrier,
 * and seldom a search. Once a warp has decided its move, it measures the atom against later ones,
 * all where they stood when the sweep began. The last moves, which hold up the sweep, have the
 * fewest. */
#ifndef PAIRMC_KERNELS_CHAIN_BEHIND_CUH
#define PAIRMC_KERNELS_CHAIN_BEHIND_CUH

#include "kernels/chain/measure.cuh"
#include "kernels/chain/move.cuh"

template <class Kind>
DEVICE Neighbor as_sweep_began(const Team &team, uint32_t parity, Neighbor atom) {
    if (is_decided(atom.tag, parity) & (atom.tag & TAG_ACCEPTED))
        atom.position = position_undone<Kind>(team, parity, atom);
    __syncwarp();
    return atom;
}

/* Thins the queue to what a search for later atoms would find, and returns how many are left. */
template <class Kind> DEVICE int keep_later(const Team &team, const Query &query, int queued) {
    uint32_t queue_end = team.queue_address();
    visit_queue(team, queued, NO_SLOT, [&](Neighbor other, bool active) {
        __syncwarp();
        queue_near<Kind, Seek::later, 1>(team, query, {Record{other.position, other.tag}},
                                         {other.slot}, active ? WARP : 0, queue_end);
        __syncwarp();
    });
    return queue_length(team, queue_end);
}

/* Adds to the block's words. `queued` is what search_ahead returned. */
template <class Kind>
DEVICE void measure_behind(const Team &team, uint32_t parity, uint32_t number, int queued) {
    note_box_and_counts(team, team.launch.samples[sample_row(team, number)]);
    __syncwarp();
    const uint32_t slot = team.first_item();
    if (slot >= team.count())
        return;
    const Neighbor own = as_sweep_began<Kind>(team, parity, load_neighbor(team.records(), slot));
    const Probe<Kind> probe(team, tag_species(own.tag), own.position, own.position);
    const Query query = {Ball{own.position, team.state().move_range}, 0, slot, own.tag};
    PairSums sums = {};
    auto measure = [&](int count) {
        visit_queue(team, count, NO_SLOT, [&](Neighbor other, bool active) {
            other = as_sweep_began<Kind>(team, parity, other);
            if (active)
                add_site_pair(probe, 0, site_of<Kind>(team, other, 0, 0), sums);
            __syncwarp();
        });
    };
    /* A move with too many links searches again, over its queue. */
    if (uniform(queued == NONE_QUEUED || queued > team.plan.link_capacity))
        search<Kind, Seek::later>(team, team.state().stencil, query, measure);
    else
        measure(keep_later<Kind>(team, query, queued));
    int64_t word = 0;
    fold_into_lanes(word, team.lane, sums);
    if (word)
        atomic_add_word(team.state().sample_words + team.lane, (uint64_t)word);
    __syncwarp();
}

/* For one thread of each block, after all its warps have measured. */
DEVICE void hand_in_sample(const Team &team, uint32_t number) {
    auto *totals = reinterpret_cast<int64_t *>(team.launch.samples[sample_row(team, number)].sums);
    int64_t *words = team.state().sample_words;
#pragma unroll
    for (int k = 0; k < SAMPLE_WORDS; k++) {
        add_global(totals + k, (uint64_t)words[k]);
        words[k] = 0;
    }
}

#endif
