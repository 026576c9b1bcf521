#include "rig.h"

#include "model/units.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdarg.h>
#include <stdlib.h>

Deck *rig_deck(const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    Error error;
    pairmc_deck *source = NULL;
    ASSERT_OK(pairmc_deck_parse(text, NULL, 0, &source, &error) == PAIRMC_OK);
    Deck *deck = deck_resolve(source, DECK_FOR_RUN, 0, &error);
    pairmc_deck_free(source);
    ASSERT_OK(deck);
    return deck;
}

static void load_chain(Rig *rig, int chain, double temperature) {
    const Deck *deck = rig->deck;
    Error error;
    FrameInfo info;
    configuration_free(&rig->configuration);
    ASSERT_OK(deck_build_start(deck, chain, &rig->configuration, &info, &error));
    ChainState *state = &rig->states[chain];
    *state = (ChainState){
        .stream = {deck->run.seed, (uint32_t)chain},
        .temperature = temperature,
        .pressure = deck->run.pressure / pressure_factor(deck->model.units),
        .volume_step = deck->run.volume_step,
        .window = deck_window(deck, chain % deck_part_count(deck)),
        .ewald = deck_ewald(deck, chain % deck_part_count(deck)),
    };
    memcpy(state->ideal, deck->ideal, sizeof state->ideal);
    for (int s = 0; s < deck->model.species_count; s++) {
        state->ln_activity[s] = deck->ln_activity[s];
        state->steps[s].is_persistent = deck->run.is_walk_persistent;
        state->steps[s].rotation = deck->run.rotation_step;
        for (int axis = 0; axis < 3; axis++)
            state->steps[s].translation[axis] = (uint32_t)fmin(
                move_given_step(deck, MOVE_TRANSLATE, s) / deck->box.edge[axis] * 0x1p32,
                MAX_TRANSLATION_STEP);
    }
    ASSERT_OK(rig->backend->load(rig->engine, chain, &rig->configuration, state, &error));
}

void rig_open_ladder(Rig *rig, const Backend *backend, Deck *deck, const double *temperatures,
                     int rungs, uint64_t exchange_every) {
    *rig = (Rig){.backend = backend, .deck = deck};
    rig->setup = (EngineSetup){
        .model = &deck->model,
        .reshaping = deck->reshaping,
        .observe = deck->observe,
        .chain_count = deck->run.replicas * deck_part_count(deck) * rungs,
        .transfers = deck->transfers,
        .volume_moves = deck->run.volume_moves,
        .volume_axes = deck->run.volume_axes,
        .waves = deck_most_waves(deck),
        .shortest_width = deck_shortest_width(deck),
        .ladder_length = exchange_every ? rungs : 0,
        .exchange_every = exchange_every,
        .generator = deck->run.generator[0] ? deck->run.generator : NULL,
        .threads = exchange_every ? 1 : 2, /* threads that meet often stall on a busy machine */
    };
    for (int s = 0; s < deck->model.species_count; s++)
        rig->setup.counts[s] = (uint32_t)deck->counts[s];
    Error error;
    rig->engine = backend->create(&rig->setup, &error);
    ASSERT_OK(rig->engine);
    rig->states = calloc((size_t)rig->setup.chain_count, sizeof *rig->states);
    ck_assert_ptr_nonnull(rig->states);
    for (int c = 0; c < rig->setup.chain_count; c++)
        load_chain(rig, c, temperatures[c % rungs]);
}

void rig_open(Rig *rig, const Backend *backend, Deck *deck) {
    rig_open_ladder(rig, backend, deck, &deck->run.temperature, 1, 0);
}

void rig_close(Rig *rig) {
    rig->backend->destroy(rig->engine);
    configuration_free(&rig->configuration);
    free(rig->samples);
    free(rig->states);
    deck_free(rig->deck);
}

void rig_run(Rig *rig, uint64_t sweeps, uint64_t sample_every) {
    Span span = {rig->sweep, sweeps, sample_every, rig->sweep};
    rig->each = span_sample_count(&span);
    free(rig->samples);
    rig->samples = calloc(rig->each * rig->setup.chain_count + 1, sizeof *rig->samples);
    ck_assert_ptr_nonnull(rig->samples);
    Error error;
    ASSERT_OK(rig->backend->advance(rig->engine, &span, rig->states, rig->samples, &error));
    rig->sweep += sweeps;
}

void rig_run_deck(Rig *rig) {
    rig_run(rig, rig->deck->run.equilibration, 0);
    rig_run(rig, rig->deck->run.production, rig->deck->sample_every);
    for (int c = 0; c < rig->setup.chain_count; c++)
        ck_assert_uint_eq(rig->states[c].fault, FAULT_NONE);
}

const Configuration *rig_fetch(Rig *rig, int chain) {
    Error error;
    ASSERT_OK(rig->backend->fetch(rig->engine, chain, &rig->configuration, &error));
    return &rig->configuration;
}

Audit rig_audit(Rig *rig, int chain) {
    Error error;
    Audit audit;
    ASSERT_OK(rig->backend->audit(rig->engine, chain, &audit, &error));
    return audit;
}

Sample rig_sample_frame(Rig *rig, const Configuration *frame) {
    Error error;
    Sample sample;
    FrameTimes times = {0};
    ASSERT_OK(rig->backend->submit_frame(rig->engine, frame, rig->states, rig->sweep, &error));
    ASSERT_OK(rig->backend->collect_frame(rig->engine, &sample, &times, &error));
    return sample;
}

double sample_volume(const Rig *rig, const ChainState *state, const Sample *sample) {
    (void)rig, (void)state;
    return box_volume(sample->box);
}

double energy_per_molecule(const Rig *rig, const ChainState *state, const Sample *sample) {
    double tail = composition_tail_energy_volume(rig->setup.model, rig->setup.counts);
    return (sample->energy + tail / sample_volume(rig, state, sample)) / rig->configuration.count;
}

double virial_pressure(const Rig *rig, const ChainState *state, const Sample *sample) {
    double volume = box_volume(sample->box);
    double tail = composition_tail_pressure_volume2(rig->setup.model, rig->setup.counts) / volume;
    double virial = (sample->virial[0] + sample->virial[1] + sample->virial[2]) / 3;
    return (rig->configuration.count * state->temperature + virial + tail) / volume;
}

double pressure_with_impulse(const Rig *rig, const ChainState *state, const Sample *sample) {
    double impulse = (sample->impulsive[0] + sample->impulsive[1] + sample->impulsive[2]) / 3;
    return virial_pressure(rig, state, sample) + impulse / box_volume(sample->box);
}

Mean mean_of(const double *values, size_t count) {
    return (Mean){gsl_stats_mean(values, 1, count),
                  gsl_stats_sd(values, 1, count) / sqrt((double)count)};
}

Mean rig_mean_of(const Rig *rig, Measure quantity, int first, int stride) {
    double *means = calloc((size_t)rig->setup.chain_count, sizeof *means);
    ck_assert_ptr_nonnull(means);
    size_t count = 0;
    for (int c = first; c < rig->setup.chain_count; c += stride, count++)
        for (uint64_t k = 0; k < rig->each; k++)
            means[count] += quantity(rig, &rig->states[c], &rig->samples[c * rig->each + k]) /
                            (double)rig->each;
    Mean estimate = mean_of(means, count);
    free(means);
    return estimate;
}

Mean rig_mean(const Rig *rig, Measure quantity) {
    return rig_mean_of(rig, quantity, 0, 1);
}

bool means_agree(Mean a, Mean b) {
    return fabs(a.mean - b.mean) <= 4 * hypot(a.error, b.error);
}

bool looks_uniform(double *values, size_t count) {
    gsl_sort(values, 1, count);
    double limit = sqrt(log(2 / 1e-4) / (2 * (double)count));
    for (size_t k = 0; k < count; k++)
        if (!(fabs(values[k] - ((double)k + 0.5) / (double)count) <= limit))
            return false;
    return true;
}

static struct {
    Backend table;
    const Backend *right;
    double factor;
} too_hot;

/* Engines of the wrong backend are those of the right one, with their number of chains. */
static struct {
    const Engine *engine;
    int chain_count;
} newest;

static Engine *create_too_hot(const EngineSetup *setup, Error *error) {
    Engine *engine = too_hot.right->create(setup, error);
    if (engine)
        engine->backend = &too_hot.table;
    newest.engine = engine;
    newest.chain_count = setup->chain_count;
    return engine;
}

static bool advance_too_hot(Engine *engine, const Span *span, ChainState *states, Sample *samples,
                            Error *error) {
    ck_assert_ptr_eq(engine, newest.engine);
    double temperature = states->temperature;
    for (int c = 0; c < newest.chain_count; c++)
        states[c].temperature = temperature * too_hot.factor;
    bool done = too_hot.right->advance(engine, span, states, samples, error);
    for (int c = 0; c < newest.chain_count; c++)
        states[c].temperature = temperature;
    return done;
}

const Backend *too_hot_backend(const Backend *right, double factor) {
    too_hot.table = *right;
    too_hot.table.create = create_too_hot;
    too_hot.table.advance = advance_too_hot;
    too_hot.right = right;
    too_hot.factor = factor;
    return &too_hot.table;
}
