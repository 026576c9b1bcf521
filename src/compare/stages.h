/* What the stages of a comparison share. */
#ifndef PAIRMC_COMPARE_STAGES_H
#define PAIRMC_COMPARE_STAGES_H

#include "backend/gsl/moves.h"
#include "compare/compare.h"

enum { REFERENCE_CHAINS = 2 }; /* of gsl, for the averages */

typedef struct {
    const Deck *deck;
    const CompareSetup *setup;
    Comparison *comparison;
    /* The deck's ensemble, once equilibrated: one chain or one pair of boxes, without histograms or
     * test insertions. */
    EngineSetup whole;
    Configuration boxes[2];
    ChainState box_states[2];
    /* Its fuller box alone and closed, for the stages that need a fixed count. */
    EngineSetup engine;
    Configuration start;
    ChainState state;
    uint64_t sweep;
    ReferencePhysics physics;
    ReferenceChain scratch;
    double sweep_cost; /* on gsl, in site pairs within range */
} Comparer;

bool compare_statics(Comparer *comparer, const Backend *backend, Error *error);
bool compare_trials(Comparer *comparer, const Backend *backend, Error *error);
/* These two add the digests of the backend's last configurations to `digest`. */
bool compare_replay(Comparer *comparer, const Backend *backend, uint64_t *digest, Error *error);
bool compare_transfers(Comparer *comparer, const Backend *backend, uint64_t *digest, Error *error);
/* All backends at once, so that gsl runs once. */
bool compare_averages(Comparer *comparer, Error *error);

/* Decides `passed`, which NaN never is. */
void comparer_check(Comparer *comparer, Check check);
void comparer_note(Comparer *comparer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* As many sweeps as `cost` pays for, but within the limits; the upper one wins. */
uint64_t comparer_sweeps(const Comparer *comparer, double cost, uint64_t least, uint64_t most);

/* An engine whose chains all hold the start or, with transfers, the boxes. Chain c gets states[c],
 * with the stream of chain `stream` + c. */
Engine *comparer_engine(const Comparer *comparer, const Backend *backend, const EngineSetup *setup,
                        uint32_t stream, ChainState *states, Error *error);
/* Backend.advance, with a fault as an error. */
bool comparer_advance(Engine *engine, const Span *span, int chain_count, ChainState *states,
                      Sample *samples, Error *error);

/* gsl's physics, looking a little further, so that it also meets pairs just beyond a cutoff. */
void allowed_physics_init(ReferencePhysics *physics, const Model *model);
/* How far the chain's single precision may lie from gsl, in energy units. Each adds the step of
 * every pair that sits on its cutoff, and is infinite where a pair is capped or touches the hard
 * core. The first is for putting molecule i at `trial`, the second for one end of a transfer, and
 * the third for the total energy. */
double allowed_for_change(const ReferenceSystem *system, uint32_t i, const ReferenceBody *trial,
                          double change, double temperature);
double allowed_for_transfer(const ReferenceSystem *system, const ReferenceBody *body, int32_t self,
                            double energy, double temperature);
double allowed_for_total(const ReferenceSystem *system, double temperature);
/* The first, in kT, for an ordinary change. */
double allowed_in_kt(const ReferencePhysics *physics);

#endif
