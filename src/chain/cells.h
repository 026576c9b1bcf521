/* The neighbour search's geometry. The box is cut into columns along x, and each column into thin
 * cells. Molecules are sorted by cell, and a slot is a place in that order. Those near a point lie
 * in one run of slots in each nearby column, or two where the run wraps. The search only has to
 * miss nobody: nothing here reaches the chain's bits. */
#ifndef PAIRMC_CHAIN_CELLS_H
#define PAIRMC_CHAIN_CELLS_H

#include "chain/sample.h"

enum { MAX_CELLS_ALONG_AXIS = 2048, CELLS_IN_COLUMN_WIDTH = 8 };

/* Covers float rounding: the first scales a radius, the second is in cells. */
#define SEARCH_MARGIN 1.0001f
#define CELL_MARGIN 0.002f

typedef struct {
    int count[3];
    float width[3], per_length[3];
    float steps_per_cell[3];
    float slack[3]; /* in cells: how far a molecule may be from where it was sorted */
} Cells;

/* Entries in the table of each cell's first slot, which ends each column with one more. */
PORTABLE uint32_t cells_capacity(uint32_t molecules) {
    return 6 * molecules + 256;
}

PORTABLE uint32_t cells_size(const Cells *cells) {
    return (uint32_t)(cells->count[0] + 1) * (uint32_t)(cells->count[1] * cells->count[2]);
}

/* To be called when the box changes. Cells go by Space.upright. */
PORTABLE void cells_measure(Cells *cells, Metric metric) {
    for (int axis = 0; axis < 3; axis++) {
        cells->steps_per_cell[axis] = 0x1p32f * reciprocal((float)cells->count[axis]);
        cells->width[axis] = metric.step[axis] * cells->steps_per_cell[axis];
        cells->per_length[axis] = reciprocal(cells->width[axis]);
    }
}

/* For molecules up to `drift` steps, along each axis, from where they were sorted. */
PORTABLE void cells_allow_drift(Cells *cells, const Steps *steps, float drift) {
    for (int axis = 0; axis < 3; axis++)
        cells->slack[axis] =
            drift * (float)steps->translation[axis] * 0x1p-32f * (float)cells->count[axis] +
            CELL_MARGIN;
}

/* Columns at least `width` wide; wider if the box is so empty that they would not fit the table. */
PORTABLE Cells cells_plan(Metric metric, float width, uint32_t molecules) {
    Cells cells;
    float size;
    do {
        size = 1;
        for (int axis = 0; axis < 3; axis++) {
            float fit = metric.step[axis] * 0x1p32f / width * (axis ? 1 : CELLS_IN_COLUMN_WIDTH);
            int count = fit < MAX_CELLS_ALONG_AXIS ? (int)fit : (int)MAX_CELLS_ALONG_AXIS;
            cells.count[axis] = count > 1 ? count : 1;
            cells.slack[axis] = CELL_MARGIN;
            size *= (float)(cells.count[axis] + (axis == 0));
        }
        width *= size > 8.0f * (float)cells_capacity(molecules) ? 2.0f : 1.1f;
    } while (size * SEARCH_MARGIN > (float)cells_capacity(molecules));
    cells_measure(&cells, metric);
    return cells;
}

PORTABLE uint32_t cell_of(const Cells *cells, Position position) {
    uint32_t column = fraction_bin(position.at[2], cells->count[2]) * (uint32_t)cells->count[1] +
                      fraction_bin(position.at[1], cells->count[1]);
    return column * (uint32_t)(cells->count[0] + 1) + fraction_bin(position.at[0], cells->count[0]);
}

/* The longest displacement that a move can make. */
PORTABLE float longest_shift(Metric metric, const Steps *steps) {
    if (steps->is_persistent && !metric.is_tilted) {
        float longest = 0;
        for (int axis = 0; axis < 3; axis++) /* with one more for rounding */
            longest = fmaxf(longest, (float)(steps->translation[axis] + 1) * metric.step[axis]);
        return longest;
    }
    Position corner = {{steps->translation[0], steps->translation[1], steps->translation[2]}};
    Position origin = {{0, 0, 0}};
    for (int k = 0; k < 3; k++)
        metric.tilt[k] = fabsf(metric.tilt[k]);
    return sqrtf(separation(metric, corner, origin).r2);
}

/* fminf is one instruction on a GPU, but a call on the host. */
PORTABLE float lesser(float a, float b) {
#if defined(__CUDA_ARCH__)
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

PORTABLE float search_root(float value) {
#if defined(__CUDA_ARCH__)
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
#else
    return sqrtf(value);
#endif
}

typedef struct {
    Position centre;
    float radius;
} Ball;

/* Holds every centre whose sites can come within `range` of a molecule's at `centre`. */
PORTABLE Ball ball_around(const Rules *rules, Metric metric, Position centre, float range) {
    float rounding = 4 * (metric.step[0] + metric.step[1] + metric.step[2]);
    for (int k = 0; metric.is_tilted && k < 3; k++)
        rounding += 4 * fabsf(metric.tilt[k]);
    Ball ball = {centre, fmaf(range + rules->diameter, SEARCH_MARGIN, rounding)};
    return ball;
}

/* The same for a lone site, or an atom of a framework, at `centre`. */
PORTABLE Ball ball_about_site(const Rules *rules, Metric metric, Position centre, float range) {
    return ball_around(rules, metric, centre, range - rules->diameter / 2);
}

/* Holds every site that can repel one of the trials of a step, whose origin is at `centre`. */
PORTABLE Ball guide_ball(const Rules *rules, Metric metric, const GrowthStep *step,
                         Position centre) {
    const float range = (float)(step->range / rules->potential.length_unit) + rules->guide_range;
    return ball_around(rules, metric, centre, 1.001f * range - rules->diameter);
}

/* Holds a ball both before and after it is shifted. */
PORTABLE Ball ball_sweep(Metric metric, Ball ball, Position shift) {
    Position origin = {{0, 0, 0}};
    for (int axis = 0; axis < 3; axis++)
        ball.centre.at[axis] += (uint32_t)((int32_t)shift.at[axis] >> 1);
    ball.radius =
        fmaf(search_root(separation(metric, shift, origin).r2), 0.5f * SEARCH_MARGIN, ball.radius);
    return ball;
}

/* Of a ball that holds every molecule that interacts with one at its centre, in this box or in a
 * stretched one. */
PORTABLE float radius_in_both(const Rules *rules, const Space *space, const Space *stretched) {
    Position origin = {{0, 0, 0}};
    float range = -lesser(-space->range, -stretched->range), ratio = 1;
    for (int axis = 0; axis < 3; axis++)
        ratio = lesser(ratio, stretched->metric.step[axis] * space->inverse.step[axis]);
    return ball_around(rules, space->metric, origin, range).radius * reciprocal(ratio);
}

/* The columns to search for balls up to one radius. The arrays are for y and z. */
typedef struct {
    uint32_t back[2]; /* grid steps from the centre to the first column */
    int span[2];      /* columns; each is taken at most once */
    float origin[2];  /* back, in cells, less half a cell */
    float period[2], inset[2], width[2];
    int count[2];
    float steps_per_length, slack_steps; /* along x */
    int length;
} Stencil;

PORTABLE Stencil stencil_of(const Cells *cells, float radius) {
    Stencil stencil;
    for (int side = 0; side < 2; side++) {
        int axis = side + 1, count = cells->count[axis];
        float reach =
            lesser(fmaf(radius, cells->per_length[axis], cells->slack[axis]), 0.5f * (float)count);
        int span = (int)(2 * reach) + 2;
        stencil.back[side] = (uint32_t)(reach * cells->steps_per_cell[axis]);
        stencil.span[side] = span < count ? span : count;
        stencil.origin[side] = reach - 0.5f;
        stencil.period[side] = (float)count;
        stencil.inset[side] = 0.5f + cells->slack[axis];
        stencil.width[side] = cells->width[axis];
        stencil.count[side] = count;
    }
    stencil.steps_per_length = cells->per_length[0] * cells->steps_per_cell[0];
    stencil.slack_steps = cells->slack[0] * cells->steps_per_cell[0];
    stencil.length = cells->count[0];
    return stencil;
}

/* Where one of a stencil's columns lies along y or z. */
typedef struct {
    uint32_t cell;
    float gap; /* from the ball's centre to the nearest that its molecules can be */
} Side;

PORTABLE Side stencil_side(const Stencil *stencil, int side, Ball ball, int number) {
    uint32_t count = (uint32_t)stencil->count[side];
    uint64_t first = (uint64_t)(ball.centre.at[side + 1] - stencil->back[side]) * count;
    uint32_t cell = (uint32_t)(first >> 32) + (uint32_t)number;
    float apart =
        fabsf(fmaf((float)(uint32_t)first, 0x1p-32f, stencil->origin[side] - (float)number));
    float gap = lesser(apart, stencil->period[side] - apart) - stencil->inset[side];
    Side found = {cell < cell - count ? cell : cell - count,
                  -lesser(-gap, 0) * stencil->width[side]};
    return found;
}

typedef struct {
    uint32_t begin[2], end[2];
} Runs;

/* The slots to search in a column; none unless it `is_wanted`. */
PORTABLE Runs stencil_runs(const Stencil *stencil, const uint32_t *first_slot, Ball ball, Side y,
                           Side z, bool is_wanted) {
    float chord2 = fmaf(-y.gap, y.gap, fmaf(-z.gap, z.gap, ball.radius * ball.radius));
    float reach = fmaf(search_root(fabsf(chord2)), stencil->steps_per_length, stencil->slack_steps);
    uint32_t half = (uint32_t)(int32_t)lesser(reach, 0x1.fffffep30f);
    uint32_t from = ball.centre.at[0] - half, to = ball.centre.at[0] + half;
    uint32_t length = (uint32_t)stencil->length;
    uint32_t first = fraction_bin(from, stencil->length),
             end = fraction_bin(to, stencil->length) + 1;
    uint32_t column = (z.cell * (uint32_t)stencil->count[0] + y.cell) * (length + 1);
    bool wraps = from > to;
    Runs runs = {{0, 0}, {0, 0}};
    if (is_wanted & (chord2 > 0)) {
        runs.begin[0] = first_slot[column + first];
        runs.end[0] = first_slot[column + (wraps ? length : end)];
        runs.begin[1] = first_slot[column];
        runs.end[1] = first_slot[column + (wraps ? (end < first ? end : first) : 0)];
    }
    return runs;
}

#endif
