/* The `cpu` backend's search, at each vector level, against a test of every point. */
#include "backend/cpu/loops.h"
#include "harness.h"
#include "model/cell.h"

#include <stdlib.h>

enum { POINTS = 600, SCENES = 400 };

/* Half of the points lie within 2 % of the ball's surface, where rounding decides. */
typedef struct {
    Space space;
    Ball ball;
    Cells cells;
    Position points[POINTS];
} Scene;

static Draw draw_of(uint32_t seed, uint32_t number) {
    return stream_draw((Stream){seed, 0}, 0, number, PURPOSE_PROBE, 0);
}

/* Edges are from 1 to 3000 radii, and every other cell is tilted. */
static void fill_scene(Scene *scene, uint32_t seed) {
    const Draw size = draw_of(seed, POINTS), tilt = draw_of(seed, POINTS + 1);
    const double longest = seed % 8 < 2 ? 3000 : 12;
    double cell[CELL_NUMBERS];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = pow(longest, word_to_unit(size.word[axis]));
        cell[CELL_ANGLES + axis] = 90 + seed % 2 * 25 * word_to_symmetric(tilt.word[axis]);
    }
    const Rules rules = {.potential.length_unit = 1};
    scene->space = space_of(&rules, NULL, box_of_cell(cell));
    scene->ball = (Ball){ghost_position(draw_of(seed, POINTS + 2)), 1};
    scene->cells =
        cells_plan(scene->space.upright, 0.2f + 2 * (float)word_to_unit(size.word[3]), POINTS);
    for (uint32_t i = 0; i < POINTS; i++) {
        const Draw draw = draw_of(seed, i);
        const double body[3] = {1 + 0.02 * word_to_symmetric(draw.word[3]), 0, 0};
        scene->points[i] = i % 2 ? ghost_position(draw)
                                 : site_position(scene->space.inverse, scene->ball.centre,
                                                 site_offset(orientation_random(draw), body));
    }
}

static void sort_points(const Scene *scene, uint32_t *first_slot, CellList *list) {
    list->cells = scene->cells;
    list->first_slot = first_slot;
    for (uint32_t i = 0; i < POINTS; i++)
        first_slot[cell_of(&scene->cells, scene->points[i])]++;
    for (uint32_t cell = 1; cell < cells_size(&scene->cells); cell++)
        first_slot[cell] += first_slot[cell - 1];
    for (uint32_t i = 0; i < POINTS; i++)
        cell_list_put(list, --first_slot[cell_of(&scene->cells, scene->points[i])],
                      scene->points[i], i);
}

static void assert_finds(const Loops *loops, const Scene *scene, CellList *list, uint32_t first) {
    static uint32_t words[4][POINTS + VECTOR_PADDING];
    Points found = {{words[0], words[1], words[2]}, words[3], 0};
    int times[POINTS] = {0};
    for (uint32_t slot = 0; slot < POINTS; slot++)
        cell_list_show(list, slot, slot % 7 != 0);
    loops->find(list, &scene->space, &scene->ball, first, &found);
    int wrong = 0;
    for (uint32_t k = 0; k < found.count; k++) {
        const Position centre = points_get(&found, k);
        wrong += memcmp(&centre, &scene->points[found.molecule[k]], sizeof centre) != 0;
        times[found.molecule[k]]++;
    }
    ck_assert_int_eq(wrong, 0);
    const Metric metric = *space_ball_metric(&scene->space, scene->ball.radius);
    for (uint32_t slot = 0; slot < POINTS; slot++) {
        const Entry entry = list->entries[slot];
        const bool may = slot >= first && slot % 7 != 0,
                   must = may && separation(metric, entry.centre, scene->ball.centre).r2 < 0.9999f;
        if (times[entry.molecule] < must || times[entry.molecule] > may)
            ck_abort_msg("slot %u was found %d times", slot, times[entry.molecule]);
    }
}

static const Loops *loops_of(VectorLevel level) {
#ifdef __x86_64__
    if (level != VECTOR_BASELINE)
        return level == VECTOR_AVX2 ? &loops_avx2 : &loops_avx512;
#endif
    (void)level;
    return &loops_baseline;
}

START_TEST(finds_each_shown_point_in_the_ball_once) {
    for (uint32_t seed = 0; seed < SCENES; seed++) {
        Scene scene;
        fill_scene(&scene, seed);
        void *memory = calloc(cell_list_bytes(POINTS), 1);
        uint32_t *first_slot = calloc(cells_size(&scene.cells), sizeof *first_slot);
        CellList list = cell_list_in(memory, POINTS);
        sort_points(&scene, first_slot, &list);
        for (VectorLevel level = VECTOR_BASELINE; level <= cpu_vector_level(); level++)
            assert_finds(loops_of(level), &scene, &list, seed % 3 ? 0 : seed);
        free(first_slot);
        free(memory);
    }
}
END_TEST

TEST_CASE(cpu_search) {
    tcase_add_test(tests, finds_each_shown_point_in_the_ball_once);
}
