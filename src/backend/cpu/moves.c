#include "backend/cpu/moves.h"

#include "backend/cpu/adsorbent.h"
#include "backend/cpu/ewald.h"
#include "backend/cpu/shapes.h"

Change cpu_move_change(Workspace *work, uint32_t molecule, const Body *from, const Body *to,
                       uint32_t moved, Ball ball) {
    workspace_find_others(work, ball, molecule);
    workspace_group(work, false);
    const Change pairs = workspace_change(work, &work->space, from, to, moved);
    if (!work->rules->has_adsorbent)
        return pairs;
    *work->bindings.of_trial = cpu_binding(work, to);
    return change_plus(
        pairs, change_minus(*work->bindings.of_trial, work->bindings.of_molecule[molecule]));
}

static void propose_pose(const Steps *steps, Draw draw, Trial *trial) {
    MoveOutcome *outcome = &trial->outcome;
    outcome->kind = (uint8_t)trial_kind(draw, trial->from.shape->site_count);
    if (outcome->kind == MOVE_ROTATE)
        outcome->orientation = trial_turn(draw, steps, outcome->orientation);
    outcome->centre =
        position_add(outcome->centre, trial_shift(draw, steps, (MoveKind)outcome->kind));
}

bool cpu_trial_propose(CpuBox *box, uint64_t sweep, uint32_t molecule, const DrawBatch *draws,
                       Trial *trial) {
    Workspace *work = box->work;
    const Configuration *configuration = box->configuration;
    const int species = configuration->species[molecule];
    const float allowance = draws->allowance[molecule % TRIAL_BATCH],
                temperature =
                    temperature_in_quanta(&work->rules->potential, box->state->temperature);
    workspace_body(work, molecule, &trial->from);
    const Arm *arms = configuration_arms(configuration, molecule);
    MoveOutcome *outcome = &trial->outcome;
    *outcome = (MoveOutcome){.kind = MOVE_KINDS,
                             .centre = trial->from.centre,
                             .orientation = configuration_orientation(configuration, molecule)};
    ShapeTrial shape = {.moved = ALL_SITES};
    if (arms && cpu_propose_shape(work, box->state, sweep, molecule, &shape, trial->arms)) {
        arms = trial->arms;
        outcome->kind = (uint8_t)shape.kind;
        trial->threshold = biased_threshold(temperature, allowance, shape.log_bias);
    } else if (arms && sweep_regrows(&work->rules->reshaping, sweep)) {
        return false;
    } else {
        const Steps *steps = &box->state->steps[species];
        propose_pose(steps,
                     persistent_draw(draws->draw[molecule % TRIAL_BATCH], steps, box->state->stream,
                                     sweep, molecule, outcome->centre.at[0]),
                     trial);
        trial->threshold = move_threshold(temperature, allowance);
    }
    workspace_place(work, species, outcome->centre, outcome->orientation, arms, &trial->to);
    trial->moved = shape.moved;
    trial->ball = cpu_ball_of_move(work, &trial->from, &trial->to);
    trial->change = shape.inner;
    return true;
}

void cpu_trial_sum(Workspace *work, uint32_t molecule, Share *waves, Trial *trial) {
    trial->change =
        change_plus(trial->change, cpu_move_change(work, molecule, &trial->from, &trial->to,
                                                   trial->moved, trial->ball));
    if (work->rules->has_adsorbent)
        trial->outcome.binding = *work->bindings.of_trial;
    trial->waves = waves;
    cpu_ewald_fill_row(work, &trial->from, &trial->to, waves);
}

void cpu_trial_couple(Workspace *work, Trial *trial, const Arrival *arrivals, int count) {
    workspace_group_arrivals(work, arrivals, count, true);
    const Change gained =
        workspace_change(work, &work->space, &trial->from, &trial->to, trial->moved);
    workspace_group_arrivals(work, arrivals, count, false);
    const Change lost =
        workspace_change(work, &work->space, &trial->from, &trial->to, trial->moved);
    trial->change = change_plus(trial->change, change_minus(gained, lost));
}

bool cpu_trial_decide(Workspace *work, Trial *trial) {
    const Change change = cpu_ewald_weigh(work, trial->waves, false, trial->change);
    if (!move_is_accepted(change, trial->threshold))
        return false;
    trial->outcome.energy = change.energy;
    cpu_ewald_accept(work, 1);
    return true;
}
