/* The general kernel for a tilted cell. */
#include "kernels/chain/general_cycle.cuh"

const void *tilted_kernel(bool is_molecular) {
    void (*const kernels[])(Launch) = {
        run_general_cycles<Tilted<KindOf<true, true, false>>>,
        run_general_cycles<Tilted<KindOf<true, true, true>>>,
    };
    return reinterpret_cast<const void *>(kernels[is_molecular]);
}
