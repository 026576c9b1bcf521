#include "backend/gsl/moves.h"

#include "backend/gsl/shapes.h"
#include "chain/ladder.h"
#include "chain/trial.h"

#include <stdlib.h>

bool reference_chain_create(ReferenceChain *chain, const ReferencePhysics *physics,
                            const EngineSetup *setup, Error *error) {
    size_t tally_count = tally_layout(setup->model, &setup->observe).size;
    *chain = (ReferenceChain){.tallies = calloc(tally_count + 1, sizeof *chain->tallies)};
    return (chain->tallies || fail_memory(error)) &&
           reference_random_create(&chain->random, setup->generator, error) &&
           reference_system_create(&chain->system, physics, error) &&
           configuration_create(&chain->passed, 0, physics->model, error) &&
           (!setup->transfers.between_boxes || configuration_label(&chain->passed, 0, error));
}

void reference_chain_free(ReferenceChain *chain) {
    reference_system_free(&chain->system);
    reference_random_free(&chain->random);
    configuration_free(&chain->passed);
    free(chain->tallies);
}

bool reference_chain_load(ReferenceChain *chain, const Configuration *configuration,
                          ChainState *state, Error *error) {
    if (!reference_system_choose(&chain->system, &state->ewald, state->adsorbent, error) ||
        !reference_system_place(&chain->system, configuration, error))
        return false;
    chain->system.total = reference_total(&chain->system);
    state->box = configuration->box;
    configuration_count_species(configuration, state->counts);
    return true;
}

MoveKind reference_propose(const ReferenceSystem *system, uint32_t i, Draw draw, const Steps *steps,
                           ReferenceBody *trial) {
    const Configuration *now = &system->configuration;
    int species = now->species[i];
    Position position = now->position[i];
    Orientation orientation = configuration_orientation(now, i);
    MoveKind kind = trial_kind(draw, system->physics->model->species[species].site_count);
    if (kind == MOVE_ROTATE)
        orientation = trial_turn(draw, steps, orientation);
    position = position_add(position, trial_shift(draw, steps, kind));
    reference_body(system->physics, species, position, orientation, configuration_arms(now, i),
                   trial);
    return kind;
}

MoveKind reference_propose_any(const ReferenceSystem *system, const Reshaping *reshaping,
                               const ChainState *state, uint64_t sweep, uint32_t i, Draw draw,
                               Draw shape, ReferenceBody *trial) {
    const Configuration *now = &system->configuration;
    const int species = now->species[i];
    const Steps *steps = &state->steps[species];
    const MoveKind kind =
        now->arms ? shape_move_kind(reshaping, &system->physics->model->skeletons[species], sweep,
                                    now->count, i, shape)
                  : MOVE_KINDS;
    if (kind != MOVE_KINDS)
        reference_reshape(system, state->temperature, reshaping->growth_trials, kind, shape, i,
                          trial);
    else if (!now->arms || !sweep_regrows(reshaping, sweep))
        return reference_propose(
            system, i,
            persistent_draw(draw, steps, state->stream, sweep, i, now->position[i].at[0]), steps,
            trial);
    return kind;
}

bool reference_accepts(Interaction change, double temperature, Draw draw) {
    return change.overlaps <= 0 && word_to_unit(draw.word[3]) < exp(-change.energy / temperature);
}

void reference_sweep(ReferenceChain *chain, const EngineSetup *setup, ChainState *state,
                     uint64_t sweep) {
    ReferenceSystem *system = &chain->system;
    for (uint32_t i = 0; i < system->configuration.count; i++) {
        Draw draw = reference_draw(&chain->random, state->stream, sweep, i, PURPOSE_MOVE, 0);
        ReferenceBody trial;
        int species = system->configuration.species[i];
        Draw shape = system->configuration.arms
                         ? reference_draw(&chain->random, state->stream, sweep, i, PURPOSE_SHAPE, 0)
                         : draw;
        MoveKind kind =
            reference_propose_any(system, &setup->reshaping, state, sweep, i, draw, shape, &trial);
        if (kind == MOVE_KINDS)
            continue;
        Interaction change = reference_change(system, i, &trial);
        if (count_move(state, kind, species,
                       reference_accepts(reference_biased(change, &trial, state->temperature),
                                         state->temperature, draw)))
            reference_commit(system, i, &trial, change);
    }
    reference_system_refresh(system); /* so that a checkpoint need not hold the waves */
}

/* What the Boltzmann factor holds besides the energy of the system. */
static double volume_terms(const EngineSetup *setup, const ChainState *state, Box box) {
    double volume = box_volume(box);
    double tail = composition_tail_energy_volume(setup->model, state->counts) / volume;
    bool has_pressure = setup->volume_moves && !setup->transfers.shares_volume;
    return has_pressure ? tail + state->pressure * volume : tail;
}

static int scaled_boxes(const EngineSetup *setup) {
    return setup->transfers.shares_volume ? 2 : 1;
}

ReferenceScaling reference_try_volume(ReferenceChain *chains, const EngineSetup *setup,
                                      const ChainState *states, uint64_t sweep, int number) {
    Draw draw =
        reference_draw(&chains->random, states->stream, sweep, (uint32_t)number, PURPOSE_VOLUME, 0);
    ReferenceScaling scaling = {.draw = draw};
    for (int b = 0; b < scaled_boxes(setup); b++) {
        ReferenceSystem *system = &chains[b].system;
        const ChainState *state = &states[b];
        VolumeTrial trial =
            setup->transfers.shares_volume
                ? trial_shared_volume(draw, states->volume_step, setup->volume_axes, states[0].box,
                                      states[1].box, b)
                : trial_volume(draw, state->volume_step, setup->volume_axes, state->box);
        reference_system_resize(system, trial.box);
        Interaction fresh = scaling.fresh[b] = reference_total(system);
        scaling.change.energy +=
            fresh.energy - system->total.energy + volume_terms(setup, state, trial.box) -
            volume_terms(setup, state, state->box) -
            (system->configuration.count + 1.0) * state->temperature * trial.log_change;
        scaling.change.overlaps += fresh.overlaps - system->total.overlaps;
    }
    return scaling;
}

static Fault fault_of(const EngineSetup *setup, Box box) {
    if (box_shortest_width(box) < setup->shortest_width)
        return FAULT_BOX_TOO_SMALL;
    double longest = box_longest_width(box);
    return longest > MAX_EDGE_IN_SIGMA * model_largest_sigma(setup->model) ? FAULT_BOX_TOO_LARGE
                                                                           : FAULT_NONE;
}

void reference_settle_volume(ReferenceChain *chains, const EngineSetup *setup, ChainState *states,
                             const ReferenceScaling *scaling, bool is_accepted) {
    for (int b = 0; b < scaled_boxes(setup); b++) {
        ReferenceSystem *system = &chains[b].system;
        if (count_move(&states[b], MOVE_VOLUME, 0, is_accepted)) {
            system->total = scaling->fresh[b];
            states[b].box = system->configuration.box;
            states[b].fault = fault_of(setup, states[b].box);
        } else {
            reference_system_resize(system, states[b].box);
        }
    }
}

void reference_volume_move(ReferenceChain *chains, const EngineSetup *setup, ChainState *states,
                           uint64_t sweep, int number) {
    for (int b = 0; b < transfers_box_count(&setup->transfers); b += scaled_boxes(setup)) {
        ReferenceScaling scaling =
            reference_try_volume(chains + b, setup, states + b, sweep, number);
        reference_settle_volume(
            chains + b, setup, states + b, &scaling,
            reference_accepts(scaling.change, states[b].temperature, scaling.draw));
    }
}

static void try_exchange(ReferenceChain pair[2], const EngineSetup *setup, ChainState states[2],
                         uint64_t done) {
    double enthalpy[2];
    for (int k = 0; k < 2; k++)
        enthalpy[k] = pair[k].system.total.energy + volume_terms(setup, &states[k], states[k].box);
    double coldness_gap = 1 / states[0].temperature - 1 / states[1].temperature;
    Interaction reduced_change = {.energy = coldness_gap * (enthalpy[1] - enthalpy[0])};
    Draw draw = reference_draw(&pair[0].random, states[0].stream, done, 0, PURPOSE_EXCHANGE, 0);
    if (count_move(&states[0], MOVE_EXCHANGE, 0, reference_accepts(reduced_change, 1, draw))) {
        ReferenceSystem lower = pair[0].system;
        pair[0].system = pair[1].system;
        pair[1].system = lower;
        ladder_swap_states(&states[0], &states[1]);
    }
}

void reference_exchanges(ReferenceChain *chains, const EngineSetup *setup, ChainState *states,
                         uint64_t done) {
    int length = setup->ladder_length;
    for (int rung = 0; rung < length; rung++)
        if (states[rung].fault)
            return;
    for (int rung = ladder_first_rung(done, setup->exchange_every); rung + 1 < length; rung += 2)
        try_exchange(chains + rung, setup, states + rung, done);
    ladder_mark_ends(&states[0], &states[length - 1]);
}
