/* PDB, GRO, LAMMPS data and LAMMPS dump. */
#include "frame_checks.h"

static FrameExpectations two_species(void) {
    return expect_species(ATOM_SPECIES("Ar") "names = 1\n" ATOM_SPECIES("Kr") "names = 2\n");
}

#define CRYST1 "CRYST1   10.000   20.000   30.000  90.00  90.00  90.00 P 1           1\n"
#define PDB_AR "ATOM      1 AR   AR  A9999       1.000   2.000   3.000  0.00  0.00\n"
#define PDB_KR "HETATM99999 KR7  KR  A1371    -100.500-200.2501000.000  1.00  0.00          Kr\n"
#define GOMC_REMARK "REMARK     GOMC         1                                       1\n"
#define GOMC_ORIGIN(box) "ATOM      1 AR   AR  A   1       0.000   0.000   0.000  " box "  0.00\n"
#define ZEROS_63 "000000000000000000000000000000000000000000000000000000000000000"
#define ZEROS_64 "0" ZEROS_63
#define GRO_AR "    1AR      AR    1    .100    .200    .300  0.1000  0.2000  0.3000\n"
#define GRO_KR "99999KRYPT   Kr99999 -10.050 -20.025 100.000\n"
#define GRO_BOX "   1.00000   2.00000   3.00000\n"
#define DATA_BOX "-5 5 xlo xhi\n0 20 ylo yhi\n1e1 40 zlo zhi\n"
#define DATA_TOP "title\n\n2 atoms\n2 atom types\n" DATA_BOX
#define DUMP_COUNT "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\n"
#define DUMP_TOP DUMP_COUNT "ITEM: BOX BOUNDS pp pp pp\n-5 5\n0 20\n10 40\n"
#define DUMP_FRAME DUMP_TOP "ITEM: ATOMS id type x y z\n7 2 -100.5 -200.25 1000\n3 1 1 2 3\n"

static const struct {
    const char *name, *text;
    int frames;
} SAME_LAST_FRAME[] = {
    {"a.pdb", "REMARK ATOM\n" CRYST1 PDB_AR PDB_KR, 1},
    {"a.pdb",
     CRYST1 "MODEL        1\n" PDB_AR "ENDMDL\nMODEL        2\n" PDB_AR "TER\n" PDB_KR
            "ENDMDL\nCONECT    1    2\nEND\n",
     2},
    {"a.ent", CRYST1 PDB_KR "END\n" CRYST1 PDB_AR PDB_KR "END", 2},
    {"a.pdb",
     CRYST1 "ATOM      1 AR  AAR  A   1       1.000   2.000   3.000\n"
            "ATOM      2 AR  BAR  A   1       1.100   2.000   3.000\n" PDB_KR,
     1},
    /* Each residue has its own first location, and its others may come much later. */
    {"a.pdb",
     CRYST1 "ATOM      1 AR  AAR  A   1       1.000   2.000   3.000\n"
            "ATOM      2 KR  BKR  A   2    -100.500-200.2501000.000\n"
            "ATOM      3 KR  BKR  A   1       1.100   2.000   3.000\n"
            "ATOM      4 KR  CKR  A   2       5.000   2.000   3.000\n",
     1},
    /* GOMC's second box, with two atoms of the first. Only the first frame has the remark. */
    {"a.pdb",
     GOMC_REMARK CRYST1 PDB_AR "END\n" CRYST1 GOMC_ORIGIN("0.00") GOMC_ORIGIN(
         "0.00") "ATOM      3 AR   AR  A   3       1.000   2.000   3.000  1.00  0.00\n" PDB_KR
                 "END\n",
     2},
    {"a.gro",
     "wide\n2\n    1AR      AR    1       0.1000000       0.2000000       0.3000000\n"
     "    2KR      KR    2 -10.05" ZEROS_64 " -20.025" ZEROS_63 " 100.00" ZEROS_64 "\n" GRO_BOX,
     1},
    {"a.data",
     DATA_TOP "Atoms # hybrid\n\n1 1 1 2 3 7 0.5 0 0 0\n2 2 -100.5 -200.25 1000 7 0.5 0 0 0\n", 1},
    {"a.data", DATA_TOP "Atoms # sphere\n\n1 1 0.5 4 1 2 3\n2 2 0.5 4 -100.5 -200.25 1000\n", 1},
    {"a.data", DATA_TOP "Atoms # dipole\n\n1 1 0 1 2 3 0 0 1\n2 2 0 -100.5 -200.25 1000 0 0 1\n",
     1},
    {"dump.data", DUMP_FRAME DUMP_FRAME, 2},
    {"a.lammps", "\n" DUMP_FRAME, 1},
    {"data.dump", DUMP_FRAME, 1},
    {"data.dump", "\n2 atoms\n" DATA_BOX "Atoms\n\n1 1 1 2 3\n2 2 -100.5 -200.25 1000\n", 1},
    {"a.gro", "title\n 2\n" GRO_AR GRO_KR GRO_BOX "\n", 1},
    {"a.gro",
     "42\n1\n" GRO_AR GRO_BOX "\n2\n"
     "    1AR      AR    1   0.10000   0.20000   0.30000\n"
     "    2KR      KR    2 -10.05000 -20.02500 100.00000\n1 2 3 0 0 0 0 0 0",
     2},
    {"a.data",
     DATA_TOP "\nAtoms\n\n9 2 -100.5 -200.25 1000 1 0 -1\n4 1 1 2 3 0 0 0\n\n"
              "Velocities\n\n4 0 0 0\n9 0 0 0\n",
     1},
    {"data.argon",
     DATA_TOP "0 0 0 xy xz yz\n\nPair Coeffs # lj/cut\n\n1 1 1\n\nAtoms # full\n\n"
              "5000000000 1 2 0.5 -100.5 -200.25 1000 # last\n1 2 1 -0.5 1 2 3\n",
     1},
    {"a.lmp",
     "title\n2 atoms\n" DATA_BOX "Atom Type Labels\n\n3 Ar\n\nAtoms # charge\n\n"
     "1 Ar 0 1 2 3\n2 4 0 -100.5 -200.25 1000\n\nMasses\n\nAr 40\n4 83.8 # Kr\n",
     1},
    {"a.data",
     "via write_data, units = nano\n2 atoms\n0 1 xlo xhi\n0 2 ylo yhi\n0 3 zlo zhi\n"
     "Atoms # atomic\n\n1 1 0.1 0.2 0.3\n2 2 -10.05 -20.025 100\n",
     1},
    {"a.lammpstrj", DUMP_FRAME DUMP_FRAME, 2},
    {"dump.argon",
     DUMP_TOP "ITEM: ATOMS xs ysu vx zu element\n0.6 0.1 9 3 Ar\n"
              "-9.55 -10.0125 9 1000 Kr\n",
     1},
    {"a.dump",
     "ITEM: UNITS\nnano\nITEM: TIME\n0.5\n" DUMP_COUNT
     "ITEM: BOX BOUNDS xy xz yz pp pp pp\n0 1 0\n0 2 0\n0 3 0\n"
     "ITEM: ATOMS type x y zs\n1 0.1 0.2 0.1\n2 -10.05 -20.025 33.33333333333333\n",
     1},
};

START_TEST(all_formats_give_the_same_frame) {
    const char *path = scratch_file(SAME_LAST_FRAME[_i].name, SAME_LAST_FRAME[_i].text);
    const Sites *sites = last_sites_at(path, two_species(), SAME_LAST_FRAME[_i].frames);
    ck_assert_int_eq(sites->count, 2);
    ck_assert(sites->species[0] == 0 && sites->species[1] == 1);
    ASSERT_POINT(sites->box.edge, 10, 20, 30, 1e-12);
    ASSERT_POINT(sites->xyz[0], 1, 2, 3, 1e-12);
    ASSERT_POINT(sites->xyz[1], -100.5, -200.25, 1000, 1e-12);
}
END_TEST

static const struct {
    const char *name;
    Refusal refusal;
} REFUSALS[] = {
    {"a.pdb", {"CRYST1   10.000   20.000   30.000  60.00  60.00 120.00\n" PDB_AR, 1, "no volume"}},
    {"a.pdb", {"CRYST1    1.000    1.000    1.000  90.00  90.00  90.00\n" PDB_AR, 2, "no box"}},
    {"a.pdb",
     {CRYST1 "ATOM 1 AR AR A 1 1.000 2.000 3.000 0.00 0.00 spaced out by hand\n", 2,
      "columns 31 to 54"}},
    {"a.pdb", {CRYST1 "ATOM      1 AR   AR  A   1       1.000   2.000   3.0", 2, "cut short"}},
    {"a.pdb", {CRYST1 "MODEL        1\n" PDB_AR, 3, "no END or ENDMDL record (frame 0)"}},
    {"a.pdb", {CRYST1 PDB_AR PDB_KR "END\n" PDB_AR, 5, "no END or ENDMDL record (frame 1)"}},
    {"a.pdb", {CRYST1 PDB_AR "> " PDB_KR, 3, "record's name"}},
    {"a.pdb", {CRYST1 PDB_AR "END" CRYST1 PDB_KR "END", 3, "line break is missing"}},
    {"a.pdb", {CRYST1 PDB_AR "ENDMDL" PDB_KR, 3, "line break is missing"}},
    {"a.pdb", {"not a structure\n", 0, "no atoms"}},
    {"a.pdb", {GOMC_REMARK CRYST1 GOMC_ORIGIN("1.00") GOMC_ORIGIN("1.00"), 3, "box is empty"}},
    {"a.gro", {"t\n1\n    1AR      AR100000   0.101   0.202   0.303\n" GRO_BOX, 3, "columns"}},
    {"a.gro", {"t\n1000000000000\n", 2, "too many"}},
    {"a.gro", {"t\n1\n" GRO_AR "1 2 0 0 0 0.5 0 1 1\n", 4, "flat"}},
    {"a.gro", {"t\n1\n" GRO_AR "0 0 0\n", 3, "no box"}},
    {"a.gro", {"t\n1\n" GRO_AR, 3, "before the box"}},
    {"a.gro", {"t\n1\n" GRO_AR "1.00000 2.00000 3.0", 4, "inside the number"}},
    {"a.gro", {"t\n2\n" GRO_AR GRO_BOX, 4, "atom 2 of 2 is missing"}},
    {"a.gro", {"t\n1\n" GRO_AR GRO_KR GRO_BOX, 4, "expected the box"}},
    {"a.gro", {"t\n1\n1AR AR 1 0.100 0.200 0.300\n" GRO_BOX, 3, "columns"}},
    {"a.data", {"t\n1000000000000 atoms\n", 2, "too many"}},
    {"a.data", {DATA_TOP "0 0.1 xy xz yz\n", 8, "three numbers"}},
    {"a.data", {DATA_TOP "0 0.1 0 xy xz\n", 8, "three numbers"}},
    {"a.data", {"t\n1 atoms\n1 0 0 avec\nAtoms\n1 1 0 0 0\n", 3, "'bvec' line"}},
    {"a.data", {DATA_TOP "1 0 0 avec\nAtoms\n1 1 0 0 0\n2 1 1 1 1\n", 7, "both"}},
    {"a.data", {DATA_TOP, 7, "no Atoms section"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1 2 3\n\nVelocities\n", 12, "after 1 of 2 atoms"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1 2 3\n2 1 4 5 6\n3 1 7 8 9\n", 12, "more lines follow"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1 2 3\n1 1 4 5 6\n", 11, "id 1 is already on line 10"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1 1 2 3\n", 10, "Atoms # charge"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 0 1 1 0.5 2.5 3.5\n", 10, "name the style"}},
    {"a.data", {DATA_TOP "Atoms # peri\n\n1 1 1 1 1 2 3\n", 8, "'peri' is not supported"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1.0 2.0 3.0 1 0.5\n", 10, "name the style"}},
    {"a.data", {DATA_TOP "Atoms # hybrid\n\n1 1 1 2 3 1\n2 1 4 5\n", 11, "this line has 4"}},
    {"a.data", {DATA_TOP "Atoms # full\n\n1 1 1 2 3\n", 10, "style full has 7 columns"}},
    {"a.data", {DATA_TOP "Atoms\n\n1 1 1 2 3\n2 3 4 5 6\n", 11, "`names = 3`"}},
    {"a.data", {"t\n1 atoms\n0 9 xlo xhi\nAtoms\n\n1 1 1 2 3\n", 3, "'ylo yhi'"}},
    {"a.dump", {"ITEM: NUMBER OF ATOMS\n1000000000000\n", 2, "too many"}},
    {"a.dump", {DUMP_COUNT "ITEM: BOX BOUNDS pp pp fs\n", 5, "not periodic along z"}},
    {"a.dump",
     {DUMP_COUNT "ITEM: BOX BOUNDS xy xz yz pp pp pp\n0 9 9\n0 9 1\n0 9 0\n", 5,
      "xhi is not above"}},
    {"a.dump",
     {DUMP_COUNT
      "ITEM: BOX BOUNDS xy xz yz pp pp pp\n0 9 1\n0 9 1\n0 9 0\nITEM: ATOMS type x y zs\n",
      9, "must be scaled"}},
    {"a.dump",
     {DUMP_COUNT "ITEM: BOX BOUNDS abc origin pp pp pp\n9 1 0 0\n9 1 0 0\n0 0 9 0\n", 8, "flat"}},
    {"a.dump", {DUMP_TOP "ITEM: ATOMS id type x y\n", 9, "no z column"}},
    {"a.dump", {DUMP_TOP "ITEM: ATOMS id x y z\n", 9, "no type or element"}},
    {"a.dump", {DUMP_FRAME "4 1 5 5 5\n", 12, "more lines follow"}},
    {"a.dump", {DUMP_FRAME DUMP_TOP, 19, "ends before the atoms (frame 1)"}},
    {"a.dump", {DUMP_TOP "ITEM: ATOMS type x y z\n1 1 2 3\n" DUMP_FRAME, 11, "another begins"}},
};

START_TEST(bad_files_name_line_and_cause) {
    assert_refused(REFUSALS[_i].name, REFUSALS[_i].refusal, two_species());
}
END_TEST

START_TEST(an_atom_may_lie_at_the_origin) {
    ck_assert_int_eq(
        sites_of("a.pdb", GOMC_REMARK CRYST1 GOMC_ORIGIN("0.00") PDB_AR, two_species())->count, 2);
    ck_assert_int_eq(sites_of("a.pdb", CRYST1 GOMC_ORIGIN("1.00") PDB_AR, two_species())->count, 2);
}
END_TEST

#define PDB_NAMED(name_and_residue, element)                                                       \
    CRYST1 "ATOM      1 " name_and_residue                                                         \
           " A   1       1.000   2.000   3.000  1.00  0.00           " element "\n"

START_TEST(a_guessed_element_does_not_hide_a_name) {
    FrameExpectations plain = expect_species(ATOM_SPECIES("C") ATOM_SPECIES("S"));
    FrameExpectations salt = expect_species(ATOM_SPECIES("C") ATOM_SPECIES("Cl"));
    assert_refused("a.pdb", (Refusal){PDB_NAMED("CLA  CLA", "C"), 2, "`names = CLA`"}, plain);
    assert_refused("a.pdb", (Refusal){PDB_NAMED("SOD  SOD", "S"), 2, "`names = SOD`"}, plain);
    assert_refused("a.pdb", (Refusal){PDB_NAMED("CL1  ION", "C"), 2, "`names = CL1`"}, salt);
    ck_assert_int_eq(sites_of("a.pdb", PDB_NAMED("CH4  CH4", "C"), salt)->species[0], 0);
    ck_assert_int_eq(sites_of("a.pdb", PDB_NAMED("CA   GLY", "C"), salt)->species[0], 0);
}
END_TEST

START_TEST(a_box_matches_within_the_formats_digits) {
    FrameExpectations expected = two_species();
    expected.has_box = expected.box_must_match = true;
    expected.box = (Box){.edge = {10.0004, 20, 30}};
    ASSERT_NEAR(sites_of("a.pdb", CRYST1 PDB_AR, expected)->box.edge[0], 10, 0);
    expected.box.edge[0] = 10.001;
    assert_refused("a.pdb", (Refusal){CRYST1 PDB_AR, 1, "differs"}, expected);
}
END_TEST

START_TEST(shuffled_ids_are_sorted) {
    enum { COUNT = 5003 };
    const char *path = scratch_path("a.dump");
    FILE *file = fopen(path, "w");
    fprintf(file, "ITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS\n0 1e4\n0 9\n0 9\n", COUNT);
    fputs("ITEM: ATOMS id type x y z\n", file);
    for (long k = 0; k < COUNT; k++)
        fprintf(file, "%ld 1 %ld 0 0\n", k * 1237 % COUNT * 1000003, k * 1237 % COUNT);
    fclose(file);
    const Sites *sites = last_sites_at(path, two_species(), 1);
    for (int k = 0; k < COUNT; k++)
        ASSERT_NEAR(sites->xyz[k][0], k, 0);
}
END_TEST

TEST_CASE(frame_formats) {
    tcase_add_loop_test(tests, all_formats_give_the_same_frame, 0, COUNT_OF(SAME_LAST_FRAME));
    tcase_add_loop_test(tests, bad_files_name_line_and_cause, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, an_atom_may_lie_at_the_origin);
    tcase_add_test(tests, a_guessed_element_does_not_hide_a_name);
    tcase_add_test(tests, a_box_matches_within_the_formats_digits);
    tcase_add_test(tests, shuffled_ids_are_sorted);
}
