#include "study/tuning.h"

enum { FEWEST_TRIALS = 20 };

/* The first species that shares this one's step. */
static int step_owner(const Deck *deck, MoveKind kind, int species) {
    int owner = 0;
    if (kind != MOVE_TRANSLATE && kind != MOVE_ROTATE)
        return owner;
    if (deck->run.species_step[species].is_own)
        return species;
    while (deck->run.species_step[owner].is_own)
        owner++;
    return owner;
}

static void set_tuned_step(const Deck *deck, ChainState *state, MoveKind kind, int species,
                           double step) {
    double largest = move_table[kind].largest_step;
    if (kind == MOVE_TRANSLATE) {
        /* A longer step decorrelates nothing more, and makes neighbour searches dearer. */
        double count = fmax(composition_total(state->counts), 1);
        double spacing = portable_cbrt(box_volume(state->box) / count);
        largest = clamp(spacing, model_longest_cutoff(&deck->model), largest);
    }
    move_set_step(state, kind, species, clamp(step, move_table[kind].smallest_step, largest));
}

void tuning_start(Tuner *tuner, const Deck *deck, ChainState *state) {
    *tuner = (Tuner){0};
    for (int s = 0; s < deck->model.species_count; s++)
        state->steps[s].is_persistent = deck->run.is_walk_persistent;
    for (MoveKind kind = 0; kind < MOVE_KINDS; kind++) {
        for (int s = 0; move_table[kind].step_key && s < deck->model.species_count; s++) {
            if (move_given_step(deck, kind, s) > 0)
                move_set_step(state, kind, s, move_given_step(deck, kind, s));
            else
                set_tuned_step(deck, state, kind, s, move_first_step(deck, kind));
        }
    }
}

static bool is_tuned(const Deck *deck, MoveKind kind, int species) {
    return move_table[kind].step_key && move_given_step(deck, kind, species) == 0;
}

bool tuning_is_needed(const Deck *deck) {
    for (MoveKind kind = 0; kind < MOVE_KINDS; kind++)
        for (int s = 0; s < deck->model.species_count; s++)
            if (is_tuned(deck, kind, s) && move_is_active(deck, kind, s))
                return true;
    return false;
}

/* Each tuning ends a GPU launch, so they soon become rare. */
uint64_t tuning_next(uint64_t elapsed) {
    uint64_t interval = elapsed < 20 ? 2 : elapsed < 100 ? 10 : elapsed < 500 ? 25 : 100;
    return (elapsed / interval + 1) * interval;
}

/* Acceptance falls roughly as exp(-step / scale), which gives the step that would hit the target.
 * Only part of the way is taken, and less after each change of direction (Kesten's rule): a step
 * that is far off moves fast, and one that is close settles. */
static double step_factor(StepTuner *tuner, MoveCount count, double target) {
    double tried = (double)(count.tried - tuner->seen.tried);
    double accepted = (double)(count.accepted - tuner->seen.accepted);
    if (tried < FEWEST_TRIALS)
        return 1;
    double acceptance = (accepted + 0.5) / (tried + 1);
    double ratio = clamp(portable_log(target) / portable_log(acceptance), 0.125, 8);
    uint32_t growing = ratio > 1;
    tuner->reversals += tuner->seen.tried > 0 && growing != tuner->growing;
    tuner->growing = growing;
    tuner->seen = count;
    double gain = clamp(0.75 / (1 + 0.25 * tuner->reversals), 0.05, 1);
    return portable_exp(gain * portable_log(ratio));
}

static void tune_step(Tuner *tuner, const Deck *deck, ChainState *state, MoveKind kind, int owner) {
    MoveCount count = {0, 0};
    for (int s = owner; s < deck->model.species_count; s++) {
        if (step_owner(deck, kind, s) == owner) {
            count.tried += state->moves[kind][s].tried;
            count.accepted += state->moves[kind][s].accepted;
        }
    }
    double step = move_step(state, kind, owner) *
                  step_factor(&tuner->steps[kind][owner], count, deck->run.acceptance);
    for (int s = owner; s < deck->model.species_count; s++)
        if (step_owner(deck, kind, s) == owner)
            set_tuned_step(deck, state, kind, s, step);
}

void tuning_update(Tuner *tuner, const Deck *deck, ChainState *state) {
    for (MoveKind kind = 0; kind < MOVE_KINDS; kind++)
        for (int s = 0; s < deck->model.species_count; s++)
            if (is_tuned(deck, kind, s) && step_owner(deck, kind, s) == s)
                tune_step(tuner, deck, state, kind, s);
}
