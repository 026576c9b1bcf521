/* The `gpu` backend's table: moving states to and from the device, and launching its kernels. */
#include "kernels/chain/engine.cuh"

extern "C" {
#include "energy/evaluator.h"
}

#include <algorithm>

static size_t weight_count(const Rules &rules, size_t samples) {
    return rules.observe.widom ? samples * (size_t)rules.species_count : 0;
}

bool SampleBuffers::prepare(Launch &launch, size_t count, cudaStream_t stream, Error *error) {
    /* Spans grow while a run finds its pace, and pinning memory is slow. */
    size_t room = count > raw.host.capacity ? 2 * count : count;
    if (!raw.reserve(room, error) || !weights.reserve(weight_count(launch.rules, room), error))
        return false;
    CUDA_TRY(raw.clear(count, stream));
    CUDA_TRY(weights.clear(weight_count(launch.rules, count), stream));
    launch.samples = raw.device.data;
    launch.weights = weights.device.data;
    return true;
}

bool SampleBuffers::download(const Rules &rules, size_t count, cudaStream_t stream,
                             Error *error) const {
    CUDA_TRY(raw.download(0, count, stream));
    CUDA_TRY(weights.download(0, weight_count(rules, count), stream));
    return true;
}

void SampleBuffers::convert(const Rules &rules, const Model *model, size_t index, uint64_t sweep,
                            double temperature, Sample *sample) const {
    sample_from_raw(&rules, model, raw.host.data + index,
                    weights.host.data + weight_count(rules, index), sweep, temperature, sample);
}

void pack_records(const Configuration *configuration, Record *records) {
    for (uint32_t i = 0; i < configuration->count; i++)
        records[i] = Record{configuration->position[i], tag_of(i, configuration->species[i])};
}

const void *kernel_of(const Rules &rules, bool is_tilted) {
    if (rules.is_flexible || (rules.potential.cubics && keeps_sites(&rules)))
        return rules.has_waves ? full_ewald_kernel() : full_kernel();
    if (rules.potential.cubics)
        return needs_general_kernel(&rules, is_tilted) ? splined_general_kernel()
                                                       : splined_chain_kernel();
    if (!needs_general_kernel(&rules, is_tilted))
        return is_tilted ? tilted_chain_kernel() : chain_kernel(variant_of(rules));
    if (rules.has_adsorbent)
        return rules.has_waves ? adsorbent_ewald_kernel() : adsorbent_kernel();
    if (rules.has_waves)
        return ewald_kernel();
    return is_tilted ? tilted_kernel(rules.most_sites > 1) : open_kernel(variant_of(rules));
}

bool enqueue_cycles(GpuEngine &engine, Launch &launch, const Control *chains, int chain_count,
                    Error *error) {
    /* Counts that change may yet grow into their room. */
    Workload load = {chain_count / launch.boxes,        launch.capacity / 4, 0, INFINITY, 0, false,
                     chains->state.steps->is_persistent};
    double volume = INFINITY;
    for (int chain = 0; chain < chain_count; chain++) {
        load.count = std::max(load.count, composition_total(chains[chain].state.counts));
        volume = std::min(volume, box_volume(chains[chain].state.box));
        const Steps longest = longest_steps(&chains[chain].state, launch.rules.species_count);
        const Metric metric =
            metric_of_box(chains[chain].state.box, launch.rules.potential.length_unit);
        const double shift = longest_shift(metric, &longest) / launch.rules.range;
        load.least_shift = std::min(load.least_shift, shift);
        load.most_shift = std::max(load.most_shift, shift);
        load.is_tilted |= box_is_tilted(chains[chain].state.box);
    }
    load.neighbors = expected_neighbors(&launch.rules, engine.setup.model, load.count, volume);
    if (launch.rules.has_adsorbent)
        load = workload_with_adsorbent(&launch.rules, load);
    Plan plan = plan_launch(&launch.rules, load, engine.limits, &engine.setup.shape);
    if (launch.task != Task::run)
        plan.list_skin = 0;
    if (!engine.lists.reserve(list_shares(plan, chain_count, launch.capacity), error))
        return false;
    launch.scratch.lists = engine.lists.data;
    launch.plan = plan;
    launch.is_walk_persistent = load.is_persistent;
    const void *kernel = kernel_of(launch.rules, load.is_tilted);
    dim3 grid((unsigned)load.teams, (unsigned)plan.blocks), block((unsigned)(plan.warps * WARP));
    void *arguments[] = {&launch};
    size_t shared = (size_t)plan.shared_bytes;
    if (plan.blocks > 1)
        CUDA_TRY(
            cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared, engine.stream));
    else
        CUDA_TRY(cudaLaunchKernel(kernel, grid, block, arguments, shared, engine.stream));
    return true;
}

namespace {

/* Keeps a launch's counters from wrapping. */
constexpr uint64_t MOST_MOVES_PER_LAUNCH = 1 << 30, MOST_OPEN_SWEEPS = 4096;

Control &control_of(const GpuEngine &engine, int chain) {
    return engine.controls.host.data[chain];
}

bool set_state(GpuEngine &engine, int chain, const ChainState &state, Error *error) {
    const Rules &rules = engine.launch.rules;
    Control &control = control_of(engine, chain);
    if (control.state.temperature != state.temperature) {
        size_t first = chain * type_pair_count(rules);
        rules_pair_steps(&rules, engine.setup.model, state.temperature,
                         engine.pair_steps.host.data + first);
        CUDA_TRY(engine.pair_steps.upload(first, type_pair_count(rules), engine.stream));
    }
    control.state = state;
    return true;
}

/* Runs a launch that changes nothing on one chain, with the whole device. */
bool enqueue_on_chain(GpuEngine &engine, Launch &launch, int chain, Error *error) {
    launch.controls += chain;
    launch.waves.numbers += (size_t)chain * launch.waves.capacity;
    launch.pair_steps += chain * type_pair_count(launch.rules);
    CUDA_TRY(engine.controls.upload((size_t)chain, 1, engine.stream));
    return enqueue_cycles(engine, launch, &control_of(engine, chain), 1, error);
}

bool survey(GpuEngine &engine, int chain, RawSample *fresh, Error *error) {
    Launch launch = engine.launch;
    launch.task = Task::survey;
    launch.sweeps_to_sample = 0;
    if (!engine.samples.prepare(launch, 1, engine.stream, error) ||
        !enqueue_on_chain(engine, launch, chain, error))
        return false;
    CUDA_TRY(engine.samples.raw.download(0, 1, engine.stream));
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    *fresh = engine.samples.raw.host.data[0];
    return true;
}

/* Skips an array that the engine lacks. */
template <class T> cudaError_t copy(const GpuEngine &engine, T *to, const T *from, size_t count) {
    return to && from && count
               ? cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, engine.stream)
               : cudaSuccess;
}

template <class T>
T *row_of(const GpuEngine &engine, const Buffer<T> &array, int chain, size_t each = 1) {
    size_t first = (size_t)control_of(engine, chain).configuration * engine.launch.capacity * each;
    return array.data ? array.data + first : nullptr;
}

bool gpu_load(Engine *base, int chain, const Configuration *configuration, ChainState *state,
              Error *error) {
    GpuEngine &engine = gpu_engine(base);
    uint32_t count = configuration->count;
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    if (!gpu_reserve(engine, count, error) || !gpu_set_waves(engine, chain, state->ewald, error) ||
        !gpu_set_adsorbent(engine, chain, *state, configuration->box, error))
        return false;
    pack_records(configuration, engine.staged.data);
    CUDA_TRY(copy(engine, row_of(engine, engine.stored, chain), engine.staged.data, count));
    CUDA_TRY(copy(engine, row_of(engine, engine.orientations, chain), configuration->orientation,
                  count));
    CUDA_TRY(copy(engine, row_of(engine, engine.labels, chain), configuration->label, count));
    const size_t arms = arms_of_a_molecule(engine.launch.rules);
    CUDA_TRY(
        copy(engine, row_of(engine, engine.arms, chain, arms), configuration->arms, count * arms));
    state->box = configuration->box;
    configuration_count_species(configuration, state->counts);
    RawSample fresh;
    if (!set_state(engine, chain, *state, error) || !survey(engine, chain, &fresh, error))
        return false;
    control_of(engine, chain).energy = wide_normalize(fresh.sums[SUM_ENERGY]);
    return check_start(&fresh, error);
}

bool gpu_fetch(Engine *base, int chain, Configuration *configuration, Error *error) {
    GpuEngine &engine = gpu_engine(base);
    uint32_t count = composition_total(control_of(engine, chain).state.counts);
    if (!configuration_reserve(configuration, count, error) ||
        (engine.labels.data && !configuration_label(configuration, 0, error)))
        return false;
    configuration->count = count;
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    CUDA_TRY(copy(engine, engine.staged.data, row_of(engine, engine.stored, chain), count));
    CUDA_TRY(copy(engine, configuration->orientation, row_of(engine, engine.orientations, chain),
                  count));
    CUDA_TRY(copy(engine, configuration->label, row_of(engine, engine.labels, chain), count));
    const size_t arms = arms_of_a_molecule(engine.launch.rules);
    CUDA_TRY(
        copy(engine, configuration->arms, row_of(engine, engine.arms, chain, arms), count * arms));
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    for (size_t i = 0; i < count; i++) {
        configuration->position[i] = engine.staged.data[i].position;
        configuration->species[i] = (uint8_t)tag_species(engine.staged.data[i].tag);
    }
    configuration->box = control_of(engine, chain).state.box;
    return true;
}

bool enqueue_exchanges(const GpuEngine &engine, uint64_t done, Error *error) {
    const EngineSetup &setup = engine.setup;
    ExchangeLaunch launch = {engine.launch.rules,
                             engine.launch.controls,
                             setup.chain_count / setup.ladder_length,
                             setup.ladder_length,
                             done,
                             setup.exchange_every};
    void *arguments[] = {&launch};
    CUDA_TRY(cudaLaunchKernel(exchange_kernel(), dim3((unsigned)(launch.ladders + WARP - 1) / WARP),
                              dim3(WARP), arguments, 0, engine.stream));
    return true;
}

/* Points a launch at `part` of the span, and at the samples that fall in it. */
Launch launch_of_part(Launch launch, const Span &span, const Span &part) {
    launch.first_sweep = part.first;
    launch.sweeps = (uint32_t)part.count;
    if (span_sample_count(&part) == 0)
        return launch;
    Span before = span;
    before.count = part.first - span.first;
    size_t taken = span_sample_count(&before);
    launch.samples += taken;
    launch.weights += weight_count(launch.rules, taken);
    launch.sweeps_to_sample = (uint32_t)(span_sample_sweep(&part, 0) - part.first);
    launch.sample_every = (uint32_t)std::min(span.sample_every, MOST_MOVES_PER_LAUNCH);
    return launch;
}

/* Waits for a launch with transfers, and resumes it with more room until no chain is paused. */
bool see_through(GpuEngine &engine, Launch &launch, Error *error) {
    const int chains = engine.setup.chain_count;
    for (launch.is_resumed = true;;) {
        CUDA_TRY(engine.controls.download(0, (size_t)chains, engine.stream));
        CUDA_TRY(cudaStreamSynchronize(engine.stream));
        uint32_t needed = 0;
        for (int chain = 0; chain < chains; chain++)
            needed = std::max(needed, control_of(engine, chain).progress.room_needed);
        if (needed == 0)
            return true;
        if (!gpu_reserve(engine, needed, error))
            return false;
        point_at_arrays(engine, launch);
        if (!enqueue_cycles(engine, launch, engine.controls.host.data, chains, error))
            return false;
    }
}

/* Leaves the controls on their way to the host. */
bool enqueue_span(GpuEngine &engine, Launch &whole, const Span &span, Error *error) {
    const int chains = engine.setup.chain_count, rounds = whole.rules.transfers.sweeps;
    for (uint64_t done = span.first; done < span.first + span.count;) {
        point_at_arrays(engine, whole);
        uint64_t most = rounds
                            ? std::clamp<uint64_t>(MOST_MOVES_PER_LAUNCH / whole.capacity / rounds,
                                                   1, MOST_OPEN_SWEEPS)
                            : MOST_MOVES_PER_LAUNCH / whole.capacity;
        Span part = span_until_exchange(&engine.setup, &span, done);
        part.count = std::min(part.count, most);
        Launch launch = launch_of_part(whole, span, part);
        done += part.count;
        if (!enqueue_cycles(engine, launch, engine.controls.host.data, chains, error) ||
            (rounds && !see_through(engine, launch, error)) ||
            (exchange_is_due(&engine.setup, done) && !enqueue_exchanges(engine, done, error)))
            return false;
    }
    if (!rounds)
        CUDA_TRY(engine.controls.download(0, (size_t)chains, engine.stream));
    return true;
}

bool gpu_advance(Engine *base, const Span *span, ChainState *states, Sample *samples,
                 Error *error) {
    GpuEngine &engine = gpu_engine(base);
    int chains = engine.setup.chain_count;
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    for (int chain = 0; chain < chains; chain++)
        if (!set_state(engine, chain, states[chain], error))
            return false;
    Launch launch = engine.launch;
    launch.task = Task::run;
    launch.boxes = transfers_box_count(&launch.rules.transfers);
    launch.samples_per_chain = span_sample_count(span);
    size_t sample_count = launch.samples_per_chain * (size_t)chains;
    CUDA_TRY(engine.controls.upload(0, (size_t)chains, engine.stream));
    if (!engine.samples.prepare(launch, sample_count, engine.stream, error) ||
        !enqueue_span(engine, launch, *span, error) ||
        !engine.samples.download(launch.rules, sample_count, engine.stream, error))
        return false;
    CUDA_TRY(cudaStreamSynchronize(engine.stream));

    for (int chain = 0; chain < chains; chain++) {
        Control &control = control_of(engine, chain);
        control.energy = wide_normalize(control.energy);
        for (int step = 0; control.state.window.highest && step < MAX_WINDOW_STEPS; step++)
            for (Transition &transition : control.state.transitions[step])
                transition.probability = wide_normalize(transition.probability);
        states[chain] = control.state;
    }
    for (size_t k = 0; k < sample_count; k++)
        if (states[k / launch.samples_per_chain].fault == FAULT_NONE)
            engine.samples.convert(launch.rules, engine.setup.model, k,
                                   span_sample_sweep(span, k % launch.samples_per_chain),
                                   states[k / launch.samples_per_chain].temperature, samples + k);
    return true;
}

bool gpu_drain(Engine *base, int chain, uint64_t *tallies, Error *error) {
    GpuEngine &engine = gpu_engine(base);
    size_t size = engine.launch.rules.tallies.size;
    if (size == 0)
        return true;
    uint64_t *own = engine.tallies.data + chain * size;
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    CUDA_TRY(cudaMemcpyAsync(engine.staged_tallies.data, own, size * sizeof *own,
                             cudaMemcpyDeviceToHost, engine.stream));
    CUDA_TRY(cudaMemsetAsync(own, 0, size * sizeof *own, engine.stream));
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    for (size_t k = 0; k < size; k++)
        tallies[k] += engine.staged_tallies.data[k];
    return true;
}

bool gpu_audit(Engine *base, int chain, Audit *audit, Error *error) {
    GpuEngine &engine = gpu_engine(base);
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    RawSample fresh;
    if (!survey(engine, chain, &fresh, error))
        return false;
    *audit = audit_of(&engine.launch.rules, &fresh, control_of(engine, chain).energy);
    return true;
}

bool gpu_energy_changes(Engine *base, int chain, const Proposal *proposals, size_t count,
                        double *changes, Error *error) {
    GpuEngine &engine = gpu_engine(base);
    if (count == 0)
        return true;
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    if (!engine.proposals.reserve(count, error) || !engine.changes.reserve(count, error))
        return false;
    CUDA_TRY(cudaMemcpyAsync(engine.proposals.data, proposals, count * sizeof *proposals,
                             cudaMemcpyHostToDevice, engine.stream));
    Launch launch = engine.launch;
    launch.task = Task::propose;
    launch.proposals = engine.proposals.data;
    launch.changes = engine.changes.device.data;
    launch.proposal_count = (uint32_t)count;
    if (!enqueue_on_chain(engine, launch, chain, error))
        return false;
    CUDA_TRY(engine.changes.download(0, count, engine.stream));
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    for (size_t k = 0; k < count; k++)
        changes[k] = change_in_energy_units(&launch.rules, engine.changes.host.data[k]);
    return true;
}

} // namespace

const Backend gpu_table = {
    "gpu",
    true,
    true,
    &gpu_evaluator,
    gpu_memory,
    gpu_create,
    gpu_destroy,
    gpu_load,
    gpu_fetch,
    gpu_advance,
    gpu_drain,
    gpu_audit,
    gpu_energy_changes,
    gpu_submit_frame,
    gpu_collect_frame,
    nullptr,
};
