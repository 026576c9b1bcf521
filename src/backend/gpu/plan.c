#include "backend/gpu/plan.h"

#include <sys/param.h>

enum {
    MOST_MOLECULES_ALONE = 32, /* below this, barriers cost more than they gain */
    FEWEST_MOVES_PER_BLOCK = 8,
    FEWEST_SHARED_MOVES_PER_BLOCK = 2, /* where all its warps share their pairs */
    MOST_BLOCKS_PER_MULTIPROCESSOR = 4,
    MOST_BLOCKS_WITH_WAVES = 2, /* short chunks spend their time in barriers */
    MOST_LOCAL_BINS = 2048,
    DRIFT_STEPS = 6,
    MOST_LOCAL_CELLS = 8448, /* with more, an H100 would be left with half its L1 */
    LONGEST_QUEUE = 4096,
    ATOMS_IN_REACH = 400,        /* of a typical framework */
    INSERTIONS_LIKE_A_MOVE = 16, /* since they come only with samples */
    RESERVED_PER_BLOCK = 1024,   /* bytes of shared memory that the driver takes */
    WORD_BYTES = sizeof(uint32_t)
};

#define LIQUID_DENSITY 1.05 /* in sigma^-3, for molecules */
#define ATOMIC_LIQUID_DENSITY 0.85
#define REACH 1.04 /* of a move, in ranges */

/* In ranges. Past this, the margin of a search ahead or the skin of a list costs too much. */
#define SHORT_SHIFT 0.2

#define COLUMN_WIDTH 0.5f

static int divide_up(int64_t count, int64_t by) {
    return (int)((count + by - 1) / by);
}

static int whole_warps(double count) {
    return divide_up((int64_t)count, WARP) * WARP;
}

static int chosen(int wanted, int otherwise) {
    return wanted > 0 ? wanted : otherwise;
}

double expected_neighbors(const Rules *rules, const Model *model, uint32_t count, double volume) {
    double sigma = model_largest_sigma(model), unit = rules->potential.length_unit;
    double liquid = rules->most_sites > 1 ? LIQUID_DENSITY : ATOMIC_LIQUID_DENSITY;
    double density = fmax(count / volume, liquid / (sigma * sigma * sigma));
    double radius = (REACH * rules->range + rules->diameter) * unit;
    return fmin(count, 4.0 / 3 * PORTABLE_PI * radius * radius * radius * density);
}

Workload workload_with_adsorbent(const Rules *rules, Workload load) {
    load.neighbors = fmax(load.neighbors, ATOMS_IN_REACH);
    load.count = MAX(load.count, rules->observe.widom / INSERTIONS_LIKE_A_MOVE);
    return load;
}

/* Shifts are longer in a tilted cell, so its lists need a wider skin to last as long. */
static float list_skin(Workload load) {
    double longest = (load.is_tilted ? 0.97 : 0.92) * LIST_ENTRIES;
    return (float)clamp(REACH * cbrt(longest / load.neighbors) - 1, 0,
                        load.is_tilted ? 0.37 : 0.33);
}

static bool samples_only_pairs_in_range(const Rules *rules) {
    return !rules->tallies.size && !rules->observe.widom && rules->neighbor_radius <= rules->range;
}

/* Returns whether a sweep is short, and spread over several blocks. */
static bool deal_moves(Plan *plan, const Rules *rules, Workload load, const LaunchShape *shape) {
    bool is_short = divide_up(load.count, (int64_t)plan->blocks * plan->warps) <= FEW_ROUNDS;
    bool is_team_of_atoms = is_short && plan->blocks > 1 && !keeps_sites(rules);
    int per_block = divide_up(load.count, plan->blocks);
    if (needs_general_kernel(rules, load.is_tilted)) {
        /* Nothing may depend on the count, or outlast a sweep. */
        plan->drift_steps = 1;
        return is_team_of_atoms && !rules->transfers.between_boxes;
    }
    plan->drift_steps =
        MIN(chosen(shape->drift_steps, is_short ? DRIFT_STEPS : 1), MOST_DRIFT_STEPS);
    if (plan->sums_pairs_once)
        return false;
    if (per_block <= plan->warps)
        plan->slots_per_block = per_block;
    else if (is_team_of_atoms && !shape->without_adjacent_moves)
        plan->ordered_per_block = per_block;
    plan->looks_ahead = is_team_of_atoms && !rules->volume_moves && per_block < plan->warps &&
                        load.most_shift < SHORT_SHIFT && !shape->without_search_ahead;
    plan->samples_behind = plan->looks_ahead && samples_only_pairs_in_range(rules);
    /* A persistent walk strays from its lists too soon. */
    if (can_keep_lists(rules, load.count) && !plan->looks_ahead && !load.is_persistent &&
        load.least_shift < SHORT_SHIFT && !shape->without_lists)
        plan->list_skin = list_skin(load);
    return is_team_of_atoms;
}

static void size_buffers(Plan *plan, const Rules *rules, Workload load, const LaunchShape *shape) {
    double most_neighbors =
        1.25 * load.neighbors * (plan->looks_ahead ? pow(1 + 1.5 * load.most_shift, 3) : 1);
    int queue =
        whole_warps(fmax(most_neighbors, plan->list_skin > 0 ? LIST_ENTRIES : 0) + SEARCH_STRIDE);
    /* If the sweep's order follows space, all of a move's neighbours may be under way together. */
    int links =
        rules->has_waves ? 1 : whole_warps(fmin(most_neighbors, 2.0 * plan->blocks * plan->warps));
    plan->queue_capacity =
        (int)clamp(whole_warps(chosen(shape->queue_capacity, queue)), SEARCH_STRIDE, LONGEST_QUEUE);
    plan->link_capacity = (int)clamp(chosen(shape->link_capacity, links), 1, LONGEST_QUEUE);
}

static int warp_bytes(const Plan *plan, const Rules *rules) {
    return RUN_TABLE_BYTES + LEDGER_BYTES + probe_bytes(rules) + plan->queue_capacity * SLOT_BYTES +
           plan->link_capacity * LINK_BYTES;
}

/* Shortens the buffers until they fit; false if the shortest that are worth having do not. */
static bool fit_buffers(Plan *plan, const Rules *rules, int budget) {
    int boxes = transfers_box_count(&rules->transfers);
    if (boxes == 1)
        plan->local_bins =
            (int)fmin(rules->tallies.orientation, MIN(MOST_LOCAL_BINS, budget / 4 / WORD_BYTES));
    for (;;) {
        plan->warp_bytes = warp_bytes(plan, rules);
        plan->shared_bytes = boxes * BLOCK_STATE_BYTES + plan->warps * plan->warp_bytes +
                             plan->local_bins * WORD_BYTES;
        if (plan->shared_bytes <= budget)
            return true;
        /* A short queue only costs a part-filled round; lost links cost a whole evaluation. */
        if (plan->queue_capacity > 2 * SEARCH_STRIDE)
            plan->queue_capacity -= WARP;
        else if (plan->link_capacity > WARP)
            plan->link_capacity -= WARP;
        else
            return false;
    }
}

/* As many as have room for all their links, if the pairs of molecules can be summed once; or 0. */
static int warps_to_share_pairs(const Rules *rules, Workload load, int budget,
                                const LaunchShape *shape) {
    if (!keeps_sites(rules) || needs_general_kernel(rules, load.is_tilted))
        return 0;
    Plan plan = {.blocks = (int)load.count, .warps = 1};
    size_buffers(&plan, rules, load, shape);
    const int room = budget - BLOCK_STATE_BYTES - MOST_LOCAL_BINS * WORD_BYTES;
    return MIN(most_warps_in_block(rules), room / warp_bytes(&plan, rules));
}

Plan plan_launch(const Rules *rules, Workload load, DeviceLimits limits, const LaunchShape *shape) {
    int most_warps = most_warps_in_block(rules);
    load.count = MAX(load.count, 1);
    int sharing = MIN(divide_up(load.teams, limits.multiprocessors),
                      rules->has_waves ? MOST_BLOCKS_WITH_WAVES : MOST_BLOCKS_PER_MULTIPROCESSOR);
    int budget = limits.shared_per_block / sharing - RESERVED_PER_BLOCK;
    int sharers = warps_to_share_pairs(rules, load, budget, shape);
    int fewest_moves = sharers ? FEWEST_SHARED_MOVES_PER_BLOCK : FEWEST_MOVES_PER_BLOCK;
    int useful = load.count <= MOST_MOLECULES_ALONE ? 1 : divide_up(load.count, fewest_moves);
    /* Blocks that wait for each other must all be resident. */
    int blocks =
        MAX(1, MIN(limits.multiprocessors / load.teams, chosen(shape->blocks_per_chain, useful)));
    int per_block = divide_up(load.count, blocks);
    bool shares_pairs = sharers > 0 && blocks > 1 && per_block <= sharers;
    /* Or else one more than the moves need, to draw the next sweep's trials. */
    int wanted = shares_pairs ? sharers : MIN(most_warps / sharing, per_block + 1);
    int warps = MIN(most_warps, chosen(divide_up(shape->threads_per_block, WARP), wanted));
    float width = shape->column_width > 0 ? (float)shape->column_width : COLUMN_WIDTH;

    /* Everything else follows from the warps, so with fewer of them it is all planned again. */
    for (;; warps--) {
        Plan plan = {.blocks = blocks,
                     .warps = warps,
                     .sums_pairs_once = shares_pairs && per_block <= warps,
                     .column_width = width};
        bool is_team_of_atoms = deal_moves(&plan, rules, load, shape);
        size_buffers(&plan, rules, load, shape);
        if (!fit_buffers(&plan, rules, budget) && warps > 1)
            continue;
        /* Every barrier empties L1, so a team would otherwise wait for this table in each sweep. */
        int cells = (int)fmin(cells_capacity(load.count), MOST_LOCAL_CELLS);
        if (is_team_of_atoms && plan.shared_bytes + cells * WORD_BYTES <= budget) {
            plan.local_cells = cells;
            plan.shared_bytes += cells * WORD_BYTES;
        }
        return plan;
    }
}
