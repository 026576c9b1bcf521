/* The evaluator's grid of cells. Cells keep their width however large the box is: where there would
 * be too many, the grid is folded onto itself, so a droplet in a huge box stays cheap. */
#ifndef PAIRMC_ENERGY_CELLS_H
#define PAIRMC_ENERGY_CELLS_H

#include "model/box.h"

/* Cells are thin along x, where they follow one another in memory. A point's surroundings are 3 x 3
 * rows of cells, each of which the boundary may split into two runs. */
enum { CELLS_PER_RANGE_X = 4, STENCIL_RUNS = 18, CELLS_PER_SITE = 4 };

typedef struct {
    double scale[3]; /* cells in unit length */
    int size[3];     /* after folding */
} CellGrid;

typedef struct {
    int first[3], span[3];
} CellStencil;

typedef struct {
    uint32_t begin, end;
} Run;

CellGrid cell_grid(Box box, double range, uint32_t site_count);

PORTABLE int cells_per_range(int axis) {
    return axis == 0 ? CELLS_PER_RANGE_X : 1;
}

PORTABLE uint32_t cell_count(const CellGrid *grid) {
    return (uint32_t)(grid->size[0] * grid->size[1] * grid->size[2]);
}

/* Coordinates here are upright (see upright_point), and run from 0 to the edge, both included. */
PORTABLE int cell_along(const CellGrid *grid, const double at[3], int axis) {
    return (int)(at[axis] * grid->scale[axis]) % grid->size[axis];
}

PORTABLE uint32_t cell_at(const CellGrid *grid, const double at[3]) {
    int row = cell_along(grid, at, 2) * grid->size[1] + cell_along(grid, at, 1);
    return (uint32_t)(row * grid->size[0] + cell_along(grid, at, 0));
}

PORTABLE CellStencil stencil_around(const CellGrid *grid, const double at[3]) {
    CellStencil stencil;
    for (int axis = 0; axis < 3; axis++) {
        int reach = cells_per_range(axis), size = grid->size[axis];
        int first = cell_along(grid, at, axis) - reach;
        bool whole = size <= 2 * reach + 1;
        stencil.span[axis] = whole ? size : 2 * reach + 1;
        stencil.first[axis] = whole ? 0 : first < 0 ? first + size : first;
    }
    return stencil;
}

/* Run `number` of a stencil, as a range of cells; it may be empty. */
PORTABLE Run stencil_cells(const CellGrid *grid, const CellStencil *stencil, int number) {
    int dy = number / 2 % 3, dz = number / 6;
    Run run = {0, 0};
    if (dy >= stencil->span[1] || dz >= stencil->span[2])
        return run;
    int y = stencil->first[1] + dy, z = stencil->first[2] + dz;
    y -= y >= grid->size[1] ? grid->size[1] : 0;
    z -= z >= grid->size[2] ? grid->size[2] : 0;
    int row = (z * grid->size[1] + y) * grid->size[0];
    int end = stencil->first[0] + stencil->span[0];
    int beyond = end > grid->size[0] ? end - grid->size[0] : 0;
    run.begin = (uint32_t)(row + (number % 2 ? 0 : stencil->first[0]));
    run.end = (uint32_t)(row + (number % 2 ? beyond : end - beyond));
    return run;
}

#endif
