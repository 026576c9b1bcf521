#include "backend/cpu/cycle.h"

#include "backend/cpu/adsorbent.h"
#include "backend/cpu/ewald.h"
#include "backend/cpu/measure.h"
#include "backend/cpu/sweep.h"
#include "backend/cpu/transfers.h"
#include "backend/cpu/volume.h"
#include "backend/exact.h"

enum {
    /* With fewer, too many of the moves that are being summed at once are neighbours. */
    MOLECULES_FOR_A_MEMBER = 128,
    /* Sites to be moved; with fewer, starting a thread costs too much. */
    WORK_FOR_A_MEMBER = 1000,
    MOST_BYTES_OF_COPIES = 1 << 30
};

bool cpu_make_room(Workspace *work, const CpuChain *chain) {
    return workspace_reserve(work, chain->configuration.count) &&
           cpu_bindings_reserve(work, chain->adsorbent, chain->configuration.count);
}

void cpu_begin(Workspace *work, CpuChain *chain) {
    work->sweeps_left = 0;
    work->bindings.adsorbent = chain->adsorbent;
    cpu_ewald_begin(work, &chain->ewald, &chain->configuration);
    cpu_bindings_begin(work, &chain->configuration);
}

void cpu_take_sample(const CpuBox *box, uint64_t done, uint64_t *tallies, Sample *sample) {
    Workspace *work = box->work;
    const ChainState *state = box->state;
    const Model *model = work->setup->model;
    workspace_sort(work, box->configuration);
    rules_pair_steps(work->rules, model, state->temperature, work->steps);
    RawSample raw = cpu_measure(work);
    WeightSum weights[MAX_SPECIES];
    cpu_insert(work, state, done, weights);
    cpu_tally(work, tallies);
    sample_from_raw(work->rules, model, &raw, weights, done, state->temperature, sample);
}

static uint64_t at_most(uint64_t count, uint64_t most) {
    return count < most ? count : most;
}

int cpu_most_members(const EngineSetup *setup, int threads) {
    if (setup->transfers.sweeps || setup->transfers.between_boxes)
        return 1;
    if (setup->shape.threads_per_chain)
        return setup->shape.threads_per_chain;
    uint64_t most = at_most((uint64_t)threads, MOST_MEMBERS);
    most = at_most(most, composition_total(setup->counts) / MOLECULES_FOR_A_MEMBER);
    most = at_most(most, MOST_BYTES_OF_COPIES / workspace_bytes(setup));
    return most > 1 ? (int)most : 1;
}

Team *cpu_team_create(const EngineSetup *setup, const Rules *rules, int most_members) {
    const size_t sweep = cpu_sweep_message_size(rules), sample = cpu_sample_message_size(rules);
    return team_create(most_members, sweep > sample ? sweep : sample, &setup->shape);
}

static bool has_fault(const CpuBox *boxes, int box_count) {
    for (int b = 0; b < box_count; b++)
        if (boxes[b].state->fault)
            return true;
    return false;
}

/* False if memory ran out. */
static bool make_moves(const Rules *rules, CpuBox *boxes, int box_count, uint64_t sweep) {
    for (int b = 0; b < box_count; b++)
        cpu_sweep(&boxes[b], sweep);
    for (int k = 0; k < rules->volume_moves && !has_fault(boxes, box_count); k++) {
        if (rules->transfers.shares_volume)
            cpu_shared_volume_move(boxes, sweep, k);
        for (int b = 0; b < box_count && !rules->transfers.shares_volume; b++)
            cpu_volume_move(&boxes[b], sweep, k);
    }
    for (int k = 0; k < rules->transfers.sweeps && !has_fault(boxes, box_count); k++)
        if (!cpu_transfer_sweep(boxes, sweep, k))
            return false;
    return true;
}

/* `kept` is NULL for a member whose samples only help another's. */
static void take_samples(const Span *span, const Stretch *kept, const CpuBox *boxes, int box_count,
                         uint64_t done) {
    const int64_t index = span_sample_index(span, done);
    for (size_t b = 0; index >= 0 && b < (size_t)box_count; b++) {
        Sample unused;
        cpu_take_sample(
            &boxes[b], done, kept ? kept->tallies + b * boxes->work->rules->tallies.size : NULL,
            kept ? &kept->samples[b * span_sample_count(span) + (uint64_t)index] : &unused);
    }
}

/* What a team does until the stretch ends, or the team breaks up. */
typedef struct {
    Stretch stretch;
    Workspace *workspaces;
    int box_count;
    /* As the stint begins. Members take copies, and only the first writes its own back. */
    CpuChain chains[2];
    ChainState states[2];
    /* As it ends: */
    uint64_t done;
    bool had_memory;
} Stint;

static void run_member(void *context, Member member) {
    Stint *stint = context;
    const Stretch *stretch = &stint->stretch;
    const bool is_first = member.rank == 0, is_in_team = member.team;
    const int box_count = stint->box_count;
    Workspace *work = &stint->workspaces[member.rank];
    ChainState states[2];
    CpuChain chains[2];
    CpuBox boxes[2];
    work->member = member;
    for (int b = 0; b < box_count; b++) {
        states[b] = stint->states[b];
        chains[b] = stint->chains[b];
        if (!is_first)
            chains[b].configuration = work->copy;
        boxes[b] = (CpuBox){&work[b], &chains[b].configuration, &states[b], chains[b].energy};
        cpu_begin(&work[b], &chains[b]);
    }
    uint64_t done = stretch->part.first;
    bool goes_on = true, had_memory = true;
    while (goes_on && done < stretch->part.first + stretch->part.count) {
        had_memory = make_moves(work->rules, boxes, box_count, done++);
        goes_on = had_memory && !has_fault(boxes, box_count);
        if (goes_on)
            take_samples(stretch->span, is_first ? stretch : NULL, boxes, box_count, done);
        goes_on &= !is_in_team || work->member.team;
    }
    work->member = ALONE;
    if (!is_first)
        return;
    for (int b = 0; b < box_count; b++) {
        chains[b].energy = wide_normalize(wide_add(boxes[b].energy, cpu_ewald_carry(&work[b])));
        stretch->chains[b] = chains[b];
        stretch->states[b] = states[b];
    }
    stint->done = done;
    stint->had_memory = had_memory;
}

static bool give_copy(Workspace *work, const CpuChain *chain) {
    const Configuration *original = &chain->configuration;
    Error error;
    return cpu_make_room(work, chain) &&
           (work->copy.position ||
            configuration_create(&work->copy, original->count, work->setup->model, &error)) &&
           configuration_copy(&work->copy, original, &error);
}

static bool prepare(Stint *stint, int size) {
    const Stretch *stretch = &stint->stretch;
    for (int b = 0; b < stint->box_count; b++) {
        stint->chains[b] = stretch->chains[b];
        stint->states[b] = stretch->states[b];
        if (!cpu_make_room(&stint->workspaces[b], &stretch->chains[b]))
            return false;
    }
    for (int rank = 1; rank < size; rank++)
        if (!give_copy(&stint->workspaces[rank], stretch->chains))
            return false;
    return true;
}

bool cpu_run_stretch(Stretch stretch, Workspace *workspaces, Team *team, int most_members) {
    const Rules *rules = workspaces->rules;
    const int box_count = transfers_box_count(&rules->transfers);
    const uint64_t end = stretch.part.first + stretch.part.count;
    while (stretch.part.count > 0 && !stretch.states[0].fault &&
           !stretch.states[box_count - 1].fault) {
        const uint64_t sites = (uint64_t)stretch.chains->configuration.count * rules->most_sites;
        const uint64_t worth = at_most(stretch.part.count, UINT32_MAX) * sites / WORK_FOR_A_MEMBER;
        const int size = team_size(team, worth > 1 ? (int)at_most(worth, most_members) : 1);
        Stint stint = {.stretch = stretch, .workspaces = workspaces, .box_count = box_count};
        if (!prepare(&stint, size))
            return false;
        team_run(team, size, run_member, &stint);
        if (!stint.had_memory)
            return false;
        stretch.part.first = stint.done;
        stretch.part.count = end - stint.done;
    }
    return true;
}
