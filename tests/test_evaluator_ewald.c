/* Every evaluator on decks with an Ewald sum, in boxes with and without a tilt. */
#include "energy/ewald.h"
#include "energy_fixtures.h"

#include <stdlib.h>

#define BRINE                                                                                      \
    "[system]\nunits = real\n%s\nstart = random\n"                                                 \
    "[species Na]\ncount = 2\nsigma = 2.35\nepsilon = 65\ncharge = 1\n"                            \
    "[species water]\ncount = 20\nmodel = tip4p-2005\n"                                            \
    "[species Cl]\ncount = 2\nsigma = 4.4\nepsilon = 50\ncharge = -1\n"                            \
    "[potential]\ncutoff = 6\nneighbor_radius = 4\ntruncation = force-shift\n"                     \
    "electrostatics = ewald\n%s\n"
enum { MOLECULES = 24 };

static const char *const CELLS[] = {"box = 13 17 15", "cell = 17 16 19 70 100 115"};
enum { CELL_COUNT = sizeof CELLS / sizeof *CELLS };

static double energy_of(Specimen *specimen) {
    EnergyTotals totals = specimen_totals(specimen);
    return totals.lennard_jones + totals.coulomb;
}

static double charge_at(const Specimen *specimen, uint32_t i, uint32_t site) {
    const Model *model = &specimen->deck->model;
    const Sites *sites = &specimen->sites;
    int type = model->species[sites->species[i]].site_type[site - sites->first_site[i]];
    return model->types[type].charge;
}

/* Over ordered pairs of a site of molecule i and one of j, with every k and -k apart. */
static double fourier_between(const Specimen *specimen, uint32_t i, uint32_t j) {
    const Sites *sites = &specimen->sites;
    const Evaluator *evaluator = specimen->evaluator;
    double sum = 0;
    for (uint32_t w = 0; w < evaluator->wave_count; w++) {
        double k[3];
        wave_vector(sites->box, evaluator->waves[w], k);
        double k2 = dot_product(k, k), weight = 2 * exp(-k2 / pow(2 * evaluator->alpha, 2)) / k2;
        for (uint32_t a = sites->first_site[i]; a < sites->first_site[i + 1]; a++)
            for (uint32_t b = sites->first_site[j]; b < sites->first_site[j + 1]; b++)
                sum += weight * charge_at(specimen, i, a) * charge_at(specimen, j, b) *
                       cos(dot_product(k, sites->xyz[a]) - dot_product(k, sites->xyz[b]));
    }
    return specimen->deck->model.coulomb_constant * 2 * M_PI / box_volume(sites->box) * sum;
}

/* The terms of molecule i with itself and its own images. */
static double own_energy(const Specimen *specimen, uint32_t i) {
    const Sites *sites = &specimen->sites;
    double alpha = specimen->evaluator->alpha, sum = 0;
    for (uint32_t a = sites->first_site[i]; a < sites->first_site[i + 1]; a++) {
        for (uint32_t b = sites->first_site[i]; b < sites->first_site[i + 1]; b++) {
            double r = nearest_distance(sites->xyz[a], sites->xyz[b], sites->box);
            sum += charge_at(specimen, i, a) * charge_at(specimen, i, b) *
                   (a == b ? alpha * M_2_SQRTPI : erf(alpha * r) / r);
        }
    }
    return fourier_between(specimen, i, i) - specimen->deck->model.coulomb_constant * sum / 2;
}

START_TEST(molecules_and_pairs_add_up_to_the_whole) {
    SKIP_UNLESS_USABLE(_i);
    for (int c = 0; c < CELL_COUNT; c++) {
        Specimen specimen = specimen_from_start(_i, BRINE, CELLS[c], "ewald_n2 = 20");
        specimen_disturb(&specimen, 0.05);
        double energies[MOLECULES], pairs[MOLECULES], all = 0, fourier = 0;
        uint8_t is_neighbor[MOLECULES];
        EnergyTotals totals;
        Error error;
        ASSERT_OK(evaluator_totals(specimen.evaluator, &totals, energies, NULL, &error));
        for (uint32_t i = 0; i < MOLECULES; i++) {
            ASSERT_OK(evaluator_target(specimen.evaluator, i, pairs, is_neighbor, &error));
            double share = own_energy(&specimen, i);
            for (uint32_t j = 0; j < MOLECULES; j++) {
                share += pairs[j] / 2;
                fourier += fourier_between(&specimen, i, j);
            }
            ASSERT_NEAR(energies[i], share, 1e-7 + 1e-12 * fabs(share));
            all += energies[i];
        }
        ASSERT_RELATIVE(all, totals.lennard_jones + totals.coulomb, 1e-11);
        ASSERT_RELATIVE(totals.ewald.fourier, fourier, 1e-11);
        ASSERT_RELATIVE(ewald_coulomb_energy(&totals.ewald), totals.coulomb, 1e-12);
        specimen_free(&specimen);
    }
}

START_TEST(virials_are_derivatives_of_the_whole_sum) {
    SKIP_UNLESS_USABLE(_i);
    for (int c = 0; c < CELL_COUNT; c++) {
        Specimen specimen = specimen_from_start(_i, BRINE, CELLS[c], "alpha = 0.4\newald_n2 = 20");
        specimen_disturb(&specimen, 0.05);
        specimen_check_virials(&specimen);
        specimen_free(&specimen);
    }
}

/* Each trial also bends its molecule. The second evaluator always starts afresh. */
START_TEST(trials_and_commits_match_fresh_sums) {
    SKIP_UNLESS_USABLE(_i);
    for (int c = 0; c < CELL_COUNT; c++) {
        Specimen kept = specimen_from_start(_i, BRINE, CELLS[c], "ewald_n2 = 20");
        Specimen fresh = specimen_from_start(_i, BRINE, CELLS[c], "ewald_n2 = 20");
        double before = energy_of(&fresh);
        Error error;
        for (uint32_t round = 0; round < 60; round++) {
            uint32_t i = 7 * round % MOLECULES, first = fresh.sites.first_site[i];
            double xyz[MAX_SITES][3] = {{0}}, change;
            for (uint32_t k = 0; first + k < fresh.sites.first_site[i + 1]; k++)
                for (uint32_t axis = 0; axis < 3; axis++)
                    xyz[k][axis] = fresh.sites.xyz[first + k][axis] +=
                        probe_number(round, axis) + 0.02 * probe_number(round, 3 * k + axis + 3);
            TrialBatch batch = {1, &i, (const double(*)[3])xyz};
            ASSERT_OK(evaluator_trials(kept.evaluator, &batch, &change, &error));
            ASSERT_OK(evaluator_commit(kept.evaluator, i, batch.xyz, &error));
            double after = energy_of(&fresh);
            ASSERT_NEAR(change, after - before, 1e-7 + 1e-12 * (fabs(after) + fabs(before)));
            before = after;
        }
        EnergyTotals running;
        ASSERT_OK(evaluator_totals(kept.evaluator, &running, NULL, NULL, &error));
        ASSERT_RELATIVE(running.ewald.fourier, specimen_totals(&fresh).ewald.fourier, 1e-12);
        specimen_free(&kept);
        specimen_free(&fresh);
    }
}

/* Adding one vector of a cell to another describes the same lattice. */
START_TEST(equivalent_cells_and_other_alphas_give_one_energy) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, BRINE, "box = 22 21 23", "ewald_accuracy = 1e-6");
    specimen_disturb(&specimen, 0);
    EnergyTotals upright = specimen_totals(&specimen);
    Box *box = &specimen.sites.box;
    box->tilt[TILT_XY] = box->edge[0];
    box->tilt[TILT_YZ] = -box->edge[1];
    Model *model = &specimen.deck->model;
    model->is_alpha_given = true;
    for (int step = 0; step < 3; step++) {
        model->alpha = 0.64 + 0.02 * step;
        specimen_attach(&specimen, _i);
        EnergyTotals tilted = specimen_totals(&specimen);
        ASSERT_RELATIVE(tilted.lennard_jones, upright.lennard_jones, 1e-11);
        ASSERT_RELATIVE(tilted.coulomb, upright.coulomb, 2 * model->ewald_accuracy);
    }
    specimen_free(&specimen);
}

START_TEST(the_mesh_agrees_in_a_tilted_cell) {
    Specimen specimen = specimen_from_start(ON_CPU, BRINE, CELLS[1], "alpha = 0.5\newald_n2 = 60");
    specimen_disturb(&specimen, 0.05);
    EwaldTerms direct = specimen_totals(&specimen).ewald, meshed;
    uint64_t wave_vectors;
    Error error;
    ASSERT_OK(ewald_sum(&cpu_evaluator, &specimen.evaluator->setup, &specimen.sites,
                        &(EwaldParameters){0.5, 6, 60}, &meshed, &wave_vectors, &error));
    ck_assert_uint_eq(wave_vectors, 2 * specimen.evaluator->wave_count);
    ASSERT_RELATIVE(meshed.fourier, direct.fourier, 3e-8);
    ASSERT_RELATIVE(meshed.real, direct.real, 1e-12);
    specimen_free(&specimen);
}

START_TEST(threads_change_no_bit_of_an_ewald_sum) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, BRINE, CELLS[1], "ewald_n2 = 20");
    EnergyTotals first = specimen_totals(&specimen);
    for (int threads = 1; threads <= 3; threads++) {
        specimen.evaluator->setup.threads = threads;
        EnergyTotals again = specimen_totals(&specimen);
        ck_assert(again.coulomb == first.coulomb && again.axis_virial[2] == first.axis_virial[2]);
    }
    specimen_free(&specimen);
}

static void add_generic_tests(TCase *tests, int first, int end) {
    const TTest *generic[] = {
        molecules_and_pairs_add_up_to_the_whole, virials_are_derivatives_of_the_whole_sum,
        trials_and_commits_match_fresh_sums,     equivalent_cells_and_other_alphas_give_one_energy,
        threads_change_no_bit_of_an_ewald_sum,
    };
    for (size_t k = 0; k < sizeof generic / sizeof generic[0]; k++)
        tcase_add_loop_test(tests, generic[k], first, end);
}

TEST_CASE(evaluator_ewald) {
    add_generic_tests(tests, ON_CPU, ON_GPU);
    tcase_add_test(tests, the_mesh_agrees_in_a_tilted_cell);
}

TEST_CASE(gpu_evaluator_ewald) {
    add_generic_tests(tests, ON_GPU, ON_GPU + 1);
}
