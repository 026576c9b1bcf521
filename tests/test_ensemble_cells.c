/* Every backend in tilted cells, and with volume moves along axes. */
#include "rig.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>

/* ---- Volume moves ---- */

enum { GAS_COUNT = 6, GAS_CHAINS = 128, GAS_SAMPLES = 8 };

/* The density of V is V^N exp(-P V / T), a gamma distribution of shape N + 1. */
static bool volumes_follow_gamma(const Rig *rig, double shape) {
    double ranks[GAS_CHAINS * GAS_SAMPLES];
    for (int k = 0; k < GAS_CHAINS * GAS_SAMPLES; k++)
        ranks[k] = gsl_cdf_gamma_P(box_volume(rig->samples[k].box), shape,
                                   rig->states->temperature / rig->states->pressure);
    return looks_uniform(ranks, sizeof ranks / sizeof *ranks);
}

static void check_stretch(Box start, Box box, VolumeAxes axes) {
    double factors[3];
    for (int axis = 0; axis < 3; axis++) {
        factors[axis] = box.edge[axis] / start.edge[axis];
        bool may_change = axes == VOLUME_ALL || axes == VOLUME_EACH || (int)axes == VOLUME_X + axis;
        ck_assert((factors[axis] != 1) == may_change);
    }
    ASSERT_NEAR(box.tilt[TILT_XY], start.tilt[TILT_XY] * factors[0], 1e-12 * factors[0]);
    ASSERT_NEAR(box.tilt[TILT_XZ], start.tilt[TILT_XZ] * factors[0], 1e-12 * factors[0]);
    ASSERT_NEAR(box.tilt[TILT_YZ], start.tilt[TILT_YZ] * factors[1], 1e-12 * factors[1]);
    bool keeps_shape = fabs(factors[1] - factors[0]) + fabs(factors[2] - factors[0]) < 1e-12;
    ck_assert(keeps_shape == (axes == VOLUME_ALL));
}

START_TEST(an_ideal_gas_has_its_volumes_along_any_axes) {
    RIG_BACKEND(backend);
    const char *const names[] = {"all", "x", "y", "z", "each"};
    for (VolumeAxes axes = VOLUME_ALL; axes <= VOLUME_EACH; axes++) {
        Rig rig;
        rig_open(
            &rig, backend,
            rig_deck("[system]\ncell = 4 5 6 80 70 110\nstart = random\n[species A]\ncount = "
                     "%d\nsigma = 1\n"
                     "epsilon = 0\n[potential]\ncutoff = 1e-3\nneighbor_radius = 1e-3\ntruncation "
                     "= cut\n[run]\n"
                     "temperature = 1.5\npressure = 0.1\nseed = 3\nstep = 1\nvolume_step = 0.8\n"
                     "volume_moves = 5\nvolume_axes = %s\nreplicas = %d\nequilibration = 4\n"
                     "production = %d\n[observe]\nsample_every = 3\n",
                     GAS_COUNT, names[axes], GAS_CHAINS, 3 * GAS_SAMPLES));
        rig_run_deck(&rig);
        ck_assert(volumes_follow_gamma(&rig, GAS_COUNT + 1));
        ck_assert(!volumes_follow_gamma(&rig, GAS_COUNT));
        for (int c = 0; c < GAS_CHAINS; c++)
            check_stretch(rig.deck->box, rig.states[c].box, axes);
        rig_close(&rig);
    }
}
END_TEST

/* ---- One lattice in two cells ---- */

START_TEST(a_cube_and_an_equivalent_cell_hold_one_fluid) {
    RIG_BACKEND(backend);
    /* The second has the vectors a, a + b and b + c of the first. */
    const char *const cells[] = {"box = 5.5",
                                 "cell = 5.5 7.778174593052023 7.778174593052023 60 90 45"};
    Mean energy[2], pressure[2];
    for (int k = 0; k < 2; k++) {
        Rig rig;
        rig_open(
            &rig, backend,
            rig_deck(
                "[system]\n%s\nstart = random\n[species A]\ncount = 80\nsigma = 1\nepsilon = 1\n"
                "[potential]\ncutoff = 1.55\ntruncation = cut\n[run]\ntemperature = 1.5\nseed = 7\n"
                "step = 0.3\nreplicas = 12\nequilibration = 60\nproduction = "
                "150\n[observe]\nsample_every = 3\n",
                cells[k]));
        ck_assert(box_is_tilted(rig.deck->box) == k);
        rig_run_deck(&rig);
        energy[k] = rig_mean(&rig, energy_per_molecule);
        pressure[k] = rig_mean(&rig, virial_pressure);
        rig_close(&rig);
    }
    ASSERT_AGREES(energy[1], energy[0], 0.012);
    ASSERT_AGREES(pressure[1], pressure[0], 0.05);
}
END_TEST

/* ---- Narrow cells, against a sum over images ---- */

enum { MOST_SITES = 256 };

typedef struct {
    double energy;
    uint64_t far_centres; /* pairs that interact, with their centres beyond half the width */
} ImageSum;

/* Of Lennard-Jones sites with sigma = epsilon = 1, shifted at the cutoff. */
static void add_images(ImageSum *sum, Box box, double cutoff, const double centres[3],
                       const double arms[3]) {
    for (int image = 0; image < 125; image++) {
        int whole[3] = {image % 5 - 2, image / 5 % 5 - 2, image / 25 - 2};
        double between[3], d[3];
        box_point(box, (const double[3]){whole[0], whole[1], whole[2]}, between);
        for (int axis = 0; axis < 3; axis++) {
            between[axis] += centres[axis];
            d[axis] = between[axis] + arms[axis];
        }
        double r2 = dot_product(d, d);
        if (r2 >= cutoff * cutoff)
            continue;
        sum->energy += 4 * (pow(r2, -6) - pow(r2, -3) - pow(cutoff, -12) + pow(cutoff, -6));
        sum->far_centres += 4 * dot_product(between, between) > gsl_pow_2(box_shortest_width(box));
    }
}

static ImageSum sum_over_images(const Model *model, const Configuration *now) {
    const Species *species = &model->species[0];
    const uint32_t each = (uint32_t)species->site_count, count = now->count * each;
    double centre[MOST_SITES][3], arm[MOST_SITES][3];
    ck_assert_uint_le(count, MOST_SITES);
    ImageSum sum = {0};
    for (uint32_t a = 0; a < count; a++) {
        position_to_point(now->box, now->position[a / each], centre[a]);
        orientation_apply(now->orientation ? now->orientation[a / each] : orientation_identity(),
                          species->site_offset[a % each], arm[a]);
        for (uint32_t b = 0; b < a - a % each; b++) {
            double centres[3], arms[3];
            for (int axis = 0; axis < 3; axis++) {
                centres[axis] = centre[a][axis] - centre[b][axis];
                arms[axis] = arm[a][axis] - arm[b][axis];
            }
            add_images(&sum, now->box, model->cutoff, centres, arms);
        }
    }
    return sum;
}

static Deck *narrow_deck(const char *cell, bool is_molecular, double cutoff) {
    return rig_deck(
        "[system]\ncell = %s\nstart = random\n[species A]\n%s\n[potential]\ncutoff = %.17g\n"
        "truncation = shift\n[run]\ntemperature = 2\nseed = 9\nstep = 0.4\n%s"
        "equilibration = 0\nproduction = 1\n",
        cell,
        is_molecular
            ? "count = 20\nsite1 = P 0 0 0.95 1 1\nsite2 = Q 0 0 0 1 1\nsite3 = R 0 0 -0.95 1 1"
            : "count = 60\nsigma = 1\nepsilon = 1",
        cutoff, is_molecular ? "rotation_step = 0.5\n" : "");
}

START_TEST(narrow_cells_find_every_image) {
    RIG_BACKEND(backend);
    const char *const cells[] = {"5.5 5.5 5.5 60 60 60", "6 6 6 109.47 109.47 109.47",
                                 "5 5 6 90 90 120",      "7 9 7 60 110 100",
                                 "5.5 5.5 24 70 100 75", "26 6 6 100 75 60"};
    for (size_t k = 0; k < 2 * sizeof cells / sizeof *cells; k++) {
        const bool is_molecular = k % 2;
        Rig rig;
        rig_open(&rig, backend, narrow_deck(cells[k / 2], is_molecular, 1));
        double cutoff = 0.4999 * box_shortest_width(rig.deck->box);
        rig_close(&rig);
        rig_open(&rig, backend, narrow_deck(cells[k / 2], is_molecular, cutoff));
        rig_run(&rig, 60, 60);
        ImageSum sum = sum_over_images(rig.setup.model, rig_fetch(&rig, 0));
        ck_assert((sum.far_centres > 0) == is_molecular);
        Audit audit = rig_audit(&rig, 0);
        ASSERT_NEAR(rig.samples->energy, sum.energy, backend->is_exact ? 1e-3 : 1e-9);
        ASSERT_NEAR(audit.energy, sum.energy, backend->is_exact ? 1e-3 : 1e-9);
        ASSERT_NEAR(audit.drift, 0, backend->is_exact ? 0 : 1e-7);
        rig_close(&rig);
    }
}
END_TEST

static void add_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, an_ideal_gas_has_its_volumes_along_any_axes, first, end);
    tcase_add_loop_test(tests, a_cube_and_an_equivalent_cell_hold_one_fluid, first, end);
    tcase_add_loop_test(tests, narrow_cells_find_every_image, first, end);
}

RIG_CASES(ensemble_cells, ON_GSL, add_tests)
