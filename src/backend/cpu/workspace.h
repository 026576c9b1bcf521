/* One thread's view of the chain that it is working on: a cell list, and the molecules last found
 * with it, their sites grouped by type so that each inner loop has constant parameters. */
#ifndef PAIRMC_BACKEND_CPU_WORKSPACE_H
#define PAIRMC_BACKEND_CPU_WORKSPACE_H

#include "backend/cpu/loops.h"
#include "backend/cpu/team.h"

typedef struct {
    EwaldChoice choice;
    uint32_t count;
    WaveNumber numbers[MAX_WAVES];
    Spectrum spectra[2], *present, *stretched;
    Share rows[TRIAL_BATCH * MAX_WAVES]; /* what trials do to the structure factors */
    /* Of the last trial that was weighed: */
    const Share *row;
    int64_t cost;
    int64_t rest; /* grains that the running energy does not hold yet */
} CpuEwald;

/* An adsorbent's rules, with the framework's atoms in a cell list. */
typedef struct {
    const AdsorbentRules *rules;
    CellList list;
    _Alignas(16) char memory[]; /* the list's */
} CpuAdsorbent;

/* What a thread needs for a chain's adsorbent. It outlasts workspace_reserve. */
typedef struct {
    const CpuAdsorbent *adsorbent; /* NULL for none */
    Change *of_molecule, *of_trial;
    uint32_t capacity; /* of those two */
    Points near, picked;
    uint32_t *words; /* of those two */
    uint32_t most_atoms;
} Bindings;

/* Aligned so that threads share no cache line. */
typedef struct __attribute__((aligned(128))) {
    const EngineSetup *setup;
    const Rules *rules;
    const Tables *tables;
    const Loops *loops;
    float column_width; /* as a fraction of the search radius */

    Member member;
    Configuration copy; /* of the chain, in a team's later members */
    Configuration *configuration;
    Space space;
    CpuEwald *ewald; /* NULL without an Ewald sum */
    Bindings bindings;
    CellList list;
    uint32_t *first_slot; /* the list's */
    int sweeps_left;      /* that the list has slack for; set it to 0 if the chain changes */
    uint32_t *slot_of;    /* [molecule] */
    Offset *offsets;      /* [molecule][most_sites]; molecular models only */
    Position *sites;      /* likewise */

    Points found;
    uint32_t *found_species; /* with several species */
    Points picked;           /* the found molecules of one of them */
    Points by_type[MAX_SITE_TYPES], offsets_by_type[MAX_SITE_TYPES];
    PairStep *steps;
    uint64_t *pair_tallies; /* one sample's g(r) and neighbours */

    /* With transfers: the molecules and ghosts of a sweep. */
    Configuration trials;
    float *allowances;
    bool *is_there;
    /* And in a flexible model: */
    ShapeTrial *shapes; /* [trial] */
    uint32_t *trial_of; /* [molecule] */

    uint32_t capacity; /* in molecules */
    void *memory;
} Workspace;

size_t workspace_bytes(const EngineSetup *setup);
bool workspace_create(Workspace *work, const EngineSetup *setup, const Rules *rules,
                      const Tables *tables, const Loops *loops);
/* Only with transfers is more room ever needed. Making it loses the contents. */
bool workspace_reserve(Workspace *work, uint32_t count);
void workspace_free(Workspace *work);

/* Sorts a configuration, which is then the workspace's. */
void workspace_sort(Workspace *work, Configuration *configuration);
/* The same if need be, so that searches stay right while each molecule makes one move. */
void workspace_begin_sweep(Workspace *work, Configuration *configuration, const Steps *steps);

/* Where an accepted move leaves its molecule. Only what the model has is read. */
typedef struct {
    uint32_t molecule;
    const Position *centre, *sites;
    const Orientation *orientation;
    const Arm *arms; /* NULL if it keeps its shape */
    const Change *binding;
} Arrival;

/* Offsets are then out of date until the next sort. */
void workspace_commit(Workspace *work, const Arrival *arrival);

static inline const Shape *workspace_shape(const Workspace *work, uint32_t molecule) {
    return &work->tables->shapes[work->configuration->species[molecule]];
}

/* An atom's one site is its centre. */
static inline const Position *workspace_sites(const Workspace *work, uint32_t molecule) {
    return work->sites ? work->sites + (size_t)molecule * (size_t)work->rules->most_sites
                       : &work->configuration->position[molecule];
}

/* The molecule where it is. Bodies are filled in place, since they have room for far more sites
 * than most molecules have. */
static inline void workspace_body(const Workspace *work, uint32_t molecule, Body *body) {
    const Position *sites = workspace_sites(work, molecule);
    body->shape = workspace_shape(work, molecule);
    body->centre = work->configuration->position[molecule];
    body->site[0] = sites[0];
    for (int k = 1; k < body->shape->site_count; k++)
        body->site[k] = sites[k];
}

/* A molecule of a species anywhere. */
void workspace_place(const Workspace *work, int species, Position centre, Orientation orientation,
                     const Arm *arms, Body *body);
/* The molecule with its centre at the same fractions of another box. */
void workspace_body_in(const Workspace *work, uint32_t molecule, const Space *space, Body *body);
/* Those of its sites, as of the last sort; molecular models only. */
const Offset *workspace_offsets(const Workspace *work, uint32_t molecule);

/* Holds the centre of every molecule with a site within `range` of one of the body's. */
static inline Ball workspace_ball(const Workspace *work, const Body *body, float range) {
    return ball_around(work->rules, work->space.metric, body->centre, range);
}

/* No search finds a molecule that is not shown. A sort shows all. */
static inline void workspace_show(Workspace *work, uint32_t molecule, bool is_shown) {
    cell_list_show(&work->list, work->slot_of[molecule], is_shown);
}

/* Fills `found` with the molecules, from `first_slot` on, whose centres are in the ball or just
 * outside it. */
static inline void workspace_find(Workspace *work, Ball ball, uint32_t first_slot) {
    work->loops->find(&work->list, &work->space, &ball, first_slot, &work->found);
}

/* The same from the first slot on, apart from one molecule. */
static inline void workspace_find_others(Workspace *work, Ball ball, uint32_t molecule) {
    workspace_show(work, molecule, false);
    workspace_find(work, ball, 0);
    workspace_show(work, molecule, true);
}

/* Fills `by_type` with their sites, and `offsets_by_type` if asked; once for each search. */
void workspace_group(Workspace *work, bool with_offsets);
/* Groups the sites of some molecules, after their moves or before them. */
void workspace_group_arrivals(Workspace *work, const Arrival *arrivals, int count, bool after);
/* After a search: changes `by_type` to what it would be in another box. */
void workspace_group_in(Workspace *work, const Space *space);

/* A body's site against the grouped sites of one type. */
static inline Pairing workspace_pairing(const Workspace *work, const Body *body, int site,
                                        int type) {
    int row = body->shape->site_type[site] * work->rules->type_count;
    return (Pairing){&work->rules->potential, work->tables->pairs[row + type], &work->by_type[type],
                     work->sites != NULL};
}

/* What a body's move does to its pairs with the grouped sites. Only the sites `moved` may differ.
 */
Change workspace_change(const Workspace *work, const Space *space, const Body *from, const Body *to,
                        uint32_t moved);

/* What adding the body to the grouped sites changes. */
static inline Change workspace_insert(const Workspace *work, const Body *body, const Space *space) {
    return workspace_change(work, space, NULL, body, ALL_SITES);
}

#endif
