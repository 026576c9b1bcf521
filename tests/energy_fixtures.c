#include "energy_fixtures.h"

#include <stdarg.h>
#include <stdlib.h>

const Backend *backend_at(int where) {
    return where == ON_CPU ? &cpu_backend : where == ON_GSL ? &gsl_backend : gpu_backend(0, NULL);
}

static pairmc_deck *parse_formatted(const char *format, va_list values) {
    char text[2048];
    vsnprintf(text, sizeof text, format, values);
    const char *seed = "run.seed=1";
    pairmc_deck *source;
    Error error;
    ASSERT_OK(pairmc_deck_parse(text, &seed, 1, &source, &error) == PAIRMC_OK);
    return source;
}

static void attach_evaluator(Specimen *specimen, int where) {
    Error error;
    uint32_t counts[MAX_SPECIES];
    composition_count(specimen->sites.species, specimen->sites.count, counts);
    EvaluatorSetup setup = {.model = &specimen->deck->model,
                            .threads = 2,
                            .ewald =
                                ewald_choose(&specimen->deck->model, specimen->sites.box, counts)};
    ASSERT_OK(specimen->evaluator = evaluator_create(backend_at(where)->evaluator, &setup, &error));
    ASSERT_OK(evaluator_load(specimen->evaluator, &specimen->sites, &error));
}

Specimen specimen_from_start(int where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    pairmc_deck *source = parse_formatted(format, values);
    va_end(values);
    Specimen specimen;
    Configuration start;
    Error error;
    ASSERT_OK(specimen.deck = deck_resolve(source, DECK_FOR_START, 0, &error));
    ASSERT_OK(deck_build_start(specimen.deck, 0, &start, NULL, &error));
    ASSERT_OK(sites_from_configuration(&specimen.sites, &specimen.deck->model, &start, &error));
    configuration_free(&start);
    pairmc_deck_free(source);
    attach_evaluator(&specimen, where);
    return specimen;
}

Specimen specimen_from_file(int where, const char *path, const char *format, ...) {
    va_list values;
    va_start(values, format);
    pairmc_deck *source = parse_formatted(format, values);
    va_end(values);
    Specimen specimen;
    Error error;
    ASSERT_OK(specimen.deck = deck_resolve(source, DECK_FOR_FRAMES, 0, &error));
    FrameExpectations expected = deck_frame_expectations(specimen.deck, DECK_FOR_FRAMES);
    FrameReader *reader = frame_reader_open(path, &expected, &error);
    FrameInfo info;
    ASSERT_OK(reader && frame_read_sites(reader, &specimen.sites, &info, &error) == FRAME_READ);
    frame_reader_close(reader);
    pairmc_deck_free(source);
    attach_evaluator(&specimen, where);
    return specimen;
}

EnergyTotals specimen_totals(Specimen *specimen) {
    Error error;
    EnergyTotals totals;
    ASSERT_OK(evaluator_load(specimen->evaluator, &specimen->sites, &error));
    ASSERT_OK(evaluator_totals(specimen->evaluator, &totals, NULL, NULL, &error));
    return totals;
}

void specimen_free(Specimen *specimen) {
    evaluator_destroy(specimen->evaluator);
    sites_free(&specimen->sites);
    free(specimen->deck);
}

double probe_number(uint32_t item, uint32_t part) {
    return word_to_symmetric(stream_draw((Stream){7, 0}, part, item, PURPOSE_PROBE, 0).word[0]);
}

double reference_cell(const char *table, int row, const char *column, char text[64]) {
    char header[512], line[512];
    FILE *file = fopen(reference_path(table), "r");
    ck_assert(file && fgets(header, sizeof header, file));
    for (int k = 0; k <= row; k++)
        ck_assert(fgets(line, sizeof line, file));
    fclose(file);
    char *names = header, *cells = line, *cell = NULL;
    for (bool found = false; !found;) {
        ck_assert_msg(names && cells, "%s has no column %s", table, column);
        found = strcmp(strsep(&names, ",\r\n"), column) == 0;
        cell = strsep(&cells, ",\r\n");
    }
    if (text)
        snprintf(text, 64, "%s", cell);
    return strtod(cell, NULL);
}
