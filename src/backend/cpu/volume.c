#include "backend/cpu/volume.h"

#include "backend/cpu/ewald.h"
#include "chain/inner.h"
#include "chain/transfer.h"

typedef struct {
    VolumeTrial trial;
    Wide energy, overlaps; /* what it changes */
} Scaling;

/* What the other box changes in one molecule's pairs with those in later slots. */
static Change scale_molecule(Workspace *work, uint32_t slot, const Space *scaled, float radius) {
    const Configuration *configuration = work->configuration;
    const uint32_t molecule = work->list.entries[slot].molecule;
    Body before;
    workspace_body(work, molecule, &before);
    Body after;
    workspace_body_in(work, molecule, scaled, &after);
    workspace_find(work, (Ball){before.centre, radius}, slot + 1);
    workspace_group(work, false);
    const Change lost = workspace_insert(work, &before, &work->space);
    workspace_group_in(work, scaled);
    Change change = change_minus(workspace_insert(work, &after, scaled), lost);
    if (configuration->arms)
        change.energy += screening_change(
            work->rules, work->tables, configuration->species[molecule],
            configuration_arms(configuration, molecule), work->space.alpha, scaled->alpha);
    return change;
}

static Scaling scale(const CpuBox *box, VolumeTrial trial) {
    Workspace *work = box->work;
    Member *member = &work->member;
    workspace_sort(work, box->configuration);
    const Space scaled = space_of(work->rules, &box->state->ewald, trial.box);
    const float radius = radius_in_both(work->rules, &work->space, &scaled);
    struct {
        Wide energy, overlaps;
    } sums;
    do {
        memset(&sums, 0, sizeof sums);
        for (uint32_t slot = member->rank; slot < box->configuration->count; slot += member->size) {
            const Change change = scale_molecule(work, slot, &scaled, radius);
            sums.energy = wide_add(sums.energy, change.energy);
            sums.overlaps = wide_add(sums.overlaps, change.overlaps);
        }
    } while (!member_pool(member, &sums, sizeof sums, add_words));
    return (Scaling){trial, wide_plus(sums.energy, cpu_ewald_stretch(work, trial.box, &scaled)),
                     sums.overlaps};
}

static Surroundings surroundings_of(const CpuBox *box) {
    const ChainState *state = box->state;
    return (Surroundings){state->temperature, state->pressure, box_volume(state->box),
                          box->configuration->count,
                          tail_of_counts(box->work->rules, box->work->tables, state->counts)};
}

static void settle_scaling(CpuBox *box, const Scaling *scaling, bool accepted) {
    if (!count_move(box->state, MOVE_VOLUME, 0, accepted))
        return;
    box->energy = wide_plus(box->energy, scaling->energy);
    cpu_ewald_accept_stretch(box->work);
    box->configuration->box = box->state->box = scaling->trial.box;
    box->state->fault = box_fault(box->work->rules, scaling->trial.box);
}

void cpu_volume_move(CpuBox *box, uint64_t sweep, int number) {
    const ChainState *state = box->state;
    Draw draw = stream_draw(state->stream, sweep, (uint32_t)number, PURPOSE_VOLUME, 0);
    Scaling scaling = scale(
        box, trial_volume(draw, state->volume_step, box->work->rules->volume_axes, state->box));
    settle_scaling(box, &scaling,
                   volume_is_accepted(box->work->rules, surroundings_of(box), &scaling.trial,
                                      scaling.energy, scaling.overlaps));
}

void cpu_shared_volume_move(CpuBox boxes[2], uint64_t sweep, int number) {
    const ChainState *first = boxes[0].state, *second = boxes[1].state;
    Draw draw = stream_draw(first->stream, sweep, (uint32_t)number, PURPOSE_VOLUME, 0);
    Scaling scalings[2];
    double costs[2];
    for (int b = 0; b < 2; b++) {
        scalings[b] = scale(&boxes[b], trial_shared_volume(draw, first->volume_step,
                                                           boxes->work->rules->volume_axes,
                                                           first->box, second->box, b));
        costs[b] = shared_volume_cost(boxes[b].work->rules, surroundings_of(&boxes[b]),
                                      &scalings[b].trial, scalings[b].energy);
    }
    bool accepted = shared_volume_is_accepted(
        draw, costs[0] + costs[1], wide_plus(scalings[0].overlaps, scalings[1].overlaps));
    for (int b = 0; b < 2; b++)
        settle_scaling(&boxes[b], &scalings[b], accepted);
}
