/* Single-precision operations that round alike on every CPU and GPU. */
#ifndef PAIRMC_CHAIN_ROUNDING_H
#define PAIRMC_CHAIN_ROUNDING_H

#include "base/portable_math.h"

/* To the nearest integer, ties to even, for magnitudes below 2^51. */
PORTABLE int64_t quantize(float value) {
#if defined(__CUDA_ARCH__)
    return __float2ll_rn(value);
#else
    return round_to_integer((double)value);
#endif
}

/* The same for magnitudes below 2^31. */
PORTABLE int32_t nearest_int(float value) {
#if defined(__CUDA_ARCH__)
    return __float2int_rn(value);
#else
    return (int32_t)rintf(value);
#endif
}

/* Correctly rounded, for 2^-100 < value < 2^100. On the GPU this is true division without its
 * range checks; a test compares the two on every mantissa. */
PORTABLE float reciprocal(float value) {
#if defined(__CUDA_ARCH__)
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
    return fmaf(guess, fmaf(-value, guess, 1.0f), guess);
#else
    return 1.0f / value;
#endif
}

/* Correctly rounded, in the same range and for the same reason. */
PORTABLE float square_root(float value) {
#if defined(__CUDA_ARCH__)
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    float root = value * inverse;
    return fmaf(fmaf(-root, root, value), 0.5f * inverse, root);
#else
    return sqrtf(value);
#endif
}

#endif
