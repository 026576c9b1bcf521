#include "bench/systems.h"

#include <errno.h>

/* Each deck ends inside [run], so that a system can add a key. */
#define DECK(system, species, potential, temperature)                                              \
    "[system]\n" system "\n" species "[potential]\n" potential                                     \
    "[run]\nequilibration = 0\nproduction = 10\nseed = 1\ntemperature = " #temperature "\n"
#define SPECIES(name, count, sigma, epsilon)                                                       \
    "[species " #name "]\ncount = " #count "\nsigma = " #sigma "\nepsilon = " #epsilon "\n"

/* A random start has no lattice to melt. */
#define FLUID(size, species, temperature)                                                          \
    DECK("start = random\n" size, species, "cutoff = 3\ntruncation = tail\n", temperature)
#define LIQUID(count) FLUID("density = 0.776", SPECIES(A, count, 1, 1), 0.85)

/* Each starts near its mean count. */
#define OPEN(edge, count)                                                                          \
    FLUID("box = " #edge, SPECIES(A, count, 1, 1) "ln_activity = -1.568214\n", 1.5)
#define GIBBS FLUID("box = 8", SPECIES(A, 660, 1, 1), 1) "[gibbs]\nbox = 21.65\nfraction = 0.455\n"

#define SLAB_BOX "units = real\nbox = 36.182 36.182 150\nstart = slab\n"
#define CUT "cutoff = 10\ntruncation = cut\nneighbor_radius = 3.5\n"
#define SLAB DECK(SLAB_BOX "slab_density = 0.0246", SPECIES(O, 2560, 3.166, 78.202), CUT, 66.5)
#define BULK "units = real\nmass_density = 1"
#define WATER_SLAB SLAB_BOX "slab_density = 0.0333"
#define WATERS(count) "[species water]\nmodel = spce\ncount = " #count "\n"
#define DSF CUT "electrostatics = dsf\nalpha = 0.2\n"
#define EWALD(n2) "electrostatics = ewald\nalpha = 0.28\newald_n2 = " #n2 "\n"
#define OPEN_WATER                                                                                 \
    DECK("units = real\nbox = 20", WATERS(200) "ln_activity = -7.4\n",                             \
         "cutoff = 10\ntruncation = tail\n" EWALD(37), 525)

#define MIE                                                                                        \
    DECK("start = random\ndensity = 0.776", SPECIES(A, 4000, 1, 1) "repulsion = 16\n",             \
         "form = mie\ncutoff = 3\ntruncation = tail\n", 0.85)
#define TABULATED                                                                                  \
    DECK("start = random\ndensity = 0.776", SPECIES(A, 4000, 1, 1),                                \
         "cutoff = 3\ntruncation = cut\n", 0.85)
/* At the temperature and density of inputs/pentane.ini. */
#define PENTANES(count)                                                                            \
    DECK("units = real\nmass_density = 0.541",                                                     \
         "[species pentane]\nmodel = pentane\ncount = " #count "\n",                               \
         "cutoff = 14\ntruncation = tail\n", 372)

#define OBSERVED "[observe]\nrdf = yes\nneighbors = yes\nprofile = z\n"

const char slab_deck[] = SLAB;

enum { WITH_BOTH = WITH_CPU | WITH_GSL };

const System systems[] = {
    {"liquid N=500", LIQUID(500), WITH_BOTH, NULL},
    {"liquid N=2048", LIQUID(2048), WITH_BOTH | WITH_REPLICAS, NULL},
    {"liquid N=3000", LIQUID(3000), WITH_CPU, NULL},
    {"liquid N=4000", LIQUID(4000), WITH_BOTH | WITH_REPLICAS | WITH_VARIANTS | WITH_THREADS, NULL},
    {"liquid N=4250", LIQUID(4250), WITH_CPU, NULL},
    {"liquid N=4500", LIQUID(4500), WITH_CPU, NULL},
    {"liquid N=5000", LIQUID(5000), WITH_CPU, NULL},
    {"liquid N=6000", LIQUID(6000), WITH_BOTH, NULL},
    {"liquid N=16000", LIQUID(16000), WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"liquid N=60000", LIQUID(60000), WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"liquid N=1000000", LIQUID(1000000), TOO_LARGE_FOR_QUICK, NULL},
    {"slab N=2560", SLAB, WITH_BOTH | WITH_REPLICAS, NULL},
    {"oblong box N=4000", FLUID("box = 12 15 28.637", SPECIES(A, 4000, 1, 1), 0.85), WITH_CPU,
     NULL},
    {"tilted cell N=4000",
     FLUID("cell = 18.074 18.074 18.074 75 80 65", SPECIES(A, 4000, 1, 1), 0.85), WITH_CPU,
     "liquid N=4000"},
    {"mixture N=4000",
     FLUID("density = 0.85", SPECIES(A, 3000, 1, 1) SPECIES(B, 1000, 0.88, 0.5), 0.85), WITH_CPU,
     NULL},
    {"density 0.3 N=4000", FLUID("density = 0.3", SPECIES(A, 4000, 1, 1), 1.5), WITH_BOTH, NULL},
    {"density 0.9 N=4000", FLUID("density = 0.9", SPECIES(A, 4000, 1, 1), 1.5), WITH_BOTH, NULL},
    {"observed liquid N=4000", LIQUID(4000) OBSERVED, WITH_CPU, "liquid N=4000"},
    {"observed slab N=2560", SLAB OBSERVED, WITH_CPU, "slab N=2560"},
    {"NPT liquid N=4000", LIQUID(4000) "pressure = 0.0068\nvolume_moves = 1\n", WITH_CPU,
     "liquid N=4000"},
    {"Mie 16-6 N=4000", MIE, WITH_CPU, "liquid N=4000"},
    {"table N=4000", TABULATED, WITH_CPU | FROM_TABLE, "liquid N=4000"},
    {"pentane N=300", PENTANES(300), WITH_CPU, NULL},
    {"pentane N=2000", PENTANES(2000), TOO_LARGE_FOR_QUICK, NULL},
    {"NPT pentane N=2000", PENTANES(2000) "pressure = 14.02\n", TOO_LARGE_FOR_QUICK,
     "pentane N=2000"},
    {"water N=300", DECK(BULK, WATERS(300), DSF, 298), WITH_BOTH, NULL},
    {"water slab N=2560", DECK(WATER_SLAB, WATERS(2560), DSF, 298),
     WITH_CPU | WITH_THREADS | TOO_LARGE_FOR_QUICK, NULL},
    {"Ewald water N=2560", DECK(BULK, WATERS(2560), CUT EWALD(117), 298),
     WITH_CPU | WITH_THREADS | TOO_LARGE_FOR_QUICK, NULL},
    {"Ewald water slab N=2560", DECK(WATER_SLAB, WATERS(2560), CUT EWALD(1462), 298),
     WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"Ewald open water", OPEN_WATER,
     WITH_BOTH | WITH_REPLICAS | WITH_SMALL_REPLICAS | TOO_LARGE_FOR_QUICK, NULL},
    {"open box of 8", OPEN(8, 310), WITH_BOTH | WITH_REPLICAS | WITH_SMALL_REPLICAS, NULL},
    {"open box of 15", OPEN(15, 2046), WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"open box of 18.8", OPEN(18.8, 4028), WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"open box of 21.5", OPEN(21.5, 6025), WITH_CPU | TOO_LARGE_FOR_QUICK, NULL},
    {"Gibbs N=660", GIBBS, WITH_BOTH | WITH_SMALL_REPLICAS, NULL}};

const size_t system_count = sizeof systems / sizeof systems[0];

const Alternative alternatives[] = {
    {"liquid N=2048", "no search ahead", 1, {.without_search_ahead = true}},
    {"slab N=2560", "no search ahead", 1, {.without_search_ahead = true}},
    {"liquid N=4000", "no search ahead", 1, {.without_search_ahead = true}},
    {"liquid N=4000", "no lists", MANY_REPLICAS, {.without_lists = true}},
    {"liquid N=4500", "no lists", 1, {.without_lists = true}},
    {"liquid N=4500", "moves not adjacent", 1, {.without_adjacent_moves = true}},
    {"liquid N=4500", "even waves", 1, {.threads_per_block = 18 * 32}},
    {"liquid N=4500", "narrow columns", 1, {.column_width = 0.35}},
    {"liquid N=4500", "wide columns", 1, {.column_width = 0.65}},
    {"mixture N=4000", "narrow columns", 1, {.column_width = 0.35}},
    {"mixture N=4000", "wide columns", 1, {.column_width = 0.65}}};

const size_t alternative_count = sizeof alternatives / sizeof alternatives[0];

Deck *system_deck(const char *text, Error *error) {
    pairmc_deck *source = NULL;
    if (pairmc_deck_parse(text, NULL, 0, &source, error) != PAIRMC_OK)
        return NULL;
    Deck *deck = deck_resolve(source, DECK_FOR_RUN, 0, error);
    pairmc_deck_free(source);
    return deck;
}

FILE *system_table(Error *error) {
    enum { ROWS = 1000 };
    const double first = 0.6, last = 3;
    FILE *file = tmpfile();
    for (int k = 0; file && k <= ROWS; k++) {
        const double r = first + (last - first) * k / ROWS;
        fprintf(file, "%.10g %.10g\n", r, 4 * (pow(r, -12) - pow(r, -6)));
    }
    if (file && fflush(file) == 0 && !ferror(file))
        return file;
    (void)fail_run(error, "cannot write to a temporary file: %s", strerror(errno));
    if (file)
        fclose(file);
    return NULL;
}
