#include "kernels/chain/plan.cuh"

#include <algorithm>

namespace {

constexpr uint32_t MOST_MOLECULES_ALONE = 32; /* below this, barriers cost more than they gain */
constexpr int FEWEST_MOVES_PER_BLOCK = 8;
constexpr int MOST_MOVES_TO_LOOK_AHEAD = 29; /* in a block; beyond, lists are faster */
constexpr int MOST_BLOCKS_PER_MULTIPROCESSOR = 4;
constexpr int MOST_LOCAL_BINS = 2048;
constexpr int DRIFT_STEPS = 6;
constexpr uint32_t MOST_LOCAL_CELLS = 10240;
constexpr int RESERVED_PER_BLOCK = 1024; /* bytes of shared memory that the driver takes */
constexpr double LIQUID_DENSITY = 1.05;  /* in sigma^-3, for molecules */
constexpr double ATOMIC_LIQUID_DENSITY = 0.85;
constexpr double REACH = 1.04; /* of a move, in ranges */
constexpr double WIDEST_SKIN = 0.33, LONGEST_EXPECTED_LIST = 0.92 * LIST_ENTRIES;
constexpr float COLUMN_WIDTH = 0.5f;

int divide_up(int64_t count, int64_t by) {
    return (int)((count + by - 1) / by);
}

int whole_warps(double count) {
    return divide_up((int64_t)count, WARP) * WARP;
}

int chosen(int wanted, int otherwise) {
    return wanted > 0 ? wanted : otherwise;
}

/* Returns how many blocks will share a multiprocessor. */
int plan_team(Plan &plan, const Rules &rules, const DeviceLimits &limits, const LaunchShape &shape,
              int chains) {
    int count = (int)rules.count;
    int most_warps = (rules.most_sites > 1 ? MOLECULE_THREADS : ATOM_THREADS) / WARP;
    int useful = rules.count <= MOST_MOLECULES_ALONE ? 1 : divide_up(count, FEWEST_MOVES_PER_BLOCK);
    /* Blocks that wait for each other must all be resident. */
    plan.blocks = std::max(
        1, std::min(limits.multiprocessors / chains, chosen(shape.blocks_per_chain, useful)));
    int sharing =
        std::min(divide_up(chains, limits.multiprocessors), MOST_BLOCKS_PER_MULTIPROCESSOR);
    /* One more than the moves need, to draw the next sweep's trials. */
    int wanted = std::min(most_warps / sharing, divide_up(count, plan.blocks) + 1);
    plan.warps = std::min(most_warps, chosen(divide_up(shape.threads_per_block, WARP), wanted));
    return sharing;
}

void plan_shared_memory(Plan &plan, const Rules &rules, int budget) {
    int fixed = RUN_TABLE_BYTES + LEDGER_BYTES + (rules.most_sites > 1 ? PROBE_BYTES : 0);
    plan.local_bins = (int)std::min<uint32_t>(rules.tallies.orientation, MOST_LOCAL_BINS);
    for (;;) {
        plan.warp_bytes = fixed + plan.queue_capacity * (int)sizeof(uint32_t) +
                          plan.link_capacity * (int)sizeof(Link);
        plan.shared_bytes = BLOCK_STATE_BYTES + plan.warps * plan.warp_bytes +
                            plan.local_bins * (int)sizeof(uint32_t);
        if (plan.shared_bytes <= budget)
            return;
        /* A short queue only costs a part-filled round; lost links cost a whole evaluation. */
        if (plan.queue_capacity > 2 * SEARCH_STRIDE)
            plan.queue_capacity -= WARP;
        else if (plan.link_capacity > WARP)
            plan.link_capacity -= WARP;
        else if (plan.warps > 1)
            plan.warps--;
        else
            plan.local_bins = 0;
    }
}

} // namespace

double expected_neighbors(const Rules &rules, const Model &model, double volume) {
    double sigma = model_largest_sigma(&model), unit = rules.potential.length_unit;
    double liquid = rules.most_sites > 1 ? LIQUID_DENSITY : ATOMIC_LIQUID_DENSITY;
    double density = std::max(rules.count / volume, liquid / (sigma * sigma * sigma));
    double radius = (REACH * rules.range + rules.diameter) * unit;
    return std::min<double>(rules.count,
                            4.0 / 3 * PORTABLE_PI * radius * radius * radius * density);
}

Plan plan_launch(const Rules &rules, const DeviceLimits &limits, const LaunchShape &shape,
                 int chains, double neighbors) {
    constexpr int LONGEST_LIST = 4096;
    Plan plan = {};
    int sharing = plan_team(plan, rules, limits, shape, chains);
    bool is_short = divide_up(rules.count, (int64_t)plan.blocks * plan.warps) <= FEW_WAVES;
    plan.drift_steps =
        std::min(chosen(shape.drift_steps, is_short ? DRIFT_STEPS : 1), MOST_DRIFT_STEPS);
    bool is_team_of_atoms = is_short && plan.blocks > 1 && rules.most_sites == 1;
    int per_block = divide_up(rules.count, plan.blocks);
    if (per_block <= plan.warps)
        plan.slots_per_block = per_block;
    else if (is_team_of_atoms && !shape.without_adjacent_moves)
        plan.ranked_per_block = per_block;
    plan.looks_ahead = is_team_of_atoms && !rules.volume_moves && per_block < plan.warps &&
                       per_block <= MOST_MOVES_TO_LOOK_AHEAD && !shape.without_search_ahead;
    if (can_keep_lists(rules) && !plan.looks_ahead && !shape.without_lists)
        plan.list_skin = (float)std::clamp(REACH * cbrt(LONGEST_EXPECTED_LIST / neighbors) - 1, 0.0,
                                           WIDEST_SKIN);

    double most_neighbors = (plan.looks_ahead ? 1.7 : 1.25) * neighbors;
    int queue = whole_warps(
        std::max<double>(most_neighbors, plan.list_skin > 0 ? LIST_ENTRIES : 0) + SEARCH_STRIDE);
    /* If ranks follow space, all of a move's neighbours may be under way together. */
    int links = whole_warps(std::min(most_neighbors, 2.0 * plan.blocks * plan.warps));
    plan.queue_capacity =
        std::clamp(whole_warps(chosen(shape.queue_capacity, queue)), SEARCH_STRIDE, LONGEST_LIST);
    plan.link_capacity = std::min(std::max(1, chosen(shape.link_capacity, links)), LONGEST_LIST);
    int budget = limits.shared_per_block / sharing - RESERVED_PER_BLOCK;
    plan_shared_memory(plan, rules, budget);

    /* Every barrier empties L1, so a team would otherwise wait for this table in each sweep. */
    int cells = (int)std::min(cells_capacity(rules.count), MOST_LOCAL_CELLS);
    if (is_team_of_atoms && plan.shared_bytes + cells * (int)sizeof(uint32_t) <= budget) {
        plan.local_cells = cells;
        plan.shared_bytes += cells * (int)sizeof(uint32_t);
    }
    plan.column_width = shape.column_width > 0 ? (float)shape.column_width : COLUMN_WIDTH;
    return plan;
}
