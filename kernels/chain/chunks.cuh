/* With an Ewald sum every trial is coupled to every other, but weakly. So the team takes a chunk of
 * consecutive trials, one for each warp, and guesses and repeats as transfer.cuh does. Each warp
 * keeps what its trial does to the structure factors in a row. A flip adds its row to them, and
 * twice the product of the two rows to the cost of each later trial. */
#ifndef PAIRMC_KERNELS_CHAIN_CHUNKS_CUH
#define PAIRMC_KERNELS_CHAIN_CHUNKS_CUH

#include "kernels/chain/flips.cuh"
#include "kernels/chain/waves.cuh"

/* Calls `visit(trial, has_trial)` in every warp for each chunk. Trials rise with blocks and warps.
 */
template <class Visit> DEVICE void for_each_chunk(const Team &team, uint32_t trials, Visit visit) {
    const uint32_t blocks = (uint32_t)team.plan.blocks;
    const uint32_t chunks = max(1u, (trials + team.warp_count() - 1) / team.warp_count());
    const uint32_t per_block = uniform((trials + chunks * blocks - 1) / (chunks * blocks));
#pragma unroll 1
    for (uint32_t first = 0; first < trials; first += per_block * blocks) {
        uint32_t trial = first + team.block * per_block + team.warp;
        visit(min(trial, trials - 1),
              uniform(((uint32_t)team.warp < per_block) & (trial < trials)));
    }
}

/* For lane 0, in each pass: whether this warp's row is to be added (1) or taken off (-1). */
DEVICE void post_flip(const Team &team, uint32_t trial, bool has_trial, int sign) {
    RowNote &note = team.state().notes[team.warp];
    note.end = has_trial ? trial + 1 : 0;
    note.sign = (int8_t)sign;
}

/* Masks of the block's warps. */
struct BlockRows {
    uint32_t flipped, negative, from_first_flip;
    bool is_large;

    DEVICE BlockRows(const Team &team, uint32_t first_flip) {
        const RowNote note =
            team.lane < team.plan.warps ? team.state().notes[team.lane] : RowNote{};
        flipped = __ballot_sync(ALL_LANES, note.sign != 0);
        negative = __ballot_sync(ALL_LANES, note.sign < 0);
        from_first_flip = __ballot_sync(ALL_LANES, note.end > first_flip);
        is_large = uniform(note.end && note.is_large);
    }
};

/* A team's rows may not fit in L2, so each tile is asked for while the one before is in use. */
DEVICE void prefetch_rows(const Team &team, uint32_t warps, uint32_t first) {
    if (team.spans_blocks() && warps >> team.lane & 1 && first < spectrum_of(team).end) {
        const Halves *tile = reinterpret_cast<Halves *>(room_of(team, team.block, team.lane)) +
                             first / WAVES_PER_LANE;
#pragma unroll
        for (int k = 0; k < WARP; k += 128 / sizeof *tile)
            prefetch_to_l2(tile + k);
    }
    __syncwarp();
}

/* Takes one tile of the rows of `warps` in turn: calls `visit(warp, row)`, and then adds the row to
 * `sums` if it flipped. Several are loaded at once, since they may be far away. */
template <class Visit>
DEVICE void walk_rows(const Team &team, BlockRows rows, uint32_t warps, uint32_t first,
                      Tile<Share> &sums, Visit visit) {
    constexpr int AT_ONCE = 4;
    prefetch_rows(team, warps, first + team.plan.warps * WAVE_TILE);
#pragma unroll 1
    while (warps) {
        PackedTile packed[AT_ONCE];
        uint32_t ahead = warps;
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++, ahead &= ahead - 1)
            packed[k] =
                row_of(team, __ffs((int)(ahead ? ahead : warps)) - 1).load(first, rows.is_large);
#pragma unroll
        for (int k = 0; k < AT_ONCE && warps; k++, warps &= warps - 1) {
            const int warp = __ffs((int)warps) - 1;
            const Tile<Share> row = unpack(packed[k], rows.is_large);
            visit(warp, row);
            const int sign = rows.negative >> warp & 1 ? -1 : (int)(rows.flipped >> warp & 1);
#pragma unroll
            for (int j = 0; j < WAVES_PER_LANE; j++)
                sums.at[j] = share_add(sums.at[j], sign, row.at[j]);
        }
    }
}

/* The block's warps share the tiles. */
template <class Visit> DEVICE void for_each_tile(const Team &team, Visit visit) {
#pragma unroll 1
    for (uint32_t first = team.warp * WAVE_TILE, end = uniform(spectrum_of(team).end); first < end;
         first += team.plan.warps * WAVE_TILE)
        visit(first);
}

/* Before a pass ends: each block of a team sums its flips. */
DEVICE void gather_rows(const Team &team) {
    if (!team.spans_blocks())
        return;
    __syncthreads();
    const BlockRows rows(team, 0);
    for_each_tile(team, [&](uint32_t first) {
        Tile<Share> sums = {};
        walk_rows(team, rows, rows.flipped, first, sums, [](int, const Tile<Share> &) {});
        store_tile(team, block_sum_of(team, team.block), first, sums);
    });
    prefetch_rows(team, rows.from_first_flip, team.warp * WAVE_TILE); /* for wave_coupling */
}

/* Between two barriers: turns each block's sum into that of the blocks before it, and adds them all
 * to the structure factors. Several lanes share the blocks for each wave. */
DEVICE void scan_rows(const Team &team) {
    constexpr int WAVES = 4, LANES = WARP / WAVES, AT_ONCE = 9;
    if (!team.spans_blocks())
        return;
    const Spectrum spectrum = spectrum_of(team);
    const int each = (team.plan.blocks + LANES - 1) / LANES, first = team.lane / WAVES * each;
    const int last = min(first + each, team.plan.blocks);
    const uint32_t end = uniform(spectrum.end);
    for (uint32_t item = team.warp_number(); item * WAVES < end; item += team.warp_count()) {
        const uint32_t w = item * WAVES + team.lane % WAVES;
        Share own = {0, 0};
        auto part = [&](int k) {
            return first + k < last ? block_sum_of(team, first + k)[w] : Share{0, 0};
        };
#pragma unroll 1
        for (int k = 0; k < each; k += AT_ONCE)
#pragma unroll
            for (int j = 0; j < AT_ONCE; j++)
                own = share_add(own, 1, part(k + j));
        Share sum = own;
        for (int apart = WAVES; apart < WARP; apart *= 2)
            sum = share_add(sum, team.lane >= apart,
                            Share{__shfl_up_sync(ALL_LANES, sum.re, apart),
                                  __shfl_up_sync(ALL_LANES, sum.im, apart)});
        if (team.lane >= WARP - WAVES)
            spectrum.factors[w] = share_add(spectrum.factors[w], 1, sum);
        sum = share_add(sum, -1, own);
#pragma unroll 1
        for (int k = 0; k < each; k += AT_ONCE) {
            Share parts[AT_ONCE];
#pragma unroll
            for (int j = 0; j < AT_ONCE; j++)
                parts[j] = part(k + j);
#pragma unroll
            for (int j = 0; j < AT_ONCE; j++) {
                if (first + k + j < last)
                    block_sum_of(team, first + k + j)[w] = sum;
                sum = share_add(sum, 1, parts[j]);
            }
        }
    }
}

/* After that, for the whole block: the grains that the pass's earlier flips add to the cost of this
 * warp's trial. A block that is alone updates the structure factors here. */
DEVICE int64_t wave_coupling(const Team &team, uint32_t first_flip) {
    const BlockRows rows(team, first_flip);
    int64_t products = 0; /* lane k's is for warp k */
    for_each_tile(team, [&](uint32_t first) {
        Tile<Share> before = {};
        if (team.spans_blocks())
            before = load_tile(team, block_sum_of(team, team.block), first);
        walk_rows(team, rows, rows.from_first_flip, first, before,
                  [&](int warp, const Tile<Share> &row) {
                      int64_t product = 0;
#pragma unroll
                      for (int j = 0; j < WAVES_PER_LANE; j++)
                          product = share_dot(product, row.at[j], before.at[j]);
                      product = warp_sum(product);
                      products += team.lane == warp ? product : 0;
                  });
        if (team.spans_blocks())
            return;
        Share *factors = spectrum_of(team).factors;
        const Tile<Share> old = load_tile(team, factors, first);
#pragma unroll
        for (int j = 0; j < WAVES_PER_LANE; j++)
            before.at[j] = share_add(old.at[j], 1, before.at[j]);
        store_tile(team, factors, first, before);
    });
    return 2 * team.sum_for_warp(products);
}

#endif
