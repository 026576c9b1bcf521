#include "chain_cases.h"

#include "chain/moves.h"
#include "model/units.h"

#include <inttypes.h>
#include <xxhash.h>

#define LIQUID "[system]\ndensity = 0.776\n" DECK_SPECIES DECK_POTENTIAL DECK_RUN
#define MIXTURE                                                                                    \
    "[system]\ndensity = 0.8\n[species A]\ncount = 300\nsigma = 1\nepsilon = 1\n"                  \
    "[species B]\ncount = 150\nsigma = 0.88\nepsilon = 0.5\n"                                      \
    "[species C]\ncount = 1\nsigma = 1.2\nepsilon = 0\n"                                           \
    "[pair A B]\nsigma = 0.8\nepsilon = 1.5\ncutoff = 2\n" DECK_POTENTIAL DECK_RUN
#define IONS                                                                                       \
    "[system]\ndensity = 0.6\n[species P]\ncount = 150\nsigma = 1\nepsilon = 1\ncharge = 2\n"      \
    "[species M]\ncount = 150\nsigma = 1\nepsilon = 1\ncharge = -2\n"                              \
    "[potential]\ncutoff = 3\ntruncation = shift\nelectrostatics = dsf\nalpha = 0.6\n" DECK_RUN
#define SOLUTION                                                                                   \
    WATER_DECK "[species Ar]\ncount = 20\nsigma = 3.4\nepsilon = 120\n"                            \
               "[species gas]\ncount = 10\nmodel = co2\n"
#define IN_CELL(cell) "[system]\ncell = " cell "\n"
#define TILTED_LIQUID IN_CELL("9.5 9 10 80 75 60") DECK_SPECIES DECK_POTENTIAL DECK_RUN
#define TILTED_IONS                                                                                \
    IN_CELL("8 8 9 100 85 120")                                                                    \
    "[species P]\ncount = 60\nsigma = 1\nepsilon = 1\ncharge = 6\n"                                \
    "[species M]\ncount = 120\nsigma = 1.1\nepsilon = 1\ncharge = -3\n"                            \
    "[potential]\ncutoff = 2.5\ntruncation = shift\nelectrostatics = ewald\n" DECK_RUN
/* Its widths are barely twice the cutoff. */
#define TILTED_WATER                                                                               \
    IN_CELL("15 15.5 22 70 110 120")                                                               \
    "units = real\n[species water]\ncount = 90\nmodel = tip4p-2005\n"                              \
    "[potential]\ncutoff = 5.9\ntruncation = tail\nelectrostatics = dsf\n[run]\ntemperature = "    \
    "300\nseed = 1\n"
#define BRINE                                                                                      \
    WATER_DECK "[species Na]\ncount = 6\nsigma = 2.6\nepsilon = 50\ncharge = 1\n"                  \
               "[species Cl]\ncount = 6\nsigma = 4.4\nepsilon = 50\ncharge = -1\n"
#define SMALL_EWALD "potential.electrostatics=ewald|potential.cutoff=6|system.box=16"
#define ALL_OBSERVABLES                                                                            \
    "|observe.rdf=yes|observe.neighbors=yes|observe.profile=z|observe.grid=4 5 6|observe.widom=20"

const ChainCase chain_cases[] = {
    {"one", PLAIN_DECK, "species.Ar.count=1", 1, 12, 0, false},
    {"two", PLAIN_DECK, "species.Ar.count=2|system.box=6", 2.9, 60, 0, false},
    {"33", PLAIN_DECK, "species.Ar.count=33|system.box=6", 0.6, 30, 0, false},
    {"1025", LIQUID, "species.Ar.count=1025", 0.13, 12, 0, false},
    {"cut", LIQUID, "potential.truncation=cut" ALL_OBSERVABLES, 0.13, 12, 0, false},
    {"shift", LIQUID, "potential.truncation=shift|potential.cutoff=2.5", 0.13, 12, 0, false},
    {"force shift", LIQUID, "potential.truncation=force-shift", 0.13, 12, 0, false},
    {"mixture", MIXTURE, "run.temperature=1" ALL_OBSERVABLES, 0.1, 12, 0, false},
    {"hard core", MIXTURE, "potential.overlap_radius=0.9|system.start=random|run.pressure=2", 0.2,
     12, 0, false},
    {"slab", PLAIN_DECK, "system.box=8 8 30|system.start=slab|system.slab_density=0.8", 0.15, 12, 0,
     false},
    {"half box", PLAIN_DECK, "system.box=9|potential.cutoff=4.5", 0.15, 9, 0, false},
    {"random", LIQUID, "system.start=random", 0.3, 12, 0, false},
    {"gas", PLAIN_DECK, "system.box=40 30 70", 15, 9, 0, false},
    {"npt", LIQUID, "run.pressure=1|run.volume_moves=2" ALL_OBSERVABLES, 0.13, 12, 0, false},
    {"ions", IONS, "observe.widom=10", 0.2, 9, 0, false},
    {"replicas", LIQUID, "species.Ar.count=200", 0.13, 12, 5, false},
    {"ladder", LIQUID, "species.Ar.count=256|run.pressure=1", 0.13, 18, 3, true},
    {"water", WATER_DECK, "system.box=21|species.water.count=250", 0.3, 6, 0, false},
    {"solution", SOLUTION, "run.pressure=100|system.start=random" ALL_OBSERVABLES, 0.8, 6, 2, true},
    {"own steps", MIXTURE, "species.B.step=0.4|species.C.step=2|species.A.widom=no|observe.widom=9",
     0.1, 12, 0, false},
    {"own turns", SOLUTION, "species.gas.step=1.5|system.start=random", 0.3, 6, 0, false},
    {"tilted", TILTED_LIQUID, "observe.rdf=yes|observe.widom=20", 0.1, 18, 0, false},
    {"tilted replicas", TILTED_LIQUID, "species.Ar.count=150|potential.cutoff=3.6", 0.4, 9, 3,
     false},
    {"tilted npt", TILTED_LIQUID,
     "species.Ar.count=400|run.pressure=1|run.volume_axes=each|potential.overlap_radius=0."
     "7" ALL_OBSERVABLES,
     0.13, 9, 0, false},
    {"one axis", LIQUID, "species.Ar.count=256|run.pressure=1|run.volume_axes=y", 0.13, 9, 0,
     false},
    {"tilted water", TILTED_WATER, "system.start=random" ALL_OBSERVABLES, 0.5, 6, 0, false},
    {"ewald", WATER_DECK, SMALL_EWALD "|potential.alpha=0.45|potential.ewald_n2=30" ALL_OBSERVABLES,
     0.4, 9, 0, false},
    {"ewald ladder", BRINE,
     SMALL_EWALD "|run.pressure=100|run.volume_moves=2|system.start=random|observe.widom=5", 0.4, 6,
     2, true},
    {"ewald tilted", TILTED_WATER,
     "potential.electrostatics=ewald|potential.cutoff=5.4|run.pressure=1|run.volume_axes=each", 0.4,
     6, 0, false},
    {"ewald ions", TILTED_IONS, "run.pressure=0.1|potential.overlap_radius=0.8|run.temperature=2",
     0.3, 9, 0, false},
    {"observed ions", TILTED_IONS, "run.temperature=2" ALL_OBSERVABLES, 0.3, 6, 2, false},
    {"framework", CAGE_DECK, "species.Ar.count=70|framework.block_pockets=yes" ALL_OBSERVABLES, 1.5,
     9, 0, false},
    {"framework ladder", CAGE_DECK CAGE_GAS, "potential.electrostatics=ewald|observe.widom=9", 1, 6,
     2, true},
    {"slit", PLAIN_DECK "[wall]\nform = steele\naxis = y\n",
     "system.box=12 4 13|potential.truncation=shift|species.Ar.count=200|observe.widom=20", 0.3, 9,
     2, false},
};
const int chain_case_count = sizeof chain_cases / sizeof *chain_cases;

const ChainCase *chain_case_named(const char *name) {
    for (int k = 0; k < chain_case_count; k++)
        if (strcmp(chain_cases[k].name, name) == 0)
            return &chain_cases[k];
    ck_abort_msg("no case is named %s", name);
    return NULL;
}

/* Equal bits need no true values, and measuring those is slow. */
static IdealGas rough_ideal_gas(const Skeleton *skeleton) {
    return (IdealGas){.ln_weight = -2.0 * skeleton->bend_count - skeleton->torsion_count,
                      .energy = 100.0 * skeleton->bend_count};
}

static void load_chain(ChainRig *rig, int chain, const OpenCase *open) {
    const double step = open->chain.step;
    const int boxes = transfers_box_count(&open->transfers), box = chain % boxes;
    Error error;
    Configuration start;
    FrameInfo info;
    const RunSettings *run = &rig->deck->run;
    ASSERT_OK(deck_build_start(rig->deck, chain, &start, &info, &error));
    start.box = box ? box_scaled(start.box, 1.26) : start.box;
    if (boxes == 2)
        ASSERT_OK(configuration_label(&start, (uint32_t)box * start.count, &error));
    ChainState *state = &rig->states[chain];
    *state = (ChainState){.stream = {run->seed, (uint32_t)chain},
                          .temperature =
                              run->temperature *
                              (1 + 0.01 * ((chain - box) % (open->transfers.sweeps ? 10 : 1000))),
                          .pressure = run->pressure / pressure_factor(rig->deck->model.units),
                          .volume_step = 0.01,
                          .window = open->window,
                          .ewald = ewald_choose(&rig->deck->model, start.box, rig->setup.counts, 0),
                          .adsorbent = rig->deck->adsorbent};
    for (int s = 0; s < rig->deck->model.species_count; s++) {
        double length = run->species_step[s].is_own ? run->species_step[s].length : step;
        state->ln_activity[s] = open->ln_activity;
        if (species_is_flexible(&rig->deck->model.species[s]))
            state->ideal[s] = rough_ideal_gas(&rig->deck->model.skeletons[s]);
        state->steps[s].is_persistent = run->is_walk_persistent;
        state->steps[s].rotation = run->species_step[s].is_own ? 0.7 : 0.4;
        for (int axis = 0; axis < 3; axis++)
            state->steps[s].translation[axis] =
                (uint32_t)fmin(length / start.box.edge[axis] * 0x1p32, MAX_TRANSLATION_STEP);
    }
    ASSERT_OK(rig->backend->load(rig->engine, chain, &start, state, &error));
    if (chain == 0)
        rig->configuration = start;
    else
        configuration_free(&start);
}

ChainRig rig_create(const Backend *backend, const ChainCase *chain_case, LaunchShape shape) {
    return rig_create_open(backend, &(OpenCase){.chain = *chain_case}, shape);
}

ChainRig rig_create_open(const Backend *backend, const OpenCase *open, LaunchShape shape) {
    const ChainCase *chain_case = &open->chain;
    Error error;
    ChainRig rig = {.backend = backend,
                    .deck = resolved(chain_case->deck, chain_case->settings, 0)};
    int chains = chain_case->chains ? chain_case->chains : 1;
    rig.setup = (EngineSetup){.model = &rig.deck->model,
                              .reshaping = rig.deck->reshaping,
                              .observe = rig.deck->observe,
                              .chain_count = chains,
                              .transfers = open->transfers,
                              .volume_moves =
                                  open->transfers.shares_volume ? 2 : rig.deck->run.volume_moves,
                              .volume_axes = rig.deck->run.volume_axes,
                              .shortest_width = deck_shortest_width(rig.deck),
                              .ladder_length = chain_case->is_ladder ? chains : 0,
                              .exchange_every = 2,
                              .threads = chains < 16 ? 2 : 16,
                              .shape = shape};
    for (int s = 0; s < rig.deck->model.species_count; s++)
        rig.setup.counts[s] = (uint32_t)rig.deck->counts[s];
    /* No deck inserts a lone ion, but the known digests of 0.1.0 do. */
    if (rig.setup.observe.widom_skipped + 1 == 1u << rig.deck->model.species_count)
        rig.setup.observe.widom_skipped = 0;
    if (open->widom) {
        rig.setup.observe.widom = open->widom;
        rig.setup.observe.widom_skipped = 0;
    }
    rig.engine = backend->create(&rig.setup, &error);
    ASSERT_OK(rig.engine);
    rig.states = calloc((size_t)chains, sizeof *rig.states);
    for (int chain = 0; chain < chains; chain++)
        load_chain(&rig, chain, open);
    return rig;
}

void rig_free(ChainRig *rig) {
    rig->backend->destroy(rig->engine);
    configuration_free(&rig->configuration);
    free(rig->states);
    deck_free(rig->deck);
}

static void mix(uint64_t *hash, const void *bytes, size_t size) {
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

/* Field by field, so that the known digests outlive a change to the structures. */
#define MIX_FIELD(hash, field) mix(hash, &(field), sizeof(field))

static uint64_t sample_hash(const Sample *sample, const EngineSetup *setup, uint64_t chain) {
    const Model *model = setup->model;
    uint64_t hash = chain;
    if (setup->transfers.sweeps)
        MIX_FIELD(&hash, sample->counts);
    else
        ck_assert_mem_eq(sample->counts, setup->counts, sizeof sample->counts);
    MIX_FIELD(&hash, sample->sweep);
    mix(&hash, sample->box.edge, 3 * sizeof(double));
    MIX_FIELD(&hash, sample->energy);
    mix(&hash, sample->virial, 3 * sizeof(double));
    mix(&hash, sample->impulsive, 3 * sizeof(double));
    MIX_FIELD(&hash, sample->neighbor_pairs);
    mix(&hash, sample->widom, (size_t)model->species_count * sizeof(double));
    if (model->has_adsorbent)
        MIX_FIELD(&hash, sample->widom_energy);
    if (model_is_flexible(model)) {
        MIX_FIELD(&hash, sample->inner_energy);
        MIX_FIELD(&hash, sample->gyration);
    }
    return hash;
}

static void mix_state(uint64_t *hash, const ChainState *state, const Audit *audit) {
    const MoveKind kinds[] = {MOVE_TRANSLATE, MOVE_ROTATE, MOVE_VOLUME, MOVE_EXCHANGE};
    MIX_FIELD(hash, audit->energy);
    MIX_FIELD(hash, audit->capped);
    MIX_FIELD(hash, audit->overlaps);
    MIX_FIELD(hash, state->steps[0].translation);
    MIX_FIELD(hash, state->steps[0].rotation);
    MIX_FIELD(hash, state->volume_step);
    mix(hash, state->box.edge, 3 * sizeof(double));
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        MoveCount total = moves_total(state, kinds[k], kinds[k]);
        MIX_FIELD(hash, total.tried);
        MIX_FIELD(hash, total.accepted);
    }
    MIX_FIELD(hash, state->round_trips);
    MIX_FIELD(hash, state->heading);
}

static void mix_shape_moves(uint64_t *hash, const ChainState *state) {
    for (MoveKind kind = MOVE_RESHAPE; kind <= MOVE_REGROW; kind++) {
        MoveCount total = moves_total(state, kind, kind);
        ck_assert_msg(total.accepted > 0, "no move of kind %d was accepted", (int)kind);
        MIX_FIELD(hash, total.tried);
        MIX_FIELD(hash, total.accepted);
    }
}

static void trace_end(ChainRig *rig, int chain, ChainTrace *trace) {
    Error error;
    Audit audit;
    const ChainState *state = &rig->states[chain];
    ASSERT_OK(rig->backend->audit(rig->engine, chain, &audit, &error));
    ASSERT_NEAR(audit.drift, 0, 0);
    ck_assert_uint_eq(state->fault, FAULT_NONE);
    ck_assert_uint_gt(moves_total(state, MOVE_TRANSLATE, MOVE_TRANSLATE).accepted, 0);
    mix_state(&trace->states, state, &audit);
    if (model_is_flexible(rig->setup.model))
        mix_shape_moves(&trace->states, state);
    if (rig->setup.transfers.sweeps) {
        ck_assert_uint_gt(moves_total(state, MOVE_TRANSFER, MOVE_TRANSFER).accepted, 0);
        MIX_FIELD(&trace->states, state->counts);
        mix(&trace->states, state->moves, (MOVE_TRANSFER + 1) * sizeof *state->moves);
        MIX_FIELD(&trace->states, state->transitions);
    }

    ASSERT_OK(rig->backend->fetch(rig->engine, chain, &rig->configuration, &error));
    uint64_t digest = configuration_digest(&rig->configuration);
    mix(&trace->configurations, &digest, sizeof digest);

    size_t size = tally_layout(rig->setup.model, &rig->setup.observe).size;
    uint64_t *tallies = calloc(size + 1, sizeof *tallies);
    ASSERT_OK(rig->backend->drain(rig->engine, chain, tallies, &error));
    mix(&trace->tallies, tallies, size * sizeof *tallies);
    free(tallies);
}

ChainTrace trace_chain(const Backend *backend, const ChainCase *chain_case, LaunchShape shape,
                       int span_length) {
    return trace_open_chain(backend, &(OpenCase){.chain = *chain_case}, shape, span_length);
}

ChainTrace trace_open_chain(const Backend *backend, const OpenCase *open, LaunchShape shape,
                            int span_length) {
    const ChainCase *chain_case = &open->chain;
    const uint64_t first = (UINT64_C(1) << 32) - 5, end = first + (uint64_t)chain_case->sweeps;
    Error error;
    ChainRig rig = rig_create_open(backend, open, shape);
    ChainTrace trace = {0};
    Sample *samples = calloc((size_t)rig.setup.chain_count * (end - first), sizeof *samples);
    for (Span span = {first, 0, 3, first}; span.first < end; span.first += span.count) {
        span.count = end - span.first;
        if (span_length && (uint64_t)span_length < span.count)
            span.count = (uint64_t)span_length;
        ASSERT_OK(backend->advance(rig.engine, &span, rig.states, samples, &error));
        /* A sum, since the order of the samples depends on the spans. */
        uint64_t count = span_sample_count(&span);
        for (uint64_t k = 0; k < count * (uint64_t)rig.setup.chain_count; k++)
            trace.samples += sample_hash(&samples[k], &rig.setup, k / count);
    }
    for (int chain = 0; chain < rig.setup.chain_count; chain++)
        trace_end(&rig, chain, &trace);
    free(samples);
    rig_free(&rig);
    return trace;
}

static void assert_same_hash(const char *name, const char *what, uint64_t hash, uint64_t expected) {
    ck_assert_msg(hash == expected, "%s: other %s, with hash 0x%016" PRIx64, name, what, hash);
}

void assert_same_trace(const char *name, ChainTrace trace, ChainTrace expected) {
    assert_same_hash(name, "positions", trace.configurations, expected.configurations);
    assert_same_hash(name, "counters or energies", trace.states, expected.states);
    assert_same_hash(name, "samples", trace.samples, expected.samples);
    assert_same_hash(name, "histograms", trace.tallies, expected.tallies);
}
