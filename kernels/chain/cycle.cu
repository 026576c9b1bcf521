/* The kernel of most chains with fixed counts: many cycles of sweep, volume moves and sample in one
 * launch. */
#include "kernels/chain/behind.cuh"
#include "kernels/chain/bookends.cuh"
#include "kernels/chain/pairs_once.cuh"
#include "kernels/chain/sweep.cuh"
#include "kernels/chain/volume.cuh"

namespace {

/* False if the box went out of bounds. */
template <class Kind> DEVICE bool try_volume_moves(const Team &team, uint64_t sweep) {
    for (int k = 0; k < team.rules.volume_moves; k++) {
        try_volume_move<Kind>(team, sweep, k);
        if (has_fault(team))
            return false;
    }
    return true;
}

/* Returns what a search ahead has queued. If the sweep `has_sample`, that follows `samples` others.
 */
template <class Kind>
DEVICE int end_sweep(const Team &team, uint32_t done, bool searches_ahead, bool has_sample,
                     uint32_t samples) {
    uint64_t sweep = team.launch.first_sweep + done;
    int queued = NONE_QUEUED;
    auto late = [&] { update_drift<Kind>(team, sweep + 1); };
    if (!Kind::molecular && team.plan.looks_ahead)
        team.split_barrier(
            done,
            [&] {
                if (searches_ahead)
                    queued = search_ahead<Kind>(team, sweep + 1);
            },
            [&] {
                if (has_sample)
                    hand_in_sample(team, samples);
            },
            late);
    else
        team.barrier(
            [&] {
                if (team.rules.volume_moves)
                    draw_volume_trial<Kind>(team, sweep, 0);
            },
            late);
    return queued;
}

DEVICE bool has_drifted(const Team &team) {
    return uniform(team.state().drift > team.state().most_drift);
}

template <class Kind>
__global__ void __launch_bounds__(Kind::threads, 1)
    run_cycles(const __grid_constant__ Launch launch) {
    begin_launch<Kind>(Team(launch));
    if (launch.task == Task::run && has_fault(Team(launch)))
        return;
    const bool draws_ahead =
        !Kind::molecular && uniform(Team(launch).state().most_drift > FIRST_DRIFT);
    const bool samples_behind = !Kind::molecular && launch.plan.samples_behind;
    uint32_t done = 0, samples = 0;
    int queued = NONE_QUEUED;
    /* A crowded sweep is summed twice, and the next is likely to be crowded too. */
    bool sums_pairs_once = Kind::molecular && launch.plan.sums_pairs_once;
    auto is_sample_due = [&](uint32_t after) {
        return after == launch.sweeps_to_sample + samples * launch.sample_every;
    };
    for (bool needs_sort = true;; done++) {
        uint64_t sweep = launch.first_sweep + done;
        /* Volume moves and samples need the sites that come with a molecule's trial. */
        const bool is_drawn =
            needs_sort || !sums_pairs_once || launch.rules.volume_moves || is_sample_due(done);
        if (needs_sort) {
            queued = NONE_QUEUED;
            sort<Kind>(Team(launch), sweep, done > 0);
        } else if (Kind::molecular && is_drawn) {
            draw_trials<Kind>(Team(launch), sweep);
            Team(launch).barrier();
        }
        if (done > 0 && launch.rules.volume_moves &&
            !try_volume_moves<Kind>(Team(launch), sweep - 1))
            break;
        if (is_sample_due(done) && (!samples_behind || done == launch.sweeps))
            take_sample<Kind>(Team(launch), sweep, samples++);
        if (done == launch.sweeps)
            break;

        if (!Kind::molecular && needs_sort && uniform(Team(launch).state().listed_drift > 0))
            build_lists<Kind>(Team(launch));
        if (draws_ahead)
            draw_trials_ahead<Kind>(Team(launch), sweep + 1);
        int links_left = NOT_SWEPT;
        if constexpr (Kind::molecular)
            if (sums_pairs_once)
                links_left = sweep_pairs_once<Kind>(Team(launch), sweep, is_drawn);
        sums_pairs_once = links_left != NOT_SWEPT;
        if (!sums_pairs_once)
            links_left = run_sweep<Kind>(launch, sweep, queued);
        const bool has_sample = samples_behind && is_sample_due(done);
        if (has_sample)
            measure_behind<Kind>(Team(launch), parity_tag(sweep), samples, queued);
        /* A sample between sweeps needs the queue. */
        const bool searches_ahead = draws_ahead && (samples_behind || !is_sample_due(done + 1));
        queued = end_sweep<Kind>(Team(launch), done, searches_ahead, has_sample, samples);
        samples += has_sample;
        if (links_left)
            settle_links(Team(launch), sweep, links_left);
        needs_sort = !(Kind::molecular || draws_ahead) || has_drifted(Team(launch));
    }
    if (launch.task == Task::propose)
        evaluate_proposals<Kind>(Team(launch));
    if (done > 0)
        write_back(Team(launch));
    count_sweeps(Team(launch), done);
    end_launch(Team(launch));
}

/* One thread for each ladder. */
__global__ void exchange_in_ladders(const __grid_constant__ ExchangeLaunch launch) {
    int ladder = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (ladder >= launch.ladders)
        return;
    Control *rungs = launch.controls + (size_t)ladder * launch.length;
    for (int k = 0; k < launch.length; k++)
        if (rungs[k].state.fault)
            return;
    for (int k = ladder_first_rung(launch.done, launch.every); k + 1 < launch.length; k += 2) {
        Control *lower = rungs + k, *upper = lower + 1;
        Wide lower_energy = lower->energy, upper_energy = upper->energy;
        if (!exchange_settle(&launch.rules, &lower->state, &upper->state, lower_energy,
                             upper_energy, launch.done))
            continue;
        lower->energy = upper_energy;
        upper->energy = lower_energy;
        uint32_t configuration = lower->configuration;
        lower->configuration = upper->configuration;
        upper->configuration = configuration;
    }
    ladder_mark_ends(&rungs[0].state, &rungs[launch.length - 1].state);
}

} // namespace

Variant variant_of(const Rules &rules) {
    if (rules.most_sites > 1)
        return Variant::molecules;
    if (rules.potential.is_extended)
        return Variant::extended;
    return rules.type_count > 1 ? Variant::mixture : Variant::one_type;
}

const void *chain_kernel(Variant variant) {
    void (*const kernels[])(Launch) = {
        run_cycles<KindOf<false, false, false>>,
        run_cycles<KindOf<true, false, false>>,
        run_cycles<KindOf<true, true, false>>,
        run_cycles<KindOf<true, true, true>>,
    };
    return reinterpret_cast<const void *>(kernels[(int)variant]);
}

const void *tilted_chain_kernel() {
    return reinterpret_cast<const void *>(run_cycles<Tilted<KindOf<false, false, false>>>);
}

const void *splined_chain_kernel() {
    return reinterpret_cast<const void *>(run_cycles<Splined<KindOf<true, true, false>>>);
}

const void *exchange_kernel() {
    return reinterpret_cast<const void *>(exchange_in_ladders);
}
