#include "energy/scene.h"

void scene_lay_out(Scene *scene, const Evaluator *evaluator, const Sites *sites) {
    scene->potential = precise_potential(evaluator);
    scene->box = sites->box;
    scene->is_tilted = box_is_tilted(sites->box);
    for (int axis = 0; axis < 3; axis++) {
        scene->inverse_box[axis] = 1 / sites->box.edge[axis];
        scene->shear[axis] = sites->box.tilt[axis] / sites->box.edge[axis == TILT_XY ? 1 : 2];
    }
    scene->grid = cell_grid(sites->box, sqrt(scene->potential.range2), sites->site_count);
    scene->molecule_count = sites->count;
    scene->site_count = scene->slot_count = sites->site_count;
    /* This balances reading the unsorted run at every trial against sorting when it is full. */
    uint32_t unsorted = (uint32_t)(3 * sqrt(sites->site_count));
    scene->slot_capacity = sites->site_count + unsorted + MAX_SITES;
}

void scene_convert_sites(const Scene *scene, const Model *model, const Sites *sites,
                         Site *converted) {
    for (uint32_t i = 0; i < sites->count; i++) {
        const Species *species = &model->species[sites->species[i]];
        for (int k = 0; k < species->site_count; k++) {
            uint32_t index = sites->first_site[i] + (uint32_t)k;
            Site site = {
                .molecule = i, .type = (uint16_t)species->site_type[k], .is_first = k == 0};
            converted[index] = site_moved_to(scene, site, sites->xyz[index]);
        }
    }
}
