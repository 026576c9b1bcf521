/* A configuration as the `cpu` and `gpu` evaluators keep it: sites sorted by cell, so that
 * neighbours are read in long runs. A slot is a place in that order. A site that moves leaves a
 * hole and joins a short unsorted run at the end; when that run is full, everything is sorted
 * again. */
#ifndef PAIRMC_ENERGY_SCENE_H
#define PAIRMC_ENERGY_SCENE_H

#include "energy/cells.h"
#include "energy/geometry.h"
#include "energy/pair.h"

enum { SCENE_RUNS = STENCIL_RUNS + 1 };

typedef struct __attribute__((aligned(16))) {
    double at[3]; /* upright, and inside the box; NaN in a hole */
    uint32_t molecule;
    uint16_t type, is_first;
} Site;

/* The arrays are on the device for `gpu`. */
typedef struct {
    PrecisePotential potential;
    CellGrid grid;
    Box box;
    double inverse_box[3];
    bool is_tilted;
    double shear[3]; /* each tilt, over the edge of the vector that it tilts */
    uint32_t molecule_count, site_count;
    uint32_t slot_count, slot_capacity;
    const TypeTable *table;
    uint32_t *first_site; /* [molecule_count + 1] */
    Site *sites;          /* [site_count], by molecule */
    Site *slots;          /* [slot_capacity], by cell */
    uint32_t *slot_of;    /* [site_count] */
    uint32_t *cell_start; /* [cells + 1], into `slots` */
} Scene;

/* Sets the potential, the box, the grid and the counts. */
void scene_lay_out(Scene *scene, const Evaluator *evaluator, const Sites *sites);
/* What `scene->sites` is to hold. */
void scene_convert_sites(const Scene *scene, const Model *model, const Sites *sites,
                         Site *converted);

PORTABLE Site site_moved_to(const Scene *scene, Site site, const double xyz[3]) {
    const Box *box = &scene->box;
    double at[3] = {xyz[0], xyz[1], xyz[2]};
    if (scene->is_tilted)
        upright_point(box, at, at);
    for (int axis = 0; axis < 3; axis++) {
        double x = fabs(at[axis]) < box->edge[axis] ? at[axis] : fmod(at[axis], box->edge[axis]);
        site.at[axis] = x < 0 ? x + box->edge[axis] : x;
    }
    return site;
}

/* The minimum image of a - b; returns its square, or NaN for a hole. */
PORTABLE double scene_separation(const Scene *scene, const Site *a, const Site *b, double d[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double direct = a->at[axis] - b->at[axis];
        double images = nearest_whole(direct * scene->inverse_box[axis]);
        d[axis] = direct - images * scene->box.edge[axis];
    }
    if (scene->is_tilted) {
        d[0] += d[1] * scene->shear[TILT_XY] + d[2] * scene->shear[TILT_XZ];
        d[1] += d[2] * scene->shear[TILT_YZ];
    }
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

PORTABLE const TypePair *scene_type_pair(const Scene *scene, const Site *a, const Site *b) {
    return &scene->table->pairs[a->type * scene->potential.type_count + b->type];
}

/* The slots of run `number`. Together the SCENE_RUNS runs hold every site in range, once. */
PORTABLE Run scene_run(const Scene *scene, const CellStencil *stencil, int number) {
    Run run = {scene->site_count, scene->slot_count};
    if (number < STENCIL_RUNS) {
        Run cells = stencil_cells(&scene->grid, stencil, number);
        run.begin = run.end = 0;
        if (cells.begin < cells.end) {
            run.begin = scene->cell_start[cells.begin];
            run.end = scene->cell_start[cells.end];
        }
    }
    return run;
}

PORTABLE void scene_place_site(const Scene *scene, uint32_t site, uint32_t slot) {
    scene->slots[slot] = scene->sites[site];
    scene->slot_of[site] = slot;
}

/* Uses slots from `slot_count` on. The caller raises that, and sorts if it is then full. */
PORTABLE void scene_move_molecule(const Scene *scene, uint32_t molecule, const double (*xyz)[3]) {
    uint32_t first = scene->first_site[molecule], end = scene->first_site[molecule + 1];
    for (uint32_t site = first; site < end; site++) {
        scene->sites[site] = site_moved_to(scene, scene->sites[site], xyz[site - first]);
        scene->slots[scene->slot_of[site]].at[0] = NAN;
        scene_place_site(scene, site, scene->slot_count + (site - first));
    }
}

PORTABLE bool scene_is_full(const Scene *scene) {
    return scene->slot_count + MAX_SITES > scene->slot_capacity;
}

#endif
