/* LAMMPS dump files in text, of style atom or custom. */
#include "io/formats/lammps.h"

#include <strings.h>

typedef struct {
    bool has_count, has_bounds;
    uint32_t count;
    LammpsCell cell;
} Header;

/* Negative where absent. */
typedef struct {
    int count;
    int id, molecule, type, label, position[3];
    bool scaled[3];
} Columns;

static int find_word(char **words, int count, const char *word) {
    for (int k = 0; k < count; k++)
        if (strcasecmp(words[k], word) == 0)
            return k;
    return -1;
}

static bool check_periodic(Source *source, char **flags, int count) {
    for (int k = 0, axis = 0; k < count && axis < 3; k++) {
        if (strlen(flags[k]) != 2 || strspn(flags[k], "pfsmPFSM") != 2)
            continue;
        if (strcasecmp(flags[k], "pp") != 0)
            return fail_not_periodic(source, axis, "BOX BOUNDS pp pp pp");
        axis++;
    }
    return true;
}

/* A line is "low high", with a tilt after it if the box may have one, or a vector and its origin.
 */
static bool read_axis(Source *source, int axis, int width, double values[4]) {
    char *words[5];
    if (!source_require_line(source, "the box's bounds"))
        return false;
    if (text_split(source->lines.line, words, 5) != width)
        return fail_here(source, "expected %d numbers for the box's %c axis", width, "xyz"[axis]);
    return source_reals(source, words, width, values);
}

/* The bounds are those of the upright box that holds the tilted one. */
static bool cell_of_bounding_box(Source *source, double lines[3][4], uint64_t place,
                                 LammpsCell *cell) {
    const double tilt[3] = {lines[0][2], lines[1][2], lines[2][2]};
    double bounds[3][2];
    for (int axis = 0; axis < 3; axis++)
        memcpy(bounds[axis], lines[axis], sizeof bounds[axis]);
    for (int k = 0; k < 3; k++)
        bounds[k == TILT_YZ][tilt[k] > 0] -= tilt[k];
    return lammps_cell_of_bounds(source, bounds, tilt, place, cell);
}

/* An edge is rounded as a high bound less a low one, so that an upright box has the same bits in
 * either form. */
static void cell_of_vectors(double lines[3][4], LammpsCell *cell) {
    for (int axis = 0; axis < 3; axis++) {
        double origin = cell->origin[axis] = lines[axis][3];
        memcpy(cell->vectors[axis], lines[axis], sizeof cell->vectors[axis]);
        cell->vectors[axis][axis] = (origin + lines[axis][axis]) - origin;
    }
}

static bool read_bounds(Source *source, char **words, int count, Header *header) {
    uint64_t place = source->lines.number;
    int width = find_word(words, count, "abc") >= 0  ? 4
                : find_word(words, count, "xy") >= 0 ? 3
                                                     : 2;
    if (!check_periodic(source, words, count))
        return false;
    double lines[3][4] = {{0}};
    for (int axis = 0; axis < 3; axis++)
        if (!read_axis(source, axis, width, lines[axis]))
            return false;
    if (width == 4)
        cell_of_vectors(lines, &header->cell);
    else if (!cell_of_bounding_box(source, lines, place, &header->cell))
        return false;
    header->has_bounds = true;
    return lammps_set_box(source, &header->cell, place);
}

static bool find_columns(Source *source, char **words, int count, Columns *columns) {
    static const char suffixes[][3] = {"", "u", "s", "su"};
    *columns = (Columns){.count = count,
                         .id = find_word(words, count, "id"),
                         .molecule = find_word(words, count, "mol"),
                         .type = find_word(words, count, "type"),
                         .label = find_word(words, count, "typelabel")};
    if (columns->label < 0)
        columns->label = find_word(words, count, "element");
    for (int axis = 0; axis < 3; axis++) {
        columns->position[axis] = -1;
        for (int k = 0; k < 4 && columns->position[axis] < 0; k++) {
            const char name[4] = {"xyz"[axis], suffixes[k][0], suffixes[k][1], '\0'};
            columns->position[axis] = find_word(words, count, name);
            columns->scaled[axis] = suffixes[k][0] == 's';
        }
        if (columns->position[axis] < 0)
            return fail_here(source, "ITEM: ATOMS has no %c column, plain, scaled or unwrapped",
                             "xyz"[axis]);
    }
    const FileBox *cell = &source->frame.cell;
    if ((box_is_tilted(cell->box) || cell->turn.is_needed) &&
        (columns->scaled[0] != columns->scaled[1] || columns->scaled[0] != columns->scaled[2]))
        return fail_here(source, "in a tilted box, all three coordinates must be scaled, or none");
    if (columns->type < 0 && columns->label < 0 && source->expected.model->species_count > 1)
        return fail_here(source, "ITEM: ATOMS has no type or element column to tell species apart");
    return true;
}

static void name_atom(Source *source, Atom *atom, const Columns *columns, char **words) {
    const char *label = columns->label < 0 ? NULL : words[columns->label];
    if (columns->type < 0 && !label)
        atom->types = types_of_species(&source->expected.model->species[0]);
    else
        source_name_atom(source, atom, columns->type < 0 ? "" : words[columns->type], label, NULL);
}

static bool read_atom(Source *source, const Header *header, const Columns *columns) {
    char *words[MAX_COLUMNS];
    if (!source_require_atom_line(source, header->count))
        return false;
    int count = text_split(source->lines.line, words, MAX_COLUMNS);
    if (*words[0] == 'I' && strcmp(words[0], "ITEM:") == 0)
        return fail_here(source, "the frame is cut short: another begins after %u of %u atoms",
                         source->frame.count, header->count);
    if (count != columns->count)
        return fail_here(source, "%sITEM: ATOMS names %d columns, but this line has %d",
                         source->lines.terminated ? "" : "the file is cut short: ", columns->count,
                         count);
    Atom *atom = source_add_atom(source);
    if (!atom || !source_check_not_cut(source, words[count - 1]) ||
        (columns->id >= 0 && !source_count(source, words[columns->id], &atom->id)) ||
        (columns->molecule >= 0 && !source_count(source, words[columns->molecule], &atom->group)))
        return false;
    double given[3], scaled[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!source_real(source, words[columns->position[axis]], &given[axis]))
            return false;
        scaled[axis] = columns->scaled[axis] ? given[axis] : 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        const double(*vectors)[3] = header->cell.vectors;
        const double parts[3] = {vectors[0][axis], vectors[1][axis], vectors[2][axis]};
        atom->xyz[axis] = columns->scaled[axis]
                              ? header->cell.origin[axis] + dot_product(scaled, parts)
                              : given[axis];
    }
    name_atom(source, atom, columns, words);
    return true;
}

/* A start reads only one frame, so too small a count must be noticed here. */
static bool check_frame_ends(Source *source) {
    if (source_next_filled_line(source) != LINE_READ)
        return true;
    source->line_held = true;
    const char *line = text_skip_blanks(source->lines.line);
    return strncasecmp(line, "ITEM:", strnlen(line, 5)) == 0 ||
           fail_here(source, "more lines follow the %u atoms that ITEM: NUMBER OF ATOMS counts",
                     source->frame.count);
}

static bool read_atoms(Source *source, char **names, int count, const Header *header) {
    Columns columns;
    if (!header->has_count || !header->has_bounds)
        return fail_here(source, "ITEM: %s must come before ITEM: ATOMS",
                         header->has_count ? "BOX BOUNDS" : "NUMBER OF ATOMS");
    if (!find_columns(source, names, count, &columns))
        return false;
    while (source->frame.count < header->count)
        if (!read_atom(source, header, &columns))
            return false;
    return check_frame_ends(source) && lammps_finish_atoms(source, columns.id >= 0);
}

/* Any item but the atoms. `words` follow "ITEM:". */
static bool read_item(Source *source, char **words, int count, Header *header) {
    if (strcasecmp(words[0], "BOX") == 0)
        return read_bounds(source, words, count, header);
    bool is_count = count == 3 && find_word(words, count, "ATOMS") == 2;
    bool is_units = strcasecmp(words[0], "UNITS") == 0;
    if (!is_count && !is_units && strncasecmp(words[0], "TIME", 4) != 0)
        return fail_here(source, "'ITEM: %.40s' does not belong in a dump of atoms", words[0]);
    if (!source_require_line(source, "the item's value"))
        return false;
    const char *value = text_trim(source->lines.line);
    if (is_units)
        lammps_set_units(source, value);
    header->has_count |= is_count;
    return !is_count || source_atom_count(source, value, &header->count);
}

FrameResult lammps_dump_read(Source *source) {
    Header header = {0};
    LineResult result = source_next_filled_line(source);
    if (result != LINE_READ)
        return frame_result_without_line(result);
    do {
        char *words[MAX_COLUMNS];
        int count = text_split(source->lines.line, words, MAX_COLUMNS);
        if (!source->lines.terminated)
            return frame_result(fail_here(source, "the file is cut short, before the atoms"));
        if (count < 2 || strcasecmp(words[0], "ITEM:") != 0)
            return frame_result(fail_here(
                source, "expected an ITEM: line of a LAMMPS dump, not '%.40s'", words[0]));
        if (count == MAX_COLUMNS)
            return frame_result(fail_here(source, "a dump may have %d columns", MAX_COLUMNS - 3));
        if (strcasecmp(words[1], "ATOMS") == 0)
            return frame_result(read_atoms(source, words + 2, count - 2, &header));
        if (!read_item(source, words + 1, count - 1, &header))
            return FRAME_ERROR;
    } while (source_require_line(source, "the atoms"));
    return FRAME_ERROR;
}
