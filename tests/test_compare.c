/* A comparison passes on sound backends, and names the fault of broken ones. */
#include "rig.h"

#include "compare/stages.h"

#include <stdlib.h>

#define RUN "seed = 1\nequilibration = 100\nproduction = 40\n"
#define ATOMS                                                                                      \
    "[system]\ndensity = 0.7\n[species A]\ncount = 100\nsigma = 1\nepsilon = 1\n[potential]\n"     \
    "cutoff = 2\ntruncation = cut\n[run]\ntemperature = 1.2\n" RUN
#define DIPOLES                                                                                    \
    "[system]\nbox = 5\n[species D]\ncount = 30\nsite1 = P 0 0 0.2 0.9 0.5 1.5\n"                  \
    "site2 = M 0 0 -0.2 0.8 0.3 -1.5\n[potential]\ncutoff = 1.6\ntruncation = tail\n"              \
    "electrostatics = dsf\nalpha = 0.8\noverlap_radius = 0.7\n[run]\ntemperature = 2\n"            \
    "pressure = 0.5\n" RUN

#define OPEN(species, rest)                                                                        \
    "[system]\nbox = 5\n[species A]\nsigma = 1\nepsilon = 1\n" species "\n[potential]\n"           \
    "cutoff = 1.6\ntruncation = tail\n[run]\ntemperature = 1.5\n" RUN rest
#define RESERVOIR OPEN("ln_activity = -2.5", "")
/* With one phase the volumes wander freely, so a short step keeps them from the cutoff. */
#define TWO_BOXES                                                                                  \
    OPEN("count = 40",                                                                             \
         "transfer_sweeps = 2\nvolume_step = 0.02\n[gibbs]\nbox = 7\nfraction = 0.5\n")

#define TILTED "[system]\ncell = 5.5 5 6 75 100 110\nstart = random\n"
#define EWALD                                                                                      \
    "[potential]\ncutoff = 1.6\nneighbor_radius = 1.3\ntruncation = tail\n"                        \
    "electrostatics = ewald\newald_accuracy = 1e-2\n"                                              \
    "[run]\ntemperature = 2\nseed = 1\nequilibration = 20\nproduction = 4\n"
#define IONS(count)                                                                                \
    "[species P]\ncount = " count "\nsigma = 1\nepsilon = 1\ncharge = 2\n"                         \
    "[species M]\ncount = " count "\nsigma = 1\nepsilon = 1\ncharge = -2\n"

static Comparison comparison;

static void compare(const char *text, const Backend *first, const Backend *second) {
    Deck *deck = rig_deck("%s", text);
    CompareSetup setup = {
        .backends = {first, second}, .backend_count = second ? 2 : 1, .threads = 1};
    Error error;
    ASSERT_OK(compare_backends(deck, &setup, &comparison, &error));
    deck_free(deck);
}

static bool passed(const char *stage, const char *quantity) {
    int k = 0;
    while (k < comparison.check_count && (strcmp(comparison.checks[k].stage, stage) != 0 ||
                                          strcmp(comparison.checks[k].quantity, quantity) != 0))
        k++;
    ck_assert_msg(k < comparison.check_count, "no check of %s %s", stage, quantity);
    return comparison.checks[k].passed;
}

static void assert_all_passed(void) {
    for (int k = 0; k < comparison.check_count; k++) {
        const Check *check = &comparison.checks[k];
        ck_assert_msg(check->passed, "%s %s %s: %g against %g", check->backend, check->stage,
                      check->quantity, check->difference, check->allowed);
    }
}

START_TEST(sound_backends_pass) {
    RIG_BACKEND(backend);
    const Backend *second = _i == ON_GPU ? &cpu_backend : NULL;
    compare(ATOMS, backend, second);
    assert_all_passed();
    compare(DIPOLES, backend, second);
    assert_all_passed();
    ck_assert(passed("trials", "worst_coulomb_change") && passed("averages", "density"));
    ck_assert(!second || passed("replay", "gpu_and_cpu_digests_differ"));
    compare(DIPOLES "walk = persistent\n", backend, second);
    assert_all_passed();
}
END_TEST

START_TEST(a_wrong_rule_fails_the_replay_and_the_averages) {
    compare(ATOMS, too_hot_backend(&cpu_backend, 1.5), NULL);
    ck_assert(!passed("replay", "wrong_decisions") && !passed("averages", "energy_per_molecule"));
    ck_assert(passed("static", "lennard_jones_energy") && passed("trials", "worst_energy_change"));
}
END_TEST

START_TEST(the_replay_sees_what_averages_cannot) {
    compare(ATOMS, too_hot_backend(&cpu_backend, 1.002), NULL);
    ck_assert(!passed("replay", "wrong_decisions"));
    ck_assert_int_eq(comparison_failures(&comparison), 1);
}
END_TEST

/* For molecules, a threshold below 2.5 kT moves by less than the tolerance. */
START_TEST(the_replay_goes_on_after_a_close_decision) {
    compare(DIPOLES, too_hot_backend(&cpu_backend, 1.0004), NULL);
    assert_all_passed();
    unsigned decisions = 0, close = 0;
    for (int k = 0; k < comparison.note_count; k++)
        if (sscanf(comparison.notes[k], "replay on cpu: %u decisions, of which %u", &decisions,
                   &close) == 2)
            break;
    ck_assert_uint_gt(decisions, 10000);
    ck_assert_uint_gt(close, 0);
}
END_TEST

/* As if the Lennard-Jones term were too high, and the Coulomb term too low by as much. */
static double bias;
static bool last_was_charged;

static Engine *create_noting_charges(const EngineSetup *setup, Error *error) {
    last_was_charged = setup->model->electrostatics != ELECTROSTATICS_NONE;
    return cpu_backend.create(setup, error);
}

static bool biased_changes(Engine *engine, int chain, const Proposal *proposals, size_t count,
                           double *changes, Error *error) {
    bool done = cpu_backend.energy_changes(engine, chain, proposals, count, changes, error);
    for (size_t k = 0; !last_was_charged && k < count; k++)
        changes[k] += k == count / 2 || !isnan(bias) ? bias : 0;
    return done;
}

static void compare_biased(const char *text, double amount) {
    Backend biased = cpu_backend;
    biased.create = create_noting_charges;
    biased.energy_changes = biased_changes;
    bias = amount;
    compare(text, &biased, NULL);
}

START_TEST(errors_that_cancel_in_the_total_are_found) {
    compare_biased(DIPOLES, 0.01);
    ck_assert(passed("trials", "worst_energy_change"));
    ck_assert(!passed("trials", "worst_lennard_jones_change"));
    ck_assert(!passed("trials", "worst_coulomb_change"));
}
END_TEST

START_TEST(one_nan_fails) {
    compare_biased(ATOMS, NAN);
    ck_assert(!passed("trials", "worst_energy_change"));
}
END_TEST

static bool advance_at_half_pressure(Engine *engine, const Span *span, ChainState *states,
                                     Sample *samples, Error *error) {
    double pressure = states->pressure;
    states->pressure /= 2;
    bool done = cpu_backend.advance(engine, span, states, samples, error);
    states->pressure = pressure;
    return done;
}

static Backend slack;

static Engine *create_slack(const EngineSetup *setup, Error *error) {
    Engine *engine = cpu_backend.create(setup, error);
    if (engine)
        engine->backend = &slack;
    return engine;
}

START_TEST(a_wrong_volume_move_fails_the_replay) {
    slack = cpu_backend;
    slack.create = create_slack;
    slack.advance = advance_at_half_pressure;
    compare(DIPOLES, &slack, NULL);
    ck_assert(!passed("replay", "wrong_decisions"));
}
END_TEST

START_TEST(sound_transfers_pass) {
    RIG_BACKEND(backend);
    static const char *const decks[][2] = {
        {RESERVOIR, "wrong_decisions"},
        {OPEN("ln_activity = -12", ""), "wrong_transfers"},
        {OPEN("", "[flat_histogram]\ncounts = 0 40\n"), "mean_chance_up"},
        {TWO_BOXES, "wrong_decisions"},
        {DIPOLES "volume_step = 0.005\n[species A]\ncount = 10\nsigma = 1\nepsilon = 1\n"
                 "[gibbs]\nbox = 5.5\nfraction = 0.5\n",
         "wrong_decisions"},
    };
    for (size_t k = 0; k < sizeof decks / sizeof *decks; k++) {
        compare(decks[k][0], backend, _i == ON_GPU ? &cpu_backend : NULL);
        assert_all_passed();
        ck_assert(passed("replay", decks[k][1]) && passed("averages", "count"));
    }
}
END_TEST

static EngineSetup last_setup;
static int spans_of_pairs;

static bool advance_whole_pairs(Engine *engine, const Span *span, ChainState *states,
                                Sample *samples, Error *error) {
    if (last_setup.transfers.between_boxes) {
        ck_assert_uint_eq(states[0].counts[0] + states[1].counts[0], 40);
        spans_of_pairs++;
    }
    return cpu_backend.advance(engine, span, states, samples, error);
}

static Engine *create_noted(const EngineSetup *setup, Error *error) {
    last_setup = *setup;
    return create_slack(setup, error);
}

START_TEST(a_pair_of_boxes_keeps_its_molecules_through_every_stage) {
    slack = cpu_backend;
    slack.create = create_noted;
    slack.advance = advance_whole_pairs;
    compare(TWO_BOXES, &slack, NULL);
    ck_assert_int_gt(spans_of_pairs, 0);
}
END_TEST

static bool advance_too_active(Engine *engine, const Span *span, ChainState *states,
                               Sample *samples, Error *error) {
    double ln_activity = states->ln_activity[0];
    states->ln_activity[0] += 0.01;
    bool done = cpu_backend.advance(engine, span, states, samples, error);
    states->ln_activity[0] = ln_activity;
    return done;
}

START_TEST(wrong_transfers_fail_the_replay) {
    slack = cpu_backend;
    slack.create = create_slack;
    slack.advance = advance_too_active;
    compare(RESERVOIR, &slack, NULL);
    ck_assert(!passed("replay", "wrong_transfers") && passed("replay", "wrong_decisions"));
    compare(TWO_BOXES, too_hot_backend(&cpu_backend, 1.01), NULL);
    ck_assert(!passed("replay", "wrong_transfers"));
}
END_TEST

START_TEST(sound_ewald_sums_pass) {
    RIG_BACKEND(backend);
    static const char *const decks[] = {
        TILTED IONS("20") EWALD "pressure = 0.5\nvolume_axes = each\nvolume_step = 0.002\n",
        TILTED EWALD "volume_step = 0.002\n[gibbs]\nbox = 7\nfraction = 0.5\n[species D]\n"
                     "count = 30\nsite1 = P 0 0 0.2 0.9 0.5 1.5\nsite2 = M 0 0 -0.2 0.8 0.3 -1.5\n",
    };
    for (size_t k = 0; k < sizeof decks / sizeof *decks; k++) {
        compare(decks[k], backend, _i == ON_GPU ? &cpu_backend : NULL);
        assert_all_passed();
        ck_assert(passed("static", "fourier_energy") && passed("trials", "worst_coulomb_change"));
    }
}
END_TEST

static bool load_with_fewer_waves(Engine *engine, int chain, const Configuration *configuration,
                                  ChainState *state, Error *error) {
    state->ewald.n2 = fmin(state->ewald.n2, 4);
    return cpu_backend.load(engine, chain, configuration, state, error);
}

static Engine *create_short_of_waves(const EngineSetup *setup, Error *error) {
    static int engines;
    slack.load = engines++ ? load_with_fewer_waves : cpu_backend.load; /* the first equilibrates */
    return create_slack(setup, error);
}

START_TEST(missing_waves_are_found) {
    slack = cpu_backend;
    slack.create = create_short_of_waves;
    compare(TILTED IONS("20") EWALD, &slack, NULL);
    ck_assert(!passed("trials", "worst_coulomb_change") && !passed("replay", "wrong_decisions"));
    ck_assert(passed("trials", "worst_lennard_jones_change"));
}
END_TEST

START_TEST(a_pair_on_either_side_of_the_coulomb_cutoff_is_allowed_its_step) {
    Deck *deck = rig_deck("%s", "[system]\nbox = 8\n" IONS("1") EWALD);
    EwaldChoice choice = deck_ewald(deck, 0);
    ck_assert(choice.cutoff > deck->model.cutoff);
    static ReferencePhysics physics;
    allowed_physics_init(&physics, &deck->model);
    ReferenceSystem system;
    Configuration ions;
    Error error;
    ASSERT_OK(deck_build_start(deck, 0, &ions, NULL, &error));
    ions.position[0] = (Position){{0, 0, 0}};
    ASSERT_OK(reference_system_create(&system, &physics, &error) &&
              reference_system_choose(&system, &choice, NULL, &error) &&
              reference_system_place(&system, &ions, &error));
    double step = 4 * erfc(deck->model.alpha * deck->model.cutoff) / choice.cutoff;
    const double misses[] = {-1e-5, -1e-6, 1e-6, 1e-5};
    for (int k = 0; k < 4; k++) {
        double along = choice.cutoff * (1 + misses[k]) / sqrt(3);
        ReferenceBody body;
        reference_body(&physics, 1, position_of_point(ions.box, (double[]){along, along, along}),
                       orientation_identity(), NULL, &body);
        ASSERT_NEAR(allowed_for_transfer(&system, &body, 1, 0, 1),
                    1e-3 + (fabs(misses[k]) < 2e-6 ? step : 0), 1e-12);
    }
    reference_system_free(&system);
    configuration_free(&ions);
    deck_free(deck);
}
END_TEST

TEST_CASE(compare_ewald) {
    tcase_add_loop_test(tests, sound_ewald_sums_pass, ON_CPU, ON_GPU);
    tcase_add_test(tests, missing_waves_are_found);
    tcase_add_test(tests, a_pair_on_either_side_of_the_coulomb_cutoff_is_allowed_its_step);
}

TEST_CASE(compare_open) {
    tcase_add_loop_test(tests, sound_transfers_pass, ON_CPU, ON_GPU);
    tcase_add_test(tests, wrong_transfers_fail_the_replay);
    tcase_add_test(tests, a_pair_of_boxes_keeps_its_molecules_through_every_stage);
}

TEST_CASE(compare) {
    tcase_add_loop_test(tests, sound_backends_pass, ON_CPU, ON_GPU);
    tcase_add_test(tests, a_wrong_rule_fails_the_replay_and_the_averages);
    tcase_add_test(tests, the_replay_sees_what_averages_cannot);
    tcase_add_test(tests, the_replay_goes_on_after_a_close_decision);
    tcase_add_test(tests, errors_that_cancel_in_the_total_are_found);
    tcase_add_test(tests, one_nan_fails);
    tcase_add_test(tests, a_wrong_volume_move_fails_the_replay);
}

TEST_CASE(gpu_compare) {
    tcase_add_loop_test(tests, sound_ewald_sums_pass, ON_GPU, AFTER_GPU);
    tcase_add_loop_test(tests, sound_transfers_pass, ON_GPU, AFTER_GPU);
    tcase_add_loop_test(tests, sound_backends_pass, ON_GPU, AFTER_GPU);
}
