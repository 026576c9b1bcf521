/* The double-precision evaluators, on the equilibrated start. */
#include "compare/stages.h"
#include "energy/evaluator.h"

#include <stdlib.h>

#define ALLOWED_RELATIVE 1e-9

typedef struct {
    EnergyTotals totals;
    double *energies;
    uint32_t *neighbors;
} Evaluation;

/* The caller frees the arrays, even after a failure. */
static bool evaluate(const Comparer *comparer, const Backend *backend, const Sites *sites,
                     Evaluation *evaluation, Error *error) {
    evaluation->energies = calloc(sites->count, sizeof *evaluation->energies);
    evaluation->neighbors = calloc(sites->count, sizeof *evaluation->neighbors);
    if (!evaluation->energies || !evaluation->neighbors)
        return fail_memory(error);
    EvaluatorSetup setup = {.model = comparer->engine.model,
                            .threads = comparer->setup->threads,
                            .device = comparer->setup->device,
                            .ewald = comparer->state.ewald};
    Evaluator *evaluator = evaluator_create(backend->evaluator, &setup, error);
    bool done = evaluator && evaluator_load(evaluator, sites, error) &&
                evaluator_totals(evaluator, &evaluation->totals, evaluation->energies,
                                 evaluation->neighbors, error);
    evaluator_destroy(evaluator);
    return done;
}

static void check_term(Comparer *comparer, const char *backend, const char *quantity, double value,
                       double reference, double allowed) {
    comparer_check(comparer, (Check){backend, "static", quantity, value, reference,
                                     value - reference, allowed, false});
}

static void check_totals(Comparer *comparer, const char *backend, const EnergyTotals *got,
                         const EnergyTotals *want) {
    const Model *model = comparer->engine.model;
    /* A sum may cancel to nothing, though its rounding does not. */
    double floor = comparer->start.count * comparer->state.temperature;
    const struct {
        const char *name;
        double got, want;
        bool applies;
    } terms[] = {
        {"lennard_jones_energy", got->lennard_jones, want->lennard_jones, true},
        {"coulomb_energy", got->coulomb, want->coulomb, model->electrostatics},
        {"fourier_energy", got->ewald.fourier, want->ewald.fourier,
         model->electrostatics == ELECTROSTATICS_EWALD},
        {"virial", got->virial, want->virial, true},
        {"molecular_virial", got->molecular_virial, want->molecular_virial,
         model_is_molecular(model)},
    };
    for (size_t k = 0; k < sizeof terms / sizeof *terms; k++)
        if (terms[k].applies)
            check_term(comparer, backend, terms[k].name, terms[k].got, terms[k].want,
                       ALLOWED_RELATIVE * fmax(fabs(terms[k].want), floor));
    check_term(comparer, backend, "pairs_within_cutoff", (double)got->site_pairs,
               (double)want->site_pairs, 0);
    check_term(comparer, backend, "neighbor_pairs", (double)got->neighbor_pairs,
               (double)want->neighbor_pairs, 0);
}

static void check_molecules(Comparer *comparer, const char *backend, const Evaluation *got,
                            const Evaluation *want) {
    uint32_t worst = 0, miscounted = 0;
    double widest = 0, scale = comparer->state.temperature;
    for (uint32_t i = 0; i < comparer->start.count; i++) {
        double gap = fabs(got->energies[i] - want->energies[i]);
        if (gap > widest || isnan(gap))
            widest = gap, worst = i;
        scale = fmax(scale, fabs(want->energies[i]));
        miscounted += got->neighbors[i] != want->neighbors[i];
    }
    check_term(comparer, backend, "worst_molecule_energy", got->energies[worst],
               want->energies[worst], ALLOWED_RELATIVE * scale);
    comparer_check(comparer, (Check){backend, "static", "differing_neighbor_counts", NAN, NAN,
                                     miscounted, 0, false});
}

bool compare_statics(Comparer *comparer, const Backend *backend, Error *error) {
    Sites sites;
    if (!sites_from_configuration(&sites, comparer->engine.model, &comparer->start, error))
        return false;
    Evaluation got = {0}, want = {0};
    bool done = evaluate(comparer, backend, &sites, &got, error) &&
                evaluate(comparer, &gsl_backend, &sites, &want, error);
    if (done) {
        check_totals(comparer, backend->name, &got.totals, &want.totals);
        check_molecules(comparer, backend->name, &got, &want);
    }
    free(got.energies);
    free(got.neighbors);
    free(want.energies);
    free(want.neighbors);
    sites_free(&sites);
    return done;
}
