/* Finding the entries of a cell list that lie in a ball. It lists the runs of slots that the ball
 * crosses, sifts those by their rough positions, and fetches the few that pass. */
#ifndef PAIRMC_BACKEND_CPU_SEARCH_H
#define PAIRMC_BACKEND_CPU_SEARCH_H

#include "backend/cpu/filter.h"

enum { COLUMNS_AT_ONCE = 16 };

/* So that the square of a length fits 16 bits, with room for the margin. */
#define LONGEST_IN_SIEVE 240.0f

/* A square that wraps only lets a far point pass. The unit is such that few points of the runs are
 * that far, and that no scale is above 1. */
PORTABLE Sieve sieve_of(const Cells *cells, Metric metric, Ball ball, bool tilted) {
    const float lengths[6] = {metric.step[0], metric.step[1], metric.step[2],
                              metric.tilt[0], metric.tilt[1], metric.tilt[2]};
    const int terms = tilted ? 6 : 3;
    float longest = 0;
    UNROLLED
    for (int k = 0; k < terms; k++)
        longest = greater(longest, fabsf(lengths[k]));
    const float farthest = ball.radius + greater(cells->width[1], cells->width[2]);
    const float per_unit =
        reciprocal(greater(farthest * (1 / LONGEST_IN_SIEVE), longest * 0x1.01p16f));
    Sieve sieve = {0};
    for (int axis = 0; axis < 3; axis++)
        sieve.centre[axis] = (uint16_t)(ball.centre.at[axis] >> 16);
    UNROLLED
    for (int k = 0; k < terms; k++)
        sieve.scale[k] = (int16_t)nearest_int(lengths[k] * 0x1p31f * per_unit);
    /* In each term, rounding the product and the scale costs half a unit each, and the missing half
     * of the positions costs the scale. The axes have 3, 2 and 1 terms with a tilt. */
    const float error = fmaf(longest * 0x1p16f, per_unit, 1) * (tilted ? 3.75f : 1.75f);
    const float radius = fmaf(ball.radius, per_unit, error);
    sieve.limit = (uint16_t)(radius * radius);
    return sieve;
}

/* What a ball covers of some columns: of each, the cells from `first` to `end`, and where that
 * stretch wraps, those from `column` to `wrapped_end`. */
typedef struct {
    uint32_t first[COLUMNS_AT_ONCE], end[COLUMNS_AT_ONCE];
    uint32_t column[COLUMNS_AT_ONCE], wrapped_end[COLUMNS_AT_ONCE];
} Chords;

/* Of the stencil's columns from number `first` on. */
PORTABLE void find_chords(const Cells *cells, const Stencil *stencil, Ball ball, int first,
                          Chords *chords) {
    const int length = cells->count[0];
    const float middle = (float)ball.centre.at[0] * 0x1p-32f * (float)length;
    const float per_row = reciprocal((float)stencil->span[0]);
    for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
        const int row = (int)(((float)(first + k) + 0.5f) * per_row);
        const Side y = stencil_side(stencil, 0, ball, first + k - row * stencil->span[0]),
                   z = stencil_side(stencil, 1, ball, row);
        const float chord2 = fmaf(-y.gap, y.gap, fmaf(-z.gap, z.gap, ball.radius * ball.radius));
        const float reach =
            lesser(fmaf(sqrtf(fabsf(chord2)), cells->per_length[0], cells->slack[0]),
                   0.5f * (float)length);
        const int low = (int)floorf(middle - reach), high = (int)floorf(middle + reach);
        const int begin = low < 0 ? low + length : low;
        const int end = begin + (fewer(high + 1 - low, length) & -(chord2 > 0));
        const uint32_t column =
            (z.cell * (uint32_t)cells->count[1] + y.cell) * (uint32_t)(length + 1);
        chords->column[k] = column;
        chords->first[k] = column + (uint32_t)begin;
        chords->end[k] = column + (uint32_t)fewer(end, length);
        chords->wrapped_end[k] = column + (uint32_t)(end - fewer(end, length));
    }
}

typedef struct {
    uint32_t begin, end;
} SlotRun;

/* Lists the slots of some stretches of cells, from `first_slot` on. Returns how many runs they
 * make. */
PORTABLE int list_runs(const CellList *list, const uint32_t *first, const uint32_t *end, int count,
                       uint32_t first_slot, SlotRun *runs) {
    int listed = 0;
    for (int k = 0; k < count; k++) {
        const uint32_t begin = list->first_slot[first[k]];
        const SlotRun run = {begin > first_slot ? begin : first_slot, list->first_slot[end[k]]};
        runs[listed] = run;
        listed += run.begin < run.end;
    }
    return listed;
}

/* Sets `count` points, from `first` on, to those with these indexes among records of `stride`
 * bytes. With molecules, a record is an Entry. The indexes may be the points' own `molecule`
 * entries. */
PORTABLE void gather_points(const void *records, size_t stride, uint32_t *indexes, uint32_t count,
                            bool with_molecules, Points to, uint32_t first) {
    memset(indexes + count, 0, LANES * sizeof *indexes);
    for (size_t k = 0; k < count; k += LANES)
        gather_lanes(records, stride, indexes + k, with_molecules, &to, first + k);
}

/* The chosen slots are listed in `found->molecule`, until their entries replace them. */
PORTABLE void search(const CellList *cell_list, const Metric *metric, Ball ball,
                     uint32_t first_slot, Points *found, bool tilted) {
    const CellList list = *cell_list;
    const Stencil stencil = stencil_of(&list.cells, ball.radius);
    const Sieve sieve = sieve_of(&list.cells, *metric, ball, tilted);
    const int columns = stencil.span[0] * stencil.span[1];
    uint32_t *const slots = found->molecule, *next = slots;
    for (int column = 0; column < columns; column += COLUMNS_AT_ONCE) {
        const int count = fewer(columns - column, COLUMNS_AT_ONCE);
        Chords chords;
        SlotRun runs[2 * COLUMNS_AT_ONCE];
        find_chords(&list.cells, &stencil, ball, column, &chords);
        int listed = list_runs(&list, chords.first, chords.end, count, first_slot, runs);
        if (memcmp(chords.column, chords.wrapped_end, sizeof chords.column) != 0)
            listed += list_runs(&list, chords.column, chords.wrapped_end, count, first_slot,
                                runs + listed);
        for (int k = 0; k < listed; k++)
            for (uint32_t slot = runs[k].begin, end = runs[k].end; slot < end; slot += ROUGH_LANES)
                next = keep_slots(next, slot,
                                  lanes_in_sieve(&list, slot, sieve, tilted) &
                                      first_lanes(end - slot, ROUGH_LANES));
    }
    found->count = (uint32_t)(next - slots);
    gather_points(list.entries, sizeof(Entry), slots, found->count, true, *found, 0);
}

#endif
