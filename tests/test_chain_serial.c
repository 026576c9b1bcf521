/* The chain's definition, as a plain loop over all pairs, against the `cpu` backend and against the
 * batched decision rule that the GPU uses. */
#include "chain/decide.h"
#include "chain_cases.h"
#include "model/cell.h"

typedef struct {
    Position position;
    Orientation orientation;
} Pose;

typedef struct {
    Rules rules;
    Tables tables;
    Metric metric;
    ChainState state;
    Configuration *configuration;
} Plain;

static Plain *plain_of(ChainRig *rig) {
    Plain *plain = calloc(1, sizeof *plain);
    rules_create(&plain->rules, &plain->tables, rig->setup.model, rig->setup.counts,
                 &rig->setup.observe);
    plain->configuration = &rig->configuration;
    plain->metric = metric_of_box(rig->configuration.box, plain->rules.potential.length_unit);
    plain->state = rig->states[0];
    return plain;
}

static const Shape *shape_of(const Plain *plain, uint32_t i) {
    return &plain->tables.shapes[plain->configuration->species[i]];
}

static Pose pose_of(const Plain *plain, uint32_t i) {
    const Configuration *now = plain->configuration;
    return (Pose){now->position[i],
                  now->orientation ? now->orientation[i] : orientation_identity()};
}

static void set_pose(Plain *plain, uint32_t i, Pose pose) {
    plain->configuration->position[i] = pose.position;
    if (plain->configuration->orientation)
        plain->configuration->orientation[i] = pose.orientation;
}

static Position site_of(const Plain *plain, uint32_t i, Pose pose, int k) {
    return site_position(metric_inverse(plain->metric), pose.position,
                         site_offset(pose.orientation, shape_of(plain, i)->site_offset[k]));
}

static Change interaction(const Plain *plain, uint32_t i, Pose at_i, uint32_t j, Pose at_j) {
    const Potential *potential = &plain->rules.potential;
    const Shape *a = shape_of(plain, i), *b = shape_of(plain, j);
    Change sum = {0, 0};
    for (int k = 0; k < a->site_count; k++) {
        for (int l = 0; l < b->site_count; l++) {
            PairTerms terms =
                plain->tables.pairs[a->site_type[k] * plain->rules.type_count + b->site_type[l]];
            float r2 =
                separation(plain->metric, site_of(plain, i, at_i, k), site_of(plain, j, at_j, l))
                    .r2;
            sum.energy += pair_energy(potential, potential->screening, terms, r2,
                                      extended_path(potential), true);
            sum.overlaps += r2 < potential->overlap2;
        }
    }
    return sum;
}

typedef struct {
    Pose from, to;
    int64_t threshold;
} Move;

static Move move_of(const Plain *plain, uint64_t sweep, uint32_t i) {
    const ChainState *state = &plain->state;
    Draw draw = persistent_draw(stream_draw(state->stream, sweep, i, PURPOSE_MOVE, 0), state->steps,
                                state->stream, sweep, i, pose_of(plain, i).position.at[0]);
    Move move = {pose_of(plain, i), pose_of(plain, i),
                 move_threshold(temperature_in_quanta(&plain->rules.potential, state->temperature),
                                (float)trial_allowance(draw))};
    const MoveKind kind = trial_kind(draw, shape_of(plain, i)->site_count);
    if (kind == MOVE_ROTATE)
        move.to.orientation = trial_turn(draw, state->steps, move.from.orientation);
    move.to.position = position_add(move.from.position, trial_shift(draw, state->steps, kind));
    return move;
}

static Change effect(const Plain *plain, uint32_t i, const Move *move, uint32_t j, Pose at_j) {
    return change_minus(interaction(plain, i, move->to, j, at_j),
                        interaction(plain, i, move->from, j, at_j));
}

static void serial_sweep(Plain *plain, uint64_t sweep) {
    for (uint32_t i = 0; i < plain->configuration->count; i++) {
        Move move = move_of(plain, sweep, i);
        Change change = {0, 0};
        for (uint32_t j = 0; j < plain->configuration->count; j++)
            if (j != i)
                change = change_plus(change, effect(plain, i, &move, j, pose_of(plain, j)));
        if (move_is_accepted(change, move.threshold))
            set_pose(plain, i, move.to);
    }
}

static Bounds bounds_of(const Plain *plain, const Move *moves, const Verdict *verdicts,
                        uint32_t i) {
    Bounds bounds = {{0, 0}, {0, 0}};
    for (uint32_t j = 0; j < plain->configuration->count; j++) {
        if (j == i)
            continue;
        bool moved = j < i && verdicts[j] == VERDICT_ACCEPT;
        Change known = effect(plain, i, &moves[i], j, moved ? moves[j].to : moves[j].from);
        bounds = (Bounds){change_plus(bounds.least, known), change_plus(bounds.most, known)};
        if (j < i && verdicts[j] == VERDICT_OPEN)
            bounds = bounds_widen(bounds,
                                  change_minus(effect(plain, i, &moves[i], j, moves[j].to), known));
    }
    return bounds;
}

/* Each round goes from the last move to the first, so it sees only earlier rounds' verdicts. */
static int batched_sweep(Plain *plain, uint64_t sweep) {
    uint32_t count = plain->configuration->count, open = count;
    Move *moves = calloc(count, sizeof *moves);
    Verdict *verdicts = calloc(count, sizeof *verdicts);
    for (uint32_t i = 0; i < count; i++)
        moves[i] = move_of(plain, sweep, i);
    int rounds = 0;
    for (; open > 0; rounds++) {
        for (uint32_t i = count; i-- > 0;) {
            if (verdicts[i] != VERDICT_OPEN)
                continue;
            verdicts[i] = bounds_verdict(bounds_of(plain, moves, verdicts, i), moves[i].threshold);
            open -= verdicts[i] != VERDICT_OPEN;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (verdicts[i] == VERDICT_ACCEPT)
            set_pose(plain, i, moves[i].to);
    free(moves);
    free(verdicts);
    return rounds;
}

enum { FIRST_TILTED = 37, RANDOM_CASES = 55 };

/* Cell, count, step, temperature and potential all follow from the seed. */
static ChainCase random_case(uint32_t seed, char settings[512]) {
    static const char *const truncations[] = {"cut", "tail", "shift", "force-shift"};
    Draw size = stream_draw((Stream){seed, 0}, 0, 0, PURPOSE_PROBE, 0);
    Draw kind = stream_draw((Stream){seed, 0}, 0, 0, PURPOSE_PROBE, 1);
    Draw tilt = stream_draw((Stream){seed, 0}, 0, 0, PURPOSE_PROBE, 2);
    bool water = seed % 6 == 0, is_persistent = seed % 5 < 2;
    /* A persistent walk has no shorter trials, so with long steps it would never move. */
    double longest = is_persistent ? 0.2 : 0.5;
    double sigma = water ? 3.166 : 1;
    double cell[CELL_NUMBERS];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = sigma * (3.5 + (water ? 1 : 4) * word_to_unit(size.word[axis]));
        cell[CELL_ANGLES + axis] =
            90 + (seed < FIRST_TILTED ? 0 : 25 * word_to_symmetric(tilt.word[axis]));
    }
    Box box = box_of_cell(cell);
    double density = 0.3 + 0.6 * word_to_unit(size.word[3]);
    int length = snprintf(
        settings, 512,
        "run.seed=%u|system.cell=%g %g %g %g %g "
        "%g|species.%s.count=%d|system.start=%s|potential.cutoff=%g|"
        "potential.truncation=%s|run.walk=%s",
        seed, cell[0], cell[1], cell[2], cell[3], cell[4], cell[5], water ? "water" : "Ar",
        (int)(density * box_volume(box) / (sigma * sigma * sigma)), seed % 2 ? "random" : "fcc",
        box_shortest_width(box) * (0.35 + 0.149 * word_to_unit(kind.word[0])),
        truncations[kind.word[1] % 4], is_persistent ? "persistent" : "random");
    if (kind.word[2] % 3 == 0)
        snprintf(settings + length, (size_t)(512 - length), "|potential.overlap_radius=%g",
                 water ? 1.5 : 0.9);
    return (ChainCase){.name = "random",
                       .deck = water ? "[system]\nunits = real\n" WATER_SECTIONS
                                     : DECK_SPECIES DECK_POTENTIAL DECK_RUN,
                       .settings = settings,
                       .step = sigma * (0.05 + longest * word_to_unit(kind.word[3])),
                       .sweeps = 3};
}

START_TEST(batched_rule_and_cpu_follow_the_serial_loop) {
    Error error;
    char settings[512];
    ChainCase chain_case = random_case((uint32_t)_i, settings);
    ChainRig serial = rig_create(&cpu_backend, &chain_case, (LaunchShape){0});
    ChainRig batched = rig_create(&cpu_backend, &chain_case, (LaunchShape){0});
    Plain *by_loop = plain_of(&serial), *by_rounds = plain_of(&batched);
    uint64_t start = configuration_digest(&serial.configuration);
    int rounds = 0;
    for (int sweep = 0; sweep < chain_case.sweeps; sweep++) {
        serial_sweep(by_loop, (uint64_t)sweep);
        rounds += batched_sweep(by_rounds, (uint64_t)sweep);
    }
    uint64_t expected = configuration_digest(&serial.configuration);
    ck_assert_uint_ne(expected, start);
    ck_assert_int_gt(rounds, chain_case.sweeps);
    ck_assert_uint_eq(configuration_digest(&batched.configuration), expected);

    Span span = {.count = (uint64_t)chain_case.sweeps};
    ASSERT_OK(cpu_backend.advance(serial.engine, &span, serial.states, NULL, &error));
    ASSERT_OK(cpu_backend.fetch(serial.engine, 0, &serial.configuration, &error));
    ck_assert_uint_eq(configuration_digest(&serial.configuration), expected);
    free(by_loop);
    free(by_rounds);
    rig_free(&serial);
    rig_free(&batched);
}
END_TEST

/* More neighbours than the inner loops take at once, in moves and in samples. */
START_TEST(cpu_sums_many_neighbours) {
    Error error;
    Audit audit;
    const ChainCase crowd = {
        .deck = PLAIN_DECK, .settings = "species.Ar.count=1372|potential.cutoff=6", .step = 0.1};
    ChainRig rig = rig_create(&cpu_backend, &crowd, (LaunchShape){0});
    Plain *plain = plain_of(&rig);
    serial_sweep(plain, 0);
    int64_t energy = 0;
    for (uint32_t i = 0; i < rig.configuration.count; i++)
        for (uint32_t j = 0; j < i; j++)
            energy += interaction(plain, i, pose_of(plain, i), j, pose_of(plain, j)).energy;
    ASSERT_OK(cpu_backend.advance(rig.engine, &(Span){.count = 1}, rig.states, NULL, &error));
    ASSERT_OK(cpu_backend.audit(rig.engine, 0, &audit, &error));
    ASSERT_NEAR(audit.energy, (double)energy * plain->rules.potential.quantum, 0);
    ASSERT_NEAR(audit.drift, 0, 0);
    free(plain);
    rig_free(&rig);
}
END_TEST

START_TEST(trials_are_exactly_symmetric) {
    for (uint32_t k = 0; k < 10000; k++) {
        Steps steps = {{1, 0x12345678, MAX_TRANSLATION_STEP}, k % 2, 0};
        Draw draw = stream_draw((Stream){3, 0}, 0, k, PURPOSE_MOVE, 0), mirrored = draw;
        for (int word = 0; word < 3; word++)
            mirrored.word[word] = ~draw.word[word];
        Position both = position_add(trial_shift(draw, &steps, MOVE_TRANSLATE),
                                     trial_shift(mirrored, &steps, MOVE_TRANSLATE));
        ck_assert_uint_eq(both.at[0] | both.at[1] | both.at[2], 0);
        ck_assert_int_eq(trial_kind(draw, 3), trial_kind(mirrored, 3));
    }
}
END_TEST

START_TEST(wide_sums_do_not_wrap) {
    Wide sum = {0, 0};
    for (int k = 0; k < 1024; k++)
        sum = wide_add(wide_add(sum, INT64_C(1) << 62), -1);
    ASSERT_NEAR(wide_to_double(sum), 0x1p72, 0);
    ASSERT_NEAR(wide_to_double(wide_minus(sum, (Wide){INT64_C(1) << 40, 0})), -1024, 0);
}
END_TEST

TEST_CASE(chain_serial) {
    tcase_add_loop_test(tests, batched_rule_and_cpu_follow_the_serial_loop, 1, RANDOM_CASES);
    tcase_add_test(tests, cpu_sums_many_neighbours);
    tcase_add_test(tests, trials_are_exactly_symmetric);
    tcase_add_test(tests, wide_sums_do_not_wrap);
}
