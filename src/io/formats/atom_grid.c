#include "io/formats/atom_grid.h"

#include "model/coincidence.h"

#include <stdlib.h>

/* No matter is so dense; the limit keeps a heap of atoms from taking quadratic time. */
enum { MAX_ATOMS_IN_CELL = 512, MAX_CELLS_ON_AXIS = 1 << 20 };

static Position cell_of(const AtomGrid *grid, uint32_t atom) {
    Position cell = position_of_point(grid->box, grid->atoms[atom].xyz);
    for (int axis = 0; axis < 3; axis++)
        cell.at[axis] = (uint32_t)((uint64_t)cell.at[axis] * grid->cells[axis] >> 32);
    return cell;
}

bool atom_grid_create(AtomGrid *grid, const Atom *atoms, uint32_t count, Box box, double reach,
                      Error *error) {
    *grid = (AtomGrid){.atoms = atoms, .box = box, .reach = reach, .bits = hash_table_bits(count)};
    grid->first = calloc((size_t)1 << grid->bits, sizeof *grid->first);
    grid->next = calloc((size_t)count + 1, sizeof *grid->next);
    if (!grid->first || !grid->next) {
        atom_grid_free(grid);
        return fail_memory(error);
    }
    for (int axis = 0; axis < 3; axis++) {
        double width = box_width(box, axis);
        double fitting = width < MAX_CELLS_ON_AXIS * reach ? width / reach : MAX_CELLS_ON_AXIS;
        grid->cells[axis] = fitting < 1 ? 1 : (uint32_t)fitting;
    }
    for (uint32_t i = count; i-- > 0;) {
        uint32_t *first = &grid->first[position_hash(cell_of(grid, i), grid->bits)];
        grid->next[i] = *first;
        *first = i + 1;
    }
    return true;
}

void atom_grid_free(AtomGrid *grid) {
    free(grid->first);
    free(grid->next);
    *grid = (AtomGrid){0};
}

/* An atom may come twice, since cells share lists. */
static void insert_by_distance(Candidates *candidates, double distances[MAX_CANDIDATES],
                               uint32_t atom, double distance) {
    for (int k = 0; k < candidates->count; k++)
        if (candidates->atom[k] == atom)
            return;
    if (candidates->count < MAX_CANDIDATES)
        candidates->count++;
    else if (distance >= distances[MAX_CANDIDATES - 1])
        return;
    int index = candidates->count - 1;
    for (; index > 1 && distances[index - 1] > distance; index--) {
        candidates->atom[index] = candidates->atom[index - 1];
        distances[index] = distances[index - 1];
    }
    candidates->atom[index] = atom;
    distances[index] = distance;
}

void atom_grid_gather(const AtomGrid *grid, uint32_t centre, const bool *taken,
                      Candidates *candidates) {
    const Atom *atoms = grid->atoms;
    const Position own_cell = cell_of(grid, centre);
    double distances[MAX_CANDIDATES] = {0};
    *candidates = (Candidates){1, {centre}};
    for (uint32_t around = 0; around < 27; around++) {
        Position cell;
        for (uint32_t axis = 0, digits = around; axis < 3; axis++, digits /= 3)
            cell.at[axis] =
                (own_cell.at[axis] + grid->cells[axis] + digits % 3 - 1) % grid->cells[axis];
        uint32_t link = grid->first[position_hash(cell, grid->bits)];
        for (int seen = 0; link && seen < MAX_ATOMS_IN_CELL; link = grid->next[link - 1], seen++) {
            uint32_t other = link - 1;
            if (taken[other] || atoms[other].group != atoms[centre].group)
                continue;
            double distance = nearest_distance(atoms[centre].xyz, atoms[other].xyz, grid->box);
            if (distance <= grid->reach)
                insert_by_distance(candidates, distances, other, distance);
        }
    }
}
