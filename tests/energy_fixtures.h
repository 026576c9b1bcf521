/* What the tests of the evaluator, the Ewald sum and the library share. */
#ifndef PAIRMC_TESTS_ENERGY_FIXTURES_H
#define PAIRMC_TESTS_ENERGY_FIXTURES_H

#include "energy/evaluator.h"
#include "harness.h"
#include "io/deck.h"

/* The index of a loop test. */
enum { ON_CPU, ON_GSL, ON_GPU };

#define SKIP_UNLESS_USABLE(where)                                                                  \
    do {                                                                                           \
        if ((where) == ON_GPU)                                                                     \
            SKIP_WITHOUT_GPU();                                                                    \
    } while (0)

#define ASSERT_RELATIVE(value, expected, tolerance)                                                \
    ASSERT_NEAR(value, expected, fabs(expected) * (tolerance))

#define LJ_SPECIES "[species Ar]\nsigma = 1\nepsilon = 1\n"

/* A deck's model, a configuration, and an evaluator that holds it. */
typedef struct {
    Deck *deck;
    Sites sites;
    Evaluator *evaluator;
} Specimen;

const Backend *backend_at(int where);

/* Each takes the deck's text as a format. The first uses the deck's start, with seed 1. */
Specimen specimen_from_start(int where, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
Specimen specimen_from_file(int where, const char *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Loads the sites again, after a test has changed them. */
EnergyTotals specimen_totals(Specimen *specimen);
/* Bends molecules, splits them across faces, and sends sites many boxes away. */
void specimen_disturb(Specimen *specimen, double amount);
/* Holds every virial against finite differences of the energy. */
void specimen_check_virials(Specimen *specimen);
/* Replaces the evaluator, after a test has changed the model or the cell. */
void specimen_attach(Specimen *specimen, int where);
void specimen_free(Specimen *specimen);

/* Between -1 and 1, and a function of its arguments. */
double probe_number(uint32_t item, uint32_t part);

/* The number in a column of a row (from 0, after the header) of a reference table; `text` gets the
 * cell as it is written, unless it is NULL. */
double reference_cell(const char *table, int row, const char *column, char text[64]);

#endif
