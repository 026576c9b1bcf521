/* Threads share out molecules or trials, and add their sums up in a fixed order. */
#include "energy/waves.h"

#include "energy/geometry.h"
#include "energy/structure_factor.h"

#include <omp.h>
#include <stdlib.h>

/* Molecules or trials that a thread takes at a time; fewer stay on one thread. */
enum { CHUNK = 16 };

/* What a molecule takes of the Fourier term. */
typedef struct {
    double energy;
    double arm_virial[3]; /* of the forces on its sites, about its centre */
} Share;

struct WaveSum {
    const Model *model;
    double alpha;
    int threads, trial_stride;
    Sites sites;
    WaveRows waves;
    double (*k)[3];
    double *weight;        /* the Fourier term is the sum of weight |S|^2 */
    StructureFactor whole; /* S */
    StructureFactor *own;  /* [threads + 1]; the last is a target's */
    Share *shares;         /* [molecule] */
};

static const Species *species_of(const WaveSum *sum, uint32_t i) {
    return &sum->model->species[sum->sites.species[i]];
}

static const double (*sites_of(const WaveSum *sum, uint32_t i))[3] {
    return (const double(*)[3])sum->sites.xyz + sum->sites.first_site[i];
}

static double charge_of(const WaveSum *sum, uint32_t i, int site) {
    return sum->model->types[species_of(sum, i)->site_type[site]].charge;
}

static int threads_for(const WaveSum *sum, size_t work) {
    return work > CHUNK ? sum->threads : 1;
}

static StructureFactor *cleared(const WaveSum *sum, int which) {
    structure_factor_clear(&sum->own[which], &sum->waves);
    return &sum->own[which];
}

static void add_molecule(const WaveSum *sum, StructureFactor *factor, uint32_t i,
                         const double (*xyz)[3], double sign) {
    for (int site = 0; site < species_of(sum, i)->site_count; site++)
        structure_factor_add(factor, &sum->waves, sign * charge_of(sum, i, site), xyz[site]);
}

/* The sum of weight Re(a* b). */
static double overlap(const WaveSum *sum, const StructureFactor *a, const StructureFactor *b) {
    double total = 0;
    for (uint32_t w = 0; w < sum->waves.count; w++)
        total += sum->weight[w] *
                 (a->at.real[w] * b->at.real[w] + a->at.imaginary[w] * b->at.imaginary[w]);
    return total;
}

static void add_to_whole(WaveSum *sum, const StructureFactor *part) {
    for (uint32_t w = 0; w < sum->waves.count; w++) {
        sum->whole.at.real[w] += part->at.real[w];
        sum->whole.at.imaginary[w] += part->at.imaginary[w];
    }
}

static bool allocate(WaveSum *sum, const Evaluator *evaluator, const Sites *sites, Error *error) {
    sum->k = calloc(evaluator->wave_count + 1, sizeof *sum->k);
    sum->weight = calloc(evaluator->wave_count + 1, sizeof *sum->weight);
    sum->own = calloc((size_t)sum->threads + 1, sizeof *sum->own);
    sum->shares = calloc(sites->count, sizeof *sum->shares);
    bool ok =
        ((sum->k && sum->weight && sum->own && sum->shares) || fail_memory(error)) &&
        sites_create(&sum->sites, sum->model, sites->species, sites->count, error) &&
        wave_rows_create(&sum->waves, evaluator->waves, evaluator->wave_count, sites->box, error) &&
        structure_factor_create(&sum->whole, &sum->waves, error);
    for (int which = 0; ok && which <= sum->threads; which++)
        ok = structure_factor_create(&sum->own[which], &sum->waves, error);
    return ok;
}

static void sum_whole(WaveSum *sum) {
    const uint32_t count = sum->sites.count;
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads_for(sum, count))
    for (uint32_t first = 0; first < count; first += CHUNK) {
        StructureFactor *part = cleared(sum, omp_get_thread_num());
        for (uint32_t i = first; i < first + CHUNK && i < count; i++)
            add_molecule(sum, part, i, sites_of(sum, i), 1);
#pragma omp ordered
        add_to_whole(sum, part);
    }
}

WaveSum *wave_sum_create(const Evaluator *evaluator, const Sites *sites, Error *error) {
    WaveSum *sum = malloc(sizeof *sum);
    if (!sum) {
        (void)fail_memory(error);
        return NULL;
    }
    *sum = (WaveSum){.model = evaluator->setup.model,
                     .alpha = evaluator->alpha,
                     .threads = evaluator->setup.threads,
                     .trial_stride = evaluator->trial_stride};
    if (!allocate(sum, evaluator, sites, error)) {
        wave_sum_free(sum);
        return NULL;
    }
    sum->sites.box = sites->box;
    memcpy(sum->sites.xyz, sites->xyz, sites->site_count * sizeof *sites->xyz);
    double scale = 4 * PORTABLE_PI * sum->model->coulomb_constant / box_volume(sites->box);
    for (uint32_t w = 0; w < sum->waves.count; w++) {
        wave_vector(sites->box, evaluator->waves[w], sum->k[w]);
        double k2 = dot_product(sum->k[w], sum->k[w]);
        sum->weight[w] = scale * exp(-k2 / (4 * sum->alpha * sum->alpha)) / k2;
    }
    sum_whole(sum);
    return sum;
}

void wave_sum_free(WaveSum *sum) {
    if (!sum)
        return;
    for (int which = 0; sum->own && which <= sum->threads; which++)
        structure_factor_free(&sum->own[which]);
    structure_factor_free(&sum->whole);
    wave_rows_free(&sum->waves);
    sites_free(&sum->sites);
    free(sum->k);
    free(sum->weight);
    free(sum->own);
    free(sum->shares);
    free(sum);
}

/* Sums within molecules, before their constants: of q^2, of q q erf(alpha r) / r, and of the virial
 * of that. */
typedef struct {
    double squares, pairs, virial;
} Within;

static void add_within(const WaveSum *sum, uint32_t i, const double (*xyz)[3], Within *within) {
    const double alpha = sum->alpha;
    for (int a = 0; a < species_of(sum, i)->site_count; a++) {
        double charge = charge_of(sum, i, a);
        within->squares += charge * charge;
        for (int b = 0; b < a; b++) {
            double r = image_distance(xyz[a], xyz[b], sum->sites.box);
            double smeared = r > 0 ? erf(alpha * r) / r : M_2_SQRTPI * alpha;
            double charges = charge * charge_of(sum, i, b);
            within->pairs += charges * smeared;
            within->virial +=
                charges * (smeared - M_2_SQRTPI * alpha * exp(-alpha * alpha * r * r));
        }
    }
}

static EwaldTerms terms_within(const WaveSum *sum, Within within) {
    double constant = sum->model->coulomb_constant;
    return (EwaldTerms){.self = -constant * sum->alpha / sqrt(M_PI) * within.squares,
                        .intramolecular = -constant * within.pairs};
}

static EwaldTerms own_terms(const WaveSum *sum, uint32_t i, const double (*xyz)[3]) {
    Within within = {0, 0, 0};
    add_within(sum, i, xyz, &within);
    return terms_within(sum, within);
}

static Share share_of(const WaveSum *sum, uint32_t i) {
    Share share = {0};
    double arms[MAX_SITES][3];
    offsets_from_centre(sum->model, &sum->sites, i, arms);
    for (int site = 0; site < species_of(sum, i)->site_count; site++) {
        StructureFactor *own = cleared(sum, omp_get_thread_num());
        structure_factor_add(own, &sum->waves, charge_of(sum, i, site), sites_of(sum, i)[site]);
        const Complexes s = own->at, whole = sum->whole.at;
        double force[3] = {0, 0, 0};
        for (uint32_t w = 0; w < sum->waves.count; w++) {
            double along = whole.real[w] * s.real[w] + whole.imaginary[w] * s.imaginary[w];
            double across = whole.real[w] * s.imaginary[w] - whole.imaginary[w] * s.real[w];
            share.energy += sum->weight[w] * along;
            for (int axis = 0; axis < 3; axis++)
                force[axis] += 2 * sum->weight[w] * across * sum->k[w][axis];
        }
        for (int axis = 0; axis < 3; axis++)
            share.arm_virial[axis] += force[axis] * arms[site][axis];
    }
    return share;
}

/* The virial is that of stretching every site's coordinate, which leaves S as it is. */
static double fourier_term(const WaveSum *sum, double virial[3]) {
    const Complexes whole = sum->whole.at;
    double total = 0;
    for (uint32_t w = 0; w < sum->waves.count; w++) {
        const double *k = sum->k[w];
        double energy = sum->weight[w] *
                        (whole.real[w] * whole.real[w] + whole.imaginary[w] * whole.imaginary[w]);
        double decay = 2 / dot_product(k, k) + 0.5 / (sum->alpha * sum->alpha);
        total += energy;
        for (int axis = 0; axis < 3; axis++)
            virial[axis] += energy * (1 - decay * k[axis] * k[axis]);
    }
    return total;
}

void wave_sum_add_totals(WaveSum *sum, EnergyTotals *totals, double *energies) {
    const uint32_t count = sum->sites.count;
#pragma omp parallel for schedule(dynamic, CHUNK) num_threads(threads_for(sum, count))
    for (uint32_t i = 0; i < count; i++)
        sum->shares[i] = share_of(sum, i);
    double virial[3] = {0, 0, 0}, fourier = fourier_term(sum, virial);
    totals->virial += virial[0] + virial[1] + virial[2];
    Within within = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        add_within(sum, i, sites_of(sum, i), &within);
        for (int axis = 0; axis < 3; axis++)
            virial[axis] -= sum->shares[i].arm_virial[axis];
        if (energies) {
            EwaldTerms own = own_terms(sum, i, sites_of(sum, i));
            energies[i] += sum->shares[i].energy + own.self + own.intramolecular;
        }
    }
    totals->virial -= sum->model->coulomb_constant * within.virial;
    for (int axis = 0; axis < 3; axis++) {
        totals->axis_virial[axis] += virial[axis];
        totals->molecular_virial += virial[axis];
    }
    totals->ewald = terms_within(sum, within);
    totals->ewald.real = totals->coulomb;
    totals->ewald.fourier = fourier;
    totals->coulomb = ewald_coulomb_energy(&totals->ewald);
}

void wave_sum_add_target(WaveSum *sum, uint32_t target, double *energies) {
    const uint32_t count = sum->sites.count;
    StructureFactor *targets = cleared(sum, sum->threads);
    add_molecule(sum, targets, target, sites_of(sum, target), 1);
#pragma omp parallel for schedule(dynamic, CHUNK) num_threads(threads_for(sum, count))
    for (uint32_t j = 0; j < count; j++) {
        if (j == target)
            continue;
        StructureFactor *other = cleared(sum, omp_get_thread_num());
        add_molecule(sum, other, j, sites_of(sum, j), 1);
        energies[j] += 2 * overlap(sum, targets, other);
    }
}

/* What putting molecule i at `xyz` adds to S. */
static const StructureFactor *difference(const WaveSum *sum, int thread, uint32_t i,
                                         const double (*xyz)[3]) {
    StructureFactor *change = cleared(sum, thread);
    add_molecule(sum, change, i, xyz, 1);
    add_molecule(sum, change, i, sites_of(sum, i), -1);
    return change;
}

static double trial_change(const WaveSum *sum, const TrialBatch *batch, size_t t) {
    const double(*xyz)[3] = batch->xyz + t * (size_t)sum->trial_stride;
    const uint32_t i = batch->molecules[t];
    const Complexes d = difference(sum, omp_get_thread_num(), i, xyz)->at, whole = sum->whole.at;
    double change =
        own_terms(sum, i, xyz).intramolecular - own_terms(sum, i, sites_of(sum, i)).intramolecular;
    for (uint32_t w = 0; w < sum->waves.count; w++)
        change += sum->weight[w] * (d.real[w] * (2 * whole.real[w] + d.real[w]) +
                                    d.imaginary[w] * (2 * whole.imaginary[w] + d.imaginary[w]));
    return change;
}

void wave_sum_add_trials(WaveSum *sum, const TrialBatch *batch, double *changes) {
#pragma omp parallel for schedule(dynamic, CHUNK) num_threads(threads_for(sum, batch->count))
    for (size_t t = 0; t < batch->count; t++)
        if (isfinite(changes[t]))
            changes[t] += trial_change(sum, batch, t);
}

void wave_sum_commit(WaveSum *sum, uint32_t molecule, const double (*xyz)[3]) {
    add_to_whole(sum, difference(sum, 0, molecule, xyz));
    memcpy(sum->sites.xyz + sum->sites.first_site[molecule], xyz,
           (size_t)species_of(sum, molecule)->site_count * sizeof *xyz);
}
