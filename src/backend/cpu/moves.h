/* One molecule's move: it is proposed, summed, and then decided. */
#ifndef PAIRMC_BACKEND_CPU_MOVES_H
#define PAIRMC_BACKEND_CPU_MOVES_H

#include "backend/cpu/workspace.h"

/* A chain, while a thread runs it. */
typedef struct {
    Workspace *work;
    Configuration *configuration;
    ChainState *state;
    Wide energy; /* the running energy */
} CpuBox;

/* Where a move would leave its molecule, and at what cost. */
typedef struct {
    uint8_t kind; /* MOVE_KINDS if the sweep passes the molecule by */
    Position centre;
    Orientation orientation;
    int64_t energy;
    Change binding;
} MoveOutcome;

typedef struct {
    MoveOutcome outcome;
    Change change; /* without the waves */
    int64_t threshold;
    Share *waves;   /* what it does to the structure factors */
    uint32_t moved; /* its sites that differ */
    Ball ball;      /* see cpu_ball_of_move */
    Body from, to;
    Arm arms[MAX_SITES];
} Trial;

static inline bool move_changes_shape(int kind) {
    return kind == MOVE_RESHAPE || kind == MOVE_REGROW;
}

/* Holds the centre of every molecule that the move can change the energy with. */
static inline Ball cpu_ball_of_move(const Workspace *work, const Body *from, const Body *to) {
    return ball_sweep(work->space.metric, workspace_ball(work, from, work->space.range),
                      position_minus(to->centre, from->centre));
}

/* What moving one molecule to `to` would change, in a sorted workspace; all but its inner energy
 * and the waves. Only the sites `moved` may differ, and `ball` is the move's. */
Change cpu_move_change(Workspace *work, uint32_t molecule, const Body *from, const Body *to,
                       uint32_t moved, Ball ball);

/* False if the sweep passes the molecule by. `draws` is the batch that holds its draw. */
bool cpu_trial_propose(CpuBox *box, uint64_t sweep, uint32_t molecule, const DrawBatch *draws,
                       Trial *trial);
/* Adds what it does to its pairs and its binding, and fills `waves`. */
void cpu_trial_sum(Workspace *work, uint32_t molecule, Share *waves, Trial *trial);
/* Corrects that sum for moves that were accepted since, and are not committed yet. */
void cpu_trial_couple(Workspace *work, Trial *trial, const Arrival *arrivals, int count);
/* True if it is accepted. The structure factors then hold it, but nothing else does. */
bool cpu_trial_decide(Workspace *work, Trial *trial);

static inline Arrival cpu_trial_arrival(uint32_t molecule, const Trial *trial) {
    const MoveOutcome *outcome = &trial->outcome;
    return (Arrival){molecule,
                     &outcome->centre,
                     trial->to.site,
                     &outcome->orientation,
                     move_changes_shape(outcome->kind) ? trial->arms : NULL,
                     &outcome->binding};
}

#endif
