#include "energy/cells.h"

enum { MOST_CELLS_ALONG = 1 << 20 };

static int widest_axis(const int size[3]) {
    int widest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (size[axis] * cells_per_range(widest) > size[widest] * cells_per_range(axis))
            widest = axis;
    return size[widest] > 1 ? widest : 0;
}

CellGrid cell_grid(Box box, double range, uint32_t site_count) {
    /* The margin keeps a pair within reach when its cells are found with rounding. */
    double safe_range = range * (1 + 1e-8);
    int unfolded[3], limit[3];
    for (int axis = 0; axis < 3; axis++) {
        double fitting = box_width(box, axis) * cells_per_range(axis) / safe_range;
        unfolded[axis] = limit[axis] = (int)fmax(1, fmin(fitting, MOST_CELLS_ALONG));
    }
    while ((double)limit[0] * limit[1] * limit[2] > (double)CELLS_PER_SITE * site_count)
        limit[widest_axis(limit)] /= 2;

    CellGrid grid;
    for (int axis = 0; axis < 3; axis++) {
        int folds = (unfolded[axis] + limit[axis] - 1) / limit[axis];
        grid.size[axis] = unfolded[axis] / folds;
        grid.scale[axis] = (double)(folds * grid.size[axis]) / box.edge[axis];
    }
    return grid;
}
