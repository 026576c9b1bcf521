/* In a team, the members take batches of consecutive moves in turn. Each sums its batch against the
 * chain as far as it knows it, and notes the earlier moves that are then accepted nearby. Once all
 * those are decided, it corrects its sums for them, decides its own moves and posts them.
 *
 * The whole team waits for that post. So a member corrects what it can while it is idle, and brings
 * its copy of the chain up to date only afterwards. */
#include "backend/cpu/sweep.h"

#include "backend/cpu/ewald.h"

#include <stddef.h>

enum { MOST_NOTED = 32 };

/* What a member posts. From `centres` on, the arrays hold only the accepted moves, and only what
 * the model has, so that few cache lines pass between cores. */
typedef struct {
    int64_t energy;
    uint32_t accepted; /* a bit for each move */
    uint8_t kinds[TRIAL_BATCH];
    Position centres[TRIAL_BATCH];
    Orientation orientations[TRIAL_BATCH];
    Change bindings[TRIAL_BATCH];
    Position sites[TRIAL_BATCH * MAX_SITES]; /* [move][most_sites] */
    Arm arms[TRIAL_BATCH * MAX_SITES];       /* likewise */
    WaveNews waves;                          /* after the batch */
} News;

/* A member's moves that are summed, but not yet decided. */
typedef struct {
    bool is_summed;
    uint32_t first, count;
    Trial trials[TRIAL_BATCH];
    uint32_t middles[3][TRIAL_BATCH];
    float radius;               /* about those, within which any centre that matters lies */
    uint32_t tried;             /* a bit for each move that the sweep does not pass by */
    uint32_t near[TRIAL_BATCH]; /* for each move, those that it can affect */
    /* For each trial, the moves that its sum does not hold yet. */
    Arrival noted[TRIAL_BATCH][MOST_NOTED];
    int noted_count[TRIAL_BATCH];
    uint32_t outdated; /* a bit for each that has any */
} Batch;

/* News that a member has read, but that its copy of the chain does not show yet. */
typedef struct {
    uint32_t first; /* of the moves in the oldest */
    int count;
    const News *news[MOST_MEMBERS];
} HeldNews;

size_t cpu_sweep_message_size(const Rules *rules) {
    return rules->has_waves ? sizeof(News) : offsetof(News, waves);
}

/* Smaller batches leave fewer moves to correct for, which is dear with molecules. But they take
 * more messages, which are dear with waves. */
static uint32_t batch_size(const Rules *rules) {
    return rules->most_sites > 1 && !rules->has_waves ? TRIAL_BATCH / 2 : TRIAL_BATCH;
}

static uint32_t moves_from(const CpuBox *box, uint32_t first) {
    const uint32_t left = box->configuration->count > first ? box->configuration->count - first : 0,
                   most = batch_size(box->work->rules);
    return left < most ? left : most;
}

static void write_arrival(const Workspace *work, News *news, int n, const Trial *trial) {
    const size_t first_site = (size_t)n * (size_t)work->rules->most_sites,
                 site_count = (size_t)trial->to.shape->site_count;
    news->centres[n] = trial->outcome.centre;
    if (work->rules->has_adsorbent)
        news->bindings[n] = trial->outcome.binding;
    if (!work->sites)
        return;
    news->orientations[n] = trial->outcome.orientation;
    memcpy(news->sites + first_site, trial->to.site, site_count * sizeof(Position));
    if (move_changes_shape(trial->outcome.kind))
        memcpy(news->arms + first_site, trial->arms, site_count * sizeof(Arm));
}

/* Of move k of the batch from `first` on, which is its nth accepted one. */
static Arrival read_arrival(const Workspace *work, const News *news, uint32_t first, uint32_t k,
                            int n) {
    const size_t first_site = (size_t)n * (size_t)work->rules->most_sites;
    return (Arrival){first + k,
                     &news->centres[n],
                     work->sites ? news->sites + first_site : &news->centres[n],
                     &news->orientations[n],
                     move_changes_shape(news->kinds[k]) ? news->arms + first_site : NULL,
                     &news->bindings[n]};
}

static void apply_news(CpuBox *box, HeldNews *held) {
    for (int item = 0; item < held->count; item++, held->first += batch_size(box->work->rules)) {
        const News *news = held->news[item];
        const uint32_t first = held->first;
        for (uint32_t k = 0, count = moves_from(box, first); k < count; k++)
            if (news->kinds[k] != MOVE_KINDS)
                count_move(box->state, (MoveKind)news->kinds[k],
                           box->configuration->species[first + k], news->accepted >> k & 1);
        box->energy = wide_add(box->energy, news->energy);
        int n = 0;
        for (uint32_t left = news->accepted; left; left &= left - 1) {
            const Arrival arrival =
                read_arrival(box->work, news, first, (uint32_t)__builtin_ctz(left), n++);
            workspace_commit(box->work, &arrival);
        }
    }
    held->count = 0;
}

static void find_near(const Workspace *work, Batch *batch, const Position *from, const Position *to,
                      int count, uint32_t *near) {
    const Points middles = {.at = {batch->middles[0], batch->middles[1], batch->middles[2]}};
    work->loops->near(&middles, &work->space, batch->radius, from, to, count, near);
}

/* Returns a bit for each move that the sweep does not pass by. Proposals do not depend on each
 * other, so a core overlaps them if they are made together. */
static uint32_t propose(CpuBox *box, uint64_t sweep, uint32_t first, uint32_t count,
                        Trial *trials) {
    DrawBatch draws;
    uint32_t tried = 0;
    box->work->loops->draw(box->state->stream, sweep, first - first % TRIAL_BATCH, &draws);
    for (uint32_t k = 0; k < count; k++)
        tried |= (uint32_t)cpu_trial_propose(box, sweep, first + k, &draws, &trials[k]) << k;
    return tried;
}

static void sum_batch(CpuBox *box, uint64_t sweep, uint32_t first, Batch *batch) {
    Workspace *work = box->work;
    Position from[TRIAL_BATCH], to[TRIAL_BATCH];
    batch->is_summed = true;
    batch->first = first;
    batch->count = moves_from(box, first);
    batch->radius = 0;
    batch->tried = propose(box, sweep, first, batch->count, batch->trials);
    for (uint32_t k = 0; k < batch->count; k++) {
        Trial *trial = &batch->trials[k];
        from[k] = trial->from.centre;
        to[k] = trial->outcome.centre;
        if (!(batch->tried >> k & 1))
            continue;
        cpu_trial_sum(work, first + k, cpu_ewald_row(work, k), trial);
        for (int axis = 0; axis < 3; axis++)
            batch->middles[axis][k] = trial->ball.centre.at[axis];
        batch->radius = trial->ball.radius > batch->radius ? trial->ball.radius : batch->radius;
    }
    find_near(work, batch, from, to, (int)batch->count, batch->near);
}

static void correct(Workspace *work, Batch *batch, int k) {
    cpu_trial_couple(work, &batch->trials[k], batch->noted[k], batch->noted_count[k]);
    batch->noted_count[k] = 0;
    batch->outdated &= ~(1u << k);
}

/* Notes an accepted move for the batch's moves that have a bit in `near`. */
static void note(Workspace *work, Batch *batch, uint32_t near, Arrival arrival) {
    batch->outdated |= near;
    for (; near; near &= near - 1) {
        const int k = __builtin_ctz(near);
        batch->noted[k][batch->noted_count[k]++] = arrival;
        if (batch->noted_count[k] == MOST_NOTED)
            correct(work, batch, k);
    }
}

static void note_news(Workspace *work, Batch *batch, uint32_t first, const News *news) {
    uint32_t moves[TRIAL_BATCH], near[TRIAL_BATCH];
    Position from[TRIAL_BATCH];
    int count = 0;
    for (uint32_t left = news->accepted; left; left &= left - 1, count++) {
        moves[count] = (uint32_t)__builtin_ctz(left);
        from[count] = work->configuration->position[first + moves[count]];
    }
    find_near(work, batch, from, news->centres, count, near);
    for (int n = 0; n < count; n++)
        if (near[n] & batch->tried)
            note(work, batch, near[n] & batch->tried, read_arrival(work, news, first, moves[n], n));
}

static void decide_batch(Workspace *work, Batch *batch, News *news) {
    int64_t energy = 0;
    uint32_t accepted = 0;
    int n = 0;
    for (uint32_t k = 0; k < batch->count; k++) {
        Trial *trial = &batch->trials[k];
        news->kinds[k] = trial->outcome.kind;
        if (batch->outdated >> k & 1)
            correct(work, batch, (int)k);
        if (!(batch->tried >> k & 1) || !cpu_trial_decide(work, trial))
            continue;
        energy += trial->outcome.energy;
        accepted |= 1u << k;
        write_arrival(work, news, n++, trial);
        note(work, batch, (batch->near[k] & batch->tried) >> (k + 1) << (k + 1),
             cpu_trial_arrival(batch->first + k, trial));
    }
    news->energy = energy;
    news->accepted = accepted;
    cpu_ewald_tell(work, &news->waves);
    batch->is_summed = false;
}

/* Only the latest structure factors matter, so they are copied only when they are needed. */
static void learn_waves(Workspace *work, const News *latest) {
    if (latest)
        cpu_ewald_learn(work, &latest->waves);
}

/* Returns how many moves were made, which is fewer than all if the team broke up. */
static uint32_t sweep_in_team(CpuBox *box, uint64_t sweep) {
    Workspace *work = box->work;
    Member *member = &work->member;
    const uint32_t rank = member->rank, size = member->size, stride = batch_size(work->rules);
    const News *latest = NULL;
    Batch own = {0};
    HeldNews held = {0};
    uint32_t first = 0, own_first = rank * stride;
    for (uint32_t sender = 0; sender > 0 || first < box->configuration->count; first += stride) {
        if (!own.is_summed && (sender == rank || !member_can_read(member, sender)))
            sum_batch(box, sweep, own_first, &own);
        if (sender == rank) {
            News *news = member_outbox(member);
            learn_waves(work, latest);
            latest = NULL;
            decide_batch(work, &own, news);
            member_post(member);
            held.news[held.count++] = news;
            own_first += size * stride;
        } else {
            while (own.outdated && !member_can_read(member, sender))
                correct(work, &own, __builtin_ctz(own.outdated));
            const News *news = member_read(member, sender);
            if (!news)
                break;
            held.news[held.count++] = latest = news;
            if (own.is_summed)
                note_news(work, &own, first, news);
        }
        if (!own.is_summed)
            apply_news(box, &held);
        sender = sender + 1 < size ? sender + 1 : 0;
        member->round += sender == 0;
    }
    apply_news(box, &held);
    learn_waves(work, latest);
    return first;
}

static void make_move(CpuBox *box, uint32_t molecule, Trial *trial) {
    Workspace *work = box->work;
    cpu_trial_sum(work, molecule, cpu_ewald_row(work, 0), trial);
    if (!count_move(box->state, (MoveKind)trial->outcome.kind,
                    box->configuration->species[molecule], cpu_trial_decide(work, trial)))
        return;
    const Arrival arrival = cpu_trial_arrival(molecule, trial);
    workspace_commit(work, &arrival);
    box->energy = wide_add(box->energy, trial->outcome.energy);
}

static void sweep_alone(CpuBox *box, uint64_t sweep, uint32_t first) {
    Trial trials[TRIAL_BATCH];
    for (uint32_t count; (count = moves_from(box, first)) > 0; first += count) {
        const uint32_t tried = propose(box, sweep, first, count, trials);
        for (uint32_t k = 0; k < count; k++)
            if (tried >> k & 1)
                make_move(box, first + k, &trials[k]);
    }
}

void cpu_sweep(CpuBox *box, uint64_t sweep) {
    Workspace *work = box->work;
    const Steps longest = longest_steps(box->state, work->rules->species_count);
    workspace_begin_sweep(work, box->configuration, &longest);
    const uint32_t made = work->member.team ? sweep_in_team(box, sweep) : 0;
    if (!member_has_stopped(&work->member))
        sweep_alone(box, sweep, made);
    box->energy = wide_normalize(box->energy);
}
