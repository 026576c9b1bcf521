/* Rounding a batch of users' points to the grid. One by one, it takes longer than a GPU takes for
 * their energies, so the loop is compiled for each vector level. All give the same bits. */
#ifndef PAIRMC_API_ROUNDING_H
#define PAIRMC_API_ROUNDING_H

#include "api/system.h"

/* For a box without a tilt. `rounded` gets the positions as coordinates again. False if a point
 * lies too far out. */
typedef bool RoundPoints(size_t count, const double (*given)[3], Box box, Position *positions,
                         double (*rounded)[3]);

RoundPoints round_points_baseline, round_points_avx2, round_points_avx512;

static inline RoundPoints *fastest_round_points(void) {
#ifdef __x86_64__
    VectorLevel level = cpu_vector_level();
    if (level != VECTOR_BASELINE)
        return level == VECTOR_AVX2 ? round_points_avx2 : round_points_avx512;
#endif
    return round_points_baseline;
}

#endif
