/* Lengths and centres of molecules given as site coordinates. */
#ifndef PAIRMC_ENERGY_GEOMETRY_H
#define PAIRMC_ENERGY_GEOMETRY_H

#include "model/sites.h"

/* Of cutoffs, the neighbour radius and the hard core. */
double longest_radius(const Model *model);

/* A point's fractions of the cell's vectors, times the edges: where it would be if the cell were
 * set upright. Without a tilt that is the point itself. The two arrays may be one. */
PORTABLE void upright_point(const Box *box, const double xyz[3], double upright[3]) {
    double z = xyz[2], y = xyz[1], x = xyz[0];
    if (box_is_tilted(*box)) {
        /* The limit only keeps a point that is too far out to mean anything finite. */
        const double limit = 1e300, *tilt = box->tilt;
        y = fmin(fmax(y - z / box->edge[2] * tilt[TILT_YZ], -limit), limit);
        x -= y / box->edge[1] * tilt[TILT_XY] + z / box->edge[2] * tilt[TILT_XZ];
        x = fmin(fmax(x, -limit), limit);
    }
    upright[0] = x, upright[1] = y, upright[2] = z;
}

/* Those of an image of the point, each between -1 and 1. */
void wrapped_fractions(Box box, const double xyz[3], double fraction[3]);

/* Both by the minimum image, as nearest_separation finds it. */
double image_distance(const double a[3], const double b[3], Box box);
double site_distance(const Sites *sites, uint32_t a, uint32_t b);

/* The share of a site of this type in its molecule's centre. */
double centre_weight(const Model *model, int type);

/* Each site's place relative to the centre of molecule i, which may be split by the boundary. */
void offsets_from_centre(const Model *model, const Sites *sites, uint32_t i, double (*offsets)[3]);

#endif
