#include "backend/gsl/cells.h"

#include <math.h>
#include <stdlib.h>

/* Memory stays linear in the points, however dilute they are. */
static size_t most_cells(uint32_t count) {
    return 2 * (size_t)count + MAX_NEAR_CELLS;
}

bool reference_cells_reserve(ReferenceCells *cells, uint32_t count, Error *error) {
    int32_t *head = realloc(cells->head, most_cells(count) * sizeof *head);
    cells->head = head ? head : cells->head;
    int32_t *next = realloc(cells->next, ((size_t)count + 1) * sizeof *next);
    cells->next = next ? next : cells->next;
    return (head && next) || fail_memory(error);
}

void reference_cells_free(ReferenceCells *cells) {
    free(cells->head);
    free(cells->next);
    *cells = (ReferenceCells){0};
}

static size_t cell_count(const uint32_t shape[3]) {
    return (size_t)shape[0] * shape[1] * shape[2];
}

static void choose_shape(ReferenceCells *cells, Box box, double range, uint32_t count) {
    uint32_t *shape = cells->shape;
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (uint32_t)fmin(fmax(box_width(box, axis) / range, 1), 1 << 20);
    while (cell_count(shape) > most_cells(count)) {
        int finest = shape[0] > shape[1] ? 0 : 1;
        finest = shape[finest] > shape[2] ? finest : 2;
        shape[finest] -= 1 + shape[finest] / 8;
    }
}

static uint32_t layer_of(double fraction, uint32_t layers) {
    return (uint32_t)((fraction - floor(fraction)) * layers) % layers;
}

static int32_t *head_of(ReferenceCells *cells, const double point[3]) {
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * cells->shape[axis] + layer_of(point[axis], cells->shape[axis]);
    return &cells->head[cell];
}

void reference_cells_build(ReferenceCells *cells, Box box, double range, const double (*points)[3],
                           uint32_t count) {
    choose_shape(cells, box, range, count);
    for (size_t cell = 0; cell < cell_count(cells->shape); cell++)
        cells->head[cell] = END_OF_CELL;
    for (int32_t i = (int32_t)count - 1; i >= 0; i--) {
        int32_t *head = head_of(cells, points[i]);
        cells->next[i] = *head;
        *head = i;
    }
}

/* The link that points to `index`, or to what would follow it. */
static int32_t *link_to(ReferenceCells *cells, int32_t *link, int32_t index) {
    while (*link != END_OF_CELL && *link < index)
        link = &cells->next[*link];
    return link;
}

void reference_cells_add(ReferenceCells *cells, uint32_t index, const double at[3]) {
    int32_t *link = link_to(cells, head_of(cells, at), (int32_t)index);
    cells->next[index] = *link;
    *link = (int32_t)index;
}

void reference_cells_remove(ReferenceCells *cells, uint32_t index, const double at[3]) {
    *link_to(cells, head_of(cells, at), (int32_t)index) = cells->next[index];
}

void reference_cells_move(ReferenceCells *cells, uint32_t index, const double from[3],
                          const double to[3]) {
    if (head_of(cells, from) == head_of(cells, to))
        return;
    reference_cells_remove(cells, index, from);
    reference_cells_add(cells, index, to);
}

int reference_cells_near(const ReferenceCells *cells, const double point[3],
                         uint32_t near[MAX_NEAR_CELLS]) {
    const uint32_t *shape = cells->shape;
    uint32_t layers[3][3], width[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t own = layer_of(point[axis], shape[axis]);
        width[axis] = shape[axis] < 3 ? shape[axis] : 3;
        for (uint32_t k = 0; k < width[axis]; k++)
            layers[axis][k] = (own + shape[axis] - 1 + k) % shape[axis];
    }
    int count = 0;
    for (uint32_t x = 0; x < width[0]; x++)
        for (uint32_t y = 0; y < width[1]; y++)
            for (uint32_t z = 0; z < width[2]; z++)
                near[count++] = (layers[0][x] * shape[1] + layers[1][y]) * shape[2] + layers[2][z];
    return count;
}
