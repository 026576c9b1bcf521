/* The `cpu` backend's table: threads share out the chains, and any that are left over form teams.
 */
#include "backend/cpu/adsorbent.h"
#include "backend/cpu/cycle.h"
#include "backend/cpu/ewald.h"
#include "backend/cpu/measure.h"
#include "backend/exact.h"
#include "base/clock.h"
#include "energy/evaluator.h"

#include <omp.h>
#include <stdlib.h>

typedef struct {
    Engine base;
    EngineSetup setup;
    Rules rules;
    Tables tables;
    int workspace_count;
    Workspace *workspaces; /* [thread][box or member] */
    Team **teams;          /* [thread] */
    CpuChain *chains;      /* [chain] */
    uint64_t *tallies;     /* [chain][tallies.size] */
    ReadyAdsorbents adsorbents;
    Sample frames[FRAMES_IN_FLIGHT];
    double frame_seconds[FRAMES_IN_FLIGHT];
    uint64_t submitted, collected;
} CpuEngine;

static const Loops *loops_for(VectorLevel level) {
    if (level > cpu_vector_level())
        return NULL;
#ifdef __x86_64__
    level = level == VECTOR_BEST ? cpu_vector_level() : level;
    if (level != VECTOR_BASELINE)
        return level == VECTOR_AVX2 ? &loops_avx2 : &loops_avx512;
#endif
    return &loops_baseline;
}

/* Of those that each take a chain. */
static int thread_count(const EngineSetup *setup) {
    int units = setup->chain_count / transfers_box_count(&setup->transfers);
    int threads = setup->threads < units ? setup->threads : units;
    return threads > 1 ? threads : 1;
}

static int most_members(const EngineSetup *setup) {
    return cpu_most_members(setup, setup->threads / thread_count(setup));
}

static int workspaces_of_a_thread(const EngineSetup *setup) {
    return most_members(setup) * transfers_box_count(&setup->transfers);
}

static int workspace_count(const EngineSetup *setup) {
    return thread_count(setup) * workspaces_of_a_thread(setup);
}

static bool cpu_memory(const EngineSetup *setup, uint64_t *needed, uint64_t *available,
                       Error *error) {
    (void)error;
    uint64_t molecule =
        1 + sizeof(Position) + model_is_molecular(setup->model) * sizeof(Orientation) +
        (model_is_flexible(setup->model) ? (size_t)model_most_sites(setup->model) * sizeof(Arm)
                                         : 0);
    uint64_t chain = sizeof(CpuChain) + setup_capacity(setup) * molecule +
                     setup->framework_atoms * (2 * sizeof(FixedAtom)) +
                     tally_layout(setup->model, &setup->observe).size * sizeof(uint64_t);
    uint64_t copies = (uint64_t)thread_count(setup) * (uint64_t)(most_members(setup) - 1);
    *needed = sizeof(CpuEngine) + ((uint64_t)setup->chain_count + copies) * chain +
              (uint64_t)workspace_count(setup) * (sizeof(Workspace) + workspace_bytes(setup));
    *available = host_memory_available();
    return true;
}

static void cpu_destroy(Engine *base) {
    CpuEngine *engine = (CpuEngine *)base;
    if (!engine)
        return;
    for (int k = 0; k < engine->workspace_count; k++)
        workspace_free(&engine->workspaces[k]);
    for (int chain = 0; engine->chains && chain < engine->setup.chain_count; chain++)
        configuration_free(&engine->chains[chain].configuration);
    for (int k = 0; engine->teams && k < thread_count(&engine->setup); k++)
        team_free(engine->teams[k]);
    free((void *)engine->teams);
    ready_adsorbents_free(&engine->adsorbents, free);
    rules_free(&engine->rules);
    free(engine->workspaces);
    free(engine->chains);
    free(engine->tallies);
    free(engine);
}

static bool allocate(CpuEngine *engine, const Loops *loops, Error *error) {
    const EngineSetup *setup = &engine->setup;
    size_t count = (size_t)setup->chain_count;
    engine->workspaces =
        aligned_alloc(_Alignof(Workspace), (size_t)workspace_count(setup) * sizeof(Workspace));
    engine->chains = calloc(count, sizeof(CpuChain));
    engine->tallies = calloc(count * engine->rules.tallies.size + 1, sizeof(uint64_t));
    engine->teams = (Team **)calloc((size_t)thread_count(setup), sizeof(Team *));
    if (!engine->workspaces || !engine->chains || !engine->tallies || !engine->teams)
        return fail_memory(error);
    for (int k = 0; most_members(setup) > 1 && k < thread_count(setup); k++) {
        engine->teams[k] = cpu_team_create(setup, &engine->rules, most_members(setup));
        if (!engine->teams[k])
            return fail_memory(error);
    }
    for (; engine->workspace_count < workspace_count(setup); engine->workspace_count++)
        if (!workspace_create(&engine->workspaces[engine->workspace_count], setup, &engine->rules,
                              &engine->tables, loops))
            return fail_memory(error);
    for (size_t chain = 0; chain < count; chain++)
        if (!configuration_create(&engine->chains[chain].configuration, setup_capacity(setup),
                                  setup->model, error))
            return false;
    return true;
}

static Engine *cpu_create(const EngineSetup *setup, Error *error) {
    const Loops *loops = loops_for(setup->shape.vector_level);
    if (!loops) {
        error_set(error, PAIRMC_BAD_INPUT, "this CPU has no %s",
                  vector_level_name(setup->shape.vector_level));
        return NULL;
    }
    CpuEngine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        (void)fail_memory(error);
        return NULL;
    }
    engine->base.backend = &cpu_backend;
    cpu_name(engine->base.device_name);
    engine->setup = *setup;
    if ((rules_of_setup(&engine->rules, &engine->tables, setup) || fail_memory(error)) &&
        allocate(engine, loops, error))
        return &engine->base;
    cpu_destroy(&engine->base);
    return NULL;
}

static bool give_adsorbent(CpuEngine *engine, int chain, const ChainState *state, Box box,
                           Error *error) {
    if (!engine->rules.has_adsorbent)
        return true;
    ReadyAdsorbent *ready = ready_adsorbent(&engine->adsorbents, engine->setup.model,
                                            &engine->rules, state, box, error);
    if (ready && !ready->copy)
        ready->copy = cpu_adsorbent_create(ready->rules);
    engine->chains[chain].adsorbent = ready ? ready->copy : NULL;
    return engine->chains[chain].adsorbent || fail_memory(error);
}

/* Between spans, the first workspace has room for every chain. */
static bool place(CpuEngine *engine, int chain, const Configuration *configuration,
                  const ChainState *state, Error *error) {
    engine->chains[chain].ewald = state->ewald;
    return check_waves(&state->ewald, error) &&
           configuration_copy(&engine->chains[chain].configuration, configuration, error) &&
           give_adsorbent(engine, chain, state, configuration->box, error) &&
           (cpu_make_room(engine->workspaces, &engine->chains[chain]) || fail_memory(error));
}

/* Sorts a chain into the first workspace. */
static Workspace *take_up(CpuEngine *engine, int chain) {
    CpuChain *own = &engine->chains[chain];
    cpu_begin(engine->workspaces, own);
    workspace_sort(engine->workspaces, &own->configuration);
    return engine->workspaces;
}

static bool cpu_load(Engine *base, int chain, const Configuration *configuration, ChainState *state,
                     Error *error) {
    CpuEngine *engine = (CpuEngine *)base;
    if (!place(engine, chain, configuration, state, error))
        return false;
    state->box = configuration->box;
    configuration_count_species(configuration, state->counts);
    RawSample fresh = cpu_measure(take_up(engine, chain));
    engine->chains[chain].energy = wide_normalize(fresh.sums[SUM_ENERGY]);
    return check_start(&fresh, error);
}

static bool cpu_fetch(Engine *base, int chain, Configuration *configuration, Error *error) {
    return configuration_copy(configuration, &((CpuEngine *)base)->chains[chain].configuration,
                              error);
}

static uint64_t *tallies_of(const CpuEngine *engine, int chain) {
    return engine->tallies + (size_t)chain * engine->rules.tallies.size;
}

/* On chain `first`, and on its second box if it has one. */
static bool run_chain(CpuEngine *engine, int first, const Span *span, Span part, ChainState *states,
                      Sample *samples) {
    const int thread = omp_get_thread_num();
    const Stretch stretch = {span,
                             part,
                             engine->chains + first,
                             states + first,
                             samples ? samples + (uint64_t)first * span_sample_count(span) : NULL,
                             tallies_of(engine, first)};
    return cpu_run_stretch(stretch,
                           engine->workspaces + thread * workspaces_of_a_thread(&engine->setup),
                           engine->teams[thread], most_members(&engine->setup));
}

static void exchange_in_ladder(const CpuEngine *engine, ChainState *states, CpuChain *chains,
                               uint64_t done) {
    int length = engine->setup.ladder_length;
    for (int rung = 0; rung < length; rung++)
        if (states[rung].fault)
            return;
    for (int k = ladder_first_rung(done, engine->setup.exchange_every); k + 1 < length; k += 2) {
        if (exchange_settle(&engine->rules, &states[k], &states[k + 1], chains[k].energy,
                            chains[k + 1].energy, done)) {
            CpuChain lower = chains[k];
            chains[k] = chains[k + 1];
            chains[k + 1] = lower;
        }
    }
    ladder_mark_ends(&states[0], &states[length - 1]);
}

static bool cpu_advance(Engine *base, const Span *span, ChainState *states, Sample *samples,
                        Error *error) {
    CpuEngine *engine = (CpuEngine *)base;
    const EngineSetup *setup = &engine->setup;
    const int box_count = transfers_box_count(&setup->transfers);
    bool had_memory = true;
    for (uint64_t done = span->first; done < span->first + span->count;) {
        Span part = span_until_exchange(setup, span, done);
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(setup)) reduction(&& : had_memory)
        for (int chain = 0; chain < setup->chain_count; chain += box_count)
            had_memory = run_chain(engine, chain, span, part, states, samples) && had_memory;
        done += part.count;
        for (int bottom = 0; exchange_is_due(setup, done) && bottom < setup->chain_count;
             bottom += setup->ladder_length)
            exchange_in_ladder(engine, states + bottom, engine->chains + bottom, done);
    }
    for (int chain = 0; chain < setup->chain_count; chain++)
        had_memory &= cpu_make_room(engine->workspaces, &engine->chains[chain]);
    return had_memory || fail_memory(error);
}

static bool cpu_drain(Engine *base, int chain, uint64_t *tallies, Error *error) {
    (void)error;
    const CpuEngine *engine = (CpuEngine *)base;
    uint64_t *own = tallies_of(engine, chain);
    for (uint32_t k = 0; k < engine->rules.tallies.size; k++) {
        tallies[k] += own[k];
        own[k] = 0;
    }
    return true;
}

static bool cpu_audit(Engine *base, int chain, Audit *audit, Error *error) {
    (void)error;
    CpuEngine *engine = (CpuEngine *)base;
    RawSample fresh = cpu_measure(take_up(engine, chain));
    *audit = audit_of(&engine->rules, &fresh, engine->chains[chain].energy);
    return true;
}

static bool cpu_energy_changes(Engine *base, int chain, const Proposal *proposals, size_t count,
                               double *changes, Error *error) {
    (void)error;
    CpuEngine *engine = (CpuEngine *)base;
    Workspace *work = take_up(engine, chain);
    const Configuration *configuration = &engine->chains[chain].configuration;
    for (size_t k = 0; k < count; k++) {
        uint32_t molecule = proposals[k].molecule;
        Body from;
        workspace_body(work, molecule, &from);
        Body to;
        workspace_place(work, configuration->species[molecule], proposals[k].position,
                        proposals[k].orientation, configuration_arms(configuration, molecule), &to);
        Share *row = cpu_ewald_row(work, 0);
        cpu_ewald_fill_row(work, &from, &to, row);
        const Change pairs = cpu_move_change(work, molecule, &from, &to, ALL_SITES,
                                             cpu_ball_of_move(work, &from, &to));
        changes[k] =
            change_in_energy_units(&engine->rules, cpu_ewald_weigh(work, row, false, pairs));
    }
    return true;
}

static bool cpu_submit_frame(Engine *base, const Configuration *frame, const ChainState *state,
                             uint64_t sweep, Error *error) {
    CpuEngine *engine = (CpuEngine *)base;
    double start = clock_seconds();
    if (!place(engine, 0, frame, state, error))
        return false;
    uint64_t turn = engine->submitted++ % FRAMES_IN_FLIGHT;
    ChainState own = *state;
    CpuBox box = {engine->workspaces, &engine->chains[0].configuration, &own, {0, 0}};
    cpu_begin(box.work, engine->chains);
    cpu_take_sample(&box, sweep, tallies_of(engine, 0), &engine->frames[turn]);
    engine->frame_seconds[turn] = clock_seconds() - start;
    return true;
}

static bool cpu_collect_frame(Engine *base, Sample *sample, FrameTimes *times, Error *error) {
    (void)error;
    CpuEngine *engine = (CpuEngine *)base;
    uint64_t turn = engine->collected++ % FRAMES_IN_FLIGHT;
    *sample = engine->frames[turn];
    times->kernel_seconds += engine->frame_seconds[turn];
    return true;
}

const Backend cpu_backend = {
    .name = "cpu",
    .is_exact = true,
    .evaluator = &cpu_evaluator,
    .memory = cpu_memory,
    .create = cpu_create,
    .destroy = cpu_destroy,
    .load = cpu_load,
    .fetch = cpu_fetch,
    .advance = cpu_advance,
    .drain = cpu_drain,
    .audit = cpu_audit,
    .energy_changes = cpu_energy_changes,
    .submit_frame = cpu_submit_frame,
    .collect_frame = cpu_collect_frame,
};
