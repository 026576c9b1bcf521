/* Every evaluator against a sum over all pairs that is written out here. */
#include "energy/cells.h"
#include "energy_fixtures.h"

#include <stdlib.h>

#define MIXTURE                                                                                    \
    "[system]\n%s\nstart = %s\n"                                                                   \
    "[species A]\ncount = 90\nsigma = 1\nepsilon = 1\n"                                            \
    "[species B]\ncount = 43\nsigma = 0.8\nepsilon = 0.5\n"                                        \
    "[species ghost]\ncount = 7\nsigma = 1\nepsilon = 0\n"                                         \
    "[pair A B]\nepsilon = 1.5\ncutoff = 2\n"                                                      \
    "[potential]\ncutoff = 2.5\ntruncation = %s\n%s\n"

#define MOLECULES_AND_IONS                                                                         \
    "[system]\nunits = real\n%s\n"                                                                 \
    "[species Na]\ncount = 3\nsigma = 2.35\nepsilon = 65\ncharge = 1\n"                            \
    "[species water]\ncount = 40\nmodel = tip4p-2005\n"                                            \
    "[species gas]\ncount = 9\nmodel = co2\n"                                                      \
    "[species Cl]\ncount = 3\nsigma = 4.4\nepsilon = 50\ncharge = -1\n"                            \
    "[potential]\ncutoff = 7\ntruncation = %s\nelectrostatics = dsf\nalpha = 0.25\n%s\n"

#define PLAIN_LIQUID                                                                               \
    "[system]\nbox = %.17g\n" LJ_SPECIES "count = %u\n"                                            \
    "[potential]\ncutoff = 2.5\ntruncation = cut\nneighbor_radius = 1.05\n"

static double bare_lj(const PairParameters *pair, double r) {
    return 4 * pair->epsilon * (pow(pair->sigma / r, 12) - pow(pair->sigma / r, 6));
}

static double bare_coulomb(const PairParameters *damping, double r) {
    return erfc(damping->sigma * r) / r;
}

static double truncated(double (*u)(const PairParameters *, double), const PairParameters *pair,
                        Truncation truncation, double r) {
    double rc = pair->cutoff, h = 1e-3;
    double slope =
        (8 * (u(pair, rc + h) - u(pair, rc - h)) - u(pair, rc + 2 * h) + u(pair, rc - 2 * h)) /
        (12 * h);
    return r >= rc ? 0
                   : u(pair, r) - (truncation >= TRUNCATION_SHIFT ? u(pair, rc) : 0) -
                         (truncation == TRUNCATION_FORCE_SHIFT ? slope * (r - rc) : 0);
}

/* The shortest over the images around the one with the smallest fractions. */
static double distance(Box box, const double a[3], const double b[3]) {
    double near[3], shortest = INFINITY;
    nearest_separation(a, b, box, near);
    for (int image = 0; image < (box_is_tilted(box) ? 27 : 1); image++) {
        double d[3] = {(image + 1) % 3 - 1, (image / 3 + 1) % 3 - 1, (image / 9 + 1) % 3 - 1};
        box_point(box, d, d);
        for (int axis = 0; axis < 3; axis++)
            d[axis] += near[axis];
        shortest = fmin(shortest, dot_product(d, d));
    }
    return sqrt(shortest);
}

/* Adds the terms between molecules i and j. */
static void add_pair(const Specimen *specimen, uint32_t i, uint32_t j, EnergyTotals *sum) {
    const Model *model = &specimen->deck->model;
    const Sites *sites = &specimen->sites;
    const Species *one = &model->species[sites->species[i]];
    const Species *two = &model->species[sites->species[j]];
    for (int a = 0; a < one->site_count && i != j; a++) {
        for (int b = 0; b < two->site_count; b++) {
            double r = distance(sites->box, sites->xyz[sites->first_site[i] + a],
                                sites->xyz[sites->first_site[j] + b]);
            const PairParameters *pair = &model->pairs[one->site_type[a]][two->site_type[b]];
            PairParameters damping = {.sigma = model->alpha, .cutoff = model->cutoff};
            double charges =
                model->types[one->site_type[a]].charge * model->types[two->site_type[b]].charge;
            if (r < pair->cutoff)
                sum->lennard_jones += truncated(bare_lj, pair, model->truncation, r);
            if (charges != 0)
                sum->coulomb += model->coulomb_constant * charges *
                                truncated(bare_coulomb, &damping, TRUNCATION_FORCE_SHIFT, r);
            sum->site_pairs += r < pair->cutoff;
            sum->overlaps += r < model->overlap_radius;
            sum->neighbor_pairs += a == 0 && b == 0 && r < model->neighbor_radius;
        }
    }
}

static EnergyTotals sum_for(const Specimen *specimen, uint32_t i) {
    EnergyTotals sum = {0};
    for (uint32_t j = 0; j < specimen->sites.count; j++)
        add_pair(specimen, i, j, &sum);
    return sum;
}

static double energy_of(EnergyTotals totals) {
    return totals.lennard_jones + totals.coulomb;
}

#define ASSERT_CLOSE(value, expected) ASSERT_NEAR(value, expected, 1e-7 + 1e-10 * fabs(expected))

static void check_target(const Specimen *specimen, const NeighborList *list, uint32_t i) {
    uint32_t count = specimen->sites.count, next = list->first[i];
    double *energies = calloc(count, sizeof *energies);
    uint8_t *is_neighbor = calloc(count, 1);
    Error error;
    ASSERT_OK(evaluator_target(specimen->evaluator, i, energies, is_neighbor, &error));
    for (uint32_t j = 0; j < count; j++) {
        EnergyTotals pair = {0};
        add_pair(specimen, i, j, &pair);
        ASSERT_CLOSE(energies[j], energy_of(pair));
        ck_assert_uint_eq(is_neighbor[j], pair.neighbor_pairs);
        if (pair.neighbor_pairs)
            ck_assert_uint_eq(list->molecules[next++], j);
    }
    ck_assert_uint_eq(next, list->first[i + 1]);
    free(energies);
    free(is_neighbor);
}

/* Checks every `stride`-th molecule, back from the last, and the totals too if that is all. */
static void check_state(const Specimen *specimen, uint32_t stride) {
    uint32_t count = specimen->sites.count, *counts = calloc(count, sizeof *counts);
    double *energies = calloc(count, sizeof *energies);
    EnergyTotals totals, twice = {0};
    NeighborList list;
    Error error;
    ASSERT_OK(evaluator_totals(specimen->evaluator, &totals, energies, counts, &error));
    ASSERT_OK(evaluator_neighbors(specimen->evaluator, &list, &error));
    for (uint32_t i = (count - 1) % stride; i < count; i += stride) {
        EnergyTotals own = sum_for(specimen, i);
        ASSERT_CLOSE(energies[i], energy_of(own) / 2);
        ck_assert_uint_eq(counts[i], own.neighbor_pairs);
        for (uint32_t j = 0; j < count && stride == 1; j++)
            add_pair(specimen, i, j, &twice);
        if (i % 8 == (count - 1) % 8)
            check_target(specimen, &list, i);
    }
    if (stride == 1) {
        ASSERT_CLOSE(totals.lennard_jones, twice.lennard_jones / 2);
        ASSERT_CLOSE(totals.coulomb, twice.coulomb / 2);
        ck_assert_uint_eq(2 * totals.site_pairs, twice.site_pairs);
        ck_assert_uint_eq(2 * totals.neighbor_pairs, twice.neighbor_pairs);
        ck_assert_uint_eq(2 * totals.overlaps, twice.overlaps);
    }
    neighbor_list_free(&list);
    free(energies);
    free(counts);
}

START_TEST(every_model_and_box_matches_the_sum_over_all_pairs) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimens[] = {
        specimen_from_start(_i, MIXTURE, "box = 5", "fcc", "cut",
                            ""), /* a cutoff of half the box */
        specimen_from_start(_i, MIXTURE, "box = 5 8 11", "fcc", "tail", "overlap_radius = 1.3"),
        specimen_from_start(_i, MIXTURE, "box = 13 5.1 7.5", "fcc", "shift",
                            "neighbor_radius = 2.55"),
        specimen_from_start(_i, MIXTURE, "box = 10.5", "random", "force-shift", ""),
        specimen_from_start(_i, MOLECULES_AND_IONS, "box = 14", "tail", "overlap_radius = 2"),
        specimen_from_start(_i, MOLECULES_AND_IONS, "box = 22 15 29", "force-shift", ""),
        specimen_from_start(_i, MIXTURE, "cell = 6.2 6.2 6.2 60 60 60", "random", "cut", ""),
        specimen_from_start(_i, MIXTURE, "cell = 19 9.5 12 80 115 50", "random", "shift", ""),
        specimen_from_start(_i, MOLECULES_AND_IONS, "cell = 25 19 31 70 100 125", "tail", ""),
    };
    for (size_t k = 0; k < sizeof specimens / sizeof *specimens; k++) {
        specimen_disturb(&specimens[k], 0.1);
        check_state(&specimens[k], 1);
        specimen_free(&specimens[k]);
    }
}

START_TEST(the_only_close_pair_is_found_when_it_comes_last) {
    SKIP_UNLESS_USABLE(_i);
    const uint32_t counts[] = {1, 2, 31, 33, 1023, 1025, 5999};
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
        uint32_t count = counts[k];
        Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 6 * cbrt(count) + 6, count);
        double(*xyz)[3] = specimen.sites.xyz;
        if (count > 1) {
            memcpy(xyz[count - 1], xyz[count - 2], sizeof *xyz);
            xyz[count - 1][2] += 1.02;
        }
        EnergyTotals totals = specimen_totals(&specimen);
        ASSERT_NEAR(totals.lennard_jones, count > 1 ? 4 * (pow(1.02, -12) - pow(1.02, -6)) : 0,
                    1e-11);
        ck_assert_uint_eq(totals.site_pairs, count > 1);
        ck_assert_uint_eq(totals.neighbor_pairs, count > 1);
        check_state(&specimen, count / 3 + 1);
        specimen_free(&specimen);
    }
}

START_TEST(coordinates_on_and_beyond_the_faces_are_wrapped) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 20.0, 4U);
    const double xyz[4][3] = {{20, 20, 20}, {-1e-17, -1e-17, 1}, {-20, 19, 0}, {2.5, 0, 140}};
    memcpy(specimen.sites.xyz, xyz, sizeof xyz);
    EnergyTotals totals = specimen_totals(&specimen);
    ck_assert_uint_eq(totals.site_pairs, 3); /* the last lies exactly on the cutoff of the first */
    ck_assert_uint_eq(totals.neighbor_pairs, 2);
    ASSERT_NEAR(totals.lennard_jones, 4 * (1.0 / 64 - 1.0 / 8), 1e-13);
    specimen_free(&specimen);
}

/* If cells grew with the box, this would be a sum over 10^9 pairs. */
START_TEST(a_droplet_in_a_huge_box_matches_too) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 34.0, 32000U);
    Sites *sites = &specimen.sites;
    for (int axis = 0; axis < 3; axis++)
        sites->box.edge[axis] = 9e4 + axis;
    for (uint32_t k = 0; k < sites->count; k++)
        for (int axis = 0; axis < 3; axis++)
            sites->xyz[k][axis] = ldexp(round(ldexp(sites->xyz[k][axis] - 17, 20)), -20);
    specimen_totals(&specimen);
    check_state(&specimen, 3001);
    specimen_free(&specimen);
}

START_TEST(cells_stay_narrow_and_few_in_any_box) {
    for (uint32_t k = 0; k < 2000; k++) {
        Box box = {0};
        for (uint32_t axis = 0; axis < 3; axis++)
            box.edge[axis] = 2 * pow(200, 1 + probe_number(k, axis));
        uint32_t sites = (uint32_t)pow(1000, 1 + probe_number(k, 3));
        CellGrid grid = cell_grid(box, 1, sites);
        ck_assert_uint_le(cell_count(&grid), CELLS_PER_SITE * sites);
        for (int axis = 0; axis < 3; axis++) {
            double reach = cells_per_range(axis) / grid.scale[axis];
            ck_assert_msg(reach > 1 && reach < 4, "cells reach %g", reach);
        }
    }
}

START_TEST(virials_are_derivatives_of_the_energy) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, MOLECULES_AND_IONS, "box = 15", "force-shift", "");
    specimen_check_virials(&specimen);
    specimen_free(&specimen);
}

static void swap_sites(Sites *sites, uint32_t i, double (*xyz)[3]) {
    for (uint32_t k = sites->first_site[i]; k < sites->first_site[i + 1]; k++, xyz++) {
        double old[3];
        memcpy(old, sites->xyz[k], sizeof old);
        memcpy(sites->xyz[k], *xyz, sizeof old);
        memcpy(*xyz, old, sizeof old);
    }
}

/* Returns how many trials of the batch the hard core forbade. */
static int check_batch_and_commit(Specimen *specimen, uint32_t round, double step) {
    enum { TRIALS = 3 };
    Sites *sites = &specimen->sites;
    size_t stride = (size_t)specimen->evaluator->trial_stride;
    uint32_t molecules[TRIALS];
    double xyz[TRIALS * MAX_SITES][3] = {{0}}, changes[TRIALS];
    for (uint32_t t = 0; t < TRIALS; t++) {
        uint32_t i = molecules[t] = (uint32_t)(fabs(probe_number(round, t)) * sites->count);
        for (uint32_t k = 0; k < sites->first_site[i + 1] - sites->first_site[i]; k++)
            for (uint32_t axis = 0; axis < 3; axis++)
                xyz[t * stride + k][axis] = sites->xyz[sites->first_site[i] + k][axis] +
                                            step * probe_number(round, 10 + 3 * t + axis);
    }
    Error error;
    TrialBatch batch = {TRIALS, molecules, (const double(*)[3])xyz};
    ASSERT_OK(evaluator_trials(specimen->evaluator, &batch, changes, &error));
    int forbidden = 0;
    size_t best = 0;
    for (size_t t = 0; t < TRIALS; t++) {
        EnergyTotals before = sum_for(specimen, molecules[t]);
        swap_sites(sites, molecules[t], xyz + t * stride);
        EnergyTotals after = sum_for(specimen, molecules[t]);
        swap_sites(sites, molecules[t], xyz + t * stride);
        forbidden += after.overlaps > before.overlaps;
        if (after.overlaps > before.overlaps)
            ck_assert(changes[t] == INFINITY);
        else
            ASSERT_NEAR(changes[t], energy_of(after) - energy_of(before),
                        1e-6 + 1e-10 * (fabs(energy_of(after)) + fabs(energy_of(before))));
        best = changes[t] < changes[best] ? t : best;
    }
    ASSERT_OK(
        evaluator_commit(specimen->evaluator, molecules[best], batch.xyz + best * stride, &error));
    swap_sites(sites, molecules[best], xyz + best * stride);
    return forbidden;
}

START_TEST(trials_stay_right_through_many_commits) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimens[] = {
        specimen_from_start(_i, MIXTURE, "box = 11 5 8", "fcc", "shift", "overlap_radius = 0.9"),
        specimen_from_start(_i, MOLECULES_AND_IONS, "box = 22 15 29", "cut",
                            "overlap_radius = 2.5"),
        specimen_from_start(_i, MOLECULES_AND_IONS, "cell = 25 19 31 70 100 125", "cut",
                            "overlap_radius = 2.5"),
    };
    for (int k = 0; k < 3; k++) {
        int forbidden = 0;
        for (uint32_t round = 0; round < 150; round++)
            forbidden += check_batch_and_commit(&specimens[k], round, k ? 9 : 3);
        ck_assert_msg(forbidden > 20 && forbidden < 430, "%d trials were forbidden", forbidden);
        check_state(&specimens[k], 1);
        specimen_free(&specimens[k]);
    }
}

START_TEST(a_large_batch_equals_its_trials_one_by_one) {
    SKIP_UNLESS_USABLE(_i);
    enum { TRIALS = 70001 };
    Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 6.0, 33U);
    uint32_t *molecules = calloc(TRIALS, sizeof *molecules);
    double(*xyz)[3] = calloc(TRIALS, sizeof *xyz), *changes = calloc(TRIALS, sizeof *changes);
    for (uint32_t t = 0; t < TRIALS; t++) {
        molecules[t] = t % 33;
        for (uint32_t axis = 0; axis < 3; axis++)
            xyz[t][axis] = 9 * probe_number(t, axis);
    }
    Error error;
    TrialBatch batch = {TRIALS, molecules, (const double(*)[3])xyz};
    ASSERT_OK(evaluator_trials(specimen.evaluator, &batch, changes, &error));
    for (size_t t = 0; t < TRIALS; t += 700) {
        double alone;
        TrialBatch one = {1, molecules + t, batch.xyz + t};
        ASSERT_OK(evaluator_trials(specimen.evaluator, &one, &alone, &error));
        ck_assert(alone == changes[t] && alone != 0);
    }
    free(molecules);
    free(xyz);
    free(changes);
    specimen_free(&specimen);
}

START_TEST(repeats_and_threads_change_no_bit) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 15.0, 2560U);
    specimen_disturb(&specimen, 0.2);
    EnergyTotals first = specimen_totals(&specimen);
    for (int threads = 1; threads <= 3; threads++) {
        specimen.evaluator->setup.threads = threads;
        EnergyTotals again = specimen_totals(&specimen);
        ck_assert(again.lennard_jones == first.lennard_jones && again.virial == first.virial);
    }
    specimen_free(&specimen);
}

START_TEST(sites_at_one_point_and_long_radii_are_refused) {
    SKIP_UNLESS_USABLE(_i);
    Specimen specimen = specimen_from_start(_i, PLAIN_LIQUID, 6.0, 33U);
    Error error;
    EnergyTotals totals;
    double change;
    TrialBatch onto_another = {1, &(uint32_t){20}, (const double(*)[3])specimen.sites.xyz + 5};
    ASSERT_OK(evaluator_trials(specimen.evaluator, &onto_another, &change, &error));
    ck_assert(change == INFINITY);
    ASSERT_OK(evaluator_commit(specimen.evaluator, 20, onto_another.xyz, &error));
    ck_assert(!evaluator_totals(specimen.evaluator, &totals, NULL, NULL, &error));
    ck_assert_int_eq(error.status, PAIRMC_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "molecules 5 and 20"));

    specimen.sites.box.edge[1] = 4.9;
    ck_assert(!evaluator_load(specimen.evaluator, &specimen.sites, &error));
    ck_assert(strstr(error.message, "2.5") && strstr(error.message, "2.45"));
    specimen_free(&specimen);
}

/* A perfect crystal has the same energy for each atom at any size. */
START_TEST(a_million_atoms_match_a_small_crystal) {
    SKIP_UNLESS_USABLE(_i);
    Specimen small = specimen_from_start(_i, PLAIN_LIQUID, 4 * 1.6, 256U);
    Specimen large = specimen_from_start(_i, PLAIN_LIQUID, 63 * 1.6, 4U * 63 * 63 * 63);
    EnergyTotals few = specimen_totals(&small), many = specimen_totals(&large);
    ASSERT_RELATIVE(many.lennard_jones / large.sites.count, few.lennard_jones / 256, 1e-9);
    ck_assert_uint_eq(many.site_pairs, few.site_pairs / 256 * large.sites.count);
    specimen_free(&small);
    specimen_free(&large);
}

static void add_generic_tests(TCase *tests, int first, int end) {
    const TTest *generic[] = {
        every_model_and_box_matches_the_sum_over_all_pairs,
        the_only_close_pair_is_found_when_it_comes_last,
        coordinates_on_and_beyond_the_faces_are_wrapped,
        a_droplet_in_a_huge_box_matches_too,
        virials_are_derivatives_of_the_energy,
        trials_stay_right_through_many_commits,
        a_large_batch_equals_its_trials_one_by_one,
        repeats_and_threads_change_no_bit,
        sites_at_one_point_and_long_radii_are_refused,
    };
    for (size_t k = 0; k < sizeof generic / sizeof generic[0]; k++)
        tcase_add_loop_test(tests, generic[k], first, end);
}

TEST_CASE(evaluator) {
    add_generic_tests(tests, ON_CPU, ON_GPU);
    tcase_add_test(tests, cells_stay_narrow_and_few_in_any_box);
    tcase_add_loop_test(tests, a_million_atoms_match_a_small_crystal, ON_CPU, ON_CPU + 1);
}

TEST_CASE(gpu_evaluator) {
    add_generic_tests(tests, ON_GPU, ON_GPU + 1);
    tcase_add_loop_test(tests, a_million_atoms_match_a_small_crystal, ON_GPU, ON_GPU + 1);
}
