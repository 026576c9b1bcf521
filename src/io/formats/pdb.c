/* Protein Data Bank files. Columns are fixed; here they count from 0. */
#include "io/formats/source.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>

enum { RESIDUE_START = 17, RESIDUE_SIZE = 10 }; /* name, chain, number and insertion code */
enum { NUMBER_START = 21, NUMBER_SIZE = 6 };    /* the same without the name */

/* The alternate location that is read for one residue. Its name may differ between locations. */
typedef struct {
    char residue_number[NUMBER_SIZE];
    char location;
} FirstLocation;

typedef struct {
    char residue[RESIDUE_SIZE];
    void *first_locations; /* a tree of tsearch(), since a residue's locations may lie far apart */
    bool in_model, has_own_cell;
} Progress;

static bool is_record(const char *line, const char *name) {
    size_t length = strlen(name);
    int next = strncasecmp(line, name, length) == 0 ? line[length] | 0x20 : 'a';
    return next < 'a' || next > 'z';
}

static bool read_cell(Source *source) {
    const char *layout = "CRYST1 has its edges in columns 7 to 33 and its angles in 34 to 54";
    double cell[CELL_NUMBERS];
    if (!source_fixed_reals(source, 6, 9, layout, cell) ||
        !source_fixed_reals(source, 33, 7, layout, cell + CELL_ANGLES))
        return false;
    /* The format's way to say that there is no cell is a unit cube. */
    bool is_unit = cell[0] == 1 && cell[1] == 1 && cell[2] == 1;
    source->frame.cell = (FileBox){0};
    if (!is_unit && !source_set_cell(source, cell))
        return false;
    source->frame.cell.rounding = 0.5e-3;
    source->frame.cell.angle_rounding = 0.5e-2;
    source->pdb_cell = source->frame.cell;
    return true;
}

static int compare_residue_numbers(const void *a, const void *b) {
    return memcmp(a, b, NUMBER_SIZE);
}

/* Of the residue on this line; 0 if memory runs out. */
static char first_location(Progress *progress, const char *line, char location) {
    FirstLocation *entry = malloc(sizeof *entry);
    if (!entry)
        return 0;
    memcpy(entry->residue_number, line + NUMBER_START, NUMBER_SIZE);
    entry->location = location;
    FirstLocation **found = tsearch(entry, &progress->first_locations, compare_residue_numbers);
    char first = found ? (*found)->location : (char)0;
    if (!found || *found != entry)
        free(entry);
    return first; // NOLINT(clang-analyzer-unix.Malloc): the tree owns the entry
}

static bool read_atom(Source *source, Progress *progress) {
    const char *layout = "a PDB atom has its coordinates in columns 31 to 54";
    const char *line = source->lines.line;
    size_t length = strlen(line);
    double xyz[3];
    if (!source_fixed_reals(source, 30, 8, layout, xyz))
        return false;
    if (line[29] != ' ')
        return fail_here(source, "the line is out of its columns: %s", layout);
    char location = line[16];
    if (location != ' ') {
        char first = first_location(progress, line, location);
        if (first != location)
            return first || fail_memory(&source->error);
    }
    Atom *atom = source_add_atom(source);
    if (!atom)
        return false;
    memcpy(atom->xyz, xyz, sizeof xyz);
    char name[5], element[3], residue[5], occupancy[7];
    atom->gomc_box = *fixed_field(line, length, 54, 6, occupancy);
    source_name_atom(source, atom, fixed_field(line, length, 12, 4, name),
                     fixed_field(line, length, 76, 2, element),
                     fixed_field(line, length, RESIDUE_START, 4, residue));
    source_group_by_key(source, line + RESIDUE_START, progress->residue, RESIDUE_SIZE);
    return true;
}

/* Nothing counts the atoms, so a cut shows only in a missing closing record. */
static FrameResult end_without_record(Source *source, const Progress *progress) {
    bool begun = source->frame.count > 0 || progress->in_model || progress->has_own_cell;
    if (progress->in_model || (begun && source->pdb_closes_frames))
        return frame_result(
            fail_here(source, "the file is cut short: the frame has no END or ENDMDL record"));
    return source->frame.count ? FRAME_READ : FRAME_END;
}

static FrameResult read_records(Source *source, Progress *progress) {
    source->frame.cell = source->pdb_cell;
    LineResult result;
    while ((result = source_next_filled_line(source)) == LINE_READ) {
        char *line = source->lines.line = text_skip_blanks(source->lines.line);
        bool has_atoms = source->frame.count > 0;
        /* Other records are passed over, which must not happen to a damaged atom. */
        if (!isalpha((unsigned char)*line) && *line != '#')
            return frame_result(fail_here(source, "the line does not begin with a record's name"));
        if (is_record(line, "ATOM") || strncasecmp(line, "HETATM", 6) == 0) {
            if (!read_atom(source, progress))
                return FRAME_ERROR;
        } else if (has_atoms && (is_record(line, "MODEL") ||
                                 (is_record(line, "CRYST1") && progress->has_own_cell))) {
            source->line_held = true;
            return end_without_record(source, progress);
        } else if (is_record(line, "MODEL")) {
            progress->in_model = true;
        } else if (is_record(line, "REMARK")) {
            source->pdb_from_gomc |= strncmp(text_skip_blanks(line + 6), "GOMC", 4) == 0;
        } else if (is_record(line, "CRYST1")) {
            progress->has_own_cell = true;
            if (!read_cell(source))
                return FRAME_ERROR;
        } else if (is_record(line, "END") || is_record(line, "ENDMDL")) {
            source->pdb_closes_frames |= has_atoms;
            if (has_atoms || progress->in_model)
                return frame_result(source_check_atom_count(source, source->frame.count));
            progress->has_own_cell = false;
        } else if (strncasecmp(line, "END", 3) == 0) {
            /* Passing over it would make one frame of two. */
            return frame_result(fail_here(source, "a line break is missing after END or ENDMDL"));
        }
    }
    return result == LINE_END ? end_without_record(source, progress) : FRAME_ERROR;
}

static bool is_at_origin(const Atom *atom) {
    return atom->xyz[0] == 0 && atom->xyz[1] == 0 && atom->xyz[2] == 0;
}

/* GOMC lists every molecule in the file of each box. Those of the other box lie at the origin, and
 * the occupancy says which box holds an atom. */
static bool drop_other_gomc_box(Source *source) {
    Atom *atoms = source->atoms;
    uint32_t count = source->frame.count, placed = 0;
    while (placed < count && is_at_origin(&atoms[placed]))
        placed++;
    if (placed == count)
        return fail_in_file(
            source, atoms[0].place,
            "the box is empty: GOMC has put every atom at 0 0 0, as it does with those "
            "of its other box");
    char box = atoms[placed].gomc_box;
    source->frame.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (atoms[i].gomc_box == box || !is_at_origin(&atoms[i]))
            atoms[source->frame.count++] = atoms[i];
    return true;
}

FrameResult pdb_read(Source *source) {
    Progress progress = {0};
    FrameResult result = read_records(source, &progress);
    tdestroy(progress.first_locations, free);
    return result == FRAME_READ && source->pdb_from_gomc ? frame_result(drop_other_gomc_box(source))
                                                         : result;
}
