/* `gpu` against `cpu`, bit for bit: positions, counters, samples and histograms. */
#include "cards.h"
#include "chain_cases.h"
#include "device_rounding.h"

static const LaunchShape shapes[] = {
    {0},
    {.blocks_per_chain = 1},
    {.blocks_per_chain = 1, .threads_per_block = 32, .drift_steps = 3, .without_lists = true},
    {.blocks_per_chain = 3,
     .threads_per_block = 160,
     .drift_steps = 1,
     .column_width = 0.3,
     .without_lists = true},
    {.blocks_per_chain = 4, .threads_per_block = 64, .queue_capacity = 320},
    {.blocks_per_chain = 7, .link_capacity = 4},
    {.link_capacity = 4},
    {.queue_capacity = 1,
     .link_capacity = 8,
     .drift_steps = 7,
     .column_width = 1.1,
     .without_lists = true},
    {.without_search_ahead = true},
    {.blocks_per_chain = 4, .without_adjacent_moves = true},
};

#define LIQUID_OF(count)                                                                           \
    "[system]\ndensity = 0.776\n[species Ar]\ncount = " #count                                     \
    "\nsigma = 1\nepsilon = 1\n" DECK_POTENTIAL DECK_RUN

#define IN_TILTED_CELL(count)                                                                      \
    "[system]\ncell = 18.5 18.5 18.5 80 75 60\n[species Ar]\ncount = " #count                      \
    "\nsigma = 1\nepsilon = 1\n" DECK_POTENTIAL DECK_RUN

static const ChainCase large_cases[] = {
    {"2560", LIQUID_OF(2560), "", 0.13, 200, 0, false},
    {"4000", LIQUID_OF(4000), "", 0.13, 200, 0, false},
    {"4200", LIQUID_OF(4200), "", 0.13, 200, 0, false},
    {"4500", LIQUID_OF(4500), "", 0.13, 200, 0, false},
    {"12,600", LIQUID_OF(12600), "", 0.13, 50, 0, false},
    {"5000 in NPT", LIQUID_OF(5000), "run.pressure=1", 0.13, 50, 0, false},
    {"5999", LIQUID_OF(5999), "system.start=random", 0.13, 100, 0, false},
    {"132 chains", LIQUID_OF(1000), "", 0.13, 150, 132, false},
    {"crowded lists", LIQUID_OF(2000), "system.density=0.3|system.start=slab|system.slab_density=1",
     0.13, 150, 0, false},
    {"free flight", LIQUID_OF(2000), "run.temperature=500", 0.13, 150, 0, false},
    {"50,000", LIQUID_OF(50000), "observe.rdf=yes", 0.13, 12, 0, false},
    {"a million", LIQUID_OF(1000000), "system.start=random", 0.13, 3, 0, false},
    {"a long cutoff", LIQUID_OF(2000), "potential.cutoff=6.8", 0.13, 12, 0, false},
    {"64 chains", LIQUID_OF(2048), "run.pressure=1", 0.13, 12, 64, true},
    {"300 chains", LIQUID_OF(500), "", 0.13, 12, 300, false},
    {"water slab", WATER_DECK,
     "system.box=36.182 36.182 150|species.water.count=2560|system.start=slab|"
     "system.slab_density=0.0333|observe.profile=z",
     0.3, 30, 0, false},
    {"3000 waters", WATER_DECK, "system.box=45|species.water.count=3000|run.walk=persistent", 0.25,
     15, 0, false},
    {"persistent 6000", LIQUID_OF(6000), "run.walk=persistent", 0.1, 100, 0, false},
    {"persistent 4000", LIQUID_OF(4000), "run.walk=persistent", 0.2, 100, 0, false},
    {"far neighbours", LIQUID_OF(2048), "potential.neighbor_radius=4", 0.13, 30, 0, false},
    {"neighbours to the cutoff", LIQUID_OF(2048), "potential.neighbor_radius=3", 0.13, 30, 0,
     false},
    {"mixture", LIQUID_OF(2000) "[species B]\ncount = 900\nsigma = 0.88\nepsilon = 0.5\n",
     "run.walk=persistent", 0.2, 60, 0, false},
    {"four chains", LIQUID_OF(900), "", 0.13, 60, 4, true},
    {"dense gas", LIQUID_OF(4000), "system.density=0.3|run.temperature=1.5", 0.6, 60, 0, false},
    {"Ewald slab", WATER_DECK,
     "system.box=36.182 36.182 150|species.water.count=2560|system.start=slab|"
     "system.slab_density=0.0333|potential.electrostatics=ewald|potential.alpha=0.28|potential."
     "ewald_n2=1462",
     0.3, 9, 0, false},
    {"4000 waters in NPT", WATER_DECK,
     "system.box=50|species.water.count=4000|potential.electrostatics=ewald|run.pressure=1", 0.3, 4,
     0, false},
    {"4000 in a tilted cell", IN_TILTED_CELL(4000), "", 0.11, 150, 0, false},
    {"2560 in a tilted cell", IN_TILTED_CELL(2560), "", 0.13, 150, 0, false},
};

START_TEST(every_launch_shape_follows_the_cpu) {
    SKIP_WITHOUT_GPU();
    const ChainCase *chain_case = &chain_cases[_i];
    ChainTrace expected = trace_chain(&cpu_backend, chain_case, shapes[0], 0);
    for (int k = 0; k < (int)(sizeof shapes / sizeof *shapes); k++) {
        char name[64];
        snprintf(name, sizeof name, "%s, shape %d", chain_case->name, k);
        assert_same_trace(name, trace_chain(gpu_backend(0, NULL), chain_case, shapes[k], k % 2 * 5),
                          expected);
    }
}
END_TEST

START_TEST(large_systems_follow_the_cpu) {
    SKIP_WITHOUT_GPU();
    const ChainCase *chain_case = &large_cases[_i];
    assert_same_trace(chain_case->name, trace_chain(gpu_backend(0, NULL), chain_case, shapes[0], 0),
                      trace_chain(&cpu_backend, chain_case, shapes[0], 0));
}
END_TEST

#define SPHERES_OF(keys, form)                                                                     \
    "[system]\ndensity = 0.6\n[species A]\ncount = 200\nsigma = 1\n" keys                          \
    "[potential]\nform = " form "\n" DECK_RUN

/* Small enough for compute-sanitizer. */
START_TEST(samples_behind_the_moves_match_the_cpu) {
    SKIP_WITHOUT_GPU();
    const ChainCase cases[] = {
        {"persistent", LIQUID_OF(200), "run.walk=persistent", 0.3, 15, 0, false},
        {"ions", chain_case_named("ions")->deck, "potential.overlap_radius=0.9", 0.1, 7, 0, false},
        {"hard spheres", SPHERES_OF("", "hard-sphere"), "potential.neighbor_radius=1", 0.05, 7, 0,
         false},
        {"square well", SPHERES_OF("epsilon = 1\nwell_width = 1.5\n", "square-well"),
         "potential.neighbor_radius=1.2", 0.1, 7, 0, false},
    };
    assert_same_trace(cases[_i].name, trace_chain(gpu_backend(0, NULL), &cases[_i], shapes[0], 0),
                      trace_chain(&cpu_backend, &cases[_i], shapes[0], 0));
}
END_TEST

START_TEST(plans_for_smaller_cards_follow_the_cpu) {
    SKIP_WITHOUT_GPU();
    static const DeviceLimits cards[] = {CARD_T4, CARD_RTX_2080_TI, CARD_RTX_4090};
    static const ChainCase cases[] = {
        {"1200", LIQUID_OF(1200), "", 0.13, 60, 0, false},
        {"2048", LIQUID_OF(2048), "", 0.13, 60, 0, false},
        {"4000", LIQUID_OF(4000), "observe.rdf=yes|observe.rdf_bins=4000", 0.13, 30, 0, false},
        {"3700 in NPT", LIQUID_OF(3700), "run.pressure=1", 0.13, 20, 0, false},
        {"4 chains", LIQUID_OF(520), "", 0.13, 60, 4, false},
        {"200 chains", LIQUID_OF(256), "observe.rdf=yes|observe.rdf_bins=4000", 0.13, 9, 200,
         false},
        {"water", WATER_DECK, "system.box=36|species.water.count=1500", 0.3, 6, 0, false},
    };
    ChainTrace expected = trace_chain(&cpu_backend, &cases[_i], shapes[0], 0);
    for (int k = 0; k < 3; k++)
        assert_same_trace(
            cases[_i].name,
            trace_chain(gpu_backend(0, NULL), &cases[_i], (LaunchShape){.card = cards[k]}, 0),
            expected);
}
END_TEST

enum { PROPOSALS = 100, FRAMES = FRAMES_IN_FLIGHT };

typedef struct {
    double changes[PROPOSALS];
    Sample frames[FRAMES];
} Answers;

static void answer(const Backend *backend, const ChainCase *chain_case, Answers *answers) {
    Error error;
    ChainRig rig = rig_create(backend, chain_case, shapes[0]);
    Proposal proposals[PROPOSALS];
    for (uint32_t k = 0; k < PROPOSALS; k++) {
        Draw draw = stream_draw((Stream){1, 0}, 0, k, PURPOSE_PROBE, 0);
        proposals[k] = (Proposal){draw.word[3] % rig.configuration.count,
                                  {{draw.word[0], draw.word[1], draw.word[2]}},
                                  orientation_random(draw)};
    }
    ASSERT_OK(
        backend->energy_changes(rig.engine, 0, proposals, PROPOSALS, answers->changes, &error));
    FrameTimes times = {0, 0};
    for (int k = 0; k < FRAMES; k++) {
        rig.configuration.position[proposals[k].molecule] = proposals[k].position;
        rig.configuration.box.edge[k % 3] *= 1.01;
        ASSERT_OK(backend->submit_frame(rig.engine, &rig.configuration, rig.states, k, &error));
    }
    for (int k = 0; k < FRAMES; k++)
        ASSERT_OK(backend->collect_frame(rig.engine, &answers->frames[k], &times, &error));
    rig_free(&rig);
}

START_TEST(proposals_and_frames_match_the_cpu) {
    SKIP_WITHOUT_GPU();
    const char *const names[] = {"cut",    "mixture", "hard core", "solution",
                                 "tilted", "ewald",   "ewald ions"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        ChainCase chain_case = *chain_case_named(names[k]);
        chain_case.chains = 1;
        Answers on_gpu, on_cpu;
        answer(gpu_backend(0, NULL), &chain_case, &on_gpu);
        answer(&cpu_backend, &chain_case, &on_cpu);
        ck_assert_mem_eq(&on_gpu, &on_cpu, sizeof on_gpu);
    }
}
END_TEST

START_TEST(proposals_and_frames_of_other_models_match_the_cpu) {
    SKIP_WITHOUT_GPU();
    for (int k = 0; k < model_case_count; k++) {
        OpenCase open = model_case(k);
        if (open.transfers.sweeps)
            continue;
        open.chain.chains = 1;
        open.chain.is_ladder = false;
        Answers on_gpu, on_cpu;
        answer(gpu_backend(0, NULL), &open.chain, &on_gpu);
        answer(&cpu_backend, &open.chain, &on_cpu);
        ck_assert_mem_eq(&on_gpu, &on_cpu, sizeof on_gpu);
    }
}
END_TEST

START_TEST(quick_division_and_root_round_correctly) {
    SKIP_WITHOUT_GPU();
    Error error;
    uint64_t tried, faults;
    ASSERT_OK(count_rounding_faults(&tried, &faults, &error));
    ck_assert_uint_eq(tried, UINT64_C(200) << 23);
    ck_assert_uint_eq(faults, 0);
}
END_TEST

TEST_CASE(gpu_chain_shapes) {
    tcase_add_test(tests, quick_division_and_root_round_correctly);
    tcase_add_loop_test(tests, every_launch_shape_follows_the_cpu, 0, chain_case_count);
    tcase_add_test(tests, proposals_and_frames_match_the_cpu);
}

TEST_CASE(gpu_chain_models_frames) {
    tcase_add_test(tests, proposals_and_frames_of_other_models_match_the_cpu);
}

TEST_CASE(gpu_chain_behind) {
    tcase_add_loop_test(tests, samples_behind_the_moves_match_the_cpu, 0, 4);
}

TEST_CASE(gpu_chain_cards) {
    tcase_add_loop_test(tests, plans_for_smaller_cards_follow_the_cpu, 0, 7);
}

TEST_CASE(gpu_chain_large) {
    tcase_add_loop_test(tests, large_systems_follow_the_cpu, 0,
                        sizeof large_cases / sizeof *large_cases);
}
