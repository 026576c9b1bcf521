/* A lattice close to fcc that is periodic in a tilted box. Cubic cells sheared along with the box
 * would bring their sites too close. */
#ifndef PAIRMC_MODEL_TILTED_LATTICE_H
#define PAIRMC_MODEL_TILTED_LATTICE_H

#include "model/box.h"

typedef struct {
    int64_t sites;
    int64_t steps[3][3]; /* its three generating vectors, in fractions of the box, times `sites` */
    int64_t extent[3];   /* so many steps along each reach every site once */
} TiltedLattice;

/* With at least `count` sites, and no worse than `cells` sheared fcc cells, which must hold them.
 */
TiltedLattice tilted_lattice_choose(Box box, uint32_t count, const uint32_t cells[3]);

/* From 0 to 1. */
void tilted_lattice_fractions(const TiltedLattice *lattice, uint32_t site, double fractions[3]);

#endif
