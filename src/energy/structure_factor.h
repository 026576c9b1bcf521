/* The structure factor of a few charges, s(k) = sum of q exp(i k.r), wave by wave. */
#ifndef PAIRMC_ENERGY_STRUCTURE_FACTOR_H
#define PAIRMC_ENERGY_STRUCTURE_FACTOR_H

#include "base/error.h"
#include "model/ewald_choice.h"

/* Waves that follow one another in a list, and along the third axis. */
typedef struct {
    uint32_t first, count;
    WaveNumber start;
} WaveRow;

typedef struct {
    Box box;
    uint32_t count, row_count;
    WaveRow *rows;
    int32_t reach[3]; /* the largest |n| along each axis */
} WaveRows;

typedef struct {
    double *real, *imaginary;
} Complexes;

/* One thread's. */
typedef struct {
    Complexes at;        /* [wave] */
    Complexes phases[3]; /* room to work in: [n], from -reach to reach */
    double *memory;
} StructureFactor;

/* Free either even after a failure. */
bool wave_rows_create(WaveRows *rows, const WaveNumber *waves, uint32_t count, Box box,
                      Error *error);
void wave_rows_free(WaveRows *rows);
bool structure_factor_create(StructureFactor *factor, const WaveRows *rows, Error *error);
void structure_factor_free(StructureFactor *factor);

void structure_factor_clear(StructureFactor *factor, const WaveRows *rows);
void structure_factor_add(StructureFactor *factor, const WaveRows *rows, double charge,
                          const double xyz[3]);

#endif
