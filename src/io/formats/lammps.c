#include "io/formats/lammps.h"

#include <stdlib.h>
#include <strings.h>

void lammps_set_units(Source *source, const char *style) {
    static const struct {
        char style[9];
        double angstroms;
    } units[] = {
        {"nano", 10}, {"micro", 1e4}, {"cgs", 1e8}, {"si", 1e10}, {"electron", 0.529177210903}};
    source->lammps_length_unit = 1;
    for (size_t k = 0; k < sizeof units / sizeof *units; k++)
        if (source->expected.model->units == UNITS_REAL && strcasecmp(style, units[k].style) == 0)
            source->lammps_length_unit = units[k].angstroms;
}

bool lammps_cell_of_bounds(Source *source, double bounds[3][2], const double tilt[3],
                           uint64_t place, LammpsCell *cell) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        if (bounds[axis][1] <= bounds[axis][0])
            return fail_in_file(source, place, "the box's %chi is not above its %clo", "xyz"[axis],
                                "xyz"[axis]);
        cell->origin[axis] = bounds[axis][0];
        box.edge[axis] = bounds[axis][1] - bounds[axis][0];
        box.tilt[axis] = tilt[axis];
    }
    vectors_of_box(box, cell->vectors);
    return true;
}

bool lammps_set_box(Source *source, const LammpsCell *cell, uint64_t place) {
    double vectors[3][3];
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++)
            vectors[row][k] = cell->vectors[row][k] * source->lammps_length_unit;
    if (!source_set_vectors(source, vectors))
        return false;
    source->frame.cell.place = place;
    return true;
}

typedef struct {
    uint64_t key;
    uint32_t atom;
} Entry;

/* A stable radix sort, between the two halves of `entries`. Returns the half with the result. */
static Entry *sort_entries(Entry *entries, uint32_t count) {
    enum { BITS = 11, BUCKETS = 1 << BITS };
    Entry *from = entries, *to = entries + count;
    uint64_t all_bits = 0;
    for (uint32_t i = 0; i < count; i++)
        all_bits |= from[i].key;
    for (int shift = 0; shift < 64 && all_bits >> shift; shift += BITS) {
        uint32_t starts[BUCKETS + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(from[i].key >> shift) % BUCKETS + 1]++;
        for (int k = 0; k < BUCKETS; k++)
            starts[k + 1] += starts[k];
        for (uint32_t i = 0; i < count; i++)
            to[starts[(from[i].key >> shift) % BUCKETS]++] = from[i];
        Entry *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* In place, cycle by cycle; `order` is used up. */
static void reorder_atoms(Atom *atoms, Entry *order, uint32_t count) {
    for (uint32_t start = 0; start < count; start++) {
        Atom displaced = atoms[start];
        uint32_t index = start;
        while (order[index].atom != start) {
            uint32_t from = order[index].atom;
            atoms[index] = atoms[from];
            order[index].atom = index;
            index = from;
        }
        atoms[index] = displaced;
        order[index].atom = index;
    }
}

static bool sort_by_id(Source *source, Entry *entries) {
    Atom *atoms = source->atoms;
    uint32_t count = source->frame.count;
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (Entry){atoms[i].id, i};
    reorder_atoms(atoms, sort_entries(entries, count), count);
    for (uint32_t i = 1; i < count; i++)
        if (atoms[i].id == atoms[i - 1].id)
            return fail_in_file(source, atoms[i].place,
                                "atom id %" PRIu64 " is already on line %" PRIu64, atoms[i].id,
                                atoms[i - 1].place);
    return true;
}

/* Each molecule goes where its earliest atom is. Atoms of molecule 0 belong to none, and stay. */
static void gather_molecules(Source *source, Entry *entries) {
    Atom *atoms = source->atoms;
    uint32_t count = source->frame.count, earliest = 0;
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (Entry){atoms[i].group, i};
    const Entry *sorted = sort_entries(entries, count);
    uint64_t molecule = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sorted[i].key != molecule || molecule == 0)
            earliest = sorted[i].atom;
        molecule = sorted[i].key;
        entries[i] = (Entry){earliest, sorted[i].atom};
    }
    reorder_atoms(atoms, sort_entries(entries, count), count);
}

bool lammps_finish_atoms(Source *source, bool have_ids) {
    uint32_t count = source->frame.count;
    Entry *entries = calloc(2 * (size_t)count + 1, sizeof *entries);
    if (!entries)
        return fail_memory(&source->error);
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            source->atoms[i].xyz[axis] *= source->lammps_length_unit;
    bool sorted = !have_ids || sort_by_id(source, entries);
    if (sorted && model_is_molecular(source->expected.model))
        gather_molecules(source, entries);
    free(entries);
    return sorted;
}
