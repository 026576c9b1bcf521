/* Every backend's Ewald sum, with a fixed number of molecules. */
#include "rig.h"

#define WATER(count) "[species W]\nmodel = spce\ncount = " #count "\n"
#define IONS(count)                                                                                \
    "[species Na]\nsigma = 2.35\nepsilon = 65.4\ncharge = 1\ncount = " #count "\n"                 \
    "[species Cl]\nsigma = 4.4\nepsilon = 50.3\ncharge = -1\ncount = " #count "\n"

static const struct {
    const char *species;
    double temperature;
} fluids[] = {{WATER(64), 300}, {WATER(54) IONS(3), 300}, {IONS(24), 1500}};
static const char *const cells[] = {"box = 12.6 13 14", "cell = 13.6 13.8 13.5 78 100 72"};
enum { FLUIDS = sizeof fluids / sizeof *fluids, CELLS = sizeof cells / sizeof *cells };

/* Lennard-Jones terms have no step or kink at their cutoff. */
static Deck *fluid_deck(int fluid, int cell, const char *potential, const char *run) {
    return rig_deck("[system]\nunits = real\n%s\n%s[potential]\ncutoff = 5.5\nneighbor_radius = 4\n"
                    "truncation = force-shift\nelectrostatics = ewald\n%s\n[run]\n"
                    "temperature = %g\nseed = 2\nstep = 0.4\nrotation_step = 0.6\n"
                    "equilibration = 0\nproduction = 1\n%s\n",
                    cells[cell], fluids[fluid].species, potential, fluids[fluid].temperature, run);
}

static double energy_if_stretched(Rig *rig, int axis, double log_factor) {
    Configuration frame = rig->configuration;
    double factors[3] = {1, 1, 1};
    factors[axis] = exp(log_factor);
    frame.box = box_stretched(frame.box, factors);
    return rig_sample_frame(rig, &frame).energy;
}

START_TEST(the_pressure_tensor_is_the_slope_of_the_energy) {
    RIG_BACKEND(backend);
    const double h = 2e-3;
    for (int k = 0; k < FLUIDS * CELLS; k++) {
        Rig rig;
        rig_open(&rig, backend,
                 fluid_deck(k / CELLS, k % CELLS, "alpha = 0.68\newald_n2 = 30", ""));
        rig_run(&rig, 25, 25);
        double ideal = rig_fetch(&rig, 0)->count * rig.states->temperature;
        for (int axis = 0; axis < 3; axis++) {
            double near = energy_if_stretched(&rig, axis, h) - energy_if_stretched(&rig, axis, -h);
            double far =
                energy_if_stretched(&rig, axis, 2 * h) - energy_if_stretched(&rig, axis, -2 * h);
            ASSERT_NEAR(rig.samples->virial[axis] / ideal, (far - 8 * near) / (12 * h * ideal),
                        0.01);
        }
        rig_close(&rig);
    }
}
END_TEST

static bool a_molecule_crosses_a_face(const Model *model, const Configuration *now) {
    for (uint32_t i = 0; i < now->count; i++) {
        double arm[3];
        orientation_apply(now->orientation[i], model->species[now->species[i]].site_offset[1], arm);
        box_fractions(now->box, arm, arm);
        for (int axis = 0; axis < 3; axis++)
            if (floor(grid_to_coordinate(now->position[i].at[axis], 1) + arm[axis]) != 0)
                return true;
    }
    return false;
}

static bool goes_both_ways(MoveCount moves) {
    return moves.accepted > 0 && moves.accepted < moves.tried;
}

START_TEST(the_running_energy_is_the_fresh_one) {
    RIG_BACKEND(backend);
    const double temperatures[] = {500, 510};
    const char *const runs[CELLS] = {"pressure = 500\nvolume_step = 0.03",
                                     "pressure = 500\nvolume_step = 0.03\nvolume_axes = each"};
    for (int cell = 0; cell < CELLS; cell++) {
        Rig rig;
        rig_open_ladder(&rig, backend, fluid_deck(1, cell, "ewald_accuracy = 1e-3", runs[cell]),
                        temperatures, 2, 1);
        for (int span = 0; span < 5; span++) {
            rig_run(&rig, 6, 0);
            for (int c = 0; c < 2; c++)
                ASSERT_NEAR(rig_audit(&rig, c).drift, 0, backend->is_exact ? 0 : 1e-4);
        }
        ck_assert(!rig.states[0].fault && !rig.states[1].fault);
        ck_assert(goes_both_ways(rig.states->moves[MOVE_VOLUME][0]));
        ck_assert(goes_both_ways(rig.states->moves[MOVE_EXCHANGE][0]));
        ck_assert(a_molecule_crosses_a_face(rig.setup.model, rig_fetch(&rig, 0)));
        rig_close(&rig);
    }
}
END_TEST

static double energy_of_frame(const Backend *backend, Deck *deck, const Configuration *frame) {
    Rig rig;
    rig_open(&rig, backend, deck);
    double energy = rig_sample_frame(&rig, frame).energy;
    rig_close(&rig);
    return energy;
}

START_TEST(other_alphas_give_one_energy) {
    RIG_BACKEND(backend);
    const char *const sums[] = {"", "ewald_accuracy = 1e-4\nalpha = 0.6",
                                "ewald_accuracy = 1e-4\nalpha = 0.72"};
    for (int k = 0; k < FLUIDS * CELLS; k++) {
        int fluid = k / CELLS, cell = k % CELLS;
        Rig rig;
        rig_open(&rig, backend, fluid_deck(fluid, cell, "ewald_accuracy = 1e-3", ""));
        rig_run(&rig, 25, 0);
        const Configuration *frame = rig_fetch(&rig, 0);
        Deck *uncharged = fluid_deck(fluid, cell, "", "");
        uncharged->model.coulomb_constant = 0;
        double converged = energy_of_frame(
            &gsl_backend, fluid_deck(fluid, cell, "alpha = 0.72\newald_n2 = 180", ""), frame);
        double coulomb = converged - energy_of_frame(&gsl_backend, uncharged, frame);
        for (int s = 0; s < 3; s++) {
            Deck *deck = fluid_deck(fluid, cell, sums[s], "");
            double allowed = deck->model.ewald_accuracy * fabs(coulomb);
            ASSERT_NEAR(energy_of_frame(backend, deck, frame), converged, allowed);
        }
        rig_close(&rig);
    }
}
END_TEST

/* In a cube of 4 x 4 x 4 ions, and in 3 x 3 x 3 primitive cells. Neighbours are 1 apart. */
START_TEST(rock_salt_has_its_madelung_constant) {
    RIG_BACKEND(backend);
    for (int is_tilted = 0; is_tilted < 2; is_tilted++) {
        const uint32_t pairs = is_tilted ? 27 : 32;
        Rig rig;
        rig_open(
            &rig, backend,
            rig_deck("[system]\n%s\n[species P]\nsigma = 0.8\nepsilon = 0\ncharge = 1\ncount = %u\n"
                     "[species M]\nsigma = 0.8\nepsilon = 0\ncharge = -1\ncount = %u\n"
                     "[potential]\ncutoff = 1.6\ntruncation = cut\nelectrostatics = "
                     "ewald\newald_accuracy = 1e-6\n"
                     "[run]\ntemperature = 0.01\nseed = 1\nstep = 0.1\nequilibration = "
                     "0\nproduction = 1\n",
                     is_tilted
                         ? "cell = 4.242640687119285 4.242640687119285 4.242640687119285 60 60 60"
                         : "box = 4",
                     pairs, pairs));
        Configuration *crystal = &rig.configuration;
        for (uint32_t i = 0; i < 2 * pairs; i++) {
            uint32_t side = is_tilted ? 3 : 4, n = is_tilted ? i / 2 : i;
            uint32_t place[3] = {n % side, n / side % side, n / side / side};
            crystal->species[i] = (is_tilted ? i : place[0] + place[1] + place[2]) % 2;
            double offset = is_tilted ? 0.5 * crystal->species[i] : 0;
            for (int axis = 0; axis < 3; axis++)
                crystal->position[i].at[axis] = coordinate_to_grid(place[axis] + offset, side);
        }
        ASSERT_NEAR(rig_sample_frame(&rig, crystal).energy / pairs, -1.747564595, 1e-5);
        rig_close(&rig);
    }
}
END_TEST

static void add_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, the_pressure_tensor_is_the_slope_of_the_energy, first, end);
    tcase_add_loop_test(tests, the_running_energy_is_the_fresh_one, first, end);
    tcase_add_loop_test(tests, other_alphas_give_one_energy, first, end);
    tcase_add_loop_test(tests, rock_salt_has_its_madelung_constant, first, end);
}

RIG_CASES(ensemble_ewald, ON_GSL, add_tests)
