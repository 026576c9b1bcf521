/* The general kernel for an Ewald sum, in any cell. */
#include "kernels/chain/general_cycle.cuh"

const void *ewald_kernel(bool is_molecular) {
    void (*const kernels[])(Launch) = {
        run_general_cycles<WithWaves<KindOf<true, true, false>>>,
        run_general_cycles<WithWaves<KindOf<true, true, true>>>,
    };
    return reinterpret_cast<const void *>(kernels[is_molecular]);
}
