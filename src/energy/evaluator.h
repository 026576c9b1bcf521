/* Energies of one configuration, in double precision, on any backend. The same calls give the same
 * bits every time on one backend and device, whatever the threads; backends agree to rounding. */
#ifndef PAIRMC_ENERGY_EVALUATOR_H
#define PAIRMC_ENERGY_EVALUATOR_H

#include "model/ewald_choice.h"
#include "model/sites.h"

typedef struct {
    const Model *model; /* must outlive the evaluator */
    int threads;        /* 0 takes one for each core */
    int device;
    EwaldChoice ewald; /* if the model has an Ewald sum */
} EvaluatorSetup;

/* The parts of an Ewald sum, with a conducting boundary. */
typedef struct {
    double real; /* erfc(alpha r) / r between sites of different molecules, cut and not shifted */
    double fourier, self;
    double intramolecular; /* takes each molecule's own pairs out of the Fourier term */
} EwaldTerms;

static inline double ewald_coulomb_energy(const EwaldTerms *terms) {
    return terms->real + terms->fourier + terms->self + terms->intramolecular;
}

/* Sums over pairs of sites in different molecules. With an Ewald sum, `coulomb` and the virials
 * hold all four of its terms. A virial is -dU / d ln(length), at fixed alpha and wave numbers. */
typedef struct {
    double lennard_jones, coulomb;
    double tail;             /* not in the two above, nor in the virials */
    double virial;           /* as all sites are scaled: the sum of -r du/dr, both kinds of term */
    double molecular_virial; /* as the molecules' centres are scaled */
    double axis_virial[3];   /* its parts, as one Cartesian axis is stretched */
    EwaldTerms ewald;        /* they add up to `coulomb`; all 0 without an Ewald sum */
    uint64_t site_pairs;     /* within their Lennard-Jones cutoff, whatever their epsilon */
    uint64_t neighbor_pairs; /* of molecules, by their first sites */
    uint64_t overlaps;       /* within the hard core; they add nothing special to the energy */
} EnergyTotals;

/* The neighbours of molecule i are molecules[first[i]] to molecules[first[i + 1] - 1], rising. */
typedef struct {
    uint32_t *first, *molecules;
} NeighborList;

/* Trial t would put the sites of molecules[t] at xyz[t * stride + k], where the stride is the
 * evaluator's `trial_stride`. Indices must be valid and coordinates finite. */
typedef struct {
    size_t count;
    const uint32_t *molecules;
    const double (*xyz)[3];
} TrialBatch;

/* Each backend's own structure begins with this, which the evaluator_* functions fill in. */
typedef struct {
    const struct EvaluatorBackend *backend;
    EvaluatorSetup setup;
    int trial_stride; /* the most sites that any species has */
    /* One of each pair k and -k. There are none without an Ewald sum, and may be none with one. */
    uint32_t wave_count;
    WaveNumber *waves;

    /* These follow the configuration, and are set before a backend's `load` is called. */
    uint32_t count; /* molecules */
    double tail;
    double alpha, coulomb_cutoff; /* in this box; use them in place of the model's */
    double range;                 /* the longest of all cutoffs and radii */
    struct WaveSum *wave_sum;     /* NULL where there is nothing to add to the backend's sums */
} Evaluator;

/* Call these through the functions below, which say what each does. A box may be tilted. With an
 * Ewald sum, a backend's pairs take the real-space term, and the functions below add the other
 * three and fill in EnergyTotals.ewald, unless the backend `has_own_ewald_sum`. */
typedef struct EvaluatorBackend {
    Evaluator *(*create)(const EvaluatorSetup *setup, Error *error);
    void (*destroy)(Evaluator *evaluator);
    bool (*load)(Evaluator *evaluator, const Sites *sites, Error *error);
    bool (*totals)(Evaluator *evaluator, EnergyTotals *totals, double *energies,
                   uint32_t *neighbor_counts, Error *error);
    /* Fills `molecules`, given `first`. */
    bool (*neighbors)(Evaluator *evaluator, const NeighborList *list, Error *error);
    bool (*target)(Evaluator *evaluator, uint32_t target, double *energies, uint8_t *is_neighbor,
                   Error *error);
    bool (*trials)(Evaluator *evaluator, const TrialBatch *batch, double *changes, Error *error);
    bool (*commit)(Evaluator *evaluator, uint32_t molecule, const double (*xyz)[3], Error *error);
    /* Its totals, energies, targets and trials hold the whole sum over Evaluator.waves, and it
     * fills in EnergyTotals.ewald itself. */
    bool has_own_ewald_sum;
} EvaluatorBackend;

extern const EvaluatorBackend cpu_evaluator, gsl_evaluator;
/* Only in a build with CUDA. */
extern const EvaluatorBackend gpu_evaluator;

/* `backend` is a Backend's `evaluator`. */
Evaluator *evaluator_create(const EvaluatorBackend *backend, const EvaluatorSetup *setup,
                            Error *error);
/* Also safe on NULL. */
void evaluator_destroy(Evaluator *evaluator);

/* Copies a configuration of at least one molecule, in place of the last. No radius of the model may
 * exceed half the shortest width. Only this and evaluator_neighbors allocate. */
bool evaluator_load(Evaluator *evaluator, const Sites *sites, Error *error);

/* `energies` and `neighbor_counts` have one for each molecule, or are NULL. A molecule's energy is
 * half that of its pairs, so they add up to lennard_jones + coulomb. Interacting sites at one point
 * are bad input. If the Fourier term is the sum of w |S|^2, where S is the sum of the molecules'
 * own structure factors s, a molecule also gets the sum of w Re(s* S), and its own self and
 * intramolecular terms. */
bool evaluator_totals(Evaluator *evaluator, EnergyTotals *totals, double *energies,
                      uint32_t *neighbor_counts, Error *error);

/* Creates `list`. */
bool evaluator_neighbors(Evaluator *evaluator, NeighborList *list, Error *error);
void neighbor_list_free(NeighborList *list);
/* For backends: puts the neighbours of one molecule in order. */
void neighbor_list_sort(const NeighborList *list, uint32_t molecule);

/* The whole pair energy of `target` with each molecule, and whether they are neighbours; both are 0
 * for itself. A pair's Fourier term is the sum of 2 w Re(s* s'). */
bool evaluator_target(Evaluator *evaluator, uint32_t target, double *energies, uint8_t *is_neighbor,
                      Error *error);

/* The energy change of each trial, taken alone against the unchanged configuration; infinity if it
 * adds hard-core overlaps or puts a site on another that it interacts with. A trial may
 * change a molecule's shape, and so its intramolecular term. */
bool evaluator_trials(Evaluator *evaluator, const TrialBatch *batch, double *changes, Error *error);

/* Moves one molecule's sites to `xyz`. */
bool evaluator_commit(Evaluator *evaluator, uint32_t molecule, const double (*xyz)[3],
                      Error *error);

#endif
