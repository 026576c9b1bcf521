/* The molecule that a warp is working on, against one neighbour in each lane. */
#ifndef PAIRMC_KERNELS_CHAIN_PROBE_CUH
#define PAIRMC_KERNELS_CHAIN_PROBE_CUH

#include "kernels/chain/search.cuh"

/* A molecule in two poses. An atom stays in registers; a molecule's sites are in shared memory,
 * each with its type for a tag. */
template <class Kind> struct Probe {
    const Team &team;
    int species, site_count;
    Position centre[2];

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
            team.probe_sites()[pose * MAX_SITES + team.lane] =
                Record{site_position(inverse_of<Kind>(space), centre[pose], site.offset),
                       (uint32_t)site.type};
        }
        __syncwarp();
    }

    DEVICE void place_stored(int pose, const Space &space, uint32_t slot, int stored_pose) const {
        place(pose, space, [&](int k) { return team.offsets(slot, stored_pose)[k]; });
    }

    template <class OrientationOf> DEVICE void place_turned(int pose, OrientationOf turn) const {
        place(pose, team.state().space, [&](int k) {
            const Shape &shape = team.launch.tables->shapes[species];
            return TypedOffset{site_offset(turn(), shape.site_offset[k]), shape.site_type[k]};
        });
    }

    /* One load, which a site's position and type share. */
    DEVICE Record placed(int pose, int k) const {
        const uint4 words =
            reinterpret_cast<const uint4 *>(team.probe_sites())[pose * MAX_SITES + k];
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
DEVICE Change pair_change(const Team &team, const Space &space, PairTerms terms, float r2) {
    const Potential &potential = team.rules.potential;
    return Change{pair_energy(&potential, screening_in<Kind>(team, space), terms, r2,
                              Kind::extended, coulomb),
                  Kind::extended && r2 < potential.overlap2};
}

template <class Kind>
DEVICE Change bare_change(const Team &team, const Space &space, PairTerms terms, float r2) {
    return Change{
        bare_pair_energy(&team.rules.potential, screening_in<Kind>(team, space), terms.charge, r2),
        0};
}

/* A pair in the present box. */
template <class Kind> DEVICE Change pair_at(const Team &team, PairTerms terms, float r2) {
    const Space &space = team.state().space;
    if (Kind::molecular && pair_is_bare(&team.rules.potential, terms, r2))
        return bare_change<Kind>(team, space, terms, r2);
    return Kind::extended && terms.charge != 0 ? pair_change<Kind, true>(team, space, terms, r2)
                                               : pair_change<Kind, false>(team, space, terms, r2);
}

/* A pair at `after2` in `space`, less the same pair at `before2` in the present box. */
template <class Kind>
DEVICE Change pair_difference(const Team &team, const Space &space, PairTerms terms, float before2,
                              float after2) {
    if (Kind::molecular && pair_is_bare(&team.rules.potential, terms, fminf(before2, after2)))
        return change_minus(bare_change<Kind>(team, space, terms, after2),
                            bare_change<Kind>(team, team.state().space, terms, before2));
    if (Kind::extended && terms.charge != 0)
        return change_minus(pair_change<Kind, true>(team, space, terms, after2),
                            pair_change<Kind, true>(team, team.state().space, terms, before2));
    return change_minus(pair_change<Kind, false>(team, space, terms, after2),
                        pair_change<Kind, false>(team, team.state().space, terms, before2));
}

/* What the probe's going from its first pose to its second changes with one site. */
template <class Kind>
DEVICE Change site_change(const Probe<Kind> &probe, Metric metric, Position there, int type,
                          Change change = {0, 0}) {
    const Team &team = probe.team;
#pragma unroll 1
    for (int k = 0; k < probe.site_count; k++)
        change = change_plus(change,
                             pair_difference<Kind>(team, team.state().space,
                                                   terms_of<Kind>(team, probe.type(k), type),
                                                   separation(metric, probe.site(0, k), there).r2,
                                                   separation(metric, probe.site(1, k), there).r2));
    return change;
}

/* The same with one neighbour. */
template <class Kind>
DEVICE Change move_change(const Probe<Kind> &probe, Metric metric, Neighbor other, int pose) {
    const Team &team = probe.team;
    Change change = {0, 0};
    for_each_site<Kind>(team, other, pose, [&](OtherSite<Kind> theirs) {
        change = site_change(probe, metric, theirs.position(team.state().space), theirs.site.type,
                             change);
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
