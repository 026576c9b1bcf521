/* Observations in a checkpoint. Each series is saved under its quantity's key. */
#include "stats/store.h"

#include <string.h>

static void archive_channel(Series *series, int channel, Archive *archive) {
    archive_bytes(archive, &series->moments[channel], sizeof(Moments));
    for (uint64_t k = 0; k <= series->samples / series->block_length; k++)
        archive_f64(archive, &series->sums[k * (size_t)series->width + (size_t)channel], 1);
}

/* A series that misses samples is not saved, so that it stays known for what it is. */
static void archive_series(Series *series, const Quantities *list, Archive *archive) {
    uint64_t samples = series->samples;
    if (!archive_value(archive, "samples", samples) || !series_set_samples(series, samples))
        archive->failed = true;
    for (int c = 0; c < list->count; c++) {
        char key[RESULT_KEY_SIZE];
        ArchiveField outer;
        if (!series->partial[c] &&
            archive_open(archive, &outer, "series %s", quantity_key(&list->at[c], key))) {
            archive_channel(series, c, archive);
            archive_close(archive, &outer);
        } else {
            series->partial[c] = samples > 0;
        }
    }
}

enum { FORMAT_1_CHANNELS = 12 }; /* then, with insertions, one for each species */

/* -1 if format 1 did not hold it. */
static int channel_in_format_1(const Model *model, const Quantity *quantity) {
    static const char *const names[FORMAT_1_CHANNELS][2] = {
        {"energy_per_molecule"},
        {"pressure"},
        {"pressure_xx"},
        {"pressure_yy"},
        {"pressure_zz"},
        {"pressure_impulsive"},
        {"neighbors_per_molecule"},
        {"surface_tension"},
        {"volume"},
        {"density", "mass_density"},
        {"enthalpy_per_molecule"},
        {"heat_capacity_residual", "compressibility"}};
    for (int c = 0; c < FORMAT_1_CHANNELS && !quantity->suffix; c++)
        for (int k = 0; k < 2 && names[c][k]; k++)
            if (strcmp(quantity->name, names[c][k]) == 0)
                return c;
    if (strcmp(quantity->name, "chemical_potential_excess") != 0)
        return -1;
    int species = 0;
    while (quantity->suffix && quantity->suffix != model->species[species].name)
        species++;
    return FORMAT_1_CHANNELS + species;
}

/* The moments of all channels, then each block's sums of all channels. */
static void load_format_1(Series *series, const Ensemble *ensemble, const Quantities *list,
                          Archive *archive) {
    int width = FORMAT_1_CHANNELS + (ensemble->observe.widom ? ensemble->model->species_count : 0);
    uint64_t samples = 0;
    Moments moments[FORMAT_1_CHANNELS + MAX_SPECIES] = {0};
    double sums[FORMAT_1_CHANNELS + MAX_SPECIES] = {0};
    int stored[MAX_QUANTITIES];
    archive_u64(archive, &samples, 1);
    archive->failed |= !series_set_samples(series, samples);
    archive_bytes(archive, moments, (size_t)width * sizeof *moments);
    for (int c = 0; c < list->count; c++) {
        stored[c] = channel_in_format_1(ensemble->model, &list->at[c]);
        series->moments[c] = stored[c] < 0 ? (Moments){0} : moments[stored[c]];
        series->partial[c] = stored[c] < 0 && samples > 0;
    }
    for (int k = 0; k <= (int)(series->samples / series->block_length); k++) {
        archive_f64(archive, sums, (size_t)width);
        for (int c = 0; c < list->count; c++)
            series->sums[k * series->width + c] = stored[c] < 0 ? 0 : sums[stored[c]];
    }
}

void observations_archive(Observations *observations, Archive *archive) {
    Histograms *histograms = &observations->histograms;
    Quantities list;
    ArchiveField outer;
    quantities_of(&observations->ensemble, NULL, &list);
    if (archive->format == 1) {
        load_format_1(&observations->series, &observations->ensemble, &list, archive);
        if (histograms->tallies)
            histograms_archive(histograms, archive);
    } else {
        archive_series(&observations->series, &list, archive);
        if (histograms->tallies && archive_open(archive, &outer, "histograms")) {
            histograms_archive(histograms, archive);
            archive_close(archive, &outer);
        }
        if ((archive->loading || box_is_tilted(histograms->box_sum)) &&
            archive_open(archive, &outer, "tilts of histograms")) {
            archive_f64(archive, histograms->box_sum.tilt, 3);
            archive_close(archive, &outer);
        }
    }
    archive->failed |= histograms->tallies && histograms->samples != observations->series.samples;
}
