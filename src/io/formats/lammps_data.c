/* LAMMPS data files. Only the box, the atoms and what tells their types apart are read. */
#include "io/formats/lammps.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_FILE_TYPES = 1024, MAX_WORDS = 64, IMAGE_FLAGS = 3 };

typedef struct {
    char label[NAME_SIZE];
    double mass;
} FileType;

typedef enum { IN_HEADER, IN_MASSES, IN_LABELS, AFTER_ATOMS, IN_OTHER } DataSection;

typedef struct {
    Source *source;
    DataSection section;
    uint32_t promised;
    uint64_t bounds_place, vectors_place; /* the box is given in one of these two ways */
    bool has_bounds[3], has_tilt, has_vector[3];
    double bounds[3][2], tilt[3];
    LammpsCell cell;
    FileType types[MAX_FILE_TYPES + 1];
    /* The current line. */
    int count;
    char *words[MAX_WORDS];
    char *comment; /* its first word, or NULL */
} DataFile;

typedef struct {
    char name[10];
    int columns;  /* 0 if the first atom's line says how many */
    int type;     /* its column, from 0; a molecule id comes before a type in column 2 */
    int position; /* the first of its three columns */
} AtomStyle;

static const AtomStyle STYLES[] = {
    {"atomic", 5, 1, 2}, {"full", 7, 2, 4},   {"charge", 6, 1, 3}, {"molecular", 6, 2, 3},
    {"bond", 6, 2, 3},   {"angle", 6, 2, 3},  {"sphere", 7, 1, 4}, {"ellipsoid", 7, 1, 4},
    {"dipole", 9, 1, 3}, {"hybrid", 0, 1, 2},
};

/* Passes over lines that hold only a comment. */
static LineResult next_row(DataFile *file) {
    LineResult result;
    while ((result = source_next_line(file->source)) == LINE_READ) {
        char *comment = file->source->lines.line, *text = strsep(&comment, "#");
        file->comment = comment ? text_next_word(&comment) : NULL;
        file->count = text_split(text, file->words, MAX_WORDS);
        if (file->count > 0)
            break;
    }
    return result;
}

static bool word_is(const DataFile *file, int k, const char *word) {
    return k < file->count && strcasecmp(file->words[k], word) == 0;
}

static bool starts_like_number(const char *word) {
    return strchr("+-.0123456789", *word) != NULL;
}

/* write_data ends its title with "units = <style>". */
static void read_title(Source *source) {
    char *units = strstr(source->lines.line, "units = ");
    char *cursor = units ? units + strlen("units = ") : NULL;
    const char *style = cursor ? text_next_word(&cursor) : NULL;
    if (style)
        lammps_set_units(source, style);
}

static bool read_triple(DataFile *file, const char *keyword, int keyword_words, bool *seen,
                        double values[3]) {
    if (file->count != 3 + keyword_words || *seen)
        return fail_here(file->source, "expected three numbers before '%s', once", keyword);
    *seen = true;
    return source_reals(file->source, file->words, 3, values);
}

static bool read_header_row(DataFile *file) {
    Source *source = file->source;
    if (word_is(file, file->count - 1, "atoms"))
        return file->count == 2 ? source_atom_count(source, file->words[0], &file->promised)
                                : fail_here(source, "expected one number before 'atoms'");
    for (int axis = 0; axis < 3; axis++) {
        const char high[4] = {"xyz"[axis], 'h', 'i', '\0'};
        if (!word_is(file, file->count - 1, high))
            continue;
        if (file->count != 4 || file->has_bounds[axis])
            return fail_here(source, "expected two numbers before '%clo %s', once", *high, high);
        file->has_bounds[axis] = true;
        file->bounds_place = source->lines.number;
        return source_reals(source, file->words, 2, file->bounds[axis]);
    }
    if (word_is(file, file->count - 1, "yz")) {
        file->bounds_place = source->lines.number;
        return read_triple(file, "xy xz yz", 3, &file->has_tilt, file->tilt);
    }
    for (int row = 0; row < 3; row++) {
        const char name[5] = {"abc"[row], 'v', 'e', 'c', '\0'};
        if (!word_is(file, file->count - 1, name))
            continue;
        file->vectors_place = source->lines.number;
        return read_triple(file, name, 1, &file->has_vector[row], file->cell.vectors[row]);
    }
    /* Passing over the tilts would give another box. */
    if (word_is(file, 3, "xy"))
        return fail_here(source, "expected three numbers before 'xy xz yz', once");
    return true;
}

/* A number, or a label that the file has defined. */
static bool find_type(DataFile *file, const char *word, uint64_t *type) {
    if (!starts_like_number(word)) {
        for (*type = 1; *type <= MAX_FILE_TYPES; ++*type)
            if (strcmp(file->types[*type].label, word) == 0)
                return true;
        return fail_here(file->source, "'%.40s' is not in an earlier Atom Type Labels section",
                         word);
    }
    if (!source_count(file->source, word, type))
        return false;
    return (*type >= 1 && *type <= MAX_FILE_TYPES) ||
           fail_here(file->source, "atom type %.40s is not from 1 to %d", word, MAX_FILE_TYPES);
}

static bool read_type_row(DataFile *file) {
    uint64_t number;
    if (!find_type(file, file->words[0], &number))
        return false;
    if (file->count != 2)
        return fail_here(file->source, "expected an atom type and one value");
    FileType *type = &file->types[number];
    bool is_mass = file->section == IN_MASSES;
    /* Many programs name a type in a comment after its mass. */
    const char *label = !is_mass ? file->words[1] : *type->label ? NULL : file->comment;
    if (label)
        snprintf(type->label, sizeof type->label, "%s", label);
    return !is_mass || source_real(file->source, file->words[1], &type->mass);
}

static bool style_named(Source *source, const char *name, AtomStyle *style) {
    for (size_t k = 0; k < sizeof STYLES / sizeof *STYLES; k++) {
        size_t length = strcspn(name, "/"); /* as in full/kk */
        if (length == strlen(STYLES[k].name) && strncasecmp(name, STYLES[k].name, length) == 0) {
            *style = STYLES[k];
            return true;
        }
    }
    return fail_here(source,
                     "atom style '%.40s' is not supported; atomic, full, charge, molecular, bond, "
                     "angle, sphere, ellipsoid, dipole and hybrid are",
                     name);
}

static bool has_columns_of(const DataFile *file, const AtomStyle *style) {
    return file->count == style->columns || file->count == style->columns + IMAGE_FLAGS;
}

/* Reals where a type or image flags would be are the columns of some other style. */
static bool guess_style(DataFile *file, AtomStyle *style) {
    *style = STYLES[has_columns_of(file, &STYLES[0]) ? 0 : 1];
    bool fits = has_columns_of(file, style) && !strchr(file->words[style->type], '.');
    for (int k = style->columns; fits && k < file->count; k++)
        fits = !strchr(file->words[k], '.');
    return fits || fail_here(file->source,
                             "these columns are not those of atom style atomic or full; name the "
                             "style, as in 'Atoms # charge' (id type q x y z) or 'Atoms # "
                             "molecular' (id molecule type x y z)");
}

/* After its position, a hybrid atom has the columns of styles that the file does not name. */
static bool settle_style(DataFile *file, AtomStyle *style) {
    if (!*style->name)
        return guess_style(file, style);
    if (style->columns == 0)
        style->columns = file->count > style->position + 3 ? file->count : style->position + 3;
    return true;
}

/* Until all sections are read, `types` holds the file's own type number. */
static bool read_atom(DataFile *file, const AtomStyle *style) {
    Source *source = file->source;
    if (!has_columns_of(file, style))
        return fail_here(source,
                         "%satom style %s has %d columns, or %d with image flags, but this line "
                         "has %d",
                         source->lines.terminated ? "" : "the file is cut short: ", style->name,
                         style->columns, style->columns + IMAGE_FLAGS, file->count);
    Atom *atom = source_add_atom(source);
    return atom && source_check_not_cut(source, file->words[style->columns - 1]) &&
           source_count(source, file->words[0], &atom->id) &&
           (style->type < 2 || source_count(source, file->words[1], &atom->group)) &&
           find_type(file, file->words[style->type], &atom->types) &&
           source_reals(source, file->words + style->position, 3, atom->xyz);
}

static bool read_atoms(DataFile *file) {
    Source *source = file->source;
    AtomStyle style = {0};
    if (file->promised == 0 || source->frame.count > 0)
        return fail_here(source, "there must be one Atoms section, after a line such as '100 "
                                 "atoms' (the first line is a title, and is not read)");
    if (file->comment && !style_named(source, file->comment, &style))
        return false;
    while (source->frame.count < file->promised) {
        LineResult result = next_row(file);
        if (result == LINE_ERROR)
            return false;
        if (result == LINE_END || !starts_like_number(file->words[0]))
            return fail_here(source, "the Atoms section is cut short: it ends after %u of %u atoms",
                             source->frame.count, file->promised);
        if (!settle_style(file, &style) || !read_atom(file, &style))
            return false;
    }
    file->section = AFTER_ATOMS;
    return true;
}

static bool read_row(DataFile *file) {
    bool is_data = starts_like_number(file->words[0]) ||
                   (file->count > 1 && starts_like_number(file->words[1]));
    if (is_data && file->section == IN_HEADER)
        return read_header_row(file);
    if (is_data && file->section == AFTER_ATOMS)
        return fail_here(file->source, "more lines follow the %u atoms that the header counts",
                         file->promised);
    if (is_data)
        return file->section == IN_OTHER || read_type_row(file);
    if (file->count == 1 && word_is(file, 0, "Atoms"))
        return read_atoms(file);
    if (word_is(file, 0, "Masses"))
        file->section = IN_MASSES;
    else if (word_is(file, 0, "Atom") && word_is(file, 2, "Labels"))
        file->section = IN_LABELS;
    else if (file->section != IN_HEADER || word_is(file, file->count - 1, "Coeffs"))
        file->section = IN_OTHER;
    return true;
}

/* Only sites of molecules, since their geometry then confirms the guess. */
static TypeSet sites_of_mass(const Model *model, double mass) {
    TypeSet types = 0;
    for (int t = 0; t < model->type_count; t++) {
        const SiteType *type = &model->types[t];
        if (model->species[type->species].site_count > 1 && fabs(type->mass - mass) < 0.01 * mass)
            types |= (TypeSet)1 << t;
    }
    return types;
}

static void name_atoms(DataFile *file) {
    Source *source = file->source;
    TypeSet known[MAX_FILE_TYPES + 1] = {0};
    for (uint32_t i = 0; i < source->frame.count; i++) {
        Atom *atom = &source->atoms[i];
        uint64_t number = atom->types;
        const FileType *type = &file->types[number];
        if (!known[number]) {
            char name[NAME_SIZE];
            snprintf(name, sizeof name, "%" PRIu64, number);
            known[number] = names_match(&source->names, name, type->label, NULL);
            if (!known[number])
                known[number] = sites_of_mass(source->expected.model, type->mass);
            if (!known[number]) {
                source_name_atom(source, atom, name, NULL, NULL);
                return;
            }
        }
        atom->types = known[number];
    }
}

static bool settle_box(DataFile *file) {
    Source *source = file->source;
    uint64_t place = file->bounds_place ? file->bounds_place : file->vectors_place;
    if (!place)
        return true;
    if (file->bounds_place && file->vectors_place)
        return fail_in_file(source, place, "the box is given both by bounds and by vectors");
    for (int axis = 0; axis < 3; axis++) {
        if (file->bounds_place && !file->has_bounds[axis])
            return fail_in_file(source, place, "the box lacks its '%clo %chi' line", "xyz"[axis],
                                "xyz"[axis]);
        if (file->vectors_place && !file->has_vector[axis])
            return fail_in_file(source, place, "the box lacks its '%cvec' line", "abc"[axis]);
    }
    return (file->vectors_place ||
            lammps_cell_of_bounds(source, file->bounds, file->tilt, place, &file->cell)) &&
           lammps_set_box(source, &file->cell, place);
}

static bool finish(DataFile *file) {
    Source *source = file->source;
    if (source->frame.count == 0)
        return fail_here(source, "the file is cut short or is not LAMMPS data: it has no Atoms "
                                 "section");
    if (!settle_box(file))
        return false;
    name_atoms(file);
    return lammps_finish_atoms(source, true);
}

FrameResult lammps_data_read(Source *source) {
    LineResult result = source_next_line(source);
    if (result != LINE_READ)
        return frame_result_without_line(result);
    /* Where the line is not the first, the title was blank. */
    source->line_held = source->lines.number > 1;
    if (!source->line_held)
        read_title(source);
    DataFile *file = calloc(1, sizeof *file);
    if (!file)
        return frame_result(fail_memory(&source->error));
    file->source = source;
    do
        result = next_row(file);
    while (result == LINE_READ && read_row(file));
    bool read = result == LINE_END && finish(file);
    free(file);
    return frame_result(read);
}
