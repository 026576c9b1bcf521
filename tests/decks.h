/* Shorthand for the tests of decks. */
#ifndef PAIRMC_TESTS_DECKS_H
#define PAIRMC_TESTS_DECKS_H

#include "harness.h"
#include "io/deck.h"

#include <stdlib.h>

/* Twelve lines, with the headings on lines 1, 3, 7 and 10. */
#define DECK_SYSTEM "[system]\nbox = 12\n"
#define DECK_SPECIES "[species Ar]\ncount = 500\nsigma = 1\nepsilon = 1\n"
#define DECK_POTENTIAL "[potential]\ncutoff = 3\ntruncation = tail\n"
#define DECK_RUN "[run]\ntemperature = 0.85\nseed = 1\n"
#define PLAIN_DECK DECK_SYSTEM DECK_SPECIES DECK_POTENTIAL DECK_RUN

#define WATER_DECK "[system]\nunits = real\nbox = 30\n" WATER_SECTIONS
#define WATER_SECTIONS                                                                             \
    "[species water]\ncount = 100\nmodel = spce\n"                                                 \
    "[potential]\ncutoff = 10\ntruncation = cut\nelectrostatics = dsf\n"                           \
    "[run]\ntemperature = 300\nseed = 1\n"

/* In each, `settings` are separated by '|'. */
pairmc_status parse_with(const char *text, const char *settings, pairmc_deck **source,
                         Error *error);
/* These fail the test on any error. The caller frees the result. */
pairmc_deck *parsed(const char *text, const char *settings);
Deck *resolved(const char *text, const char *settings, size_t state);
char *written(const pairmc_deck *source, const Deck *deck, bool whole_scan);
char *file_text(const char *path);

uint64_t start_digest(const Deck *deck, int replica);

/* The deck must be bad input, with a message that begins with `place` and holds `cause`. */
void assert_refused(const char *text, const char *settings, const char *place, const char *cause);

#endif
