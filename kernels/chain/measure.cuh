/* What is measured while molecules rest: sums over pairs, insertions, histograms and proposals. */
#ifndef PAIRMC_KERNELS_CHAIN_MEASURE_CUH
#define PAIRMC_KERNELS_CHAIN_MEASURE_CUH

#include "kernels/chain/shapes.cuh"
#include "kernels/chain/waves.cuh"

/* One lane's share of a few molecules' pairs. */
struct PairSums {
    int64_t energy, virial[3], impulsive[3];
    int32_t neighbors, capped, overlaps;
};

template <class Kind>
DEVICE void add_site_pair(const Probe<Kind> &probe, int k, const OtherSite<Kind> &theirs,
                          PairSums &sums) {
    const Team &team = probe.team;
    const Rules &rules = team.rules;
    const Potential *potential = &rules.potential;
    const Space &space = team.state().space;
    const Metric metric = metric_of<Kind>(space);
    const Screening screening = screening_in<Kind>(team, space);
    int types = rules.type_count;
    PairTerms terms = terms_of<Kind>(team, probe.type(k), theirs.site.type);
    PairStep step =
        team.launch
            .pair_steps[((size_t)team.chain * types + probe.type(k)) * types + theirs.site.type];
    Position here = probe.site(0, k), there = theirs.position(team.state().space);
    Position lever =
        position_minus(position_minus(here, probe.centre[0]), position_minus(there, theirs.centre));
    Separation apart = separation(metric, here, there);
    Offset centres = centre_separation(metric, apart, lever);
    bool coulomb = Kind::extended && terms.charge != 0;
    const PairPath path = path_of<Kind>(team);
    float force = pair_force(potential, screening, terms, apart.r2, path, coulomb);
    if (path == PATH_SPLINED)
        force += pair_contact(terms, step, apart.r2);
    float impulse = pair_impulse(terms, step, apart.r2);
    sums.energy += pair_energy(potential, screening, terms, apart.r2, path, coulomb);
    for (int axis = 0; axis < 3; axis++) {
        float d = apart.d[axis];
        float centre_d = Kind::molecular ? centres.d[axis] : d;
        sums.virial[axis] += virial_term(force, d, centre_d);
        sums.impulsive[axis] += virial_term(impulse, d, centre_d);
    }
    sums.neighbors += k == 0 && theirs.number == 0 && apart.r2 < rules.neighbor2;
    sums.capped += pair_is_capped(terms, apart.r2);
    sums.overlaps += pair_overlaps(potential, terms, apart.r2, path);
}

/* Calls `visit(k, theirs)` for each site of the probe and of each molecule found. */
template <class Kind, class Visit>
DEVICE void for_each_site_pair(const Probe<Kind> &probe, float range, uint32_t first_slot,
                               uint32_t skipped_slot, Visit visit) {
    const Team &team = probe.team;
    Ball ball =
        ball_around(&team.rules, metric_of<Kind>(team.state().space), probe.centre[0], range);
    /* All lanes loop alike: with an atomic in it, a divergent loop might never reconverge. */
    auto visit_sites = [&](Neighbor other, bool active) {
        int site_count = active ? site_count_of<Kind>(team, other) : 0;
#pragma unroll 1
        for (int j = 0; j < (Kind::molecular ? team.rules.most_sites : 1); j++) {
            OtherSite<Kind> theirs = site_of<Kind>(team, other, 0, j);
#pragma unroll 1
            for (int k = 0; k < probe.site_count; k++) {
                if (j < site_count)
                    visit(k, theirs);
                __syncwarp();
            }
        }
    };
    visit_near<Kind>(team, stencil_of(&team.state().cells, ball.radius), ball, first_slot,
                     skipped_slot, visit_sites);
}

template <class Kind>
DEVICE float site_distance2(const Probe<Kind> &probe, int k, const OtherSite<Kind> &theirs) {
    const BlockState &state = probe.team.state();
    return separation(metric_of<Kind>(state.space), probe.site(0, k), theirs.position(state.space))
        .r2;
}

DEVICE void fold_into_lanes(int64_t &word, int lane, PairSums &sums) {
    add_to_lanes(word, lane, SUM_ENERGY, warp_sum(sums.energy));
    for (int axis = 0; axis < 3; axis++) {
        add_to_lanes(word, lane, SUM_VIRIAL + axis, warp_sum(sums.virial[axis]));
        add_to_lanes(word, lane, SUM_IMPULSIVE + axis, warp_sum(sums.impulsive[axis]));
    }
    add_to_lanes(word, lane, SUM_NEIGHBORS, warp_sum(sums.neighbors));
    add_to_lanes(word, lane, SUM_CAPPED, warp_sum(sums.capped));
    add_to_lanes(word, lane, SUM_OVERLAPS, warp_sum(sums.overlaps));
    sums = PairSums{};
}

/* Returns this lane's word of the warp's RawSample.sums. */
template <class Kind> DEVICE int64_t measure_pairs(const Team &team) {
    constexpr uint32_t MOLECULES_PER_FOLD = 8; /* few enough that 64 bits hold them */
    int64_t word = 0;
    PairSums sums = {};
    uint32_t measured = 0;
    team.for_each_warp([&](uint32_t slot) {
        Probe<Kind> probe = probe_at<Kind>(team, slot);
        for_each_site_pair(probe, sample_range(&team.rules, team.state().space.range), slot + 1,
                           NO_SLOT,
                           [&](int k, auto theirs) { add_site_pair(probe, k, theirs, sums); });
        if (++measured % MOLECULES_PER_FOLD == 0 || slot + team.warp_count() >= team.count())
            fold_into_lanes(word, team.lane, sums);
    });
    return word;
}

/* What the probe adds to the molecules at rest, but for one; all but its waves. */
template <class Kind>
DEVICE Change insertion_change(const Probe<Kind> &probe, uint32_t skipped_slot) {
    const Team &team = probe.team;
    Change change = {0, 0};
    visit_near<Kind>(team, team.state().stencil, Ball{probe.centre[0], team.state().move_range}, 0,
                     skipped_slot, [&](Neighbor other, bool active) {
                         Change pairs = neighbor_change<1>(
                             probe, metric_of<Kind>(team.state().space), other, 0);
                         if (active)
                             change = change_plus(change, pairs);
                         __syncwarp();
                     });
    change = warp_sum<Kind>(change);
    if (Kind::ewald)
        change.energy += spectrum_of(team).own[probe.species];
    return change;
}

template <class Kind> DEVICE void insert(const Team &team, uint64_t done, WeightSum *weights) {
    const Rules &rules = team.rules;
    const ChainCopy &chain = team.state().chain;
    uint32_t count = rules.observe.widom * (uint32_t)rules.species_count;
    for (uint32_t item = team.warp_number(); item < count; item += team.warp_count()) {
        int species = (int)(item / rules.observe.widom);
        uint32_t number = item % rules.observe.widom;
        if (!observe_inserts(&rules.observe, species))
            continue;
        Grower grower = {species,
                         insertion_position(chain.stream, done, species, number),
                         orientation_identity(),
                         {0, 0},
                         0,
                         nullptr};
        const bool grows =
            Kind::full && uniform(shape_is_flexible(&team.launch.tables->shapes[species]));
        ShapeTrial grown = {};
        Baseline baseline = {0, 0};
        if (grows) {
            grown = grow_whole<Kind>(team, grower,
                                     insertion_draw(chain.stream, done, species, number), false);
            baseline =
                baseline_of(team.control().state.ideal[species], grown.log_bias, chain.temperature);
        }
        Probe<Kind> probe(team, species, grower.centre, grower.centre);
        probe.place_turned(
            0,
            [&] {
                return grows ? grower.orientation
                             : insertion_orientation(chain.stream, done, species, number);
            },
            team.growing());
        Change change = is_adsorbed<Kind>(team) ? binding_of_ghost(probe) : Change{0, 0};
        if (is_adsorbed<Kind>(team) && uniform(change.overlaps > 0))
            continue;
        change = change_plus(change_plus(change, grown.inner), insertion_change(probe, NO_SLOT));
        if (Kind::ewald)
            change = change_with_grains(change, wave_cost<false>(probe, false, false));
        const int kind = is_adsorbed<Kind>(team) ? team.lane / 2 : 0, half = team.lane % 2;
        WeightTerm term = insertion_weight(&rules, chain.temperature, change, baseline, kind);
        if (team.lane < (is_adsorbed<Kind>(team) ? 2 * WEIGHT_KINDS : 2) && term.bits)
            atomic_add_word(&weights[species].limb[kind][term.limb + half],
                            half ? term.bits >> 32 : term.bits & 0xffffffff);
        if (is_adsorbed<Kind>(team))
            __syncwarp();
    }
}

DEVICE uint64_t *chain_tallies(const Team &team) {
    return team.launch.tallies + (size_t)team.chain * team.rules.tallies.size;
}

/* The first bins are counted in shared memory until the launch ends. */
DEVICE void tally(const Team &team, uint32_t bin) {
    if (bin >= (uint32_t)team.plan.local_bins)
        atomic_add_word(chain_tallies(team) + bin, 1);
    else if (atomicAdd(team.local_bins() + bin, 1u) == UINT32_MAX)
        atomic_add_word(chain_tallies(team) + bin, (uint64_t)1 << 32);
}

DEVICE void flush_local_bins(const Team &team) {
    for (int bin = (int)threadIdx.x; bin < team.plan.local_bins; bin += (int)blockDim.x)
        if (team.local_bins()[bin])
            atomic_add_word(chain_tallies(team) + bin, team.local_bins()[bin]);
}

template <class Kind> DEVICE void tally_distances(const Team &team, uint32_t slot) {
    const Rules &rules = team.rules;
    Probe<Kind> probe = probe_at<Kind>(team, slot);
    for_each_site_pair(probe, rules.rdf_range, slot + 1, NO_SLOT, [&](int k, auto theirs) {
        int bin = rdf_bin(&rules, site_distance2(probe, k, theirs));
        if (bin < rules.observe.rdf_bins)
            tally(team, rdf_tally(&rules, probe.type(k), theirs.site.type, bin));
    });
}

template <class Kind> DEVICE void tally_neighbors(const Team &team, uint32_t slot) {
    const Rules &rules = team.rules;
    Probe<Kind> probe = probe_at<Kind>(team, slot);
    int32_t neighbors = 0;
    for_each_site_pair(probe, rules.neighbor_radius, 0, slot, [&](int k, auto theirs) {
        if (k == 0 && theirs.number == 0)
            neighbors += site_distance2(probe, k, theirs) < rules.neighbor2;
    });
    neighbors = warp_sum(neighbors);
    if (team.lane == 0)
        tally(team, neighbor_tally(&rules, (uint32_t)neighbors));
}

DEVICE uint32_t along(Position position, int axis) {
    return axis == 0 ? position.at[0] : axis == 1 ? position.at[1] : position.at[2];
}

DEVICE void find_recentering(const Team &team, int axis) {
    int64_t sums[2] = {0, 0}, word = 0;
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        for (int part = 0; part < 2; part++)
            sums[part] += circular_term(along(team.records()[slot].position, axis), part);
    });
    for (int part = 0; part < 2; part++)
        add_to_lanes(word, team.lane, part, warp_sum(sums[part]));
    team.sum_pair(word, [&](Wide cosines, Wide sines) {
        team.state().recentering = recentering_shift(cosines, sines);
    });
}

template <class Kind> DEVICE void tally_places(const Team &team) {
    const Rules &rules = team.rules;
    int axis = rules.observe.profile_axis;
    const bool has_orientations =
        Kind::ewald || Kind::adsorbed ? uniform(rules.most_sites > 1) : Kind::molecular;
    if (axis != NO_AXIS && rules.observe.recenter)
        find_recentering(team, axis);
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        Record record = team.records()[slot];
        if (axis != NO_AXIS) {
            for (int k = 0; k < 3; k++)
                record.position.at[k] += k == axis ? team.state().recentering : 0;
            uint32_t bin =
                profile_bin(&rules, tag_species(record.tag), along(record.position, axis));
            tally(team, rules.tallies.profile + bin);
            for (int power = 1; has_orientations && power <= 2; power++)
                atomic_add_word(chain_tallies(team) + orientation_tally(&rules, bin, power),
                                (uint64_t)orientation_term(
                                    team.orientations()[tag_molecule(record.tag)], axis, power));
        }
        if (rules.observe.grid[0])
            tally(team, grid_tally(&rules, record.position));
    });
}

DEVICE void tally_torsions(const Team &team) {
    team.for_each_thread(team.count(), [&](uint32_t slot) {
        const uint32_t tag = team.records()[slot].tag;
        const Skeleton *skeleton = &team.launch.tables->skeletons[tag_species(tag)];
        for (int k = 0; k < skeleton->torsion_count; k++)
            tally(team, torsion_tally(&team.rules, skeleton, team.arms(tag_molecule(tag)), k));
    });
}

DEVICE size_t sample_row(const Team &team, uint32_t number) {
    return team.chain * team.launch.samples_per_chain + number;
}

DEVICE void note_box_and_counts(const Team &team, RawSample &sample) {
    if (team.is_leader())
        sample.box = team.state().chain.box;
    if (team.block == 0 && threadIdx.x < MAX_SPECIES)
        sample.counts[threadIdx.x] = team.state().chain.counts[threadIdx.x];
}

/* Ends with a barrier, since the next sweep moves what this reads. */
template <class Kind> DEVICE void take_sample(const Team &team, uint64_t done, uint32_t number) {
    const Launch &launch = team.launch;
    const Observe &observe = team.rules.observe;
    const size_t row = sample_row(team, number);
    if (launch.task != Task::survey) {
        if (observe.widom)
            insert<Kind>(team, done, launch.weights + row * team.rules.species_count);
        if (observe.rdf_bins)
            team.for_each_warp([&](uint32_t slot) { tally_distances<Kind>(team, slot); });
        if (observe.neighbor_histogram)
            team.for_each_warp([&](uint32_t slot) { tally_neighbors<Kind>(team, slot); });
        if (observe.profile_axis != NO_AXIS || observe.grid[0])
            tally_places<Kind>(team);
        if (Kind::full && observe.torsions)
            tally_torsions(team);
    }
    note_box_and_counts(team, launch.samples[row]);
    int64_t word = Kind::ewald ? measure_waves<Kind>(team, launch.samples[row]) : 0;
    if (is_adsorbed<Kind>(team))
        word += measure_bindings(team);
    if (is_flexible<Kind>(team))
        word += measure_shapes(team, launch.samples[row]);
    team.block_add(word + measure_pairs<Kind>(team), SAMPLE_WORDS, launch.samples[row].sums);
    team.barrier();
}

/* Each proposal alone, against molecules that stay where they are. */
template <class Kind> DEVICE void evaluate_proposals(const Team &team) {
    const BlockState &state = team.state();
    for (uint32_t k = team.warp_number(); k < team.launch.proposal_count; k += team.warp_count()) {
        const Proposal &proposal = team.launch.proposals[k];
        uint32_t slot = team.slot_of()[proposal.molecule];
        Probe<Kind> probe = probe_at<Kind>(team, slot);
        probe.centre[1] = proposal.position;
        probe.place_turned(
            1, [&] { return proposal.orientation; }, team.arms(proposal.molecule));
        Ball ball = ball_around(&team.rules, metric_of<Kind>(state.space), probe.centre[0],
                                state.space.range);
        ball = ball_sweep(metric_of<Kind>(state.space), ball,
                          position_minus(probe.centre[1], probe.centre[0]));
        Change change = {0, 0};
        for_each_near<Kind>(team, ball, 0, slot, [&](Neighbor other) {
            change = change_plus(change,
                                 neighbor_change<2>(probe, metric_of<Kind>(state.space), other, 0));
        });
        change = warp_sum<Kind>(change);
        if (is_adsorbed<Kind>(team))
            change = change_plus(
                change, change_minus(binding_of(probe, 1), team.bindings()[proposal.molecule]));
        if (Kind::ewald)
            change = change_with_grains(change, wave_cost<true>(probe, false, false));
        if (team.lane == 0)
            team.launch.changes[k] = change;
    }
}

#endif
