/* What the readers of all formats share: an open file, and the atoms of its current frame. */
#ifndef PAIRMC_IO_FORMATS_SOURCE_H
#define PAIRMC_IO_FORMATS_SOURCE_H

#include "io/formats/names.h"
#include "io/frame.h"
#include "io/text.h"
#include "model/cell.h"
#include "model/cell_vectors.h"
#include "model/fit.h"

#include <inttypes.h>

enum { MAX_COLUMNS = 256 };

typedef struct {
    double xyz[3];
    TypeSet types;  /* that its name allows */
    uint64_t place; /* its line; without lines, its number from 1 */
    union {
        uint64_t id;   /* in LAMMPS files */
        char gomc_box; /* in PDB files: the first digit of the occupancy */
    };
    uint64_t group; /* a molecule or residue id; a molecule never spans two */
} Atom;

typedef struct {
    bool given;
    Box box;
    CellTurn turn;
    double rounding, angle_rounding; /* where the format has fixed decimals; the last in degrees */
    uint64_t place;
} FileBox;

/* Follows the decimals of each line's last number, to notice a file that is cut inside one. */
typedef struct {
    size_t decimals;
    uint32_t numbers;
    bool uneven;
} DecimalsSeen;

typedef struct {
    uint32_t count;
    FileBox cell;
    bool has_poses;
    FrameInfo info;
    DecimalsSeen decimals_seen;
    /* The first one. It is reported only once the cell has passed, which is the graver matter. */
    char unknown_name[2 * NAME_SIZE];
    uint64_t unknown_place;
} AtomFrame;

typedef struct {
    bool swapped, has_cell, has_shape_matrix, has_fourth_axis;
    uint32_t atom_count, promised_frames;
    bool is_ours;
    uint64_t first_sweep, sweeps_between, species_digest;
} DcdHeader;

typedef struct {
    const char *path;
    FrameExpectations expected;
    uint32_t atom_limit;
    NameMatcher names;
    Error error;

    LineReader lines; /* of a text format */
    bool line_held;
    FILE *binary; /* or else */

    AtomFrame frame; /* zeroed before each frame, apart from its index */
    Atom *atoms;
    StoredPose *poses; /* one for each atom, if the frame has them */
    uint32_t capacity, pose_capacity;

    /* What a format says once, for later frames too. */
    FileBox pdb_cell;
    bool pdb_closes_frames, pdb_from_gomc;
    double lammps_length_unit;
    DcdHeader dcd;
} Source;

/* Each fills `frame` and `atoms`, or sets `error`. */
FrameResult xyz_read(Source *source);
FrameResult pdb_read(Source *source);
FrameResult gro_read(Source *source);
FrameResult lammps_data_read(Source *source);
FrameResult lammps_dump_read(Source *source);
FrameResult dcd_read(Source *source);

static inline bool source_has_lines(const Source *source) {
    return source->lines.stream != NULL;
}

static inline FrameResult frame_result(bool read) {
    return read ? FRAME_READ : FRAME_ERROR;
}

/* Where no frame has begun. */
static inline FrameResult frame_result_without_line(LineResult result) {
    return result == LINE_END ? FRAME_END : FRAME_ERROR;
}

/* ---- Errors. All are false. ---- */

/* Puts the file and an atom's `place` before the message; 0 is the file as a whole. */
void source_locate(Source *source, uint64_t place);
#define fail_in_file(source, place, ...)                                                           \
    (error_set(&(source)->error, PAIRMC_BAD_INPUT, __VA_ARGS__), source_locate(source, place),     \
     false)
#define fail_here(source, ...) fail_in_file(source, (source)->lines.number, __VA_ARGS__)
#define fail_not_periodic(source, axis, remedy)                                                    \
    fail_here(source, "the cell is not periodic along %c; all three axes must be, as in %s",       \
              "xyz"[axis], remedy)

/* ---- Lines and numbers ---- */

/* Each leaves the line in `lines.line`. After `line_held` is set, that line comes once more. */
LineResult source_next_line(Source *source);
LineResult source_next_filled_line(Source *source); /* passes over blank ones */
/* The end of the file is an error, which names what was `expected`. */
bool source_require_line(Source *source, const char *expected);
bool source_require_atom_line(Source *source, uint32_t promised);

bool source_real(Source *source, char *text, double *value); /* also with Fortran's 1.5D+00 */
bool source_reals(Source *source, char **words, int count, double *values);
bool source_count(Source *source, const char *text, uint64_t *value);
/* Refuses a number that is beyond the limits. Nothing is allocated on its word. */
bool source_check_atom_count(Source *source, uint64_t count);
bool source_atom_count(Source *source, const char *text, uint32_t *count);

/* Call it with the last word of each line of a table. */
bool source_check_not_cut(Source *source, const char *last_word);

/* Copies `width` columns from `start`, or as many as the line has, and returns them trimmed. */
char *fixed_field(const char *line, size_t length, size_t start, size_t width, char *field);
/* Three numbers of `width` columns each. `layout` says where they belong, for the message. */
bool source_fixed_reals(Source *source, size_t start, size_t width, const char *layout,
                        double values[3]);

/* ---- Atoms and cells ---- */

/* A zeroed atom on the current line, or NULL. It lasts until the next is added. */
Atom *source_add_atom(Source *source);
/* The pose of the atom added last, or NULL. */
StoredPose *source_add_pose(Source *source);
/* Arguments as for names_match. */
void source_name_atom(Source *source, Atom *atom, const char *name, const char *second_name,
                      const char *residue);
/* Continues the last atom's group if `key`, of `size` bytes, is still `last_key`. */
void source_group_by_key(Source *source, const char *key, char *last_key, size_t size);

/* In each of these, lengths that are all 0 mean that the file has no box. */
bool source_set_box(Source *source, Box box);
bool source_set_vectors(Source *source, double vectors[3][3]);
bool source_set_cell(Source *source, const double cell[CELL_NUMBERS]);

#endif
