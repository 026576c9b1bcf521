/* GROMACS coordinate files. Columns are fixed; here they count from 0. */
#include "io/formats/source.h"

#include <ctype.h>

#define ANGSTROM_PER_NM 10.0

enum { RESIDUE_SIZE = 10, COORDINATES_START = 20 }; /* a residue is its number and name */

static bool is_lone_count(char *line) {
    line = text_skip_blanks(line);
    return *text_skip_blanks(line + strspn(line, "0123456789")) == '\0';
}

/* Stops on the line of the count. A title may be blank, and so may lines between frames. */
static LineResult pass_title(Source *source) {
    uint64_t before = source->lines.number;
    LineResult result = source_next_filled_line(source);
    bool after_blank = source->lines.number > before + 1;
    if (result != LINE_READ || (after_blank && is_lone_count(source->lines.line)))
        return result;
    return source_require_line(source, "the number of atoms") ? LINE_READ : LINE_ERROR;
}

/* Any precision is allowed: a field is as wide as its decimal points are apart. GROMACS puts the
 * point in a field's fifth column. Where it comes later, the line may instead have slipped to the
 * right, which shows as digits that run on past the last field. */
static size_t field_width(const char *line) {
    size_t length = strlen(line);
    if (length <= COORDINATES_START)
        return 0;
    const char *start = line + COORDINATES_START, *first = strchr(start, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    size_t width = second ? (size_t)(second - first) : 0;
    if (!second || strchr(second + 1, '.') != second + width || first < start + 4)
        return 0;
    bool slipped = first > start + 4 && length > COORDINATES_START + 3 * width &&
                   isdigit((unsigned char)start[3 * width]);
    return slipped || first >= start + width ? 0 : width;
}

static bool read_atom(Source *source, uint32_t promised, char last_residue[RESIDUE_SIZE]) {
    const char *layout = "a GRO atom has three equally wide coordinates from column 21, each with "
                         "a decimal point";
    if (!source_require_atom_line(source, promised))
        return false;
    const char *line = source->lines.line;
    size_t width = field_width(line);
    if (!width)
        return fail_here(source, "atom %u of %u is missing, cut short or out of its columns: %s%s",
                         source->frame.count + 1, promised, layout,
                         strchr(line, ',') ? ", not a comma" : "");
    Atom *atom = source_add_atom(source);
    if (!atom || !source_fixed_reals(source, COORDINATES_START, width, layout, atom->xyz))
        return false;
    for (int axis = 0; axis < 3; axis++)
        atom->xyz[axis] *= ANGSTROM_PER_NM;
    char name[6], residue[6];
    source_name_atom(source, atom, fixed_field(line, COORDINATES_START, 10, 5, name), NULL,
                     fixed_field(line, COORDINATES_START, 5, 5, residue));
    source_group_by_key(source, line, last_residue, RESIDUE_SIZE);
    return true;
}

static bool read_box(Source *source) {
    static const int place_in_cell[9] = {0, 4, 8, 1, 2, 3, 5, 6, 7};
    char *words[10];
    if (!source_require_line(source, "the box"))
        return false;
    int count = text_split(source->lines.line, words, 10);
    if (count != 3 && count != 9)
        return fail_here(source,
                         "expected the box, as 3 or 9 numbers, after %u atoms; the count is wrong "
                         "or the file is cut short",
                         source->frame.count);
    double vectors[3][3] = {{0}};
    for (int k = 0; k < count; k++) {
        double *value = &vectors[place_in_cell[k] / 3][place_in_cell[k] % 3];
        if (!source_check_not_cut(source, words[k]) || !source_real(source, words[k], value))
            return false;
        *value *= ANGSTROM_PER_NM;
    }
    Box upright = {.edge = {vectors[0][0], vectors[1][1], vectors[2][2]}};
    if (!(count == 3 ? source_set_box(source, upright) : source_set_vectors(source, vectors)))
        return false;
    source->frame.cell.rounding = 0.5e-5 * ANGSTROM_PER_NM;
    return true;
}

FrameResult gro_read(Source *source) {
    LineResult result = pass_title(source);
    if (result != LINE_READ)
        return frame_result_without_line(result);
    uint32_t promised;
    char last_residue[RESIDUE_SIZE] = {0};
    if (!source_atom_count(source, text_trim(source->lines.line), &promised))
        return FRAME_ERROR;
    while (source->frame.count < promised)
        if (!read_atom(source, promised, last_residue))
            return FRAME_ERROR;
    return frame_result(read_box(source));
}
