#include "backend/cpu/pairs.h"
#include "backend/cpu/search.h"

enum { WAVES_AT_ONCE = 256 };

static void draw(Stream stream, uint64_t sweep, uint32_t first, DrawBatch *batch) {
    for (uint32_t k = 0; k < TRIAL_BATCH; k++)
        batch->draw[k] = stream_draw(stream, sweep, first + k, PURPOSE_MOVE, 0);
    for (uint32_t k = 0; k < TRIAL_BATCH; k++)
        batch->allowance[k] = (float)trial_allowance(batch->draw[k]);
}

static void find(const CellList *list, const Space *space, const Ball *ball, uint32_t first_slot,
                 Points *found) {
    const Metric *metric = space_ball_metric(space, ball->radius);
    if (metric->is_tilted)
        search(list, metric, *ball, first_slot, found, true);
    else
        search(list, metric, *ball, first_slot, found, false);
}

static void near(const Points *points, const Space *space, float radius, const Position *from,
                 const Position *to, int count, uint32_t *restrict bits) {
    const Metric metric = metric_with_tilt(*space_ball_metric(space, radius), true);
    for (int n = 0; n < count; n++) {
        float r2[TRIAL_BATCH];
        for (size_t k = 0; k < TRIAL_BATCH; k++)
            r2[k] = lesser(separation(metric, from[n], points_get(points, k)).r2,
                           separation(metric, to[n], points_get(points, k)).r2);
        bits[n] = 0;
        for (int k = 0; k < TRIAL_BATCH; k += LANES)
            bits[n] |= lanes_below(r2 + k, radius * radius) << k;
    }
}

static void pick_species(const Points *molecules, const uint32_t *species, uint32_t wanted,
                         Points *picked) {
    const Points all = *molecules;
    Points kept = *picked;
    kept.count = 0;
    for (size_t k = 0; k < all.count; k += LANES)
        keep_points(&all, k,
                    lanes_equal(species + k, UINT32_MAX, wanted) & lanes_before(k, all.count),
                    picked->molecule, &kept);
    picked->count = kept.count;
}

static void gather(const Position *sites, int stride, const Points *molecules, Points *group,
                   Points *offsets) {
    const Points centres = *molecules, to = *group;
    gather_points(sites, (size_t)stride * sizeof *sites, centres.molecule, centres.count, false, to,
                  to.count);
    for (int axis = 0; offsets && axis < 3; axis++)
        for (size_t k = 0; k < centres.count; k++)
            offsets->at[axis][to.count + k] = to.at[axis][to.count + k] - centres.at[axis][k];
    group->count += centres.count;
}

static void pick(const Points *atoms, uint32_t kind, Points *picked) {
    const Points all = *atoms;
    Points kept = *picked;
    kept.count = 0;
    for (size_t k = 0; k < all.count; k += LANES)
        keep_points(&all, k,
                    lanes_equal(all.molecule + k, KIND_MASK, kind) & lanes_before(k, all.count),
                    true, &kept);
    picked->count = kept.count;
}

/* A test of k would make GCC split the loop there, and finish it a lane at a time. */
PORTABLE float distance2(Metric metric, Position site, const Points *sites, int k) {
    float r2 = separation(metric, site, points_get(sites, (size_t)k)).r2;
    float least = (float)(k + 1 - (int)sites->count) * FAR_AWAY2;
    return r2 > least ? r2 : least;
}

static Change change(const Pairing *pairing, const Space *space, const Body *from, const Body *to,
                     uint32_t sites) {
    const Change gained = sum_pairs(pairing, space, to, sites);
    return from ? change_minus(gained, sum_pairs(pairing, space, from, sites)) : gained;
}

static void repel(const Rules *rules, const Pairing *pairing, Metric metric, Position site,
                  int64_t *restrict energies) {
    const PairTerms terms = pairing->terms;
    const Points trials = *pairing->sites;
    const float range = rules->guide_range;
    for (int k = 0; k < (int)whole_vectors(trials.count); k++)
        energies[k] += guide_repulsion(
            terms, distance2(metric_with_tilt(metric, true), site, &trials, k), range);
}

PORTABLE Change bind_loop(const Pairing *pairing, const Space *space, Position site, PairPath path,
                          bool coulomb) {
    const Metric metric = metric_with_tilt(space->metric, true);
    const Screening screening = space->screening;
    const Potential potential = *pairing->potential;
    const PairTerms terms = pairing->terms;
    const Points atoms = *pairing->sites;
    int64_t energy = 0;
    int32_t overlaps = 0;
    for (int k = 0; k < (int)whole_vectors(atoms.count); k++) {
        float r2 = distance2(metric, site, &atoms, k);
        energy += pair_energy(&potential, screening, terms_with_atom(terms, atoms.molecule[k]), r2,
                              path, coulomb);
        overlaps += pair_is_capped(terms, r2);
    }
    return (Change){energy, overlaps};
}

static Change bind(const Pairing *pairing, const Space *space, Position site) {
    if (pairing->terms.charge != 0)
        return bind_loop(pairing, space, site, PATH_EXTENDED, true);
    return pairing->terms.force_shift != 0 ? bind_loop(pairing, space, site, PATH_EXTENDED, false)
                                           : bind_loop(pairing, space, site, PATH_PLAIN, false);
}

static uint32_t count(const Points *points, Metric metric, Position site, float radius2) {
    const Points own = *points;
    uint32_t inside = 0;
    for (int k = 0; k < (int)whole_vectors(own.count); k++)
        inside += distance2(metric_with_tilt(metric, true), site, &own, k) < radius2;
    return inside;
}

static void histogram(const Rules *rules, const Points *points, Metric metric, Position site,
                      uint64_t *bins) {
    for (uint32_t k = 0; k < points->count; k++) {
        int bin = rdf_bin(rules, separation(metric, site, points_get(points, k)).r2);
        if (bin < rules->observe.rdf_bins)
            bins[bin]++;
    }
}

PORTABLE WaveNumber number_of(const Spectrum *spectrum, size_t w) {
    return (WaveNumber){{spectrum->n[0][w], spectrum->n[1][w], spectrum->n[2][w]}};
}

static void add_shares(const Spectrum *restrict spectrum, const Body *body, int times,
                       Share *restrict sums) {
    const Shape *shape = body->shape;
    for (size_t first = 0; first < spectrum->count; first += WAVES_AT_ONCE) {
        const size_t left = spectrum->count - first,
                     waves = left < WAVES_AT_ONCE ? left : WAVES_AT_ONCE;
        const size_t padded = whole_vectors(waves);
        float re[WAVES_AT_ONCE], im[WAVES_AT_ONCE];
        for (size_t w = 0; w < WAVES_AT_ONCE; w++)
            re[w] = shape->net_charge, im[w] = 0;
        for (int k = 0; k < shape->site_count; k++) {
            const float charge = shape->charge[k];
            const Position site = body->site[k];
            if (charge == 0)
                continue;
            for (size_t w = 0; w < padded; w++) {
                Phasor sum = phasor_add((Phasor){re[w], im[w]}, number_of(spectrum, first + w),
                                        site, charge);
                re[w] = sum.re, im[w] = sum.im;
            }
        }
        for (size_t w = 0; w < waves; w++) {
            Share *sum = &sums[first + w];
            Share more =
                share_add((Share){sum->re, sum->im}, times,
                          share_of((Phasor){re[w], im[w]}, spectrum->amplitude[first + w]));
            sum->re = more.re, sum->im = more.im;
        }
    }
}

/* Compilers widen every word before they multiply, which is far slower. */
static int64_t cost_of_shares(const Spectrum *spectrum, const Share *change, bool is_there) {
    size_t w = 0;
    int64_t cost = 0;
#if defined(__AVX2__)
    const __m256i sign = _mm256_set1_epi32(is_there ? -1 : 1);
    __m256i sums = _mm256_setzero_si256();
    for (; w + 4 <= spectrum->count; w += 4) {
        const __m256i d = _mm256_loadu_si256((const __m256i *)(change + w)),
                      factor = _mm256_loadu_si256((const __m256i *)(spectrum->factors + w));
        const __m256i other =
            _mm256_add_epi32(_mm256_add_epi32(factor, factor), _mm256_sign_epi32(d, sign));
        sums = _mm256_add_epi64(
            sums, _mm256_add_epi64(_mm256_mul_epi32(d, other),
                                   _mm256_mul_epi32(_mm256_shuffle_epi32(d, 0xf5),
                                                    _mm256_shuffle_epi32(other, 0xf5))));
    }
    cost = (int64_t)((uint64_t)sums[0] + (uint64_t)sums[1] + (uint64_t)sums[2] + (uint64_t)sums[3]);
#endif
    for (; w < spectrum->count; w++)
        cost = share_cost(cost, spectrum->factors[w], change[w], is_there);
    return cost;
}

static void add_body_virial(const Spectrum *spectrum, Metric inverse, const Body *body,
                            const Offset *offsets, int64_t virial[3]) {
    int64_t sums[3] = {0};
    for (int k = 0; k < body->shape->site_count; k++) {
        const float charge = body->shape->charge[k];
        const Position site = body->site[k];
        const Offset offset = offsets[k];
        for (size_t w = 0; w < spectrum->count; w++)
            add_site_virial(inverse, (Wave){number_of(spectrum, w), spectrum->amplitude[w]},
                            spectrum->factors[w], site, charge, offset, sums);
    }
    for (int axis = 0; axis < 3; axis++)
        virial[axis] += sums[axis];
}

#define JOIN(a, b) a##b
#define LOOPS_OF(level) JOIN(loops_, level)
#ifndef SIMD_LEVEL
#define SIMD_LEVEL baseline
#endif

const Loops LOOPS_OF(SIMD_LEVEL) = {draw,   find,      near,       pick_species,   gather,
                                    change, repel,     pick,       bind,           measure,
                                    count,  histogram, add_shares, cost_of_shares, add_body_virial};
