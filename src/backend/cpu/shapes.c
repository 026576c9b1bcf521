#include "backend/cpu/shapes.h"

#include "backend/cpu/adsorbent.h"

static Position place_of(const Grower *grower, Arm arm) {
    const Workspace *work = grower->work;
    return site_position(
        work->space.inverse, grower->centre,
        arm_offset(&work->tables->shapes[grower->species], grower->orientation, arm));
}

/* `near` holds all sites that repel a trial. */
static void repel_by_molecules(const Grower *grower, int type, Ball near, const Points *trials,
                               int64_t *energies) {
    Workspace *work = grower->work;
    const Rules *rules = work->rules;
    const Metric metric = work->space.metric,
                 search = *space_ball_metric(&work->space, near.radius);
    workspace_find(work, ball_about_site(rules, metric, near.centre, near.radius), 0);
    for (uint32_t n = 0; n < work->found.count; n++) {
        const uint32_t other = work->found.molecule[n];
        if (!guide_sees(grower->marks, grower->turn,
                        grower->turn_of ? grower->turn_of[other] : other))
            continue;
        const Shape *shape = &work->tables->shapes[work->configuration->species[other]];
        const Position *sites = work->sites + (size_t)other * (size_t)rules->most_sites;
        for (int k = 0; k < shape->site_count; k++) {
            if (separation(search, sites[k], near.centre).r2 >= near.radius * near.radius)
                continue;
            const Pairing pairing = {
                .terms = work->tables->pairs[type * rules->type_count + shape->site_type[k]],
                .sites = trials};
            work->loops->repel(rules, &pairing, metric, sites[k], energies);
        }
    }
}

static void guide(void *context, const Arm *arms, const GrowthStep *step, GrowthTrial *trials,
                  int count) {
    const Grower *grower = context;
    Workspace *work = grower->work;
    const int type = work->tables->shapes[grower->species].site_type[step->site];
    uint32_t at[3][MAX_GROWTH_TRIALS] = {{0}};
    int64_t energies[MAX_GROWTH_TRIALS] = {0};
    Points places = {{at[0], at[1], at[2]}, NULL, (uint32_t)count};
    for (int k = 0; k < count; k++)
        points_set(&places, (size_t)k, place_of(grower, trials[k].arm));
    const Ball near =
        guide_ball(work->rules, work->space.metric, step, place_of(grower, step->origin));
    repel_by_molecules(grower, type, near, &places, energies);
    if (work->rules->has_adsorbent)
        cpu_bindings_repel(work, grower->species, type, near, &places, energies);
    for (int k = 0; k < count; k++)
        trials[k].cost += guide_cost(work->rules, work->tables, grower->species, arms, step,
                                     trials[k].arm, energies[k], grower->temperature);
}

static double grow_sites(Grower *grower, Draw seed, bool retraces, Arm *arms, uint32_t sites) {
    const Workspace *work = grower->work;
    const Growth growth = growth_of(&work->tables->skeletons[grower->species], grower->temperature,
                                    work->rules->reshaping.growth_trials, seed, retraces);
    return grow(&growth, arms, sites, guide, grower);
}

ShapeTrial cpu_grow_whole(Grower *grower, Draw seed, bool retraces, Arm *arms) {
    const Workspace *work = grower->work;
    const double log_bias = grow_sites(grower, seed, retraces, arms, ALL_SITES);
    grower->centre =
        place_of(grower, growth_take_root(&work->tables->skeletons[grower->species], arms));
    return (ShapeTrial){inner_energy(work->rules, work->tables, grower->species, arms, ALL_SITES,
                                     work->space.alpha),
                        log_bias, ALL_SITES, MOVE_TRANSFER};
}

bool cpu_propose_shape(Workspace *work, const ChainState *state, uint64_t sweep, uint32_t molecule,
                       ShapeTrial *trial, Arm *arms) {
    const Configuration *configuration = work->configuration;
    const Reshaping *reshaping = &work->rules->reshaping;
    const int species = configuration->species[molecule];
    const Skeleton *skeleton = &work->tables->skeletons[species];
    const Draw draw = stream_draw(state->stream, sweep, molecule, PURPOSE_SHAPE, 0);
    const MoveKind kind =
        shape_move_kind(reshaping, skeleton, sweep, configuration->count, molecule, draw);
    if (kind == MOVE_KINDS)
        return false;
    const Arm *present = configuration_arms(configuration, molecule);
    memcpy(arms, present, (size_t)skeleton->site_count * sizeof *arms);
    *trial = (ShapeTrial){.moved = skeleton->branch[reshaped_site(skeleton, draw)], .kind = kind};
    if (kind == MOVE_RESHAPE) {
        trial->log_bias = reshape(skeleton, state->temperature, draw, present, arms);
    } else {
        Grower grower = {work,
                         species,
                         state->temperature,
                         configuration->position[molecule],
                         configuration->orientation[molecule],
                         marks_of_regrowth(reshaping, configuration->count, sweep),
                         molecule,
                         NULL};
        const double back = grow_sites(&grower, draw, true, arms, trial->moved);
        trial->log_bias = grow_sites(&grower, draw, false, arms, trial->moved) - back;
    }
    trial->inner = inner_change(work->rules, work->tables, species, present, arms, trial->moved,
                                work->space.alpha);
    return true;
}

void cpu_shapes_measure(const Workspace *work, RawSample *raw) {
    const Configuration *configuration = work->configuration;
    for (uint32_t i = 0; configuration->arms && i < configuration->count; i++) {
        const int species = configuration->species[i];
        const Arm *arms = configuration_arms(configuration, i);
        if (!shape_is_flexible(&work->tables->shapes[species]))
            continue;
        const Change inner = inner_energy(work->rules, work->tables, species, arms, ALL_SITES, 0);
        const int64_t screening =
            inner_screening(work->rules, work->tables, species, arms, ALL_SITES, work->space.alpha);
        raw->inner_energy = wide_add(raw->inner_energy, inner.energy);
        raw->sums[SUM_ENERGY] = wide_add(raw->sums[SUM_ENERGY], inner.energy + screening);
        raw->sums[SUM_OVERLAPS] = wide_add(raw->sums[SUM_OVERLAPS], inner.overlaps);
        raw->gyration[species] += gyration_term(&work->tables->skeletons[species], arms);
    }
}

void cpu_tally_torsions(const Workspace *work, uint64_t *tallies) {
    const Configuration *configuration = work->configuration;
    for (uint32_t i = 0; configuration->arms && i < configuration->count; i++) {
        const Skeleton *skeleton = &work->tables->skeletons[configuration->species[i]];
        for (int k = 0; k < skeleton->torsion_count; k++)
            tallies[torsion_tally(work->rules, skeleton, configuration_arms(configuration, i),
                                  k)]++;
    }
}
