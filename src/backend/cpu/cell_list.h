/* Points sorted by cell, in the two forms that a search reads: roughly to choose among them, and
 * exactly to fetch the chosen ones. */
#ifndef PAIRMC_BACKEND_CPU_CELL_LIST_H
#define PAIRMC_BACKEND_CPU_CELL_LIST_H

#include "chain/cells.h"

/* A search reads this many slots at once, at most. */
enum { SLOT_PADDING = 32 };

typedef struct {
    Position centre;
    uint32_t molecule;
} Entry;

typedef struct {
    Cells cells;
    const uint32_t *first_slot; /* [cell] */
    Entry *entries;             /* [slot] */
    uint16_t *rough[3];         /* the upper halves of the centres' words */
    uint16_t *hidden;           /* all ones if no search is to find it, and otherwise 0 */
} CellList;

static inline size_t cell_list_bytes(uint32_t count) {
    return ((size_t)count + SLOT_PADDING) * (sizeof(Entry) + 4 * sizeof(uint16_t));
}

/* Has neither cells nor contents yet. */
static inline CellList cell_list_in(void *memory, uint32_t count) {
    const size_t length = (size_t)count + SLOT_PADDING;
    uint16_t *halves = (uint16_t *)((Entry *)memory + length);
    return (CellList){.entries = memory,
                      .rough = {halves, halves + length, halves + 2 * length},
                      .hidden = halves + 3 * length};
}

static inline void cell_list_move(CellList *list, uint32_t slot, Position centre) {
    list->entries[slot].centre = centre;
    for (int axis = 0; axis < 3; axis++)
        list->rough[axis][slot] = (uint16_t)(centre.at[axis] >> 16);
}

static inline void cell_list_show(CellList *list, uint32_t slot, bool is_shown) {
    list->hidden[slot] = is_shown ? 0 : UINT16_MAX;
}

static inline void cell_list_put(CellList *list, uint32_t slot, Position centre,
                                 uint32_t molecule) {
    list->entries[slot].molecule = molecule;
    cell_list_move(list, slot, centre);
    cell_list_show(list, slot, true);
}

#endif
