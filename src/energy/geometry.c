#include "energy/geometry.h"

double longest_radius(const Model *model) {
    return fmax(model_longest_cutoff(model), fmax(model->neighbor_radius, model->overlap_radius));
}

void wrapped_fractions(Box box, const double xyz[3], double fraction[3]) {
    upright_point(&box, xyz, fraction);
    for (int axis = 0; axis < 3; axis++)
        fraction[axis] = fmod(fraction[axis], box.edge[axis]) / box.edge[axis];
}

/* Of a - b. Unlike nearest_separation, it takes coordinates of any size. */
static void image_separation(const double a[3], const double b[3], Box box, double d[3]) {
    for (int axis = 0; axis < 3; axis++)
        d[axis] = a[axis] - b[axis];
    upright_point(&box, d, d);
    for (int axis = 0; axis < 3; axis++)
        d[axis] = remainder(d[axis], box.edge[axis]);
    d[0] += d[1] / box.edge[1] * box.tilt[TILT_XY] + d[2] / box.edge[2] * box.tilt[TILT_XZ];
    d[1] += d[2] / box.edge[2] * box.tilt[TILT_YZ];
}

double image_distance(const double a[3], const double b[3], Box box) {
    double d[3];
    image_separation(a, b, box, d);
    return sqrt(dot_product(d, d));
}

double site_distance(const Sites *sites, uint32_t a, uint32_t b) {
    return image_distance(sites->xyz[a], sites->xyz[b], sites->box);
}

double centre_weight(const Model *model, int type) {
    const Species *species = &model->species[model->types[type].species];
    double mass = 0;
    for (int k = 0; k < species->site_count; k++)
        mass += model->types[species->site_type[k]].mass;
    return mass > 0 ? model->types[type].mass / mass : 1.0 / species->site_count;
}

void offsets_from_centre(const Model *model, const Sites *sites, uint32_t i, double (*offsets)[3]) {
    const Species *species = &model->species[sites->species[i]];
    double(*xyz)[3] = sites->xyz + sites->first_site[i];
    for (int k = 0; k < species->site_count; k++)
        image_separation(xyz[k], xyz[0], sites->box, offsets[k]);
    for (int axis = 0; axis < 3; axis++) {
        double centre = 0;
        for (int k = 0; k < species->site_count; k++)
            centre += centre_weight(model, species->site_type[k]) * offsets[k][axis];
        for (int k = 0; k < species->site_count; k++)
            offsets[k][axis] -= centre;
    }
}
