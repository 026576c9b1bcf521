/* Sorting molecules by cell, and drawing the trials of a sweep. */
#ifndef PAIRMC_KERNELS_CHAIN_SORT_CUH
#define PAIRMC_KERNELS_CHAIN_SORT_CUH

#include "kernels/chain/team.cuh"

/* One move, along an axis, in half steps. */
constexpr int FIRST_DRIFT = 2;

DEVICE uint32_t parity_tag(uint64_t sweep) {
    return (uint32_t)sweep << 31;
}

template <bool may_flex>
DEVICE TypedOffset typed_offset(const Shape &shape, Orientation orientation, const Arm *arms,
                                int k) {
    return TypedOffset{may_flex ? offset_of_site(&shape, orientation, arms, k)
                                : site_offset(orientation, shape.site_offset[k]),
                       shape.site_type[k]};
}

template <bool may_flex>
DEVICE void store_offsets(TypedOffset *offsets, const Shape &shape, Orientation orientation,
                          const Arm *arms) {
    for (int k = 0; k < shape.site_count; k++)
        offsets[k] = typed_offset<may_flex>(shape, orientation, arms, k);
}

/* An atom's is drawn before its position is known, as if for an even x; see shift_at. */
template <class Kind> DEVICE Draw move_draw(const Team &team, uint64_t sweep, Record record) {
    const Stream stream = team.state().chain.stream;
    const uint32_t molecule = tag_molecule(record.tag);
    return persistent_draw(stream_draw(stream, sweep, molecule, PURPOSE_MOVE, 0),
                           team.steps_of<Kind>(record.tag), stream, sweep, molecule,
                           Kind::molecular ? record.position.at[0] : 0);
}

template <class Kind> DEVICE MoveKind move_kind(const Team &team, Draw draw, uint32_t tag) {
    return trial_kind(
        draw, Kind::molecular ? team.launch.tables->shapes[tag_species(tag)].site_count : 1);
}

/* For a warp that cannot wait until the stored trial is visible. */
template <class Kind> DEVICE Position draw_shift(const Team &team, uint64_t sweep, Record record) {
    const Draw draw = move_draw<Kind>(team, sweep, record);
    return trial_shift(draw, team.steps_of<Kind>(record.tag),
                       move_kind<Kind>(team, draw, record.tag));
}

/* The shift that was drawn, for a molecule that stands at `x`. */
template <class Kind> DEVICE Position shift_at(const Team &team, Position drawn, uint32_t x) {
    const uint32_t sign = Kind::molecular ? 1 : 1 - 2 * (x & team.launch.is_walk_persistent);
    return Position{{sign * drawn.at[0], sign * drawn.at[1], sign * drawn.at[2]}};
}

template <class Kind>
DEVICE Trial draw_trial(const Team &team, uint64_t sweep, uint32_t slot, Record record) {
    const uint32_t tag = record.tag;
    const Draw draw = move_draw<Kind>(team, sweep, record);
    const MoveKind kind = move_kind<Kind>(team, draw, tag);
    Trial trial = {trial_shift(draw, team.steps_of<Kind>(tag), kind), (float)trial_allowance(draw)};
    if (Kind::molecular) {
        const Shape &shape = team.launch.tables->shapes[tag_species(tag)];
        Orientation orientation = team.orientations()[tag_molecule(tag)];
        const Arm *arms = team.arms(tag_molecule(tag));
        store_offsets<Kind::full>(team.offsets(slot, 0), shape, orientation, arms);
        if (kind == MOVE_ROTATE) {
            trial.allowance = -trial.allowance;
            orientation = trial_turn(draw, team.steps_of<Kind>(tag), orientation);
            team.turned()[slot] = orientation;
        }
        store_offsets<Kind::full>(team.offsets(slot, 1), shape, orientation, arms);
    }
    return trial;
}

/* In half steps, rounded up: the farthest that two more moves can leave an atom. Cells need only
 * the distance along an axis, but lists need it whole. */
template <class Kind>
DEVICE int drift_level(const Team &team, Position now, Position sorted_at, Position first,
                       Position second) {
    const BlockState &state = team.state();
    float whole2 = 0, along_axis = 0;
    for (int k = 0; k < 4; k++) {
        Position end = now;
        if (k & 1)
            end = position_add(end, shift_at<Kind>(team, first, end.at[0]));
        if (k & 2)
            end = position_add(end, shift_at<Kind>(team, second, end.at[0]));
        float apart[3], in_steps2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            apart[axis] = (float)(int32_t)(end.at[axis] - sorted_at.at[axis]);
            float steps =
                apart[axis] * reciprocal((float)max(state.chain.longest.translation[axis], 1u));
            in_steps2 = fmaf(steps, steps, in_steps2);
            along_axis = fmaxf(along_axis, fabsf(steps));
        }
        whole2 =
            fmaxf(whole2,
                  Kind::tilted
                      ? metric_times(metric_of<Kind>(state.space), apart[0], apart[1], apart[2]).r2
                      : in_steps2);
    }
    float whole = search_root(whole2);
    if (Kind::tilted)
        whole = fmaxf(whole * reciprocal(state.list_step), along_axis);
    return (int)fminf(2 * SEARCH_MARGIN * (state.listed_drift ? whole : along_axis) + 1,
                      DRIFT_LEVELS);
}

DEVICE int drift_mark_shift(uint64_t sweep) {
    return (int)(sweep & 1) * DRIFT_LEVELS;
}

/* Up to its sign, an atom's trial is known during the sweep before, and is drawn then. The
 * two trials also bound its drift from where it was sorted, which tells whether `sweep`
 * needs a new sort, and whether the atom has strayed from its list. Levels are marked as bits, in
 * one half of a word for each parity. */
template <class Kind> DEVICE void draw_trials_ahead(const Team &team, uint64_t sweep) {
    BlockState &state = team.state();
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        Record record = load_record(team.records() + slot);
        Position present = team.trials(parity_tag(sweep - 1))[slot].shift;
        Position sorted_at = team.stored()[tag_molecule(record.tag)].position;
        Trial trial = draw_trial<Kind>(team, sweep, slot, record);
        int level = drift_level<Kind>(team, record.position, sorted_at, present, trial.shift);
        if (level > state.listed_drift)
            trial.allowance = -trial.allowance;
        team.trials(parity_tag(sweep))[slot] = trial;
        if (level > state.drift)
            atomicOr(team.spans_blocks() ? &team.control().drift_marks : &state.drift_marks,
                     1u << (level - 1) << drift_mark_shift(sweep));
    });
}

/* A molecule's trial depends on the last sweep's outcome, so it is drawn between the sweeps.
 * A barrier must follow. */
template <class Kind> DEVICE void draw_trials(const Team &team, uint64_t sweep) {
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        team.trials(parity_tag(sweep))[slot] =
            draw_trial<Kind>(team, sweep, slot, load_record(team.records() + slot));
    });
}

/* For thread 0, at the end of a barrier: takes up the marks for `sweep`. Molecules leave none, and
 * may all have made their longest move. */
template <class Kind> DEVICE void update_drift(const Team &team, uint64_t sweep) {
    BlockState &state = team.state();
    const uint32_t marks = state.drift_marks >> drift_mark_shift(sweep) & ((1 << DRIFT_LEVELS) - 1);
    const int level = Kind::molecular ? state.drift + FIRST_DRIFT : 32 - __clz(marks);
    if (level <= state.drift)
        return;
    state.drift = level;
    if (level <= state.most_drift)
        follow_drift(team);
}

DEVICE void write_back(const Team &team) {
    Record *stored = team.stored();
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        Record record = team.records()[slot];
        stored[tag_molecule(record.tag)] = record;
    });
}

/* Columns take their slots in any order, so no scan has to span the team. Clears the counts. */
DEVICE void place_columns(const Team &team) {
    const Cells &cells = team.state().cells;
    int length = uniform(cells.count[0] + 1);
    uint32_t columns = (uint32_t)uniform(cells.count[1] * cells.count[2]);
    for (uint32_t column = team.warp_number(); column < columns; column += team.warp_count()) {
        uint32_t *counts = team.cell_counts() + (size_t)column * length;
        uint32_t *first_slot = team.first_slot() + (size_t)column * length;
        int32_t share = 0;
        for (int x = team.lane; x < length; x += WARP)
            share += (int32_t)counts[x];
        uint32_t members = (uint32_t)warp_sum(share), next = 0;
        if (team.lane == 0 && members)
            next = atomicAdd(&team.control().slots_taken, members);
        next = uniform(next);
        for (int first = 0; first < length; first += WARP) {
            int x = first + team.lane;
            uint32_t total, before = warp_prefix(x < length ? counts[x] : 0, total);
            if (x < length) {
                first_slot[x] = next + before;
                counts[x] = 0;
            }
            next += total;
        }
    }
}

/* Puts the block's slots in the order of the sweep. */
DEVICE void order_own_slots(const Team &team) {
    const Moves moves = team.moves();
    const uint32_t first = (uint32_t)(team.block * team.plan.ordered_per_block);
    auto molecule_at = [&](uint32_t slot) {
        return slot < moves.end ? tag_molecule(load_tag<false>(team.records() + slot)) : UINT32_MAX;
    };
    uint32_t molecules[FEW_ROUNDS];
#pragma unroll
    for (int group = 0; group < FEW_ROUNDS; group++)
        molecules[group] = molecule_at(first + group * WARP + team.lane);
    __syncwarp();
    for (uint32_t slot = moves.first; slot < moves.end; slot += moves.stride) {
        uint32_t molecule = molecule_at(slot), place = 0;
#pragma unroll
        for (int group = 0; group < FEW_ROUNDS; group++)
            place += __popc(__ballot_sync(ALL_LANES, molecules[group] < molecule));
        if (team.lane == 0)
            team.state().ordered_slots[place] = slot;
        __syncwarp();
    }
    __syncthreads();
}

/* Sorts from the records of the last sort, or from the stored ones, and readies `sweep`. The order
 * within a cell is left to chance, since no result depends on it. */
template <class Kind> DEVICE void sort(const Team &team, uint64_t sweep, bool from_records) {
    const Cells &cells = team.state().cells;
    Record *stored = team.stored();
    if (team.is_leader())
        team.control().slots_taken = 0;
    team.for_each_thread(team.count(), [&](uint32_t item) {
        Record record = (from_records ? team.records() : stored)[item];
        uint32_t molecule = tag_molecule(record.tag);
        if (from_records)
            stored[molecule] = record;
        team.slot_of()[molecule] =
            atomicAdd(team.cell_counts() + cell_of(&cells, record.position), 1u);
    });
    team.barrier(
        [&] {
            team.state().drift = FIRST_DRIFT;
            follow_drift(team);
        },
        [] {});
    if (team.is_leader())
        team.control().drift_marks = team.state().drift_marks = 0;
    place_columns(team);
    team.barrier();
    if (cells_size(&cells) <= (uint32_t)team.plan.local_cells) {
#pragma unroll 8
        for (uint32_t cell = threadIdx.x; cell < cells_size(&cells); cell += blockDim.x)
            team.local_cells()[cell] = team.first_slot()[cell];
    }
    __syncwarp();
    team.for_each_thread(team.count(), [&](uint32_t molecule) {
        Record record = stored[molecule];
        uint32_t slot = team.slot_of()[molecule] +=
            team.first_slot()[cell_of(&cells, record.position)];
        record.tag = (record.tag & (TAG_MOLECULE | TAG_SPECIES)) | parity_tag(sweep + 1);
        team.records()[slot] = record;
        team.trials(parity_tag(sweep))[slot] = draw_trial<Kind>(team, sweep, slot, record);
    });
    team.barrier();
    if (!Kind::molecular && team.plan.ordered_per_block)
        order_own_slots(team);
}

#endif
