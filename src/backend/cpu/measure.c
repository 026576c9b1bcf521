#include "backend/cpu/measure.h"

#include "backend/cpu/adsorbent.h"
#include "backend/cpu/ewald.h"
#include "backend/cpu/shapes.h"

/* Finds the molecules in later slots, so that each pair comes up once. */
static void find_later(Workspace *work, uint32_t slot, float range, Body *body) {
    workspace_body(work, work->list.entries[slot].molecule, body);
    workspace_find(work, workspace_ball(work, body, range), slot + 1);
}

static uint32_t count_found_neighbors(const Workspace *work, const Body *body) {
    const Rules *rules = work->rules;
    if (!work->sites)
        return work->loops->count(&work->found, work->space.metric, body->centre, rules->neighbor2);
    uint32_t neighbors = 0;
    for (uint32_t k = 0; k < work->found.count; k++) {
        Position site = work->sites[(size_t)work->found.molecule[k] * (size_t)rules->most_sites];
        neighbors += separation(work->space.metric, body->site[0], site).r2 < rules->neighbor2;
    }
    return neighbors;
}

static void measure_pairs(Workspace *work, uint32_t slot, RawSample *raw) {
    const Rules *rules = work->rules;
    Body body;
    find_later(work, slot, sample_range(rules, work->space.range), &body);
    workspace_group(work, true);
    int64_t sums[SUM_COUNT] = {[SUM_NEIGHBORS] = count_found_neighbors(work, &body)};
    for (int k = 0; k < body.shape->site_count; k++) {
        const PairStep *steps = &work->steps[body.shape->site_type[k] * rules->type_count];
        for (int type = 0; type < rules->type_count; type++) {
            Pairing pairing = workspace_pairing(work, &body, k, type);
            work->loops->measure(&pairing, &work->space, steps[type], body.site[k],
                                 position_minus(body.site[k], body.centre),
                                 work->sites ? &work->offsets_by_type[type] : NULL, sums);
        }
    }
    for (int sum = 0; sum < SUM_COUNT; sum++)
        raw->sums[sum] = wide_add(raw->sums[sum], sums[sum]);
}

RawSample cpu_measure(Workspace *work) {
    Member *member = &work->member;
    RawSample raw = {.box = work->configuration->box};
    configuration_count_species(work->configuration, raw.counts);
    do {
        memset(raw.sums, 0, sizeof raw.sums);
        for (uint32_t slot = member->rank; slot < work->configuration->count; slot += member->size)
            measure_pairs(work, slot, &raw);
        cpu_ewald_measure_molecules(work, &raw);
    } while (!member_pool(member, raw.sums, sizeof raw.sums, add_words));
    cpu_ewald_measure(work, &raw);
    cpu_bindings_measure(work, &raw);
    cpu_shapes_measure(work, &raw);
    return raw;
}

static void tally_distances(Workspace *work, uint32_t slot, uint64_t *tallies) {
    const Rules *rules = work->rules;
    Body body;
    find_later(work, slot, rules->rdf_range, &body);
    workspace_group(work, false);
    for (int k = 0; k < body.shape->site_count; k++) {
        for (int type = 0; type < rules->type_count; type++) {
            work->loops->histogram(rules, workspace_pairing(work, &body, k, type).sites,
                                   work->space.metric, body.site[k],
                                   tallies + rdf_tally(rules, body.shape->site_type[k], type, 0));
        }
    }
}

static void tally_neighbors(Workspace *work, uint32_t molecule, uint64_t *tallies) {
    const Rules *rules = work->rules;
    Body body;
    workspace_body(work, molecule, &body);
    workspace_find_others(work, workspace_ball(work, &body, rules->neighbor_radius), molecule);
    tallies[neighbor_tally(rules, count_found_neighbors(work, &body))]++;
}

static uint32_t shift_to_recenter(const Configuration *configuration, int axis) {
    Wide sums[2] = {{0, 0}, {0, 0}};
    for (uint32_t i = 0; i < configuration->count; i++)
        for (int part = 0; part < 2; part++)
            sums[part] =
                wide_add(sums[part], circular_term(configuration->position[i].at[axis], part));
    return recentering_shift(sums[0], sums[1]);
}

static void tally_places(const Workspace *work, uint64_t *tallies) {
    const Rules *rules = work->rules;
    const Configuration *configuration = work->configuration;
    int axis = rules->observe.profile_axis;
    uint32_t shift =
        axis != NO_AXIS && rules->observe.recenter ? shift_to_recenter(configuration, axis) : 0;
    for (uint32_t i = 0; i < work->configuration->count; i++) {
        Position position = configuration->position[i];
        if (axis != NO_AXIS) {
            position.at[axis] += shift;
            uint32_t bin = profile_bin(rules, configuration->species[i], position.at[axis]);
            tallies[rules->tallies.profile + bin]++;
            for (int power = 1; work->sites && power <= 2; power++)
                tallies[orientation_tally(rules, bin, power)] +=
                    (uint64_t)orientation_term(configuration->orientation[i], axis, power);
        }
        if (rules->observe.grid[0])
            tallies[grid_tally(rules, position)]++;
    }
}

/* The histograms that need a search come first among the tallies. */
static size_t size_of_pair_tallies(const Rules *rules) {
    return rules->tallies.profile * sizeof(uint64_t);
}

static void tally_pairs(Workspace *work) {
    const Observe *observe = &work->rules->observe;
    const size_t size = size_of_pair_tallies(work->rules);
    Member *member = &work->member;
    do {
        memset(work->pair_tallies, 0, size);
        for (uint32_t i = member->rank; size && i < work->configuration->count; i += member->size) {
            if (observe->rdf_bins)
                tally_distances(work, i, work->pair_tallies);
            if (observe->neighbor_histogram)
                tally_neighbors(work, i, work->pair_tallies);
        }
    } while (!member_pool(member, work->pair_tallies, size, add_words));
}

void cpu_tally(Workspace *work, uint64_t *tallies) {
    const Observe *observe = &work->rules->observe;
    tally_pairs(work);
    if (!tallies)
        return;
    add_words(tallies, work->pair_tallies, size_of_pair_tallies(work->rules));
    if (observe->profile_axis != NO_AXIS || observe->grid[0])
        tally_places(work, tallies);
    if (observe->torsions)
        cpu_tally_torsions(work, tallies);
}

static void add_weights(Workspace *work, const Body *body, Change change, Baseline baseline,
                        double temperature, WeightSum *sum) {
    const Rules *rules = work->rules;
    if (rules->has_adsorbent && cpu_is_hopeless(work, body, temperature))
        return;
    if (rules->has_adsorbent)
        change = change_plus(change, cpu_binding(work, body));
    workspace_find(work, workspace_ball(work, body, work->space.range), 0);
    workspace_group(work, false);
    change = cpu_ewald_insert(work, body, false,
                              change_plus(change, workspace_insert(work, body, &work->space)));
    for (int kind = 0; kind <= rules->has_adsorbent; kind++) {
        WeightTerm term = insertion_weight(rules, temperature, change, baseline, kind);
        sum->limb[kind][term.limb] += term.bits & 0xffffffff;
        sum->limb[kind][term.limb + 1] += term.bits >> 32;
    }
}

static void insert_one(Workspace *work, const ChainState *state, uint64_t done, int species,
                       uint32_t k, WeightSum *sum) {
    Grower grower = {.work = work,
                     .species = species,
                     .temperature = state->temperature,
                     .centre = insertion_position(state->stream, done, species, k),
                     .orientation = orientation_identity()};
    Arm arms[MAX_SITES];
    ShapeTrial shape = {0};
    Baseline baseline = {0, 0};
    if (shape_is_flexible(&work->tables->shapes[species])) {
        shape =
            cpu_grow_whole(&grower, insertion_draw(state->stream, done, species, k), false, arms);
        baseline = baseline_of(state->ideal[species], shape.log_bias, state->temperature);
    } else if (work->sites) {
        grower.orientation = insertion_orientation(state->stream, done, species, k);
    }
    Body body;
    workspace_place(work, species, grower.centre, grower.orientation, arms, &body);
    add_weights(work, &body, shape.inner, baseline, state->temperature, sum);
}

void cpu_insert(Workspace *work, const ChainState *state, uint64_t done, WeightSum *weights) {
    const Rules *rules = work->rules;
    const size_t size = (size_t)rules->species_count * sizeof *weights;
    Member *member = &work->member;
    do {
        memset(weights, 0, size);
        for (int species = 0; species < rules->species_count; species++)
            for (uint32_t k = member->rank;
                 observe_inserts(&rules->observe, species) && k < rules->observe.widom;
                 k += member->size)
                insert_one(work, state, done, species, k, &weights[species]);
    } while (!member_pool(member, weights, size, add_words));
}

size_t cpu_sample_message_size(const Rules *rules) {
    return sizeof(RawSample) + size_of_pair_tallies(rules) +
           (size_t)rules->species_count * sizeof(WeightSum);
}
