/* DCD trajectories of CHARMM, NAMD, LAMMPS and X-PLOR, in either byte order. */
#include "io/formats/dcd.h"
#include "io/formats/pattern.h"

#include <errno.h>

enum { CHUNK_WORDS = 1024 };
/* Other programs call themselves version 24. */
enum { FIRST_CHARMM_WITH_MATRIX = 26 };

static bool read_bytes(Source *source, void *bytes, size_t size) {
    if (fread(bytes, 1, size, source->binary) == size)
        return true;
    if (ferror(source->binary))
        return fail_here(source, "cannot read: %s", strerror(errno));
    return fail_here(source, "the file is cut short: it ends inside %s",
                     source->dcd.atom_count ? "a frame" : "its header");
}

static bool read_words(Source *source, uint32_t *words, size_t count) {
    if (!read_bytes(source, words, count * sizeof *words))
        return false;
    for (size_t k = 0; source->dcd.swapped && k < count; k++)
        words[k] = __builtin_bswap32(words[k]);
    return true;
}

static bool read_marker(Source *source, uint32_t size) {
    uint32_t marker;
    if (!read_words(source, &marker, 1))
        return false;
    return marker == size ||
           fail_here(source, "the file is damaged: a record has %u bytes in place of %u", marker,
                     size);
}

static bool read_control(Source *source) {
    DcdHeader *header = &source->dcd;
    uint32_t start[2], control[DCD_CONTROL_WORDS];
    if (!read_words(source, start, 2))
        return false;
    header->swapped = start[0] == __builtin_bswap32(DCD_CONTROL_SIZE);
    if ((start[0] != DCD_CONTROL_SIZE && !header->swapped) || memcmp(&start[1], "CORD", 4) != 0)
        return fail_here(source, "this is not a DCD file of coordinates with 32-bit records");
    if (!read_words(source, control, DCD_CONTROL_WORDS) || !read_marker(source, DCD_CONTROL_SIZE))
        return false;
    if (control[DCD_FIXED_ATOMS] != 0)
        return fail_here(source, "DCD files with fixed atoms are not supported");
    /* X-PLOR has no version, and its time step is a double that covers the next word. */
    bool charmm = control[DCD_CHARMM_VERSION] != 0;
    header->has_cell = charmm && control[DCD_HAS_CELL] != 0;
    header->has_shape_matrix = control[DCD_CHARMM_VERSION] >= FIRST_CHARMM_WITH_MATRIX;
    header->has_fourth_axis = charmm && control[DCD_HAS_FOURTH_AXIS] == 1;
    header->promised_frames = control[DCD_FRAME_COUNT];
    return true;
}

static bool title_value(char *line, const char *label, uint64_t *value) {
    size_t length = strlen(label);
    return strncmp(line, label, length) == 0 && parse_count(text_trim(line + length), value, NULL);
}

static bool read_title(Source *source) {
    DcdHeader *header = &source->dcd;
    uint32_t start[2]; /* the record's size, and its number of lines */
    if (!read_words(source, start, 2))
        return false;
    if (start[0] % DCD_TITLE_SIZE != 4)
        return fail_here(source, "the file is damaged: its title is not in lines of 80 bytes");
    int values = 0;
    for (uint32_t k = 0; k < start[0] / DCD_TITLE_SIZE; k++) {
        char line[DCD_TITLE_SIZE + 1] = "";
        if (!read_bytes(source, line, DCD_TITLE_SIZE))
            return false;
        values |= title_value(line, DCD_TITLE_FIRST_SWEEP, &header->first_sweep) |
                  title_value(line, DCD_TITLE_SWEEPS_BETWEEN, &header->sweeps_between) << 1 |
                  title_value(line, DCD_TITLE_SPECIES, &header->species_digest) << 2;
    }
    header->is_ours = values == 7;
    return read_marker(source, start[0]);
}

static bool read_header(Source *source) {
    uint32_t count;
    if (!read_control(source) || !read_title(source) || !read_marker(source, 4) ||
        !read_words(source, &count, 1) || !read_marker(source, 4) ||
        !source_check_atom_count(source, count))
        return false;
    source->dcd.atom_count = count;
    return true;
}

static bool is_right_angle(double angle) {
    return fabs(angle) < 1e-6 || fabs(angle - 90) < 1e-4;
}

/* Lengths and angles alternate as a, gamma, b, beta, alpha, c. An angle is in degrees or a cosine.
 * CHARMM itself has the lower half of a symmetric matrix of the vectors in the same places. */
static bool set_cell(Source *source, const double stored[6]) {
    double cell[CELL_NUMBERS] = {stored[0], stored[2], stored[5], stored[4], stored[3], stored[1]};
    double *angle = cell + CELL_ANGLES;
    if (is_right_angle(angle[0]) && is_right_angle(angle[1]) && is_right_angle(angle[2]))
        return source_set_box(source, box_of_edges(cell));
    if (source->dcd.has_shape_matrix)
        return source_set_vectors(source, (double[3][3]){{stored[0], stored[1], stored[3]},
                                                         {stored[1], stored[2], stored[4]},
                                                         {stored[3], stored[4], stored[5]}});
    bool are_cosines = fabs(angle[0]) <= 1 && fabs(angle[1]) <= 1 && fabs(angle[2]) <= 1;
    for (int k = 0; k < 3; k++)
        angle[k] = is_right_angle(angle[k]) ? 90
                   : are_cosines            ? degrees_of_cosine(angle[k])
                                            : angle[k];
    return source_set_cell(source, cell);
}

static bool read_cell(Source *source) {
    int64_t bits[6];
    double cell[6];
    if (!read_marker(source, DCD_CELL_SIZE) || !read_bytes(source, bits, sizeof bits) ||
        !read_marker(source, DCD_CELL_SIZE))
        return false;
    for (int k = 0; k < 6; k++)
        cell[k] = double_from_bits(
            source->dcd.swapped ? (int64_t)__builtin_bswap64((uint64_t)bits[k]) : bits[k]);
    return set_cell(source, cell);
}

/* Atoms are added as the first axis shows them. A fourth axis is dropped. */
static bool read_axis(Source *source, int axis) {
    uint32_t count = source->dcd.atom_count, words[CHUNK_WORDS];
    if (!read_marker(source, 4 * count))
        return false;
    for (uint32_t done = 0; done < count; done += CHUNK_WORDS) {
        uint32_t chunk = count - done < CHUNK_WORDS ? count - done : CHUNK_WORDS;
        if (!read_words(source, words, chunk))
            return false;
        for (uint32_t k = 0; k < chunk && axis < 3; k++) {
            Atom *atom = axis == 0 ? source_add_atom(source) : &source->atoms[done + k];
            if (!atom)
                return false;
            float value;
            memcpy(&value, &words[k], sizeof value);
            atom->xyz[axis] = value;
        }
    }
    return read_marker(source, 4 * count);
}

/* How many atoms each species' molecules have here: all their sites, or else those with mass. */
static bool find_sizes(Source *source, uint32_t sizes[MAX_SPECIES]) {
    const Model *model = source->expected.model;
    const int64_t *counts = source->expected.counts;
    uint64_t whole = 0, shortened = 0;
    for (int s = 0; s < model->species_count; s++) {
        if (counts[s] < 0)
            return fail_here(source,
                             "a DCD file has no names, so the deck must give the count of each "
                             "species, and %s has none",
                             model->species[s].name);
        Pattern pattern;
        bool is_shorter = pattern_without_massless_sites(model, s, &pattern);
        sizes[s] = (uint32_t)(is_shorter ? pattern.listed : model->species[s]).site_count;
        whole += (uint64_t)counts[s] * (uint64_t)model->species[s].site_count;
        shortened += (uint64_t)counts[s] * sizes[s];
    }
    for (int s = 0; whole == source->frame.count && s < model->species_count; s++)
        sizes[s] = (uint32_t)model->species[s].site_count;
    return whole == source->frame.count || shortened == source->frame.count ||
           fail_here(source, "the file has %u atoms, but the deck's counts make %" PRIu64,
                     source->frame.count, whole);
}

/* Any site of the right species will do; the geometry tells which is which. */
static bool name_mixture(Source *source) {
    const FrameExpectations *expected = &source->expected;
    uint32_t sizes[MAX_SPECIES] = {0}, atom = 0, molecule = 0;
    uint64_t digest = 0;
    if (!find_sizes(source, sizes))
        return false;
    for (int in_deck = 0; in_deck < expected->model->species_count; in_deck++) {
        for (int64_t k = 0; k < expected->counts[in_deck]; k++, molecule++) {
            uint8_t species = expected->species ? expected->species[molecule] : (uint8_t)in_deck;
            TypeSet types = types_of_species(&expected->model->species[species]);
            digest = dcd_digest_species(digest, species);
            for (uint32_t end = atom + sizes[species]; atom < end && atom < source->frame.count;
                 atom++) {
                source->atoms[atom].types = types;
                source->atoms[atom].group = molecule;
            }
        }
    }
    if (atom < source->frame.count || (source->dcd.is_ours && digest != source->dcd.species_digest))
        return fail_here(source, "the run that wrote this file had its species in another order "
                                 "than the deck gives; set start to that run's final.xyz");
    return true;
}

static bool read_frame(Source *source) {
    const DcdHeader *header = &source->dcd;
    const Model *model = source->expected.model;
    if (header->has_cell && !read_cell(source))
        return false;
    for (int axis = 0; axis < 3 + header->has_fourth_axis; axis++)
        if (!read_axis(source, axis))
            return false;
    FrameInfo *info = &source->frame.info;
    info->has_sweep = header->is_ours;
    if (header->is_ours)
        info->sweep = header->first_sweep + info->index * header->sweeps_between;
    if (model->species_count > 1)
        return name_mixture(source);
    TypeSet types = types_of_species(&model->species[0]);
    for (uint32_t i = 0; i < source->frame.count; i++)
        source->atoms[i].types = types;
    return true;
}

FrameResult dcd_read(Source *source) {
    if (source->dcd.atom_count == 0 && !read_header(source))
        return FRAME_ERROR;
    int next = getc(source->binary);
    if (next != EOF || ferror(source->binary)) {
        ungetc(next, source->binary);
        return frame_result(read_frame(source));
    }
    /* A count that is too low is only a header that was not brought up to date. */
    uint64_t frames = source->frame.info.index;
    if (frames < source->dcd.promised_frames)
        return frame_result(fail_here(
            source, "the file is cut short: it ends after %" PRIu64 " of the %u frames it counts",
            frames, source->dcd.promised_frames));
    return FRAME_END;
}
