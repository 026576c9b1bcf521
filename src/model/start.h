/* Starting configurations that are built rather than read. */
#ifndef PAIRMC_MODEL_START_H
#define PAIRMC_MODEL_START_H

#include "model/configuration.h"
#include "model/deck.h"

typedef struct {
    Box box;
    uint32_t counts[MAX_SPECIES];
    bool on_lattice; /* fcc; otherwise uniform, overlaps and all */
    /* 0 to fill the box. Otherwise the lattice has this density, no less than the box's, and lies
     * midway between the two faces that are farthest apart. */
    double slab_density;
    Stream stream;
} StartPlan;

/* Creates `start`, in time linear in the count. Molecules are numbered by species; their places and
 * orientations are drawn from the stream. */
bool start_build(Configuration *start, const Model *model, const StartPlan *plan, Error *error);
/* The same for a deck's chain, replica * deck_part_count() + part, unless a file gives its start.
 */
bool start_build_for(Configuration *start, const Deck *deck, int chain, Error *error);
/* Labels the molecules, if the start is a box of a Gibbs ensemble. Frees it on failure. */
bool start_label(Configuration *start, const Deck *deck, int part, Error *error);

#endif
