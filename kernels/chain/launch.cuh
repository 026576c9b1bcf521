/* What the host hands to the chain's kernels. */
#ifndef PAIRMC_KERNELS_CHAIN_LAUNCH_CUH
#define PAIRMC_KERNELS_CHAIN_LAUNCH_CUH

#include "kernels/runtime.cuh"

extern "C" {
#include "backend/exact.h"
#include "backend/gpu/plan.h"
#include "chain/transfer.h"
}

/* A molecule in 16 bytes, so that one load gives its place and its state together. The tag holds,
 * from the top: the parity of the last sweep that decided its move (1 bit); its number, which is
 * its turn in a sweep (24); whether the move before that one was accepted (1); its species (5);
 * whether that move was accepted (1). */
struct __align__(16) Record {
    Position position;
    uint32_t tag;
};

constexpr uint32_t TAG_PARITY = 1u << 31, TAG_MOLECULE = 0x7fffff80, TAG_ACCEPTED_BEFORE = 64,
                   TAG_SPECIES = 62, TAG_ACCEPTED = 1;
constexpr int TAG_MOLECULE_SHIFT = 7;
static_assert(MAX_MOLECULES <= 1 << 24 && MAX_SPECIES <= 32, "they must fit a tag");

PORTABLE uint32_t tag_of(uint32_t molecule, uint32_t species) {
    return molecule << TAG_MOLECULE_SHIFT | species << 1;
}

PORTABLE uint32_t tag_molecule(uint32_t tag) {
    return (tag & TAG_MOLECULE) >> TAG_MOLECULE_SHIFT;
}

PORTABLE int tag_species(uint32_t tag) {
    return (int)(tag & TAG_SPECIES) >> 1;
}

static_assert(sizeof(FixedAtom) == sizeof(Record) && (int)SPARE_ATOMS >= SEARCH_STRIDE,
              "a search reads atoms as records");

struct __align__(16) Trial {
    Position shift;
    float allowance; /* negated for a molecule that turns, or an atom that has strayed */
};

struct __align__(16) TypedOffset {
    Offset offset;
    int type;
};

/* An undecided earlier move, and what it adds to this move's change if it is accepted. */
struct __align__(16) Link {
    int64_t energy;
    int32_t overlaps;
    uint32_t slot;
};

static_assert(sizeof(Link) == LINK_BYTES && sizeof(Record) == SITE_BYTES &&
                  sizeof(Arm) <= SITE_BYTES,
              "the plan goes by these sizes");

/* A trial of a transfer, as one box sees it. */
struct __align__(16) Candidate {
    Position position;
    float allowance;
    uint32_t next; /* the molecule itself, or the one that a ghost stands before */
    uint8_t species;
    bool is_there;      /* at the sweep's start */
    bool is_flipped;    /* it is accepted, as far as is known */
    uint8_t grain_rest; /* of its waves */
    Company company;
    double log_bias; /* of its growth */
};

PORTABLE uint32_t coin_words(uint32_t capacity) {
    return capacity / COINS_IN_A_DRAW + 1;
}

/* Of one pass. Three take turns, so that one can be cleared while another is still read. */
struct __align__(8) FlipCount {
    uint32_t flips, first;
};
constexpr int FLIP_PHASES = 3;

/* How far a launch has got. One whose transfers lack room pauses, until the host has made more. */
struct Progress {
    uint32_t sweeps, samples;
    int round; /* of transfers */
    uint32_t room_needed;
};

constexpr int TEAM_SUM_WORDS = 4, TEAM_SUM_PHASES = 3;

/* All that a chain keeps on the device, apart from its configuration. */
struct __align__(128) Control {
    ChainState state;
    Wide energy;            /* the running energy */
    uint32_t configuration; /* which of the stored ones is this chain's; exchanges swap these */
    uint32_t arrivals_before, sum_phase; /* as the last launch left them */
    uint32_t slots_taken;
    uint64_t crowded_until; /* one past the last sweep whose pairs could not be summed once */
    uint32_t trials;        /* of the coming sweep of transfers */
    Progress progress;
    FlipCount flips[FLIP_PHASES];
    const AdsorbentRules *adsorbent; /* on the device */
                                     /* With an Ewald sum: */
    uint32_t wave_count;
    int64_t grain_rest;          /* that the running energy does not hold yet */
    int64_t own[2][MAX_SPECIES]; /* [spectrum][species] */
    int64_t team_sums[TEAM_SUM_PHASES][TEAM_SUM_WORDS];
    /* Adjacent, so that the load which ends a barrier brings both. */
    alignas(128) uint32_t arrivals;
    uint32_t drift_marks; /* see draw_trials_ahead */
};

/* Drift is measured in half steps, and 16 stands for any more. */
constexpr int DRIFT_LEVELS = 16;

/* Working arrays, each with one stretch for each chain of the launch. */
struct Scratch {
    Record *records;   /* [slot], sorted by cell */
    Trial *trials[2];  /* [sweep parity][slot] */
    uint32_t *slot_of; /* [molecule] */
    uint32_t *cell_counts, *first_slot;
    TypedOffset *offsets; /* [slot][before, after][most_sites]; molecular models only */
    uint4 *lists;         /* [item][lane], if they can be kept */
    Orientation *turned;  /* [slot], or [trial] of a transfer; molecular models only */
                          /* With transfers, and the middle two with an Ewald sum: */
    Candidate *candidates;
    Record *candidate_sites; /* [trial][most_sites], each with its type for a tag */
    Record *flips;           /* [pass parity][flip] */
    uint2 *coins;            /* and the tails before them */
    Change *bindings;        /* with an adsorbent: see Team::bindings */
    Change *lone_changes;    /* [slot]: of each move, if no other were accepted */
};

/* Of a flexible model. */
struct ShapeArrays {
    Arm *stored;        /* [configuration][molecule][most_sites] */
    Arm *tried;         /* [chain][slot, or trial of a transfer][most_sites] */
    ShapeTrial *trials; /* [chain][slot] */
    uint32_t *trial_of; /* [chain][molecule], in a sweep of transfers */
};

/* Of an Ewald sum. */
struct WaveArrays {
    uint32_t capacity;         /* of each stretch, in whole tiles */
    const WaveNumber *numbers; /* [chain] */
    Wave *waves;               /* [chain][spectrum] */
    Share *factors;            /* likewise */
    Share *rows;               /* [chain][block][warp] */
};

enum class Task { run, survey, frame, propose };

struct Launch {
    Rules rules;
    PairTerms only_pair; /* if there is one type */
    Plan plan;
    uint32_t is_walk_persistent; /* 0 or 1 */
    Task task;
    uint32_t capacity; /* of each chain's arrays; without transfers, its count */
    int boxes;         /* chains that each team runs */
    bool is_resumed;   /* only paused chains go on */
    uint64_t first_sweep;
    uint32_t sweeps;
    uint32_t sweeps_to_sample, sample_every; /* the first is UINT32_MAX if none is due */
    size_t samples_per_chain;

    const Tables *tables;
    const PairStep *pair_steps; /* [chain][type][type] */
    Control *controls;
    Record *stored;            /* [configuration][molecule] */
    Orientation *orientations; /* likewise */
    uint32_t *labels;          /* likewise */
    Scratch scratch;
    WaveArrays waves;
    ShapeArrays shapes;
    RawSample *samples; /* [chain][sample], zeroed */
    WeightSum *weights; /* [chain][sample][species], zeroed */
    uint64_t *tallies;  /* [chain][Rules.tallies.size] */

    const Proposal *proposals;
    Change *changes;
    uint32_t proposal_count;
};

struct ExchangeLaunch {
    Rules rules;
    Control *controls;
    int ladders, length;
    uint64_t done, every;
};

/* Which of the chain's kernels serves a model. */
enum class Variant { one_type, mixture, extended, molecules, count };

Variant variant_of(const Rules &rules);
const void *chain_kernel(Variant variant);
const void *tilted_chain_kernel();
const void *open_kernel(Variant variant);
const void *tilted_kernel(bool is_molecular);
const void *ewald_kernel();
const void *adsorbent_kernel();
const void *adsorbent_ewald_kernel();
const void *splined_chain_kernel();
const void *splined_general_kernel();
const void *full_kernel();
const void *full_ewald_kernel();
const void *exchange_kernel();

#endif
