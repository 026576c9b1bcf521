/* One move of a sweep, once its pairs are summed: deciding it, and booking its change. */
#ifndef PAIRMC_KERNELS_CHAIN_MOVE_CUH
#define PAIRMC_KERNELS_CHAIN_MOVE_CUH

#include "kernels/chain/adsorbent.cuh"
#include "kernels/chain/links.cuh"
#include "kernels/chain/shapes.cuh"

/* As one load, even if only the shift is used. */
DEVICE Trial load_trial(const Trial *trial) {
    Record words = load_record(reinterpret_cast<const Record *>(trial));
    return Trial{words.position, __uint_as_float(words.tag)};
}

/* For a molecule that began the sweep at `x`. */
template <class Kind>
DEVICE Position load_shift(const Team &team, uint32_t parity, uint32_t slot, uint32_t x) {
    return shift_at<Kind>(team, load_trial(team.trials(parity) + slot).shift, x);
}

/* Where a molecule stood before its accepted move. If the parity of x matters, that changed it. */
template <class Kind>
DEVICE Position position_undone(const Team &team, uint32_t parity, Neighbor moved) {
    return position_minus(moved.position,
                          load_shift<Kind>(team, parity, moved.slot, moved.position.at[0] + 1));
}

struct Move {
    uint32_t parity, slot;
    Record own;
    Trial trial;
    uint32_t tag; /* that its record gets if it is rejected */
};

template <class Kind> DEVICE Move load_move(const Team &team, uint32_t parity, uint32_t slot) {
    const Record own = load_record(team.records() + slot);
    Trial trial = load_trial(team.trials(parity) + slot);
    trial.shift = shift_at<Kind>(team, trial.shift, own.position.at[0]);
    return Move{parity, slot, own, trial,
                parity | (own.tag & (TAG_MOLECULE | TAG_SPECIES)) |
                    (own.tag & TAG_ACCEPTED) * TAG_ACCEPTED_BEFORE};
}

template <class Kind> DEVICE Query query_of_move(const Team &team, const Move &move) {
    return query_of_move<Kind>(team.state(), move.own, move.trial.shift, move.slot, move.tag);
}

/* The low half is signed, so that it stays small. */
DEVICE void book(const Team &team, int64_t energy) {
    int64_t low = (int32_t)energy;
    if (team.lane < 2)
        team.ledger()[team.lane] += team.lane ? low : (energy - low) >> 32;
}

/* The running energy needs an accepted move's exact change, though no other move does. So if it
 * `may_leave_links`, this books the known part and returns how many links settle_links must add. */
template <class Kind, bool in_team>
DEVICE int decide_move(const Team &team, const Move &move, const ShapeMove<Kind> &shape,
                       Change binding, Pending<Kind> &pending, bool may_leave_links) {
    const uint32_t molecule = tag_molecule(move.tag);
    const bool turned = Kind::molecular && uniform(move.trial.allowance < 0);
    const int64_t threshold = shape.threshold(fabsf(move.trial.allowance));
    Bounds bounds = pending.bounds();
    while (pending.links && uniform(bounds_verdict(bounds, threshold) == VERDICT_OPEN)) {
        pending.template await<in_team>(team, move.parity);
        bounds = pending.bounds();
    }
    const bool accepted = uniform(move_is_accepted(bounds.most, threshold));
    if (team.lane == 0)
        store_record<in_team>(
            team.records() + move.slot,
            Record{accepted ? position_add(move.own.position, move.trial.shift) : move.own.position,
                   move.tag | accepted});
    if (is_adsorbed<Kind>(team) && accepted && team.lane == 0)
        team.bindings()[molecule] = binding;
    BlockMoves &counts = team.state().moves[Kind::mixed ? tag_species(move.tag) : 0][turned];
    if (turned && team.lane == 0) {
        add_shared(&counts.tried, 1);
        if (accepted)
            team.orientations()[molecule] = team.turned()[move.slot];
    }
    if (Kind::molecular)
        __syncwarp();
    if (!accepted)
        return 0;
    if (pending.links) {
        while (pending.links && !may_leave_links)
            pending.template await<in_team>(team, move.parity);
        bounds.most.energy = warp_sum(pending.known.energy);
    }
    book(team, bounds.most.energy);
    if (team.lane == 0 && shape.changes_shape())
        shape.accept(move.tag);
    else if (team.lane == 0)
        add_shared(&counts.accepted, 1);
    return pending.links;
}

/* After the sweep's barrier. A neighbour may already have made its next move. */
DEVICE void settle_links(const Team &team, uint64_t sweep, int count) {
    int64_t energy = 0;
#pragma unroll 1
    for (int first = 0; first < count; first += WARP) {
        Link link = team.links()[min(first + team.lane, count - 1)];
        uint32_t tag = load_tag<false>(team.records() + link.slot);
        uint32_t outcome = is_decided(tag, parity_tag(sweep)) ? TAG_ACCEPTED : TAG_ACCEPTED_BEFORE;
        energy += first + team.lane < count && (tag & outcome) ? link.energy : 0;
    }
    book(team, warp_sum(energy));
    __syncwarp();
}

#endif
