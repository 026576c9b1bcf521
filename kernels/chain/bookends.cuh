/* The beginning and the end of a launch: a block takes up its chain, and hands it back. */
#ifndef PAIRMC_KERNELS_CHAIN_BOOKENDS_CUH
#define PAIRMC_KERNELS_CHAIN_BOOKENDS_CUH

#include "kernels/chain/measure.cuh"

/* Between sorts, molecules may drift this fraction of the range along an axis. */
constexpr float DRIFT_ALLOWED = 0.8f;

/* Lists pay if they last a few sweeps. At this drift, a first move cannot stray. */
constexpr int FEWEST_LISTED_SWEEPS = 4, LEAST_LISTED_DRIFT = 4;
constexpr float NARROWEST_SKIN = 10; /* in half steps */
constexpr float OWN_SHARE = 0.32f;

/* The skin covers the drift of both atoms of a pair. Any atom may use most of it, since few do; one
 * that uses more than the rest searches the cells for its own moves. */
DEVICE void plan_lists(const Team &team, float step) {
    BlockState &state = team.state();
    float skin =
        fminf(team.plan.list_skin * team.rules.range / (0.5f * step), 3 * MOST_DRIFT_STEPS);
    int own = max(LEAST_LISTED_DRIFT, (int)fmaf(OWN_SHARE, skin, 0.5f)), any = (int)skin - own;
    if (skin < NARROWEST_SKIN || team.launch.sweeps < FEWEST_LISTED_SWEEPS)
        return;
    state.list_step = step;
    state.listed_drift = own;
    state.most_drift = any;
    float range = fmaf((float)(own + any), 0.5f * step, team.rules.range);
    state.list_range = ball_around(&team.rules, state.space.metric, Position{}, range).radius;
}

template <class Kind> DEVICE void plan_cells(const Team &team) {
    const Rules &rules = team.rules;
    BlockState &state = team.state();
    float step = 0;
    for (int axis = 0; axis < 3; axis++)
        step = fmaxf(step,
                     (float)state.chain.longest.translation[axis] * state.space.metric.step[axis]);
    /* As in a cube, no shift is longer than two steps. */
    if (Kind::tilted)
        step = fmaxf(step, 0.505f * state.longest_shift);
    state.most_drift =
        2 * max(1, (int)fminf(DRIFT_ALLOWED * rules.range / step, (float)team.plan.drift_steps));
    state.listed_drift = 0;
    state.list_range = 0;
    state.list_step = 1;
    if (!Kind::molecular && team.plan.list_skin > 0)
        plan_lists(team, step);
    float radius = state.space.range + rules.diameter +
                   (state.longest_shift + (float)state.most_drift * step) / 2;
    radius = fmaxf(radius, state.list_range);
    state.cells = cells_plan(state.space.upright, 1.01f * team.plan.column_width * radius,
                             team.launch.capacity);
    state.list_stencil = stencil_of(&state.cells, state.list_range);
    allow_drift(state, state.most_drift);
    fit_stencil(rules, state);
    bool fits = cells_size(&state.cells) <= (uint32_t)team.plan.local_cells;
    state.first_slot = fits ? team.local_cells() : state.scratch.first_slot;
}

DEVICE void locate_arrays(const Team &team, uint32_t configuration) {
    const Launch &launch = team.launch;
    const Scratch &all = launch.scratch;
    size_t count = launch.capacity, molecules = team.chain * count;
    size_t cells = (size_t)team.chain * cells_capacity(launch.capacity);
    BlockState &state = team.state();
    state.scratch = Scratch{all.records + molecules,
                            {all.trials[0] + molecules, all.trials[1] + molecules},
                            all.slot_of + molecules,
                            all.cell_counts + cells,
                            all.first_slot + cells,
                            all.offsets + 2 * molecules * team.rules.most_sites,
                            all.lists + (all.lists ? molecules * WARP : 0),
                            all.turned + molecules,
                            all.candidates + molecules,
                            all.candidate_sites +
                                (1 + team.rules.has_waves) * molecules * team.rules.most_sites,
                            all.flips + 2 * molecules,
                            all.coins + (size_t)team.chain * coin_words(launch.capacity),
                            nullptr,
                            nullptr};
    state.stored = launch.stored + configuration * count;
    state.labels = launch.labels + configuration * count;
    state.orientations = launch.orientations + configuration * count;
}

DEVICE void copy_chain(const ChainState &from, int species_count, ChainCopy &to) {
    to.stream = from.stream;
    to.temperature = from.temperature;
    to.pressure = from.pressure;
    to.volume_step = from.volume_step;
    to.box = from.box;
    to.fault = from.fault;
    to.longest = longest_steps(&from, species_count);
    to.window = from.window;
}

template <class Kind> DEVICE void begin_launch(const Team &team) {
    if (threadIdx.x == 0) {
        BlockState &state = team.state();
        const Control &control = team.control();
        copy_chain(control.state, team.rules.species_count, state.chain);
        locate_arrays(team, control.configuration);
        state.arrivals = control.arrivals_before;
        state.sum_phase = control.sum_phase;
        state.temperature = temperature_in_quanta(&team.rules.potential, state.chain.temperature);
        state.volume_energy = Wide{0, 0};
        state.volume_moves = MoveCount{0, 0};
        state.recentering = 0;
        create_gate(&state.gate);
        state.wave_count = control.wave_count;
        state.spectrum = 0;
        enter_space(state, space_in<Kind>(team, state.chain.box));
        plan_cells<Kind>(team);
        if (is_adsorbed<Kind>(team))
            take_up_adsorbent(state, control.adsorbent);
    }
    int pair_count = team.rules.type_count * team.rules.type_count;
    if (threadIdx.x == 0)
        team.state().pairs =
            pair_count <= SHARED_PAIRS ? team.state().few_pairs : team.launch.tables->pairs;
    if (threadIdx.x < SHARED_PAIRS)
        team.state().few_pairs[threadIdx.x] = team.launch.tables->pairs[threadIdx.x];
    if (team.warp == 0) {
        BlockState &state = team.state();
        const ChainState &chain = team.control().state;
        memset(state.moves[team.lane], 0, sizeof *state.moves);
        state.chain.steps[team.lane] = chain.steps[team.lane];
        state.chain.counts[team.lane] = chain.counts[team.lane];
        __syncwarp();
        int32_t count = warp_sum((int32_t)state.chain.counts[team.lane]);
        if (team.lane == 0)
            state.count = (uint32_t)count;
    }
    if (threadIdx.x < SAMPLE_WORDS)
        team.state().sample_words[threadIdx.x] = 0;
    if (team.lane < 2)
        team.ledger()[team.lane] = 0;
    for (int bin = (int)threadIdx.x; bin < team.plan.local_bins; bin += (int)blockDim.x)
        team.local_bins()[bin] = 0;
    __syncthreads();
}

DEVICE void add_move_count(MoveCount &total, MoveCount count) {
    if (count.tried || count.accepted) {
        atomic_add_word(&total.tried, count.tried);
        atomic_add_word(&total.accepted, count.accepted);
    }
}

DEVICE void count_sweeps(const Team &team, uint32_t sweeps) {
    BlockState &state = team.state();
    if (team.block == 0 && team.warp == 0)
        state.moves[team.lane][BLOCK_SHIFTS].tried += sweeps * state.chain.counts[team.lane];
}

/* Every block has passed a barrier by now, so none still reads the control's old values. */
DEVICE void end_launch(const Team &team) {
    Control &control = team.control();
    const BlockState &state = team.state();
    team.block_add(team.lane < 2 ? team.ledger()[team.lane] : 0, 2, &control.energy);
    for (int k = 0; team.warp == 0 && k < BLOCK_MOVE_KINDS; k++) {
        const BlockMoves *own = state.moves[team.lane];
        MoveKind kind = k == BLOCK_TRANSFERS ? MOVE_TRANSFER : k ? MOVE_ROTATE : MOVE_TRANSLATE;
        uint64_t turns = k == BLOCK_SHIFTS ? own[BLOCK_TURNS].tried : 0;
        add_move_count(control.state.moves[kind][team.lane],
                       {own[k].tried - turns, own[k].accepted});
    }
    if (team.block == 0 && team.warp == 0)
        control.state.counts[team.lane] = state.chain.counts[team.lane];
    flush_local_bins(team);
    if (!team.is_leader())
        return;
    control.state.box = state.chain.box;
    control.state.fault = state.chain.fault;
    control.arrivals_before = state.arrivals;
    control.sum_phase = state.sum_phase;
    add_move_count(control.state.moves[MOVE_VOLUME][0], state.volume_moves);
    atomic_add_word(&control.energy.high, (uint64_t)state.volume_energy.high);
    atomic_add_word(&control.energy.low, (uint64_t)state.volume_energy.low);
}

DEVICE bool has_fault(const Team &team) {
    return uniform(team.state().chain.fault != FAULT_NONE);
}

#endif
