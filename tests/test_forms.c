/* Mie's potential and tables, against the plain Lennard-Jones form and against quadrature. */
#include "rig.h"

#include "chain/trial.h"

#include <gsl/gsl_integration.h>
#include <stdlib.h>

#define CUTOFF 2.5
#define TEMPERATURE 0.85

typedef struct {
    double n, m;
} Exponents;

static double mie(Exponents e, double r) {
    return e.n / (e.n - e.m) * pow(e.n / e.m, e.m / (e.n - e.m)) * (pow(r, -e.n) - pow(r, -e.m));
}

/* Rows 0.002 apart from 0.7 on, as a [pair] section. */
static const char *table_of(Exponents exponents, double last) {
    static char section[512];
    const char *path = scratch_path("mie.table");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (int row = 350; row <= lround(500 * last); row++)
        fprintf(file, "%.3f %.17g\n", row / 500.0, mie(exponents, row / 500.0));
    ck_assert_int_eq(fclose(file), 0);
    snprintf(section, sizeof section, "[pair A A]\ntable = %s\n", path);
    return section;
}

/* `rest` goes on in [potential]. */
static Deck *liquid_deck(const char *truncation, const char *rest) {
    return rig_deck("[system]\ndensity = 0.8\n[species A]\ncount = 256\nsigma = 1\nepsilon = 1\n"
                    "[run]\ntemperature = %g\nseed = 1\nstep = 0.12\n"
                    "[potential]\ncutoff = %g\ntruncation = %s\n%s",
                    TEMPERATURE, CUTOFF, truncation, rest);
}

enum { TRIALS = 2000 };

static void assert_same_changes(Rig *plain, Deck *deck) {
    static Proposal proposals[TRIALS];
    static double expected[TRIALS], changes[TRIALS];
    Error error;
    const Configuration *liquid = rig_fetch(plain, 0);
    for (uint32_t k = 0; k < TRIALS; k++) {
        const Draw draw = stream_draw(plain->states->stream, 0, k, PURPOSE_PROBE, 0);
        proposals[k] = (Proposal){.molecule = k % liquid->count};
        proposals[k].position =
            position_add(liquid->position[k % liquid->count],
                         trial_shift(draw, plain->states->steps, MOVE_TRANSLATE));
    }
    const Backend *backend = plain->backend;
    Rig rig;
    rig_open(&rig, backend, deck);
    ck_assert(deck->model.is_splined && !plain->deck->model.is_splined);
    ASSERT_OK(backend->load(rig.engine, 0, liquid, rig.states, &error));
    ASSERT_OK(backend->energy_changes(plain->engine, 0, proposals, TRIALS, expected, &error));
    ASSERT_OK(backend->energy_changes(rig.engine, 0, proposals, TRIALS, changes, &error));
    for (uint32_t k = 0; k < TRIALS; k++)
        ASSERT_NEAR(changes[k], expected[k], 1e-3 * fmax(TEMPERATURE, expected[k] / 20));
    rig_close(&rig);
}

START_TEST(lennard_jones_has_the_same_changes_in_each_form) {
    RIG_BACKEND(backend);
    const char *const truncations[] = {"tail", "shift", "force-shift"};
    const char *table = table_of((Exponents){12, 6}, 3);
    for (int k = 0; k < 3; k++) {
        Rig plain;
        rig_open(&plain, backend, liquid_deck(truncations[k], ""));
        rig_run(&plain, 20, 0);
        assert_same_changes(&plain, liquid_deck(truncations[k], "form = mie\n"));
        assert_same_changes(&plain, liquid_deck(truncations[k], table));
        rig_close(&plain);
    }
}
END_TEST

/* Past `last`, the energy falls off as r^-6, as it does past a table's last row. */
typedef struct {
    Exponents exponents;
    double last;
} Curve;

static double energy_at(const Curve *curve, double r) {
    return r < curve->last ? mie(curve->exponents, r)
                           : mie(curve->exponents, curve->last) * pow(curve->last / r, 6);
}

static double energy_density(double r, void *curve) {
    return 2 * M_PI * r * r * energy_at(curve, r);
}

static double pressure_density(double r, void *curve) {
    const double slope =
        (energy_at(curve, r * (1 + 1e-5)) - energy_at(curve, r * (1 - 1e-5))) / 2e-5;
    return -2 * M_PI / 3 * r * r * slope;
}

static double beyond_cutoff(double (*density)(double, void *), Curve curve) {
    enum { INTERVALS = 200 };
    gsl_integration_workspace *work = gsl_integration_workspace_alloc(INTERVALS);
    gsl_function function = {density, &curve};
    double integral, error;
    ck_assert_int_eq(
        gsl_integration_qagiu(&function, CUTOFF, 0, 1e-8, INTERVALS, work, &integral, &error), 0);
    gsl_integration_workspace_free(work);
    return integral;
}

static void assert_tails(const char *rest, Curve curve) {
    Deck *deck = liquid_deck("tail", rest);
    const uint32_t counts[MAX_SPECIES] = {10};
    const double energy = 100 * beyond_cutoff(energy_density, curve);
    const double pressure = 100 * beyond_cutoff(pressure_density, curve);
    ASSERT_NEAR(composition_tail_energy_volume(&deck->model, counts), energy, -1e-6 * energy);
    ASSERT_NEAR(composition_tail_pressure_volume2(&deck->model, counts), pressure,
                -1e-6 * pressure);
    deck_free(deck);
}

START_TEST(tails_match_quadrature) {
    const Exponents all[] = {{12, 6}, {15.5, 6.66}, {9, 4.5}}, exponents = all[_i];
    char mie_pair[128];
    snprintf(mie_pair, sizeof mie_pair, "form = mie\n[pair A A]\nrepulsion = %g\nattraction = %g\n",
             exponents.n, exponents.m);
    assert_tails(mie_pair, (Curve){exponents, INFINITY});
    assert_tails(table_of(exponents, CUTOFF), (Curve){exponents, CUTOFF});
    assert_tails(table_of(exponents, 4), (Curve){exponents, 4});
}
END_TEST

static void add_changes(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, lennard_jones_has_the_same_changes_in_each_form, first, end);
}

RIG_CASES(form_changes, ON_GSL, add_changes)

TEST_CASE(form_tails) {
    tcase_add_loop_test(tests, tails_match_quadrature, 0, 3);
}
