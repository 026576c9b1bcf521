/* The general kernel for an Ewald sum, in any cell. */
#include "kernels/chain/general_cycle.cuh"

const void *ewald_kernel() {
    void (*const kernel)(Launch) = run_general_cycles<WithWaves>;
    return reinterpret_cast<const void *>(kernel);
}
