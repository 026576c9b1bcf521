/* Ghosts are sorted into the cells with the molecules, and hidden from searches until they are
 * inserted, so that no cell changes during the sweep. */
#include "backend/cpu/transfers.h"

#include "backend/cpu/adsorbent.h"
#include "backend/cpu/ewald.h"
#include "backend/cpu/shapes.h"
#include "chain/transfer.h"

typedef struct {
    Stream stream;
    uint64_t sweep;
    int round;
} Address;

static uint32_t count_trials(const CpuBox *boxes, Address at) {
    const uint32_t count = boxes[0].configuration->count;
    return boxes->work->rules->transfers.between_boxes
               ? count + boxes[1].configuration->count
               : reservoir_trial_count(at.stream, at.sweep, at.round, count);
}

static void copy_molecule(Configuration *to, uint32_t k, const Configuration *from, uint32_t i) {
    to->species[k] = from->species[i];
    to->position[k] = from->position[i];
    if (to->orientation)
        to->orientation[k] = from->orientation[i];
    if (to->arms)
        memcpy(configuration_arms(to, k), configuration_arms(from, i),
               (size_t)to->arm_count * sizeof(Arm));
}

/* Makes trial t the box's next molecule, or a ghost of `species` (-1 for any that is open). */
static void add_trial(Workspace *work, const Configuration *box, uint32_t *next, Address at,
                      uint32_t t, bool is_ghost, int species) {
    const Rules *rules = work->rules;
    Configuration *trials = &work->trials;
    Draw draw = transfer_draw(at.stream, at.sweep, at.round, t);
    work->allowances[t] = (float)trial_allowance(draw);
    work->is_there[t] = !is_ghost;
    if (!is_ghost) {
        if (rules->has_adsorbent)
            work->bindings.of_trial[t] = work->bindings.of_molecule[*next];
        if (trials->arms)
            work->trial_of[*next] = t;
        copy_molecule(trials, t, box, (*next)++);
        return;
    }
    Draw turn = {{0, 0, 0, 0}};
    if (rules->species_count > 1 || trials->orientation)
        turn = ghost_draw(at.stream, at.sweep, at.round, t);
    species = species < 0 ? ghost_species(rules->transfers.species, turn) : species;
    trials->species[t] = (uint8_t)species;
    trials->position[t] = ghost_position(draw);
    if (rules->has_adsorbent)
        trials->position[t] = favoured_place(work->bindings.adsorbent->rules, species, at.stream,
                                             at.sweep, at.round, t, trials->position[t]);
    if (trials->orientation)
        trials->orientation[t] = ghost_orientation(turn, work->tables->shapes[species].site_count);
    if (trials->arms)
        memset(configuration_arms(trials, t), 0, (size_t)trials->arm_count * sizeof(Arm));
}

static void list_trials(CpuBox *boxes, Address at, uint32_t count) {
    uint32_t next[2] = {0, 0}, coins = 0;
    for (uint32_t t = 0; t < count; t++) {
        if (boxes->work->rules->transfers.between_boxes) {
            const Configuration *first = boxes[0].configuration;
            int from = next[0] < first->count && first->label[next[0]] == t ? 0 : 1, to = 1 - from;
            add_trial(boxes[from].work, boxes[from].configuration, &next[from], at, t, false, 0);
            add_trial(boxes[to].work, NULL, NULL, at, t, true, boxes[from].work->trials.species[t]);
            continue;
        }
        if (t % COINS_IN_A_DRAW == 0)
            coins = transfer_coins(at.stream, at.sweep, at.round, t / COINS_IN_A_DRAW);
        add_trial(boxes->work, boxes->configuration, next, at, t, coins >> t % COINS_IN_A_DRAW & 1,
                  -1);
    }
}

/* Grows and retraces the marked trials among the molecules that the sweep begins with. */
static void grow_trials(CpuBox *box, Address at, uint32_t count, Marks marks) {
    Workspace *work = box->work;
    Configuration *trials = &work->trials;
    workspace_sort(work, box->configuration);
    for (uint32_t t = marks.phase; t < count; t += marks.period) {
        const int species = trials->species[t];
        work->shapes[t] = (ShapeTrial){0};
        if (!shape_is_flexible(&work->tables->shapes[species]) ||
            !transfers_move(&work->rules->transfers, species))
            continue;
        if (!work->is_there[t])
            trials->orientation[t] = orientation_identity();
        Grower grower = {
            work,  species, box->state->temperature, trials->position[t], trials->orientation[t],
            marks, t,       work->trial_of};
        work->shapes[t] = cpu_grow_whole(&grower, ghost_draw(at.stream, at.sweep, at.round, t),
                                         work->is_there[t], configuration_arms(trials, t));
        trials->position[t] = grower.centre;
    }
}

static double log_bias_of(const Workspace *work, uint32_t t) {
    return work->shapes ? work->shapes[t].log_bias : 0;
}

/* With all but the molecule itself. */
static Change sum_trial(Workspace *work, uint32_t t, double temperature) {
    Body body;
    workspace_body(work, t, &body);
    Change binding = {0, 0};
    if (work->rules->has_adsorbent) {
        if (!work->is_there[t] && cpu_is_hopeless(work, &body, temperature))
            return (Change){0, HOPELESS_OVERLAPS};
        if (!work->is_there[t])
            work->bindings.of_trial[t] = cpu_binding(work, &body);
        binding = work->bindings.of_trial[t];
    }
    if (work->shapes)
        binding = change_plus(binding, work->shapes[t].inner);
    workspace_show(work, t, false);
    workspace_find(work, workspace_ball(work, &body, work->space.range), 0);
    workspace_show(work, t, work->is_there[t]);
    workspace_group(work, false);
    return cpu_ewald_insert(work, &body, work->is_there[t],
                            change_plus(binding, workspace_insert(work, &body, &work->space)));
}

static Company company_in(const CpuBox *box, uint32_t t) {
    Workspace *work = box->work;
    return company_of(work->rules, work->tables, work->trials.species[t], work->is_there[t],
                      box->state->counts, box->configuration->count,
                      sum_trial(work, t, box->state->temperature));
}

static void flip(CpuBox *box, uint32_t t, Company company) {
    Workspace *work = box->work;
    int sign = work->is_there[t] ? -1 : 1;
    work->is_there[t] = sign > 0;
    workspace_show(work, t, sign > 0);
    box->state->counts[work->trials.species[t]] += (uint32_t)sign;
    box->configuration->count += (uint32_t)sign;
    box->energy = wide_add(box->energy, sign * company.pairs.energy);
    cpu_ewald_accept(work, sign);
}

static void try_reservoir(CpuBox *box, TransferScale scale, uint32_t t) {
    const Workspace *work = box->work;
    ChainState *state = box->state;
    int species = work->trials.species[t];
    bool inserts = !work->is_there[t];
    Company company = company_in(box, t);
    double ln_activity = state->ln_activity[species];
    if (work->rules->has_adsorbent)
        ln_activity = ln_activity_at(work->bindings.adsorbent->rules, species,
                                     work->trials.position[t], ln_activity);
    if (work->shapes)
        ln_activity -= log_bias_of(work, t) + state->ideal[species].ln_weight;
    double log_ratio = reservoir_log_ratio(work->rules, work->tables, scale, ln_activity, species,
                                           inserts, company);
    int step = window_step(state->window, company.others);
    if (step >= 0) {
        Transition *transition = &state->transitions[step][inserts];
        transition->tried++;
        transition->probability =
            wide_normalize(wide_add(transition->probability, transition_probability(log_ratio)));
    }
    if (count_move(state, MOVE_TRANSFER, species,
                   window_allows(state->window, company.others, inserts) &&
                       transfer_is_accepted(log_ratio, work->allowances[t])))
        flip(box, t, company);
}

static void try_crossing(CpuBox boxes[2], const TransferScale scales[2], uint32_t t) {
    const Workspace *work = boxes[0].work;
    int species = work->trials.species[t], from = work->is_there[t] ? 0 : 1, to = 1 - from;
    Company left = company_in(&boxes[from], t), met = company_in(&boxes[to], t);
    double log_ratio =
        crossing_log_ratio(work->tables, species, scales[from], left, scales[to], met) +
        (log_bias_of(boxes[from].work, t) - log_bias_of(boxes[to].work, t));
    if (count_move(boxes[from].state, MOVE_TRANSFER, species,
                   windows_allow(boxes[from].state->window, left.others, boxes[to].state->window,
                                 met.others) &&
                       transfer_is_accepted(log_ratio, work->allowances[t]))) {
        flip(&boxes[from], t, left);
        flip(&boxes[to], t, met);
    }
}

static void keep_molecules(CpuBox *box) {
    const Workspace *work = box->work;
    Configuration *kept = box->configuration;
    for (uint32_t t = 0, i = 0; t < work->trials.count; t++) {
        if (!work->is_there[t])
            continue;
        if (kept->label)
            kept->label[i] = t;
        if (work->rules->has_adsorbent)
            work->bindings.of_molecule[i] = work->bindings.of_trial[t];
        copy_molecule(kept, i++, &work->trials, t);
    }
    box->energy = wide_normalize(box->energy);
    if (kept->count > work->rules->transfers.most_molecules)
        box->state->fault = FAULT_TOO_MANY_MOLECULES;
}

bool cpu_transfer_sweep(CpuBox *boxes, uint64_t sweep, int round) {
    const Rules *rules = boxes->work->rules;
    const int box_count = transfers_box_count(&rules->transfers);
    Address at = {boxes->state->stream, sweep, round};
    uint32_t count = count_trials(boxes, at);
    TransferScale scales[2];
    for (int b = 0; b < box_count; b++)
        if (!workspace_reserve(boxes[b].work, count) ||
            !cpu_bindings_reserve(boxes[b].work, boxes[b].work->bindings.adsorbent, count) ||
            !configuration_reserve(boxes[b].configuration, count, NULL))
            return false;
    list_trials(boxes, at, count);
    const Marks marks = rules->is_flexible
                            ? marks_of_transfers(&rules->transfers, count, sweep, round)
                            : (Marks){1, 0};
    for (int b = 0; b < box_count; b++) {
        Workspace *work = boxes[b].work;
        if (rules->is_flexible)
            grow_trials(&boxes[b], at, count, marks);
        work->trials.count = count;
        work->trials.box = boxes[b].state->box;
        workspace_sort(work, &work->trials);
        for (uint32_t t = 0; t < count; t++)
            workspace_show(work, t, work->is_there[t]);
        scales[b] = transfer_scale(rules, boxes->state->temperature, work->trials.box);
    }
    for (uint32_t t = marks.phase; t < count; t += marks.period) {
        if (!transfers_move(&rules->transfers, boxes->work->trials.species[t]))
            continue;
        if (box_count == 2)
            try_crossing(boxes, scales, t);
        else
            try_reservoir(boxes, scales[0], t);
    }
    for (int b = 0; b < box_count; b++)
        keep_molecules(&boxes[b]);
    return true;
}
