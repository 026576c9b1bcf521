/* Files that other programs wrote, against what other readers found in them. */
#include "frame_checks.h"
#include "io/text.h"
#include "model/cell.h"

enum { NAME, ATOMS = 2, FRAMES, EDGES, ANGLES = 7, FIRST_POSITION = 10, FIELD_COUNT = 13 };

static void check_indexed_file(char **fields, FrameExpectations any_name) {
    char name[256];
    snprintf(name, sizeof name, "files/%s", fields[NAME]);
    const char *path = reference_path(name);
    ck_assert_ptr_nonnull(path);
    double values[FIELD_COUNT];
    for (int k = ATOMS; k < FIELD_COUNT; k++)
        values[k] = strtod(fields[k], NULL);
    bool has_box = *fields[EDGES] != '\0';
    if (!has_box)
        assert_path_refused(path, any_name, name, "no box in the file or the deck");
    FrameExpectations expected = has_box ? any_name : with_cube(any_name, 50);
    if (strstr(name, "molcrystal")) /* its last frame is a test of columns, with atoms repeated */
        assert_path_refused(path, expected, "(frame 2)", "same point");
    else
        last_sites_at(path, expected, (int)values[FRAMES]);
    Error error;
    Sites sites;
    FrameReader *reader = frame_reader_open(path, &expected, &error);
    ck_assert_int_eq(frame_read_sites(reader, &sites, NULL, &error), FRAME_READ);
    ck_assert_int_eq(sites.count, (int)values[ATOMS]);
    double cell[CELL_NUMBERS];
    cell_of_box(sites.box, cell);
    for (int axis = 0; axis < 3; axis++) {
        ASSERT_NEAR(cell[axis], has_box ? values[EDGES + axis] : 50, 1e-9);
        ASSERT_NEAR(cell[CELL_ANGLES + axis], has_box ? values[ANGLES + axis] : 90, 1e-9);
        ASSERT_NEAR(sites.xyz[0][axis], values[FIRST_POSITION + axis],
                    strstr(name, ".dcd") ? 1e-5 : 1e-9);
    }
    sites_free(&sites);
    frame_reader_close(reader);
}

START_TEST(every_indexed_file) {
    const char *index = reference_path("files/index.csv");
    if (!index)
        SKIP("no reference files");
    FrameExpectations several = expect_species(
        ATOM_SPECIES("Ar") "names = 1 2 C N\n" ATOM_SPECIES("O") "names = OW OH2\n" //
        ATOM_SPECIES("H") "names = HW1 HW2 H1 H2\n");
    LineReader lines;
    Error error;
    ASSERT_OK(line_reader_open(&lines, index, &error));
    ck_assert_int_eq(line_reader_next(&lines, &error), LINE_READ);
    while (line_reader_next(&lines, &error) == LINE_READ) {
        char *fields[FIELD_COUNT];
        for (int k = 0; k < FIELD_COUNT; k++)
            fields[k] = strsep(&lines.line, ",");
        check_indexed_file(fields, strstr(fields[NAME], ".dcd") ? expect_species(ATOM_SPECIES("A"))
                                                                : several);
    }
    ck_assert_int_ge(lines.number, 14);
    line_reader_close(&lines);
}
END_TEST

static const struct {
    const char *name, *model;
    double edge; /* for a file without a box */
    int frames, molecules;
    double largest_shift; /* 0 where the geometry is not the model's */
} WATERS[] = {
    {"files/spc216.gro", "spce", 0, 1, 216, 0.012},
    {"files/spce_gomc.pdb", "spce", 0, 1, 250, 0.002},
    {"files/water_nist_cellcomment.xyz", "spce", 20, 1, 100, 1e-4},
    {"files/spce_cassandra_traj.xyz", "spce", 15, 10, 90, 1e-3},
    {"files/water_watdyn.dcd", "tip3p", 0, 10, 5, 1e-3},
    {"files/water_watdyn.dcd", "tip4p-2005", 0, 10, 5, 1e-3},
    {"nist-spce/config4.xyz", "spce", 0, 1, 750, 1e-4},
    {"nist-spce-tilted/triclinic1.xyz", "spce", 0, 1, 400, 1e-4},
    {"nist-spce-tilted/monoclinic4.xyz", "spce", 0, 1, 100, 1e-4},
    {"files/spc216.gro", "tip3p", 0, 1, 216, 0},
    {"files/water_packmol.xyz", "spce", 28, 1, 100, 0},
    {"files/water_atomic.data", "spce", 0, 1, 360, 0},
    {"files/water32_extended.xyz", "spce", 0, 1, 32, 0},
};

START_TEST(water_is_read_as_molecules) {
    const char *path = reference_path(WATERS[_i].name);
    if (!path)
        SKIP("no reference files");
    char species[64];
    snprintf(species, sizeof species, MODEL_SPECIES("water", "%s"), WATERS[_i].model);
    FrameExpectations expected = expect_species(species);
    if (WATERS[_i].edge > 0)
        expected = with_cube(expected, WATERS[_i].edge);
    ck_assert_int_eq(last_sites_at(path, expected, WATERS[_i].frames)->count, WATERS[_i].molecules);
    Configuration start = {0};
    FrameInfo info = {0};
    Error error = {0};
    bool started = read_start(path, expected, &start, &info, &error);
    if (WATERS[_i].largest_shift > 0) {
        ASSERT_OK(started);
        ASSERT_NEAR(info.largest_fit_shift, 0, WATERS[_i].largest_shift);
    } else {
        ASSERT_MENTIONS(error.message, "different geometry");
    }
    configuration_free(&start);
}
END_TEST

TEST_CASE(frame_reference) {
    tcase_add_test(tests, every_indexed_file);
    tcase_add_loop_test(tests, water_is_read_as_molecules, 0, COUNT_OF(WATERS));
}
