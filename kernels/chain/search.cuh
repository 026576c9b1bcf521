/* A warp's search for the molecules near one point. */
#ifndef PAIRMC_KERNELS_CHAIN_SEARCH_CUH
#define PAIRMC_KERNELS_CHAIN_SEARCH_CUH

#include "kernels/chain/team.cuh"

constexpr uint32_t NO_SLOT = UINT32_MAX;

/* A lane takes one column of a tile this large, which covers the usual stencil. */
constexpr int TILE_Y = 5, TILE_Z = 6;

/* What the molecules may do while a search's result is in use. */
enum class Seek {
    at_rest,
    in_sweep, /* those in doubt may count a shift away from their records */
    ahead,    /* all may first make this sweep's move, and earlier ones then the next's */
    earlier,  /* those before the mover may move, and the others do not count */
    later,    /* those after the mover may have moved, and the others do not count */
    atoms     /* it is for a framework's atoms instead */
};

/* In place of the number of slots that were queued before a move began. */
constexpr int NONE_QUEUED = -1;

struct Query {
    Ball ball;
    uint32_t first_slot, skipped_slot;
    uint32_t turn; /* in a sweep: the mover's tag, with this sweep's parity */
};

template <class Kind>
DEVICE Query query_of_move(const BlockState &state, Record own, Position shift, uint32_t slot,
                           uint32_t tag) {
    Ball ball =
        ball_sweep(metric_of<Kind>(state.space), Ball{own.position, state.move_range}, shift);
    for (uint32_t &coordinate : ball.centre.at)
        coordinate = opaque(coordinate);
    return Query{ball, 0, slot, tag};
}

/* True of an earlier move that is still undecided, and of a later one that is already decided: the
 * mover may have to see such a molecule somewhere else. Their tags are the 2^31 from `turn` on. */
DEVICE bool is_in_doubt(uint32_t tag, uint32_t turn) {
    return (int32_t)(tag - turn) >= 0;
}

template <Seek seek> DEVICE bool may_be_elsewhere(uint32_t tag, uint32_t turn) {
    if (seek == Seek::ahead || seek == Seek::earlier)
        return (tag & TAG_MOLECULE) < (turn & TAG_MOLECULE);
    if (seek == Seek::later)
        return (tag & TAG_MOLECULE) > (turn & TAG_MOLECULE);
    return seek == Seek::in_sweep && is_in_doubt(tag, turn);
}

template <Seek seek> DEVICE const Record *records_sought(const Team &team) {
    return seek == Seek::atoms ? ADSORBENT_ARRAY(Record, team.adsorbent(), team.adsorbent()->atoms)
                               : team.records();
}

template <Seek seek> DEVICE const uint32_t *first_slots_sought(const Team &team) {
    return seek == Seek::atoms
               ? ADSORBENT_ARRAY(uint32_t, team.adsorbent(), team.adsorbent()->first_slot)
               : team.state().first_slot;
}

struct Neighbor {
    Position position;
    uint32_t tag, slot;
};

DEVICE Neighbor load_neighbor(const Record *records, uint32_t slot) {
    Record record = load_record(records + slot);
    return Neighbor{record.position, record.tag, slot};
}

/* The candidates of a tile's columns, numbered end to end so that every lane has one. */
struct Candidates {
    uint32_t last; /* the number of the last in this lane's column */
    uint32_t total;
};

/* Fills the run table, with one entry for each column that has candidates. */
DEVICE Candidates number_candidates(const Team &team, Runs runs) {
    uint32_t unwrapped = runs.end[0] - runs.begin[0];
    uint32_t length = unwrapped + runs.end[1] - runs.begin[1], total;
    uint32_t start = warp_prefix(length, total);
    int entry = team.count_below(__ballot_sync(ALL_LANES, length != 0));
    __syncwarp();
    /* The last lane has no column. Its entry sends numbers past the total to the first records. */
    if (length || team.lane == WARP - 1)
        team.run_table()[entry] = FlatRun{
            start + unwrapped, {runs.begin[0] - start, runs.begin[1] - start - unwrapped}, 0};
    __syncwarp();
    return Candidates{length ? start + length - 1 : INT32_MAX, uniform(total)};
}

/* Queues the slots of those among the first `count` records that are near enough. `queue_end` is
 * the address of the next free place. */
template <class Kind, Seek seek, int groups>
DEVICE void queue_near(const Team &team, const Query &query, const Record (&records)[groups],
                       const uint32_t (&slots)[groups], int count, uint32_t &queue_end) {
    /* Without a tilt, lengths are in grid steps along x, which saves a product. */
    const BlockState &state = team.state();
    const float shift = Kind::tilted ? state.longest_shift : state.longest_shift_steps;
    const float near = fmaf(query.ball.radius, Kind::tilted ? 1 : state.steps_per_length,
                            seek == Seek::ahead ? shift : 0);
    const float far = near + shift;
    const float near2 = seek == Seek::earlier || seek == Seek::later ? 0 : near * near;
    const float aspect2[2] = {state.aspect2[0], state.aspect2[1]};
    const Metric metric = metric_with_tilt(*space_ball_metric(&state.space, far), true);
    const int left = count - team.lane;
#pragma unroll
    for (int group = 0; group < groups; group++) {
        Position apart = position_minus(records[group].position, query.ball.centre);
        float x = (float)(int32_t)apart.at[0], y = (float)(int32_t)apart.at[1],
              z = (float)(int32_t)apart.at[2];
        float r2 = Kind::tilted ? metric_times(metric, x, y, z).r2
                                : fmaf(x, x, fmaf(y * aspect2[0], y, z * aspect2[1] * z));
        float limit2 = may_be_elsewhere<seek>(records[group].tag, query.turn) ? far * far : near2;
        bool is_near = (r2 < limit2) & (left > group * WARP);
        uint32_t found = __ballot_sync(ALL_LANES, is_near);
        if (is_near)
            *in_shared<uint32_t>(queue_end + team.count_below(found) * SLOT_BYTES) = slots[group];
        queue_end = opaque(queue_end + __popc(found) * SLOT_BYTES);
    }
}

DEVICE int queue_length(const Team &team, uint32_t queue_end) {
    return (int)uniform((queue_end - team.queue_address()) / SLOT_BYTES);
}

/* Takes `groups` times 32 candidates. `column` is the address of the entry of the one numbered
 * `first`. */
template <class Kind, Seek seek, int groups>
DEVICE void queue_candidates(const Team &team, const Query &query, Candidates candidates,
                             uint32_t first, uint32_t &column, uint32_t &queue_end) {
    const Record *all = records_sought<seek>(team);
    Record records[groups];
    uint32_t slots[groups];
#pragma unroll
    for (int group = 0; group < groups; group++) {
        uint32_t base = first + group * WARP, number = base + team.lane;
        uint32_t ends = (uint32_t)warp_sum((int32_t)bit_at(candidates.last - base));
        FlatRun run =
            *in_shared<FlatRun>(column + team.count_below(ends) * (uint32_t)sizeof(FlatRun));
        column = opaque(column + __popc(ends) * (uint32_t)sizeof(FlatRun));
        slots[group] = number + (number < run.wrap ? run.to_slot[0] : run.to_slot[1]);
        records[group] = load_record(all + slots[group]);
    }
    queue_near<Kind, seek>(team, query, records, slots, (int)(candidates.total - first), queue_end);
}

template <Seek seek>
DEVICE Runs runs_of_lane(const Team &team, const Stencil &stencil, const Query &query, int tile_y,
                         int tile_z) {
    int row = team.lane * 52 >> 8; /* lane / TILE_Y */
    int j = tile_y + team.lane - TILE_Y * row, k = tile_z + row;
    Runs runs = stencil_runs(&stencil, first_slots_sought<seek>(team), query.ball,
                             stencil_side(&stencil, 0, query.ball, j),
                             stencil_side(&stencil, 1, query.ball, k),
                             (row < TILE_Z) & (j < stencil.span[0]) & (k < stencil.span[1]));
    for (int part = 0; seek == Seek::at_rest && part < 2; part++)
        runs.begin[part] = min(max(runs.begin[part], query.first_slot), runs.end[part]);
    return runs;
}

/* Queues the slots of the molecules found, and calls `drain(count)` whenever the queue is nearly
 * full, and at the end. */
template <class Kind, Seek seek, class Drain>
DEVICE void search(const Team &team, const Stencil &stencil, const Query &query, Drain drain) {
    uint32_t queue_end = team.queue_address();
    const uint32_t nearly_full =
        queue_end + (team.plan.queue_capacity - SEARCH_STRIDE) * SLOT_BYTES;
    for (int tile_y = 0, tile_z = 0; tile_z >= 0;) {
        Candidates candidates =
            number_candidates(team, runs_of_lane<seek>(team, stencil, query, tile_y, tile_z));
        tile_y += TILE_Y;
        if (uniform(tile_y >= stencil.span[0])) {
            tile_y = 0;
            tile_z = uniform(tile_z + TILE_Z < stencil.span[1]) ? tile_z + TILE_Z : -1;
        }
        uint32_t first = 0, column = team.warp_memory;
        do {
#pragma unroll 1
            for (; first < candidates.total && uniform(queue_end <= nearly_full);
                 first += SEARCH_STRIDE) {
                if (candidates.total - first > SEARCH_STRIDE / 2)
                    queue_candidates<Kind, seek, SEARCH_GROUPS>(team, query, candidates, first,
                                                                column, queue_end);
                else
                    queue_candidates<Kind, seek, SEARCH_GROUPS / 2>(team, query, candidates, first,
                                                                    column, queue_end);
            }
            if (first >= candidates.total && tile_z >= 0)
                break;
            __syncwarp();
            drain(queue_length(team, queue_end));
            __syncwarp();
            queue_end = team.queue_address();
        } while (first < candidates.total);
    }
}

/* Leaves all that it finds in the queue and returns their number, or NONE_QUEUED if they do not
 * fit.
 */
template <class Kind, Seek seek>
DEVICE int queue_whole(const Team &team, const Stencil &stencil, const Query &query) {
    int queued = 0, drains = 0;
    search<Kind, seek>(team, stencil, query, [&](int count) {
        queued = count;
        drains++;
    });
    return drains == 1 ? queued : NONE_QUEUED;
}

/* Calls `visit(neighbor, active)` with the whole warp, for 32 of the queued molecules at a time. A
 * lane that is not active has some other molecule. */
template <Seek seek = Seek::at_rest, class Visit>
DEVICE void visit_queue(const Team &team, int count, uint32_t skipped_slot, Visit visit) {
    const Record *records = records_sought<seek>(team);
#pragma unroll 1
    for (int done = 0; done < count; done += WARP) {
        bool active = done + team.lane < count;
        uint32_t slot = team.queue()[active ? done + team.lane : 0];
        visit(load_neighbor(records, slot), active & (slot != skipped_slot));
    }
}

/* The same for the molecules in a ball, outside a sweep. */
template <class Kind, class Visit>
DEVICE void visit_near(const Team &team, const Stencil &stencil, Ball ball, uint32_t first_slot,
                       uint32_t skipped_slot, Visit visit) {
    search<Kind, Seek::at_rest>(team, stencil, Query{ball, first_slot, skipped_slot, 0},
                                [&](int count) { visit_queue(team, count, skipped_slot, visit); });
}

/* Calls `visit(neighbor)` in one lane for each molecule in a ball. */
template <class Kind, class Visit>
DEVICE void for_each_near(const Team &team, Ball ball, uint32_t first_slot, uint32_t skipped_slot,
                          Visit visit) {
    visit_near<Kind>(team, stencil_of(&team.state().cells, ball.radius), ball, first_slot,
                     skipped_slot, [&](Neighbor other, bool active) {
                         if (active)
                             visit(other);
                         __syncwarp();
                     });
}

#endif
