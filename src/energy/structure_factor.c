#include "energy/structure_factor.h"

#include "energy/geometry.h"

#include <stdlib.h>

bool wave_rows_create(WaveRows *rows, const WaveNumber *waves, uint32_t count, Box box,
                      Error *error) {
    *rows = (WaveRows){.box = box, .count = count, .rows = calloc(count + 1, sizeof *rows->rows)};
    if (!rows->rows)
        return fail_memory(error);
    for (uint32_t w = 0; w < count; w++) {
        const int32_t *n = waves[w].n, *before = waves[w ? w - 1 : 0].n;
        if (n[0] != before[0] || n[1] != before[1] || n[2] != before[2] + 1)
            rows->rows[rows->row_count++] = (WaveRow){w, 0, waves[w]};
        rows->rows[rows->row_count - 1].count++;
        for (int axis = 0; axis < 3; axis++)
            if (abs(n[axis]) > rows->reach[axis])
                rows->reach[axis] = abs(n[axis]);
    }
    return true;
}

void wave_rows_free(WaveRows *rows) {
    free(rows->rows);
}

bool structure_factor_create(StructureFactor *factor, const WaveRows *rows, Error *error) {
    size_t half = rows->count;
    for (int axis = 0; axis < 3; axis++)
        half += 2 * (size_t)rows->reach[axis] + 1;
    double *next = factor->memory = calloc(2 * half, sizeof *next);
    if (!next)
        return fail_memory(error);
    factor->at = (Complexes){next, next + half};
    next += rows->count;
    for (int axis = 0; axis < 3; axis++) {
        next += rows->reach[axis];
        factor->phases[axis] = (Complexes){next, next + half};
        next += rows->reach[axis] + 1;
    }
    return true;
}

void structure_factor_free(StructureFactor *factor) {
    free(factor->memory);
}

void structure_factor_clear(StructureFactor *factor, const WaveRows *rows) {
    memset(factor->at.real, 0, rows->count * sizeof(double));
    memset(factor->at.imaginary, 0, rows->count * sizeof(double));
}

/* size exp(i n angle) */
static void fill_phases(Complexes phases, int32_t reach, double size, double angle) {
    double cosine = cos(angle), sine = sin(angle), real = size, imaginary = 0;
    for (int32_t n = 0; n <= reach; n++) {
        phases.real[n] = phases.real[-n] = real;
        phases.imaginary[-n] = -imaginary;
        phases.imaginary[n] = imaginary;
        imaginary = real * sine + imaginary * cosine;
        real = real * cosine - phases.imaginary[n] * sine;
    }
}

void structure_factor_add(StructureFactor *factor, const WaveRows *rows, double charge,
                          const double xyz[3]) {
    if (charge == 0)
        return;
    double fraction[3];
    wrapped_fractions(rows->box, xyz, fraction);
    for (int axis = 0; axis < 3; axis++)
        fill_phases(factor->phases[axis], rows->reach[axis], axis == 0 ? charge : 1,
                    2 * PORTABLE_PI * fraction[axis]);
    const Complexes x = factor->phases[0], y = factor->phases[1], z = factor->phases[2];
    for (const WaveRow *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        const int32_t *n = row->start.n;
        double real = x.real[n[0]] * y.real[n[1]] - x.imaginary[n[0]] * y.imaginary[n[1]];
        double imaginary = x.real[n[0]] * y.imaginary[n[1]] + x.imaginary[n[0]] * y.real[n[1]];
        const double *cosines = z.real + n[2], *sines = z.imaginary + n[2];
        Complexes sum = {factor->at.real + row->first, factor->at.imaginary + row->first};
#pragma omp simd
        for (size_t k = 0; k < row->count; k++) {
            sum.real[k] += real * cosines[k] - imaginary * sines[k];
            sum.imaginary[k] += real * sines[k] + imaginary * cosines[k];
        }
    }
}
