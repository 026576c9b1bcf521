#include "io/deck/keys.h"

#define POSITIVE .low = SMALLEST_NUMBER, .high = LARGEST_NUMBER
#define FROM_ZERO .low = 0, .high = LARGEST_NUMBER
#define RANGE(from, to) .low = (from), .high = (to)
#define LN_ACTIVITY RANGE(-MAX_LN_ACTIVITY, MAX_LN_ACTIVITY)
#define LISTS(key, called) .lists = (key), .symbol = (called)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(id, in, called, of_type, ...)                                                          \
    [id] = {.section = SECTION_##in, .name = called, .type = TYPE_##of_type, __VA_ARGS__}
/* The later ones of a numbered key, such as site2. */
#define LATER(n, first, called, ...)                                                               \
    KEY((first) + (n)-1, SPECIES, called #n, __VA_ARGS__, .help = "")
#define THREE(a, b, c, ...) LATER(a, __VA_ARGS__), LATER(b, __VA_ARGS__), LATER(c, __VA_ARGS__)
#define UP_TO_16(...)                                                                              \
    THREE(2, 3, 4, __VA_ARGS__), THREE(5, 6, 7, __VA_ARGS__), THREE(8, 9, 10, __VA_ARGS__),        \
        THREE(11, 12, 13, __VA_ARGS__), THREE(14, 15, 16, __VA_ARGS__)
#define UP_TO_32(...)                                                                              \
    UP_TO_16(__VA_ARGS__), THREE(17, 18, 19, __VA_ARGS__), THREE(20, 21, 22, __VA_ARGS__),         \
        THREE(23, 24, 25, __VA_ARGS__), THREE(26, 27, 28, __VA_ARGS__),                            \
        THREE(29, 30, 31, __VA_ARGS__), LATER(32, __VA_ARGS__)
#define IS(what) .measure = MEASURE_##what
#define BOND_LINE .words = 2, IS(LENGTH), .later_measure = MEASURE_BOND_STIFFNESS
#define BEND_LINE .words = 3, IS(DEGREES), .later_measure = MEASURE_BEND_STIFFNESS
#define TORSION_LINE .words = 5, IS(ENERGY)
#define EXPONENT RANGE(3.1, 64)
#define WELL_WIDTH RANGE(1.05, 10)

const char *const section_names[SECTION_KINDS + 1] = {
    "system", "species",        "pair",  "atom",    "framework", "wall", "potential",
    "run",    "flat_histogram", "gibbs", "observe", "output",    "scan", NULL};

/* Choices are in the order of the enumerations that they fill. */
const Key deck_keys[KEY_TOTAL] = {
    KEY(KEY_UNITS, SYSTEM, "units", CHOICE, CHOICES("reduced", "real"), .fallback = "reduced",
        .help = "See [Units](#units)"),
    KEY(KEY_BOX, SYSTEM, "box", EDGES, IS(LENGTH), POSITIVE, .help = "Edges of the periodic box"),
    KEY(KEY_CELL, SYSTEM, "cell", CELL, IS(LENGTH), POSITIVE,
        .help = "Edges and angles of a [tilted cell](#cells), in place of `box`"),
    KEY(KEY_DENSITY, SYSTEM, "density", NUMBER, IS(DENSITY), POSITIVE,
        .help = "Molecules per volume, in place of `box`; gives a cube"),
    KEY(KEY_MASS_DENSITY, SYSTEM, "mass_density", NUMBER, IS(MASS_DENSITY), POSITIVE,
        .help = "The same in g/cm3; needs real units and masses"),
    KEY(KEY_START, SYSTEM, "start", START, CHOICES("fcc", "random", "slab"), .fallback = "fcc",
        .help = "See [Starts](#starts)"),
    KEY(KEY_SLAB_DENSITY, SYSTEM, "slab_density", NUMBER, IS(DENSITY), POSITIVE,
        .serves = KEY_START,
        .help = "Molecules per volume inside the starting slab; required for `slab`"),
    KEY(KEY_FIT_TOLERANCE, SYSTEM, "fit_tolerance", NUMBER, RANGE(1e-6, 1), .fallback = "0.03",
        .help = "The share of a molecule's radius by which [fitting](files.md#fitting) a file may "
                "move a site"),

    KEY(KEY_COUNT, SPECIES, "count", COUNT, RANGE(0, MAX_MOLECULES),
        .help = "Molecules; required unless a file gives them. An [open species](#open-species) "
                "starts with them, 0 by default"),
    KEY(KEY_MODEL, SPECIES, "model", MODEL,
        .help = "A [built-in molecule](molecules.md#built-in-molecules), in place of `sigma`, "
                "`epsilon` and "
                "`charge`"),
    KEY(KEY_SIGMA, SPECIES, "sigma", NUMBER, IS(LENGTH), FROM_ZERO,
        .help = "Diameter; required unless `epsilon` is 0, or tables take its place"),
    KEY(KEY_EPSILON, SPECIES, "epsilon", NUMBER, IS(ENERGY), FROM_ZERO,
        .help = "Well depth; required for a one-site species, but for hard spheres and tables"),
    KEY(KEY_CHARGE, SPECIES, "charge", NUMBER, IS(CHARGE), RANGE(-LARGEST_NUMBER, LARGEST_NUMBER),
        .help = "Charge of a one-site species"),
    KEY(KEY_FIRST_SITE, SPECIES, "site1", SITE,
        .help = "With `site2` up to `site32`, a [rigid molecule](molecules.md#rigid-molecules)"),
    UP_TO_32(KEY_FIRST_SITE, "site", SITE),
    KEY(KEY_STRUCTURE, SPECIES, "structure", NAMES,
        .help = "The sites of a [flexible molecule](molecules.md#flexible-molecules), in the order "
                "of its bonds, with branches in brackets"),
    KEY(KEY_FIRST_TYPE, SPECIES, "type1", TERM, .words = 1,
        .help = "Up to `type16`: a kind of site in `structure`"),
    UP_TO_16(KEY_FIRST_TYPE, "type", TERM, .words = 1),
    KEY(KEY_FIRST_BOND, SPECIES, "bond1", TERM, BOND_LINE,
        .help = "Up to `bond16`: two types, a length, and a stiffness unless it is fixed"),
    UP_TO_16(KEY_FIRST_BOND, "bond", TERM, BOND_LINE),
    KEY(KEY_FIRST_BEND, SPECIES, "bend1", TERM, BEND_LINE,
        .help = "Up to `bend32`: three types, an angle in degrees, and a stiffness"),
    UP_TO_32(KEY_FIRST_BEND, "bend", TERM, BEND_LINE),
    KEY(KEY_FIRST_TORSION, SPECIES, "torsion1", TERM, TORSION_LINE,
        .help = "Up to `torsion32`: four types, a form, and its coefficients"),
    UP_TO_32(KEY_FIRST_TORSION, "torsion", TERM, TORSION_LINE),
    KEY(KEY_EXCLUDE, SPECIES, "exclude", COUNT, RANGE(0, MAX_SITES),
        .help = "Its own sites do not interact if they are no more bonds apart than this; 3 by "
                "default"),
    KEY(KEY_SCALE14, SPECIES, "scale14", NUMBER, RANGE(0, 1),
        .help =
            "The factor with which sites three bonds apart interact all the same; 0 by default"),
    KEY(KEY_SCALE14_COULOMB, SPECIES, "scale14_coulomb", NUMBER, RANGE(0, 1),
        .help = "Replaces `scale14` in their Coulomb term"),
    KEY(KEY_MOLECULE, SPECIES, "molecule", PATH,
        .help = "A [LAMMPS molecule file](molecules.md#lammps-molecule-files), in place of "
                "`structure` or sites"),
    KEY(KEY_COEFFICIENTS, SPECIES, "coefficients", PATH,
        .help = "The [LAMMPS commands](molecules.md#lammps-molecule-files) that give its "
                "parameters; required with `molecule`"),
    KEY(KEY_FIXED_BONDS, SPECIES, "fixed_bonds", SWITCH,
        .help = "`yes` fixes each bond of `molecule` at its rest length"),
    KEY(KEY_RIGID, SPECIES, "rigid", SWITCH,
        .help = "`yes` keeps `molecule` in the shape of its `Coords`, as a ring needs"),
    KEY(KEY_REPULSION, SPECIES, "repulsion", NUMBER, EXPONENT,
        .help = "With `form = mie`, the repulsive exponent of its sites; 12 by default"),
    KEY(KEY_ATTRACTION, SPECIES, "attraction", NUMBER, EXPONENT,
        .help = "The attractive one; 6 by default"),
    KEY(KEY_WELL_WIDTH, SPECIES, "well_width", NUMBER, WELL_WIDTH,
        .help =
            "With `form = square-well`, where the well ends, in units of sigma; required there"),
    KEY(KEY_MASS, SPECIES, "mass", NUMBER, IS(MASS), POSITIVE,
        .help = "Of a whole molecule, for mass densities; by default the sum over its sites"),
    KEY(KEY_NAMES, SPECIES, "names", NAMES,
        .help = "What [files call it](#names-in-files), if not by the section's name"),
    KEY(KEY_SPECIES_STEP, SPECIES, "step", NUMBER_OR_AUTO, IS(LENGTH), POSITIVE,
        .help = "A [step of its own](#a-step-for-each-species), in place of the one in [run]; "
                "`auto` is tuned"),
    KEY(KEY_SPECIES_WIDOM, SPECIES, "widom", SWITCH,
        .help = "`no` leaves it out of test insertions. A species with a net charge is always left "
                "out"),
    KEY(KEY_CRITICAL_TEMPERATURE, SPECIES, "critical_temperature", NUMBER, IS(TEMPERATURE),
        POSITIVE,
        .help =
            "Of the real fluid. The three [critical constants](#critical-constants) go together"),
    KEY(KEY_CRITICAL_PRESSURE, SPECIES, "critical_pressure", NUMBER, IS(PRESSURE), POSITIVE,
        .help = "Of the real fluid"),
    KEY(KEY_ACENTRIC_FACTOR, SPECIES, "acentric_factor", NUMBER, RANGE(-1, 3),
        .help = "Of the real fluid"),
    KEY(KEY_LN_ACTIVITY, SPECIES, "ln_activity", NUMBER, LN_ACTIVITY,
        .help = "Makes it an [open species](#open-species). ln z, where z tends to N/V in the "
                "dilute gas"),
    KEY(KEY_FUGACITY, SPECIES, "fugacity", NUMBER, IS(PRESSURE), POSITIVE,
        .help = "The same as a pressure: z = f / kT"),
    KEY(KEY_MOLE_FRACTION, SPECIES, "mole_fraction", NUMBER, RANGE(SMALLEST_NUMBER, 1),
        .help =
            "The same as a share of the gas at `gas_pressure`; 1 by default for the deck's only "
            "species, or its only one without molecules"),

    KEY(KEY_PAIR_SIGMA, PAIR, "sigma", NUMBER, IS(LENGTH), FROM_ZERO,
        .help = "Replaces the mixing rule's"),
    KEY(KEY_PAIR_EPSILON, PAIR, "epsilon", NUMBER, IS(ENERGY), FROM_ZERO,
        .help = "Replaces the mixing rule's"),
    KEY(KEY_PAIR_CUTOFF, PAIR, "cutoff", NUMBER, IS(LENGTH), POSITIVE,
        .help = "Replaces the common cutoff, but for the Coulomb term"),
    KEY(KEY_PAIR_REPULSION, PAIR, "repulsion", NUMBER, EXPONENT,
        .help = "Replaces the mixing rule's"),
    KEY(KEY_PAIR_ATTRACTION, PAIR, "attraction", NUMBER, EXPONENT,
        .help = "Replaces the mixing rule's"),
    KEY(KEY_PAIR_WELL_WIDTH, PAIR, "well_width", NUMBER, WELL_WIDTH,
        .help = "Replaces the mixing rule's"),
    KEY(KEY_TABLE, PAIR, "table", PATH,
        .help = "A [table](potentials.md#tables) of the pair's energy, in place of its form"),
    KEY(KEY_TABLE_NAME, PAIR, "table_name", NAMES,
        .help = "The keyword of the table, if a LAMMPS file holds several"),
    KEY(KEY_TABLE_UNIT, PAIR, "table_unit", CHOICE, CHOICES("K", "kJ/mol", "kcal/mol", "eV"),
        .help = "Of its energies, in real units. By default two columns are in K, and a LAMMPS "
                "file goes by its `UNITS:` tag"),

    KEY(KEY_ATOM_SIGMA, ATOM, "sigma", NUMBER, IS(LENGTH), FROM_ZERO,
        .help = "Replaces the force field's"),
    KEY(KEY_ATOM_EPSILON, ATOM, "epsilon", NUMBER, IS(ENERGY), FROM_ZERO,
        .help = "Replaces the force field's"),
    KEY(KEY_ATOM_CHARGE, ATOM, "charge", NUMBER, IS(CHARGE),
        RANGE(-MAX_ATOM_CHARGE, MAX_ATOM_CHARGE), .help = "Replaces the file's"),

    KEY(KEY_FRAMEWORK_FILE, FRAMEWORK, "file", PATH,
        .help = "A [CIF file](files.md#cif-files); required unless it is scanned"),
    KEY(KEY_FRAMEWORK_CELLS, FRAMEWORK, "cells", GRID, RANGE(1, MAX_FRAMEWORK_ATOMS),
        .fallback = "auto",
        .help = "Unit cells along each vector; `auto` is the fewest that hold twice the cutoff"),
    KEY(KEY_FORCEFIELD, FRAMEWORK, "forcefield", CHOICE, CHOICES("none", "uff", "dreiding"),
        .fallback = "none",
        .help = "Gives sigma and epsilon to the atoms that no [atom] section covers"),
    KEY(KEY_FRAMEWORK_CHARGES, FRAMEWORK, "charges", SWITCH, .fallback = "yes",
        .help = "`no` leaves the framework without [charges](adsorption.md#charges)"),
    KEY(KEY_BLOCK_POCKETS, FRAMEWORK, "block_pockets", SWITCH, .fallback = "no",
        .help = "Keeps neutral molecules out of [pockets](adsorption.md#pockets) that they could "
                "not reach"),

    KEY(KEY_WALL_FORM, WALL, "form", CHOICE, CHOICES("steele", "9-3", "hard"),
        .help = "Required. See [Slit pores](adsorption.md#slit-pores)"),
    KEY(KEY_WALL_AXIS, WALL, "axis", CHOICE, CHOICES("x", "y", "z"), .fallback = "z",
        .help = "The walls stand on the two faces of the box that this axis joins"),
    KEY(KEY_WALL_SIGMA, WALL, "sigma", NUMBER, IS(LENGTH), POSITIVE, .fallback = "auto",
        .help = "Of the solid's atoms; `auto` is 3.4 in real units and 1 in reduced"),
    KEY(KEY_WALL_EPSILON, WALL, "epsilon", NUMBER, IS(ENERGY), POSITIVE, .fallback = "auto",
        .help = "Of the solid's atoms; `auto` is 28 in real units and 1 in reduced"),
    KEY(KEY_WALL_DENSITY, WALL, "density", NUMBER, IS(DENSITY), POSITIVE, .fallback = "auto",
        .help =
            "The solid's atoms per volume; `auto` is 0.114 in real units and sqrt(2) in reduced"),
    KEY(KEY_WALL_SPACING, WALL, "spacing", NUMBER, IS(LENGTH), POSITIVE, .fallback = "auto",
        .help = "Between its layers, for `steele`; `auto` is 3.35 in real units and 1 / sqrt(2) in "
                "reduced"),

    KEY(KEY_FORM, POTENTIAL, "form", CHOICE, CHOICES("lj", "mie", "hard-sphere", "square-well"),
        .fallback = "lj", .help = "The [pair potential](potentials.md)"),
    KEY(KEY_CUTOFF, POTENTIAL, "cutoff", NUMBER, IS(LENGTH), POSITIVE,
        .help = "Required, but for hard spheres and square wells. A length between sites, not a "
                "multiple of sigma"),
    KEY(KEY_TRUNCATION, POTENTIAL, "truncation", CHOICE,
        CHOICES("cut", "tail", "shift", "force-shift"),
        .help = "Required likewise. `tail` is `cut` plus the tail correction; `shift` brings the "
                "energy to "
                "0 at the cutoff, and `force-shift` the force too"),
    KEY(KEY_MIXING, POTENTIAL, "mixing", CHOICE, CHOICES("lorentz-berthelot", "geometric"),
        .fallback = "lorentz-berthelot",
        .help = "Arithmetic or geometric mean of sigma; epsilon takes the geometric mean"),
    KEY(KEY_NEIGHBOR_RADIUS, POTENTIAL, "neighbor_radius", NUMBER, IS(LENGTH), POSITIVE,
        .fallback = "auto",
        .help = "Molecules whose first sites are closer are neighbours; `auto` is 1.5 sigma, "
                "[if that fits](#automatic-radii)"),
    KEY(KEY_OVERLAP_RADIUS, POTENTIAL, "overlap_radius", NUMBER, IS(LENGTH), FROM_ZERO,
        .fallback = "0",
        .help = "Hard core between any two sites of different molecules; 0 for none"),
    KEY(KEY_ELECTROSTATICS, POTENTIAL, "electrostatics", CHOICE, CHOICES("none", "dsf", "ewald"),
        .fallback = "none",
        .help = "Damped shifted force or an [Ewald sum](#ewald-sums); required once any site is "
                "charged"),
    KEY(KEY_ALPHA, POTENTIAL, "alpha", NUMBER, IS(PER_LENGTH), FROM_ZERO, .fallback = "auto",
        .serves = KEY_ELECTROSTATICS,
        .help = "Damping, per length. With `dsf`, `auto` is 0.2 in real units and 2 / cutoff in "
                "reduced; with `ewald` it follows from `ewald_accuracy`"),
    KEY(KEY_EWALD_ACCURACY, POTENTIAL, "ewald_accuracy", NUMBER, RANGE(1e-12, 0.01),
        .fallback = "1e-5", .serves = KEY_ELECTROSTATICS,
        .help = "The relative error of the Coulomb energy that an Ewald sum aims at"),
    KEY(KEY_EWALD_N2, POTENTIAL, "ewald_n2", NUMBER, RANGE(1, LARGEST_NUMBER), .fallback = "auto",
        .serves = KEY_ELECTROSTATICS,
        .help = "Its waves have k^2 <= `ewald_n2` (2 pi / longest width)^2; `auto` follows from "
                "`ewald_accuracy`"),

    KEY(KEY_TEMPERATURE, RUN, "temperature", NUMBER, IS(TEMPERATURE), POSITIVE,
        .help = "Required unless it is scanned"),
    KEY(KEY_PRESSURE, RUN, "pressure", NUMBER, IS(PRESSURE), POSITIVE, .help = "Makes the run NPT"),
    KEY(KEY_GAS_PRESSURE, RUN, "gas_pressure", NUMBER, IS(PRESSURE), POSITIVE,
        .help = "Of the [gas](#a-gas-at-a-pressure) that open species come from"),
    KEY(KEY_GAS, RUN, "gas", CHOICE, CHOICES("ideal", "peng-robinson"), .fallback = "auto",
        .serves = KEY_GAS_PRESSURE,
        .help =
            "Its equation of state; `auto` is `peng-robinson` if the critical constants are known"),
    KEY(KEY_EQUILIBRATION, RUN, "equilibration", COUNT, RANGE(0, MAX_SWEEP), .fallback = "1000",
        .help = "Sweeps before sampling, in which steps are tuned; a sweep tries each molecule "
                "once"),
    KEY(KEY_PRODUCTION, RUN, "production", COUNT, RANGE(0, MAX_SWEEP), .fallback = "10000",
        .help = "Sweeps with sampling"),
    KEY(KEY_PRECISION, RUN, "precision", NUMBER, RANGE(1e-9, 0.5),
        .help = "Ends production once the relative errors of the main results are below this; "
                "`production` is then the most that it may take"),
    KEY(KEY_SEED, RUN, "seed", COUNT, RANGE(0, 0x1p64), .fallback = "auto",
        .help = "`auto` takes the start file's seed, or else draws one and reports it"),
    KEY(KEY_STREAM, RUN, "stream", COUNT, RANGE(0, MAX_STATES - 1), .fallback = "0",
        .help = "Which of the seed's independent streams to use; state s of a scan adds s"),
    KEY(KEY_REPLICAS, RUN, "replicas", COUNT, RANGE(1, MAX_REPLICAS), .fallback = "auto",
        .help = "Independent copies of the run, pooled in the results; `auto` is 1, or 8 for a "
                "flat histogram"),
    KEY(KEY_ACCEPTANCE, RUN, "acceptance", NUMBER, RANGE(0.01, 0.99), .fallback = "0.4",
        .help = "The fraction of accepted moves that tuning aims at"),
    KEY(KEY_STEP, RUN, "step", NUMBER, IS(LENGTH), POSITIVE, .fallback = "auto",
        .help = "Largest trial displacement along each of the cell's vectors, or the length of "
                "every one in a persistent `walk`; `auto` is tuned"),
    KEY(KEY_ROTATION_STEP, RUN, "rotation_step", NUMBER, IS(RADIANS), RANGE(1e-8, 3.1416),
        .fallback = "auto", .help = "The same for rotation vectors, in radians"),
    KEY(KEY_WALK, RUN, "walk", CHOICE, CHOICES("random", "persistent"), .fallback = "random",
        .help = "`random` draws each shift and turn afresh. `persistent` uses each direction "
                "twice, which [samples dense fluids faster](running.md#efficient-moves)"),
    KEY(KEY_VOLUME_STEP, RUN, "volume_step", NUMBER, RANGE(1e-12, 4), .fallback = "auto",
        .serves = KEY_PRESSURE,
        .help = "Largest change of ln V in one move, or of ln(V1 / V2) where two boxes share their "
                "volume; `auto` is tuned"),
    KEY(KEY_VOLUME_MOVES, RUN, "volume_moves", COUNT, RANGE(1, 1000), .fallback = "1",
        .serves = KEY_PRESSURE,
        .help = "Volume moves after each sweep, at a `pressure` or with [gibbs]"),
    KEY(KEY_VOLUME_AXES, RUN, "volume_axes", CHOICE, CHOICES("all", "x", "y", "z", "each"),
        .fallback = "all", .serves = KEY_PRESSURE,
        .help = "What a volume move [stretches](#volume-moves-along-axes): all axes alike, one, or "
                "each by itself"),
    KEY(KEY_TRANSFER_SWEEPS, RUN, "transfer_sweeps", COUNT, RANGE(1, MAX_TRANSFER_SWEEPS),
        .fallback = "auto",
        .help = "Sweeps of transfers after each sweep of moves; `auto` is 1, or [4 to 16](#gibbs) "
                "between two boxes, and 6 times that with flexible molecules"),
    KEY(KEY_RESHAPE, RUN, "reshape", NUMBER, RANGE(0, 0.9), .fallback = "0.5",
        .help =
            "The share of a flexible molecule's moves that [change its shape](molecules.md#moves)"),
    KEY(KEY_REGROW_EVERY, RUN, "regrow_every", COUNT, RANGE(0, 1 << 30), .fallback = "4",
        .help = "The last of each so many sweeps regrows parts of flexible molecules; 0 for never"),
    KEY(KEY_GROWTH_TRIALS, RUN, "growth_trials", COUNT, RANGE(1, MAX_GROWTH_TRIALS),
        .fallback = "32",
        .help = "Places that are tried for each site as a flexible molecule grows"),
    KEY(KEY_GENERATOR, RUN, "generator", GENERATOR,
        .help = "`gsl` backend only: used in place of the chain's own stream. It needs a random "
                "`walk`"),

    KEY(KEY_FLAT_COUNTS, FLAT, "counts", RANGE, RANGE(0, MAX_OPEN_MOLECULES),
        .help = "Required. The lowest and highest count of the one open species"),
    KEY(KEY_FLAT_WINDOW, FLAT, "window", COUNT, RANGE(1, MAX_WINDOW_STEPS), .fallback = "auto",
        .help = "The most by which the ends of one walker's window differ; `auto` is half the "
                "square root of the highest count, within 3 to 10"),

    KEY(KEY_GIBBS_START, GIBBS, "start", START,
        .help = "What the second box starts with, if a file fills the first too"),
    KEY(KEY_GIBBS_FRACTION, GIBBS, "fraction", NUMBER, RANGE(0, 1), .fallback = "0.5",
        .help = "The share of each species that starts in the second box"),
    KEY(KEY_GIBBS_BOX, GIBBS, "box", EDGES, IS(LENGTH), POSITIVE,
        .help = "Edges of the second box at the start"),
    KEY(KEY_GIBBS_CELL, GIBBS, "cell", CELL, IS(LENGTH), POSITIVE,
        .help = "Its edges and angles, in place of `box`"),
    KEY(KEY_GIBBS_DENSITY, GIBBS, "density", NUMBER, IS(DENSITY), POSITIVE,
        .help = "Molecules per volume in it, in place of `box`; gives a cube"),
    KEY(KEY_GIBBS_MASS_DENSITY, GIBBS, "mass_density", NUMBER, IS(MASS_DENSITY), POSITIVE,
        .help = "The same in g/cm3"),

    KEY(KEY_SAMPLE_EVERY, OBSERVE, "sample_every", COUNT, RANGE(1, MAX_SWEEP), .fallback = "10",
        .help = "Sweeps between samples"),
    KEY(KEY_RDF, OBSERVE, "rdf", SWITCH, .fallback = "no",
        .help = "g(r) of each pair of site types, in `rdf.csv`"),
    KEY(KEY_RDF_RANGE, OBSERVE, "rdf_range", NUMBER, IS(LENGTH), POSITIVE, .fallback = "auto",
        .serves = KEY_RDF,
        .help = "`auto` is the greater of the cutoff and 5 sigma, "
                "[if that fits](#automatic-radii)"),
    KEY(KEY_RDF_BINS, OBSERVE, "rdf_bins", COUNT, RANGE(1, MAX_RDF_BINS), .fallback = "200",
        .serves = KEY_RDF, .help = "Bins from 0 to `rdf_range`"),
    KEY(KEY_NEIGHBORS, OBSERVE, "neighbors", SWITCH, .fallback = "no",
        .help = "The distribution of neighbour counts, in `neighbors.csv`"),
    KEY(KEY_PROFILE, OBSERVE, "profile", CHOICE, CHOICES("none", "x", "y", "z"), .fallback = "none",
        .help = "Density and orientation along an axis, in `profile.csv`"),
    KEY(KEY_PROFILE_BINS, OBSERVE, "profile_bins", COUNT, RANGE(1, MAX_PROFILE_BINS),
        .fallback = "auto", .serves = KEY_PROFILE, .help = "`auto` is ten for each sigma"),
    KEY(KEY_RECENTER, OBSERVE, "recenter", SWITCH, .fallback = "auto", .serves = KEY_PROFILE,
        .help = "Keeps a slab in the middle of profile and grid; `auto` does so for a `slab` "
                "start, and for a file whose box is longest along the profile"),
    KEY(KEY_GRID, OBSERVE, "grid", GRID, RANGE(1, MAX_GRID_POINTS),
        .help = "Points along each edge of a density grid, in `grid.cube`"),
    KEY(KEY_WIDOM, OBSERVE, "widom", COUNT, RANGE(0, MAX_WIDOM_INSERTIONS), .fallback = "0",
        .help = "Test insertions of each species at every sample"),

    KEY(KEY_TRAJECTORY, OUTPUT, "trajectory", CHOICE, CHOICES("none", "xyz", "dcd"),
        .fallback = "none", .help = "Saves frames during production"),
    KEY(KEY_TRAJECTORY_EVERY, OUTPUT, "trajectory_every", COUNT, RANGE(1, MAX_SWEEP),
        .fallback = "100", .serves = KEY_TRAJECTORY, .help = "Sweeps between frames"),
    KEY(KEY_CHECKPOINT_SECONDS, OUTPUT, "checkpoint_seconds", NUMBER, POSITIVE, .fallback = "300",
        .help = "Wall time between checkpoints"),
    KEY(KEY_ENERGY_UNIT, OUTPUT, "energy_unit", CHOICE, CHOICES("K", "kJ/mol", "kcal/mol"),
        .fallback = "K",
        .help = "In which [energies are reported](#reported-energies); needs real units"),

    KEY(KEY_SCAN_TEMPERATURE, SCAN, "temperature", LIST, IS(TEMPERATURE), POSITIVE,
        LISTS(KEY_TEMPERATURE, "T"), .help = "Replaces `temperature` in [run]"),
    KEY(KEY_SCAN_DENSITY, SCAN, "density", LIST, IS(DENSITY), POSITIVE, LISTS(KEY_DENSITY, "rho"),
        .help = "Replaces the size of the box; a `box` or `cell` in [system] keeps its shape"),
    KEY(KEY_SCAN_MASS_DENSITY, SCAN, "mass_density", LIST, IS(MASS_DENSITY), POSITIVE,
        LISTS(KEY_MASS_DENSITY, "rho"), .help = "The same in g/cm3"),
    KEY(KEY_SCAN_PRESSURE, SCAN, "pressure", LIST, IS(PRESSURE), POSITIVE, LISTS(KEY_PRESSURE, "P"),
        .help = "Replaces `pressure` in [run]"),
    KEY(KEY_SCAN_LN_ACTIVITY, SCAN, "ln_activity", LIST, LN_ACTIVITY, LISTS(KEY_LN_ACTIVITY, "lnz"),
        .help = "Of [the one open species](#the-one-open-species)"),
    KEY(KEY_SCAN_FUGACITY, SCAN, "fugacity", LIST, IS(PRESSURE), POSITIVE, LISTS(KEY_FUGACITY, "f"),
        .help = "The same as a pressure"),
    KEY(KEY_SCAN_GAS_PRESSURE, SCAN, "gas_pressure", LIST, IS(PRESSURE), POSITIVE,
        LISTS(KEY_GAS_PRESSURE, "Pgas"), .help = "Replaces `gas_pressure` in [run]"),
    KEY(KEY_SCAN_FRAMEWORK, SCAN, "framework", PATTERNS, LISTS(KEY_FRAMEWORK_FILE, ""),
        .help = "Replaces `file` in [framework], to [screen](adsorption.md#screening) many; `*`, "
                "`?` and `[...]` match names"),
    KEY(KEY_TEMPERING, SCAN, "tempering", SWITCH, .fallback = "no",
        .help = "Neighbouring temperatures exchange configurations; the list is sorted"),
    KEY(KEY_EXCHANGE_EVERY, SCAN, "exchange_every", COUNT, RANGE(1, MAX_SWEEP), .fallback = "10",
        .serves = KEY_TEMPERING, .help = "Sweeps between exchanges"),
};
