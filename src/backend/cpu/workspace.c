#include "backend/cpu/workspace.h"

#include "backend/exact.h"

#include <stdlib.h>

#define DEFAULT_COLUMN_WIDTH 1.0
#define MOST_DRIFT 0.4f /* as a fraction of the range */

enum { MEMBERS_FOR_A_SWEEP = 4 };
enum { LINE = 64 }; /* so that no vector straddles two cache lines */

/* Hands out pieces of one block; with a NULL block it only adds up their sizes. */
typedef struct {
    char *block;
    size_t used;
} Arena;

static void *take(Arena *arena, size_t count, size_t size) {
    void *piece = arena->block ? arena->block + arena->used : NULL;
    arena->used += ((count + VECTOR_PADDING) * size + LINE - 1) / LINE * LINE;
    return piece;
}

static Points take_points(Arena *arena, size_t count, bool with_molecules) {
    Points points = {.molecule = with_molecules ? take(arena, count, sizeof(uint32_t)) : NULL};
    for (int axis = 0; axis < 3; axis++)
        points.at[axis] = take(arena, count, sizeof(uint32_t));
    return points;
}

static size_t lay_out(Workspace *work) {
    const EngineSetup *setup = work->setup;
    const Model *model = setup->model;
    Arena arena = {work->memory, 0};
    uint32_t count = work->capacity;
    size_t of_type[MAX_SITE_TYPES] = {0}, most_sites = 1;
    for (int s = 0; s < model->species_count; s++) {
        const Species *species = &model->species[s];
        for (int k = 0; k < species->site_count; k++)
            of_type[species->site_type[k]] += setup->transfers.sweeps ? count : setup->counts[s];
        if ((size_t)species->site_count > most_sites)
            most_sites = (size_t)species->site_count;
    }
    void *list = take(&arena, cell_list_bytes(count), 1);
    work->list = list ? cell_list_in(list, count) : (CellList){0};
    work->list.first_slot = work->first_slot =
        take(&arena, cells_capacity(count), sizeof(uint32_t));
    work->slot_of = take(&arena, count, sizeof(uint32_t));
    work->found = take_points(&arena, count, true);
    if (model->species_count > 1)
        work->found_species = take(&arena, count, sizeof(uint32_t));
    if (model->species_count > 1 && most_sites > 1)
        work->picked = take_points(&arena, count, true);
    work->steps =
        take(&arena, (size_t)model->type_count * (size_t)model->type_count, sizeof(PairStep));
    work->pair_tallies =
        take(&arena, tally_layout(model, &setup->observe).profile, sizeof(uint64_t));
    for (int type = 0; type < model->type_count; type++) {
        work->by_type[type] = model->type_count == 1 && most_sites == 1
                                  ? work->found
                                  : take_points(&arena, of_type[type], false);
        if (most_sites > 1)
            work->offsets_by_type[type] = take_points(&arena, of_type[type], false);
    }
    if (most_sites > 1) {
        work->offsets = take(&arena, count * most_sites, sizeof(Offset));
        work->sites = take(&arena, count * most_sites, sizeof(Position));
    }
    if (setup->transfers.sweeps) {
        work->trials.species = take(&arena, count, sizeof(uint8_t));
        work->trials.position = take(&arena, count, sizeof(Position));
        work->trials.orientation = most_sites > 1 ? take(&arena, count, sizeof(Orientation)) : NULL;
        work->allowances = take(&arena, count, sizeof(float));
        work->is_there = take(&arena, count, sizeof(bool));
    }
    if (setup->transfers.sweeps && model_is_flexible(model)) {
        work->trials.arm_count = (int)most_sites;
        work->trials.arms = take(&arena, count * most_sites, sizeof(Arm));
        work->shapes = take(&arena, count, sizeof(ShapeTrial));
        work->trial_of = take(&arena, count, sizeof(uint32_t));
    }
    return arena.used;
}

size_t workspace_bytes(const EngineSetup *setup) {
    Workspace work = {.setup = setup, .capacity = setup_capacity(setup)};
    return lay_out(&work) +
           (setup->model->electrostatics == ELECTROSTATICS_EWALD ? sizeof(CpuEwald) : 0);
}

static bool make_room(Workspace *work, uint32_t capacity) {
    free(work->memory);
    work->memory = NULL;
    work->capacity = capacity;
    const size_t size = lay_out(work);
    work->memory = aligned_alloc(LINE, size);
    if (work->memory)
        memset(work->memory, 0, size);
    lay_out(work);
    work->capacity = work->memory ? capacity : 0;
    return work->memory != NULL;
}

bool workspace_create(Workspace *work, const EngineSetup *setup, const Rules *rules,
                      const Tables *tables, const Loops *loops) {
    double width = setup->shape.column_width;
    *work = (Workspace){.setup = setup,
                        .rules = rules,
                        .tables = tables,
                        .loops = loops,
                        .member = ALONE,
                        .column_width = (float)(width > 0 ? width : DEFAULT_COLUMN_WIDTH)};
    work->ewald = rules->has_waves ? calloc(1, sizeof *work->ewald) : NULL;
    if ((work->ewald || !rules->has_waves) && make_room(work, setup_capacity(setup)))
        return true;
    workspace_free(work);
    return false;
}

bool workspace_reserve(Workspace *work, uint32_t count) {
    return (work->memory && count <= work->capacity) || make_room(work, count + count / 4);
}

void workspace_free(Workspace *work) {
    free(work->bindings.of_molecule);
    free(work->bindings.of_trial);
    free(work->bindings.words);
    configuration_free(&work->copy);
    free(work->ewald);
    free(work->memory);
}

static size_t first_site(const Workspace *work, uint32_t molecule) {
    return (size_t)molecule * (size_t)work->rules->most_sites;
}

static void place_sites(Workspace *work, uint32_t molecule) {
    const Configuration *configuration = work->configuration;
    const Shape *shape = workspace_shape(work, molecule);
    for (int k = 0; k < shape->site_count; k++) {
        size_t site = first_site(work, molecule) + (size_t)k;
        work->offsets[site] = offset_of_site(shape, configuration->orientation[molecule],
                                             configuration_arms(configuration, molecule), k);
        work->sites[site] = site_position(work->space.inverse, configuration->position[molecule],
                                          work->offsets[site]);
    }
}

static void take_up(Workspace *work, Configuration *configuration) {
    work->configuration = configuration;
    work->space =
        space_of(work->rules, work->ewald ? &work->ewald->choice : NULL, configuration->box);
}

/* For some sweeps with these steps; with none, `steps` may be NULL. */
static void fill_list(Workspace *work, const Steps *steps, int sweeps) {
    const Configuration *configuration = work->configuration;
    const Space *space = &work->space;
    CellList *list = &work->list;
    const float radius = space->range + work->rules->diameter +
                         (sweeps ? (float)sweeps * longest_shift(space->metric, steps) : 0);
    list->cells = cells_plan(space->upright, work->column_width * radius, configuration->count);
    if (sweeps)
        cells_allow_drift(&list->cells, steps, (float)sweeps);
    work->sweeps_left = sweeps;

    uint32_t size = cells_size(&list->cells);
    memset(work->first_slot, 0, size * sizeof *work->first_slot);
    for (uint32_t i = 0; i < configuration->count; i++) {
        work->slot_of[i] = cell_of(&list->cells, configuration->position[i]);
        work->first_slot[work->slot_of[i]]++;
    }
    for (uint32_t cell = 1; cell < size; cell++)
        work->first_slot[cell] += work->first_slot[cell - 1];
    for (uint32_t i = 0; i < configuration->count; i++) {
        uint32_t slot = --work->first_slot[work->slot_of[i]];
        work->slot_of[i] = slot;
        cell_list_put(list, slot, configuration->position[i], i);
        if (work->sites)
            place_sites(work, i);
    }
}

void workspace_sort(Workspace *work, Configuration *configuration) {
    take_up(work, configuration);
    fill_list(work, NULL, 0);
}

/* Every member of a team repeats the sort but shares the searches, so a large team does better to
 * sort less often and search more widely. Volume moves sort afresh anyway. */
static int sweeps_for_a_sort(const Workspace *work, const Steps *steps) {
    const float shift = longest_shift(work->space.metric, steps);
    int sweeps = work->rules->volume_moves ? 1 : 1 + (int)work->member.size / MEMBERS_FOR_A_SWEEP;
    while (sweeps > 1 && (float)sweeps * shift > MOST_DRIFT * work->space.range)
        sweeps--;
    return sweeps;
}

void workspace_begin_sweep(Workspace *work, Configuration *configuration, const Steps *steps) {
    if (work->sweeps_left == 0) {
        take_up(work, configuration);
        fill_list(work, steps, sweeps_for_a_sort(work, steps));
    }
    work->sweeps_left--;
}

void workspace_commit(Workspace *work, const Arrival *arrival) {
    Configuration *configuration = work->configuration;
    const uint32_t molecule = arrival->molecule;
    configuration->position[molecule] = *arrival->centre;
    cell_list_move(&work->list, work->slot_of[molecule], *arrival->centre);
    if (work->rules->has_adsorbent)
        work->bindings.of_molecule[molecule] = *arrival->binding;
    if (!work->sites)
        return;
    const size_t site_count = (size_t)workspace_shape(work, molecule)->site_count;
    configuration->orientation[molecule] = *arrival->orientation;
    memcpy(work->sites + first_site(work, molecule), arrival->sites, site_count * sizeof(Position));
    if (arrival->arms)
        memcpy(configuration_arms(configuration, molecule), arrival->arms,
               site_count * sizeof(Arm));
}

const Offset *workspace_offsets(const Workspace *work, uint32_t molecule) {
    return work->offsets + first_site(work, molecule);
}

void workspace_body_in(const Workspace *work, uint32_t molecule, const Space *space, Body *body) {
    body->shape = workspace_shape(work, molecule);
    body->centre = body->site[0] = work->configuration->position[molecule];
    for (int k = 0; work->sites && k < body->shape->site_count; k++)
        body->site[k] =
            site_position(space->inverse, body->centre, workspace_offsets(work, molecule)[k]);
}

void workspace_place(const Workspace *work, int species, Position centre, Orientation orientation,
                     const Arm *arms, Body *body) {
    body->shape = &work->tables->shapes[species];
    body->centre = body->site[0] = centre;
    for (int k = 0; work->sites && k < body->shape->site_count; k++)
        body->site[k] = site_position(work->space.inverse, centre,
                                      offset_of_site(body->shape, orientation, arms, k));
}

static void empty_groups(Workspace *work) {
    for (int type = 0; type < work->rules->type_count; type++)
        work->by_type[type].count = 0;
}

/* The found molecules of a species. Atoms go straight to their group. */
static const Points *found_of_species(Workspace *work, int species) {
    if (work->rules->species_count == 1)
        return &work->found;
    Points *picked = work->sites ? &work->picked : &work->by_type[species];
    work->loops->pick_species(&work->found, work->found_species, (uint32_t)species, picked);
    return picked;
}

void workspace_group(Workspace *work, bool with_offsets) {
    const Rules *rules = work->rules;
    if (rules->type_count == 1 && !work->sites) {
        work->by_type[0].count = work->found.count; /* they share their arrays */
        return;
    }
    const uint8_t *species = work->configuration->species;
    for (uint32_t n = 0, count = rules->species_count > 1 ? work->found.count : 0; n < count; n++)
        work->found_species[n] = species[work->found.molecule[n]];
    empty_groups(work);
    for (int s = 0; s < rules->species_count; s++) {
        const Shape *shape = &work->tables->shapes[s];
        const Points *molecules = found_of_species(work, s);
        for (int k = 0; work->sites && k < shape->site_count; k++) {
            const int type = shape->site_type[k];
            work->loops->gather(work->sites + k, rules->most_sites, molecules, &work->by_type[type],
                                with_offsets ? &work->offsets_by_type[type] : NULL);
        }
    }
}

static void add_to_groups(Workspace *work, const Shape *shape, const Position *sites) {
    for (int k = 0; k < shape->site_count; k++) {
        Points *group = &work->by_type[shape->site_type[k]];
        points_set(group, group->count++, sites[k]);
    }
}

void workspace_group_arrivals(Workspace *work, const Arrival *arrivals, int count, bool after) {
    empty_groups(work);
    for (const Arrival *arrival = arrivals; arrival < arrivals + count; arrival++)
        add_to_groups(work, workspace_shape(work, arrival->molecule),
                      after ? arrival->sites : workspace_sites(work, arrival->molecule));
}

void workspace_group_in(Workspace *work, const Space *space) {
    if (!work->sites)
        return; /* atoms lie at the same fractions of any box */
    empty_groups(work);
    for (uint32_t n = 0; n < work->found.count; n++) {
        Body body;
        workspace_body_in(work, work->found.molecule[n], space, &body);
        add_to_groups(work, body.shape, body.site);
    }
}

Change workspace_change(const Workspace *work, const Space *space, const Body *from, const Body *to,
                        uint32_t moved) {
    const Shape *shape = to->shape;
    Change change = {0, 0};
    for (int k = 0; k < shape->site_count; k++) {
        if (!(moved & site_bit(k)))
            continue;
        uint32_t alike = site_bit(k);
        for (int later = k + 1; later < shape->site_count; later++)
            if (shape->site_type[later] == shape->site_type[k])
                alike |= moved & site_bit(later);
        moved &= ~alike;
        for (int type = 0; type < work->rules->type_count; type++) {
            const Pairing pairing = workspace_pairing(work, to, k, type);
            if (pairing.sites->count > 0)
                change = change_plus(change, work->loops->change(&pairing, space, from, to, alike));
        }
    }
    return change;
}
