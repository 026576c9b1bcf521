/* The chain's own arithmetic: its total energy and its energy changes, term by term. */
#include "compare/stages.h"

#include <stdlib.h>

enum { TRIALS = 4096, LONG_STEP_EVERY = 4 };

/* One backend's answers under one model. */
typedef struct {
    double total, changes[TRIALS];
} Answers;

typedef struct {
    Proposal proposals[TRIALS];
    double allowed_total, allowed[TRIALS];
    Model uncharged;
    Answers whole[2], lennard_jones[2], coulomb[2]; /* the backend's, then gsl's */
} Probe;

/* Most trials are like the chain's; the rest go further, into steep repulsion. */
static bool make_trials(Comparer *comparer, Probe *probe, Error *error) {
    ReferenceSystem *system = &comparer->scratch.system;
    double temperature = comparer->state.temperature;
    if (!reference_chain_load(&comparer->scratch, &comparer->start, &comparer->state, error))
        return false;
    probe->allowed_total = allowed_for_total(system, temperature);
    for (uint32_t k = 0; k < TRIALS; k++) {
        uint32_t i = (uint32_t)((uint64_t)k * comparer->start.count / TRIALS);
        Draw draw = stream_draw(comparer->state.stream, comparer->sweep, k, PURPOSE_PROBE, 0);
        ReferenceBody trial;
        Steps steps = comparer->state.steps[comparer->start.species[i]];
        double stretch = k % LONG_STEP_EVERY ? 1 : 3;
        steps.rotation *= stretch;
        for (int axis = 0; axis < 3; axis++)
            steps.translation[axis] =
                (uint32_t)fmin(stretch * steps.translation[axis], MAX_TRANSLATION_STEP);
        reference_propose(system, i, draw, &steps, &trial);
        probe->proposals[k] = (Proposal){i, trial.position, trial.orientation};
        double change = reference_change(system, i, &trial).energy;
        probe->allowed[k] = allowed_for_change(system, i, &trial, change, temperature);
    }
    return true;
}

static bool compute_answers(const Comparer *comparer, const Backend *backend, const Model *model,
                            const Probe *probe, Answers *answers, Error *error) {
    EngineSetup setup = comparer->engine;
    setup.model = model;
    if (model->electrostatics != ELECTROSTATICS_EWALD)
        setup.waves = 0;
    ChainState state;
    Engine *engine = comparer_engine(comparer, backend, &setup, 0, &state, error);
    if (!engine)
        return false;
    Audit audit = {0};
    bool done =
        backend->audit(engine, 0, &audit, error) &&
        backend->energy_changes(engine, 0, probe->proposals, TRIALS, answers->changes, error);
    answers->total = audit.energy;
    backend->destroy(engine);
    return done;
}

/* `answers` are the backend's, then gsl's. */
static void check_term(Comparer *comparer, const char *backend, const Probe *probe,
                       const Answers *answers, const char *total_name, const char *change_name) {
    if (isfinite(probe->allowed_total))
        comparer_check(comparer,
                       (Check){backend, "trials", total_name, answers[0].total, answers[1].total,
                               answers[0].total - answers[1].total, probe->allowed_total, false});
    Check worst = {backend, "trials", change_name, NAN, NAN, 0, 0, false};
    double worst_share = -1;
    for (int k = 0; k < TRIALS; k++) {
        double got = answers[0].changes[k], want = answers[1].changes[k];
        double difference = got == want ? 0 : got - want; /* both may be infinite */
        double share = fabs(difference) / probe->allowed[k];
        if (isfinite(probe->allowed[k]) && (share > worst_share || isnan(share))) {
            worst_share = share;
            worst = (Check){backend, "trials",   change_name,       got,
                            want,    difference, probe->allowed[k], false};
        }
    }
    comparer_check(comparer, worst);
}

/* The Coulomb term is what taking the charges away takes away. */
static bool check_terms_apart(Comparer *comparer, const Backend *const pair[2], Probe *probe,
                              Error *error) {
    probe->uncharged = *comparer->engine.model;
    probe->uncharged.electrostatics = ELECTROSTATICS_NONE;
    for (int type = 0; type < probe->uncharged.type_count; type++)
        probe->uncharged.types[type].charge = 0;
    for (int side = 0; side < 2; side++) {
        const Answers *whole = &probe->whole[side];
        Answers *rest = &probe->lennard_jones[side], *coulomb = &probe->coulomb[side];
        if (!compute_answers(comparer, pair[side], &probe->uncharged, probe, rest, error))
            return false;
        coulomb->total = whole->total - rest->total;
        for (int k = 0; k < TRIALS; k++)
            coulomb->changes[k] =
                isinf(rest->changes[k]) ? whole->changes[k] : whole->changes[k] - rest->changes[k];
    }
    check_term(comparer, pair[0]->name, probe, probe->lennard_jones, "lennard_jones_energy",
               "worst_lennard_jones_change");
    check_term(comparer, pair[0]->name, probe, probe->coulomb, "coulomb_energy",
               "worst_coulomb_change");
    return true;
}

static void note_trials(Comparer *comparer, const Probe *probe) {
    int aside = 0;
    for (int k = 0; k < TRIALS; k++)
        aside += isinf(probe->allowed[k]) != 0;
    comparer_note(comparer,
                  "trials: %d, of which %d were set aside for a pair that is capped or touches "
                  "the hard core",
                  TRIALS, aside);
}

bool compare_trials(Comparer *comparer, const Backend *backend, Error *error) {
    Probe *probe = malloc(sizeof *probe);
    if (!probe)
        return fail_memory(error);
    bool done = make_trials(comparer, probe, error);
    if (done && backend == comparer->setup->backends[0])
        note_trials(comparer, probe);
    const Model *model = comparer->engine.model;
    const Backend *pair[2] = {backend, &gsl_backend};
    done = done && compute_answers(comparer, pair[0], model, probe, &probe->whole[0], error) &&
           compute_answers(comparer, pair[1], model, probe, &probe->whole[1], error);
    if (done)
        check_term(comparer, backend->name, probe, probe->whole, "energy", "worst_energy_change");
    if (done && model->electrostatics != ELECTROSTATICS_NONE)
        done = check_terms_apart(comparer, pair, probe, error);
    free(probe);
    return done;
}
