/* Warp collectives and memory accesses with an explicit scope. */
#ifndef PAIRMC_KERNELS_CHAIN_PRIMITIVES_CUH
#define PAIRMC_KERNELS_CHAIN_PRIMITIVES_CUH

#include "kernels/chain/launch.cuh"

#include <cub/warp/warp_scan.cuh>

#define DEVICE __device__ __forceinline__

constexpr uint32_t ALL_LANES = 0xffffffff;

/* Hides where a value came from, so that it is kept in a register and not worked out at each use.
 */
DEVICE uint32_t opaque(uint32_t value) {
    asm volatile("" : "+r"(value));
    return value;
}

DEVICE uint32_t shared_start() {
    extern __shared__ uint4 dynamic_shared[];
    return (uint32_t)__cvta_generic_to_shared(dynamic_shared);
}

template <class T> DEVICE T *in_shared(uint32_t address) {
    return static_cast<T *>(__cvta_shared_to_generic(address));
}

template <class T> DEVICE T *in_global(T *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* For a value that all lanes agree on: tells the compiler so, which keeps the warp converged. */
template <class T> DEVICE T uniform(T value) {
    return __shfl_sync(ALL_LANES, value, 0);
}

DEVICE bool uniform(bool value) {
    return __any_sync(ALL_LANES, value);
}

/* 0 from bit 32 on. */
DEVICE uint32_t bit_at(uint32_t place) {
    return __funnelshift_lc(0, 1, place);
}

/* For whole warps CUB works by shuffles, and leaves its storage untouched. */
DEVICE uint32_t warp_prefix(uint32_t value, uint32_t &total) {
    cub::WarpScan<uint32_t>::TempStorage unused;
    uint32_t prefix;
    cub::WarpScan<uint32_t>(unused).ExclusiveSum(value, prefix, total);
    return prefix;
}

/* Every lane gets the sum. */
DEVICE int32_t warp_sum(int32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    /* With cub::WarpReduce, nvcc 13.0 never finishes compiling the open kernel. */
    for (int apart = 1; apart < WARP; apart *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, apart);
    return value;
#endif
}

/* Three independent 32-bit sums are quicker than five dependent 64-bit shuffles. */
DEVICE int64_t warp_sum(int64_t value) {
    constexpr int PIECE = 22, MASK = (1 << PIECE) - 1;
    int64_t low = warp_sum((int32_t)value & MASK);
    int64_t middle = warp_sum((int32_t)(value >> PIECE) & MASK);
    uint64_t high = (uint64_t)(int64_t)warp_sum((int32_t)(value >> 2 * PIECE));
    return (int64_t)(high << 2 * PIECE) + (middle << PIECE) + low;
}

/* A record is read while other warps may replace it. PTX promises that a .b128 access is whole;
 * before CUDA 12.3 there is only the vector form, which compiles to the same instruction. */
#if CUDART_VERSION >= 12030
#define LOAD_RECORD(scope)                                                                         \
    "{ .reg .b128 r; ld.relaxed." scope ".global.b128 r, [%4]; mov.b128 {%0, %1, %2, %3}, r; }"
#define STORE_RECORD(scope)                                                                        \
    "{ .reg .b128 r; mov.b128 r, {%1, %2, %3, %4}; st.relaxed." scope ".global.b128 [%0], r; }"
#else
#define LOAD_RECORD(scope) "ld.relaxed." scope ".global.v4.u32 {%0, %1, %2, %3}, [%4];"
#define STORE_RECORD(scope) "st.relaxed." scope ".global.v4.u32 [%0], {%1, %2, %3, %4};"
#endif

/* Block scope may be served by L1, and give an older record of the same sweep. See "What the
 * kernels assume" in docs/method.md. */
DEVICE Record load_record(const Record *address) {
    Record record;
    uint32_t *at = record.position.at;
    asm volatile(LOAD_RECORD("cta")
                 : "=r"(at[0]), "=r"(at[1]), "=r"(at[2]), "=r"(record.tag)
                 : "l"(address));
    return record;
}

template <bool device_scope> DEVICE uint32_t load_tag(const Record *address) {
    uint32_t tag;
    if (device_scope)
        asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(tag) : "l"(&address->tag));
    else
        asm volatile("ld.relaxed.cta.global.u32 %0, [%1];" : "=r"(tag) : "l"(&address->tag));
    return tag;
}

template <bool device_scope> DEVICE void store_record(Record *address, Record record) {
    const uint32_t *at = record.position.at;
    if (device_scope)
        asm volatile(STORE_RECORD("gpu")::"l"(address), "r"(at[0]), "r"(at[1]), "r"(at[2]),
                     "r"(record.tag)
                     : "memory");
    else
        asm volatile(STORE_RECORD("cta")::"l"(address), "r"(at[0]), "r"(at[1]), "r"(at[2]),
                     "r"(record.tag)
                     : "memory");
}

DEVICE void prefetch_to_l2(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* In PTX, since the compiler would spend instructions on combining the lanes' additions. */
DEVICE void add_shared(uint32_t *counter, uint32_t amount) {
    asm volatile("red.shared.add.u32 [%0], %1;" ::"r"((uint32_t)__cvta_generic_to_shared(counter)),
                 "r"(amount));
}

DEVICE void add_global(void *word, uint64_t amount) {
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(word), "l"(amount));
}

DEVICE void add_global(int32_t *word, int32_t amount) {
    asm volatile("red.global.add.s32 [%0], %1;" ::"l"(word), "r"(amount));
}

DEVICE void increment_release(uint32_t *counter) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

/* The counter in the low half, and the word after it in the high half. */
DEVICE uint64_t load_acquire(const uint32_t *counter) {
    uint64_t value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(counter) : "memory");
    return value;
}

/* In PTX, since clang's CUDA headers lack these intrinsics. */
DEVICE uint4 load_past_l1(const uint4 *address) {
    uint4 words;
    asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "l"(address));
    return words;
}

DEVICE void store_past_l1(uint4 *address, uint4 words) {
    asm volatile("st.global.cg.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words.x),
                 "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
}

/* A second block barrier, which a warp may pass without waiting. */
DEVICE void signal_in_block() {
    asm volatile("bar.arrive 1, %0;" ::"r"(blockDim.x) : "memory");
}

DEVICE void await_signals() {
    asm volatile("bar.sync 1, %0;" ::"r"(blockDim.x) : "memory");
}

/* A gate in shared memory, which one thread opens once in each round. Warps that pass it do not
 * wait for each other, except on cards that lack the instruction. */
DEVICE void create_gate(uint64_t *gate) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mbarrier.init.b64 [%0], 1;" ::"l"(gate) : "memory");
#endif
}

DEVICE void open_gate(uint64_t *gate) {
#if __CUDA_ARCH__ >= 800
    asm volatile("{ .reg .b64 state; mbarrier.arrive.b64 state, [%0]; }" ::"l"(gate) : "memory");
#endif
}

#if __CUDA_ARCH__ >= 900
#define GATE_TEST "mbarrier.try_wait.parity.b64"
#else
#define GATE_TEST "mbarrier.test_wait.parity.b64"
#endif

DEVICE void pass_gate([[maybe_unused]] uint64_t *gate, [[maybe_unused]] uint32_t round) {
#if __CUDA_ARCH__ >= 800
    uint32_t is_open;
    do
        asm volatile("{ .reg .pred open; " GATE_TEST " open, [%1], %2; selp.u32 %0, 1, 0, open; }"
                     : "=r"(is_open)
                     : "l"(gate), "r"(round & 1)
                     : "memory");
    while (!__all_sync(ALL_LANES, is_open));
#else
    __syncthreads();
#endif
}

DEVICE void atomic_add_word(void *word, uint64_t amount) {
    atomicAdd(static_cast<unsigned long long *>(word), (unsigned long long)amount);
}

#endif
