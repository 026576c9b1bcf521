/* Reading and writing configurations and trajectories, in any format. */
#ifndef PAIRMC_IO_FRAME_H
#define PAIRMC_IO_FRAME_H

#include "model/sites.h"

#include <stdio.h>

/* What a deck knows that a file may lack, or must agree with. */
typedef struct {
    const Model *model;
    bool has_box; /* used where the file has none */
    Box box;
    bool box_must_match; /* and a different one in the file is refused */
    /* From a deck's density, else all 0. A file without a box then gets a cube of that density. */
    double molecule_volume[MAX_SPECIES];
    /* Negative for any. Otherwise a different count is refused, unless `counts_may_differ`. */
    int64_t counts[MAX_SPECIES];
    bool counts_may_differ;
    bool may_be_empty; /* an XYZ frame, or one in memory, may have no atoms */
    /* For formats without names (DCD): each molecule's species, or NULL to take species in the
     * deck's order, by `counts`. Unused with a single species. */
    const uint8_t *species;
    double fit_tolerance; /* as in a Deck */
} FrameExpectations;

typedef struct {
    uint64_t index;           /* of the frame in its file, from 0 */
    bool has_sweep, has_seed; /* only pairmc's own files have them */
    uint64_t sweep, seed;
    double largest_fit_shift; /* how far fitting moved a site; 0 for atoms and for Sites */
} FrameInfo;

typedef struct FrameReader FrameReader;

typedef enum { FRAME_READ, FRAME_END, FRAME_ERROR } FrameResult;

/* The format follows from the file's name. `expected` is copied, but what it points to must outlive
 * the reader. Errors name the file, the line or frame, and the cause; a file without a frame is
 * one. Memory does not grow with the number of frames. */
FrameReader *frame_reader_open(const char *path, const FrameExpectations *expected, Error *error);
void frame_reader_close(FrameReader *reader);

/* Whether the file depends on `FrameExpectations.species`, having no names of its own. */
bool frame_needs_species_order(const char *path, const Model *model);

/* The next frame in the file's own digits. On FRAME_READ the caller frees `sites`. Two molecules at
 * one point are refused, naming both. */
FrameResult frame_read_sites(FrameReader *reader, Sites *sites, FrameInfo *info, Error *error);

/* The same on the chain's grid, with molecules made whole and fitted to the model; pairmc's own XYZ
 * files restore the state exactly. On FRAME_READ the caller frees `configuration`. */
FrameResult frame_read_configuration(FrameReader *reader, Configuration *configuration,
                                     FrameInfo *info, Error *error);

/* As frame_read_configuration, for atoms in memory. A `box` of 0 stands for the expected one. */
bool configuration_from_named_atoms(Configuration *configuration, const FrameExpectations *expected,
                                    Box box, const char *const *names, const double (*xyz)[3],
                                    uint32_t count, FrameInfo *info, Error *error);

/* Each appends one frame. Write errors are left in the stream, for its owner to find. */
void xyz_write_frame(FILE *stream, const Model *model, const Configuration *configuration,
                     uint64_t seed, uint64_t sweep);
/* Frame 0 brings the header; later ones update its count, so open the stream "r+b" or "w+b". */
void dcd_write_frame(FILE *stream, const Model *model, const Configuration *configuration,
                     uint64_t frame, uint64_t first_sweep, uint64_t sweeps_between);
/* After a DCD file has been cut back to `frames` frames. Leaves the stream at its end. */
void dcd_set_frame_count(FILE *stream, uint64_t frames);

#endif
