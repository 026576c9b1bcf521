/* What each block keeps of its chain, in shared memory. */
#ifndef PAIRMC_KERNELS_CHAIN_BLOCK_STATE_CUH
#define PAIRMC_KERNELS_CHAIN_BLOCK_STATE_CUH

#include "kernels/chain/primitives.cuh"

constexpr int SHARED_PAIRS = 25; /* a larger table stays in global memory */

constexpr int SAMPLE_WORDS = 2 * SUM_COUNT; /* the halves of RawSample.sums */

/* The part of a ChainState that moves read. */
struct ChainCopy {
    Stream stream;
    double temperature, pressure, volume_step;
    Box box;
    uint32_t fault;
    Window window;
    uint32_t counts[MAX_SPECIES];
    Steps longest, steps[MAX_SPECIES];
};

/* What a block's warps have done in this launch. Shifts are too cheap to count one by one as they
 * are tried: count_sweeps takes every move for one, and end_launch takes the turns off. */
struct BlockMoves {
    uint32_t tried, accepted;
};
enum { BLOCK_SHIFTS, BLOCK_TURNS, BLOCK_TRANSFERS, BLOCK_MOVE_KINDS };

/* What a warp tells its block about its row; see rows.cuh. */
struct __align__(8) RowNote {
    uint32_t end; /* one past its trial, or 0 without one */
    int8_t sign;
    bool is_large;
};

/* The neighbours that a warp has queued for its block to sum; see pairs_once.cuh. */
struct Backlog {
    uint32_t slot; /* of its move */
    int species, length;
};

/* Every block of a team keeps its own copy, and all compute the same updates. Thread 0 writes it,
 * inside a barrier. */
struct __align__(16) BlockState {
    Space space;
    alignas(16) float aspect2[2]; /* these four have x's grid step as the unit */
    float steps_per_length, longest_shift_steps;
    Stencil stencil;  /* for any move */
    float move_range; /* the radius of a ball around a molecule that stays */
    float temperature, longest_shift;
    Scratch scratch; /* this chain's stretch of each array */
    Record *stored;
    Orientation *orientations;
    uint32_t *labels;
    const PairTerms *pairs;
    Cells cells;
    const uint32_t *first_slot; /* the global table, or this block's copy */
    int drift, most_drift;      /* in half steps */
    uint32_t drift_marks;
    int listed_drift; /* beyond which an atom has strayed from its list; 0 without lists */
    float list_range, list_step; /* the step by which drift is measured, in a tilted cell */
    Stencil list_stencil;
    uint32_t arrivals, sum_phase;
    uint64_t gate;
    ChainCopy chain;
    VolumeTrial volume;
    Space stretched;      /* of the volume trial */
    float stretch_radius; /* see radius_in_both */
    Wide volume_energy;   /* what volume moves have added in this launch */
    MoveCount volume_moves;
    uint32_t recentering;
    /* With transfers: */
    uint32_t count;
    TransferScale scale;
    Marks marks;
    Wide scaling_energy, scaling_overlaps; /* what the volume trial changes */
    /* With an Ewald sum: */
    uint32_t wave_count, spectrum; /* the second is which of the two is the box's */
    Wide stretch_energy;           /* what the volume trial changes, but for pairs */
    int stretch_rest;
    /* With an adsorbent: */
    const AdsorbentRules *adsorbent;
    Stencil atom_stencils[2]; /* for its contact and its reach */
    union {
        RowNote notes[WARP];
        Backlog backlogs[WARP];
        uint32_t ordered_slots[FEW_ROUNDS * WARP]; /* without one; see Plan.ordered_per_block */
    };
    BlockMoves moves[MAX_SPECIES][BLOCK_MOVE_KINDS];
    PairTerms few_pairs[SHARED_PAIRS];
    int64_t sample_words[SAMPLE_WORDS]; /* see behind.cuh */
};
static_assert(sizeof(BlockState) <= BLOCK_STATE_BYTES, "the plan reserves too little");

DEVICE void allow_drift(BlockState &state, int half_steps) {
    cells_allow_drift(&state.cells, &state.chain.longest, 0.5f * (float)half_steps);
}

DEVICE void fit_stencil(const Rules &rules, BlockState &state) {
    state.move_range =
        ball_around(&rules, state.space.metric, Position{}, state.space.range).radius;
    state.stencil =
        stencil_of(&state.cells, state.move_range + 0.5f * SEARCH_MARGIN * state.longest_shift);
}

DEVICE void enter_space(BlockState &state, const Space &space) {
    state.space = space;
    state.longest_shift = longest_shift(space.metric, &state.chain.longest) * SEARCH_MARGIN;
    state.steps_per_length = space.inverse.step[0];
    state.longest_shift_steps = state.longest_shift * state.steps_per_length;
    for (int side = 0; side < 2; side++) {
        float aspect = space.metric.step[side + 1] * state.steps_per_length;
        state.aspect2[side] = aspect * aspect;
    }
}

#endif
