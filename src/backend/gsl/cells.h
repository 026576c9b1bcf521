/* Linked cells, over points given in fractions of the cell's vectors (anywhere: they are wrapped).
 *
 *     uint32_t near[MAX_NEAR_CELLS];
 *     int count = reference_cells_near(cells, point, near);
 *     for (int c = 0; c < count; c++)
 *         for (int32_t j = cells->head[near[c]]; j != END_OF_CELL; j = cells->next[j]) ...
 *
 * visits, once each, all points within the range of `point`, and others. A cell lists its points in
 * rising order, so sums never depend on the order of earlier moves. */
#ifndef PAIRMC_BACKEND_GSL_CELLS_H
#define PAIRMC_BACKEND_GSL_CELLS_H

#include "base/error.h"
#include "model/box.h"

enum { MAX_NEAR_CELLS = 27, END_OF_CELL = -1 };

typedef struct {
    uint32_t shape[3];
    int32_t *head; /* [cell] */
    int32_t *next; /* [point] */
} ReferenceCells;

/* Makes room for `count` points, also in a zeroed one, and keeps those that are filed. */
bool reference_cells_reserve(ReferenceCells *cells, uint32_t count, Error *error);
/* Also safe on a zeroed or already freed one. */
void reference_cells_free(ReferenceCells *cells);

/* Lays out cells at least `range` wide and files all points. Allocates nothing. */
void reference_cells_build(ReferenceCells *cells, Box box, double range, const double (*points)[3],
                           uint32_t count);
void reference_cells_add(ReferenceCells *cells, uint32_t index, const double at[3]);
void reference_cells_remove(ReferenceCells *cells, uint32_t index, const double at[3]);
void reference_cells_move(ReferenceCells *cells, uint32_t index, const double from[3],
                          const double to[3]);

/* The distinct cells that touch the point's own; returns their number. */
int reference_cells_near(const ReferenceCells *cells, const double point[3],
                         uint32_t near[MAX_NEAR_CELLS]);

#endif
