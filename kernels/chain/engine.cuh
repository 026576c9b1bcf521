/* The `gpu` backend's state on the host. */
#ifndef PAIRMC_KERNELS_CHAIN_ENGINE_CUH
#define PAIRMC_KERNELS_CHAIN_ENGINE_CUH

#include "kernels/chain/launch.cuh"

/* An array on the device, and its twin in pinned memory. */
template <class T> struct Mirrored {
    Buffer<T> device;
    PinnedBuffer<T> host;

    bool reserve(size_t count, Error *error) {
        return device.reserve(count, error) && host.reserve(count, error);
    }
    cudaError_t upload(size_t first, size_t count, cudaStream_t stream) const {
        return count ? cudaMemcpyAsync(device.data + first, host.data + first, count * sizeof(T),
                                       cudaMemcpyHostToDevice, stream)
                     : cudaSuccess;
    }
    cudaError_t download(size_t first, size_t count, cudaStream_t stream) const {
        return count ? cudaMemcpyAsync(host.data + first, device.data + first, count * sizeof(T),
                                       cudaMemcpyDeviceToHost, stream)
                     : cudaSuccess;
    }
    cudaError_t clear(size_t count, cudaStream_t stream) const {
        return count ? cudaMemsetAsync(device.data, 0, count * sizeof(T), stream) : cudaSuccess;
    }
};

struct SampleBuffers {
    Mirrored<RawSample> raw;
    Mirrored<WeightSum> weights;

    /* Makes room for `count` samples, zeroes them, and points the launch at them. */
    bool prepare(Launch &launch, size_t count, cudaStream_t stream, Error *error);
    bool download(const Rules &rules, size_t count, cudaStream_t stream, Error *error) const;
    void convert(const Rules &rules, const Model *model, size_t index, uint64_t sweep,
                 double temperature, Sample *sample) const;
};

/* One of the frames that may be under way at once. */
struct PendingFrame {
    enum Mark { copy_began, copied, kernel_began, kernel_ended, returned, mark_count };

    Mirrored<Record> stored;
    Mirrored<Orientation> orientations;
    Mirrored<Arm> arms;
    Mirrored<Control> control;
    Mirrored<PairStep> pair_steps;
    SampleBuffers samples;
    cudaEvent_t marks[mark_count] = {};
    uint64_t sweep = 0;
};

struct GpuEngine {
    Engine base;
    EngineSetup setup;
    DeviceLimits limits;
    Launch launch; /* the fields that every launch shares */
    cudaStream_t stream = nullptr, copy_stream = nullptr;

    Buffer<Tables> tables;
    Mirrored<Control> controls; /* between calls, the host's copy is the true one */
    Mirrored<PairStep> pair_steps;
    Buffer<Record> stored, records;
    Buffer<Orientation> orientations, turned;
    Buffer<Trial> trials;
    Buffer<uint32_t> slot_of, cell_counts, first_slot;
    Buffer<TypedOffset> offsets;
    Buffer<uint4> lists;
    Buffer<uint64_t> tallies;
    Buffer<uint32_t> labels;
    Buffer<Candidate> candidates;
    Buffer<Record> candidate_sites, flips;
    Buffer<uint2> coins;
    Buffer<Change> bindings, lone_changes;
    Buffer<Cubic> cubics;
    Buffer<Arm> arms, trial_arms;
    Buffer<ShapeTrial> shape_trials;
    Buffer<uint32_t> trial_of;
    ReadyAdsorbents adsorbents = {};
    Buffer<WaveNumber> wave_numbers;
    Buffer<Wave> waves;
    Buffer<Share> factors, rows;

    SampleBuffers samples;
    PinnedBuffer<Record> staged;
    PinnedBuffer<WaveNumber> staged_waves;
    PinnedBuffer<uint64_t> staged_tallies;
    Buffer<Proposal> proposals;
    Mirrored<Change> changes;

    PendingFrame frames[FRAMES_IN_FLIGHT];
    uint64_t submitted = 0, collected = 0;
};

static inline GpuEngine &gpu_engine(Engine *base) {
    return *reinterpret_cast<GpuEngine *>(base);
}

static inline size_t type_pair_count(const Rules &rules) {
    return (size_t)rules.type_count * (size_t)rules.type_count;
}

static inline size_t arms_of_a_molecule(const Rules &rules) {
    return rules.is_flexible ? (size_t)rules.most_sites : 0;
}

/* Lists would be most of an atom's memory, so they are reserved only for a plan that keeps them. */
static inline size_t list_shares(const Plan &plan, int chains, uint32_t count) {
    return plan.list_skin > 0 ? (size_t)chains * count * WARP : 0;
}

bool device_limits(int device, DeviceLimits *limits, Error *error);

void pack_records(const Configuration *configuration, Record *records);

/* Makes room in every chain for `count` molecules or trials, and keeps the configurations. Only
 * with transfers is more ever needed. Any other launch must then be pointed at the arrays again. */
bool gpu_reserve(GpuEngine &engine, uint32_t count, Error *error);
void point_at_arrays(const GpuEngine &engine, Launch &launch);

/* Gives a chain the waves of `choice`, unless it has them. Like gpu_reserve, it may move arrays. */
bool gpu_set_waves(GpuEngine &engine, int chain, const EwaldChoice &choice, Error *error);

/* Gives a chain in `box` the adsorbent of its state, if the model has one. */
bool gpu_set_adsorbent(GpuEngine &engine, int chain, const ChainState &state, Box box,
                       Error *error);

const void *kernel_of(const Rules &rules, bool is_tilted);

/* Plans the launch for these chains, and puts it on the engine's stream. */
bool enqueue_cycles(GpuEngine &engine, Launch &launch, const Control *chains, int chain_count,
                    Error *error);

bool gpu_submit_frame(Engine *base, const Configuration *frame, const ChainState *state,
                      uint64_t sweep, Error *error);
bool gpu_collect_frame(Engine *base, Sample *sample, FrameTimes *times, Error *error);

bool gpu_memory(const EngineSetup *setup, uint64_t *needed, uint64_t *available, Error *error);
Engine *gpu_create(const EngineSetup *setup, Error *error);
void gpu_destroy(Engine *base);

extern const Backend gpu_table;

#endif
