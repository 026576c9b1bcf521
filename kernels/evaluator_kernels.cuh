/* The `gpu` evaluator's kernels. A warp takes one molecule or one trial: its lanes read consecutive
 * slots and keep their sums in registers, and CUB adds those in a fixed order. */
#ifndef PAIRMC_KERNELS_EVALUATOR_KERNELS_CUH
#define PAIRMC_KERNELS_EVALUATOR_KERNELS_CUH

#include "kernels/runtime.cuh"

#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

extern "C" {
#include "energy/sums.h"
}

namespace evaluation {

constexpr uint32_t LANES = 32, WARPS = 4, THREADS = LANES * WARPS;
static_assert(SCENE_RUNS <= LANES, "each run needs a lane to look it up");

struct AddSums {
    __host__ __device__ MoleculeSums operator()(const MoleculeSums &a,
                                                const MoleculeSums &b) const {
        return molecule_sums_add(a, b);
    }
};

struct Destination {
    double xyz[MAX_SITES][3];
};

static __device__ uint32_t thread_item() {
    return blockIdx.x * THREADS + threadIdx.x;
}

static __device__ uint32_t warp_in_block() {
    return threadIdx.x / LANES;
}

static __device__ uint32_t warp_item() {
    return blockIdx.x * WARPS + warp_in_block();
}

static __device__ Lane this_lane() {
    return Lane{threadIdx.x % LANES, LANES};
}

static __global__ void label_cells(const Scene scene, uint32_t *cells, uint32_t *sites) {
    uint32_t site = thread_item();
    if (site >= scene.site_count)
        return;
    cells[site] = cell_at(&scene.grid, scene.sites[site].at);
    sites[site] = site;
}

static __global__ void fill_slots(const Scene scene, const uint32_t *sorted_sites) {
    uint32_t slot = thread_item();
    if (slot < scene.site_count)
        scene_place_site(&scene, sorted_sites[slot], slot);
}

static __global__ void find_cell_starts(const Scene scene, const uint32_t *sorted_cells) {
    uint32_t cell = thread_item();
    if (cell > cell_count(&scene.grid))
        return;
    uint32_t low = 0, high = scene.site_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (sorted_cells[middle] < cell)
            low = middle + 1;
        else
            high = middle;
    }
    scene.cell_start[cell] = low;
}

static __global__ void sum_molecules(const Scene scene, MoleculeSums *sums, double *energies,
                                     uint32_t *neighbor_counts) {
    using Reduce = cub::WarpReduce<MoleculeSums>;
    __shared__ Reduce::TempStorage storage[WARPS];
    uint32_t molecule = warp_item();
    if (molecule >= scene.molecule_count)
        return;
    MoleculeSums share = molecule_sums(&scene, molecule, this_lane());
    MoleculeSums sum = Reduce(storage[warp_in_block()]).Reduce(share, AddSums());
    if (this_lane().index == 0) {
        sums[molecule] = sum;
        energies[molecule] = molecule_energy(&sum);
        neighbor_counts[molecule] = (uint32_t)sum.neighbors;
    }
}

/* Each lane counts what it will find, and a scan gives it its place in the molecule's list. */
static __global__ void list_neighbors(const Scene scene, const uint32_t *first, uint32_t *found) {
    using Scan = cub::WarpScan<uint32_t>;
    __shared__ Scan::TempStorage storage[WARPS];
    uint32_t molecule = warp_item();
    if (molecule >= scene.molecule_count)
        return;
    uint32_t count = find_neighbors(&scene, molecule, this_lane(), nullptr), before = 0;
    Scan(storage[warp_in_block()]).ExclusiveSum(count, before);
    find_neighbors(&scene, molecule, this_lane(), found + first[molecule] + before);
}

static __global__ void target_against_all(const Scene scene, uint32_t target, double *energies,
                                          uint8_t *is_neighbor) {
    uint32_t other = thread_item();
    if (other < scene.molecule_count)
        energies[other] = molecule_pair_energy(&scene, target, other, &is_neighbor[other]);
}

/* Eight blocks on each multiprocessor let a large card take 4096 trials in one wave. */
template <bool IS_TILTED>
static __global__ void __launch_bounds__(THREADS, 8)
    evaluate_trials(Scene scene, const TrialBatch batch, uint32_t stride, double *changes) {
    using ReduceEnergy = cub::WarpReduce<double>;
    using ReduceCount = cub::WarpReduce<int>;
    __shared__ ReduceEnergy::TempStorage energy_storage[WARPS];
    __shared__ ReduceCount::TempStorage count_storage[WARPS];
    scene.is_tilted = IS_TILTED; /* as a constant, so that other boxes pay nothing for tilts */
    uint32_t trial = warp_item();
    if (trial >= batch.count)
        return;
    PreciseChange change =
        trial_change(&scene, batch.molecules[trial], batch.xyz + trial * stride, this_lane());
    change.energy = ReduceEnergy(energy_storage[warp_in_block()]).Sum(change.energy);
    change.overlaps = ReduceCount(count_storage[warp_in_block()]).Sum(change.overlaps);
    if (this_lane().index == 0)
        changes[trial] = change_or_infinity(change);
}

static __global__ void move_molecule(const Scene scene, uint32_t molecule, const Destination to) {
    scene_move_molecule(&scene, molecule, to.xyz);
}

} // namespace evaluation

#endif
