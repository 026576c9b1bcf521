/* Between the grid of positions and lengths. Stored runs depend on every operation here. */
#ifndef PAIRMC_CHAIN_METRIC_H
#define PAIRMC_CHAIN_METRIC_H

#include "chain/rounding.h"
#include "model/pose.h"

/* A triangular matrix, laid out as a Box is: the vector of one grid step along each axis. */
typedef struct {
    float step[3], tilt[3];
    /* Inner loops make this a constant; where it is false, true gives the same bits. */
    bool is_tilted;
} Metric;

typedef struct {
    float d[3], r2;
} Separation;

/* A site's offset from its centre, in the box's frame and in length units. It does not depend on
 * the box, so a volume move scales centres alone. */
typedef struct {
    float d[3];
} Offset;

PORTABLE Metric metric_of_box(Box box, double length_unit) {
    Metric metric;
    for (int axis = 0; axis < 3; axis++) {
        metric.step[axis] = (float)(box.edge[axis] / length_unit * 0x1p-32);
        metric.tilt[axis] = 0;
    }
    metric.is_tilted = box_is_tilted(box);
    for (int k = 0; metric.is_tilted && k < 3; k++)
        metric.tilt[k] = (float)(box.tilt[k] / length_unit * 0x1p-32);
    return metric;
}

PORTABLE Metric metric_with_tilt(Metric metric, bool is_tilted) {
    metric.is_tilted = is_tilted;
    return metric;
}

/* Grid steps in a unit of length. */
PORTABLE Metric metric_inverse(Metric metric) {
    Metric inverse = metric;
    for (int axis = 0; axis < 3; axis++)
        inverse.step[axis] = reciprocal(metric.step[axis]);
    float xy = metric.tilt[TILT_XY] * inverse.step[1], xz = metric.tilt[TILT_XZ] * inverse.step[2],
          yz = metric.tilt[TILT_YZ] * inverse.step[2];
    inverse.tilt[TILT_XY] = -xy * inverse.step[0];
    inverse.tilt[TILT_XZ] = fmaf(xy, yz, -xz) * inverse.step[0];
    inverse.tilt[TILT_YZ] = -yz * inverse.step[1];
    return inverse;
}

PORTABLE Separation metric_times(Metric metric, float x, float y, float z) {
    Separation product = {{x * metric.step[0], y * metric.step[1], z * metric.step[2]}, 0};
    float *d = product.d;
    if (metric.is_tilted) {
        d[0] = fmaf(y, metric.tilt[TILT_XY], fmaf(z, metric.tilt[TILT_XZ], d[0]));
        d[1] = fmaf(z, metric.tilt[TILT_YZ], d[1]);
    }
    product.r2 = fmaf(d[0], d[0], fmaf(d[1], d[1], d[2] * d[2]));
    return product;
}

/* The one place where two positions become a separation. With a tilt, it is the shortest only if
 * that is under half the box's shortest width. */
PORTABLE Separation separation(Metric metric, Position a, Position b) {
    return metric_times(metric, (float)(int32_t)(a.at[0] - b.at[0]),
                        (float)(int32_t)(a.at[1] - b.at[1]), (float)(int32_t)(a.at[2] - b.at[2]));
}

/* The separation of two centres, in the image in which their sites are `apart`. `lever` is the
 * difference of the sites' offsets, in grid steps. */
PORTABLE Offset centre_separation(Metric metric, Separation apart, Position lever) {
    Offset centres;
    float back[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        back[axis] = -(float)(int32_t)lever.at[axis];
        centres.d[axis] = fmaf(back[axis], metric.step[axis], apart.d[axis]);
    }
    if (metric.is_tilted) {
        float *d = centres.d;
        d[0] = fmaf(back[1], metric.tilt[TILT_XY], fmaf(back[2], metric.tilt[TILT_XZ], d[0]));
        d[1] = fmaf(back[2], metric.tilt[TILT_YZ], d[1]);
    }
    return centres;
}

PORTABLE Offset site_offset(Orientation orientation, const double body[3]) {
    double turned[3];
    orientation_apply(orientation, body, turned);
    Offset offset = {{(float)turned[0], (float)turned[1], (float)turned[2]}};
    return offset;
}

/* Sites lie on the grid too, so each pair of them has its own minimum image. */
PORTABLE Position site_position(Metric inverse, Position centre, Offset offset) {
    Separation steps = metric_times(inverse, offset.d[0], offset.d[1], offset.d[2]);
    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] += (uint32_t)quantize(steps.d[axis]);
    return centre;
}

#endif
