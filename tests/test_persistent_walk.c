/* The persistent walk's rule, and its bits. Its distributions are in test_ensemble.c. */
#include "chain/cells.h"
#include "chain/trial.h"
#include "chain_cases.h"

static const Stream stream = {3, 0};
static const Steps steps = {
    .translation = {0x1000000, 0x2000000, 0x800000}, .is_persistent = true, .rotation = 0.5};

typedef struct {
    Position position;
    Orientation orientation;
} Pose;

static Pose tried(Pose pose, uint64_t sweep, uint32_t molecule, int site_count) {
    const Draw draw = persistent_draw(stream_draw(stream, sweep, molecule, PURPOSE_MOVE, 0), &steps,
                                      stream, sweep, molecule, pose.position.at[0]);
    const MoveKind kind = trial_kind(draw, site_count);
    return (Pose){position_add(pose.position, trial_shift(draw, &steps, kind)),
                  kind == MOVE_ROTATE ? trial_turn(draw, &steps, pose.orientation)
                                      : pose.orientation};
}

static Pose random_pose(uint32_t molecule) {
    return (Pose){ghost_position(stream_draw(stream, 0, molecule, PURPOSE_PROBE, 0)),
                  orientation_random(stream_draw(stream, 0, molecule, PURPOSE_PROBE, 1))};
}

static void assert_same_pose(Pose found, Pose expected) {
    for (int axis = 0; axis < 3; axis++)
        ck_assert_uint_eq(found.position.at[axis], expected.position.at[axis]);
    for (int k = 0; k < 4; k++) /* in units of 2^-30, after two roundings */
        ASSERT_NEAR(found.orientation.q[k], expected.orientation.q[k], 2);
}

START_TEST(a_trial_is_its_own_inverse) {
    for (uint32_t k = 0; k < 2000; k++) {
        const Pose start = random_pose(k);
        assert_same_pose(tried(tried(start, k / 2, k, 3), k / 2, k, 3), start);
    }
}
END_TEST

START_TEST(it_goes_on_after_an_acceptance_and_turns_back_after_a_rejection) {
    for (uint32_t k = 0; k < 2000; k++) {
        const uint64_t even = 2 * (uint64_t)k;
        const Pose start = random_pose(k), first = tried(start, even, k, 1);
        const Position shift = position_minus(first.position, start.position);
        assert_same_pose(tried(first, even + 1, k, 1),
                         (Pose){position_add(first.position, shift), start.orientation});
        assert_same_pose(tried(start, even + 1, k, 1),
                         (Pose){position_minus(start.position, shift), start.orientation});
        ck_assert_uint_ne(tried(start, even + 2, k, 1).position.at[1], first.position.at[1]);
    }
}
END_TEST

/* Searches rely on longest_shift. */
START_TEST(every_shift_is_as_long_as_the_step) {
    const Metric metric = metric_of_box(box_of_edges((double[]){16, 8, 32}), 1);
    ASSERT_NEAR(longest_shift(metric, &steps), 1.0 / 16, 1e-7);
    for (uint32_t k = 0; k < 2000; k++) {
        const Pose start = random_pose(k);
        const float r2 = separation(metric, tried(start, k, k, 1).position, start.position).r2;
        ASSERT_NEAR(sqrtf(r2), 1.0 / 16, 1e-7);
    }
}
END_TEST

/* The case lasts until the next call. */
static OpenCase walking(OpenCase open) {
    static char settings[1024];
    const char *own = open.chain.settings;
    snprintf(settings, sizeof settings, "run.walk=persistent%s%s", own && *own ? "|" : "",
             own ? own : "");
    open.chain.settings = settings;
    return open;
}

static OpenCase any_case(int number) {
    if (number < chain_case_count)
        return walking((OpenCase){.chain = chain_cases[number]});
    number -= chain_case_count;
    return walking(number < open_case_count ? open_cases[number]
                                            : model_case(number - open_case_count));
}

static int case_count(void) {
    return chain_case_count + open_case_count + model_case_count;
}

static const struct {
    const char *name;
    ChainTrace trace;
} known[] = {
    {"mixture", {0x5ca82341d58831d6, 0x8407d763ac28259b, 0x8e683ea20884429b, 0xe6997f606f3e4b79}},
    {"solution", {0xd8bc02beaaaeff1e, 0x6b22856976d265aa, 0xedf5e09f8d6aa818, 0xcf4d406d608e9c8f}},
};

START_TEST(cpu_gives_the_known_digests) {
    const OpenCase open = walking((OpenCase){.chain = *chain_case_named(known[_i].name)});
    assert_same_trace(known[_i].name, trace_open_chain(&cpu_backend, &open, (LaunchShape){0}, 0),
                      known[_i].trace);
}
END_TEST

/* Spans of one sweep part every pair of sweeps. */
START_TEST(spans_and_threads_change_nothing) {
    const OpenCase open = any_case(_i);
    assert_same_trace(
        open.chain.name,
        trace_open_chain(&cpu_backend, &open, (LaunchShape){.threads_per_chain = 2}, 1),
        trace_open_chain(&cpu_backend, &open, (LaunchShape){0}, 0));
}
END_TEST

START_TEST(gpu_follows_the_cpu) {
    SKIP_WITHOUT_GPU();
    static const LaunchShape shapes[] = {{0}, {.blocks_per_chain = 1}, {.link_capacity = 4}};
    for (int number = _i; number < case_count(); number += 4) {
        const OpenCase open = any_case(number);
        const ChainTrace expected = trace_open_chain(&cpu_backend, &open, shapes[0], 0);
        for (int k = 0; k < 3; k++)
            assert_same_trace(open.chain.name,
                              trace_open_chain(gpu_backend(0, NULL), &open, shapes[k], k / 2 * 5),
                              expected);
    }
}
END_TEST

TEST_CASE(persistent_walk) {
    tcase_add_test(tests, a_trial_is_its_own_inverse);
    tcase_add_test(tests, it_goes_on_after_an_acceptance_and_turns_back_after_a_rejection);
    tcase_add_test(tests, every_shift_is_as_long_as_the_step);
    tcase_add_loop_test(tests, cpu_gives_the_known_digests, 0, sizeof known / sizeof *known);
    tcase_add_loop_test(tests, spans_and_threads_change_nothing, 0, case_count());
}

TEST_CASE(gpu_persistent_walk) {
    tcase_add_loop_test(tests, gpu_follows_the_cpu, 0, 4);
}
