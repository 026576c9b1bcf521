#include "energy/charge_mesh.h"

#include "energy/geometry.h"

#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_math.h>
#include <stdlib.h>

enum { SPLINE_ORDER = 12 };

/* The next size with no prime factor above 5, for which the transform is fast. */
static int smooth_size(int least) {
    for (int size = least;; size++) {
        int rest = size;
        for (int factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return size;
    }
}

/* weights[j] is the cardinal B-spline at j + fraction. */
static void spline_weights(double fraction, double weights[SPLINE_ORDER]) {
    weights[0] = 1;
    for (int order = 2; order <= SPLINE_ORDER; order++) {
        weights[order - 1] = 0;
        for (int j = order - 1; j >= 0; j--) {
            double x = j + fraction, below = j > 0 ? weights[j - 1] : 0;
            weights[j] = (x * weights[j] + (order - x) * below) / (order - 1);
        }
    }
}

static void compute_damping(const ChargeMesh *mesh, int axis) {
    double weights[SPLINE_ORDER];
    spline_weights(0, weights);
    for (int n = 0; n <= mesh->reach[axis]; n++) {
        double amplitude = 0; /* real, as the spline is symmetric about its middle */
        for (int j = 0; j < SPLINE_ORDER; j++)
            amplitude +=
                weights[j] * cos(2 * M_PI * n * (j - 0.5 * SPLINE_ORDER) / mesh->size[axis]);
        mesh->damping[axis][n] = amplitude * amplitude;
    }
}

static double (*mesh_row(const ChargeMesh *mesh, int y, int z))[2] {
    return mesh->values + ((size_t)z * (size_t)mesh->size[1] + (size_t)y) * (size_t)mesh->size[0];
}

static void spread_charge(const ChargeMesh *mesh, Box box, const double xyz[3], double charge) {
    double weights[3][SPLINE_ORDER];
    int point[3][SPLINE_ORDER];
    double fraction[3];
    wrapped_fractions(box, xyz, fraction);
    for (int axis = 0; axis < 3; axis++) {
        int size = mesh->size[axis];
        double place = (fraction[axis] + 2) * size;
        spline_weights(place - floor(place), weights[axis]);
        for (int j = 0; j < SPLINE_ORDER; j++)
            point[axis][j] = ((int)place - j) % size;
    }
    for (int c = 0; c < SPLINE_ORDER; c++) {
        for (int b = 0; b < SPLINE_ORDER; b++) {
            double(*row)[2] = mesh_row(mesh, point[1][b], point[2][c]);
            double share = charge * weights[2][c] * weights[1][b];
            for (int a = 0; a < SPLINE_ORDER; a++)
                row[point[0][a]][0] += share * weights[0][a];
        }
    }
}

/* Skips the lines that hold no wave within reach. */
static void transform_along(const ChargeMesh *mesh, int axis) {
    size_t length = (size_t)mesh->size[axis], stride = 1;
    for (int before = 0; before < axis; before++)
        stride *= (size_t)mesh->size[before];
    gsl_fft_complex_wavetable *table = gsl_fft_complex_wavetable_alloc(length);
    gsl_fft_complex_workspace *work = gsl_fft_complex_workspace_alloc(length);
    int lines[3] = {mesh->reach[0] + 1, mesh->size[1], mesh->size[2]};
    lines[axis] = 1;
    for (int z = 0; z < lines[2]; z++)
        for (int y = 0; y < lines[1]; y++)
            for (int x = 0; x < lines[0]; x++)
                gsl_fft_complex_forward(mesh_row(mesh, y, z)[x], stride, length, table, work);
    gsl_fft_complex_wavetable_free(table);
    gsl_fft_complex_workspace_free(work);
}

static bool allocate(ChargeMesh *mesh, const double reach[3], const double points[3],
                     Error *error) {
    *mesh = (ChargeMesh){0};
    double total = 1;
    for (int axis = 0; axis < 3; axis++) {
        double least = fmin(fmax(ceil(points[axis]), SPLINE_ORDER), MAX_MESH_POINTS);
        mesh->size[axis] = smooth_size((int)least);
        total *= mesh->size[axis];
    }
    if (total > MAX_MESH_POINTS)
        return fail_input(error, "so many wave vectors need %.3g mesh points; the limit is %d",
                          total, MAX_MESH_POINTS);
    mesh->values = calloc((size_t)total, sizeof *mesh->values);
    for (int axis = 0; axis < 3; axis++) {
        mesh->reach[axis] = (int)reach[axis];
        mesh->damping[axis] = malloc((size_t)mesh->size[axis] * sizeof(double));
    }
    if (mesh->values && mesh->damping[0] && mesh->damping[1] && mesh->damping[2])
        return true;
    charge_mesh_free(mesh);
    return fail_memory(error);
}

bool charge_mesh_create(ChargeMesh *mesh, const Model *model, const Sites *sites,
                        const double reach[3], const double points[3], Error *error) {
    if (!allocate(mesh, reach, points, error))
        return false;
    for (uint32_t i = 0; i < sites->count; i++) {
        const Species *species = &model->species[sites->species[i]];
        for (int k = 0; k < species->site_count; k++) {
            double charge = model->types[species->site_type[k]].charge;
            if (charge != 0)
                spread_charge(mesh, sites->box, sites->xyz[sites->first_site[i] + k], charge);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        compute_damping(mesh, axis);
        transform_along(mesh, axis);
    }
    return true;
}

void charge_mesh_free(ChargeMesh *mesh) {
    free(mesh->values);
    for (int axis = 0; axis < 3; axis++)
        free(mesh->damping[axis]);
    *mesh = (ChargeMesh){0};
}

double charge_mesh_intensity(const ChargeMesh *mesh, const int n[3]) {
    int y = (n[1] + mesh->size[1]) % mesh->size[1], z = (n[2] + mesh->size[2]) % mesh->size[2];
    const double *value = mesh_row(mesh, y, z)[n[0]];
    double damping =
        mesh->damping[0][n[0]] * mesh->damping[1][abs(n[1])] * mesh->damping[2][abs(n[2])];
    return (value[0] * value[0] + value[1] * value[1]) / damping;
}
