/* The Ewald sum that `energy` holds damped shifted force against. A deck without a sum of its own
 * may be of any size, so this takes its structure factors from a mesh, and keeps none. */
#ifndef PAIRMC_ENERGY_EWALD_H
#define PAIRMC_ENERGY_EWALD_H

#include "energy/evaluator.h"

typedef struct {
    double alpha;
    double cutoff; /* of the real-space term; at most half the shortest width */
    double n2;     /* wave vectors have k^2 <= n2 (2 pi / longest width)^2 */
} EwaldParameters;

/* Gives each parameter that is 0 a value at which the sum converges, if the others allow one.
 * `site_pairs`, from EnergyTotals, says how dense the occupied part of the box is. */
EwaldParameters ewald_complete(EwaldParameters given, const Model *model, const Sites *sites,
                               uint64_t site_pairs);

/* Whether the terms left out are below about 1e-6 of the self term. */
bool ewald_is_converged(const EwaldParameters *parameters, Box box);

/* The real-space term is summed on `backend`, and the Fourier term on the host. `wave_vectors`
 * counts k and -k as two. */
bool ewald_sum(const EvaluatorBackend *backend, const EvaluatorSetup *setup, const Sites *sites,
               const EwaldParameters *parameters, EwaldTerms *terms, uint64_t *wave_vectors,
               Error *error);

#endif
