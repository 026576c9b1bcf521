/* The frames of a trajectory, each checked against the deck and the first frame. */
#ifndef PAIRMC_JOB_TRAJECTORY_H
#define PAIRMC_JOB_TRAJECTORY_H

#include "io/deck.h"

typedef struct {
    const char *path;
    Deck *deck; /* resolved for the first frame */
    Configuration frame;
    FrameInfo info;
    double largest_fit_shift; /* so far */

    Deck *reader_deck;
    Configuration start; /* of the run, if that was a file which is still there */
    FrameReader *reader;
    Box first_box;
    EwaldChoice ewald;
} Trajectory;

/* Reads the first frame. Close it whatever the result; that is safe on a zeroed one too. */
bool trajectory_open(Trajectory *trajectory, const pairmc_deck *source, const char *path,
                     Error *error);
/* At the end, the last frame stays. */
FrameResult trajectory_next(Trajectory *trajectory, Error *error);
void trajectory_close(Trajectory *trajectory);

#endif
