/* The terms of an Ewald sum that no pair loop gives: Fourier, self and intramolecular. They are
 * summed on the host, for the `cpu` and `gpu` evaluators alike. The structure factors are kept, so
 * a trial costs its sites times the waves. */
#ifndef PAIRMC_ENERGY_WAVES_H
#define PAIRMC_ENERGY_WAVES_H

#include "energy/evaluator.h"

typedef struct WaveSum WaveSum;

/* For the configuration that `evaluator` is loading, which it copies. */
WaveSum *wave_sum_create(const Evaluator *evaluator, const Sites *sites, Error *error);
/* Also safe on NULL. */
void wave_sum_free(WaveSum *sum);

/* Each adds to what a backend gave for the evaluator_* function of that name. */
void wave_sum_add_totals(WaveSum *sum, EnergyTotals *totals, double *energies);
void wave_sum_add_target(WaveSum *sum, uint32_t target, double *energies);
void wave_sum_add_trials(WaveSum *sum, const TrialBatch *batch, double *changes);

void wave_sum_commit(WaveSum *sum, uint32_t molecule, const double (*xyz)[3]);

#endif
