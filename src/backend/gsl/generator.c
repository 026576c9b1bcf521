#include "backend/gsl/generator.h"

#include "backend/gsl/random.h"

#include <stdlib.h>

/* Bounds the time. A generator with too few seeds repeats itself long before this many chains. */
enum { MOST_CHAINS_CHECKED = 1 << 17 };

typedef struct {
    Draw draw;
    uint32_t stream, chain;
} FirstDraw;

static int compare_draws(const void *left, const void *right) {
    const FirstDraw *a = left, *b = right;
    int order = memcmp(&a->draw, &b->draw, sizeof a->draw);
    if (order == 0)
        order = (int)a->stream - (int)b->stream;
    return order ? order : (int)a->chain - (int)b->chain;
}

/* Returns how many there are. */
static size_t make_first_draws(const Deck *deck, ReferenceRandom *random, FirstDraw *draws) {
    const RunSettings *run = &deck->run;
    uint32_t end = run->stream + (uint32_t)(deck->scan.state_count ? deck->scan.state_count : 1);
    size_t count = 0;
    for (uint32_t stream = 0; stream < end; stream++) {
        uint32_t chains =
            stream < run->stream ? 1 : (uint32_t)(run->replicas * deck_part_count(deck));
        for (uint32_t chain = 0; chain < chains && count < MOST_CHAINS_CHECKED; chain++) {
            Stream own = {run->seed, (stream << 16) + chain};
            random->seeded = false;
            Draw draw = reference_draw(random, own, deck->first_sweep, 0, PURPOSE_MOVE, 0);
            draws[count++] = (FirstDraw){draw, stream, chain};
        }
    }
    return count;
}

static bool check_distinct(const Deck *deck, FirstDraw *draws, size_t count, Error *error) {
    const RunSettings *run = &deck->run;
    const uint32_t parts = (uint32_t)deck_part_count(deck);
    qsort(draws, count, sizeof *draws, compare_draws);
    for (size_t k = 1; k < count; k++) {
        const FirstDraw *a = &draws[k - 1], *b = &draws[k];
        if (b->stream >= run->stream && memcmp(&a->draw, &b->draw, sizeof a->draw) == 0)
            return fail_input(error,
                              "run.generator = %s has too few seeds: replica %u of stream %u would "
                              "take the same random numbers as replica %u of stream %u; use "
                              "mt19937, ranlxd2 or taus2",
                              run->generator, b->chain / parts, b->stream, a->chain / parts,
                              a->stream);
    }
    return true;
}

bool generator_check(const Deck *deck, Error *error) {
    if (!deck->run.generator[0])
        return true;
    if (deck->run.is_walk_persistent)
        return fail_input(error,
                          "run.walk = persistent draws a sweep's numbers again, which a GSL "
                          "generator cannot: remove run.generator, or set run.walk = random");
    ReferenceRandom random = {0};
    FirstDraw *draws = malloc(MOST_CHAINS_CHECKED * sizeof *draws);
    bool sound = (draws || fail_memory(error)) &&
                 reference_random_create(&random, deck->run.generator, error) &&
                 check_distinct(deck, draws, make_first_draws(deck, &random, draws), error);
    reference_random_free(&random);
    free(draws);
    return sound;
}
