/* A chain's histograms, in blocks that double in length whenever they run out. */
#ifndef PAIRMC_STATS_HISTOGRAMS_H
#define PAIRMC_STATS_HISTOGRAMS_H

#include "base/archive.h"
#include "base/error.h"
#include "model/observe.h"

enum { HISTOGRAM_BLOCKS = 32, SHORTEST_HISTOGRAM_BLOCK = 8 };

/* What counts are divided by: sums over a block's samples. */
typedef enum { PER_SAMPLE, PER_VOLUME, PER_INVERSE_VOLUME, NORMS } Norm;

typedef struct {
    TallyLayout layout;
    uint64_t samples, block_length;
    int closed;        /* blocks; the next is open */
    uint64_t *tallies; /* [layout.size]: of the open block, but the grid's are of the whole run */
    uint64_t *blocks;  /* [HISTOGRAM_BLOCKS][layout.grid] */
    double norms[HISTOGRAM_BLOCKS][NORMS];
    Box box_sum;
} Histograms;

bool histograms_create(Histograms *histograms, TallyLayout layout, Error *error);
void histograms_free(Histograms *histograms);
uint64_t histograms_bytes(TallyLayout layout);

void histograms_count_sample(Histograms *histograms, Box box);
uint64_t histograms_room_in_block(const Histograms *histograms);
void histograms_close_full_block(Histograms *histograms);

/* The tallies before the grid, of a closed block or of the open one. */
const uint64_t *histograms_block(const Histograms *histograms, int block);

void histograms_archive(Histograms *histograms, Archive *archive); /* all but the tilts */

#endif
