/* The periodic box: its size, its shape, and the nearest image in it. */
#ifndef PAIRMC_MODEL_BOX_H
#define PAIRMC_MODEL_BOX_H

#include "base/portable_math.h"

enum { TILT_XY, TILT_XZ, TILT_YZ };

/* The cell's vectors are a = (edge[0], 0, 0), b = (tilt[TILT_XY], edge[1], 0) and
 * c = (tilt[TILT_XZ], tilt[TILT_YZ], edge[2]). */
typedef struct {
    double edge[3], tilt[3];
} Box;

PORTABLE Box box_of_edges(const double edge[3]) {
    Box box = {{edge[0], edge[1], edge[2]}, {0, 0, 0}};
    return box;
}

PORTABLE bool box_is_tilted(Box box) {
    return box.tilt[TILT_XY] != 0 || box.tilt[TILT_XZ] != 0 || box.tilt[TILT_YZ] != 0;
}

/* Multiplies each Cartesian coordinate by its factor. */
PORTABLE Box box_stretched(Box box, const double factor[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box.edge[axis] *= factor[axis];
        box.tilt[axis] *= factor[axis == TILT_YZ];
    }
    return box;
}

PORTABLE Box box_scaled(Box box, double factor) {
    const double factors[3] = {factor, factor, factor};
    return box_stretched(box, factors);
}

PORTABLE bool box_equals(Box a, Box b) {
    bool same = true;
    for (int axis = 0; axis < 3; axis++)
        same = same && a.edge[axis] == b.edge[axis] && a.tilt[axis] == b.tilt[axis];
    return same;
}

PORTABLE double box_volume(Box box) {
    return box.edge[0] * box.edge[1] * box.edge[2];
}

/* The gradient of the fraction along `axis`, times that edge: a normal to the two faces that the
 * axis joins. */
PORTABLE void box_normal(Box box, int axis, double normal[3]) {
    double xy = box.tilt[TILT_XY] / box.edge[1], yz = box.tilt[TILT_YZ] / box.edge[2];
    normal[0] = axis == 0;
    normal[1] = axis == 0 ? -xy : axis == 1;
    normal[2] = axis == 0 ? xy * yz - box.tilt[TILT_XZ] / box.edge[2] : axis == 1 ? -yz : 1;
}

PORTABLE double dot_product(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The distance between those faces. Without a tilt it is the edge, exactly. */
PORTABLE double box_width(Box box, int axis) {
    if (!box_is_tilted(box))
        return box.edge[axis];
    double normal[3];
    box_normal(box, axis, normal);
    return box.edge[axis] / sqrt(dot_product(normal, normal));
}

/* Two sites of a crystal can be exactly half a vector apart. If that vector leans, each then sees
 * another image of the other, so rounding must not bring either within a cutoff. */
PORTABLE double box_usable_width(Box box, int axis) {
    bool leans = false;
    for (int k = 0; k < 3; k++)
        leans |= k != 2 - axis && box.tilt[k] != 0;
    return leans ? box_width(box, axis) * (1 - 1e-5) : box_width(box, axis);
}

/* No radius may exceed half of this. */
PORTABLE double box_shortest_width(Box box) {
    double x = box_usable_width(box, 0), y = box_usable_width(box, 1), z = box_usable_width(box, 2);
    double shorter = x < y ? x : y;
    return shorter < z ? shorter : z;
}

PORTABLE double box_longest_width(Box box) {
    double x = box_width(box, 0), y = box_width(box, 1), z = box_width(box, 2);
    double longer = x > y ? x : y;
    return longer > z ? longer : z;
}

/* By width; z on a tie. */
PORTABLE int box_longest_axis(Box box) {
    int axis = box_width(box, 1) > box_width(box, 2) ? 1 : 2;
    return box_width(box, 0) > box_width(box, axis) ? 0 : axis;
}

/* The point at these fractions of the cell's vectors. Without a tilt, both conversions are one
 * product or quotient for each axis. The two arrays may be one. */
PORTABLE void box_point(Box box, const double fraction[3], double xyz[3]) {
    xyz[0] = fraction[0] * box.edge[0] +
             (fraction[1] * box.tilt[TILT_XY] + fraction[2] * box.tilt[TILT_XZ]);
    xyz[1] = fraction[1] * box.edge[1] + fraction[2] * box.tilt[TILT_YZ];
    xyz[2] = fraction[2] * box.edge[2];
}

PORTABLE void box_fractions(Box box, const double xyz[3], double fraction[3]) {
    fraction[2] = xyz[2] / box.edge[2];
    fraction[1] = (xyz[1] - fraction[2] * box.tilt[TILT_YZ]) / box.edge[1];
    fraction[0] = (xyz[0] - (fraction[1] * box.tilt[TILT_XY] + fraction[2] * box.tilt[TILT_XZ])) /
                  box.edge[0];
}

/* The image of `to - from` whose fractions are at most a half. It is the shortest if the box has no
 * tilt, or if any image is within half the shortest width. Needs coordinates within 2^49 edges. */
static inline void nearest_separation(const double from[3], const double to[3], Box box,
                                      double separation[3]) {
    for (int axis = 0; axis < 3; axis++)
        separation[axis] = to[axis] - from[axis];
    if (box_is_tilted(box)) {
        double images[3];
        box_fractions(box, separation, images);
        for (int axis = 0; axis < 3; axis++)
            images[axis] = nearest_whole(images[axis]);
        box_point(box, images, images);
        for (int axis = 0; axis < 3; axis++)
            separation[axis] -= images[axis];
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        if (fabs(separation[axis]) > 0.5 * box.edge[axis])
            separation[axis] -=
                box.edge[axis] * (double)round_to_integer(separation[axis] / box.edge[axis]);
}

static inline double nearest_distance(const double a[3], const double b[3], Box box) {
    double d[3];
    nearest_separation(a, b, box, d);
    return sqrt(dot_product(d, d));
}

static inline double straight_distance(const double a[3], const double b[3]) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* What a volume move stretches: all three Cartesian axes alike, one of them, or one drawn anew for
 * each move. In the order of the deck's choices. */
typedef enum { VOLUME_ALL, VOLUME_X, VOLUME_Y, VOLUME_Z, VOLUME_EACH } VolumeAxes;

#endif
