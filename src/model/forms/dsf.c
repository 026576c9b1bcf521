/* Stored runs depend on the order of every operation here. Only dsf_prepare may call libm. */
#include "model/forms/dsf.h"

enum { CHEBYSHEV_NODES = 64 };

/* Monomial coefficients of the Chebyshev series of erf(x) / x, with x^2 = reach2 (t + 1) / 2. */
static void fit_erf_over_x(double reach2, double monomials[COULOMB_TERMS]) {
    double values[CHEBYSHEV_NODES];
    for (int node = 0; node < CHEBYSHEV_NODES; node++)
        values[node] =
            erf_over_x(reach2 * (portable_cos_turns((node + 0.5) / (2 * CHEBYSHEV_NODES)) + 1) / 2);
    /* T(-1) = T(1) = t starts the recurrence. */
    double before[COULOMB_TERMS] = {0, 1}, basis[COULOMB_TERMS] = {1};
    memset(monomials, 0, COULOMB_TERMS * sizeof *monomials);
    for (int order = 0; order < COULOMB_TERMS; order++) {
        double weight = 0;
        for (int node = 0; node < CHEBYSHEV_NODES; node++)
            weight +=
                values[node] * portable_cos_turns(order * (node + 0.5) / (2 * CHEBYSHEV_NODES));
        weight *= (order == 0 ? 1.0 : 2.0) / CHEBYSHEV_NODES;
        for (int k = COULOMB_TERMS - 1; k >= 0; k--) {
            monomials[k] += weight * basis[k];
            double next = (k > 0 ? 2 * basis[k - 1] : 0) - before[k];
            before[k] = basis[k];
            basis[k] = next;
        }
    }
}

/* The unshifted energy at the cutoff, and the force there. */
static void cutoff_terms(double alpha, double cutoff, double *energy, double *force) {
    double reach2 = alpha * cutoff * alpha * cutoff;
    *energy = 1 / cutoff - alpha * erf_over_x(reach2);
    *force = (*energy + 2 * alpha / sqrt(PORTABLE_PI) * portable_exp(-reach2)) / cutoff;
}

double dsf_self_energy(const Model *model, const Species *species, const double (*xyz)[3]) {
    double alpha = model->alpha, cutoff = model->cutoff, at_cutoff, force, sum = 0;
    cutoff_terms(alpha, cutoff, &at_cutoff, &force);
    for (int a = 0; a < species->site_count; a++) {
        for (int b = 0; b < species->site_count; b++) {
            double r = straight_distance(xyz[a], xyz[b]), x = alpha * r;
            double screening =
                r < cutoff ? force * (r - cutoff) - at_cutoff - alpha * erf_over_x(x * x) : -1 / r;
            sum += model_charge_product(model, species->site_type[a], species->site_type[b]) *
                   screening;
        }
    }
    return sum / 2;
}

void dsf_fit(double alpha, double cutoff, bool is_shifted, float *slope,
             float polynomial[COULOMB_TERMS]) {
    double at_cutoff = 0, force = 0;
    if (is_shifted)
        cutoff_terms(alpha, cutoff, &at_cutoff, &force);
    double monomials[COULOMB_TERMS];
    fit_erf_over_x(alpha * cutoff * alpha * cutoff, monomials);
    for (int k = 0; k < COULOMB_TERMS; k++)
        polynomial[k] = (float)(alpha * monomials[k] + (k == 0 ? at_cutoff + force * cutoff : 0));
    *slope = (float)force;
}

Dsf dsf_prepare(double alpha, double cutoff) {
    double x = alpha * cutoff, shift = erfc(x) / cutoff;
    double slope = -(shift + TWO_OVER_ROOT_PI * alpha * exp(-x * x)) / cutoff;
    return (Dsf){{cutoff * cutoff, cutoff, shift, slope}, alpha};
}
