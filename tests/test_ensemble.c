/* Every backend against distributions that are known exactly, or published. */
#include "rig.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <stdlib.h>

/* ---- Two particles, by quadrature ---- */

#define PAIR_BOX 3.6
#define PAIR_CUTOFF 1.7
#define PAIR_NEIGHBORS 1.3

typedef struct {
    const char *truncation;
    double core;
    bool is_persistent;
} PairCase;

static const PairCase pair_cases[] = {{"cut", 0, false},         {"shift", 0, false},
                                      {"force-shift", 0, false}, {"cut", 1.15, false},
                                      {"cut", 0, true},          {"cut", 1.15, true}};

static Deck *pair_deck(PairCase test) {
    char core[64] = "";
    if (test.core > 0)
        snprintf(core, sizeof core, "overlap_radius = %g", test.core);
    return rig_deck("[system]\nbox = %g\n[species A]\ncount = 2\nsigma = 1\nepsilon = 1\n"
                    "[potential]\ncutoff = %g\ntruncation = %s\nneighbor_radius = %g\n%s\n"
                    "[run]\ntemperature = 0.5\nequilibration = 100\nproduction = 12000\nseed = 1\n"
                    "step = 1\nwalk = %s\nreplicas = 32\n[observe]\nsample_every = 4\n",
                    PAIR_BOX, PAIR_CUTOFF, test.truncation, PAIR_NEIGHBORS, core,
                    test.is_persistent ? "persistent" : "random");
}

static double lennard_jones(double r) {
    return 4 * (pow(r, -12) - pow(r, -6));
}

static double pair_energy(PairCase test, double r) {
    double slope = 24 * (pow(PAIR_CUTOFF, -7) - 2 * pow(PAIR_CUTOFF, -13));
    if (strcmp(test.truncation, "cut") == 0)
        return lennard_jones(r);
    double shifted = lennard_jones(r) - lennard_jones(PAIR_CUTOFF);
    return strcmp(test.truncation, "shift") == 0 ? shifted : shifted - (r - PAIR_CUTOFF) * slope;
}

typedef struct {
    double energy, neighbors, pressure;
} PairAverages;

/* The partition function is V times `weight`, so the pressure follows by differentiation. */
static PairAverages integrate_pair(PairCase test, double temperature) {
    const int points = 170000;
    double volume = gsl_pow_3(PAIR_BOX), width = PAIR_CUTOFF / points;
    double weight = volume, energy = 0, neighbors = 0;
    for (int k = 0; k < points; k++) {
        double r = (k + 0.5) * width, shell = 4 * M_PI * r * r * width, u = pair_energy(test, r);
        double boltzmann = r < test.core ? 0 : exp(-u / temperature);
        weight += shell * (boltzmann - 1);
        energy += shell * boltzmann * u;
        neighbors += r < PAIR_NEIGHBORS ? shell * boltzmann : 0;
    }
    return (PairAverages){energy / weight / 2, neighbors / weight,
                          temperature * (1 / volume + 1 / weight)};
}

static double neighbor_pairs(const Rig *rig, const ChainState *state, const Sample *sample) {
    (void)rig, (void)state;
    return (double)sample->neighbor_pairs;
}

START_TEST(two_particles_match_quadrature) {
    RIG_BACKEND(backend);
    for (size_t k = 0; k < sizeof pair_cases / sizeof *pair_cases; k++) {
        Rig rig;
        rig_open(&rig, backend, pair_deck(pair_cases[k]));
        rig_run_deck(&rig);
        PairAverages exact = integrate_pair(pair_cases[k], 0.5);
        ASSERT_AGREES(rig_mean(&rig, energy_per_molecule), exactly(exact.energy), 1.2e-3);
        ASSERT_AGREES(rig_mean(&rig, neighbor_pairs), exactly(exact.neighbors), 3e-3);
        if (pair_cases[k].core == 0) /* the pressure has no contact term */
            ASSERT_AGREES(rig_mean(&rig, pressure_with_impulse), exactly(exact.pressure), 2e-4);
        rig_close(&rig);
    }
}
END_TEST

START_TEST(a_wrong_rule_fails_the_quadrature) {
    RIG_BACKEND(backend);
    Rig rig;
    rig_open(&rig, too_hot_backend(backend, 1.05), pair_deck(pair_cases[0]));
    rig_run_deck(&rig);
    Mean energy = rig_mean(&rig, energy_per_molecule);
    ck_assert(!means_agree(energy, exactly(integrate_pair(pair_cases[0], 0.5).energy)));
    ASSERT_AGREES(energy, exactly(integrate_pair(pair_cases[0], 0.525).energy), 1.2e-3);
    rig_close(&rig);
}
END_TEST

START_TEST(a_ladder_of_two_particles_matches_quadrature) {
    RIG_BACKEND(backend);
    const double temperatures[] = {0.25, 0.5, 1.5};
    Deck *deck = pair_deck(pair_cases[0]);
    deck->run.production = 3000;
    deck->sample_every = 3;
    Rig rig;
    rig_open_ladder(&rig, backend, deck, temperatures, 3, 2);
    rig_run_deck(&rig);
    for (int rung = 0; rung < 3; rung++)
        ASSERT_AGREES(rig_mean_of(&rig, energy_per_molecule, rung, 3),
                      exactly(integrate_pair(pair_cases[0], temperatures[rung]).energy), 2e-3);
    ck_assert_uint_gt(rig.states[0].round_trips, 50);
    rig_close(&rig);
}
END_TEST

/* ---- NIST's liquid (Standard Reference Simulation Website, doi:10.18434/T4M88Q) ---- */

static const Mean nist_energy = {-5.5121, 4.55e-4}, nist_pressure = {6.7714e-3, 1.77e-3};

/* The GPU has time for errors as small as NIST's; on a CPU, `make validate` reaches them. */
static void run_nist_liquid(Rig *rig, const Backend *backend, bool long_run) {
    rig_open(rig, backend,
             rig_deck("[system]\ndensity = 0.776\nstart = random\n[species A]\ncount = 500\n"
                      "sigma = 1\nepsilon = 1\n[potential]\ncutoff = 3\ntruncation = tail\n"
                      "[run]\ntemperature = 0.85\nseed = 2\nstep = 0.14\nreplicas = %d\n"
                      "equilibration = %d\nproduction = %d\n",
                      long_run ? 132 : 8, long_run ? 3000 : 400, long_run ? 8000 : 500));
    rig_run_deck(rig);
}

START_TEST(the_liquid_matches_nist) {
    RIG_BACKEND(backend);
    bool long_run = _i == ON_GPU;
    Rig rig;
    run_nist_liquid(&rig, backend, long_run);
    ASSERT_AGREES(rig_mean(&rig, energy_per_molecule), nist_energy,
                  long_run ? nist_energy.error : 0.007);
    ASSERT_AGREES(rig_mean(&rig, virial_pressure), nist_pressure,
                  long_run ? nist_pressure.error : 0.04);
    rig_close(&rig);
}
END_TEST

START_TEST(a_wrong_rule_misses_nist) {
    RIG_BACKEND(backend);
    bool long_run = _i == ON_GPU;
    Rig rig;
    run_nist_liquid(&rig, too_hot_backend(backend, long_run ? 1.01 : 1.08), long_run);
    Mean energy = rig_mean(&rig, energy_per_molecule);
    ck_assert(energy.mean > nist_energy.mean && !means_agree(energy, nist_energy));
    rig_close(&rig);
}
END_TEST

/* ---- An ideal gas ---- */

enum { GAS_CHAINS = 32, GAS_BINS = 8 };

static Deck *gas_deck(int count, double cutoff, const char *rest) {
    return rig_deck("[system]\nbox = 4\nstart = random\n[species A]\ncount = %d\nsigma = 0.01\n"
                    "epsilon = 0\n[potential]\ncutoff = %g\ntruncation = tail\n"
                    "[run]\ntemperature = 1.5\nseed = 3\nstep = 1.9\nreplicas = %d\n"
                    "equilibration = 50\n%s",
                    count, cutoff, GAS_CHAINS, rest);
}

START_TEST(an_ideal_gas_has_no_structure_and_no_excess) {
    RIG_BACKEND(backend);
    const int count = 24;
    Rig rig;
    rig_open(&rig, backend,
             gas_deck(count, 1,
                      "production = 500\n[observe]\nsample_every = 1\nwidom = 5\nrdf = yes\n"
                      "rdf_range = 2\nrdf_bins = 8\n"));
    rig_run_deck(&rig);
    for (uint64_t k = 0; k < rig.each * GAS_CHAINS; k++) {
        ASSERT_NEAR(rig.samples[k].widom[0], 1, 0);
        ASSERT_NEAR(virial_pressure(&rig, rig.states, &rig.samples[k]), count * 1.5 / 64, 1e-15);
    }
    double g[GAS_BINS][GAS_CHAINS], pairs = (double)rig.each * count * (count - 1) / 2;
    for (int c = 0; c < GAS_CHAINS; c++) {
        uint64_t tallies[GAS_BINS + NEIGHBOR_BINS] = {0};
        Error error;
        ASSERT_OK(backend->drain(rig.engine, c, tallies, &error));
        for (int bin = 0; bin < GAS_BINS; bin++) {
            double shell = 4 * M_PI / 3 * (gsl_pow_3(bin + 1) - gsl_pow_3(bin)) * gsl_pow_3(0.25);
            g[bin][c] = (double)tallies[bin] / (pairs * shell / 64);
        }
    }
    for (int bin = 0; bin < GAS_BINS; bin++)
        ASSERT_AGREES(mean_of(g[bin], GAS_CHAINS), exactly(1), 0.025 / (bin + 1));
    rig_close(&rig);
}
END_TEST

static bool volumes_follow_gamma(const Rig *rig, double shape, double scale) {
    size_t count = rig->each * GAS_CHAINS;
    double *ranks = calloc(count, sizeof *ranks);
    ck_assert_ptr_nonnull(ranks);
    for (size_t k = 0; k < count; k++)
        ranks[k] = gsl_cdf_gamma_P(box_volume(rig->samples[k].box), shape, scale);
    bool follow = looks_uniform(ranks, count);
    free(ranks);
    return follow;
}

/* The density of V is V^N exp(-P V / T). */
START_TEST(an_ideal_gas_has_the_exact_volume_distribution) {
    RIG_BACKEND(backend);
    for (int count = 1; count <= 6; count += 5) {
        Rig rig;
        rig_open(&rig, backend,
                 gas_deck(count, 0.01,
                          "production = 2000\npressure = 0.1\nvolume_step = 1.5\n"
                          "volume_moves = 2\n[observe]\nsample_every = 10\n"));
        rig_run_deck(&rig);
        ck_assert(volumes_follow_gamma(&rig, count + 1, 15));
        ck_assert(!volumes_follow_gamma(&rig, count, 15)); /* as without the Jacobian of ln V */
        ASSERT_AGREES(rig_mean(&rig, sample_volume), exactly((count + 1) * 15), 0.8);
        rig_close(&rig);
    }
}
END_TEST

/* ---- A lone molecule ---- */

static void assert_uniform_turns(const Backend *backend, const char *walk) {
    enum { CHAINS = 64, LOOKS = 80, COUNT = CHAINS * LOOKS, TESTS = 10 };
    Rig rig;
    rig_open(
        &rig, backend,
        rig_deck("[system]\nunits = real\nbox = 25\n[species W]\nmodel = spce\ncount = 1\n"
                 "[potential]\ncutoff = 10\ntruncation = cut\nelectrostatics = dsf\n"
                 "alpha = 0.2\n[run]\ntemperature = 300\nseed = 4\nstep = 1\n"
                 "rotation_step = 1\nwalk = %s\nreplicas = %d\nequilibration = 0\nproduction = 1\n",
                 walk, CHAINS));
    static double ranks[TESTS][COUNT];
    for (int k = 0; k < COUNT; k++) {
        if (k % CHAINS == 0)
            rig_run(&rig, 60, 0);
        Orientation orientation = rig_fetch(&rig, k % CHAINS)->orientation[0];
        /* Each entry of the rotation matrix is uniform, and its angle has density 1 - cos. */
        for (int column = 0; column < 3; column++) {
            double unit[3] = {column == 0, column == 1, column == 2}, turned[3];
            orientation_apply(orientation, unit, turned);
            for (int row = 0; row < 3; row++)
                ranks[3 * column + row][k] = (turned[row] + 1) / 2;
        }
        double angle = 2 * acos(fmin(fabs(orientation.q[0] / ORIENTATION_UNIT), 1));
        ranks[TESTS - 1][k] = (angle - sin(angle)) / M_PI;
    }
    for (int test = 0; test < TESTS; test++)
        ck_assert_msg(looks_uniform(ranks[test], COUNT), "distribution %d is not uniform", test);
    rig_close(&rig);
}

START_TEST(a_lone_molecule_turns_uniformly) {
    RIG_BACKEND(backend);
    assert_uniform_turns(backend, "random");
    assert_uniform_turns(backend, "persistent");
}
END_TEST

static void add_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, two_particles_match_quadrature, first, end);
    tcase_add_loop_test(tests, a_wrong_rule_fails_the_quadrature, first, end);
    tcase_add_loop_test(tests, a_ladder_of_two_particles_matches_quadrature, first, end);
    tcase_add_loop_test(tests, an_ideal_gas_has_no_structure_and_no_excess, first, end);
    tcase_add_loop_test(tests, an_ideal_gas_has_the_exact_volume_distribution, first, end);
    tcase_add_loop_test(tests, a_lone_molecule_turns_uniformly, first, end);
}

static void add_nist_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, the_liquid_matches_nist, first, end);
    tcase_add_loop_test(tests, a_wrong_rule_misses_nist, first, end);
}

RIG_CASES(ensemble_exact, ON_GSL, add_tests)
RIG_CASES(ensemble_nist, ON_CPU, add_nist_tests)
