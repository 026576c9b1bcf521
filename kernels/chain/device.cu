/* Finding out what a GPU is, and whether the chain can run on it. */
#include "kernels/chain/engine.cuh"

#include <algorithm>
#include <stdio.h>
#include <unistd.h>

namespace {

constexpr int OLDEST_CAPABILITY = 75;

/* CUDA does not survive a fork, so it belongs to the first process that asks. */
bool owns_cuda() {
    static const pid_t owner = getpid();
    return getpid() == owner;
}

bool is_usable(int device, Error *error) {
    if (!owns_cuda())
        return fail_input(error,
                          "CUDA cannot be used after a fork from a process that had looked "
                          "for a GPU: start workers afresh (in Python, by the spawn method)");
    int count = 0, cooperative = 0;
    cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaErrorInsufficientDriver)
        return fail_input(error, "there is no NVIDIA driver for CUDA %d", CUDART_VERSION / 1000);
    if (code != cudaSuccess)
        return fail_input(error, "no GPU was found (%s)", cudaGetErrorString(code));
    if (device < 0 || device >= count)
        return fail_input(error, "there is no device %d: this machine has %d", device, count);
    GpuInfo info;
    if (!gpu_describe(device, &info, error))
        return false;
    if (info.capability < OLDEST_CAPABILITY)
        return fail_input(error, "%s has compute capability %.1f, and 7.5 is needed", info.name,
                          info.capability / 10.0);
    CUDA_TRY(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, device));
    if (!cooperative)
        return fail_input(error, "%s does not support cooperative launches", info.name);
    /* Fails if the device is busy, or if this build has no code for it. */
    cudaFuncAttributes attributes;
    CUDA_TRY(cudaSetDevice(device));
    CUDA_TRY(cudaFuncGetAttributes(&attributes, exchange_kernel()));
    return true;
}

/* The shape that one chain of a dense liquid gets when it fills the device. */
Plan typical_plan(Variant variant, const DeviceLimits &limits) {
    bool molecular = variant == Variant::molecules;
    Rules rules = {};
    rules.most_sites = molecular ? 3 : 1;
    auto count =
        (uint32_t)(limits.multiprocessors * (molecular ? MOLECULE_THREADS : ATOM_THREADS)) / WARP;
    LaunchShape shape = {};
    return plan_launch(&rules,
                       Workload{1, count, molecular ? 270.0 : 110.0, 0.07, 0.07, false, false},
                       limits, &shape);
}

} // namespace

bool device_limits(int device, DeviceLimits *limits, Error *error) {
    CUDA_TRY(
        cudaDeviceGetAttribute(&limits->multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_TRY(cudaDeviceGetAttribute(&limits->shared_per_block,
                                    cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    return true;
}

extern "C" const Backend *gpu_backend(int device, Error *why_not) {
    return is_usable(device, why_not) ? &gpu_table : nullptr;
}

extern "C" int gpu_count(void) {
    int count = 0;
    return owns_cuda() && cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

extern "C" bool gpu_describe(int device, GpuInfo *info, Error *error) {
    cudaDeviceProp properties;
    CUDA_TRY(cudaGetDeviceProperties(&properties, device));
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->capability = 10 * properties.major + properties.minor;
    info->multiprocessors = properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    info->l2_bytes = (uint64_t)properties.l2CacheSize;
    return true;
}

extern "C" bool gpu_chain_kernel(int device, int index, KernelInfo *info, Error *error) {
    static const char *const names[] = {"chain, one species", "chain, mixture",
                                        "chain, force shift, charges or hard core",
                                        "chain, rigid molecules"};
    error_set(error, PAIRMC_OK, "%s", "");
    DeviceLimits limits;
    if (index >= (int)Variant::count || !device_limits(device, &limits, error))
        return false;
    const void *kernel = chain_kernel((Variant)index);
    Plan plan = typical_plan((Variant)index, limits);
    int threads = plan.warps * WARP, blocks, without_shared, most_threads;
    cudaFuncAttributes attributes;
    CUDA_TRY(cudaSetDevice(device));
    CUDA_TRY(cudaFuncGetAttributes(&attributes, kernel));
    CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  limits.shared_per_block));
    CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                           (size_t)plan.shared_bytes));
    CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&without_shared, kernel, threads, 0));
    CUDA_TRY(cudaDeviceGetAttribute(&most_threads, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    const char *limit = blocks < without_shared                 ? "shared memory"
                        : (blocks + 1) * threads > most_threads ? "threads"
                                                                : "registers";
    *info = KernelInfo{names[index],
                       attributes.numRegs,
                       (int)attributes.localSizeBytes,
                       plan.shared_bytes,
                       threads,
                       blocks,
                       (double)(blocks * threads) / most_threads,
                       limit};
    return true;
}
