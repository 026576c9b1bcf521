#include "io/formats/source.h"

#include <stdlib.h>

void source_locate(Source *source, uint64_t place) {
    if (place == 0)
        error_prefix(&source->error, "%s", source->path);
    else if (!source_has_lines(source))
        error_prefix(&source->error, "%s: atom %" PRIu64, source->path, place - 1);
    else
        error_prefix(&source->error, "%s:%" PRIu64, source->path, place);
}

LineResult source_next_line(Source *source) {
    if (!source->line_held)
        return line_reader_next(&source->lines, &source->error);
    source->line_held = false;
    return LINE_READ;
}

LineResult source_next_filled_line(Source *source) {
    LineResult result;
    do
        result = source_next_line(source);
    while (result == LINE_READ && *text_skip_blanks(source->lines.line) == '\0');
    return result;
}

bool source_require_line(Source *source, const char *expected) {
    LineResult result = source_next_filled_line(source);
    if (result == LINE_END)
        return fail_here(source, "the file is cut short: it ends before %s", expected);
    return result == LINE_READ;
}

bool source_require_atom_line(Source *source, uint32_t promised) {
    LineResult result = source_next_filled_line(source);
    if (result == LINE_END)
        return fail_here(source, "the file is cut short: it ends after %u of %u atoms",
                         source->frame.count, promised);
    return result == LINE_READ;
}

bool source_real(Source *source, char *text, double *value) {
    if (parse_real(text, value, &source->error))
        return true;
    char *fortran_exponent = strpbrk(text, "Dd");
    if (fortran_exponent) {
        *fortran_exponent = 'e';
        if (parse_real(text, value, NULL))
            return true;
    }
    source_locate(source, source->lines.number);
    return false;
}

bool source_reals(Source *source, char **words, int count, double *values) {
    for (int k = 0; k < count; k++)
        if (!source_real(source, words[k], &values[k]))
            return false;
    return true;
}

bool source_count(Source *source, const char *text, uint64_t *value) {
    if (parse_count(text, value, &source->error))
        return true;
    source_locate(source, source->lines.number);
    return false;
}

bool source_check_atom_count(Source *source, uint64_t count) {
    if (count > source->atom_limit)
        return fail_here(source, "%" PRIu64 " atoms are too many: the limit is %d molecules", count,
                         MAX_MOLECULES);
    return count > 0 || source->expected.may_be_empty ||
           fail_here(source, "the frame has no atoms");
}

bool source_atom_count(Source *source, const char *text, uint32_t *count) {
    uint64_t claimed;
    if (!parse_count(text, &claimed, &source->error)) {
        error_prefix(&source->error, "expected the number of atoms");
        source_locate(source, source->lines.number);
        return false;
    }
    *count = (uint32_t)claimed;
    return source_check_atom_count(source, claimed);
}

/* A last line without an ending is common and harmless, unless its last number stops short of the
 * decimals that all the others have. */
bool source_check_not_cut(Source *source, const char *last_word) {
    enum { MACHINE_DECIMALS = 4 }; /* fewer may well have been typed */
    DecimalsSeen *seen = &source->frame.decimals_seen;
    if (seen->uneven)
        return true;
    const char *point = strchr(last_word, '.');
    size_t decimals = point ? strlen(point + 1) : 0;
    if (!source->lines.terminated && seen->numbers >= 2 && seen->decimals >= MACHINE_DECIMALS &&
        decimals < seen->decimals)
        return fail_here(source, "the file is cut short, inside the number '%.40s'", last_word);
    seen->uneven = seen->numbers++ > 0 && decimals != seen->decimals;
    seen->decimals = decimals;
    return true;
}

char *fixed_field(const char *line, size_t length, size_t start, size_t width, char *field) {
    size_t end = start + width < length ? start + width : length, size = 0;
    while (start < end && line[start] == ' ')
        start++;
    while (start < end && line[end - 1] == ' ')
        end--;
    while (start < end)
        field[size++] = line[start++];
    field[size] = '\0';
    return field;
}

bool source_fixed_reals(Source *source, size_t start, size_t width, const char *layout,
                        double values[3]) {
    if (strlen(source->lines.line) < start + 3 * width)
        return fail_here(source, "the line is cut short or out of its columns: %s", layout);
    for (size_t k = 0; k < 3; k++) {
        char *field = source->lines.line + start + k * width, *end = field + width;
        while (field < end && *field == ' ')
            field++;
        while (field < end && end[-1] == ' ')
            end--;
        char following = *end;
        Error cause;
        *end = '\0';
        bool parsed = parse_real(field, &values[k], &cause);
        *end = following;
        if (!parsed)
            return fail_here(source, "%s; %s", cause.message, layout);
    }
    return true;
}

/* Room follows what the file has shown, never what its header claims. */
static void *make_room(Source *source, void *items, uint32_t *capacity, uint32_t count,
                       size_t size) {
    if (count <= *capacity)
        return items;
    uint32_t larger = count + count / 2 + 256;
    void *grown = realloc(items, larger * size);
    if (grown)
        *capacity = larger;
    else
        (void)fail_memory(&source->error);
    return grown;
}

Atom *source_add_atom(Source *source) {
    uint32_t count = source->frame.count + 1;
    if (!source_check_atom_count(source, count))
        return NULL;
    Atom *atoms = make_room(source, source->atoms, &source->capacity, count, sizeof *atoms);
    if (!atoms)
        return NULL;
    source->atoms = atoms;
    source->frame.count = count;
    atoms[count - 1] = (Atom){.place = source_has_lines(source) ? source->lines.number : count};
    return &atoms[count - 1];
}

StoredPose *source_add_pose(Source *source) {
    uint32_t count = source->frame.count;
    StoredPose *poses =
        make_room(source, source->poses, &source->pose_capacity, count, sizeof *poses);
    if (!poses)
        return NULL;
    source->poses = poses;
    source->frame.has_poses = true;
    return &poses[count - 1];
}

void source_name_atom(Source *source, Atom *atom, const char *name, const char *second_name,
                      const char *residue) {
    AtomFrame *frame = &source->frame;
    atom->types = names_match(&source->names, name, second_name, residue);
    if (atom->types || frame->unknown_place)
        return;
    frame->unknown_place = atom->place;
    snprintf(frame->unknown_name, sizeof frame->unknown_name, "%s",
             *name || !second_name ? name : second_name);
}

void source_group_by_key(Source *source, const char *key, char *last_key, size_t size) {
    Atom *atom = &source->atoms[source->frame.count - 1];
    if (source->frame.count > 1)
        atom->group = atom[-1].group + (memcmp(key, last_key, size) != 0);
    memcpy(last_key, key, size);
}

static bool all_zero(const double values[3]) {
    return values[0] == 0 && values[1] == 0 && values[2] == 0;
}

bool source_set_box(Source *source, Box box) {
    if (all_zero(box.edge))
        return true;
    if (!box_check_shape(box, &source->error)) {
        source_locate(source, source->lines.number);
        return false;
    }
    source->frame.cell = (FileBox){.given = true, .box = box, .place = source->lines.number};
    return true;
}

bool source_set_vectors(Source *source, double vectors[3][3]) {
    if (all_zero(vectors[0]) && all_zero(vectors[1]) && all_zero(vectors[2]))
        return true;
    Box box;
    CellTurn turn;
    if (!box_of_vectors((const double(*)[3])vectors, &box, &turn, &source->error)) {
        source_locate(source, source->lines.number);
        return false;
    }
    if (!source_set_box(source, box))
        return false;
    source->frame.cell.turn = turn;
    return true;
}

bool source_set_cell(Source *source, const double cell[CELL_NUMBERS]) {
    const double *angle = cell + CELL_ANGLES;
    if (all_zero(cell))
        return true;
    if (!source_set_box(source, box_of_edges(cell)))
        return false;
    if (!cell_is_possible(cell))
        return fail_here(source,
                         "the cell is flat or impossible: angles of %g, %g and %g degrees enclose "
                         "no volume",
                         angle[0], angle[1], angle[2]);
    return source_set_box(source, box_of_cell(cell));
}
