/* Creating and destroying an engine. */
#include "kernels/chain/engine.cuh"

#include <algorithm>
#include <memory>
#include <new>

namespace {

/* Calls `visit(buffer, count)` for every array but the lists, which depend on the plan. */
template <class Visit> bool for_each_array(GpuEngine &engine, Visit visit) {
    const Rules &rules = engine.launch.rules;
    const uint32_t count = engine.launch.capacity;
    size_t chains = (size_t)engine.setup.chain_count, molecules = chains * count;
    size_t bodies = keeps_sites(&rules) ? molecules : 0;
    size_t open = rules.transfers.sweeps ? molecules : 0;
    size_t flipping = rules.has_waves ? molecules : open;
    size_t trial_sites = bodies ? (rules.has_waves ? 2 * molecules : open) * rules.most_sites : 0;
    size_t arms = molecules * arms_of_a_molecule(rules), flexible = arms ? molecules : 0;
    size_t waves = engine.launch.waves.capacity;
    /* The most that any plan has. */
    size_t blocks = std::max(chains, (size_t)engine.limits.multiprocessors *
                                         (size_t)transfers_box_count(&rules.transfers));
    size_t cells = chains * cells_capacity(count);
    return visit(engine.tables, 1) && visit(engine.controls.device, chains) &&
           visit(engine.pair_steps.device, chains * type_pair_count(rules)) &&
           visit(engine.stored, molecules) && visit(engine.records, molecules + SEARCH_STRIDE) &&
           visit(engine.orientations, bodies) && visit(engine.turned, bodies) &&
           visit(engine.trials, 2 * molecules) && visit(engine.slot_of, molecules) &&
           visit(engine.cell_counts, cells) && visit(engine.first_slot, cells) &&
           visit(engine.offsets, 2 * bodies * (size_t)rules.most_sites) &&
           visit(engine.labels, rules.transfers.between_boxes ? molecules : 0) &&
           visit(engine.candidates, open) && visit(engine.flips, 2 * flipping) &&
           visit(engine.candidate_sites, trial_sites) &&
           visit(engine.wave_numbers, chains * waves) && visit(engine.waves, 2 * chains * waves) &&
           visit(engine.factors, 2 * chains * waves) &&
           visit(engine.rows, blocks * (size_t)(most_warps_in_block(&rules) + 1) * waves) &&
           visit(engine.bindings, rules.has_adsorbent ? 2 * molecules : 0) &&
           visit(engine.lone_changes, needs_general_kernel(&rules, false) ? 0 : bodies) &&
           visit(engine.arms, arms) && visit(engine.trial_arms, arms) &&
           visit(engine.shape_trials, flexible) && visit(engine.trial_of, flexible) &&
           visit(engine.coins, open ? chains * coin_words(count) : 0) &&
           visit(engine.tallies, chains * rules.tallies.size);
}

/* Those that are too short begin again, with zeros. */
bool size_arrays(GpuEngine &engine, Error *error) {
    auto size_array = [&](auto &buffer, size_t count) {
        if (count > buffer.capacity && buffer.reserve(count, error))
            CUDA_TRY(cudaMemsetAsync(buffer.data, 0, count * sizeof *buffer.data, engine.stream));
        return buffer.capacity >= count;
    };
    bool sized = for_each_array(engine, size_array) &&
                 engine.staged.reserve(engine.launch.capacity, error) &&
                 engine.staged_waves.reserve(engine.launch.waves.capacity, error);
    point_at_arrays(engine, engine.launch);
    return sized;
}

template <class T>
bool copy_rows(const GpuEngine &engine, const Buffer<T> &to, const Buffer<T> &from, Error *error) {
    size_t chains = (size_t)engine.setup.chain_count, row = from.capacity / chains * sizeof(T);
    if (from.data)
        CUDA_TRY(cudaMemcpy2DAsync(to.data, to.capacity / chains * sizeof(T), from.data, row, row,
                                   chains, cudaMemcpyDeviceToDevice, engine.stream));
    return true;
}

bool allocate(GpuEngine &engine, const Tables &tables, Error *error) {
    Launch &launch = engine.launch;
    const Rules &rules = launch.rules;
    size_t chains = (size_t)engine.setup.chain_count;
    GpuInfo info;
    if (!gpu_describe(engine.setup.device, &info, error) ||
        !device_limits(engine.setup.device, &engine.limits, error))
        return false;
    memcpy(engine.base.device_name, info.name, sizeof info.name);
    CUDA_TRY(cudaSetDevice(engine.setup.device));
    CUDA_TRY(cudaStreamCreateWithFlags(&engine.stream, cudaStreamNonBlocking));
    for (bool is_tilted : {false, true})
        CUDA_TRY(cudaFuncSetAttribute(kernel_of(rules, is_tilted),
                                      cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      engine.limits.shared_per_block));
    const DeviceLimits &card = engine.setup.shape.card;
    if (card.multiprocessors)
        engine.limits = {std::min(card.multiprocessors, engine.limits.multiprocessors),
                         std::min(card.shared_per_block, engine.limits.shared_per_block)};
    if (!size_arrays(engine, error) || !engine.controls.host.reserve(chains, error) ||
        !engine.pair_steps.host.reserve(chains * type_pair_count(rules), error) ||
        !engine.staged_tallies.reserve(rules.tallies.size, error))
        return false;
    CUDA_TRY(cudaMemcpyAsync(engine.tables.data, &tables, sizeof tables, cudaMemcpyHostToDevice,
                             engine.stream));
    if (rules.potential.cubics) {
        if (!engine.cubics.reserve(tables.cubic_count, error))
            return false;
        CUDA_TRY(cudaMemcpyAsync(engine.cubics.data, rules.potential.cubics,
                                 tables.cubic_count * sizeof(Cubic), cudaMemcpyHostToDevice,
                                 engine.stream));
        launch.rules.potential.cubics = engine.cubics.data;
    }
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    for (size_t chain = 0; chain < chains; chain++) {
        engine.controls.host.data[chain] = Control{};
        engine.controls.host.data[chain].configuration = (uint32_t)chain;
    }

    launch.only_pair = tables.pairs[0];
    launch.sweeps_to_sample = UINT32_MAX;
    launch.tables = engine.tables.data;
    launch.pair_steps = engine.pair_steps.device.data;
    launch.controls = engine.controls.device.data;
    launch.tallies = engine.tallies.data;
    return true;
}

bool upload_waves(const GpuEngine &engine, size_t chain, Error *error) {
    const Control &control = engine.controls.host.data[chain];
    if (control.wave_count == 0)
        return true;
    WaveNumber *numbers = engine.staged_waves.data;
    ewald_list_waves(&control.state.ewald, numbers);
    CUDA_TRY(cudaMemcpyAsync(engine.wave_numbers.data + chain * engine.launch.waves.capacity,
                             numbers, control.wave_count * sizeof *numbers, cudaMemcpyHostToDevice,
                             engine.stream));
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    return true;
}

/* An engine with its rules, and nothing on the device. */
struct Blueprint {
    std::unique_ptr<GpuEngine> engine{new (std::nothrow) GpuEngine()};
    std::unique_ptr<Tables> tables{new (std::nothrow) Tables()};

    Rules rules = {}; /* with the host's splines */

    Blueprint() = default;
    Blueprint(const Blueprint &) = delete;
    Blueprint &operator=(const Blueprint &) = delete;
    ~Blueprint() {
        rules_free(&rules);
    }

    bool prepare(const EngineSetup *setup, Error *error) {
        if (!engine || !tables || !rules_of_setup(&rules, tables.get(), setup))
            return fail_memory(error);
        engine->base.backend = &gpu_table;
        engine->setup = *setup;
        engine->launch.capacity = setup_capacity(setup);
        engine->launch.boxes = 1;
        engine->launch.waves.capacity = whole_tiles(setup->waves);
        engine->launch.rules = rules;
        return true;
    }
};

} // namespace

void point_at_arrays(const GpuEngine &engine, Launch &launch) {
    launch.capacity = engine.launch.capacity;
    size_t molecules = (size_t)engine.setup.chain_count * launch.capacity;
    launch.stored = engine.stored.data;
    launch.orientations = engine.orientations.data;
    launch.labels = engine.labels.data;
    launch.waves = WaveArrays{engine.launch.waves.capacity, engine.wave_numbers.data,
                              engine.waves.data, engine.factors.data, engine.rows.data};
    launch.shapes = ShapeArrays{engine.arms.data, engine.trial_arms.data, engine.shape_trials.data,
                                engine.trial_of.data};
    launch.scratch = Scratch{engine.records.data,
                             {engine.trials.data, engine.trials.data + molecules},
                             engine.slot_of.data,
                             engine.cell_counts.data,
                             engine.first_slot.data,
                             engine.offsets.data,
                             nullptr,
                             engine.turned.data,
                             engine.candidates.data,
                             engine.candidate_sites.data,
                             engine.flips.data,
                             engine.coins.data,
                             engine.bindings.data,
                             engine.lone_changes.data};
}

bool gpu_reserve(GpuEngine &engine, uint32_t count, Error *error) {
    if (count <= engine.launch.capacity)
        return true;
    Buffer<Record> stored;
    Buffer<Orientation> orientations;
    Buffer<uint32_t> labels;
    Buffer<Arm> arms;
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    stored.swap(engine.stored);
    orientations.swap(engine.orientations);
    labels.swap(engine.labels);
    arms.swap(engine.arms);
    engine.launch.capacity = count + count / 4;
    if (!size_arrays(engine, error) || !copy_rows(engine, engine.stored, stored, error) ||
        !copy_rows(engine, engine.orientations, orientations, error) ||
        !copy_rows(engine, engine.labels, labels, error) ||
        !copy_rows(engine, engine.arms, arms, error))
        return false;
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    return true;
}

bool gpu_set_waves(GpuEngine &engine, int chain, const EwaldChoice &choice, Error *error) {
    Control &control = engine.controls.host.data[chain];
    if (!engine.launch.rules.has_waves || ewald_choice_equals(&choice, &control.state.ewald))
        return true;
    if (!check_waves(&choice, error))
        return false;
    control.state.ewald = choice;
    control.wave_count = ewald_list_waves(&choice, nullptr);
    if (control.wave_count <= engine.launch.waves.capacity)
        return upload_waves(engine, (size_t)chain, error);
    CUDA_TRY(cudaStreamSynchronize(engine.stream));
    engine.launch.waves.capacity = whole_tiles(control.wave_count);
    bool ok = size_arrays(engine, error);
    for (size_t other = 0; ok && other < (size_t)engine.setup.chain_count; other++)
        ok = upload_waves(engine, other, error);
    return ok;
}

bool gpu_set_adsorbent(GpuEngine &engine, int chain, const ChainState &state, Box box,
                       Error *error) {
    const Rules &rules = engine.launch.rules;
    if (!rules.has_adsorbent)
        return true;
    ReadyAdsorbent *ready =
        ready_adsorbent(&engine.adsorbents, engine.setup.model, &rules, &state, box, error);
    if (!ready)
        return false;
    if (!ready->copy) {
        CUDA_TRY(cudaMalloc(&ready->copy, ready->rules->bytes));
        CUDA_TRY(cudaMemcpyAsync(ready->copy, ready->rules, ready->rules->bytes,
                                 cudaMemcpyHostToDevice, engine.stream));
    }
    engine.controls.host.data[chain].adsorbent = static_cast<const AdsorbentRules *>(ready->copy);
    return true;
}

bool gpu_memory(const EngineSetup *setup, uint64_t *needed, uint64_t *available, Error *error) {
    Blueprint blueprint;
    if (!blueprint.prepare(setup, error) ||
        !device_limits(setup->device, &blueprint.engine->limits, error))
        return false;
    *needed = (uint64_t)setup->chain_count * setup->framework_atoms * sizeof(FixedAtom);
    for_each_array(*blueprint.engine, [&](auto &buffer, size_t count) {
        *needed += count * sizeof *buffer.data;
        return true;
    });
    /* The steps are not known yet, so lists count wherever short ones would keep them. */
    const Launch &launch = blueprint.engine->launch;
    const double neighbors =
        expected_neighbors(&launch.rules, setup->model, launch.capacity, INFINITY);
    const Plan plan = plan_launch(
        &launch.rules, Workload{setup->chain_count, launch.capacity, neighbors, 0, 0, false, false},
        blueprint.engine->limits, &setup->shape);
    *needed +=
        list_shares(plan, setup->chain_count, launch.capacity) * sizeof *launch.scratch.lists;
    size_t free_bytes, total_bytes;
    CUDA_TRY(cudaSetDevice(setup->device));
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    *available = free_bytes;
    return true;
}

Engine *gpu_create(const EngineSetup *setup, Error *error) {
    Blueprint blueprint;
    if (!blueprint.prepare(setup, error))
        return nullptr;
    GpuEngine *engine = blueprint.engine.release();
    if (allocate(*engine, *blueprint.tables, error))
        return &engine->base;
    gpu_destroy(&engine->base);
    return nullptr;
}

void gpu_destroy(Engine *base) {
    if (!base)
        return;
    GpuEngine &engine = gpu_engine(base);
    cudaSetDevice(engine.setup.device);
    for (cudaStream_t stream : {engine.stream, engine.copy_stream}) {
        if (stream) {
            cudaStreamSynchronize(stream);
            cudaStreamDestroy(stream);
        }
    }
    for (const PendingFrame &frame : engine.frames)
        for (cudaEvent_t mark : frame.marks)
            if (mark)
                cudaEventDestroy(mark);
    ready_adsorbents_free(&engine.adsorbents, [](void *copy) { cudaFree(copy); });
    delete &engine;
}
