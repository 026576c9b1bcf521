/* Guessing and repeating. Trials are first decided as if all others were rejected, and an outcome
 * that changes is a flip. In each further pass, every trial adds what the last pass's earlier flips
 * do to it, and is decided again. The first flip of a pass is final, so the passes end; when
 * nothing flips, the outcomes are the serial chain's. */
#ifndef PAIRMC_KERNELS_CHAIN_FLIPS_CUH
#define PAIRMC_KERNELS_CHAIN_FLIPS_CUH

#include "kernels/chain/team.cuh"

/* A barrier must lie between this and the pass. */
DEVICE void clear_flips(const Team &team, uint32_t pass) {
    if (team.is_leader())
        team.control().flips[pass % FLIP_PHASES] = FlipCount{0, UINT32_MAX};
}

/* For one lane. Returns the first of `count` places in the pass's list; `t` is their first trial.
 */
DEVICE uint32_t claim_flips(const Team &team, uint32_t pass, uint32_t t, uint32_t count) {
    FlipCount &total = team.control().flips[pass % FLIP_PHASES];
    atomicMin(&total.first, t);
    return atomicAdd(&total.flips, count);
}

/* Waits for the team. */
DEVICE FlipCount end_pass(const Team &team, uint32_t pass) {
    clear_flips(team, pass + 1);
    team.barrier();
    const FlipCount found = team.control().flips[pass % FLIP_PHASES];
    return FlipCount{uniform(found.flips), uniform(found.first)};
}

#endif
