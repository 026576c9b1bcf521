/* The molecule that a warp is working on, against one neighbour in each lane. */
#ifndef PAIRMC_KERNELS_CHAIN_PROBE_CUH
#define PAIRMC_KERNELS_CHAIN_PROBE_CUH

#include "kernels/chain/search.cuh"
#include "kernels/chain/sort.cuh"

/* A molecule in two poses. An atom stays in registers; a molecule's sites are in shared memory,
 * each with its type for a tag. */
template <class Kind> struct Probe {
    const Team &team;
    int species, site_count;
    Position centre[2];
    uint32_t moved = ALL_SITES; /* the other sites are alike in both poses */

    DEVICE Probe(const Team &of, int its_species, Position first, Position second)
        : team(of), species(its_species), site_count(1), centre{first, second} {
        if (Kind::molecular)
            site_count = uniform(team.launch.tables->shapes[species].site_count);
    }

    /* `offset_of(k)` gives site k's TypedOffset. */
    template <class OffsetOf>
    DEVICE void place(int pose, const Space &space, OffsetOf offset_of) const {
        if (!Kind::molecular)
            return;
        __syncwarp();
        if (team.lane < site_count) {
            TypedOffset site = offset_of(team.lane);
            team.probe_site(pose, team.lane) =
                Record{site_position(inverse_of<Kind>(space), centre[pose], site.offset),
                       (uint32_t)site.type};
        }
        __syncwarp();
    }

    DEVICE void place_stored(int pose, const Space &space, uint32_t slot, int stored_pose) const {
        place(pose, space, [&](int k) { return team.offsets(slot, stored_pose)[k]; });
    }

    /* Only a flexible molecule needs `arms`. */
    template <class OrientationOf>
    DEVICE void place_turned(int pose, OrientationOf turn, const Arm *arms) const {
        place(pose, team.state().space, [&](int k) {
            const Shape &shape = team.launch.tables->shapes[species];
            return typed_offset<Kind::full>(shape, turn(), arms, k);
        });
    }

    /* One load, which a site's position and type share. */
    DEVICE Record placed(int pose, int k) const {
        const uint4 words = reinterpret_cast<const uint4 &>(team.probe_site(pose, k));
        return Record{{{words.x, words.y, words.z}}, words.w};
    }

    DEVICE Position site(int pose, int k) const {
        return Kind::molecular ? placed(pose, k).position : centre[pose];
    }

    DEVICE int type(int k) const {
        return Kind::molecular ? (int)placed(0, k).tag : Kind::mixed ? species : 0;
    }
};

/* A site of a neighbour. */
template <class Kind> struct OtherSite {
    Position centre;
    TypedOffset site;
    int number;

    DEVICE Position position(const Space &space) const {
        return Kind::molecular ? site_position(inverse_of<Kind>(space), centre, site.offset)
                               : centre;
    }
};

template <class Kind> DEVICE int site_count_of(const Team &team, Neighbor other) {
    return Kind::molecular ? team.launch.tables->shapes[tag_species(other.tag)].site_count : 1;
}

template <class Kind>
DEVICE OtherSite<Kind> site_of(const Team &team, Neighbor other, int pose, int k) {
    if (Kind::molecular)
        return OtherSite<Kind>{other.position, team.offsets(other.slot, pose)[k], k};
    return OtherSite<Kind>{
        other.position, {{{0, 0, 0}}, Kind::mixed ? tag_species(other.tag) : 0}, 0};
}

template <class Kind, class Visit>
DEVICE void for_each_site(const Team &team, Neighbor other, int pose, Visit visit) {
    int site_count = site_count_of<Kind>(team, other);
#pragma unroll 1
    for (int k = 0; k < site_count; k++)
        visit(site_of<Kind>(team, other, pose, k));
}

template <class Kind> DEVICE PairTerms terms_of(const Team &team, int type_a, int type_b) {
    if (!Kind::mixed)
        return team.launch.only_pair;
    return team.state().pairs[type_a * team.rules.type_count + type_b];
}

template <class Kind, bool coulomb>
DEVICE Change pair_change(const Team &team, const Space &space, PairTerms terms, float r2,
                          PairPath path) {
    const Potential &potential = team.rules.potential;
    return Change{
        pair_energy(&potential, screening_in<Kind>(team, space), terms, r2, path, coulomb),
        pair_overlaps(&potential, terms, r2, path)};
}

/* Hands `use` the cheapest formula, pair(space, r2), that holds for these terms from `nearest2` on.
 * It can then evaluate several distances side by side. */
template <class Kind, class Use>
DEVICE void with_pair_formula(const Team &team, PairTerms terms, float nearest2, Use use) {
    const Potential *potential = &team.rules.potential;
    auto on_path = [&](PairPath path) {
        if (Kind::extended && path != PATH_PLAIN && terms.charge != 0)
            use([&](const Space &space, float r2) {
                return pair_change<Kind, true>(team, space, terms, r2, path);
            });
        else
            use([&](const Space &space, float r2) {
                return pair_change<Kind, false>(team, space, terms, r2, path);
            });
    };
    if (Kind::full && !Kind::ewald && !potential->is_extended)
        on_path(PATH_PLAIN);
    else if (Kind::molecular && pair_is_bare(potential, terms, nearest2))
        use([&](const Space &space, float r2) {
            return Change{
                bare_pair_energy(potential, screening_in<Kind>(team, space), terms.charge, r2), 0};
        });
    else if (path_of<Kind>(team) == PATH_SPLINED)
        on_path(PATH_SPLINED);
    else
        on_path(Kind::extended ? PATH_EXTENDED : PATH_PLAIN);
}

/* What one site of another molecule adds to the probe in one pose, or else to its second pose less
 * its first. `distance2(pose, k)` is that from the probe's site k. The last pose lies in the space
 * `last`, and the first of two in the present one. */
template <int poses, class Kind, class Distance2>
DEVICE Change add_site(Change sum, const Probe<Kind> &probe, const Space &last, int type,
                       Distance2 distance2) {
    const Team &team = probe.team;
#pragma unroll 1
    for (int k = 0; k < probe.site_count; k++) {
        if (Kind::full && poses == 2 && !(probe.moved & site_bit(k)))
            continue;
        const PairTerms terms = terms_of<Kind>(team, probe.type(k), type);
        const float first2 = distance2(0, k), last2 = distance2(poses - 1, k);
        Change change;
        with_pair_formula<Kind>(team, terms, fminf(first2, last2), [&](auto pair) {
            change = poses == 1 ? pair(last, last2)
                                : change_minus(pair(last, last2), pair(team.state().space, first2));
        });
        sum = change_plus(sum, change);
    }
    return sum;
}

/* The same for a site that stays `there`, in the present box. */
template <int poses, class Kind>
DEVICE Change add_site_at(Change sum, const Probe<Kind> &probe, Metric metric, Position there,
                          int type) {
    return add_site<poses>(sum, probe, probe.team.state().space, type, [&](int pose, int k) {
        return separation(metric, probe.site(pose, k), there).r2;
    });
}

/* With all sites of a neighbour in one of its poses. */
template <int poses, class Kind>
DEVICE Change neighbor_change(const Probe<Kind> &probe, Metric metric, Neighbor other, int pose) {
    const Team &team = probe.team;
    Change change = {0, 0};
    for_each_site<Kind>(team, other, pose, [&](OtherSite<Kind> theirs) {
        change = add_site_at<poses>(change, probe, metric, theirs.position(team.state().space),
                                    theirs.site.type);
    });
    return change;
}

/* The probe of the molecule in a slot, in its present pose alone. */
template <class Kind>
DEVICE Probe<Kind> probe_at(const Team &team, uint32_t slot, const Space &space) {
    Record record = team.records()[slot];
    Probe<Kind> probe(team, tag_species(record.tag), record.position, record.position);
    probe.place_stored(0, space, slot, 0);
    return probe;
}

template <class Kind> DEVICE Probe<Kind> probe_at(const Team &team, uint32_t slot) {
    return probe_at<Kind>(team, slot, team.state().space);
}

/* Before and after the move that was drawn for it. */
template <class Kind>
DEVICE Probe<Kind> probe_of_move(const Team &team, uint32_t slot, Record own, Position shift) {
    Probe<Kind> probe(team, tag_species(own.tag), own.position, position_add(own.position, shift));
    probe.place_stored(0, team.state().space, slot, 0);
    probe.place_stored(1, team.state().space, slot, 1);
    return probe;
}

#endif
