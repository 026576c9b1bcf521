/* A resolved deck: every setting of one state, with its defaults filled in. io/deck.h makes them.
 */
#ifndef PAIRMC_MODEL_DECK_H
#define PAIRMC_MODEL_DECK_H

#include "base/error.h"
#include "model/adsorbent.h"
#include "model/cell.h"
#include "model/energy_unit.h"
#include "model/ewald_choice.h"
#include "model/observe.h"

#include <limits.h>

enum { MAX_REPLICAS = 1 << 16, MAX_STATES = 1 << 16, STATE_NAME_SIZE = 96, DOUBT_SIZE = 128 };

typedef enum { START_FCC, START_RANDOM, START_SLAB, START_FILE } StartKind;
/* Sweeps that a run may add to clear overlaps. */
enum { MAX_EXTRA_SWEEPS = 1000 };

typedef enum { TRAJECTORY_NONE, TRAJECTORY_XYZ, TRAJECTORY_DCD } TrajectoryFormat;

typedef struct {
    bool has_temperature; /* false only where the use does not need [run] */
    double temperature;
    bool has_pressure; /* NPT */
    double pressure;   /* as in the deck: bar in real units */
    int volume_moves;  /* after each sweep; 0 unless a box may change */
    VolumeAxes volume_axes;
    uint64_t equilibration, production;
    /* As given; else a start file's; else drawn when the deck was read, and `seed_drawn` is set. */
    uint64_t seed;
    bool seed_drawn;
    uint32_t stream; /* chain k draws from (stream << 16) + k; scan state s has stream + s */
    int replicas;
    double step, rotation_step, volume_step; /* each 0 to have it tuned */
    bool is_walk_persistent;
    /* A species' own step, in place of `step`; it then has its own rotation step too. */
    struct {
        bool is_own;
        double length; /* 0 to have it tuned */
    } species_step[MAX_SPECIES];
    double precision;          /* the relative error at which production may end; 0 for none */
    double acceptance;         /* what tuning aims at */
    char generator[NAME_SIZE]; /* empty for the chain's own stream */
} RunSettings;

typedef struct {
    size_t state_count; /* 0 without [scan]. Temperature varies fastest. */
    size_t state;       /* the number of this one */
    int temperature_count;
    bool tempering; /* then temperatures rise, and each temperature_count states are a ladder */
    uint64_t exchange_every;
    /* What [scan] sets this state to, in the deck's units: the temperature first, if listed. */
    int axis_count;
    struct {
        char key[24];
        double value;
    } axes[2];
} ScanSettings;

/* Of the real fluid, in the deck's units: K and bar in real ones. All 0 if unknown. */
typedef struct {
    double temperature, pressure, acentric_factor;
} CriticalConstants;

typedef enum { GAS_IDEAL, GAS_PENG_ROBINSON } GasLaw;

/* The reservoir, if the deck describes it as a gas. */
typedef struct {
    double pressure; /* as in the deck: bar in real units; 0 for none */
    GasLaw law;
    bool is_ideal_by_default; /* for want of critical constants */
    double mole_fraction[MAX_SPECIES];
} Gas;

/* Walkers in windows cover the counts from `lowest` to `highest` of the one open species. */
typedef struct {
    bool is_on;
    bool has_activity; /* otherwise Deck.ln_activity is only a guess to start tuning from */
    uint32_t lowest, highest;
    uint32_t window_steps; /* the most that a window has */
} FlatHistogram;

/* The second box of a Gibbs ensemble, at the start. Deck.box and Deck.counts are the first's. */
typedef struct {
    bool is_on;
    Box box;
    uint32_t counts[MAX_SPECIES];
    char start_path[PATH_MAX]; /* absolute; empty if it is built */
} SecondBox;

/* It is large, so keep it on the heap. A copy shares the adsorbent. */
typedef struct {
    Model model;
    Adsorbent *adsorbent; /* NULL for none */
    bool has_box;         /* always, for a run or a start */
    Box box;
    double cell[CELL_NUMBERS];           /* what gives exactly that box; all 0 if a file did */
    int64_t counts[MAX_SPECIES];         /* negative where only frames will say */
    double molecule_volume[MAX_SPECIES]; /* that a density gives each molecule; else 0 */
    CriticalConstants critical[MAX_SPECIES];
    StartKind start;
    char start_path[PATH_MAX]; /* absolute */
    double slab_density;       /* the slab lies across the longest edge (z on a tie) */
    uint64_t first_sweep;      /* a start file's sweep number, else 0 */
    double fit_tolerance;      /* share of a molecule's radius that fitting may move a site */
    RunSettings run;
    Reshaping reshaping;
    IdealGas ideal[MAX_FLEXIBLE_SPECIES]; /* of species that come from a reservoir, or are inserted
                                             as tests */
    Transfers transfers;
    double ln_activity[MAX_SPECIES]; /* of the species that come from a reservoir */
    Gas gas;
    FlatHistogram flat;
    SecondBox gibbs;
    uint64_t sample_every;
    Observe observe;
    TrajectoryFormat trajectory;
    uint64_t trajectory_every;
    double checkpoint_seconds;
    EnergyUnit energy_unit;
    /* The first that seems to be in another unit, as in "0.238 in [species Ar]"; else empty. */
    char doubted_epsilon[DOUBT_SIZE], doubted_sigma[DOUBT_SIZE];
    ScanSettings scan;
    char
        state_name[STATE_NAME_SIZE]; /* a scan state's folder, such as T0.85_rho0.776; else empty */
} Deck;

/* NULL will do. */
void deck_free(Deck *deck);

/* Of the species that have a count. */
uint64_t deck_molecule_count(const Deck *deck);

/* A replica is this many chains: one, the two boxes of a Gibbs ensemble, or the windows of a flat
 * histogram. Chain number replica * parts + part is below MAX_REPLICAS. */
int deck_part_count(const Deck *deck);

/* The walls of a part, for the count of all molecules; none without a flat histogram. Windows rise,
 * and neighbours share their end count. */
Window deck_window(const Deck *deck, int part);

/* Files give the starts of this many parts, beginning with the first. The others are built. */
enum { MAX_START_FILES = 2 };
int deck_start_file_count(const Deck *deck);

/* What a part starts with. */
Box deck_start_box(const Deck *deck, int part);
void deck_start_counts(const Deck *deck, int part, uint32_t counts[MAX_SPECIES]);

/* What a box is likely to hold. For a reservoir that is the ideal gas, up to a dense liquid. */
uint32_t deck_likely_count(const Deck *deck, int species);

/* The Ewald sum of a part. */
EwaldChoice deck_ewald(const Deck *deck, int part);
uint32_t deck_most_waves(const Deck *deck); /* of any part */
/* Whether the sum of each part is within a chain's limits. */
bool deck_ewald_fits_chain(const Deck *deck, Error *error);

/* The first species that is transferred, which is a flat histogram's only one; -1 for none. */
int deck_first_open_species(const Deck *deck);

/* The molecules that are never transferred. */
uint32_t deck_closed_count(const Deck *deck);

/* Of a framework and the ions that balance it, in g/mol. */
double deck_adsorbent_mass(const Deck *deck);
/* In mol/kg; 0 without a framework. */
double deck_loading_of_a_molecule(const Deck *deck);

/* The lengths that must fit in half the box. A molecule's is its diameter. */
typedef enum {
    RADIUS_CUTOFF,
    RADIUS_NEIGHBOR,
    RADIUS_OVERLAP,
    RADIUS_RDF,
    RADIUS_MOLECULE,
    RADIUS_KINDS
} RadiusKind;

typedef struct {
    RadiusKind kind;
    double length;
} DeckRadius;

DeckRadius deck_longest_radius(const Deck *deck);

/* Twice the longest radius in use: the shortest width that the box may have. */
double deck_shortest_width(const Deck *deck);

#endif
