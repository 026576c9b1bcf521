/* The blocks that run one chain: where their data lie, and how they wait for each other. */
#ifndef PAIRMC_KERNELS_CHAIN_TEAM_CUH
#define PAIRMC_KERNELS_CHAIN_TEAM_CUH

#include "kernels/chain/block_state.cuh"
#include "kernels/chain/kinds.cuh"

/* Turns the numbers of one column's candidates into slots. */
struct __align__(16) FlatRun {
    uint32_t wrap; /* the first number in the column's second run */
    uint32_t to_slot[2], unused;
};

/* A thread's handle on its chain. */
struct Team {
    const Launch &launch;
    const Rules &rules;
    const Plan &plan;
    int chain, box, block, warp, lane;
    uint32_t molecules;
    uint32_t lanes_below;                             /* a mask */
    uint32_t block_memory, state_memory, warp_memory; /* addresses in shared memory */

    /* Each stage makes its own, so that nothing of one stage holds registers during another. */
    DEVICE explicit Team(const Launch &of) : launch(of), rules(of.rules), plan(of.plan) {
        uint32_t thread = opaque(threadIdx.x);
        chain = (int)blockIdx.x;
        box = 0;
        block = (int)blockIdx.y;
        warp = uniform((int)thread / WARP);
        lane = (int)opaque(thread % WARP);
        molecules = of.capacity;
        lanes_below = opaque(bit_at((uint32_t)lane) - 1);
        state_memory = block_memory = uniform(shared_start());
        warp_memory = uniform(memory_of_warp(warp));
    }

    /* With transfers: for one box, with its present count. */
    DEVICE Team(const Launch &of, int number) : Team(Team(of).of_box(number)) {
        molecules = uniform(molecules);
    }
    /* Before its count is known. */
    DEVICE Team at_box(int number) const {
        Team other = *this;
        other.box = number;
        other.chain = (int)blockIdx.x * launch.boxes + number;
        other.state_memory = block_memory + number * (plan.shared_bytes - BLOCK_STATE_BYTES);
        return other;
    }
    /* For a single thread, too. */
    DEVICE Team of_box(int number) const {
        Team other = at_box(number);
        other.molecules = other.state().count;
        return other;
    }
    template <class Visit> DEVICE void for_each_box(Visit visit) const {
#pragma unroll 1
        for (int number = 0; number < launch.boxes; number++) {
            Team other = of_box(number);
            other.molecules = uniform(other.molecules);
            visit(other);
        }
    }
    template <class Visit> DEVICE void for_each_state(Visit visit) const {
#pragma unroll 1
        for (int number = 0; number < launch.boxes; number++)
            visit(of_box(number).state());
    }

    DEVICE BlockState &state() const {
        return *in_shared<BlockState>(state_memory);
    }
    DEVICE uint32_t memory_of_warp(int number) const {
        return block_memory + BLOCK_STATE_BYTES + number * plan.warp_bytes;
    }
    /* To work on the queue, links and probe of another of the block's warps. */
    DEVICE Team in_memory_of(int number) const {
        Team other = *this;
        other.warp_memory = memory_of_warp(number);
        return other;
    }
    DEVICE uint32_t *local_bins() const {
        return in_shared<uint32_t>(memory_of_warp(plan.warps));
    }
    DEVICE uint32_t *local_cells() const {
        return local_bins() + plan.local_bins;
    }
    DEVICE FlatRun *run_table() const {
        return in_shared<FlatRun>(warp_memory);
    }
    /* The two halves of what this warp's moves have added to the energy. */
    DEVICE int64_t *ledger() const {
        return in_shared<int64_t>(warp_memory + RUN_TABLE_BYTES) + 2 * box;
    }
    DEVICE uint32_t queue_address() const {
        return warp_memory + RUN_TABLE_BYTES + LEDGER_BYTES;
    }
    DEVICE uint32_t *queue() const {
        return in_shared<uint32_t>(queue_address());
    }
    /* The number of lanes below this one that are set in `mask`. */
    DEVICE int count_below(uint32_t mask) const {
        return __popc(mask & lanes_below);
    }
    DEVICE Link *links() const {
        return reinterpret_cast<Link *>(queue() + plan.queue_capacity);
    }
    DEVICE Record &probe_site(int pose, int k) const {
        return reinterpret_cast<Record *>(links() + plan.link_capacity)[2 * k + pose];
    }
    DEVICE Arm *growing() const {
        return reinterpret_cast<Arm *>(&probe_site(0, rules.most_sites));
    }

    DEVICE Control &control() const {
        return launch.controls[chain];
    }
    DEVICE Record *records() const {
        return in_global(state().scratch.records);
    }
    DEVICE Trial *trials(uint32_t parity) const {
        return in_global(state().scratch.trials[parity != 0]);
    }
    DEVICE uint32_t *slot_of() const {
        return in_global(state().scratch.slot_of);
    }
    DEVICE uint32_t *cell_counts() const {
        return in_global(state().scratch.cell_counts);
    }
    DEVICE uint32_t *first_slot() const {
        return in_global(state().scratch.first_slot);
    }
    /* `pose` is 0 for where the molecule is, and 1 for its trial. */
    DEVICE TypedOffset *offsets(uint32_t slot, int pose) const {
        return in_global(state().scratch.offsets) + (2 * slot + pose) * rules.most_sites;
    }
    DEVICE uint4 *lists() const {
        return in_global(state().scratch.lists);
    }
    DEVICE Orientation *turned() const {
        return in_global(state().scratch.turned);
    }
    DEVICE Candidate *candidates() const {
        return in_global(state().scratch.candidates);
    }
    DEVICE Record *candidate_sites(uint32_t trial) const {
        return in_global(state().scratch.candidate_sites) + trial * rules.most_sites;
    }
    DEVICE Record *flips(uint32_t pass) const {
        return in_global(state().scratch.flips) + pass % 2 * launch.capacity;
    }
    DEVICE const AdsorbentRules *adsorbent() const {
        return in_global(state().adsorbent);
    }
    /* Of each molecule, and of each trial of a transfer. */
    DEVICE Change *bindings(bool of_trials = false) const {
        return in_global(launch.scratch.bindings) +
               (2 * (size_t)chain + of_trials) * launch.capacity;
    }
    DEVICE Change *lone_changes() const {
        return in_global(launch.scratch.lone_changes) + (size_t)chain * launch.capacity;
    }
    DEVICE Record *stored() const {
        return in_global(state().stored);
    }
    DEVICE Orientation *orientations() const {
        return in_global(state().orientations);
    }

    DEVICE Arm *arms(uint32_t molecule) const {
        return launch.shapes.stored +
               (state().stored - launch.stored + molecule) * rules.most_sites;
    }
    DEVICE Arm *trial_arms(uint32_t item) const {
        return in_global(launch.shapes.tried) +
               ((size_t)chain * launch.capacity + item) * rules.most_sites;
    }
    DEVICE ShapeTrial *shape_trials() const {
        return in_global(launch.shapes.trials) + (size_t)chain * launch.capacity;
    }
    DEVICE uint32_t *trial_of() const {
        return in_global(launch.shapes.trial_of) + (size_t)chain * launch.capacity;
    }

    DEVICE uint32_t count() const {
        return molecules;
    }
    template <class Kind> DEVICE const Steps *steps_of(uint32_t tag) const {
        return Kind::mixed ? &state().chain.steps[tag_species(tag)] : &state().chain.longest;
    }

    DEVICE bool spans_blocks() const {
        return plan.blocks > 1;
    }
    DEVICE bool is_leader() const {
        return block == 0 && threadIdx.x == 0;
    }
    DEVICE uint32_t warp_count() const {
        return (uint32_t)(plan.warps * plan.blocks);
    }
    DEVICE uint32_t warp_number() const {
        return plan_warp_number(&plan, block, warp);
    }

    /* One thread for each item, starting from the last warps, which are the likeliest to be idle.
     */
    template <class Visit> DEVICE void for_each_thread(uint32_t count, Visit visit) const {
        uint32_t first = (warp_count() - 1 - warp_number()) * WARP;
        for (; first < count; first += warp_count() * WARP) {
            if (first + lane < count)
                visit(first + lane);
            __syncwarp();
        }
    }

    DEVICE uint32_t first_item() const {
        return plan_first_item(&plan, count(), block, warp);
    }

    /* One warp for each molecule. */
    template <class Visit> DEVICE void for_each_warp(Visit visit) const {
        for (uint32_t item = first_item(); item < count(); item += warp_count())
            visit(item);
    }

    template <bool in_team = true> DEVICE Moves moves() const {
        return plan_moves(&plan, count(), block, warp, in_team);
    }
    template <bool in_team = true> DEVICE uint32_t slot_of_move(uint32_t item) const {
        if (in_team && plan.ordered_per_block)
            return state().ordered_slots[item - block * plan.ordered_per_block];
        return plan.slots_per_block ? item : slot_of()[item];
    }

    /* For one thread, or for a whole warp, which stays converged. */
    template <bool as_warp> DEVICE void await_other_blocks() const {
        const uint32_t target = state().arrivals + (uint32_t)plan.blocks;
        uint64_t seen;
        bool is_early;
        do {
            seen = load_acquire(&control().arrivals);
            is_early = (int32_t)((uint32_t)seen - target) < 0;
        } while (as_warp ? uniform(is_early) : is_early);
        if (as_warp)
            __syncwarp();
        if (lane == 0) {
            state().arrivals = target;
            state().drift_marks = (uint32_t)(seen >> 32);
        }
    }

    /* Waits for the whole team, whose writes then become visible. While the block is at rest, its
     * thread 0 runs `early` before the other blocks have arrived and `late` after. */
    template <class Early, class Late> DEVICE void barrier(Early early, Late late) const {
        __syncthreads();
        if (threadIdx.x == 0) {
            if (spans_blocks())
                increment_release(&control().arrivals);
            early();
            if (spans_blocks())
                await_other_blocks<false>();
            late();
        }
        __syncthreads();
    }
    DEVICE void barrier() const {
        barrier([] {}, [] {});
    }

    template <class Work> DEVICE void in_thread_0(Work work) const {
        __syncthreads();
        if (threadIdx.x == 0)
            work();
        __syncthreads();
    }

    /* A barrier in which all warps but the last run `meanwhile` after they have arrived, while one
     * thread of the last runs `early` and `late`. `round` counts these barriers from the launch's
     * start. */
    template <class Meanwhile, class Early, class Late>
    DEVICE void split_barrier(uint32_t round, Meanwhile meanwhile, Early early, Late late) const {
        if (warp < plan.warps - 1) {
            signal_in_block();
            meanwhile();
        } else {
            await_signals();
            if (lane == 0) {
                increment_release(&control().arrivals);
                early();
            }
            __syncwarp();
            await_other_blocks<true>();
            if (lane == 0) {
                late();
                open_gate(&state().gate);
            }
            __syncwarp();
        }
        pass_gate(&state().gate, round);
    }

    /* Adds lane k's `word` of every warp of the block to totals[k]. A barrier must follow before
     * the queue is used again. */
    DEVICE void block_add(int64_t word, int words, void *totals) const {
        __syncwarp();
        reinterpret_cast<int64_t *>(queue())[lane] = word;
        __syncthreads();
        if ((int)threadIdx.x >= words)
            return;
        const char *first = reinterpret_cast<const char *>(queue());
        int64_t sum = 0;
        for (int other = 0; other < plan.warps; other++)
            sum += reinterpret_cast<const int64_t *>(first + other * plan.warp_bytes)[lane];
        atomic_add_word(static_cast<int64_t *>(totals) + lane, (uint64_t)sum);
    }

    /* For the whole block: warp k gets the sum of lane k's `word` of every warp. */
    DEVICE int64_t sum_for_warp(int64_t word) const {
        __syncwarp();
        reinterpret_cast<int64_t *>(queue())[lane] = word;
        __syncthreads();
        const uint32_t theirs =
            queue_address() + (min(lane, plan.warps - 1) - warp) * plan.warp_bytes;
        word = lane < plan.warps ? in_shared<int64_t>(theirs)[warp] : 0;
        __syncthreads();
        return warp_sum(word);
    }

    /* Sums two Wides, held as in add_to_lanes, over the team; thread 0 of each block hands them to
     * `use`. Three buffers take turns, so that one can be cleared while another is still read. */
    template <class Use> DEVICE void sum_pair(int64_t word, Use use) const {
        uint32_t phase = state().sum_phase, next = (phase + 1) % TEAM_SUM_PHASES;
        int64_t *totals = control().team_sums[phase];
        if (block == 0 && threadIdx.x < TEAM_SUM_WORDS)
            control().team_sums[next][threadIdx.x] = 0;
        block_add(word, TEAM_SUM_WORDS, totals);
        barrier([&] { state().sum_phase = next; },
                [&] {
                    use(Wide{totals[0], totals[1]}, Wide{totals[2], totals[3]});
                });
    }
};

/* Adding -0, unlike 0, compiles to nothing. */
template <class Kind> DEVICE Screening screening_in(const Team &team, const Space &space) {
    const Screening &own = Kind::ewald ? space.screening : team.rules.potential.screening;
    return Screening{own.cutoff2, own.scale, Kind::ewald ? -0.0f : own.slope,
                     Kind::ewald ? own.factor : 1};
}

template <class Kind> DEVICE Space space_in(const Team &team, Box box) {
    return space_of(&team.rules, Kind::ewald ? &team.control().state.ewald : nullptr,
                    Kind::tilted ? box : box_of_edges(box.edge));
}

/* A warp keeps several Wides in one register: lanes 2 k and 2 k + 1 hold the halves of number k. */
DEVICE void add_to_lanes(int64_t &word, int lane, int k, int64_t term) {
    Wide halves = wide_add(Wide{0, 0}, term);
    if (lane / 2 == k)
        word += lane % 2 ? halves.low : halves.high;
}

/* After the cells' size or the drift has changed. A search ahead cannot know the drift, so its
 * stencil always allows for the most. */
DEVICE void follow_drift(const Team &team) {
    allow_drift(team.state(), team.state().drift);
    if (!team.plan.looks_ahead)
        fit_stencil(team.rules, team.state());
}

#endif
