/* What the three evaluators have in common. */
#include "energy/evaluator.h"

#include "energy/geometry.h"
#include "energy/waves.h"

#include <omp.h>
#include <stdlib.h>

static bool list_waves(Evaluator *evaluator, Error *error) {
    const EwaldChoice *choice = &evaluator->setup.ewald;
    evaluator->wave_count = ewald_list_waves(choice, NULL);
    if (evaluator->wave_count > MAX_WAVES)
        return fail_input(error,
                          "n2 = %.10g gives more than %d pairs of wave vectors: lower it, with a "
                          "smaller alpha and a longer cutoff",
                          choice->n2, MAX_WAVES);
    evaluator->waves = malloc((evaluator->wave_count + 1) * sizeof *evaluator->waves);
    if (!evaluator->waves)
        return fail_memory(error);
    ewald_list_waves(choice, evaluator->waves);
    return true;
}

Evaluator *evaluator_create(const EvaluatorBackend *backend, const EvaluatorSetup *setup,
                            Error *error) {
    Evaluator *evaluator = backend->create(setup, error);
    if (!evaluator)
        return NULL;
    *evaluator = (Evaluator){
        .backend = backend, .setup = *setup, .trial_stride = model_most_sites(setup->model)};
    if (setup->threads < 1 || setup->threads > omp_get_num_procs())
        evaluator->setup.threads = omp_get_max_threads();
    if (list_waves(evaluator, error))
        return evaluator;
    evaluator_destroy(evaluator);
    return NULL;
}

void evaluator_destroy(Evaluator *evaluator) {
    if (!evaluator)
        return;
    wave_sum_free(evaluator->wave_sum);
    free(evaluator->waves);
    evaluator->backend->destroy(evaluator);
}

bool evaluator_load(Evaluator *evaluator, const Sites *sites, Error *error) {
    const Model *model = evaluator->setup.model;
    const EwaldChoice *choice = &evaluator->setup.ewald;
    double cutoff = ewald_cutoff(choice, model->cutoff, sites->box);
    double range = fmax(longest_radius(model), cutoff), width = box_shortest_width(sites->box);
    if (!(2 * range <= width * (1 + 1e-12)))
        return fail_input(
            error, "a cutoff or other radius of %.10g is more than half the shortest %s, %.10g",
            range, box_is_tilted(sites->box) ? "width" : "edge", width / 2);
    evaluator->alpha = ewald_alpha(model, choice, sites->box);
    evaluator->coulomb_cutoff = cutoff;
    evaluator->range = range;
    uint32_t counts[MAX_SPECIES];
    composition_count(sites->species, sites->count, counts);
    evaluator->count = sites->count;
    evaluator->tail = composition_tail_energy_volume(model, counts) / box_volume(sites->box);
    wave_sum_free(evaluator->wave_sum);
    evaluator->wave_sum = NULL;
    if (sites->count == 0)
        return true;
    if (model->electrostatics == ELECTROSTATICS_EWALD && !evaluator->backend->has_own_ewald_sum) {
        evaluator->wave_sum = wave_sum_create(evaluator, sites, error);
        if (!evaluator->wave_sum)
            return false;
    }
    return evaluator->backend->load(evaluator, sites, error);
}

static uint32_t first_not_finite(const double *values, uint32_t count) {
    uint32_t i = 0;
    while (i + 1 < count && isfinite(values[i]))
        i++;
    return i;
}

static bool fail_naming_coincident_pair(Evaluator *evaluator, Error *error) {
    double *energies = malloc(evaluator->count * sizeof *energies);
    uint8_t *is_neighbor = malloc(evaluator->count);
    EnergyTotals totals;
    bool ok = (energies && is_neighbor) || fail_memory(error);
    ok = ok && evaluator->backend->totals(evaluator, &totals, energies, NULL, error);
    uint32_t first = ok ? first_not_finite(energies, evaluator->count) : 0;
    if (ok && evaluator_target(evaluator, first, energies, is_neighbor, error))
        error_set(error, PAIRMC_BAD_INPUT,
                  "molecules %u and %u (counted from 0) have sites at one point", first,
                  first_not_finite(energies, evaluator->count));
    free(energies);
    free(is_neighbor);
    return false;
}

bool evaluator_totals(Evaluator *evaluator, EnergyTotals *totals, double *energies,
                      uint32_t *neighbor_counts, Error *error) {
    *totals = (EnergyTotals){0};
    if (evaluator->count == 0) /* no backend is ever given an empty box */
        return true;
    if (!evaluator->backend->totals(evaluator, totals, energies, neighbor_counts, error))
        return false;
    if (evaluator->wave_sum)
        wave_sum_add_totals(evaluator->wave_sum, totals, energies);
    totals->tail = evaluator->tail;
    return isfinite(totals->lennard_jones + totals->coulomb + totals->molecular_virial) ||
           fail_naming_coincident_pair(evaluator, error);
}

static bool fill_neighbor_list(Evaluator *evaluator, NeighborList *list, Error *error) {
    EnergyTotals totals;
    list->first = calloc((size_t)evaluator->count + 1, sizeof *list->first);
    if (!list->first)
        return fail_memory(error);
    if (!evaluator_totals(evaluator, &totals, NULL, list->first + 1, error))
        return false;
    if (totals.neighbor_pairs > INT32_MAX / 2)
        return fail_input(error, "%llu neighbour pairs are too many to list; the limit is %d",
                          (unsigned long long)totals.neighbor_pairs, INT32_MAX / 2);
    for (uint32_t i = 0; i < evaluator->count; i++)
        list->first[i + 1] += list->first[i];
    list->molecules = malloc((2 * totals.neighbor_pairs + 1) * sizeof *list->molecules);
    if (!list->molecules)
        return fail_memory(error);
    return totals.neighbor_pairs == 0 || evaluator->backend->neighbors(evaluator, list, error);
}

bool evaluator_neighbors(Evaluator *evaluator, NeighborList *list, Error *error) {
    *list = (NeighborList){0};
    if (fill_neighbor_list(evaluator, list, error))
        return true;
    neighbor_list_free(list);
    return false;
}

static int compare_indices(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

void neighbor_list_sort(const NeighborList *list, uint32_t molecule) {
    uint32_t first = list->first[molecule];
    qsort(list->molecules + first, list->first[molecule + 1] - first, sizeof *list->molecules,
          compare_indices);
}

void neighbor_list_free(NeighborList *list) {
    free(list->first);
    free(list->molecules);
    *list = (NeighborList){0};
}

bool evaluator_target(Evaluator *evaluator, uint32_t target, double *energies, uint8_t *is_neighbor,
                      Error *error) {
    if (!evaluator->backend->target(evaluator, target, energies, is_neighbor, error))
        return false;
    if (evaluator->wave_sum)
        wave_sum_add_target(evaluator->wave_sum, target, energies);
    return true;
}

bool evaluator_trials(Evaluator *evaluator, const TrialBatch *batch, double *changes,
                      Error *error) {
    if (!evaluator->backend->trials(evaluator, batch, changes, error))
        return false;
    if (evaluator->wave_sum)
        wave_sum_add_trials(evaluator->wave_sum, batch, changes);
    return true;
}

bool evaluator_commit(Evaluator *evaluator, uint32_t molecule, const double (*xyz)[3],
                      Error *error) {
    if (!evaluator->backend->commit(evaluator, molecule, xyz, error))
        return false;
    if (evaluator->wave_sum)
        wave_sum_commit(evaluator->wave_sum, molecule, xyz);
    return true;
}
