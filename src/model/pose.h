/* Where a molecule is, in integers. */
#ifndef PAIRMC_MODEL_POSE_H
#define PAIRMC_MODEL_POSE_H

#include "base/stream.h"
#include "model/box.h"

/* Fractions of the cell's vectors, in units of 2^-32, so that a subtraction is the minimum image.
 */
typedef struct {
    uint32_t at[3];
} Position;

/* The quaternion (w, x, y, z) that turns the body frame into the box's, of length close to 2^30. */
typedef struct {
    int32_t q[4];
} Orientation;

#define ORIENTATION_UNIT 0x1p30

/* Wraps into the box and rounds to the grid. Needs |coordinate / edge| < 2^50. */
PORTABLE uint32_t coordinate_to_grid(double coordinate, double edge) {
    double turns = coordinate / edge;
    return (uint32_t)round_to_integer((turns - nearest_whole(turns)) * 0x1p32);
}

PORTABLE double grid_to_coordinate(uint32_t fraction, double edge) {
    return (double)fraction * 0x1p-32 * edge;
}

/* In a box of any shape; likewise. */
PORTABLE Position position_of_point(Box box, const double xyz[3]) {
    double fraction[3];
    box_fractions(box, xyz, fraction);
    Position position;
    for (int axis = 0; axis < 3; axis++)
        position.at[axis] = coordinate_to_grid(fraction[axis], 1);
    return position;
}

PORTABLE void position_to_point(Box box, Position position, double xyz[3]) {
    for (int axis = 0; axis < 3; axis++)
        xyz[axis] = grid_to_coordinate(position.at[axis], 1);
    box_point(box, xyz, xyz);
}

PORTABLE Orientation orientation_identity(void) {
    Orientation identity = {{1 << 30, 0, 0, 0}};
    return identity;
}

/* From a quaternion of any length but 0. */
PORTABLE Orientation orientation_from_quaternion(const double q[4]) {
    double scale = ORIENTATION_UNIT / sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    Orientation orientation;
    for (int k = 0; k < 4; k++)
        orientation.q[k] = (int32_t)round_to_integer(q[k] * scale);
    return orientation;
}

/* Uniform over all rotations (Shoemake's construction). */
PORTABLE Orientation orientation_random(Draw draw) {
    double share = word_to_unit(draw.word[0]);
    double first = word_to_unit(draw.word[1]), second = word_to_unit(draw.word[2]);
    double a = sqrt(1 - share), b = sqrt(share);
    double q[4] = {a * portable_sin_turns(first), a * portable_cos_turns(first),
                   b * portable_sin_turns(second), b * portable_cos_turns(second)};
    return orientation_from_quaternion(q);
}

/* Divides by the quaternion's length, so its rounding never distorts the molecule. */
PORTABLE void orientation_apply(Orientation orientation, const double body[3], double turned[3]) {
    double w = orientation.q[0], x = orientation.q[1], y = orientation.q[2], z = orientation.q[3];
    double scale = 2 / (w * w + x * x + y * y + z * z);
    double tx = scale * (y * body[2] - z * body[1]);
    double ty = scale * (z * body[0] - x * body[2]);
    double tz = scale * (x * body[1] - y * body[0]);
    turned[0] = body[0] + w * tx + (y * tz - z * ty);
    turned[1] = body[1] + w * ty + (z * tx - x * tz);
    turned[2] = body[2] + w * tz + (x * ty - y * tx);
}

#endif
