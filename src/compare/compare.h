/* Backends against the gsl path, on one deck. */
#ifndef PAIRMC_COMPARE_COMPARE_H
#define PAIRMC_COMPARE_COMPARE_H

#include "backend/backend.h"
#include "io/deck.h"

enum { MAX_COMPARED = 2, MAX_CHECKS = 96, MAX_NOTES = 16, NOTE_SIZE = 256 };

typedef struct {
    const char *backend;
    const char *stage; /* "static", "trials", "replay" or "averages" */
    const char *quantity;
    double value, reference; /* the backend's and gsl's; NaN where there is only a difference */
    double difference, allowed;
    bool passed;
} Check;

typedef struct {
    const char *backend;
    char device[DEVICE_NAME_SIZE];
    double moves_per_second; /* one chain or pair of boxes, with the deck's sampling */
} Speed;

typedef struct {
    uint32_t molecules; /* after equilibration, in all boxes */
    uint64_t seed;
    int check_count, speed_count, note_count;
    Check checks[MAX_CHECKS];
    Speed speeds[MAX_COMPARED + 1];   /* gsl's is the last */
    char notes[MAX_NOTES][NOTE_SIZE]; /* what was run, shortened or set aside */
} Comparison;

typedef struct {
    const Backend *backends[MAX_COMPARED]; /* the fastest first: it equilibrates */
    int backend_count;
    int threads; /* 0 takes one for each core */
    int device;
    void *context;
    void (*on_stage)(void *context, const char *text); /* may be NULL */
} CompareSetup;

/* False if the comparison could not be made; a disagreement is a check that did not pass. Apart
 * from the speeds, the outcome is a function of the deck. */
bool compare_backends(const Deck *deck, const CompareSetup *setup, Comparison *comparison,
                      Error *error);

int comparison_failures(const Comparison *comparison);

#endif
