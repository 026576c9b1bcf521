/* The decks and the page of keys that are kept in the repository. */
#include "decks.h"
#include "io/deck/source.h"

#include <glob.h>
#include <inttypes.h>

static void assert_same_pair(const PairParameters *a, const PairParameters *b) {
    ck_assert(a->sigma == b->sigma && a->epsilon == b->epsilon && a->cutoff == b->cutoff);
    ck_assert(a->form == b->form && a->core == b->core && a->knots == b->knots);
    ck_assert(a->repulsion == b->repulsion && a->attraction == b->attraction);
}

static void assert_same_state(const Deck *a, const Deck *b) {
    const Model *first = &a->model, *second = &b->model;
    for (int s = 0; s < first->type_count; s++)
        for (int t = 0; t < first->type_count; t++)
            assert_same_pair(&first->pairs[s][t], &second->pairs[s][t]);
    ck_assert_mem_eq(first->skeletons, second->skeletons, sizeof first->skeletons);
    ck_assert(a->reshaping.share == b->reshaping.share &&
              a->reshaping.regrow_every == b->reshaping.regrow_every &&
              a->reshaping.growth_trials == b->reshaping.growth_trials);
    ck_assert(first->alpha == second->alpha && first->neighbor_radius == second->neighbor_radius);
    ck_assert(a->observe.rdf_range == b->observe.rdf_range &&
              a->observe.profile_bins == b->observe.profile_bins);
    ck_assert(a->run.temperature == b->run.temperature && a->run.pressure == b->run.pressure);
    ck_assert(a->run.seed == b->run.seed && a->run.stream == b->run.stream);
    ck_assert(a->run.replicas == b->run.replicas && a->run.precision == b->run.precision);
    ck_assert(a->transfers.species == b->transfers.species &&
              a->transfers.sweeps == b->transfers.sweeps &&
              a->transfers.shares_volume == b->transfers.shares_volume);
    for (int s = 0; s < first->species_count; s++)
        ck_assert(a->ln_activity[s] == b->ln_activity[s] &&
                  a->run.species_step[s].is_own == b->run.species_step[s].is_own);
    ck_assert_int_eq(deck_part_count(a), deck_part_count(b));
    ck_assert_uint_eq(start_digest(a, 0), start_digest(b, 0));
    ck_assert_uint_eq(start_digest(a, 1), start_digest(b, 1));
}

/* The last state must come back from its own written deck, and from the whole scan's. */
static void assert_writing_keeps(const char *path) {
    pairmc_deck *source;
    Error error;
    ASSERT_OK(pairmc_deck_read(path, NULL, 0, &source, &error) == PAIRMC_OK);
    ASSERT_OK(pairmc_deck_check(source, NULL, &error) == PAIRMC_OK);
    Deck *deck = deck_resolve(source, DECK_FOR_RUN, 0, NULL);
    size_t last = deck->scan.state_count ? deck->scan.state_count - 1 : 0;
    deck_free(deck);
    deck = deck_resolve(source, DECK_FOR_RUN, last, NULL);
    for (int whole_scan = 0; whole_scan < 2; whole_scan++) {
        char *text = written(source, deck, whole_scan);
        pairmc_deck *reread = parsed(text, "");
        Deck *again = resolved(text, "", whole_scan ? last : 0);
        char *rewritten = written(reread, again, whole_scan);
        ck_assert_str_eq(text, rewritten);
        ck_assert_uint_eq(again->scan.state_count, whole_scan ? deck->scan.state_count : 0);
        assert_same_state(deck, again);
        free(rewritten);
        deck_free(again);
        pairmc_deck_free(reread);
        free(text);
    }
    deck_free(deck);
    pairmc_deck_free(source);
}

START_TEST(stored_decks_are_valid_and_survive_writing) {
    glob_t found;
    ck_assert_int_eq(glob("{inputs,tests/fixtures/decks}/*.ini", GLOB_BRACE, NULL, &found), 0);
    ck_assert_uint_ge(found.gl_pathc, 14);
    for (size_t k = 0; k < found.gl_pathc; k++)
        assert_writing_keeps(found.gl_pathv[k]);
    globfree(&found);
}
END_TEST

static const struct {
    const char *path;
    uint64_t start_digest;
} released[] = {
    {"tests/fixtures/decks/v0.1-mixture.ini", 0xe65ef9e29d44eae3},
    {"tests/fixtures/decks/v0.1-ladder.ini", 0x3b0416756591f34c},
    {"tests/fixtures/decks/v0.1-isotherm.ini", 0x61f571a1d2dd961a},
    {"tests/fixtures/decks/v0.1-water.ini", 0x6db968faaf7238e5},
    {"tests/fixtures/decks/v0.2-species.ini", 0x40f79bca968bea33},
    {"tests/fixtures/decks/v0.2-gas.ini", 0xa461c21a809efbf6},
    {"tests/fixtures/decks/v0.2-activities.ini", 0x081027c21979842f},
    {"tests/fixtures/decks/v0.2-fugacities.ini", 0x081027c21979842f},
    {"tests/fixtures/decks/v0.2-flat.ini", 0xa550541623ba2a2d},
    {"tests/fixtures/decks/v0.2-gibbs-box.ini", 0xe6ca14710d5e5644},
    {"tests/fixtures/decks/v0.2-gibbs-density.ini", 0x91a6dbc052ed36cf},
    {"tests/fixtures/decks/v0.2-gibbs-mass.ini", 0x7cb3f0c51f3fd4f9},
    {"tests/fixtures/decks/v0.2-gibbs-files.ini", 0x9888e7600ecf874c},
    {"tests/fixtures/decks/v0.3-cell.ini", 0xa1f00297816afd4d},
    {"tests/fixtures/decks/v0.3-waves.ini", 0xc1beab2b7445e9e8},
    {"tests/fixtures/decks/v0.4-framework.ini", 0x2c5ac7c05c5bb590},
    {"tests/fixtures/decks/v0.4-screen.ini", 0x0374ad682cf655d9},
    {"tests/fixtures/decks/v0.4-slit.ini", 0x4d7085cd3ad61255},
    {"tests/fixtures/decks/v0.5-molecules.ini", 0xd06348d9ffe610f9},
    {"tests/fixtures/decks/v0.5-mie.ini", 0x3fd9d9526c722166},
    {"tests/fixtures/decks/v0.5-wells.ini", 0xaa0f6972f85c2423},
    {"tests/fixtures/decks/v0.5-lammps.ini", 0x7df2df9ef5993ef8},
    {"tests/fixtures/decks/v0.6-units.ini", 0x8776d8eb0e81ec10},
    {"tests/fixtures/decks/v0.7-walk.ini", 0xbea2282f149ef196},
};

START_TEST(released_decks_use_every_key_and_keep_their_starts) {
    bool used[KEY_TOTAL] = {false};
    for (size_t k = 0; k < sizeof released / sizeof *released; k++) {
        pairmc_deck *source;
        Error error;
        ASSERT_OK(pairmc_deck_read(released[k].path, NULL, 0, &source, &error) == PAIRMC_OK);
        for (size_t s = 0; s < source->section_count; s++)
            for (int key = 0; key < KEY_TOTAL; key++)
                used[key] |= source->sections[s].values[key].place != 0;
        Deck *deck = deck_resolve(source, DECK_FOR_RUN, 0, &error);
        ASSERT_OK(deck);
        ck_assert_msg(start_digest(deck, 0) == released[k].start_digest,
                      "%s starts from %016" PRIx64, released[k].path, start_digest(deck, 0));
        deck_free(deck);
        pairmc_deck_free(source);
    }
    for (int key = 0; key < KEY_TOTAL; key++)
        ck_assert_msg(used[key], "no stored deck uses %s", deck_keys[key].name);
}
END_TEST

START_TEST(every_key_reaches_its_field) {
    char *text = file_text(released[0].path);
    Deck *deck = resolved(text, "", 0);
    const Model *model = &deck->model;
    const RunSettings *run = &deck->run;
    const Observe *observe = &deck->observe;
    ck_assert(deck->box.edge[1] == 31 && deck->start == START_SLAB && deck->slab_density == 0.02);
    ck_assert(model->units == UNITS_REAL && model->truncation == TRUNCATION_FORCE_SHIFT);
    ck_assert(model->type_count == 8 && model->species[2].site_count == 8);
    ck_assert(model->species[1].mass == 22.99 && model->types[3].charge == 1);
    ck_assert(model->neighbor_radius == 3.4 && model->overlap_radius == 0.5 &&
              model->alpha == 0.22);
    ck_assert(run->temperature == 300 && run->pressure == 1.5 && run->volume_moves == 2);
    ck_assert(run->equilibration == 2000 && run->production == 5000 && run->seed == UINT64_MAX);
    ck_assert(run->stream == 3 && run->replicas == 2 && run->acceptance == 0.35);
    ck_assert(run->step == 0.3 && run->rotation_step == 0.4 && run->volume_step == 0.01);
    ck_assert_str_eq(run->generator, "mt19937");
    ck_assert(deck->sample_every == 5 && observe->rdf_range == 12 && observe->rdf_bins == 120);
    ck_assert(observe->neighbor_histogram && observe->profile_bins == 60 && !observe->recenter);
    ck_assert(observe->grid[0] == 4 && observe->grid[2] == 6 && observe->widom == 7);
    ck_assert(deck->trajectory == TRAJECTORY_DCD && deck->trajectory_every == 50);
    ck_assert(deck->checkpoint_seconds == 0.5);
    deck_free(deck);
    free(text);
}
END_TEST

START_TEST(keys_of_a_species_reach_their_fields) {
    char *text = file_text("tests/fixtures/decks/v0.2-species.ini");
    pairmc_deck *source = parsed(text, "");
    Deck *given = resolved(text, "", 0);
    char *rewritten = written(source, given, false);
    Deck *deck = resolved(rewritten, "", 0);
    const RunSettings *run = &deck->run;
    ck_assert(deck->fit_tolerance == 0.25);
    ck_assert(run->species_step[0].is_own && run->species_step[0].length == 0);
    ck_assert(run->species_step[1].is_own && run->species_step[1].length == 0.4);
    ck_assert(!run->species_step[2].is_own);
    ck_assert(deck->critical[1].temperature == 150.7 && deck->critical[1].pressure == 48.6 &&
              deck->critical[1].acentric_factor == -0.002 && deck->critical[2].temperature == 0);
    assert_refused(text, "species.Ar.acentric_factor=", "deck:", "all or none");
    ck_assert_uint_eq(deck->observe.widom_skipped, 2 | 4 | 8);
    assert_refused(text, "species.Na.widom=yes", "--set", "neutrality");
    assert_refused(text, "species.Na.step=16", "--set", "more than half");
    assert_refused(text, "species.Na.step=0", "--set", "above 0");
    deck_free(deck);
    free(rewritten);
    deck_free(given);
    pairmc_deck_free(source);
    free(text);
}
END_TEST

static Deck *stored_deck(const char *path) {
    pairmc_deck *source;
    Error error;
    ASSERT_OK(pairmc_deck_read(path, NULL, 0, &source, &error) == PAIRMC_OK);
    Deck *deck = deck_resolve(source, DECK_FOR_RUN, 0, &error);
    ASSERT_OK(deck);
    pairmc_deck_free(source);
    return deck;
}

START_TEST(keys_of_molecules_reach_their_fields) {
    Deck *deck = stored_deck("tests/fixtures/decks/v0.5-molecules.ini");
    const Skeleton *chain = &deck->model.skeletons[1];
    ck_assert(deck->model.species[0].site_count == 32 && chain->site_count == 32);
    ck_assert(deck->model.type_count == 17 && deck->model.types[16].mass == 16);
    ck_assert(chain->bonds[0].length == 0.9 && chain->bonds[0].stiffness == 900);
    ck_assert(chain->bonds[31].length == 0.75 && skeleton_parent(chain, 31) == 29);
    ck_assert(chain->bend_count == 31 && chain->bends[0].stiffness == 100);
    ck_assert(chain->bends[30].stiffness == 63);
    ck_assert(chain->scales[PAIR_SCALED].pair == 0.5 && chain->scales[PAIR_SCALED].coulomb == 0.75);
    ck_assert(deck->reshaping.share == 0.25 && deck->reshaping.regrow_every == 6 &&
              deck->reshaping.growth_trials == 12);
    deck_free(deck);
}
END_TEST

START_TEST(keys_of_potentials_reach_their_fields) {
    Deck *deck = stored_deck("tests/fixtures/decks/v0.5-mie.ini");
    const PairParameters *own = deck->model.pairs[0], *table = &deck->model.pairs[1][1];
    ck_assert(own[0].form == FORM_MIE && own[0].repulsion == 16 && own[0].attraction == 6.5);
    ck_assert(own[1].repulsion == 13 && own[1].attraction == 5);
    ck_assert(table->form == FORM_TABLE && table->knot_count == 9 && table->core == 2.8);
    ck_assert_double_eq_tol(table->knots[3].energy, -0.9993 * 120.2724, 1e-3);
    deck_free(deck);
    deck = stored_deck("tests/fixtures/decks/v0.5-wells.ini");
    own = deck->model.pairs[0];
    ck_assert(own[0].form == FORM_SQUARE_WELL && own[0].core == 1 && own[0].cutoff == 1.5);
    ck_assert(own[1].core == 0.75 && own[1].cutoff == 0.75 * 1.25);
    deck_free(deck);
}
END_TEST

START_TEST(a_deck_knows_its_file) {
    pairmc_deck *source, *text = parsed(PLAIN_DECK, "");
    ck_assert_int_eq(pairmc_deck_read(released[0].path, NULL, 0, &source, NULL), PAIRMC_OK);
    pairmc_deck *copy = deck_clone(source, NULL);
    char path[PATH_MAX];
    ck_assert_str_eq(deck_file(copy), realpath(released[0].path, path));
    ck_assert_ptr_null(deck_file(text));
    pairmc_deck_free(copy);
    pairmc_deck_free(source);
    pairmc_deck_free(text);
}
END_TEST

static void print_values(FILE *stream, const Key *key) {
    static const char *const kinds[] = {[TYPE_NUMBER] = "number",
                                        [TYPE_NUMBER_OR_AUTO] = "`auto` or a number",
                                        [TYPE_COUNT] = "count",
                                        [TYPE_SWITCH] = "`yes`, `no`",
                                        [TYPE_CHOICE] = "",
                                        [TYPE_EDGES] = "1 or 3 numbers",
                                        [TYPE_CELL] = "6 numbers",
                                        [TYPE_GRID] = "1 or 3 counts",
                                        [TYPE_RANGE] = "2 counts",
                                        [TYPE_LIST] = "numbers",
                                        [TYPE_START] = " or a file",
                                        [TYPE_PATH] = "a file",
                                        [TYPE_PATTERNS] = "files",
                                        [TYPE_NAMES] = "words",
                                        [TYPE_MODEL] = "a name",
                                        [TYPE_SITE] = "a name and 5 to 9 numbers",
                                        [TYPE_TERM] = "words and numbers",
                                        [TYPE_GENERATOR] = "a GSL generator, such as `mt19937`"};
    for (int k = 0; key->choices && key->choices[k]; k++)
        fprintf(stream, "%s`%s`", k ? ", " : "", key->choices[k]);
    fputs(key->type == TYPE_START && !key->choices ? "a file" : kinds[key->type], stream);
    if (key->low == SMALLEST_NUMBER)
        fputs(key->high == 1 ? " > 0, at most 1" : " > 0", stream);
    else if (key->high > 0 && key->high <= MAX_MOLECULES)
        fprintf(stream, ", %.15g to %.15g", key->low, key->high);
    else if (key->high > 0 && key->low >= 0)
        fprintf(stream, " >= %g", key->low);
    if (key->measure && key->type != TYPE_TERM && key->type != TYPE_CELL)
        fprintf(stream, "; %s", strchr(measure_name(key->measure), ' ') + 1);
}

static char *key_table(SectionKind section) {
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    fputs("| Key | Value | Default | Meaning |\n| --- | --- | --- | --- |\n", stream);
    for (const Key *key = deck_keys; key < deck_keys + KEY_TOTAL; key++) {
        if (key->section != section || !*key->help)
            continue;
        fprintf(stream, "| `%s` | ", key->name);
        print_values(stream, key);
        if (key->fallback)
            fprintf(stream, " | `%s` | %s |\n", key->fallback, key->help);
        else
            fprintf(stream, " | | %s |\n", key->help);
    }
    fputc('\n', stream);
    fclose(stream);
    return table;
}

START_TEST(the_manual_holds_the_table_of_keys) {
    char *page = file_text("docs/deck.md"), *table = key_table((SectionKind)_i);
    ck_assert_msg(strstr(page, table), "docs/deck.md needs this table for [%s]:\n%s",
                  section_names[_i], table);
    free(table);
    free(page);
}
END_TEST

TEST_CASE(deck_stored) {
    tcase_add_test(tests, stored_decks_are_valid_and_survive_writing);
    tcase_add_test(tests, released_decks_use_every_key_and_keep_their_starts);
    tcase_add_test(tests, every_key_reaches_its_field);
    tcase_add_test(tests, keys_of_a_species_reach_their_fields);
    tcase_add_test(tests, keys_of_molecules_reach_their_fields);
    tcase_add_test(tests, keys_of_potentials_reach_their_fields);
    tcase_add_test(tests, a_deck_knows_its_file);
    tcase_add_loop_test(tests, the_manual_holds_the_table_of_keys, 0, SECTION_KINDS);
}
