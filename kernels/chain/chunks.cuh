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

/* The row after those of a block's warps is the block's own. */
DEVICE Share *row_of(const Team &team, int block, int warp) {
    const Launch &launch = team.launch;
    size_t row = ((size_t)team.chain * team.plan.blocks + block) * (team.plan.warps + 1) + warp;
    return in_global(launch.waves.rows) + row * launch.waves.capacity;
}

/* The warps of this block that flipped in a pass, and those of them whose row is to be taken off.
 */
struct BlockFlips {
    uint32_t all, negative;

    /* Calls `visit(warp, sign)` for those among `warps`. */
    template <class Visit> DEVICE void for_each(uint32_t warps, Visit visit) const {
#pragma unroll 1
        for (uint32_t left = all & warps; left; left &= left - 1) {
            int warp = __ffs((int)left) - 1;
            visit(warp, negative >> warp & 1 ? -1 : 1);
        }
    }
};

/* For lane 0, in each pass. A barrier of the block lies between this and block_flips. */
DEVICE void post_sign(const Team &team, int sign) {
    team.state().signs[team.warp] = (int8_t)sign;
}

DEVICE BlockFlips block_flips(const Team &team) {
    int sign = team.lane < team.plan.warps ? team.state().signs[team.lane] : 0;
    return BlockFlips{__ballot_sync(ALL_LANES, sign != 0), __ballot_sync(ALL_LANES, sign < 0)};
}

DEVICE void add_flipped_rows(const Team &team, BlockFlips flips, uint32_t warps, uint32_t first,
                             Tile<Share> &sums) {
    flips.for_each(warps, [&](int warp, int sign) {
        const Tile<Share> row = load_tile(team, row_of(team, team.block, warp), first);
#pragma unroll
        for (int j = 0; j < WAVES_PER_LANE; j++)
            sums.at[j] = share_add(sums.at[j], sign, row.at[j]);
    });
}

/* Sums the block's flips: into the structure factors if it is alone, and else into its own row. */
DEVICE void gather_rows(const Team &team) {
    const BlockFlips flips = block_flips(team);
    if (!flips.all && !team.spans_blocks())
        return;
    const Spectrum spectrum = spectrum_of(team);
    Share *total =
        team.spans_blocks() ? row_of(team, team.block, team.plan.warps) : spectrum.factors;
#pragma unroll 1
    for (uint32_t first = team.warp * WAVE_TILE, end = uniform(spectrum.end); first < end;
         first += team.plan.warps * WAVE_TILE) {
        Tile<Share> sums = team.spans_blocks() ? Tile<Share>{} : load_tile(team, total, first);
        add_flipped_rows(team, flips, ALL_LANES, first, sums);
#pragma unroll
        for (int j = 0; j < WAVES_PER_LANE; j++)
            total[first + j * WARP + team.lane] = sums.at[j];
    }
}

/* Between two barriers: turns each block's row into the sum of those before it, and adds them all
 * to the structure factors. */
DEVICE void scan_rows(const Team &team) {
    constexpr int AT_ONCE = 12;
    const Spectrum spectrum = spectrum_of(team);
    const int blocks = team.spans_blocks() ? team.plan.blocks : 0;
    team.for_each_thread(blocks ? uniform(spectrum.end) : 0, [&](uint32_t w) {
        Share sum = {0, 0};
#pragma unroll 1
        for (int first = 0; first < blocks; first += AT_ONCE) {
            Share parts[AT_ONCE];
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++)
                parts[k] = row_of(team, min(first + k, blocks - 1), team.plan.warps)[w];
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                if (first + k < blocks) {
                    row_of(team, first + k, team.plan.warps)[w] = sum;
                    sum = share_add(sum, 1, parts[k]);
                }
            }
        }
        spectrum.factors[w] = share_add(spectrum.factors[w], 1, sum);
    });
}

/* After that: the grains that the pass's earlier flips add to the cost of this warp's trial. */
DEVICE int64_t wave_coupling(const Team &team) {
    const BlockFlips flips = block_flips(team);
    const uint32_t earlier = bit_at((uint32_t)team.warp) - 1;
    int64_t product = 0;
#pragma unroll 1
    for (uint32_t first = 0, end = uniform(spectrum_of(team).end); first < end;
         first += WAVE_TILE) {
        const Tile<Share> own = load_tile(team, row_of(team, team.block, team.warp), first);
        Tile<Share> before = team.block
                                 ? load_tile(team, row_of(team, team.block, team.plan.warps), first)
                                 : Tile<Share>{};
        add_flipped_rows(team, flips, earlier, first, before);
#pragma unroll
        for (int j = 0; j < WAVES_PER_LANE; j++)
            product = share_dot(product, own.at[j], before.at[j]);
    }
    __syncwarp();
    return 2 * warp_sum(product);
}

#endif
