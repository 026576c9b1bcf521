/* The shape of a GPU launch, and which warp takes which move. No choice made here can change a
 * result. It is plain C, so that tests can replay it without a GPU. */
#ifndef PAIRMC_BACKEND_GPU_PLAN_H
#define PAIRMC_BACKEND_GPU_PLAN_H

#include "backend/backend.h"
#include "chain/cells.h"

enum {
    WARP = 32,
    ATOM_THREADS = 1024,
    MOLECULE_THREADS = 768,
    /* A search reads this many groups of 32 records at once, perhaps past the last record. */
    SEARCH_GROUPS = 4,
    SEARCH_STRIDE = SEARCH_GROUPS * WARP,
    MOST_DRIFT_STEPS = 7,
    LIST_ENTRIES = 8 * WARP,
    WAVES_PER_LANE = 4, /* of an Ewald sum */
    WAVE_TILE = WAVES_PER_LANE * WARP,
    /* With more rounds of moves than these, the cost of a sweep is not in its barriers. */
    FEW_ROUNDS = 3
};

/* The parts of a block's shared memory, which the kernels carve up in this order. */
enum {
    BLOCK_STATE_BYTES = 4224,
    /* For each warp: */
    RUN_TABLE_BYTES = WARP * 16,
    LEDGER_BYTES = 32,
    SLOT_BYTES = 4,
    LINK_BYTES = 16,
    SITE_BYTES = 16 /* see probe_bytes */
};

/* A team of blocks runs each chain, and a warp each move. */
typedef struct {
    int blocks, warps; /* in a team, and in a block */
    /* Warps search for the next sweep while they wait for this one to end, and the last warp of a
     * block, which has no move, keeps the barrier. */
    bool looks_ahead;
    bool samples_behind;  /* they also sample after their moves; see behind.cuh */
    bool sums_pairs_once; /* every molecule has a warp of its own; see pairs_once.cuh */
    /* Otherwise, if every move has a warp of its own, a block takes this many adjacent slots. */
    int slots_per_block;
    /* The same for a few moves a warp, which a block then takes in the order of the sweep. If both
     * are 0, the whole team does. */
    int ordered_per_block;
    int queue_capacity, link_capacity, local_bins;
    int drift_steps;    /* at 1, every sweep is sorted for */
    int local_cells;    /* room in shared memory for the table of first slots */
    float column_width; /* as a fraction of the search radius */
    float list_skin; /* the widest that a list can hold, as a fraction of the range; 0 for none */
    int warp_bytes, shared_bytes; /* a second box's block state comes last */
} Plan;

typedef struct {
    int teams;
    uint32_t count;                 /* of molecules in a box; with transfers, a guess */
    double neighbors;               /* how many a search is expected to find */
    double least_shift, most_shift; /* of the chains' longest, as fractions of the range */
    bool is_tilted;                 /* some box is */
    bool is_persistent;             /* the walk */
} Workload;

Plan plan_launch(const Rules *rules, Workload load, DeviceLimits limits, const LaunchShape *shape);

/* For the densest that `count` molecules are likely to get in a box of this volume. */
double expected_neighbors(const Rules *rules, const Model *model, uint32_t count, double volume);

/* A framework fills the queues, and test insertions may be all the work that there is. */
Workload workload_with_adsorbent(const Rules *rules, Workload load);

/* The general kernel sorts before every sweep. The other is faster, but serves only these. */
PORTABLE bool needs_general_kernel(const Rules *rules, bool is_tilted) {
    bool is_plain =
        rules->type_count == 1 && rules->most_sites == 1 && !rules->potential.is_extended;
    return rules->transfers.sweeps || rules->has_waves || rules->has_adsorbent ||
           rules->is_flexible || (rules->potential.cubics && rules->most_sites > 1) ||
           (is_tilted && !is_plain);
}

/* Whether the kernel is one for molecules. Those for Ewald sums and adsorbents take atoms as
 * molecules too. */
PORTABLE bool keeps_sites(const Rules *rules) {
    return rules->most_sites > 1 || rules->has_waves || rules->has_adsorbent;
}

/* A warp's molecule in two poses, and its arms as it grows. */
PORTABLE int probe_bytes(const Rules *rules) {
    const int sites = (2 + rules->is_flexible) * rules->most_sites, fewest = WARP / 2;
    return keeps_sites(rules) ? SITE_BYTES * (sites > fewest ? sites : fewest) : 0;
}

PORTABLE int most_warps_in_block(const Rules *rules) {
    return (keeps_sites(rules) ? MOLECULE_THREADS : ATOM_THREADS) / WARP;
}

PORTABLE uint32_t whole_tiles(uint32_t waves) {
    return (waves + WAVE_TILE - 1) / WAVE_TILE * WAVE_TILE;
}

/* Lists hold 16-bit slots. They would not outlast a volume move, a turn or a transfer. */
PORTABLE bool can_keep_lists(const Rules *rules, uint32_t count) {
    return count <= UINT16_MAX && rules->most_sites == 1 && !rules->volume_moves &&
           !needs_general_kernel(rules, false);
}

/* The items of one warp's moves. An item is a slot with `slots_per_block`, a place in the block's
 * order with `ordered_per_block`, and otherwise a molecule. */
typedef struct {
    uint32_t first, stride, end;
} Moves;

/* Consecutive numbers lie in different blocks, so that a short list spreads over all. */
PORTABLE uint32_t plan_warp_number(const Plan *plan, int block, int warp) {
    return (uint32_t)(warp * plan->blocks + block);
}

/* Ignores `ordered_per_block`; `count` for a warp that has none. */
PORTABLE uint32_t plan_first_item(const Plan *plan, uint32_t count, int block, int warp) {
    if (plan->slots_per_block)
        return warp < plan->slots_per_block ? (uint32_t)(block * plan->slots_per_block + warp)
                                            : count;
    return plan_warp_number(plan, block, warp);
}

/* A warp's moves come in the order of the sweep, or that might never end. `in_team` may be false
 * for a single block, to compile to less. */
PORTABLE Moves plan_moves(const Plan *plan, uint32_t count, int block, int warp, bool in_team) {
    if (!in_team || !plan->ordered_per_block) {
        Moves all = {plan_first_item(plan, count, block, warp),
                     (uint32_t)(plan->warps * plan->blocks), count};
        return all;
    }
    uint32_t first = (uint32_t)(block * plan->ordered_per_block);
    uint32_t end = first + (uint32_t)plan->ordered_per_block;
    Moves own = {first + (uint32_t)warp, (uint32_t)plan->warps, end < count ? end : count};
    return own;
}

#endif
