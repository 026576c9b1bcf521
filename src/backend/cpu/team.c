#include "backend/cpu/team.h"

#include "base/clock.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A member may wait this long, and for half of the time since it began. */
#define GRACE_SECONDS 2e-3
/* After this, the thread that is awaited may need the waiter's core. */
#define SPIN_SECONDS 5e-5
/* A broken team stays halved for this multiple of the time that it had run. */
#define PENALTY 10

enum { LINE = 128 }; /* cores fetch cache lines in pairs */

/* Of each member. One that has read all posts of a round may write its next message at once, while
 * others still read those of that round and of the one before. */
enum { MESSAGES_KEPT = 3 };

typedef struct {
    _Alignas(LINE) atomic_uint_fast64_t posted;
} Counter;

struct Team {
    Counter counters[MOST_MEMBERS];
    atomic_bool is_broken;
    char *messages; /* [member][round % MESSAGES_KEPT] */
    size_t message_size;
    LaunchShape shape;
    int limit;
    double limit_ends;
};

Team *team_create(int most_members, size_t message_size, const LaunchShape *shape) {
    Team *team = aligned_alloc(LINE, sizeof *team);
    if (!team)
        return NULL;
    *team = (Team){.message_size = (message_size + LINE - 1) / LINE * LINE, .shape = *shape};
    team->messages = aligned_alloc(LINE, MESSAGES_KEPT * (size_t)most_members * team->message_size);
    if (team->messages)
        return team;
    free(team);
    return NULL;
}

void team_free(Team *team) {
    if (team)
        free(team->messages);
    free(team);
}

int team_size(const Team *team, int wanted) {
    if (!team)
        return 1;
    if (team->shape.threads_per_chain)
        return team->shape.threads_per_chain;
    return clock_seconds() < team->limit_ends && team->limit < wanted ? team->limit : wanted;
}

typedef struct {
    pthread_t thread;
    void (*job)(void *context, Member member);
    void *context;
    Member member;
} Helper;

static void *help(void *argument) {
    const Helper *helper = argument;
    helper->job(helper->context, helper->member);
    return NULL;
}

void team_run(Team *team, int size, void (*job)(void *context, Member member), void *context) {
    if (size == 1) {
        job(context, ALONE);
        return;
    }
    const Member first = {.team = team, .size = (uint32_t)size, .began = clock_seconds()};
    team->is_broken = false;
    for (int rank = 0; rank < size; rank++)
        team->counters[rank].posted = 0;
    Helper helpers[MOST_MEMBERS];
    int started = 1;
    for (; started < size; started++) {
        Helper *helper = &helpers[started];
        *helper = (Helper){.job = job, .context = context, .member = first};
        helper->member.rank = (uint32_t)started;
        if (pthread_create(&helper->thread, NULL, help, helper) != 0) {
            team->is_broken = true;
            break;
        }
    }
    job(context, first);
    for (int rank = 1; rank < started; rank++)
        pthread_join(helpers[rank].thread, NULL);
    if (team->is_broken) {
        const double now = clock_seconds();
        team->limit = size / 2;
        team->limit_ends = fmax(team->limit_ends, now) + PENALTY * (now - first.began);
    }
}

static char *message_of(const Member *member, uint32_t sender) {
    return member->team->messages +
           (MESSAGES_KEPT * (size_t)sender + member->round % MESSAGES_KEPT) *
               member->team->message_size;
}

void *member_outbox(const Member *member) {
    return message_of(member, member->rank);
}

void member_post(const Member *member) {
    atomic_store_explicit(&member->team->counters[member->rank].posted, member->round + 1,
                          memory_order_release);
}

bool member_can_read(const Member *member, uint32_t sender) {
    return atomic_load_explicit(&member->team->counters[sender].posted, memory_order_acquire) >
           member->round;
}

static bool wait_for(Member *member, uint32_t sender) {
    const Team *team = member->team;
    const double began = clock_seconds();
    double now = began;
    while (!member_can_read(member, sender)) {
        const bool is_too_long =
            member->waited + (now - began) > GRACE_SECONDS + (now - member->began) / 2;
        if (team->is_broken || (is_too_long && !team->shape.threads_per_chain))
            return false;
        if (now - began > SPIN_SECONDS)
            sched_yield();
        now = clock_seconds();
    }
    member->waited += now - began;
    return true;
}

const void *member_read(Member *member, uint32_t sender) {
    const int most_rounds = member->team->shape.rounds_together;
    if ((!most_rounds || member->round < (uint64_t)most_rounds) &&
        (member_can_read(member, sender) || wait_for(member, sender)))
        return message_of(member, sender);
    member->team->is_broken = true;
    *member = (Member){.rank = member->rank ? UINT32_MAX : 0, .size = 1};
    return NULL;
}

void add_words(void *sums, const void *terms, size_t size) {
    for (size_t k = 0; k < size / sizeof(uint64_t); k++)
        ((uint64_t *)sums)[k] += ((const uint64_t *)terms)[k];
}

bool member_pool(Member *member, void *sums, size_t size, Adder *add) {
    if (!member->team)
        return true;
    memcpy(member_outbox(member), sums, size);
    member_post(member);
    for (uint32_t sender = 0; sender < member->size; sender++) {
        if (sender == member->rank)
            continue;
        const void *terms = member_read(member, sender);
        if (!terms)
            return false;
        add(sums, terms, size);
    }
    member->round++;
    return true;
}
