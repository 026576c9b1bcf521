/* In a team, the members take batches of consecutive moves in turn. Each sums its batch against the
 * chain as far as it knows it. As earlier moves are accepted, it adds what they do to its own, and
 * once all those are decided, it decides its own and posts them. */
#include "backend/cpu/sweep.h"

#include "backend/cpu/ewald.h"

/* What a member posts. With an Ewald sum, the structure factors after its batch follow the arms. */
typedef struct {
    MoveOutcome outcomes[TRIAL_BATCH];
    Arm arms[]; /* [move][most_sites], in a flexible model */
} News;

/* A member's moves that are summed, but not yet decided. */
typedef struct {
    bool is_summed;
    uint32_t first, count;
    Trial trials[TRIAL_BATCH];
    uint32_t middles[3][TRIAL_BATCH + VECTOR_PADDING];
    float radius; /* about those, within which any centre that matters lies */
} Batch;

static size_t waves_offset(const Rules *rules) {
    return sizeof(News) + TRIAL_BATCH * (size_t)rules->most_sites * sizeof(Arm);
}

size_t cpu_sweep_message_size(const Rules *rules) {
    return waves_offset(rules) + (rules->has_waves ? sizeof(WaveNews) : 0);
}

static uint32_t moves_from(const CpuBox *box, uint32_t first) {
    const uint32_t left = box->configuration->count > first ? box->configuration->count - first : 0;
    return left < TRIAL_BATCH ? left : TRIAL_BATCH;
}

static void sum_batch(CpuBox *box, uint64_t sweep, uint32_t first, Batch *batch) {
    Workspace *work = box->work;
    DrawBatch draws;
    work->loops->draw(box->state->stream, sweep, first, &draws);
    batch->is_summed = true;
    batch->first = first;
    batch->count = moves_from(box, first);
    batch->radius = 0;
    for (uint32_t k = 0; k < batch->count; k++) {
        Trial *trial = &batch->trials[k];
        if (!cpu_trial_sum(box, sweep, first + k, &draws, cpu_ewald_row(work, k), trial))
            continue;
        const Ball ball = cpu_ball_of_move(work, &trial->from, &trial->to);
        for (int axis = 0; axis < 3; axis++)
            batch->middles[axis][k] = ball.centre.at[axis];
        batch->radius = ball.radius > batch->radius ? ball.radius : batch->radius;
    }
}

/* Adds what an earlier, accepted move does to the batch's moves from `first` on. */
static void couple(Workspace *work, Batch *batch, uint32_t first, const Body *from,
                   const Body *to) {
    const Points middles = {
        {batch->middles[0], batch->middles[1], batch->middles[2]}, NULL, batch->count};
    const Ball ball = ball_sweep(work->space.metric, (Ball){from->centre, batch->radius},
                                 position_minus(to->centre, from->centre));
    uint32_t near = work->loops->near(&middles, &work->space, ball) >> first << first;
    for (; near; near &= near - 1) {
        Trial *trial = &batch->trials[__builtin_ctz(near)];
        if (trial->outcome.kind != MOVE_KINDS)
            cpu_trial_couple(work, trial, from, to);
    }
}

static void decide_batch(CpuBox *box, Batch *batch, News *news) {
    Workspace *work = box->work;
    const size_t most_sites = (size_t)work->rules->most_sites;
    for (uint32_t k = 0; k < batch->count; k++) {
        Trial *trial = &batch->trials[k];
        if (trial->outcome.kind != MOVE_KINDS && cpu_trial_decide(box, batch->first + k, trial)) {
            couple(work, batch, k + 1, &trial->from, &trial->to);
            if (move_changes_shape(trial->outcome.kind))
                memcpy(news->arms + k * most_sites, trial->arms, most_sites * sizeof(Arm));
        }
    }
    for (uint32_t k = 0; k < batch->count; k++)
        news->outcomes[k] = batch->trials[k].outcome;
    cpu_ewald_tell(work, (WaveNews *)((char *)news + waves_offset(work->rules)));
    batch->is_summed = false;
}

static void follow(CpuBox *box, uint32_t first, const News *news, Batch *own) {
    Workspace *work = box->work;
    for (uint32_t k = 0; k < moves_from(box, first); k++) {
        const MoveOutcome *outcome = &news->outcomes[k];
        const Arm *arms = news->arms + k * (size_t)work->rules->most_sites;
        if (outcome->is_accepted && own->is_summed) {
            Body from;
            workspace_body(work, first + k, &from);
            cpu_settle(box, first + k, outcome, arms);
            Body to;
            workspace_body(work, first + k, &to);
            couple(work, own, 0, &from, &to);
        } else if (outcome->kind != MOVE_KINDS) {
            cpu_settle(box, first + k, outcome, arms);
        }
    }
}

/* Only the latest structure factors matter, so they are copied only when they are needed. */
static void learn_waves(Workspace *work, const News *latest) {
    if (latest)
        cpu_ewald_learn(work, (const WaveNews *)((const char *)latest + waves_offset(work->rules)));
}

/* Returns how many moves were made, which is fewer than all if the team broke up. */
static uint32_t sweep_in_team(CpuBox *box, uint64_t sweep) {
    Member *member = &box->work->member;
    const uint32_t rank = member->rank, size = member->size;
    const News *latest = NULL;
    Batch own = {0};
    uint32_t first = 0, own_first = rank * TRIAL_BATCH;
    for (uint32_t sender = 0; sender > 0 || first < box->configuration->count;
         first += TRIAL_BATCH) {
        if (!own.is_summed && (sender == rank || !member_can_read(member, sender)))
            sum_batch(box, sweep, own_first, &own);
        if (sender == rank) {
            learn_waves(box->work, latest);
            latest = NULL;
            decide_batch(box, &own, member_outbox(member));
            member_post(member);
            own_first += size * TRIAL_BATCH;
        } else {
            const News *news = member_read(member, sender);
            if (!news)
                break;
            follow(box, first, latest = news, &own);
        }
        sender = (sender + 1) % size;
        member->round += sender == 0;
    }
    learn_waves(box->work, latest);
    return first;
}

static void sweep_alone(CpuBox *box, uint64_t sweep, uint32_t first) {
    Workspace *work = box->work;
    DrawBatch draws;
    for (uint32_t i = first; i < box->configuration->count; i++) {
        if (i % TRIAL_BATCH == 0)
            work->loops->draw(box->state->stream, sweep, i, &draws);
        Trial trial;
        if (cpu_trial_sum(box, sweep, i, &draws, cpu_ewald_row(work, 0), &trial))
            cpu_trial_decide(box, i, &trial);
    }
}

void cpu_sweep(CpuBox *box, uint64_t sweep) {
    Workspace *work = box->work;
    const Steps longest = longest_steps(box->state, work->rules->species_count);
    workspace_sort(work, box->configuration, &longest);
    const uint32_t made = work->member.team ? sweep_in_team(box, sweep) : 0;
    if (!member_has_stopped(&work->member))
        sweep_alone(box, sweep, made);
    box->energy = wide_normalize(box->energy);
}
