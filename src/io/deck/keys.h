/* The one table of deck keys. It drives parsing, --set, the written deck and docs/deck.md. */
#ifndef PAIRMC_IO_DECK_KEYS_H
#define PAIRMC_IO_DECK_KEYS_H

#include "io/deck.h"
#include "io/deck/measures.h"

/* No number in a deck lies outside these, apart from 0, so their powers stay finite. */
#define SMALLEST_NUMBER 1e-30
#define LARGEST_NUMBER 1e30

enum { MAX_LN_ACTIVITY = 200, MAX_TYPE_LINES = 16, MAX_TERM_LINES = 32 };

typedef enum {
    SECTION_SYSTEM,
    SECTION_SPECIES,
    SECTION_PAIR,
    SECTION_ATOM,
    SECTION_FRAMEWORK,
    SECTION_WALL,
    SECTION_POTENTIAL,
    SECTION_RUN,
    SECTION_FLAT,
    SECTION_GIBBS,
    SECTION_OBSERVE,
    SECTION_OUTPUT,
    SECTION_SCAN,
    SECTION_KINDS
} SectionKind;

/* In the order in which they are written. */
typedef enum {
    KEY_UNITS,
    KEY_BOX,
    KEY_CELL,
    KEY_DENSITY,
    KEY_MASS_DENSITY,
    KEY_START,
    KEY_SLAB_DENSITY,
    KEY_FIT_TOLERANCE,

    KEY_COUNT,
    KEY_MODEL,
    KEY_SIGMA,
    KEY_EPSILON,
    KEY_CHARGE,
    KEY_FIRST_SITE,
    KEY_LAST_SITE = KEY_FIRST_SITE + MAX_SITES - 1,
    KEY_STRUCTURE,
    KEY_FIRST_TYPE,
    KEY_LAST_TYPE = KEY_FIRST_TYPE + MAX_TYPE_LINES - 1,
    KEY_FIRST_BOND,
    KEY_LAST_BOND = KEY_FIRST_BOND + MAX_TYPE_LINES - 1,
    KEY_FIRST_BEND,
    KEY_LAST_BEND = KEY_FIRST_BEND + MAX_TERM_LINES - 1,
    KEY_FIRST_TORSION,
    KEY_LAST_TORSION = KEY_FIRST_TORSION + MAX_TERM_LINES - 1,
    KEY_EXCLUDE,
    KEY_SCALE14,
    KEY_SCALE14_COULOMB,
    KEY_MOLECULE,
    KEY_COEFFICIENTS,
    KEY_FIXED_BONDS,
    KEY_RIGID,
    KEY_REPULSION,
    KEY_ATTRACTION,
    KEY_WELL_WIDTH,
    KEY_MASS,
    KEY_NAMES,
    KEY_SPECIES_STEP,
    KEY_SPECIES_WIDOM,
    KEY_CRITICAL_TEMPERATURE,
    KEY_CRITICAL_PRESSURE,
    KEY_ACENTRIC_FACTOR,
    KEY_LN_ACTIVITY,
    KEY_FUGACITY,
    KEY_MOLE_FRACTION,

    KEY_PAIR_SIGMA,
    KEY_PAIR_EPSILON,
    KEY_PAIR_CUTOFF,
    KEY_PAIR_REPULSION,
    KEY_PAIR_ATTRACTION,
    KEY_PAIR_WELL_WIDTH,
    KEY_TABLE,
    KEY_TABLE_NAME,
    KEY_TABLE_UNIT,

    KEY_ATOM_SIGMA,
    KEY_ATOM_EPSILON,
    KEY_ATOM_CHARGE,

    KEY_FRAMEWORK_FILE,
    KEY_FRAMEWORK_CELLS,
    KEY_FORCEFIELD,
    KEY_FRAMEWORK_CHARGES,
    KEY_BLOCK_POCKETS,

    KEY_WALL_FORM,
    KEY_WALL_AXIS,
    KEY_WALL_SIGMA,
    KEY_WALL_EPSILON,
    KEY_WALL_DENSITY,
    KEY_WALL_SPACING,

    KEY_FORM,
    KEY_CUTOFF,
    KEY_TRUNCATION,
    KEY_MIXING,
    KEY_NEIGHBOR_RADIUS,
    KEY_OVERLAP_RADIUS,
    KEY_ELECTROSTATICS,
    KEY_ALPHA,
    KEY_EWALD_ACCURACY,
    KEY_EWALD_N2,

    KEY_TEMPERATURE,
    KEY_PRESSURE,
    KEY_GAS_PRESSURE,
    KEY_GAS,
    KEY_EQUILIBRATION,
    KEY_PRODUCTION,
    KEY_PRECISION,
    KEY_SEED,
    KEY_STREAM,
    KEY_REPLICAS,
    KEY_ACCEPTANCE,
    KEY_STEP,
    KEY_ROTATION_STEP,
    KEY_WALK,
    KEY_VOLUME_STEP,
    KEY_VOLUME_MOVES,
    KEY_VOLUME_AXES,
    KEY_TRANSFER_SWEEPS,
    KEY_RESHAPE,
    KEY_REGROW_EVERY,
    KEY_GROWTH_TRIALS,
    KEY_GENERATOR,

    KEY_FLAT_COUNTS,
    KEY_FLAT_WINDOW,

    KEY_GIBBS_START,
    KEY_GIBBS_FRACTION,
    KEY_GIBBS_BOX,
    KEY_GIBBS_CELL,
    KEY_GIBBS_DENSITY,
    KEY_GIBBS_MASS_DENSITY,

    KEY_SAMPLE_EVERY,
    KEY_RDF,
    KEY_RDF_RANGE,
    KEY_RDF_BINS,
    KEY_NEIGHBORS,
    KEY_PROFILE,
    KEY_PROFILE_BINS,
    KEY_RECENTER,
    KEY_GRID,
    KEY_WIDOM,

    KEY_TRAJECTORY,
    KEY_TRAJECTORY_EVERY,
    KEY_CHECKPOINT_SECONDS,
    KEY_ENERGY_UNIT,

    KEY_SCAN_TEMPERATURE,
    KEY_SCAN_DENSITY,
    KEY_SCAN_MASS_DENSITY,
    KEY_SCAN_PRESSURE,
    KEY_SCAN_LN_ACTIVITY,
    KEY_SCAN_FUGACITY,
    KEY_SCAN_GAS_PRESSURE,
    KEY_SCAN_FRAMEWORK,
    KEY_TEMPERING,
    KEY_EXCHANGE_EVERY,

    KEY_TOTAL
} KeyId;

/* In [system] and in [gibbs], `box` is followed by the other ways to give a box. */
enum { SIZE_BOX, SIZE_CELL, SIZE_DENSITY, SIZE_MASS_DENSITY, SIZE_KEYS };

typedef enum {
    TYPE_NUMBER,
    TYPE_NUMBER_OR_AUTO, /* where "auto" is not the default */
    TYPE_COUNT,
    TYPE_SWITCH,
    TYPE_CHOICE,
    TYPE_EDGES, /* one or three numbers */
    TYPE_CELL,  /* three lengths and three angles */
    TYPE_GRID,  /* one or three counts */
    TYPE_RANGE, /* two counts, rising */
    TYPE_LIST,  /* of different numbers */
    TYPE_START, /* a choice, or a path */
    TYPE_PATH,
    TYPE_PATTERNS, /* for paths */
    TYPE_NAMES,
    TYPE_SITE,
    TYPE_TERM,  /* so many `words`, and then numbers */
    TYPE_MODEL, /* a built-in molecule */
    TYPE_GENERATOR
} ValueType;

typedef struct {
    SectionKind section;
    const char *name;
    ValueType type;
    double low, high; /* inclusive */
    /* Of its numbers, and of those after the first if they differ. A cell's angles and a site's
     * fields follow from the type. */
    MeasureKind measure, later_measure;
    int words;
    const char *const *choices; /* ends with NULL */
    const char *fallback;       /* the default; "auto" if it follows from other settings */
    KeyId serves;               /* the key without which this one does nothing; 0 for none */
    KeyId lists;                /* in [scan], the key that it gives several values */
    const char *symbol;         /* and what stands for that in a state's name */
    const char *help;
} Key;

static inline bool key_holds_paths(const Key *key) {
    return key->type == TYPE_START || key->type == TYPE_PATH || key->type == TYPE_PATTERNS;
}

extern const Key deck_keys[KEY_TOTAL];
extern const char *const section_names[SECTION_KINDS + 1];

/* Each ignores letter case, and on failure names a near miss, or else the valid words. */
bool find_section_kind(const char *name, SectionKind *kind, Error *error);
bool find_key(SectionKind section, const char *name, KeyId *key, Error *error);
bool find_choice(const char *const *choices, const char *word, uint64_t *index, Error *error);

#endif
