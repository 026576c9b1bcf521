/* What LAMMPS data and dump files share. */
#ifndef PAIRMC_IO_FORMATS_LAMMPS_H
#define PAIRMC_IO_FORMATS_LAMMPS_H

#include "io/formats/source.h"

/* Takes note of a `units` style that the file declares. */
void lammps_set_units(Source *source, const char *style);

/* In the file's units. */
typedef struct {
    double origin[3], vectors[3][3];
} LammpsCell;

/* From each axis's (low, high), and the tilts in a Box's order. `place` is for the error. */
bool lammps_cell_of_bounds(Source *source, double bounds[3][2], const double tilt[3],
                           uint64_t place, LammpsCell *cell);
bool lammps_set_box(Source *source, const LammpsCell *cell, uint64_t place);

/* Converts lengths, sorts by id if the atoms `have_ids`, and brings each molecule's atoms
 * together. An id that comes twice is refused. */
bool lammps_finish_atoms(Source *source, bool have_ids);

#endif
