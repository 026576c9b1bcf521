#include "stats/histograms.h"

#include "model/configuration.h"
#include "stats/series.h"

#include <stdlib.h>
#include <string.h>

uint64_t histograms_bytes(TallyLayout layout) {
    return (layout.size + (uint64_t)HISTOGRAM_BLOCKS * layout.grid) * sizeof(uint64_t);
}

bool histograms_create(Histograms *histograms, TallyLayout layout, Error *error) {
    *histograms = (Histograms){.layout = layout, .block_length = SHORTEST_HISTOGRAM_BLOCK};
    if (layout.size == 0)
        return true;
    histograms->tallies = calloc(1, histograms_bytes(layout));
    if (!histograms->tallies)
        return fail_memory(error);
    histograms->blocks = histograms->tallies + layout.size;
    return true;
}

void histograms_free(Histograms *histograms) {
    free(histograms->tallies);
}

void histograms_count_sample(Histograms *histograms, Box box) {
    double *norms = histograms->norms[histograms->closed], volume = box_volume(box);
    norms[PER_SAMPLE] += 1;
    norms[PER_VOLUME] += volume;
    norms[PER_INVERSE_VOLUME] += 1 / volume;
    for (int axis = 0; axis < 3; axis++) {
        histograms->box_sum.edge[axis] += box.edge[axis];
        histograms->box_sum.tilt[axis] += box.tilt[axis];
    }
    histograms->samples++;
}

uint64_t histograms_room_in_block(const Histograms *histograms) {
    uint64_t end = (uint64_t)(histograms->closed + 1) * histograms->block_length;
    return end > histograms->samples ? end - histograms->samples : 0;
}

static void join_blocks(Histograms *histograms) {
    size_t width = histograms->layout.grid, half = HISTOGRAM_BLOCKS / 2;
    uint64_t *blocks = histograms->blocks;
    double(*norms)[NORMS] = histograms->norms;
    for (size_t k = 0; k < half; k++) {
        for (size_t i = 0; i < width; i++)
            blocks[k * width + i] = blocks[2 * k * width + i] + blocks[(2 * k + 1) * width + i];
        for (int n = 0; n < NORMS; n++)
            norms[k][n] = norms[2 * k][n] + norms[2 * k + 1][n];
    }
    memset(norms + half, 0, half * sizeof *norms);
    histograms->closed /= 2;
    histograms->block_length *= 2;
}

void histograms_close_full_block(Histograms *histograms) {
    size_t width = histograms->layout.grid;
    while (histograms_room_in_block(histograms) == 0) {
        memcpy(histograms->blocks + (size_t)histograms->closed * width, histograms->tallies,
               width * sizeof(uint64_t));
        memset(histograms->tallies, 0, width * sizeof(uint64_t));
        if (++histograms->closed == HISTOGRAM_BLOCKS)
            join_blocks(histograms);
    }
}

const uint64_t *histograms_block(const Histograms *histograms, int block) {
    if (block == histograms->closed)
        return histograms->tallies;
    return histograms->blocks + (size_t)block * histograms->layout.grid;
}

/* Seven bits a byte, since most counts are small or 0. */
static void archive_count(Archive *archive, uint64_t *count) {
    uint64_t rest = archive->loading ? 0 : *count, loaded = 0;
    for (int shift = 0; shift < 64; shift += 7, rest >>= 7) {
        unsigned char byte = (unsigned char)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
        archive_bytes(archive, &byte, 1);
        loaded |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *count = loaded;
            return;
        }
    }
    archive->failed = true;
}

static void archive_counts(Archive *archive, uint64_t *counts, size_t size) {
    for (size_t i = 0; i < size && !archive->failed; i++)
        archive_count(archive, &counts[i]);
}

void histograms_archive(Histograms *histograms, Archive *archive) {
    uint64_t samples = histograms->samples;
    archive_u64(archive, &samples, 1);
    if (samples > MAX_SWEEP)
        archive->failed = true;
    if (archive->failed)
        return;
    if (archive->loading) {
        histograms->samples = samples;
        histograms->block_length =
            doubled_block_length(samples, SHORTEST_HISTOGRAM_BLOCK, HISTOGRAM_BLOCKS);
        histograms->closed = (int)(samples / histograms->block_length);
        memset(histograms->norms, 0, sizeof histograms->norms);
    }
    archive_f64(archive, histograms->box_sum.edge, 3);
    for (int k = 0; k <= histograms->closed; k++)
        archive_f64(archive, histograms->norms[k], NORMS);
    archive_counts(archive, histograms->tallies, histograms->layout.size);
    archive_counts(archive, histograms->blocks,
                   (size_t)histograms->closed * histograms->layout.grid);
}
