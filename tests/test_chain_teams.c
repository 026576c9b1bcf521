/* Threads that share a chain must give one thread's bits, wherever their team breaks up. */
#include "chain_cases.h"

/* Rounds that are not in step with a cycle's, so that teams break up in each kind of sum. */
static LaunchShape shape_number(int k, int case_number) {
    const int threads[] = {2, 3, 7};
    return (LaunchShape){.threads_per_chain = threads[(k + case_number) % 3],
                         .rounds_together = k == 0 ? 0 : 1 + (7 * case_number + 3 * k) % 23};
}

static void assert_teams_agree(const OpenCase *open, int case_number) {
    const ChainTrace alone =
        trace_open_chain(&cpu_backend, open, (LaunchShape){.threads_per_chain = 1}, 0);
    for (int k = 0; k < 3; k++) {
        const LaunchShape shape = shape_number(k, case_number);
        char name[128];
        snprintf(name, sizeof name, "%s, %d threads for %d rounds", open->chain.name,
                 shape.threads_per_chain, shape.rounds_together);
        assert_same_trace(name, trace_open_chain(&cpu_backend, open, shape, k), alone);
    }
}

START_TEST(teams_follow_rigid_molecules) {
    assert_teams_agree(&(OpenCase){.chain = chain_cases[_i]}, _i);
}
END_TEST

START_TEST(teams_follow_other_models) {
    for (int k = 0; k < model_case_count; k++) {
        const OpenCase open = model_case(k);
        if (!open.transfers.sweeps) /* transfers keep to one thread */
            assert_teams_agree(&open, k);
    }
}
END_TEST

/* Such a team sorts only every few sweeps, and each move has very many others to be corrected for.
 * The first case is hot, so that its atoms stray far from their cells. */
START_TEST(large_teams_miss_no_neighbour) {
    const ChainCase cases[] = {
        {"straying", PLAIN_DECK, "run.temperature=20|system.box=15|species.Ar.count=800", 0.22, 12,
         0, false},
        {"crowded", PLAIN_DECK, "system.box=9|potential.cutoff=4.5", 0.05, 3, 0, false}};
    assert_same_trace(
        cases[_i].name,
        trace_chain(&cpu_backend, &cases[_i], (LaunchShape){.threads_per_chain = 12}, 0),
        trace_chain(&cpu_backend, &cases[_i], (LaunchShape){.threads_per_chain = 1}, 0));
}
END_TEST

TEST_CASE(chain_teams) {
    tcase_add_loop_test(tests, teams_follow_rigid_molecules, 0, chain_case_count);
    tcase_add_test(tests, teams_follow_other_models);
    tcase_add_loop_test(tests, large_teams_miss_no_neighbour, 0, 2);
}
