/* What lies behind pairmc_system. */
#ifndef PAIRMC_API_SYSTEM_H
#define PAIRMC_API_SYSTEM_H

#include "api/call.h"
#include "energy/evaluator.h"
#include "io/deck.h"
#include "study/pace.h"

#include <unistd.h>

/* The last batch of trials. Its arrays only grow. */
typedef struct {
    size_t count, capacity; /* a count of 0 means that there is nothing to commit */
    uint32_t *molecules;
    Position *positions;
    Orientation *orientations;
    double (*xyz)[3]; /* [trial * stride + site] */
    double *changes;
} LastBatch;

typedef struct {
    pairmc_summary summary;
    Results results;
    pairmc_result entries[MAX_RESULTS];
    const char *warnings[MAX_WARNINGS];
    const char *names[MAX_RESULTS][WARNING_KINDS + 1];
    const char *const *result_warnings[MAX_RESULTS];
} SummaryStore;

/* `configuration` is the state. The evaluator and the simulation have copies, which are brought up
 * to date when they are next needed. */
struct pairmc_system {
    Deck *deck;
    Placement placement;
    pid_t process; /* that created it */
    FrameInfo start_info;
    Configuration configuration;
    Configuration start; /* as it was read, if the deck's start is a file */
    Evaluator *evaluator;
    Simulation *simulation; /* NULL before the first sweeps */
    bool evaluator_is_current, simulation_is_current;
    /* Sweeps have added molecules since the caller last asked for a count. Its arrays may then be
     * too short, above all in a program from the time when counts were fixed. */
    bool has_grown;
    Pace pace;
    LastBatch batch;
    SummaryStore summary;
};

/* CUDA does not survive a fork, so a child must leave its parent's GPU memory alone. */
static inline bool system_has_lost_gpu(const pairmc_system *system) {
    return system->evaluator && system->placement.backend->is_on_gpu && system->process != getpid();
}

static inline bool system_can_compute(const pairmc_system *system, Error *error) {
    return REQUIRE(system) &&
           (!system_has_lost_gpu(system) ||
            fail_run(error, "this system is on a GPU, which cannot be used after a fork: start "
                            "workers afresh (in Python, by the spawn method), or use the CPU"));
}

/* For calls that fill an array with an entry for each molecule or site. */
static inline bool system_size_is_known(const pairmc_system *system, Error *error) {
    return !system->has_grown ||
           fail_input(error, "sweeps have inserted molecules: call pairmc_system_count or "
                             "pairmc_system_site_count again, and size the arrays by that");
}

/* Whether a replica of the deck is one chain in one box. */
bool deck_fits_a_system(const Deck *deck, Error *error);

/* Beyond this many box edges, a double no longer resolves the grid. */
#define FARTHEST_IMAGE 1e6

static inline bool is_within_images(double coordinate, double edge) {
    return fabs(coordinate) <= FARTHEST_IMAGE * edge;
}

static inline bool position_from_user(const double xyz[3], Box box, Position *position,
                                      Error *error) {
    for (int axis = 0; axis < 3; axis++)
        if (!is_within_images(xyz[axis], box.edge[axis]))
            return fail_input(error, "the coordinate %g is not within a million box edges",
                              xyz[axis]);
    *position = position_of_point(box, xyz);
    return true;
}

bool orientation_from_user(const double q[4], Orientation *orientation, Error *error);

bool system_update_evaluator(pairmc_system *system, Error *error);
void batch_free(LastBatch *batch);

#endif
