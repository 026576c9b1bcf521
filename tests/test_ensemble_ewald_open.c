/* Ewald sums as molecules come and go, when their self and intramolecular terms do not cancel. */
#include "rig.h"

#include <gsl/gsl_math.h>

enum { REPLICAS = 16 };
#define TEMPERATURE 1000.0

/* `species` goes on in the water's section, and `rest` in [run]. */
static Deck *steam_deck(double edge, const char *species, const char *potential, const char *rest) {
    return rig_deck("[system]\nunits = real\nbox = %g\n[species W]\nmodel = spce\n%s\n[potential]\n"
                    "truncation = shift\nelectrostatics = ewald\n%s\n[run]\ntemperature = %g\n"
                    "seed = 6\nstep = 2\nrotation_step = 1.5\nreplicas = %d\nequilibration = 0\n"
                    "production = 1\n%s\n",
                    edge, species, potential, TEMPERATURE, REPLICAS, rest);
}

static void run_and_audit(Rig *rig, uint64_t equilibration, uint64_t production) {
    rig_run(rig, equilibration, 0);
    rig_run(rig, production, 1);
    for (int c = 0; c < rig->setup.chain_count; c++) {
        ck_assert_uint_eq(rig->states[c].fault, FAULT_NONE);
        ASSERT_NEAR(rig_audit(rig, c).drift, 0, rig->backend->is_exact ? 0 : 1e-4);
    }
}

static double count_of(const Rig *rig, const ChainState *state, const Sample *sample) {
    (void)rig, (void)state;
    return sample->counts[0];
}

static double widom_of(const Rig *rig, const ChainState *state, const Sample *sample) {
    (void)rig, (void)state;
    return sample->widom[0];
}

/* In a cube with a conducting boundary, a dipole has -2 pi mu^2 / 3 V with its own images. */
static double lone_boltzmann_factor(const Model *model, double volume) {
    const Species *water = &model->species[0];
    double dipole = 0;
    for (int k = 0; k < water->site_count; k++)
        dipole += model->types[water->site_type[k]].charge * water->site_offset[k][2];
    return exp(model->coulomb_constant * 2 * M_PI * dipole * dipole / (3 * volume * TEMPERATURE));
}

START_TEST(an_empty_box_has_no_energy_and_takes_a_lone_dipole) {
    RIG_BACKEND(backend);
    const char *const sums[] = {"cutoff = 7", "cutoff = 7\nalpha = 0.5"};
    for (int k = 0; k < 2; k++) {
        Rig rig;
        rig_open(&rig, backend,
                 steam_deck(20, "count = 0\nln_activity = -100", sums[k], "[observe]\nwidom = 10"));
        run_and_audit(&rig, 0, 2);
        const Sample frame = rig_sample_frame(&rig, rig_fetch(&rig, 0));
        const Sample *samples[] = {rig.samples, &frame};
        for (int s = 0; s < 2; s++) {
            ck_assert(samples[s]->counts[0] == 0 && samples[s]->energy == 0);
            ASSERT_NEAR(dot_product(samples[s]->virial, samples[s]->virial), 0, 0);
            ASSERT_NEAR(samples[s]->widom[0], lone_boltzmann_factor(rig.setup.model, 8000), 1e-3);
        }
        rig_close(&rig);
    }
}
END_TEST

/* The molecules' own terms come to about -0.3 kT. Their pairs raise the count by under 0.5 %. */
START_TEST(a_dilute_polar_gas_has_the_ideal_count) {
    RIG_BACKEND(backend);
    const double volume = 24 * 24 * 24, ln_activity = -10;
    Rig rig;
    rig_open(&rig, backend,
             steam_deck(24, "count = 0\nln_activity = -10",
                        "cutoff = 10\nalpha = 0.27\newald_accuracy = 1e-3", ""));
    run_and_audit(&rig, 10, 600);
    double ideal = exp(ln_activity) * volume * lone_boltzmann_factor(rig.setup.model, volume);
    ASSERT_AGREES(rig_mean(&rig, count_of), exactly(ideal), 0.025 * ideal);
    rig_close(&rig);
}
END_TEST

START_TEST(boxes_with_different_alphas_share_a_polar_gas_by_volume) {
    RIG_BACKEND(backend);
    Rig rig;
    rig_open(&rig, backend,
             steam_deck(16, "count = 2", "cutoff = 7\newald_accuracy = 1e-3",
                        "volume_step = 1e-9\ntransfer_sweeps = 4\n[gibbs]\nbox = 28"));
    const Model *model = rig.setup.model;
    double alpha[2], weight[2];
    for (int b = 0; b < 2; b++) {
        const ChainState *state = &rig.states[b];
        alpha[b] = ewald_alpha(model, &state->ewald, state->box);
        weight[b] = box_volume(state->box) * lone_boltzmann_factor(model, box_volume(state->box));
    }
    ck_assert_double_gt(alpha[0], 1.5 * alpha[1]);
    run_and_audit(&rig, 5, 400);
    double expected = 2 * weight[0] / (weight[0] + weight[1]);
    ASSERT_AGREES(rig_mean_of(&rig, count_of, 0, 2), exactly(expected), 0.03 * expected);
    rig_close(&rig);
}
END_TEST

/* ---- Steam of about 0.1 g/cm3. The own terms differ by 1 kT between the two sums. ---- */

#define DENSE_EDGE 12.0
static const char *const dense_sums[] = {"cutoff = 6\nalpha = 0.42\newald_accuracy = 1e-3",
                                         "cutoff = 6\nalpha = 0.52\newald_accuracy = 1e-3"};

START_TEST(other_alphas_give_one_mean_count) {
    RIG_BACKEND(backend);
    Mean counts[2];
    for (int k = 0; k < 2; k++) {
        Rig rig;
        rig_open(&rig, backend,
                 steam_deck(DENSE_EDGE, "count = 6\nln_activity = -6", dense_sums[k], ""));
        run_and_audit(&rig, 15, 130);
        counts[k] = rig_mean(&rig, count_of);
        rig_close(&rig);
    }
    ASSERT_AGREES(counts[0], counts[1], 0.05 * counts[1].mean);
}
END_TEST

/* Insertions among N molecules give the activity at which N and N + 1 are equally likely. Walls
 * keep the open run to those two, so that this holds exactly in a small box. */
START_TEST(the_activity_from_insertions_returns_the_density) {
    RIG_BACKEND(backend);
    const uint32_t count = 8;
    Rig rig;
    rig_open(&rig, backend,
             steam_deck(DENSE_EDGE, "count = 8", dense_sums[0], "[observe]\nwidom = 40"));
    run_and_audit(&rig, 15, 60);
    Mean widom = rig_mean(&rig, widom_of);
    rig_close(&rig);
    ck_assert_double_gt(widom.mean, 1.2); /* far from an ideal gas */

    Deck *deck = steam_deck(DENSE_EDGE, "count = 8\nln_activity = -6", dense_sums[1], "");
    deck->ln_activity[0] = log((count + 1) / (gsl_pow_3(DENSE_EDGE) * widom.mean));
    rig_open(&rig, backend, deck);
    for (int c = 0; c < REPLICAS; c++)
        rig.states[c].window = (Window){count, count + 1};
    run_and_audit(&rig, 15, 100);
    Mean halfway = {count + 0.5, widom.error / widom.mean / 4};
    ASSERT_AGREES(rig_mean(&rig, count_of), halfway, 0.02);
    rig_close(&rig);
}
END_TEST

static void add_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, an_empty_box_has_no_energy_and_takes_a_lone_dipole, first, end);
    tcase_add_loop_test(tests, a_dilute_polar_gas_has_the_ideal_count, first, end);
    tcase_add_loop_test(tests, boxes_with_different_alphas_share_a_polar_gas_by_volume, first, end);
    tcase_add_loop_test(tests, other_alphas_give_one_mean_count, first, end);
    tcase_add_loop_test(tests, the_activity_from_insertions_returns_the_density, first, end);
}

RIG_CASES(ensemble_ewald_open, ON_GSL, add_tests)
