/* Sums over pairs of sites. Distances, energies and forces each have a loop of their own, since
 * compilers vectorise short loops well, and a core overlaps more of their steps. */
#ifndef PAIRMC_BACKEND_CPU_PAIRS_H
#define PAIRMC_BACKEND_CPU_PAIRS_H

#include "backend/cpu/filter.h"

enum { PAIRS_AT_ONCE = 512 };

/* Stands in for the distance to a lane past the end: beyond any cutoff, yet in reciprocal's range.
 */
#define FAR_AWAY2 1e12f

/* Squared distances that await their energies. */
typedef struct {
    _Alignas(64) float r2[PAIRS_AT_ONCE + VECTOR_PADDING];
    int count;
} Distances;

/* From the site to `count` of the others, from `first` on. */
PORTABLE void add_distances(Metric metric, Position site, Points others, int first, int count,
                            Distances *distances) {
    float *r2 = distances->r2 + distances->count;
    for (size_t k = 0; k < whole_vectors(count); k++)
        r2[k] = separation(metric, site, points_get(&others, (size_t)first + k)).r2;
    distances->count += count;
}

PORTABLE void fill_last_vector(Distances *distances) {
    for (int k = 0; k < LANES; k++)
        distances->r2[distances->count + k] = FAR_AWAY2;
}

PORTABLE void keep_within(Distances *distances, float range2) {
    fill_last_vector(distances);
    float *r2 = distances->r2;
    int kept = 0;
    for (int k = 0, count = distances->count; k < count; k += LANES) {
        const uint32_t keep = lanes_below(r2 + k, range2);
        copy_lanes(r2 + kept, r2 + k, keep);
        kept += (int)lane_count(keep);
    }
    distances->count = kept;
}

PORTABLE Change energy_loop(const Pairing *pairing, const Space *space, const Distances *distances,
                            PairPath path, bool coulomb) {
    Change sum = {0, 0};
    for (size_t k = 0; k < whole_vectors(distances->count); k++) {
        const float r2 = distances->r2[k];
        sum.energy +=
            pair_energy(pairing->potential, space->screening, pairing->terms, r2, path, coulomb);
        sum.overlaps += pair_overlaps(pairing->potential, pairing->terms, r2, path);
    }
    return sum;
}

PORTABLE bool are_bare(const Pairing *pairing, const Distances *distances) {
    if (!pair_is_bare(pairing->potential, pairing->terms, FAR_AWAY2))
        return false;
    int others = 0;
    for (size_t k = 0; k < whole_vectors(distances->count); k++)
        others += !pair_is_bare(pairing->potential, pairing->terms, distances->r2[k]);
    return others == 0;
}

PORTABLE Change bare_loop(const Pairing *pairing, const Space *space, const Distances *distances) {
    Change sum = {0, 0};
    for (size_t k = 0; k < whole_vectors(distances->count); k++)
        sum.energy += bare_pair_energy(pairing->potential, space->screening, pairing->terms.charge,
                                       distances->r2[k]);
    return sum;
}

/* Uses the distances up. Each call has constant flags, and so becomes a loop of its own. */
PORTABLE Change energy_of(const Pairing *pairing, const Space *space, Distances *distances) {
    const Potential *potential = pairing->potential;
    const bool coulomb = pairing->terms.charge != 0;
    if (pairing->has_many_beyond_cutoff)
        keep_within(distances, greater(greater(pairing->terms.cutoff2, potential->overlap2),
                                       coulomb ? space->screening.cutoff2 : 0));
    fill_last_vector(distances);
    if (!potential->is_extended)
        return energy_loop(pairing, space, distances, PATH_PLAIN, false);
    if (are_bare(pairing, distances))
        return bare_loop(pairing, space, distances);
    if (potential->cubics)
        return coulomb ? energy_loop(pairing, space, distances, PATH_SPLINED, true)
                       : energy_loop(pairing, space, distances, PATH_SPLINED, false);
    return coulomb ? energy_loop(pairing, space, distances, PATH_EXTENDED, true)
                   : energy_loop(pairing, space, distances, PATH_EXTENDED, false);
}

/* Of the body's `sites` with the pairing's. */
static inline Change sum_pairs(const Pairing *pairing, const Space *space, const Body *body,
                               uint32_t sites) {
    const int others = (int)pairing->sites->count;
    Change sum = {0, 0};
    Distances distances;
    distances.count = 0;
    for (int first = 0; sites;) {
        const Position site = body->site[__builtin_ctz(sites)];
        const int count = fewer(others - first, PAIRS_AT_ONCE - distances.count);
        if (space->metric.is_tilted)
            add_distances(metric_with_tilt(space->metric, true), site, *pairing->sites, first,
                          count, &distances);
        else
            add_distances(metric_with_tilt(space->metric, false), site, *pairing->sites, first,
                          count, &distances);
        first += count;
        if (first == others)
            first = 0, sites &= sites - 1;
        if (!sites || distances.count == PAIRS_AT_ONCE) {
            sum = change_plus(sum, energy_of(pairing, space, &distances));
            distances.count = 0;
        }
    }
    return sum;
}

/* Of some pairs: how far apart their sites are along each axis, and their centres. */
typedef struct {
    _Alignas(64) float sites[3][PAIRS_AT_ONCE], centres[3][PAIRS_AT_ONCE];
} Spans;

PORTABLE void add_virials(const float *forces, const Spans *spans, size_t count, int64_t *sums) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t sum = 0;
        for (size_t k = 0; k < count; k++)
            sum += virial_term(forces[k], spans->sites[axis][k], spans->centres[axis][k]);
        sums[axis] += sum;
    }
}

PORTABLE void force_loop(const Pairing *pairing, const Space *space, PairStep step, const float *r2,
                         size_t count, float *restrict forces, PairPath path) {
    for (size_t k = 0; k < count; k++) {
        forces[k] = pair_force(pairing->potential, space->screening, pairing->terms, r2[k], path,
                               path != PATH_PLAIN);
        if (path == PATH_SPLINED)
            forces[k] += pair_contact(pairing->terms, step, r2[k]);
    }
}

static inline void measure_distances(const Pairing *pairing, const Space *space, PairStep step,
                                     Distances *distances, const Spans *spans,
                                     int64_t sums[SUM_COUNT]) {
    const size_t count = whole_vectors(distances->count);
    const float *r2 = distances->r2;
    _Alignas(64) float forces[PAIRS_AT_ONCE];
    fill_last_vector(distances);
    if (pairing->potential->cubics)
        force_loop(pairing, space, step, r2, count, forces, PATH_SPLINED);
    else if (pairing->potential->is_extended)
        force_loop(pairing, space, step, r2, count, forces, PATH_EXTENDED);
    else
        force_loop(pairing, space, step, r2, count, forces, PATH_PLAIN);
    add_virials(forces, spans, count, sums + SUM_VIRIAL);
    if (step.weight != 0) {
        for (size_t k = 0; k < count; k++)
            forces[k] = pair_impulse(pairing->terms, step, r2[k]);
        add_virials(forces, spans, count, sums + SUM_IMPULSIVE);
    }
    int32_t capped = 0;
    for (size_t k = 0; k < count; k++)
        capped += pair_is_capped(pairing->terms, r2[k]);
    const Change total = energy_of(pairing, space, distances);
    sums[SUM_CAPPED] += capped;
    sums[SUM_ENERGY] += total.energy;
    sums[SUM_OVERLAPS] += total.overlaps;
}

static inline void measure(const Pairing *pairing, const Space *space, PairStep step, Position site,
                           Position offset, const Points *offsets, int64_t sums[SUM_COUNT]) {
    const Metric metric = metric_with_tilt(space->metric, true);
    const Points sites = *pairing->sites, arms = offsets ? *offsets : sites;
    for (size_t first = 0; first < sites.count; first += PAIRS_AT_ONCE) {
        Distances distances;
        Spans spans;
        distances.count = fewer((int)(sites.count - first), PAIRS_AT_ONCE);
        for (size_t k = 0; k < whole_vectors(distances.count); k++) {
            const Separation apart = separation(metric, site, points_get(&sites, first + k));
            const Offset centres = centre_separation(
                metric, apart, position_minus(offset, points_get(&arms, first + k)));
            distances.r2[k] = apart.r2;
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                spans.sites[axis][k] = apart.d[axis];
                spans.centres[axis][k] = offsets ? centres.d[axis] : apart.d[axis];
            }
        }
        measure_distances(pairing, space, step, &distances, &spans, sums);
    }
}

#endif
