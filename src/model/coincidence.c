#include "model/coincidence.h"

#include <stdlib.h>

/* `first_point` has molecule_count + 1 entries, or is NULL where each molecule has one point. */
static uint32_t owner_of(const uint32_t *first_point, uint32_t point) {
    uint32_t molecule = first_point ? 0 : point;
    while (first_point && first_point[molecule + 1] <= point)
        molecule++;
    return molecule;
}

static bool check_distinct(const Position *points, uint32_t count, const uint32_t *first_point,
                           Culprits *culprits, Error *error) {
    int bits = hash_table_bits(count);
    uint32_t mask = (UINT32_C(1) << bits) - 1;
    uint32_t *table = calloc((size_t)mask + 1, sizeof *table); /* a point's index + 1 */
    if (!table)
        return fail_memory(error);
    for (uint32_t i = 0, molecule = 0; i < count; i++) {
        molecule = first_point ? molecule + (first_point[molecule + 1] == i) : i;
        uint32_t entry = position_hash(points[i], bits);
        while (table[entry] && memcmp(&points[table[entry] - 1], &points[i], sizeof *points) != 0)
            entry = (entry + 1) & mask;
        if (table[entry] && table[entry] <= (first_point ? first_point[molecule] : i)) {
            *culprits = (Culprits){2, {owner_of(first_point, table[entry] - 1), molecule}};
            free(table);
            return fail_input(error, "molecules %u and %u (counting from 0) are at the same point",
                              culprits->molecule[0], molecule);
        }
        table[entry] = i + 1;
    }
    free(table);
    return true;
}

bool check_sites_distinct(const Sites *sites, Culprits *culprits, Error *error) {
    Position *points = malloc(((size_t)sites->site_count + 1) * sizeof *points);
    if (!points)
        return fail_memory(error);
    for (uint32_t i = 0; i < sites->site_count; i++)
        points[i] = position_of_point(sites->box, sites->xyz[i]);
    bool distinct = check_distinct(points, sites->site_count, sites->first_site, culprits, error);
    free(points);
    return distinct;
}

bool check_centres_distinct(const Configuration *configuration, Culprits *culprits, Error *error) {
    return check_distinct(configuration->position, configuration->count, NULL, culprits, error);
}
