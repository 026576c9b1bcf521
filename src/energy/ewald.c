#include "energy/ewald.h"

#include "energy/charge_mesh.h"

#include <gsl/gsl_math.h>
#include <stdlib.h>

/* Both sums fall off as exp(-s^2), where s = alpha r or k / (2 alpha). */
#define DEFAULT_DECAY 4.0
#define SUFFICIENT_DECAY 3.4

/* Mesh points along an axis, for each unit of the largest n along it. The first serves where the
 * outermost waves weigh nothing; the second gives even those to 1e-8. */
#define COARSE_MESH 2.5
#define FINE_MESH 6.0

/* Memory and time for a mesh point, against time for a pair in real space. */
#define MESH_POINT_COST 40.0

static double waves_for_decay(double decay, double alpha, double edge) {
    return decay * alpha * edge / M_PI;
}

static double cheapest_cutoff(const Model *model, const Sites *sites, uint64_t site_pairs) {
    double volume = box_volume(sites->box), count = sites->site_count;
    /* At a cutoff R, there are pairs R^3 pairs to visit and points / R^3 mesh points. */
    double pairs = fmax(4 * M_PI / 3 * count * count / volume,
                        2 * (double)site_pairs / gsl_pow_3(model->cutoff));
    double points = volume * gsl_pow_3(COARSE_MESH * DEFAULT_DECAY * DEFAULT_DECAY / M_PI);
    return cbrt(fmax(sqrt(MESH_POINT_COST * points / pairs), 2 * points / MAX_MESH_POINTS));
}

EwaldParameters ewald_complete(EwaldParameters given, const Model *model, const Sites *sites,
                               uint64_t site_pairs) {
    double edge = box_longest_width(sites->box), half_box = box_shortest_width(sites->box) / 2;
    if (given.alpha == 0 && given.cutoff == 0)
        given.cutoff = fmin(half_box, cheapest_cutoff(model, sites, site_pairs));
    if (given.alpha == 0)
        given.alpha = DEFAULT_DECAY / given.cutoff;
    if (given.cutoff == 0)
        given.cutoff = fmin(half_box, DEFAULT_DECAY / given.alpha);
    if (given.n2 == 0)
        given.n2 = ceil(gsl_pow_2(waves_for_decay(DEFAULT_DECAY, given.alpha, edge)));
    return given;
}

bool ewald_is_converged(const EwaldParameters *parameters, Box box) {
    double waves = waves_for_decay(SUFFICIENT_DECAY, parameters->alpha, box_longest_width(box));
    return parameters->alpha * parameters->cutoff >= SUFFICIENT_DECAY &&
           parameters->n2 >= waves * waves;
}

/* Every term but the Fourier term, as an evaluator gives them when it has no waves. */
static bool sum_without_waves(const EvaluatorBackend *backend, EvaluatorSetup setup,
                              const Sites *sites, const EwaldParameters *parameters,
                              EwaldTerms *terms, Error *error) {
    Model *charges_only = malloc(sizeof *charges_only);
    if (!charges_only)
        return fail_memory(error);
    *charges_only = *setup.model;
    charges_only->electrostatics = ELECTROSTATICS_EWALD;
    charges_only->alpha = parameters->alpha;
    charges_only->cutoff = parameters->cutoff;
    charges_only->truncation = TRUNCATION_CUT;
    charges_only->neighbor_radius = charges_only->overlap_radius = 0;
    for (int a = 0; a < charges_only->type_count; a++)
        for (int b = 0; b < charges_only->type_count; b++)
            charges_only->pairs[a][b] = (PairParameters){.cutoff = parameters->cutoff};
    setup.model = charges_only;
    setup.ewald = (EwaldChoice){0};

    EnergyTotals totals = {0};
    Evaluator *evaluator = evaluator_create(backend, &setup, error);
    bool ok = evaluator && evaluator_load(evaluator, sites, error) &&
              evaluator_totals(evaluator, &totals, NULL, NULL, error);
    *terms = totals.ewald;
    evaluator_destroy(evaluator);
    free(charges_only);
    return ok;
}

/* Only n_x >= 0 is visited: -k gives the same term as k. */
static void sum_waves(const ChargeMesh *mesh, Box box, const EwaldParameters *parameters,
                      double constant, EwaldTerms *terms, uint64_t *wave_vectors) {
    double k2_limit = parameters->n2 * gsl_pow_2(2 * M_PI / box_longest_width(box)) * (1 + 1e-12);
    double sum = 0;
    int n[3];
    for (n[2] = -mesh->reach[2]; n[2] <= mesh->reach[2]; n[2]++) {
        for (n[1] = -mesh->reach[1]; n[1] <= mesh->reach[1]; n[1]++) {
            for (n[0] = 0; n[0] <= mesh->reach[0]; n[0]++) {
                double k[3];
                wave_vector(box, (WaveNumber){{n[0], n[1], n[2]}}, k);
                double k2 = dot_product(k, k);
                if (k2 == 0 || k2 > k2_limit)
                    continue;
                int copies = n[0] > 0 ? 2 : 1;
                double weight = exp(-k2 / gsl_pow_2(2 * parameters->alpha)) / k2;
                sum += copies * weight * charge_mesh_intensity(mesh, n);
                *wave_vectors += (uint64_t)copies;
            }
        }
    }
    terms->fourier = constant * 2 * M_PI / box_volume(box) * sum;
}

static bool sum_fourier_space(const Model *model, const Sites *sites,
                              const EwaldParameters *parameters, EwaldTerms *terms,
                              uint64_t *wave_vectors, Error *error) {
    double reach[3], points[3];
    for (int axis = 0; axis < 3; axis++) {
        double vector[3] = {axis == 0, axis == 1, axis == 2};
        box_point(sites->box, vector, vector);
        double edge = sqrt(dot_product(vector, vector)); /* |n| is at most |k| edge / (2 pi) */
        double weighty = waves_for_decay(DEFAULT_DECAY, parameters->alpha, edge);
        reach[axis] = floor(sqrt(parameters->n2) * edge / box_longest_width(sites->box) + 1e-9);
        points[axis] =
            fmax(COARSE_MESH * reach[axis], fmin(FINE_MESH * reach[axis], COARSE_MESH * weighty));
    }
    ChargeMesh mesh;
    if (!charge_mesh_create(&mesh, model, sites, reach, points, error))
        return false;
    sum_waves(&mesh, sites->box, parameters, model->coulomb_constant, terms, wave_vectors);
    charge_mesh_free(&mesh);
    return true;
}

bool ewald_sum(const EvaluatorBackend *backend, const EvaluatorSetup *setup, const Sites *sites,
               const EwaldParameters *parameters, EwaldTerms *terms, uint64_t *wave_vectors,
               Error *error) {
    *wave_vectors = 0;
    return sum_without_waves(backend, *setup, sites, parameters, terms, error) &&
           sum_fourier_space(setup->model, sites, parameters, terms, wave_vectors, error);
}
