/* Refusing two molecules at one point of the chain's grid, in linear time. */
#ifndef PAIRMC_MODEL_COINCIDENCE_H
#define PAIRMC_MODEL_COINCIDENCE_H

#include "model/fit.h"

/* No site may lie on a site of another molecule. */
bool check_sites_distinct(const Sites *sites, Culprits *culprits, Error *error);
bool check_centres_distinct(const Configuration *configuration, Culprits *culprits, Error *error);

/* To `bits` bits, from 1 to 32. Lattices must spread too, hence the mixing between the axes. */
static inline uint32_t position_hash(Position position, int bits) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = (hash ^ hash >> 29 ^ position.at[axis]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> (64 - bits));
}

/* Of a hash table that `count` entries fill by half at most. */
static inline int hash_table_bits(uint32_t count) {
    return 33 - __builtin_clz(count | 1);
}

#endif
