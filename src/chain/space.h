/* What the chain derives from a box. */
#ifndef PAIRMC_CHAIN_SPACE_H
#define PAIRMC_CHAIN_SPACE_H

#include "chain/rules.h"
#include "model/ewald_choice.h"

/* Lengths are in Potential.length_unit. */
typedef struct {
    Metric metric, inverse;
    /* Has no tilt, and gives no separation a greater length than `metric` does. Searches go by it,
     * since it has no trouble with images. */
    Metric upright;
    float half_width; /* a little under half the shortest */
    float range;      /* sites farther apart do not interact */
    Screening screening;
    double alpha; /* of an Ewald sum */
} Space;

/* The squared cosines of a vector with the faces' normals, each over that normal's sum of absolute
 * cosines with all three, add up to at most 1 (by Gershgorin's theorem). */
PORTABLE Box upright_box(Box box) {
    double normals[3][3], edges[3];
    for (int axis = 0; axis < 3; axis++) {
        box_normal(box, axis, normals[axis]);
        edges[axis] = box_width(box, axis);
        for (int k = 0; k < 3; k++)
            normals[axis][k] *= edges[axis] / box.edge[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        edges[axis] /= sqrt(1 + fabs(dot_product(normals[axis], normals[(axis + 1) % 3])) +
                            fabs(dot_product(normals[axis], normals[(axis + 2) % 3])));
    return box_of_edges(edges);
}

/* `ewald` is NULL, or ignored, without an Ewald sum. */
PORTABLE Space space_of(const Rules *rules, const EwaldChoice *ewald, Box box) {
    const double unit = rules->potential.length_unit;
    Space space;
    space.upright = space.metric = metric_of_box(box, unit);
    space.inverse = metric_inverse(space.metric);
    space.half_width = INFINITY;
    if (space.metric.is_tilted) {
        space.upright = metric_of_box(upright_box(box), unit);
        space.half_width = (float)(0.499 * box_shortest_width(box) / unit);
    }
    space.range = rules->range;
    space.screening = rules->potential.screening;
    space.alpha = 0;
    if (ewald && rules->has_waves) {
        double cutoff = ewald_cutoff(ewald, rules->coulomb_cutoff, box);
        double factor = rules->coulomb_cutoff / cutoff;
        space.alpha = rules->alpha * factor;
        space.screening = screening_of(cutoff / unit, 0, (float)factor);
        if (cutoff / unit > space.range)
            space.range = (float)(cutoff / unit);
    }
    return space;
}

/* The one by which to tell whether a centre lies in a ball of this radius. */
PORTABLE const Metric *space_ball_metric(const Space *space, float radius) {
    return radius < space->half_width ? &space->metric : &space->upright;
}

#endif
