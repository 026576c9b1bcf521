/* The inner loops, compiled once for each vector level. All levels give the same bits. */
#ifndef PAIRMC_BACKEND_CPU_LOOPS_H
#define PAIRMC_BACKEND_CPU_LOOPS_H

#include "backend/backend.h"
#include "backend/cpu/cell_list.h"
#include "chain/adsorbent.h"

/* Loops read and write whole vectors, so every array has this much room past its end. */
enum { VECTOR_PADDING = 16, TRIAL_BATCH = 16 };

/* Points as one array for each axis. */
typedef struct {
    uint32_t *at[3];
    uint32_t *molecule;
    uint32_t count;
} Points;

/* A molecule's sites on the grid. */
typedef struct {
    const Shape *shape;
    Position centre;
    Position site[MAX_SITES];
} Body;

/* The waves of an Ewald sum in one box. */
typedef struct {
    uint32_t count;
    int32_t n[3][MAX_WAVES + VECTOR_PADDING];
    float amplitude[MAX_WAVES + VECTOR_PADDING];
    Share factors[MAX_WAVES];
    int64_t own[MAX_SPECIES]; /* see own_energy */
} Spectrum;

/* Sites of one type, and their terms with the type of the sites that they are measured from. */
typedef struct {
    const Potential *potential;
    PairTerms terms;
    const Points *sites;
    bool has_many_beyond_cutoff; /* so that it pays to drop those first */
} Pairing;

typedef struct {
    Draw draw[TRIAL_BATCH];
    float allowance[TRIAL_BATCH];
} DrawBatch;

typedef struct {
    /* The trials of TRIAL_BATCH molecules, from `first` on. */
    void (*draw)(Stream stream, uint64_t sweep, uint32_t first, DrawBatch *batch);
    /* Finds the shown centres in a ball, from `first_slot` on, and some that are just outside. */
    void (*find)(const CellList *list, const Space *space, const Ball *ball, uint32_t first_slot,
                 Points *found);
    /* Gives each of `count` moves a bit for each of TRIAL_BATCH points that is within a radius of
     * either of its ends. */
    void (*near)(const Points *points, const Space *space, float radius, const Position *from,
                 const Position *to, int count, uint32_t *bits);
    /* Keeps the points whose entry in `species` is the wanted one. */
    void (*pick_species)(const Points *molecules, const uint32_t *species, uint32_t wanted,
                         Points *picked);
    /* Appends sites[stride m] to the group for each of the molecules m, and to any `offsets` its
     * offset from the centre. */
    void (*gather)(const Position *sites, int stride, const Points *molecules, Points *group,
                   Points *offsets);
    /* What moving some `sites` of a body changes; without `from`, what adding them does. */
    Change (*change)(const Pairing *pairing, const Space *space, const Body *from, const Body *to,
                     uint32_t sites);
    /* Adds what one site gives each of the `pairing`'s, as the guide of growth sees it. */
    void (*repel)(const Rules *rules, const Pairing *pairing, Metric metric, Position site,
                  int64_t *energies);
    /* Keeps a framework's atoms of one kind. Their `molecule` entries are their tags. */
    void (*pick)(const Points *atoms, uint32_t kind, Points *picked);
    /* What such atoms add to the binding of the site. */
    Change (*bind)(const Pairing *pairing, const Space *space, Position site);
    /* Adds the pairs to every sum but SUM_NEIGHBORS. `offsets` are the sites' from their centres,
     * as `offset` is the lone site's; NULL for atoms. */
    void (*measure)(const Pairing *pairing, const Space *space, PairStep step, Position site,
                    Position offset, const Points *offsets, int64_t sums[SUM_COUNT]);
    /* How many of the points lie within a radius of `site`. */
    uint32_t (*count)(const Points *points, Metric metric, Position site, float radius2);
    /* Adds the points' distances from `site` to one type pair's histogram. */
    void (*histogram)(const Rules *rules, const Points *points, Metric metric, Position site,
                      uint64_t *bins);
    /* Adds a multiple of the body's share of each wave to `sums`. */
    void (*add_shares)(const Spectrum *spectrum, const Body *body, int times, Share *sums);
    /* The sum of share_cost over the waves. */
    int64_t (*cost_of_shares)(const Spectrum *spectrum, const Share *change, bool is_there);
    /* The sum of add_site_virial over the waves and the body's sites. */
    void (*add_body_virial)(const Spectrum *spectrum, Metric inverse, const Body *body,
                            const Offset *offsets, int64_t virial[3]);
} Loops;

extern const Loops loops_baseline, loops_avx2, loops_avx512;

PORTABLE Position points_get(const Points *points, size_t k) {
    return (Position){{points->at[0][k], points->at[1][k], points->at[2][k]}};
}

PORTABLE void points_set(Points *points, size_t k, Position position) {
    for (int axis = 0; axis < 3; axis++)
        points->at[axis][k] = position.at[axis];
}

#endif
