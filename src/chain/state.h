/* What a chain is, apart from its configuration. */
#ifndef PAIRMC_CHAIN_STATE_H
#define PAIRMC_CHAIN_STATE_H

#include "base/stream.h"
#include "chain/wide.h"
#include "model/composition.h"
#include "model/ewald_choice.h"

/* Raised by any change that alters the digest of a stored deck. */
#define CHAIN_VERSION 1

#define MAX_TRANSLATION_STEP UINT32_C(0x7fffffff)

/* Of one species. */
typedef struct {
    /* Half-edges of the trial cube, in grid units, so they follow the box. */
    uint32_t translation[3];
    bool is_persistent; /* see persistent_draw; its trials lie on the spheres in those cubes */
    double rotation;    /* half-edge of the cube of rotation vectors, in radians */
} Steps;

/* Described in chain/moves.h. Checkpoints hold these values: only append. */
typedef enum {
    MOVE_TRANSLATE,
    MOVE_ROTATE,
    MOVE_VOLUME,
    MOVE_EXCHANGE,
    MOVE_TRANSFER,
    MOVE_RESHAPE,
    MOVE_REGROW,
    MOVE_KINDS
} MoveKind;

typedef struct {
    uint64_t tried, accepted;
} MoveCount;

typedef enum {
    FAULT_NONE,
    FAULT_BOX_TOO_SMALL, /* an accepted volume move made an edge shorter than `shortest_width` */
    FAULT_BOX_TOO_LARGE, /* or longer than MAX_EDGE_IN_SIGMA */
    FAULT_TOO_MANY_MOLECULES /* a sweep of transfers left more than Transfers.most_molecules */
} Fault;

/* Which end of a temperature ladder a configuration touched last. */
typedef enum { HEADING_NONE, HEADING_UP, HEADING_DOWN } Heading;

/* For a transfer between `others` molecules and one more. */
PORTABLE bool window_allows(Window window, int32_t others, bool inserts) {
    return window.highest == 0 ||
           (inserts ? others < (int32_t)window.highest : others >= (int32_t)window.lowest);
}

/* For a transfer between boxes, each with that many `others`. */
PORTABLE bool windows_allow(Window from, int32_t from_others, Window to, int32_t to_others) {
    return window_allows(from, from_others, false) && window_allows(to, to_others, true);
}

/* The number of that step in the window; -1 if it lies outside. */
PORTABLE int window_step(Window window, int32_t others) {
    bool is_inside = others >= (int32_t)window.lowest && others < (int32_t)window.highest;
    return is_inside ? others - (int32_t)window.lowest : -1;
}

#define TRANSITION_UNIT 0x1p30

/* Trials of one step in one direction. With N molecules in all, n of them of the one open species,
 * P(n + 1) / P(n) is (N + 1) / (n + 1) times the mean probability up over the mean down. */
typedef struct {
    uint64_t tried;
    Wide probability; /* the sum of their chances of acceptance, times TRANSITION_UNIT */
} Transition;

/* In tempering, configurations change places; only `box` and `heading` go with them. */
typedef struct {
    Stream stream;
    double temperature;
    double pressure; /* energy per volume; used if there are volume moves */
    Steps steps[MAX_SPECIES];
    double volume_step; /* largest change of ln V, or of ln(V1 / V2) for a shared volume */
    double ln_activity[MAX_SPECIES];      /* of species that come from a reservoir */
    IdealGas ideal[MAX_FLEXIBLE_SPECIES]; /* as in a Deck */
    Window window;
    EwaldChoice ewald; /* `load` takes it up; the same for all rungs of a ladder */
    const struct Adsorbent
        *adsorbent; /* likewise, if the model has one; it must outlive the engine */

    /* Backends update the rest. */
    Box box;
    uint32_t counts[MAX_SPECIES];
    /* A move of the whole chain counts under species 0, and an exchange at its lower chain.
     * A transfer between boxes counts at the one it leaves, and a shared volume move at both. */
    MoveCount moves[MOVE_KINDS][MAX_SPECIES];
    Transition transitions[MAX_WINDOW_STEPS][2]; /* [step][down, up] */
    uint64_t round_trips; /* bottom to top and back; counted at the bottom of the ladder */
    uint32_t heading;
    uint32_t fault; /* a chain stops at a fault, with `box` the one that caused it; a pair of boxes
                       stops with either */
} ChainState;

/* Counts a trial, and returns `accepted`. */
PORTABLE bool count_move(ChainState *state, MoveKind kind, int species, bool accepted) {
    state->moves[kind][species].tried++;
    state->moves[kind][species].accepted += accepted;
    return accepted;
}

/* Along each axis, the longest translation of any species. */
PORTABLE Steps longest_steps(const ChainState *state, int species_count) {
    Steps longest = state->steps[0];
    for (int s = 1; s < species_count; s++)
        for (int axis = 0; axis < 3; axis++)
            if (state->steps[s].translation[axis] > longest.translation[axis])
                longest.translation[axis] = state->steps[s].translation[axis];
    return longest;
}

#endif
