/* A lattice is periodic if each of the box's vectors is a whole number of its steps. So an fcc
 * lattice is laid over the box at many angles, those numbers are rounded, and the lattice that this
 * strains the least is kept. */
#include "model/tilted_lattice.h"

#include "model/cell_vectors.h"
#include "model/pose.h"

#include <stdlib.h>

enum { RANDOM_TURNS = 1024 };

#define ROOT_HALF 0.70710678118654752
#define ROOT_THREE 1.7320508075688772
#define LAYER_HEIGHT 0.81649658092772603

/* Primitive cells of fcc with a neighbour distance of 1, which crystals in common cells fit
 * unturned: square layers, and hexagonal ones stacked either way. */
static const Box PRIMITIVE[] = {
    {{1, 1, ROOT_HALF}, {0, 0.5, 0.5}},
    {{1, ROOT_THREE / 2, LAYER_HEIGHT}, {0.5, 0.5, ROOT_THREE / 6}},
    {{1, ROOT_THREE / 2, LAYER_HEIGHT}, {0.5, 0, ROOT_THREE / 3}},
};
enum { PRIMITIVES = sizeof PRIMITIVE / sizeof *PRIMITIVE };

typedef struct {
    Box box;
    uint32_t count;
    TiltedLattice best;
    double best_distance2;
} Search;

/* Row i of `whole` counts the steps that make the box's vector i. */
static TiltedLattice invert(int64_t whole[3][3]) {
    TiltedLattice lattice = {0};
    for (int i = 0; i < 3; i++) {
        const int64_t *next = whole[(i + 1) % 3], *last = whole[(i + 2) % 3];
        for (int k = 0; k < 3; k++)
            lattice.steps[k][i] =
                next[(k + 1) % 3] * last[(k + 2) % 3] - next[(k + 2) % 3] * last[(k + 1) % 3];
        lattice.sites += whole[i][0] * lattice.steps[0][i];
    }
    return lattice;
}

static int64_t common_divisor(int64_t a, int64_t b, int64_t c) {
    const int64_t others[2] = {b, c};
    for (int k = 0; k < 2; k++) {
        for (int64_t other = others[k]; other != 0;) {
            int64_t rest = a % other;
            a = other;
            other = rest;
        }
    }
    return llabs(a);
}

/* The diagonal of the triangular matrix that row operations would make of `whole`. */
static void find_extents(TiltedLattice *lattice, int64_t whole[3][3]) {
    const int64_t *minors = lattice->steps[2];
    int64_t row = common_divisor(whole[0][0], whole[1][0], whole[2][0]);
    int64_t layer = common_divisor(minors[0], minors[1], minors[2]);
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): the matrix is not singular */
    lattice->extent[0] = row;
    lattice->extent[1] = layer / row;
    lattice->extent[2] = lattice->sites / layer;
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
}

/* Takes whole multiples of one step from another, while that shortens any. */
static void shorten(double step[3][3]) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int pair = 0; pair < 6; pair++) {
            double *longer = step[pair % 3], *other = step[(pair + 1 + pair / 3) % 3];
            double multiple = dot_product(longer, other) / dot_product(other, other);
            if (!(fabs(multiple) > 0.51))
                continue;
            for (int k = 0; k < 3; k++)
                longer[k] -= nearest_whole(multiple) * other[k];
            changed = true;
        }
    }
}

static double nearest_distance2(const TiltedLattice *lattice, Box box) {
    double step[3][3], nearest = INFINITY;
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++)
            step[i][k] = (double)lattice->steps[i][k] / (double)lattice->sites;
        box_point(box, step[i], step[i]);
    }
    shorten(step);
    /* Each step is taken -1, 0 or 1 times; the other 13 sums are the opposites of these. */
    for (int digits = 0; digits < 13; digits++) {
        const int times[3] = {digits % 3 - 1, digits / 3 % 3 - 1, digits / 9 - 1};
        double sum[3];
        for (int k = 0; k < 3; k++)
            sum[k] = times[0] * step[0][k] + times[1] * step[1][k] + times[2] * step[2][k];
        nearest = fmin(nearest, dot_product(sum, sum));
    }
    return nearest;
}

/* False if it has too few sites. */
static bool consider(Search *search, int64_t whole[3][3]) {
    TiltedLattice lattice = invert(whole);
    if (lattice.sites < search->count)
        return false;
    double distance2 = nearest_distance2(&lattice, search->box);
    if (distance2 > search->best_distance2) {
        find_extents(&lattice, whole);
        search->best = lattice;
        search->best_distance2 = distance2;
    }
    return true;
}

/* Makes the lattice finer until it has enough sites, by half at most. */
static void try_turn(Search *search, Box primitive, Orientation turn) {
    double vectors[3][3], steps[3][3], edge = portable_cbrt(search->count);
    double ideal = portable_cbrt(box_volume(search->box) / box_volume(primitive)) / edge;
    vectors_of_box(search->box, vectors);
    for (int i = 0; i < 3; i++) {
        orientation_apply(turn, vectors[i], steps[i]);
        box_fractions(primitive, steps[i], steps[i]);
    }
    for (int finer = 0; finer < 4 * edge; finer++) {
        double spacing = ideal / (1 + finer / (8 * edge));
        int64_t whole[3][3];
        for (int k = 0; k < 9; k++) {
            double count = steps[k / 3][k % 3] / spacing;
            if (!(fabs(count) < 0x1p16)) /* a box like a needle; products would overflow */
                return;
            whole[k / 3][k % 3] = round_to_integer(count);
        }
        if (consider(search, whole))
            return;
    }
}

TiltedLattice tilted_lattice_choose(Box box, uint32_t count, const uint32_t cells[3]) {
    Search search = {.box = box, .count = count, .best_distance2 = -1};
    int64_t sheared[3][3];
    for (int k = 0; k < 9; k++)
        sheared[k / 3][k % 3] = (int64_t)cells[k / 3] * (k % 4 ? 1 : -1);
    consider(&search, sheared);
    for (int k = 0; k < PRIMITIVES; k++)
        try_turn(&search, PRIMITIVE[k], orientation_identity());
    /* The same angles for every seed, so that replicas share their lattice. */
    for (uint32_t k = 0; k < RANDOM_TURNS; k++)
        try_turn(&search, PRIMITIVE[0],
                 orientation_random(stream_draw((Stream){0}, 0, k, PURPOSE_START_ORIENTATION, 0)));
    return search.best;
}

void tilted_lattice_fractions(const TiltedLattice *lattice, uint32_t site, double fractions[3]) {
    const int64_t *extent = lattice->extent, sites = lattice->sites;
    const int64_t times[3] = {site % extent[0], site / extent[0] % extent[1],
                              site / extent[0] / extent[1]};
    for (int k = 0; k < 3; k++) {
        int64_t sum = 0;
        for (int i = 0; i < 3; i++)
            sum += times[i] * (lattice->steps[i][k] % sites + sites);
        fractions[k] = ((double)(sum % sites) + 0.5) / (double)sites;
    }
}
