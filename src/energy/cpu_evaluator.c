/* The `cpu` evaluator. Threads share out molecules or trials, and never a sum. */
#include "energy/sums.h"

#include <stdlib.h>

/* Threads take this many molecules or trials at a time; less work than this stays on one. */
enum { CHUNK = 64 };

static const Lane ONLY_LANE = {0, 1};

typedef struct {
    Evaluator base;
    TypeTable table;
    Scene scene;
    MoleculeSums *sums;
} CpuEvaluator;

static Scene *scene_of(Evaluator *evaluator) {
    return &((CpuEvaluator *)evaluator)->scene;
}

static Evaluator *create(const EvaluatorSetup *setup, Error *error) {
    CpuEvaluator *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    type_table_fill(&self->table, setup->model);
    self->scene.table = &self->table;
    return &self->base;
}

static void free_arrays(CpuEvaluator *self) {
    free(self->scene.first_site);
    free(self->scene.sites);
    free(self->scene.slots);
    free(self->scene.slot_of);
    free(self->scene.cell_start);
    free(self->sums);
}

static void destroy(Evaluator *evaluator) {
    free_arrays((CpuEvaluator *)evaluator);
    free(evaluator);
}

static void sort_into_cells(Scene *scene) {
    uint32_t cells = cell_count(&scene->grid), *start = scene->cell_start;
    uint32_t *cell_of_site = scene->slot_of;
    memset(start, 0, (cells + 1) * sizeof *start);
    for (uint32_t site = 0; site < scene->site_count; site++) {
        cell_of_site[site] = cell_at(&scene->grid, scene->sites[site].at);
        start[cell_of_site[site]]++;
    }
    for (uint32_t cell = 0; cell < cells; cell++)
        start[cell + 1] += start[cell];
    for (uint32_t site = scene->site_count; site-- > 0;)
        scene_place_site(scene, site, --start[cell_of_site[site]]);
    scene->slot_count = scene->site_count;
}

static bool load(Evaluator *evaluator, const Sites *sites, Error *error) {
    CpuEvaluator *self = (CpuEvaluator *)evaluator;
    Scene *scene = &self->scene;
    free_arrays(self);
    scene_lay_out(scene, evaluator, sites);
    scene->first_site = malloc((sites->count + 1) * sizeof *scene->first_site);
    scene->sites = malloc(sites->site_count * sizeof *scene->sites);
    scene->slots = malloc(scene->slot_capacity * sizeof *scene->slots);
    scene->slot_of = malloc(sites->site_count * sizeof *scene->slot_of);
    scene->cell_start = malloc((cell_count(&scene->grid) + 1) * sizeof *scene->cell_start);
    self->sums = malloc(sites->count * sizeof *self->sums);
    if (!scene->first_site || !scene->sites || !scene->slots || !scene->slot_of ||
        !scene->cell_start || !self->sums)
        return fail_memory(error);
    memcpy(scene->first_site, sites->first_site, (sites->count + 1) * sizeof *scene->first_site);
    scene_convert_sites(scene, evaluator->setup.model, sites, scene->sites);
    sort_into_cells(scene);
    return true;
}

/* Going through molecules by slot, and not by index, keeps their surroundings in cache. */
static bool slot_leads_molecule(const Site *slot) {
    return slot->is_first && !isnan(slot->at[0]);
}

static int threads_for(const Evaluator *evaluator, size_t work) {
    return work > CHUNK ? evaluator->setup.threads : 1;
}

static bool totals(Evaluator *evaluator, EnergyTotals *result, double *energies,
                   uint32_t *neighbor_counts, Error *error) {
    (void)error;
    const Scene *scene = scene_of(evaluator);
    MoleculeSums *sums = ((CpuEvaluator *)evaluator)->sums, all = {0};
#pragma omp parallel for schedule(dynamic, CHUNK)                                                  \
    num_threads(threads_for(evaluator, scene->site_count))
    for (uint32_t slot = 0; slot < scene->slot_count; slot++) {
        const Site *site = &scene->slots[slot];
        if (slot_leads_molecule(site))
            sums[site->molecule] = molecule_sums(scene, site->molecule, ONLY_LANE);
    }
    for (uint32_t i = 0; i < scene->molecule_count; i++) {
        all = molecule_sums_add(all, sums[i]);
        if (energies)
            energies[i] = molecule_energy(&sums[i]);
        if (neighbor_counts)
            neighbor_counts[i] = (uint32_t)sums[i].neighbors;
    }
    totals_from_sums(result, &all);
    return true;
}

static bool neighbors(Evaluator *evaluator, const NeighborList *list, Error *error) {
    (void)error;
    const Scene *scene = scene_of(evaluator);
#pragma omp parallel for schedule(dynamic, CHUNK)                                                  \
    num_threads(threads_for(evaluator, scene->site_count))
    for (uint32_t slot = 0; slot < scene->slot_count; slot++) {
        if (!slot_leads_molecule(&scene->slots[slot]))
            continue;
        uint32_t molecule = scene->slots[slot].molecule;
        find_neighbors(scene, molecule, ONLY_LANE, list->molecules + list->first[molecule]);
        neighbor_list_sort(list, molecule);
    }
    return true;
}

static bool target(Evaluator *evaluator, uint32_t molecule, double *energies, uint8_t *is_neighbor,
                   Error *error) {
    (void)error;
    for (uint32_t j = 0; j < evaluator->count; j++)
        energies[j] = molecule_pair_energy(scene_of(evaluator), molecule, j, &is_neighbor[j]);
    return true;
}

static void trials_chunk(Evaluator *evaluator, const TrialBatch *batch, size_t first,
                         double *changes) {
    for (size_t t = first; t < first + CHUNK && t < batch->count; t++) {
        const double(*xyz)[3] = batch->xyz + t * (size_t)evaluator->trial_stride;
        changes[t] = change_or_infinity(
            trial_change(scene_of(evaluator), batch->molecules[t], xyz, ONLY_LANE));
    }
}

static bool trials(Evaluator *evaluator, const TrialBatch *batch, double *changes, Error *error) {
    (void)error;
    /* Even a team of one thread costs as much to start as a trial. */
    if (batch->count <= CHUNK) {
        trials_chunk(evaluator, batch, 0, changes);
        return true;
    }
#pragma omp parallel for schedule(dynamic) num_threads(evaluator->setup.threads)
    for (size_t first = 0; first < batch->count; first += CHUNK)
        trials_chunk(evaluator, batch, first, changes);
    return true;
}

static bool commit(Evaluator *evaluator, uint32_t molecule, const double (*xyz)[3], Error *error) {
    (void)error;
    Scene *scene = scene_of(evaluator);
    scene_move_molecule(scene, molecule, xyz);
    scene->slot_count += scene->first_site[molecule + 1] - scene->first_site[molecule];
    if (scene_is_full(scene))
        sort_into_cells(scene);
    return true;
}

const EvaluatorBackend cpu_evaluator = {
    .create = create,
    .destroy = destroy,
    .load = load,
    .totals = totals,
    .neighbors = neighbors,
    .target = target,
    .trials = trials,
    .commit = commit,
};
