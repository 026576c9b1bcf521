#include "frame_checks.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MOLECULES = 6 };

static FrameExpectations mixture(void) {
    static const uint8_t in_turns[MOLECULES] = {0, 1, 2, 0, 1, 2};
    FrameExpectations expected = expect_species(MODEL_SPECIES("water", "tip4p-2005")
                                                    ATOM_SPECIES("Ar") MODEL_SPECIES("co2", "co2"));
    expected.counts[0] = expected.counts[1] = expected.counts[2] = 2;
    expected.species = in_turns;
    return expected;
}

static void append_frames(FILE *file, const Model *model, uint64_t first, uint64_t end) {
    for (uint64_t frame = first; frame < end; frame++) {
        Configuration state = scattered_molecules(model, MOLECULES, frame);
        dcd_write_frame(file, model, &state, frame, UINT64_C(1) << 40, 10);
        configuration_free(&state);
    }
}

static const char *write_frames(const char *name, const Model *model, uint64_t frames) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w+b");
    append_frames(file, model, 0, frames);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static off_t size_of(const char *path) {
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}

static void assert_holds_frames(const char *path, FrameExpectations expected, int frames) {
    Configuration state = scattered_molecules(expected.model, MOLECULES, (uint64_t)frames - 1);
    Sites written;
    ck_assert(sites_from_configuration(&written, expected.model, &state, NULL));
    const Sites *sites = last_sites_at(path, expected, frames);
    ck_assert_int_eq(sites->site_count, written.site_count);
    ck_assert_mem_eq(sites->species, written.species, MOLECULES);
    ck_assert(box_equals(sites->box, written.box));
    for (uint32_t i = 0; i < 3 * written.site_count; i++)
        ASSERT_NEAR(sites->xyz[i / 3][i % 3], (float)written.xyz[i / 3][i % 3], 0);
    ck_assert_uint_eq(read_path(path, expected)->info.sweep,
                      (UINT64_C(1) << 40) + 10 * (uint64_t)(frames - 1));
    sites_free(&written);
    configuration_free(&state);
}

START_TEST(our_files_read_back) {
    FrameExpectations expected = _i ? mixture() : expect_species(MODEL_SPECIES("n2", "n2"));
    assert_holds_frames(write_frames("a.dcd", expected.model, 3), expected, 3);
}
END_TEST

START_TEST(a_file_can_be_cut_back_and_continued) {
    FrameExpectations expected = mixture();
    off_t kept = _i ? size_of(write_frames("kept.dcd", expected.model, (uint64_t)_i)) : 0;
    const char *path = write_frames("a.dcd", expected.model, 5);
    ck_assert_int_eq(truncate(path, kept), 0);
    FILE *file = fopen(path, "r+b");
    dcd_set_frame_count(file, (uint64_t)_i);
    append_frames(file, expected.model, (uint64_t)_i, 4);
    fclose(file);
    assert_holds_frames(path, expected, 4);
}
END_TEST

START_TEST(a_cut_anywhere_names_the_frame) {
    FrameExpectations expected = mixture();
    off_t first_size = size_of(write_frames("one.dcd", expected.model, 1));
    const char *path = write_frames("a.dcd", expected.model, 2);
    for (off_t size = size_of(path) - 1; size >= 0; size--) {
        ck_assert_int_eq(truncate(path, size), 0);
        assert_path_refused(path, expected, size < first_size ? "(frame 0)" : "(frame 1)",
                            "cut short");
    }
}
END_TEST

START_TEST(a_mixture_needs_the_right_species) {
    FrameExpectations expected = mixture();
    const char *path = write_frames("a.dcd", expected.model, 1);
    expected.species = NULL;
    assert_path_refused(path, expected, "a.dcd: ", "another order");
    expected.counts[1] = 3;
    assert_path_refused(path, expected, "a.dcd: ", "16 atoms, but the deck's counts make 17");
    expected.counts[1] = -1;
    assert_path_refused(path, expected, "a.dcd: ", "Ar has none");
}
END_TEST

static void put_big_endian(FILE *file, uint64_t bits, int bytes) {
    while (bytes-- > 0)
        fputc((int)(bits >> 8 * bytes & 0xff), file);
}

/* One water in the order H O H, as NAMD wrote it on big-endian machines. */
static const char *write_foreign(double gamma, uint32_t atoms, uint32_t fixed_atoms) {
    const uint32_t header[] = {84,          0x434f5244, 1,  0, 1, 0, 0, 0,     0, 0,
                               fixed_atoms, 0,          1,  0, 0, 0, 0, 0,     0, 0,
                               0,           24,         84, 4, 0, 4, 4, atoms, 4};
    const double cell[6] = {10, gamma, 20, 90, 90, 30};
    const float axes[3][3] = {{1.75F, 1, 0.25F}, {2, 2, 2}, {3.5F, 3, 3.5F}};
    const char *path = scratch_path("foreign.dcd");
    FILE *file = fopen(path, "wb");
    for (int k = 0; k < COUNT_OF(header); k++)
        put_big_endian(file, header[k], 4);
    put_big_endian(file, 48, 4);
    for (int k = 0; k < 6; k++)
        put_big_endian(file, (uint64_t)double_bits(cell[k]), 8);
    put_big_endian(file, 48, 4);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t record[5] = {12, 0, 0, 0, 12};
        memcpy(record + 1, axes[axis], sizeof axes[axis]);
        for (int k = 0; k < 5; k++)
            put_big_endian(file, record[k], 4);
    }
    fclose(file);
    return path;
}

START_TEST(files_of_other_programs) {
    FrameExpectations water = expect_species(MODEL_SPECIES("water", "tip4p-2005"));
    const Sites *sites = last_sites_at(write_foreign(90, 3, 0), water, 1);
    ASSERT_POINT(sites->box.edge, 10, 20, 30, 0);
    ASSERT_POINT(sites->xyz[0], 1, 2, 3, 0);
    ASSERT_POINT(sites->xyz[1], 1.75, 2, 3.5, 0);
    sites = last_sites_at(write_foreign(120, 3, 0), water, 1);
    ASSERT_POINT(sites->box.edge, 10, sqrt(300), 30, 1e-13);
    ASSERT_POINT(sites->box.tilt, -10, 0, 0, 1e-13);
    assert_path_refused(write_foreign(-0.5, 3, 0), water, "foreign.dcd: ", "no volume");
    assert_path_refused(write_foreign(NAN, 3, 0), water, "foreign.dcd: ", "no volume");
    assert_path_refused(write_foreign(90, 3, 1), water, "foreign.dcd: ", "fixed atoms");
    assert_path_refused(write_foreign(90, UINT32_MAX, 0), water, "foreign.dcd: ", "too many");
    assert_path_refused(write_foreign(90, 4, 0), water, "foreign.dcd: ", "damaged");
    assert_refused("a.dcd", (Refusal){"some other file", 0, "not a DCD"}, water);
}
END_TEST

TEST_CASE(frame_dcd) {
    tcase_add_loop_test(tests, our_files_read_back, 0, 2);
    tcase_add_loop_test(tests, a_file_can_be_cut_back_and_continued, 0, 3);
    tcase_add_test(tests, a_cut_anywhere_names_the_frame);
    tcase_add_test(tests, a_mixture_needs_the_right_species);
    tcase_add_test(tests, files_of_other_programs);
}
