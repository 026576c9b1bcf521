/* pairmc_system, through the public header. */
#include "energy_fixtures.h"

#include <jansson.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char LIQUID[] =
    "[system]\ndensity = 0.7\n" LJ_SPECIES "count = 108\n"
    "[potential]\ncutoff = 2.5\ntruncation = tail\n"
    "[run]\ntemperature = 1.25\nequilibration = 30\nproduction = 120\nseed = 5\n";

static const char SOLUTION[] =
    "[system]\nunits = real\nbox = 14.5\n"
    "[species water]\nmodel = spce\ncount = 30\n[species Ar]\nsigma = 3.4\nepsilon = 120\ncount = "
    "4\n"
    "[potential]\ncutoff = 6.5\ntruncation = shift\nelectrostatics = dsf\nalpha = 0.25\n"
    "[run]\ntemperature = 350.5\nequilibration = 30\nproduction = 120\nseed = 6\n";

static const char *const DECKS[] = {LIQUID, SOLUTION};

enum { MOST = 108 };

#define ASSERT_DONE(call) ASSERT_OK((call) == PAIRMC_OK)
#define ASSERT_REFUSED(call, cause)                                                                \
    do {                                                                                           \
        ck_assert_int_eq(call, PAIRMC_BAD_INPUT);                                                  \
        ck_assert_msg(strstr(error.message, cause), "no '%s' in: %s", cause, error.message);       \
    } while (0)

static pairmc_options options_at(int where) {
    pairmc_options options = PAIRMC_OPTIONS_INIT;
    options.backend = backend_at(where)->name;
    options.threads = 1;
    return options;
}

static pairmc_deck *deck_from(const char *text) {
    pairmc_deck *deck;
    Error error;
    ASSERT_DONE(pairmc_deck_parse(text, NULL, 0, &deck, &error));
    return deck;
}

static pairmc_system *system_from(const char *text, int where) {
    pairmc_deck *deck = deck_from(text);
    pairmc_options options = options_at(where);
    pairmc_system *system;
    Error error;
    ASSERT_DONE(pairmc_system_from_deck(deck, &options, &system, &error));
    pairmc_deck_free(deck);
    return system;
}

static double total_energy(pairmc_system *system) {
    pairmc_energy energy;
    Error error;
    ASSERT_DONE(pairmc_system_energy(system, &energy, NULL, NULL, &error));
    return energy.total_energy;
}

static const pairmc_summary *summary_of(pairmc_system *system) {
    const pairmc_summary *summary;
    Error error;
    ASSERT_DONE(pairmc_system_results(system, &summary, &error));
    return summary;
}

static double mean_energy(pairmc_system *system) {
    const pairmc_summary *summary = summary_of(system);
    for (size_t k = 0; k < summary->result_count; k++)
        if (strcmp(summary->results[k].key, "energy_per_molecule") == 0)
            return summary->results[k].mean;
    return NAN;
}

/* Commits the best of each batch of small moves, and returns the sum of their changes. */
static double descend(pairmc_system *system, uint32_t batches) {
    enum { TRIALS = 4 };
    double now[MOST][3], turns[MOST][4], sum = 0;
    Error error;
    for (uint32_t batch = 0; batch < batches; batch++) {
        uint32_t molecules[TRIALS], best = 0;
        double positions[TRIALS][3], orientations[TRIALS][4], changes[TRIALS];
        ASSERT_DONE(pairmc_system_positions(system, *now, *turns, &error));
        for (uint32_t t = 0; t < TRIALS; t++) {
            uint32_t i = molecules[t] = (7 * batch + t) % (uint32_t)pairmc_system_count(system);
            for (uint32_t k = 0; k < 3; k++)
                positions[t][k] = now[i][k] + 0.1 * probe_number(batch, 8 * t + k);
            for (uint32_t k = 0; k < 4; k++)
                orientations[t][k] = 3 * turns[i][k] + probe_number(batch, 8 * t + 4 + k);
        }
        ASSERT_DONE(pairmc_system_trials(system, TRIALS, molecules, *positions,
                                         batch % 2 ? *orientations : NULL, changes, &error));
        for (uint32_t t = 1; t < TRIALS; t++)
            best = changes[t] < changes[best] ? t : best;
        ASSERT_DONE(pairmc_system_commit(system, best, &error));
        sum += changes[best];
    }
    return sum;
}

static pairmc_system *copy_through_arrays(pairmc_system *system, const char *text, int where) {
    double positions[MOST][3], orientations[MOST][4];
    uint32_t species[MOST];
    pairmc_cell cell;
    pairmc_options options = options_at(where);
    pairmc_deck *deck = deck_from(text);
    pairmc_system *copy;
    Error error;
    ASSERT_DONE(pairmc_system_cell(system, &cell, &error));
    ASSERT_DONE(pairmc_system_species(system, species, &error));
    ASSERT_DONE(pairmc_system_positions(system, *positions, *orientations, &error));
    ASSERT_DONE(pairmc_system_from_arrays(deck, &cell, pairmc_system_count(system), species,
                                          *positions, *orientations, &options, &copy, &error));
    pairmc_deck_free(deck);
    return copy;
}

START_TEST(committed_changes_add_up_to_a_fresh_sum) {
    SKIP_UNLESS_USABLE(_i);
    for (int k = 0; k < 2; k++) {
        pairmc_system *system = system_from(DECKS[k], _i);
        double start = total_energy(system), change = descend(system, 200);
        pairmc_system *copy = copy_through_arrays(system, DECKS[k], ON_GSL);
        ck_assert(fabs(change) > 1e-3 * fabs(start));
        ASSERT_RELATIVE(total_energy(system), start + change, 1e-10);
        ASSERT_RELATIVE(total_energy(copy), start + change, 1e-10);
        ck_assert_uint_eq(summary_of(copy)->digest, summary_of(system)->digest);
        pairmc_system_free(copy);
        pairmc_system_free(system);
    }
}

START_TEST(sweeps_start_from_committed_moves_and_energies_follow_sweeps) {
    SKIP_UNLESS_USABLE(_i);
    for (int k = 0; k < 2; k++) {
        Error error;
        pairmc_system *system = system_from(DECKS[k], _i);
        ASSERT_DONE(pairmc_system_run(system, 0, &error));
        descend(system, 20);
        pairmc_system *copy = copy_through_arrays(system, DECKS[k], _i);
        ASSERT_DONE(pairmc_system_run(system, 10, &error));
        ASSERT_DONE(pairmc_system_run(copy, 10, &error));
        ck_assert_uint_eq(summary_of(copy)->digest, summary_of(system)->digest);
        pairmc_system_free(copy);
        copy = copy_through_arrays(system, DECKS[k], ON_CPU);
        ASSERT_RELATIVE(total_energy(system), total_energy(copy), 1e-10);
        pairmc_system_free(copy);
        pairmc_system_free(system);
    }
}

START_TEST(sweeps_in_pieces_give_the_results_of_a_whole_run) {
    SKIP_UNLESS_USABLE(_i);
    Error error;
    pairmc_options options = options_at(_i);
    pairmc_deck *deck = deck_from(LIQUID);
    char folder[32], path[PATH_MAX], digest[32];
    snprintf(folder, sizeof folder, "library-%s.out", options.backend);
    ASSERT_DONE(pairmc_run(deck, scratch_path(folder), &options, &error));
    snprintf(path, sizeof path, "%s/summary.json", scratch_path(folder));
    json_t *written = json_load_file(path, 0, NULL);
    const char *run_digest;
    double run_mean;
    ck_assert(json_unpack(written, "{s:s, s:{s:{s:F}}}", "digest", &run_digest, "results",
                          "energy_per_molecule", "mean", &run_mean) == 0);

    pairmc_system *system = system_from(LIQUID, _i);
    for (int piece = 0; piece < 6; piece++) {
        ASSERT_DONE(pairmc_system_run(system, 25, &error));
        ck_assert_uint_eq(summary_of(system)->sweeps, 25 * (uint64_t)(piece + 1));
    }
    snprintf(digest, sizeof digest, "%016llx", (unsigned long long)summary_of(system)->digest);
    ck_assert_str_eq(digest, run_digest);
    ASSERT_RELATIVE(mean_energy(system), run_mean, 1e-12);
    json_decref(written);
    pairmc_system_free(system);
    pairmc_deck_free(deck);
}

/* The random start overlaps, so the calls must also carry the extra sweeps that clear it. */
START_TEST(sweeps_with_no_time_go_one_step_a_call_to_the_same_end) {
    static const char crowded[] =
        "[system]\ndensity = 0.7\nstart = random\n" LJ_SPECIES "count = 108\n"
        "[potential]\ncutoff = 2.5\ntruncation = tail\n"
        "[run]\ntemperature = 1.25\nequilibration = 1\nseed = 5\n";
    Error error;
    pairmc_system *whole = system_from(crowded, ON_CPU), *timed = system_from(crowded, ON_CPU);
    ASSERT_DONE(pairmc_system_run(whole, 40, &error));
    uint64_t left = 40;
    int calls = 1;
    for (; pairmc_system_run_for(timed, &left, 0, &error) == PAIRMC_INTERRUPTED; calls++)
        ck_assert_uint_eq(summary_of(timed)->sweeps + left, 40);
    ck_assert_uint_eq(left, 0);
    ck_assert_int_gt(calls, 41);
    ck_assert_uint_eq(summary_of(timed)->digest, summary_of(whole)->digest);
    ck_assert(mean_energy(timed) == mean_energy(whole));
    ASSERT_REFUSED(pairmc_system_run_for(timed, &left, NAN, &error), "seconds");
    ASSERT_REFUSED(pairmc_system_run_for(timed, NULL, 1, &error), "'sweeps'");
    pairmc_system_free(whole);
    pairmc_system_free(timed);
}

/* Programs that were compiled against 0.1.0 have these built in. */
_Static_assert(sizeof(pairmc_result) == 40 && offsetof(pairmc_summary, warnings) == 48 &&
                   sizeof(pairmc_energy) == 128 && sizeof(pairmc_cell) == 88 &&
                   sizeof(pairmc_error) == 1028 && offsetof(pairmc_options, shared_max) == 96,
               "a released structure has changed");

typedef struct {
    const char *deck;
    int where;
    double change, energy, mean;
    uint64_t digest;
} Exercise;

static void *exercise(void *argument) {
    Exercise *work = argument;
    Error error;
    pairmc_system *system = system_from(work->deck, work->where);
    for (int round = 0; round < 4; round++) {
        work->change += descend(system, 10);
        ASSERT_DONE(pairmc_system_run(system, 15, &error));
    }
    work->energy = total_energy(system);
    work->mean = mean_energy(system);
    work->digest = summary_of(system)->digest;
    pairmc_system_free(system);
    return NULL;
}

static void assert_same_outcome(const Exercise *a, const Exercise *b) {
    ck_assert(a->change == b->change && a->energy == b->energy && a->mean == b->mean);
    ck_assert_uint_eq(a->digest, b->digest);
}

START_TEST(two_threads_give_what_one_gives) {
    SKIP_UNLESS_USABLE(_i);
    Exercise serial[2], parallel[2];
    pthread_t threads[2];
    for (int k = 0; k < 2; k++) {
        serial[k] = parallel[k] = (Exercise){.deck = DECKS[k], .where = _i};
        exercise(&serial[k]);
    }
    for (int k = 0; k < 2; k++)
        ck_assert(pthread_create(&threads[k], NULL, exercise, &parallel[k]) == 0);
    for (int k = 0; k < 2; k++) {
        pthread_join(threads[k], NULL);
        assert_same_outcome(&parallel[k], &serial[k]);
    }
}

/* Of the heap, and of the address space, which also counts pinned and device memory. */
static void measure_memory(size_t *heap, size_t *mapped) {
    struct mallinfo2 info = mallinfo2();
    *heap = info.uordblks + info.hblkhd;
    char pages[128];
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(pages, sizeof pages, file));
    fclose(file);
    *mapped = 4096 * strtoull(pages, NULL, 10);
}

START_TEST(creating_and_freeing_keeps_memory_flat) {
    SKIP_UNLESS_USABLE(_i);
    size_t heap[2], mapped[2];
    for (int half = 0; half < 2; half++) {
        for (int k = 0; k < 30; k++) {
            Error error;
            pairmc_system *system = system_from(DECKS[k % 2], _i);
            descend(system, 2);
            ASSERT_DONE(pairmc_system_run(system, 1, &error));
            summary_of(system);
            pairmc_system_free(system);
        }
        measure_memory(&heap[half], &mapped[half]);
    }
    ck_assert_uint_le(heap[1], heap[0] + (_i == ON_GPU ? 1 << 20 : 1 << 14));
#ifndef __SANITIZE_ADDRESS__ /* it holds freed memory back, and finds leaks by itself */
    ck_assert_uint_le(mapped[1], mapped[0] + (1 << 25));
#endif
}

/* Few machines have such a locale installed, so this makes one. */
static bool use_decimal_comma(void) {
    const char *map =
        scratch_file("comma.map", "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
    const char *source =
        scratch_file("comma.source", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep "
                                     "\"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n");
    const char *command[] = {"localedef",           "--quiet", "-c", "-f", map, "-i", source,
                             scratch_path("comma"), NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path(""), 1);
    bool found = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    return found;
}

START_TEST(a_decimal_comma_locale_changes_nothing) {
    Exercise plain = {.deck = SOLUTION, .where = ON_CPU}, german = plain;
    exercise(&plain);
    if (!use_decimal_comma())
        SKIP("localedef could not make a locale");
    exercise(&german);
    Error error;
    pairmc_system *system = system_from(LIQUID, ON_CPU);
    double change;
    pairmc_status status = pairmc_system_trials(system, 1, &(uint32_t){0}, (double[]){1.5e30, 0, 0},
                                                NULL, &change, &error);
    char mark = localeconv()->decimal_point[0];
    setlocale(LC_ALL, "C");
    ck_assert_int_eq(mark, ',');
    ASSERT_REFUSED(status, "1.5e+30");
    assert_same_outcome(&german, &plain);
    pairmc_system_free(system);
}

START_TEST(a_commit_or_a_run_voids_the_batch) {
    Error error;
    pairmc_system *system = system_from(LIQUID, ON_CPU);
    double now[MOST][3], changes[2];
    const uint32_t molecules[] = {0, 1};
    ASSERT_DONE(pairmc_system_positions(system, *now, NULL, &error));
    double positions[2][3] = {{now[0][0] + 0.1, now[0][1], now[0][2]},
                              {now[2][0], now[2][1], now[2][2]}};
    ASSERT_REFUSED(pairmc_system_commit(system, 0, &error), "no batch");
    ASSERT_DONE(pairmc_system_trials(system, 2, molecules, *positions, NULL, changes, &error));
    ASSERT_REFUSED(pairmc_system_commit(system, 2, &error), "0 to 1");
    ASSERT_REFUSED(pairmc_system_commit(system, 1, &error), "infinite");
    ASSERT_DONE(pairmc_system_commit(system, 0, &error));
    ASSERT_REFUSED(pairmc_system_commit(system, 0, &error), "voids");
    ASSERT_DONE(pairmc_system_trials(system, 1, molecules, *positions, NULL, changes, &error));
    ASSERT_NEAR(changes[0], 0, 0);
    ASSERT_DONE(pairmc_system_run(system, 1, &error));
    ASSERT_REFUSED(pairmc_system_commit(system, 0, &error), "voids");
    pairmc_system_free(system);
}

START_TEST(a_bad_trial_among_atoms_is_named) {
    enum { TRIALS = 37 };
    Error error;
    pairmc_system *system = system_from(LIQUID, ON_CPU);
    uint32_t molecules[TRIALS] = {0};
    double positions[TRIALS][3] = {{0}}, changes[TRIALS];
    positions[21][2] = NAN;
    ASSERT_REFUSED(
        pairmc_system_trials(system, TRIALS, molecules, *positions, NULL, changes, &error),
        "trial 21");
    positions[21][2] = 0;
    molecules[TRIALS - 1] = MOST;
    ASSERT_REFUSED(
        pairmc_system_trials(system, TRIALS, molecules, *positions, NULL, changes, &error),
        "trial 36");
    pairmc_system_free(system);
}

START_TEST(bad_trials_are_refused_and_change_nothing) {
    Error error;
    pairmc_system *system = system_from(SOLUTION, ON_CPU);
    uint64_t digest = summary_of(system)->digest;
    double change, xyz[3] = {1, 2, 3}, not_finite[3] = {1, NAN, 3}, no_turn[4] = {0};
    uint32_t first = 0, beyond = 34;
    ASSERT_DONE(pairmc_system_trials(system, 0, NULL, NULL, NULL, NULL, &error));
    ASSERT_DONE(pairmc_system_trials(system, 1, &first, xyz, NULL, &change, &error));
    ASSERT_REFUSED(pairmc_system_trials(system, 1, &beyond, xyz, NULL, &change, &error), "0 to 33");
    ASSERT_REFUSED(pairmc_system_commit(system, 0, &error), "no batch");
    ASSERT_REFUSED(pairmc_system_trials(system, 1, &first, not_finite, NULL, &change, &error),
                   "nan");
    ASSERT_REFUSED(pairmc_system_trials(system, 1, &first, xyz, no_turn, &change, &error),
                   "quaternion");
    ASSERT_REFUSED(pairmc_system_trials(system, 1, &first, xyz, NULL, NULL, &error), "'changes'");
    ASSERT_REFUSED(pairmc_system_trials(system, SIZE_MAX, &first, xyz, NULL, &change, &error),
                   "limit");
    ASSERT_REFUSED(pairmc_system_run(system, UINT64_MAX, &error), "last sweep");
    ASSERT_REFUSED(pairmc_system_positions(system, NULL, NULL, &error), "'positions'");
    ASSERT_REFUSED(pairmc_system_energy(NULL, NULL, NULL, NULL, &error), "'system'");
    ck_assert_int_eq(pairmc_system_run(NULL, 1, NULL), PAIRMC_BAD_INPUT);
    ck_assert(pairmc_system_count(NULL) == 0 && !pairmc_system_site_name(system, 0, 3));
    ck_assert_uint_eq(summary_of(system)->digest, digest);
    pairmc_system_free(system);
    pairmc_system_free(NULL);
}

typedef struct {
    pairmc_cell cell;
    size_t count;
    uint32_t species[2];
    double positions[2][3];
    const char *backend;
} Arrays;

static const Arrays GOOD = {
    {{{8, 0, 0}, {0, 8, 0}, {0, 0, 8}}, {1, 1, 1}}, 2, {0, 0}, {{8, 0, 0}, {-1.5, 0, 0}}, "cpu"};

static pairmc_status create(const Arrays *arrays, pairmc_system **system, Error *error) {
    pairmc_deck *deck = deck_from(LJ_SPECIES "[potential]\ncutoff = 3\ntruncation = cut\n");
    pairmc_options options = PAIRMC_OPTIONS_INIT;
    options.backend = arrays->backend;
    pairmc_status status =
        pairmc_system_from_arrays(deck, &arrays->cell, arrays->count, arrays->species,
                                  *arrays->positions, NULL, &options, system, error);
    pairmc_deck_free(deck);
    return status;
}

#define ASSERT_REFUSED_WITH(change, cause)                                                         \
    do {                                                                                           \
        Arrays bad = GOOD;                                                                         \
        bad.change;                                                                                \
        ASSERT_REFUSED(create(&bad, &system, &error), cause);                                      \
        ck_assert_ptr_null(system);                                                                \
    } while (0)

START_TEST(arrays_need_only_a_model_and_are_checked) {
    Error error;
    pairmc_system *system;
    ASSERT_DONE(create(&GOOD, &system, &error));
    ASSERT_NEAR(total_energy(system), 4 * (pow(1.5, -12) - pow(1.5, -6)), 1e-14);
    ASSERT_REFUSED(pairmc_system_run(system, 1, &error), "temperature");
    pairmc_system_free(system);

    ASSERT_REFUSED_WITH(cell.vectors[0][1] = 0.5, "not lower triangular");
    ASSERT_REFUSED_WITH(cell.vectors[2][0] = NAN, "nan");
    ASSERT_REFUSED_WITH(cell.vectors[1][0] = 8, "5.65"); /* the width */
    ASSERT_REFUSED_WITH(cell.periodic[2] = 0, "periodic");
    ASSERT_REFUSED_WITH(cell.vectors[1][1] = -8, "box edge");
    ASSERT_REFUSED_WITH(cell.vectors[1][1] = 5.5, "5.5");
    ASSERT_REFUSED_WITH(count = 0, "count");
    ASSERT_REFUSED_WITH(count = 1000000000000, "count");
    ASSERT_REFUSED_WITH(species[1] = 1, "molecule 1: species 1");
    ASSERT_REFUSED_WITH(positions[1][2] = INFINITY, "molecule 1");
    ASSERT_REFUSED_WITH(positions[1][0] = 0, "same point");
    ASSERT_REFUSED_WITH(backend = "tpu", "tpu");
    ASSERT_REFUSED(pairmc_system_from_deck(NULL, NULL, &system, &error), "'deck'");
}

static void add_generic_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, committed_changes_add_up_to_a_fresh_sum, first, end);
    tcase_add_loop_test(tests, sweeps_start_from_committed_moves_and_energies_follow_sweeps, first,
                        end);
    tcase_add_loop_test(tests, sweeps_in_pieces_give_the_results_of_a_whole_run, first, end);
    tcase_add_loop_test(tests, two_threads_give_what_one_gives, first, end);
    tcase_add_loop_test(tests, creating_and_freeing_keeps_memory_flat, first, end);
}

TEST_CASE(library) {
    add_generic_tests(tests, ON_CPU, ON_GPU);
    tcase_add_test(tests, sweeps_with_no_time_go_one_step_a_call_to_the_same_end);
    tcase_add_test(tests, a_decimal_comma_locale_changes_nothing);
    tcase_add_test(tests, a_commit_or_a_run_voids_the_batch);
    tcase_add_test(tests, a_bad_trial_among_atoms_is_named);
    tcase_add_test(tests, bad_trials_are_refused_and_change_nothing);
    tcase_add_test(tests, arrays_need_only_a_model_and_are_checked);
}

TEST_CASE(gpu_library) {
    add_generic_tests(tests, ON_GPU, ON_GPU + 1);
}
