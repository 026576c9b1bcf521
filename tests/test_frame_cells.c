/* Tilted cells in every format. */
#include "frame_checks.h"
#include "model/cell.h"
#include "model/cell_vectors.h"

enum { WATERS = 12, ATOMS = 3 * WATERS, TRIALS = 40 };

static FrameExpectations water(void) {
    return expect_species(MODEL_SPECIES("water", "spce") "names = O:1 H:2\n");
}

static double between(uint64_t *seed, double low, double high) {
    return low + (high - low) * word_to_unit(next_random(seed));
}

/* Each tilt is 0 in a quarter of them. */
static Configuration tilted_molecules(const Model *model, uint64_t seed) {
    Configuration state = scattered_molecules(model, WATERS, seed);
    for (int axis = 0; axis < 3; axis++)
        state.box.edge[axis] += 10;
    for (int k = 0; k < 3; k++)
        state.box.tilt[k] = next_random(&seed) % 4 ? between(&seed, -15, 15) : 0;
    return state;
}

/* A file's content, in its own frame. */
typedef struct {
    Box box; /* only if that frame is a Box's */
    double origin[3], vectors[3][3], fractions[ATOMS][3], xyz[ATOMS][3];
} Content;

/* Every atom goes to an image of its own, so that all molecules are split. */
static Content content_of(const Sites *sites, uint64_t *seed) {
    Content content = {.box = sites->box, .origin = {-3, 5, 0.25}};
    vectors_of_box(sites->box, content.vectors);
    for (int i = 0; i < ATOMS; i++) {
        box_fractions(sites->box, sites->xyz[i], content.fractions[i]);
        for (int axis = 0; axis < 3; axis++)
            content.fractions[i][axis] += (int)(next_random(seed) % 3) - 1;
        box_point(sites->box, content.fractions[i], content.xyz[i]);
        for (int axis = 0; axis < 3; axis++)
            content.xyz[i][axis] += content.origin[axis];
    }
    return content;
}

/* The same system, turned, with a + b in place of a, and perhaps a left-handed cell. */
static void disguise(Content *content, uint64_t *seed) {
    Orientation turn =
        orientation_random((Draw){{next_random(seed), next_random(seed), next_random(seed), 0}});
    double sign = next_random(seed) % 2 ? 1 : -1, turned[3];
    for (int k = 0; k < 3; k++) {
        content->vectors[0][k] += content->vectors[1][k];
        content->vectors[2][k] *= sign;
    }
    for (int i = 0; i < ATOMS + 3; i++) {
        double *point = i < ATOMS ? content->xyz[i] : content->vectors[i - ATOMS];
        orientation_apply(turn, point, turned);
        memcpy(point, turned, sizeof turned);
    }
    for (int i = 0; i < ATOMS; i++) {
        content->fractions[i][1] -= content->fractions[i][0];
        content->fractions[i][2] *= sign;
    }
}

static void put_triple(FILE *file, const double values[3], const char *after) {
    fprintf(file, "%.17g %.17g %.17g%s", values[0], values[1], values[2], after);
}

/* All oxygens come first, so that molecules must be found by the grid. */
static void put_xyz(FILE *file, const Content *content) {
    fprintf(file, "%d\nLattice=\"", ATOMS);
    for (int row = 0; row < 3; row++)
        put_triple(file, content->vectors[row], row < 2 ? " " : "\"\n");
    for (int i = 0; i < ATOMS; i++) {
        fputs(i < WATERS ? "O " : "H ", file);
        put_triple(file, content->xyz[i % WATERS * 3 + i / WATERS], "\n");
    }
}

static void put_pdb(FILE *file, const Content *content) {
    double c[CELL_NUMBERS];
    cell_of_box(content->box, c);
    fprintf(file, "CRYST1%9.3f%9.3f%9.3f%7.2f%7.2f%7.2f P 1\n", c[0], c[1], c[2], c[3], c[4], c[5]);
    for (int i = 0; i < ATOMS; i++)
        fprintf(file, "ATOM  %5d  %c   HOH  %4d    %8.3f%8.3f%8.3f\n", i + 1, i % 3 ? 'H' : 'O',
                i / 3 + 1, content->xyz[i][0], content->xyz[i][1], content->xyz[i][2]);
}

static void put_gro(FILE *file, const Content *content) {
    const double(*v)[3] = content->vectors;
    const double box[9] = {v[0][0], v[1][1], v[2][2], v[0][1], v[0][2],
                           v[1][0], v[1][2], v[2][0], v[2][1]};
    fprintf(file, "title\n%d\n", ATOMS);
    for (int i = 0; i < ATOMS; i++)
        fprintf(file, "%5dSOL      %c%5d%10.5f%10.5f%10.5f\n", i / 3 + 1, i % 3 ? 'H' : 'O', i + 1,
                content->xyz[i][0] / 10, content->xyz[i][1] / 10, content->xyz[i][2] / 10);
    for (int k = 0; k < 9; k++)
        fprintf(file, "%10.5f%s", box[k] / 10, k < 8 ? "" : "\n");
}

static void put_lammps_atoms(FILE *file, const double (*points)[3], const char *after) {
    for (int i = 0; i < ATOMS; i++) {
        fprintf(file, "%d %d ", i + 1, i % 3 ? 2 : 1);
        put_triple(file, points[i], after);
    }
}

static void put_data(FILE *file, const Content *content) {
    fprintf(file, "title\n%d atoms\n", ATOMS);
    put_triple(file, content->box.tilt, " xy xz yz\n");
    for (int k = 0; k < 3; k++)
        fprintf(file, "%.17g %.17g %clo %chi\n", content->origin[k],
                content->origin[k] + content->box.edge[k], "xyz"[k], "xyz"[k]);
    fputs("Atoms\n", file);
    put_lammps_atoms(file, content->xyz, " 1 0 -2\n");
}

static void put_general_data(FILE *file, const Content *content) {
    fprintf(file, "title\n%d atoms\n", ATOMS);
    put_triple(file, content->vectors[0], " avec\n");
    put_triple(file, content->vectors[1], " bvec\n");
    put_triple(file, content->vectors[2], " cvec\n");
    put_triple(file, content->origin, " abc origin\nAtoms\n");
    put_lammps_atoms(file, content->xyz, "\n");
}

static void put_bounding_box(FILE *file, const Content *content) {
    fprintf(file, "ITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS xy xz yz pp pp pp\n", ATOMS);
    for (int axis = 0; axis < 3; axis++) {
        double line[3] = {INFINITY, -INFINITY, content->box.tilt[axis]};
        for (int corner = 0; corner < 8; corner++) {
            double point[3] = {corner & 1, corner >> 1 & 1, corner >> 2};
            box_point(content->box, point, point);
            line[0] = fmin(line[0], content->origin[axis] + point[axis]);
            line[1] = fmax(line[1], content->origin[axis] + point[axis]);
        }
        put_triple(file, line, "\n");
    }
}

static void put_dump(FILE *file, const Content *content) {
    put_bounding_box(file, content);
    fputs("ITEM: ATOMS id type xu yu zu\n", file);
    put_lammps_atoms(file, content->xyz, "\n");
}

static void put_scaled_dump(FILE *file, const Content *content) {
    put_bounding_box(file, content);
    fputs("ITEM: ATOMS id type xs ys zs ix iy iz\n", file);
    put_lammps_atoms(file, content->fractions, " 0 -1 3\n");
}

static void put_general_dump(FILE *file, const Content *content) {
    fprintf(file, "ITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS abc origin pp pp pp\n", ATOMS);
    for (int row = 0; row < 3; row++) {
        put_triple(file, content->vectors[row], "");
        fprintf(file, " %g\n", content->origin[row]);
    }
    fputs("ITEM: ATOMS id type xsu ysu zsu\n", file);
    put_lammps_atoms(file, content->fractions, "\n");
}

static const struct {
    const char *name;
    void (*put)(FILE *file, const Content *content);
    bool is_disguised;
    double rounding; /* in PDB, that of the angles, over two cells */
} FORMATS[] = {
    {"a.xyz", put_xyz, false, 1e-12},
    {"a.xyz", put_xyz, true, 1e-11},
    {"a.pdb", put_pdb, false, 0.02},
    {"a.gro", put_gro, false, 1e-3},
    {"a.gro", put_gro, true, 1e-3},
    {"a.data", put_data, false, 1e-12},
    {"a.data", put_general_data, true, 1e-11},
    {"a.dump", put_dump, false, 1e-12},
    {"a.dump", put_scaled_dump, false, 1e-12},
    {"a.dump", put_general_dump, true, 1e-11},
};

/* By brute force, so that it holds at any distance and in any cell of the lattice. */
static void shortest_separation(const Sites *sites, int from, int to, double shortest[3]) {
    double near[3], least = INFINITY;
    nearest_separation(sites->xyz[from], sites->xyz[to], sites->box, near);
    for (int digits = 0; digits < 7 * 7 * 7; digits++) {
        const int cells[3] = {digits % 7 - 3, digits / 7 % 7 - 3, digits / 49 - 3};
        double image[3] = {cells[0], cells[1], cells[2]};
        box_point(sites->box, image, image);
        for (int axis = 0; axis < 3; axis++)
            image[axis] += near[axis];
        if (dot_product(image, image) < least) {
            least = dot_product(image, image);
            memcpy(shortest, image, sizeof image);
        }
    }
}

/* The distances from a molecule's oxygen to the next two oxygens and to its own hydrogen. */
static void assert_same_distances(const Sites *found, const Sites *wanted, double rounding) {
    ck_assert_int_eq(found->count, WATERS);
    ASSERT_NEAR(box_volume(found->box) / box_volume(wanted->box), 1, rounding);
    for (int i = 0; i < ATOMS; i += 3) {
        const int others[3] = {(i + 3) % ATOMS, (i + 6) % ATOMS, i + 1};
        for (int k = 0; k < 3; k++) {
            double ours[3], theirs[3];
            shortest_separation(found, i, others[k], ours);
            shortest_separation(wanted, i, others[k], theirs);
            ASSERT_NEAR(sqrt(dot_product(ours, ours)), sqrt(dot_product(theirs, theirs)), rounding);
        }
    }
}

START_TEST(random_cells_survive_each_format) {
    FrameExpectations expected = water();
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        uint64_t seed = trial;
        Configuration state = tilted_molecules(expected.model, trial);
        Sites sites;
        ck_assert(sites_from_configuration(&sites, expected.model, &state, NULL));
        Content content = content_of(&sites, &seed);
        if (FORMATS[_i].is_disguised)
            disguise(&content, &seed);
        const char *path = scratch_path(FORMATS[_i].name);
        FILE *file = fopen(path, "w");
        FORMATS[_i].put(file, &content);
        fclose(file);
        expected.box = state.box;
        expected.has_box = expected.box_must_match = !FORMATS[_i].is_disguised;
        assert_same_distances(last_sites_at(path, expected, 1), &sites, FORMATS[_i].rounding);
        sites_free(&sites);
        configuration_free(&state);
    }
}
END_TEST

START_TEST(our_files_hold_a_tilted_state) {
    FrameExpectations expected = _i ? water() : expect_species(ATOM_SPECIES("Ar"));
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        Configuration state = tilted_molecules(expected.model, trial), again;
        Error error;
        FILE *file = fopen(scratch_path("a.xyz"), "w");
        xyz_write_frame(file, expected.model, &state, 1, 2);
        fclose(file);
        ASSERT_OK(read_start(scratch_path("a.xyz"), expected, &again, NULL, &error));
        ck_assert_uint_eq(configuration_digest(&again), configuration_digest(&state));
        configuration_free(&again);

        file = fopen(scratch_path("a.dcd"), "w+b");
        dcd_write_frame(file, expected.model, &state, 0, 0, 1);
        fclose(file);
        ASSERT_OK(read_start(scratch_path("a.dcd"), expected, &again, NULL, &error));
        for (int k = 0; k < 3; k++) {
            ASSERT_NEAR(again.box.edge[k], state.box.edge[k], 1e-12);
            ASSERT_NEAR(again.box.tilt[k], state.box.tilt[k], 1e-12);
            for (int i = 0; i < WATERS; i++)
                ASSERT_NEAR((int32_t)(again.position[i].at[k] - state.position[i].at[k]), 0,
                            0x1p12);
        }
        configuration_free(&again);
        configuration_free(&state);
    }
}
END_TEST

static const Sites *one_atom_in(const char *lattice, FrameExpectations expected) {
    char text[256];
    snprintf(text, sizeof text, "1\nLattice=\"%s\"\nAr 1 2 3\n", lattice);
    return sites_of("a.xyz", text, expected);
}

START_TEST(coordinates_are_turned_only_if_need_be_and_never_mirrored) {
    static const struct {
        const char *lattice;
        Box box;
        double xyz[3];
    } cases[] = {
        {"10 1e-7 0 -1e-6 20 0 2e-15 2e-15 30", {{10, 20, 30}, {0, 0, 0}}, {1, 2, 3}},
        {"10 0 0 0.1 20 0 2e-15 -7.3 30", {{10, 20, 30}, {0.1, 2e-15, -7.3}}, {1, 2, 3}},
        {"10 0 0 4 -20 0 5 6 30", {{10, 20, 30}, {-4, 5, 6}}, {1, 2, 3}},
        {"0 10 0 0 0 20 30 0 0", {{10, 20, 30}, {0, 0, 0}}, {2, 3, 1}},
        {"0 10 0 20 0 0 1 2 30", {{10, 20, 30}, {0, -2, -1}}, {2, 1, -3}},
    };
    FrameExpectations argon = expect_species(ATOM_SPECIES("Ar"));
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const Sites *sites = one_atom_in(cases[k].lattice, argon);
        ck_assert_msg(box_equals(sites->box, cases[k].box), "%s", cases[k].lattice);
        ASSERT_POINT(sites->xyz[0], cases[k].xyz[0], cases[k].xyz[1], cases[k].xyz[2], 0);
    }
}
END_TEST

START_TEST(a_start_must_have_the_decks_angles) {
    FrameExpectations expected = with_cube(expect_species(ATOM_SPECIES("Ar")), 20);
    expected.box_must_match = true;
    Refusal tilted = {"1\nLattice=\"20 0 0 12 16 0 0 0 20\"\nAr 1 2 3\n", 2,
                      "20 x 20 x 20 at 90, 90 and 53.1301 degrees, differs"};
    assert_refused("a.xyz", tilted, expected);
    expected.box = (Box){{20, 16, 20}, {-12, 0, 0}};
    tilted.cause = "leave cell out";
    assert_refused("a.xyz", tilted, expected);
    ck_assert(box_equals(sites_of("a.xyz", "1\n\nAr 1 2 3\n", expected)->box, expected.box));
}
END_TEST

START_TEST(images_across_a_tilted_face_coincide) {
    assert_refused(
        "a.xyz",
        (Refusal){"2\nLattice=\"16 0 0 4 16 0 2 8 16\"\nAr 1 2 3\nAr 3 10 19\n", 4, "same point"},
        expect_species(ATOM_SPECIES("Ar")));
}
END_TEST

/* The primitive cell of fcc, with vectors (0, 10, 10) and so on. */
START_TEST(charmm_stores_a_symmetric_matrix) {
    const uint32_t header[] = {84, 0x44524f43, 1, 0, 1, 0, 0,  0,  0, 0, 0, 0, 1, 0, 0,
                               0,  0,          0, 0, 0, 0, 36, 84, 4, 0, 4, 4, 1, 4, 48};
    const double matrix[6] = {0, 10, 0, 10, 10, 0};
    const uint32_t ten = 0x41200000, rest[] = {48, 4, ten, 4, 4, ten, 4, 4, 0, 4};
    FILE *file = fopen(scratch_path("a.dcd"), "wb");
    fwrite(header, sizeof header, 1, file);
    fwrite(matrix, sizeof matrix, 1, file);
    fwrite(rest, sizeof rest, 1, file);
    fclose(file);
    const Sites *sites = last_sites_at(scratch_path("a.dcd"), expect_species(ATOM_SPECIES("A")), 1);
    double cell[CELL_NUMBERS], fractions[3];
    cell_of_box(sites->box, cell);
    ASSERT_POINT(cell, sqrt(200), sqrt(200), sqrt(200), 1e-12);
    ASSERT_POINT(cell + CELL_ANGLES, 60, 60, 60, 1e-12);
    box_fractions(sites->box, sites->xyz[0], fractions);
    ASSERT_POINT(fractions, 0, 0, 1, 1e-12);
}
END_TEST

TEST_CASE(frame_cells) {
    tcase_add_loop_test(tests, random_cells_survive_each_format, 0, COUNT_OF(FORMATS));
    tcase_add_loop_test(tests, our_files_hold_a_tilted_state, 0, 2);
    tcase_add_test(tests, coordinates_are_turned_only_if_need_be_and_never_mirrored);
    tcase_add_test(tests, a_start_must_have_the_decks_angles);
    tcase_add_test(tests, images_across_a_tilted_face_coincide);
    tcase_add_test(tests, charmm_stores_a_symmetric_matrix);
}
