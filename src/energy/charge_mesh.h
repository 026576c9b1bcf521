/* The structure factor of the charges, S(k) = sum of q exp(i k.r), for all k at once in N log N
 * time: charges are spread on a mesh by B-splines, which is then Fourier transformed (smooth
 * particle-mesh Ewald). The splines' order is high, so that the mesh leaves no visible error. */
#ifndef PAIRMC_ENERGY_CHARGE_MESH_H
#define PAIRMC_ENERGY_CHARGE_MESH_H

#include "model/sites.h"

enum { MAX_MESH_POINTS = 1 << 27 };

typedef struct {
    int reach[3]; /* the largest |n| of a WaveNumber along each axis */
    int size[3];
    double (*values)[2]; /* complex; x varies fastest */
    double *damping[3];  /* [|n|]: what spreading did to |S|^2 */
} ChargeMesh;

/* With at least `points` along each axis, which must be more than twice `reach`. */
bool charge_mesh_create(ChargeMesh *mesh, const Model *model, const Sites *sites,
                        const double reach[3], const double points[3], Error *error);
void charge_mesh_free(ChargeMesh *mesh);

/* |S(k)|^2, for n within reach and n[0] >= 0. */
double charge_mesh_intensity(const ChargeMesh *mesh, const int n[3]);

#endif
