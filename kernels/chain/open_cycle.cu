/* The general kernel for counts that change, in an orthorhombic box. */
#include "kernels/chain/general_cycle.cuh"

const void *open_kernel(Variant variant) {
    void (*const kernels[])(Launch) = {
        run_general_cycles<KindOf<false, false, false>>,
        run_general_cycles<KindOf<true, false, false>>,
        run_general_cycles<KindOf<true, true, false>>,
        run_general_cycles<KindOf<true, true, true>>,
    };
    return reinterpret_cast<const void *>(kernels[(int)variant]);
}
