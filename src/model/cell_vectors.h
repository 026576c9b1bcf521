/* A box as files give it: any three vectors. */
#ifndef PAIRMC_MODEL_CELL_VECTORS_H
#define PAIRMC_MODEL_CELL_VECTORS_H

#include "base/error.h"
#include "model/box.h"

/* The rotation from the given coordinates to a Box's. All 0 for none. */
typedef struct {
    bool is_needed;
    double axis[3][3]; /* the box's x, y and z, in the given coordinates */
} CellTurn;

/* The box with the lattice of the rows of `vectors`. A left-handed cell has a vector reversed, so
 * that no molecule is mirrored. One that is lower triangular keeps its bits, unless it differs from
 * an orthorhombic one only by rounding. */
bool box_of_vectors(const double vectors[3][3], Box *box, CellTurn *turn, Error *error);

/* Refuses a box that is flat, or of a size that no arithmetic could serve. */
bool box_check_shape(Box box, Error *error);

void cell_turn_apply(const CellTurn *turn, double xyz[3]);

/* Row 0 is a, and so on. */
void vectors_of_box(Box box, double vectors[3][3]);

#endif
