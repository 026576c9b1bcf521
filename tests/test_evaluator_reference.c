/* Every evaluator, and the Ewald sum, against NIST's configurations and known lattice sums. */
#include "energy/ewald.h"
#include "energy_fixtures.h"

#define WATER_WITH(system, species)                                                                \
    "[system]\nunits = real\n" system "\n[species water]\nmodel = spce\n" species                  \
    "\n[potential]\ntruncation = tail\nelectrostatics = dsf\nalpha = 0.2\n"
#define WATER WATER_WITH("", "")

#define SALT                                                                                       \
    "[system]\nunits = real\nbox = %s\nstart = random\n"                                           \
    "[species Na]\ncount = %d\nsigma = 1\nepsilon = 0\ncharge = 1\n"                               \
    "[species Cl]\ncount = %d\nsigma = 1\nepsilon = 0\ncharge = -1\n"                              \
    "[potential]\ncutoff = 2\ntruncation = cut\nelectrostatics = dsf\nalpha = 0.2\n"

#define SKIP_WITHOUT_TABLE(table)                                                                  \
    do {                                                                                           \
        if (!reference_path(table))                                                                \
            SKIP("no reference files");                                                            \
    } while (0)

static const char *configuration_of(const char *folder, const char *table, int row) {
    char file[64], name[128];
    reference_cell(table, row, "file", file);
    snprintf(name, sizeof name, "%s/%s", folder, file);
    return reference_path(name);
}

START_TEST(nist_lennard_jones) {
    const char *table = "nist-lj/energies.csv";
    SKIP_UNLESS_USABLE(_i);
    SKIP_WITHOUT_TABLE(table);
    for (int row = 0; row < 8; row++) {
        char scheme[64];
        reference_cell(table, row, "scheme", scheme);
        const char *truncation = strcmp(scheme, "cut") == 0   ? "tail"
                                 : strcmp(scheme, "lfs") == 0 ? "force-shift"
                                                              : scheme;
        double cutoff = reference_cell(table, row, "rcut", NULL);
        Specimen specimen = specimen_from_file(
            _i, configuration_of("nist-lj", table, row),
            LJ_SPECIES "[potential]\ncutoff = %g\ntruncation = %s\n", cutoff, truncation);
        EnergyTotals totals = specimen_totals(&specimen);
        ASSERT_RELATIVE(totals.lennard_jones, reference_cell(table, row, "U_recomputed", NULL),
                        1e-9);
        ASSERT_RELATIVE(totals.virial, reference_cell(table, row, "W_recomputed", NULL), 1e-9);
        ASSERT_RELATIVE(totals.tail, reference_cell(table, row, "Ulrc_recomputed", NULL), 1e-9);
        ASSERT_NEAR((double)totals.site_pairs, reference_cell(table, row, "n_pairs", NULL), 0);
        specimen_free(&specimen);
    }
}

static EwaldTerms ewald_of(Specimen *specimen, int where, EwaldParameters given) {
    Error error;
    EwaldTerms terms;
    uint64_t wave_vectors;
    EwaldParameters parameters = ewald_complete(given, &specimen->deck->model, &specimen->sites,
                                                specimen_totals(specimen).site_pairs);
    ASSERT_OK(ewald_sum(backend_at(where)->evaluator, &specimen->evaluator->setup, &specimen->sites,
                        &parameters, &terms, &wave_vectors, &error));
    return terms;
}

static double converged_energy(Specimen *specimen, int where, EwaldParameters given) {
    EwaldTerms terms = ewald_of(specimen, where, given);
    return ewald_coulomb_energy(&terms);
}

START_TEST(nist_water_by_damped_shifted_force_and_converged_ewald) {
    const char *table = "nist-spce/dsf.csv";
    SKIP_UNLESS_USABLE(_i);
    SKIP_WITHOUT_TABLE(table);
    for (int row = 0; row < 2; row++) {
        Specimen specimen = specimen_from_file(_i, configuration_of("nist-spce", table, row),
                                               WATER "cutoff = 10\n");
        EnergyTotals totals = specimen_totals(&specimen);
        ASSERT_RELATIVE(totals.coulomb, reference_cell(table, row, "dsf_inter_K", NULL), 1e-6);
        ASSERT_RELATIVE(totals.lennard_jones, reference_cell(table, row, "lj_K", NULL), 1e-6);
        ASSERT_RELATIVE(totals.tail, reference_cell(table, row, "lj_lrc_K", NULL), 1e-6);
        ASSERT_NEAR((double)totals.site_pairs, reference_cell(table, row, "n_site_pairs", NULL), 0);
        ASSERT_RELATIVE(converged_energy(&specimen, _i, (EwaldParameters){0}),
                        reference_cell(table, row, "ewald_converged_coulomb_K", NULL), 1e-6);
        specimen_free(&specimen);
    }
}

START_TEST(nist_water_by_ewald_term_by_term) {
    const char *table = "nist-spce/energies.csv";
    SKIP_UNLESS_USABLE(_i);
    SKIP_WITHOUT_TABLE(table);
    for (int row = 0; row < 28; row += 7) {
        EwaldParameters nist = {reference_cell(table, row, "alpha_perA", NULL),
                                reference_cell(table, row, "rcut_A", NULL), 26};
        Specimen specimen = specimen_from_file(_i, configuration_of("nist-spce", table, row),
                                               WATER "cutoff = %g\n", nist.cutoff);
        EnergyTotals totals = specimen_totals(&specimen);
        EwaldTerms terms = ewald_of(&specimen, _i, nist);
        double total = totals.lennard_jones + totals.tail + ewald_coulomb_energy(&terms);
        double ours[] = {totals.lennard_jones, totals.tail,          terms.real, terms.fourier,
                         terms.self,           terms.intramolecular, total};
        for (int k = 0; k < 7; k++)
            ASSERT_RELATIVE(ours[k], reference_cell(table, row + k, "recomputed_K", NULL), 1e-6);
        ck_assert(!ewald_is_converged(&nist, specimen.sites.box));
        specimen_free(&specimen);
    }
}

START_TEST(rock_salt_has_its_madelung_constant) {
    SKIP_UNLESS_USABLE(_i);
    const int shapes[][3] = {{2, 2, 2}, {4, 6, 30}, {24, 24, 24}};
    for (size_t k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        const int *n = shapes[k], pairs = n[0] * n[1] * n[2] / 2;
        char box[64];
        snprintf(box, sizeof box, "%d %d %d", 3 * n[0], 3 * n[1], 3 * n[2]);
        Specimen specimen = specimen_from_start(_i, SALT, box, pairs, pairs);
        int next[2] = {0, pairs};
        for (int ion = 0; ion < 2 * pairs; ion++) {
            int at[3] = {ion % n[0], ion / n[0] % n[1], ion / n[0] / n[1]};
            double *xyz = specimen.sites.xyz[next[(at[0] + at[1] + at[2]) % 2]++];
            for (int axis = 0; axis < 3; axis++)
                xyz[axis] = 3 * at[axis] - 0.37;
        }
        ASSERT_RELATIVE(converged_energy(&specimen, _i, (EwaldParameters){0}),
                        -1.747564594633 * pairs * specimen.deck->model.coulomb_constant / 3, 2e-7);
        specimen_free(&specimen);
    }
}

START_TEST(the_converged_sum_does_not_depend_on_the_splitting) {
    Specimen specimen =
        specimen_from_start(ON_CPU, WATER_WITH("box = 16 21 45", "count = 120") "cutoff = 7\n");
    double automatic = converged_energy(&specimen, ON_CPU, (EwaldParameters){0});
    double scale = fabs(ewald_of(&specimen, ON_CPU, (EwaldParameters){0}).self);
    ASSERT_NEAR(converged_energy(&specimen, ON_CPU, (EwaldParameters){.alpha = 0.7}), automatic,
                5e-8 * scale);
    ASSERT_NEAR(converged_energy(&specimen, ON_CPU, (EwaldParameters){.cutoff = 6.5}), automatic,
                5e-8 * scale);
    specimen_free(&specimen);
}

static double wave_by_wave(const Specimen *specimen, const EwaldParameters *parameters) {
    const Sites *sites = &specimen->sites;
    const double unit = 2 * M_PI / sites->box.edge[2]; /* the longest edge */
    const int reach = (int)sqrt(parameters->n2), side = 2 * reach + 1;
    double sum = 0;
    for (int wave = 0; wave < side * side * side; wave++) {
        int n[3] = {wave % side - reach, wave / side % side - reach, wave / side / side - reach};
        double k[3], k2 = 0, cosines = 0, sines = 0;
        for (int axis = 0; axis < 3; axis++) {
            k[axis] = 2 * M_PI * n[axis] / sites->box.edge[axis];
            k2 += k[axis] * k[axis];
        }
        if (k2 == 0 || k2 > parameters->n2 * unit * unit * (1 + 1e-12))
            continue;
        for (uint32_t i = 0; i < sites->count; i++) {
            const double *r = sites->xyz[i], phase = k[0] * r[0] + k[1] * r[1] + k[2] * r[2];
            cosines += (sites->species[i] ? -1 : 1) * cos(phase);
            sines += (sites->species[i] ? -1 : 1) * sin(phase);
        }
        sum += exp(-k2 / pow(2 * parameters->alpha, 2)) / k2 * (cosines * cosines + sines * sines);
    }
    return specimen->deck->model.coulomb_constant * 2 * M_PI / box_volume(sites->box) * sum;
}

START_TEST(the_mesh_gives_the_fourier_term_of_the_direct_sum) {
    Specimen specimen = specimen_from_start(ON_CPU, SALT, "9 13 20", 15, 15);
    const EwaldParameters choices[] = {{0.3, 4, 1},  {3, 4, 4},     {2, 4, 100},
                                       {0.5, 4, 50}, {0.5, 4, 170}, {0.1, 4, 150}};
    for (size_t k = 0; k < sizeof choices / sizeof *choices; k++)
        ASSERT_RELATIVE(ewald_of(&specimen, ON_CPU, choices[k]).fourier,
                        wave_by_wave(&specimen, &choices[k]), 3e-8);
    specimen_free(&specimen);
}

/* The work is the pairs within the cutoff and the wave vectors. Both must grow only as N does. */
START_TEST(default_parameters_keep_the_work_linear) {
    Specimen specimen =
        specimen_from_start(ON_CPU, WATER_WITH("box = 30", "count = 1") "cutoff = 10\n");
    for (uint32_t count = 30000; count <= 3000000; count *= 10) {
        double edge = cbrt(10.0 * count);
        Sites sites = {.box = {{edge, edge, edge}}, .site_count = count};
        EwaldParameters chosen =
            ewald_complete((EwaldParameters){0}, &specimen.deck->model, &sites, 209ULL * count);
        ck_assert(ewald_is_converged(&chosen, sites.box));
        ck_assert(chosen.cutoff < 13 && pow(chosen.n2, 1.5) < 2.0 * count);
    }
    specimen_free(&specimen);
}

static void add_generic_tests(TCase *tests, int first, int end) {
    tcase_add_loop_test(tests, nist_lennard_jones, first, end);
    tcase_add_loop_test(tests, nist_water_by_damped_shifted_force_and_converged_ewald, first, end);
    tcase_add_loop_test(tests, nist_water_by_ewald_term_by_term, first, end);
    tcase_add_loop_test(tests, rock_salt_has_its_madelung_constant, first, end);
}

TEST_CASE(evaluator_reference) {
    add_generic_tests(tests, ON_CPU, ON_GPU);
    tcase_add_test(tests, the_converged_sum_does_not_depend_on_the_splitting);
    tcase_add_test(tests, the_mesh_gives_the_fourier_term_of_the_direct_sum);
    tcase_add_test(tests, default_parameters_keep_the_work_linear);
}

TEST_CASE(gpu_evaluator_reference) {
    add_generic_tests(tests, ON_GPU, ON_GPU + 1);
}
