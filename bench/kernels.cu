/* The evaluator's kernels are private to its file, so this describes a copy of them. */
#include "kernels/evaluator_kernels.cuh"

extern "C" {
#include "bench/kernels.h"
}

bool gpu_evaluator_kernel(int device, int index, KernelInfo *info, Error *error) {
    using namespace evaluation;
    const struct {
        const char *name;
        const void *code;
        int threads;
    } kernels[] = {{"energy, molecules' sums", (const void *)sum_molecules, THREADS},
                   {"energy, neighbour lists", (const void *)list_neighbors, THREADS},
                   {"energy, one target", (const void *)target_against_all, THREADS},
                   {"energy, trials", (const void *)evaluate_trials<false>, THREADS},
                   {"energy, cell labels", (const void *)label_cells, THREADS},
                   {"energy, cell slots", (const void *)fill_slots, THREADS},
                   {"energy, cell starts", (const void *)find_cell_starts, THREADS},
                   {"energy, commit", (const void *)move_molecule, 1}};
    if (index >= (int)(sizeof kernels / sizeof kernels[0]))
        return false;
    const auto &kernel = kernels[index];
    cudaFuncAttributes attributes;
    cudaDeviceProp limits;
    int blocks = 0;
    CUDA_TRY(cudaSetDevice(device));
    CUDA_TRY(cudaGetDeviceProperties(&limits, device));
    CUDA_TRY(cudaFuncGetAttributes(&attributes, kernel.code));
    CUDA_TRY(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.code, kernel.threads, 0));
    int most_threads = limits.maxThreadsPerMultiProcessor;
    const char *limit = "registers";
    if ((blocks + 1) * kernel.threads > most_threads)
        limit = "threads";
    else if (blocks == limits.maxBlocksPerMultiProcessor)
        limit = "blocks";
    else if ((blocks + 1) * attributes.sharedSizeBytes > limits.sharedMemPerMultiprocessor)
        limit = "shared memory";
    *info = KernelInfo{kernel.name,
                       attributes.numRegs,
                       (int)attributes.localSizeBytes,
                       (int)attributes.sharedSizeBytes,
                       kernel.threads,
                       blocks,
                       (double)(blocks * kernel.threads) / most_threads,
                       limit};
    return true;
}
