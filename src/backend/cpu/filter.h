/* Picking points out of an array, a vector at a time. Compilers do not vectorise such a loop, so
 * each vector level has its own steps. A mask has one bit for each lane.
 *
 *   lanes_below, lanes_equal  mark the LANES words that pass a test
 *   copy_lanes                packs the marked ones together
 *   lanes_in_sieve            marks the shown ones of ROUGH_LANES slots that pass a Sieve
 *   keep_slots                appends the numbers of the marked slots, and returns the new end
 *   gather_lanes              turns LANES records into points; it reads four words of each */
#ifndef PAIRMC_BACKEND_CPU_FILTER_H
#define PAIRMC_BACKEND_CPU_FILTER_H

#include "backend/cpu/loops.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

/* A ball in 16 bits, of which a vector holds twice as many. Each difference of rough positions is
 * multiplied by a scale over 2^15 and rounded, and a point passes if its r^2 is within the limit.
 */
typedef struct {
    uint16_t centre[3];
    int16_t scale[6]; /* a Metric's steps, and then its tilts */
    uint16_t limit;
} Sieve;

#if defined(__AVX2__)

/* The first four words of two records. */
PORTABLE __m256i load_records(const char *records, size_t stride, uint32_t low, uint32_t high) {
    return _mm256_loadu2_m128i((const __m128i *)(records + high * stride),
                               (const __m128i *)(records + low * stride));
}

#endif

#if defined(__AVX512F__)

enum { LANES = 16, ROUGH_LANES = 32 };

PORTABLE uint32_t lanes_in_sieve(const CellList *list, size_t slot, Sieve sieve, bool tilted) {
    __m512i steps[3], r2 = _mm512_loadu_si512(list->hidden + slot);
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = _mm512_sub_epi16(_mm512_set1_epi16((int16_t)sieve.centre[axis]),
                                       _mm512_loadu_si512(list->rough[axis] + slot));
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        __m512i d = _mm512_mulhrs_epi16(steps[axis], _mm512_set1_epi16(sieve.scale[axis]));
        for (int later = axis + 1; tilted && later < 3; later++)
            d = _mm512_add_epi16(
                d, _mm512_mulhrs_epi16(steps[later],
                                       _mm512_set1_epi16(sieve.scale[2 + axis + later])));
        r2 = _mm512_adds_epu16(r2, _mm512_mullo_epi16(d, d));
    }
    return _mm512_cmple_epu16_mask(r2, _mm512_set1_epi16((int16_t)sieve.limit));
}

PORTABLE uint32_t *keep_slots(uint32_t *to, uint32_t first, uint32_t keep) {
    __m512i slots =
        _mm512_add_epi32(_mm512_set1_epi32((int)first),
                         _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    for (int half = 0; half < 2; half++, keep >>= LANES) {
        _mm512_storeu_si512(to, _mm512_mask_compress_epi32(slots, (__mmask16)keep, slots));
        to += __builtin_popcount(keep & 0xffff);
        slots = _mm512_add_epi32(slots, _mm512_set1_epi32(LANES));
    }
    return to;
}

PORTABLE void gather_lanes(const char *records, size_t stride, const uint32_t *indexes,
                           bool with_molecules, const Points *to, size_t k) {
    __m512i rows[4];
    for (int r = 0; r < 4; r++)
        rows[r] = _mm512_inserti64x4(
            _mm512_castsi256_si512(load_records(records, stride, indexes[r], indexes[r + 4])),
            load_records(records, stride, indexes[r + 8], indexes[r + 12]), 1);
    const __m512i xy[2] = {_mm512_unpacklo_epi32(rows[0], rows[1]),
                           _mm512_unpacklo_epi32(rows[2], rows[3])},
                  zw[2] = {_mm512_unpackhi_epi32(rows[0], rows[1]),
                           _mm512_unpackhi_epi32(rows[2], rows[3])};
    _mm512_storeu_si512(to->at[0] + k, _mm512_unpacklo_epi64(xy[0], xy[1]));
    _mm512_storeu_si512(to->at[1] + k, _mm512_unpackhi_epi64(xy[0], xy[1]));
    _mm512_storeu_si512(to->at[2] + k, _mm512_unpacklo_epi64(zw[0], zw[1]));
    if (with_molecules)
        _mm512_storeu_si512(to->molecule + k, _mm512_unpackhi_epi64(zw[0], zw[1]));
}

PORTABLE uint32_t lanes_equal(const uint32_t *words, uint32_t mask, uint32_t value) {
    return _mm512_cmpeq_epi32_mask(
        _mm512_and_si512(_mm512_loadu_si512(words), _mm512_set1_epi32((int)mask)),
        _mm512_set1_epi32((int)value));
}

PORTABLE void copy_lanes(void *to, const void *from, uint32_t keep) {
    __m512i words = _mm512_loadu_si512(from);
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32(words, (__mmask16)keep, words));
}

PORTABLE uint32_t lanes_below(const float *values, float limit) {
    return _mm512_cmp_ps_mask(_mm512_loadu_ps(values), _mm512_set1_ps(limit), _CMP_LT_OQ);
}

#elif defined(__AVX2__)

enum { LANES = 8, ROUGH_LANES = 16 };

PORTABLE __m256i load_words(const void *words) {
    return _mm256_loadu_si256((const __m256i *)words);
}

PORTABLE void store_words(void *to, __m256i words) {
    _mm256_storeu_si256((__m256i *)to, words);
}

PORTABLE uint32_t lanes_equal(const uint32_t *words, uint32_t mask, uint32_t value) {
    __m256i equal =
        _mm256_cmpeq_epi32(_mm256_and_si256(load_words(words), _mm256_set1_epi32((int)mask)),
                           _mm256_set1_epi32((int)value));
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal));
}

/* For each mask, the numbers of its lanes in a byte each; pext would be slow on older AMD cores. */
#define LANE(mask, k)                                                                              \
    ((uint64_t)((mask) >> (k)&1) * (k) << 8 * __builtin_popcount((mask) % (1 << (k))))
#define LANES_1(m)                                                                                 \
    (LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7))
#define LANES_4(m) LANES_1(m), LANES_1((m) + 1), LANES_1((m) + 2), LANES_1((m) + 3)
#define LANES_16(m) LANES_4(m), LANES_4((m) + 4), LANES_4((m) + 8), LANES_4((m) + 12)
#define LANES_64(m) LANES_16(m), LANES_16((m) + 16), LANES_16((m) + 32), LANES_16((m) + 48)

/* The numbers of the lanes set in `keep`, in order. */
PORTABLE __m256i kept_lanes(uint32_t keep) {
    static const uint64_t lanes[256] = {LANES_64(0), LANES_64(64), LANES_64(128), LANES_64(192)};
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&lanes[keep]));
}

PORTABLE void copy_lanes(void *to, const void *from, uint32_t keep) {
    store_words(to, _mm256_permutevar8x32_epi32(load_words(from), kept_lanes(keep)));
}

PORTABLE uint32_t lanes_in_sieve(const CellList *list, size_t slot, Sieve sieve, bool tilted) {
    __m256i steps[3], r2 = load_words(list->hidden + slot);
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = _mm256_sub_epi16(_mm256_set1_epi16((int16_t)sieve.centre[axis]),
                                       load_words(list->rough[axis] + slot));
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        __m256i d = _mm256_mulhrs_epi16(steps[axis], _mm256_set1_epi16(sieve.scale[axis]));
        for (int later = axis + 1; tilted && later < 3; later++)
            d = _mm256_add_epi16(
                d, _mm256_mulhrs_epi16(steps[later],
                                       _mm256_set1_epi16(sieve.scale[2 + axis + later])));
        r2 = _mm256_adds_epu16(r2, _mm256_mullo_epi16(d, d));
    }
    const __m256i passes =
        _mm256_cmpeq_epi16(_mm256_min_epu16(r2, _mm256_set1_epi16((int16_t)sieve.limit)), r2);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(passes), _mm256_extracti128_si256(passes, 1)));
}

PORTABLE uint32_t *keep_slots(uint32_t *to, uint32_t first, uint32_t keep) {
    __m256i slots = _mm256_set1_epi32((int)first);
    for (int half = 0; half < 2; half++, keep >>= LANES) {
        store_words(to, _mm256_add_epi32(slots, kept_lanes(keep & 0xff)));
        to += __builtin_popcount(keep & 0xff);
        slots = _mm256_add_epi32(slots, _mm256_set1_epi32(LANES));
    }
    return to;
}

PORTABLE void gather_lanes(const char *records, size_t stride, const uint32_t *indexes,
                           bool with_molecules, const Points *to, size_t k) {
    __m256i rows[4];
    for (int r = 0; r < 4; r++)
        rows[r] = load_records(records, stride, indexes[r], indexes[r + 4]);
    const __m256i xy[2] = {_mm256_unpacklo_epi32(rows[0], rows[1]),
                           _mm256_unpacklo_epi32(rows[2], rows[3])},
                  zw[2] = {_mm256_unpackhi_epi32(rows[0], rows[1]),
                           _mm256_unpackhi_epi32(rows[2], rows[3])};
    store_words(to->at[0] + k, _mm256_unpacklo_epi64(xy[0], xy[1]));
    store_words(to->at[1] + k, _mm256_unpackhi_epi64(xy[0], xy[1]));
    store_words(to->at[2] + k, _mm256_unpacklo_epi64(zw[0], zw[1]));
    if (with_molecules)
        store_words(to->molecule + k, _mm256_unpackhi_epi64(zw[0], zw[1]));
}

PORTABLE uint32_t lanes_below(const float *values, float limit) {
    return (uint32_t)_mm256_movemask_ps(
        _mm256_cmp_ps(_mm256_loadu_ps(values), _mm256_set1_ps(limit), _CMP_LT_OQ));
}

#else

enum { LANES = 1, ROUGH_LANES = 1 };

PORTABLE int32_t scaled(int16_t steps, int16_t scale) {
    return (steps * scale + 0x4000) >> 15;
}

PORTABLE uint32_t lanes_in_sieve(const CellList *list, size_t slot, Sieve sieve, bool tilted) {
    int16_t steps[3];
    int64_t r2 = list->hidden[slot];
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = (int16_t)(sieve.centre[axis] - list->rough[axis][slot]);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        int64_t d = scaled(steps[axis], sieve.scale[axis]);
        for (int later = axis + 1; tilted && later < 3; later++)
            d += scaled(steps[later], sieve.scale[2 + axis + later]);
        r2 += d * d;
    }
    return r2 <= sieve.limit;
}

PORTABLE uint32_t *keep_slots(uint32_t *to, uint32_t first, uint32_t keep) {
    *to = first;
    return to + keep;
}

PORTABLE void gather_lanes(const char *records, size_t stride, const uint32_t *indexes,
                           bool with_molecules, const Points *to, size_t k) {
    const uint32_t *words = (const uint32_t *)(records + *indexes * stride);
    for (int axis = 0; axis < 3; axis++)
        to->at[axis][k] = words[axis];
    if (with_molecules)
        to->molecule[k] = words[3];
}

PORTABLE uint32_t lanes_equal(const uint32_t *words, uint32_t mask, uint32_t value) {
    return (*words & mask) == value;
}

PORTABLE void copy_lanes(void *to, const void *from, uint32_t keep) {
    (void)keep;
    memmove(to, from, sizeof(uint32_t));
}

PORTABLE uint32_t lanes_below(const float *values, float limit) {
    return *values < limit;
}

#endif

PORTABLE int fewer(int a, int b) {
    return a < b ? a : b;
}

PORTABLE float greater(float a, float b) {
    return a > b ? a : b;
}

PORTABLE size_t whole_vectors(size_t count) {
    return (count + LANES - 1) / LANES * LANES;
}

PORTABLE uint32_t lane_count(uint32_t mask) {
    return LANES == 1 ? mask : (uint32_t)__builtin_popcount(mask);
}

PORTABLE uint32_t first_lanes(size_t count, size_t most) {
    return (uint32_t)((UINT64_C(1) << (count < most ? count : most)) - 1);
}

PORTABLE uint32_t lanes_before(size_t k, size_t end) {
    return first_lanes(end - k, LANES);
}

/* Appends the kept points, and their molecules if `with_molecules`. */
PORTABLE void keep_points(const Points *all, size_t k, uint32_t keep, bool with_molecules,
                          Points *kept) {
    for (int axis = 0; axis < 3; axis++)
        copy_lanes(kept->at[axis] + kept->count, all->at[axis] + k, keep);
    if (with_molecules)
        copy_lanes(kept->molecule + kept->count, all->molecule + k, keep);
    kept->count += lane_count(keep);
}

#endif
