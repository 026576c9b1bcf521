/* Each vector level's rounding of a batch, against that of single points. */
#include "api/rounding.h"
#include "energy_fixtures.h"

enum { POINTS = 37 }; /* whole vectors and a remainder, at every level */

static const Box BOX = {.edge = {5.3, 36.182, 150}};

static RoundPoints *const levels[] = {
    round_points_baseline,
#ifdef __x86_64__
    round_points_avx2,
    round_points_avx512,
#endif
};

static bool cpu_has(int level) {
    return level < (int)(sizeof levels / sizeof *levels) &&
           VECTOR_BASELINE + level <= (int)cpu_vector_level();
}

START_TEST(batches_round_as_single_points_do) {
    Error error;
    unsigned short seed[3] = {1, 2, (unsigned short)_i};
    double given[POINTS][3], rounded[POINTS][3];
    Position positions[POINTS], expected;
    for (int t = 0; t < POINTS; t++)
        for (int axis = 0; axis < 3; axis++)
            given[t][axis] =
                BOX.edge[axis] * (t < 5 ? 0.5 * (t - 2) : ldexp(erand48(seed) - 0.5, t - 17));
    for (int level = 0; cpu_has(level); level++) {
        memset(positions, 0xff, sizeof positions);
        memset(rounded, 0xff, sizeof rounded);
        ck_assert(levels[level](POINTS, (const double(*)[3])given, BOX, positions, rounded));
        for (int t = 0; t < POINTS; t++) {
            ASSERT_OK(position_from_user(given[t], BOX, &expected, &error));
            for (int axis = 0; axis < 3; axis++) {
                ck_assert_uint_eq(positions[t].at[axis], expected.at[axis]);
                ck_assert_double_eq(rounded[t][axis],
                                    grid_to_coordinate(expected.at[axis], BOX.edge[axis]));
            }
        }
    }
}

START_TEST(a_far_point_is_found_anywhere_in_a_batch) {
    const double far[] = {NAN, INFINITY, -2e8};
    for (int k = 0; k < 3 * POINTS; k++) {
        double given[POINTS][3] = {{0}}, rounded[POINTS][3];
        Position positions[POINTS];
        given[k / 3][k % 3] = far[_i];
        for (int level = 0; cpu_has(level); level++)
            ck_assert(!levels[level](POINTS, (const double(*)[3])given, BOX, positions, rounded));
    }
}

TEST_CASE(batch_rounding) {
    tcase_add_loop_test(tests, batches_round_as_single_points_do, 0, 4);
    tcase_add_loop_test(tests, a_far_point_is_found_anywhere_in_a_batch, 0, 3);
}
