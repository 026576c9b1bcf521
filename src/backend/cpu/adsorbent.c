#include "backend/cpu/adsorbent.h"

#include <stdlib.h>

enum { ARRAYS_OF_POINTS = 4 };

static size_t words_of_points(uint32_t count) {
    return ARRAYS_OF_POINTS * ((size_t)count + VECTOR_PADDING);
}

static Points points_in(uint32_t *words, uint32_t count) {
    const size_t length = (size_t)count + VECTOR_PADDING;
    return (Points){{words, words + length, words + 2 * length}, words + 3 * length, count};
}

CpuAdsorbent *cpu_adsorbent_create(const AdsorbentRules *rules) {
    CpuAdsorbent *own = calloc(sizeof *own + cell_list_bytes(rules->atom_count), 1);
    if (!own)
        return NULL;
    own->rules = rules;
    own->list = cell_list_in(own->memory, rules->atom_count);
    own->list.cells = rules->cells;
    own->list.first_slot = ADSORBENT_ARRAY(uint32_t, rules, rules->first_slot);
    const FixedAtom *atoms = ADSORBENT_ARRAY(FixedAtom, rules, rules->atoms);
    for (uint32_t k = 0; k < rules->atom_count; k++)
        cell_list_put(&own->list, k, atoms[k].position, atoms[k].tag);
    return own;
}

static bool enlarge(Change **array, size_t count) {
    Change *grown = realloc(*array, count * sizeof *grown);
    *array = grown ? grown : *array;
    return grown != NULL;
}

bool cpu_bindings_reserve(Workspace *work, const CpuAdsorbent *adsorbent, uint32_t count) {
    Bindings *own = &work->bindings;
    if (!adsorbent)
        return true;
    if (count >= own->capacity) {
        const uint32_t capacity = 2 * count + 1;
        if (!enlarge(&own->of_molecule, capacity) || !enlarge(&own->of_trial, capacity))
            return false;
        own->capacity = capacity;
    }
    const uint32_t atoms = adsorbent->rules->atom_count;
    if (atoms <= own->most_atoms)
        return true;
    uint32_t *words = calloc(2 * words_of_points(atoms), sizeof *words);
    if (!words)
        return false;
    free(own->words);
    own->words = words;
    own->most_atoms = atoms;
    own->near = points_in(words, atoms);
    own->picked = points_in(words + words_of_points(atoms), atoms);
    return true;
}

void cpu_bindings_begin(Workspace *work, Configuration *configuration) {
    if (!work->bindings.adsorbent)
        return;
    workspace_sort(work, configuration);
    for (uint32_t i = 0; i < configuration->count; i++) {
        Body body;
        workspace_body(work, i, &body);
        work->bindings.of_molecule[i] = cpu_binding(work, &body);
    }
}

void cpu_bindings_measure(const Workspace *work, RawSample *raw) {
    for (uint32_t i = 0; work->bindings.adsorbent && i < work->configuration->count; i++) {
        const Change binding = work->bindings.of_molecule[i];
        raw->sums[SUM_ENERGY] = wide_add(raw->sums[SUM_ENERGY], binding.energy);
        raw->sums[SUM_OVERLAPS] = wide_add(raw->sums[SUM_OVERLAPS], binding.overlaps);
    }
}

static Change binding_without_atoms(const Workspace *work, const Body *body) {
    const int species = (int)(body->shape - work->tables->shapes);
    Change sum = {0, 0};
    for (int k = 0; k < body->shape->site_count; k++)
        sum = change_plus(sum, site_binding(work->bindings.adsorbent->rules, species, k,
                                            body->shape->site_type[k], body->site[k]));
    return sum;
}

static const Points *find_atoms(Workspace *work, Ball ball) {
    Bindings *own = &work->bindings;
    if (own->adsorbent->rules->atom_count > 0)
        work->loops->find(&own->adsorbent->list, &work->space, &ball, 0, &own->near);
    return &own->near;
}

static PairTerms terms_of(const AdsorbentRules *rules, const Body *body, int site, uint32_t kind) {
    const uint32_t row = (uint32_t)(body->shape->site_type[site] * rules->kind_count);
    return ADSORBENT_ARRAY(PairTerms, rules, rules->pairs)[row + kind];
}

Change cpu_binding(Workspace *work, const Body *body) {
    const AdsorbentRules *rules = work->bindings.adsorbent->rules;
    const Points *near = find_atoms(work, (Ball){body->centre, rules->reach});
    Change sum = binding_without_atoms(work, body);
    for (uint32_t kind = 0; kind < (uint32_t)rules->kind_count; kind++) {
        work->loops->pick(near, kind, &work->bindings.picked);
        for (int k = 0; k < body->shape->site_count; k++) {
            Pairing pairing = {.potential = &work->rules->potential,
                               .terms = terms_of(rules, body, k, kind),
                               .sites = &work->bindings.picked};
            sum = change_plus(sum, work->loops->bind(&pairing, &work->space, body->site[k]));
        }
    }
    return sum;
}

bool cpu_is_hopeless(Workspace *work, const Body *body, double temperature) {
    const AdsorbentRules *rules = work->bindings.adsorbent->rules;
    const Potential *potential = &work->rules->potential;
    if (binding_without_atoms(work, body).overlaps > 0)
        return true;
    const int64_t limit = hopeless_energy(temperature_in_quanta(potential, temperature));
    const Points *near = find_atoms(work, (Ball){body->centre, rules->contact});
    for (uint32_t n = 0; n < near->count; n++)
        for (int k = 0; k < body->shape->site_count; k++)
            if (pair_is_hopeless(
                    rules, potential, terms_of(rules, body, k, near->molecule[n] & KIND_MASK),
                    separation(work->space.metric, body->site[k], points_get(near, n)).r2, limit))
                return true;
    return false;
}

void cpu_bindings_repel(Workspace *work, int species, int type, Ball ball, const Points *trials,
                        int64_t *energies) {
    const AdsorbentRules *rules = work->bindings.adsorbent->rules;
    const PairTerms *pairs =
        ADSORBENT_ARRAY(PairTerms, rules, rules->pairs) + type * rules->kind_count;
    for (uint32_t k = 0; k < trials->count; k++)
        energies[k] += wall_repulsion(rules, species, type, points_get(trials, k));
    const Points *near = find_atoms(work, ball);
    for (uint32_t n = 0; rules->atom_count > 0 && n < near->count; n++) {
        const Pairing pairing = {.terms = pairs[near->molecule[n] & KIND_MASK], .sites = trials};
        work->loops->repel(work->rules, &pairing, work->space.metric, points_get(near, n),
                           energies);
    }
}
