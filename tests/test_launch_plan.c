/* The GPU's launch plans, replayed on the host for cards that no test machine has. */
#include "backend/gpu/plan.h"
#include "cards.h"
#include "harness.h"

#include <stdlib.h>

static const DeviceLimits cards[] = {
    {14, 64 << 10},                                       /* 7.5: GTX 1650 */
    CARD_T4,          CARD_RTX_2080_TI, {108, 163 << 10}, /* 8.0: A100 */
    {28, 99 << 10},                                       /* 8.6: RTX 3060 */
    {84, 99 << 10},                                       /* 8.6: A40 */
    {16, 163 << 10},                                      /* 8.7: Jetson AGX Orin */
    {58, 99 << 10},                                       /* 8.9: L4 */
    CARD_RTX_4090,    {114, 227 << 10},                   /* 9.0: H100 PCIe */
    CARD_H100,                                            /* 9.0: H100 SXM, H200 */
    {148, 227 << 10},                                     /* 10.0: B200 */
    {170, 99 << 10},                                      /* 12.0: RTX 5090 */
};

static bool takes_each_move_once(const Plan *plan, uint32_t count) {
    uint8_t *taken = calloc(count, 1);
    for (int block = 0; block < plan->blocks; block++) {
        for (int warp = 0; warp < plan->warps; warp++) {
            Moves moves = plan_moves(plan, count, block, warp, plan->blocks > 1);
            for (uint32_t item = moves.first; item < moves.end; item += moves.stride)
                taken[item]++;
        }
    }
    uint32_t item = 0;
    while (item < count && taken[item] == 1)
        item++;
    free(taken);
    return item == count;
}

/* What is wrong with the plan, or NULL. */
static const char *fault_of(const Plan *plan, const Rules *rules, Workload load,
                            DeviceLimits card) {
    bool has_sites = rules->most_sites > 1 || rules->has_waves;
    int most_threads = has_sites ? MOLECULE_THREADS : ATOM_THREADS;
    int warp_bytes = RUN_TABLE_BYTES + LEDGER_BYTES + plan->queue_capacity * SLOT_BYTES +
                     plan->link_capacity * LINK_BYTES +
                     has_sites * 2 * rules->most_sites * SITE_BYTES;
    int used = transfers_box_count(&rules->transfers) * BLOCK_STATE_BYTES +
               plan->warps * plan->warp_bytes + 4 * (plan->local_bins + plan->local_cells);
    if (!takes_each_move_once(plan, load.count))
        return "a move is not taken exactly once";
    if (plan->warps < 1 || plan->warps * WARP > most_threads)
        return "its blocks have too many or too few threads";
    if (plan->blocks > 1 && plan->blocks * load.teams > card.multiprocessors)
        return "its blocks cannot all be resident";
    if (warp_bytes > plan->warp_bytes || plan->warp_bytes % 16 || used > plan->shared_bytes ||
        plan->shared_bytes > card.shared_per_block)
        return "its shared memory does not fit";
    if (plan->queue_capacity < SEARCH_STRIDE || plan->link_capacity < 1)
        return "a buffer is too short";
    if (plan->slots_per_block && (uint32_t)(plan->blocks * plan->warps) < load.count)
        return "a warp takes several slots, which are not in the order of the sweep";
    if (plan->sums_pairs_once &&
        ((uint32_t)(plan->blocks * plan->warps) < load.count || plan->slots_per_block))
        return "its pairs cannot be summed once";
    if (plan->ordered_per_block > FEW_ROUNDS * WARP)
        return "a block has more moves than it can put in order";
    if (plan->looks_ahead && !(plan->slots_per_block && plan->slots_per_block < plan->warps))
        return "no warp is left to keep the barrier";
    if (needs_general_kernel(rules, load.is_tilted) &&
        (plan->slots_per_block || plan->ordered_per_block || plan->list_skin > 0 ||
         plan->sums_pairs_once || plan->drift_steps != 1))
        return "it asks the general kernel for what only the other can do";
    return NULL;
}

static uint32_t spread_up_to(uint32_t word, double most) {
    return (uint32_t)pow(most + 1, word_to_unit(word));
}

START_TEST(takes_every_move_once_and_fits_the_card) {
    const DeviceLimits card = cards[_i];
    for (uint32_t k = 0; k < 6000; k++) {
        Draw size = stream_draw((Stream){1, (uint32_t)_i}, 0, k, PURPOSE_PROBE, 0);
        Draw kind = stream_draw((Stream){1, (uint32_t)_i}, 0, k, PURPOSE_PROBE, 1);
        Rules rules = {.most_sites = kind.word[0] % 3 ? 1 : 3,
                       .type_count = 1,
                       .has_waves = k % 7 == 0,
                       .volume_moves = kind.word[1] % 4 == 0,
                       .tallies.orientation = spread_up_to(kind.word[2], 1e7) - 1};
        if (kind.word[3] % 4 == 0)
            rules.transfers = (Transfers){.sweeps = 1, .between_boxes = k % 5 == 0};
        Workload load = {.teams = k % 3 ? (int)spread_up_to(size.word[0], 65536) : 1,
                         .most_shift = 0.025 * (k % 13),
                         .is_tilted = k % 11 < 2};
        /* Half the cases lie where the moves just about fill the device. */
        uint32_t filling = 4 * WARP * (uint32_t)(card.multiprocessors / load.teams + 1);
        load.count =
            k % 2 ? 1 + size.word[1] % filling : spread_up_to(size.word[1], k % 500 ? 1e5 : 2e6);
        load.neighbors = fmin(load.count, spread_up_to(size.word[2], 5000));
        Plan plan = plan_launch(&rules, load, card, &(LaunchShape){0});
        const char *fault = fault_of(&plan, &rules, load, card);
        if (fault)
            ck_abort_msg("case %u, %d chains of %u: %s", k, load.teams, load.count, fault);
    }
}
END_TEST

/* With too little room for links, every sweep would be summed twice. */
START_TEST(pairs_are_summed_once_only_with_room_for_all_links) {
    const Rules rules = {.most_sites = 3};
    for (uint32_t count = 300; count < 4000; count += 100) {
        const Workload load = {.teams = 1, .count = count, .neighbors = 260};
        const Plan plan = plan_launch(&rules, load, cards[_i], &(LaunchShape){0});
        ck_assert(!plan.sums_pairs_once || plan.link_capacity > load.neighbors);
        if (cards[_i].multiprocessors == 132)
            ck_assert(plan.sums_pairs_once == (count <= 132 * 24));
    }
}
END_TEST

START_TEST(lists_are_kept_only_where_they_pay) {
    const Rules rules = {.most_sites = 1, .type_count = 1};
    const Workload liquid = {.teams = 1, .count = 6000, .neighbors = 110, .most_shift = 0.07};
    Workload others[] = {liquid, liquid, liquid};
    others[0].count = 4000, others[1].least_shift = 0.4, others[2].is_persistent = true;
    const DeviceLimits card = CARD_H100;
    ck_assert(plan_launch(&rules, liquid, card, &(LaunchShape){0}).list_skin > 0);
    for (int k = 0; k < 3; k++)
        ck_assert(plan_launch(&rules, others[k], card, &(LaunchShape){0}).list_skin == 0);
}
END_TEST

/* The queue of a search ahead holds no more than the pairs in range. */
START_TEST(only_plain_samples_are_taken_behind_the_moves) {
    const Rules plain = {.most_sites = 1, .type_count = 1, .range = 3, .neighbor_radius = 3};
    const Workload liquid = {.teams = 1, .count = 4000, .neighbors = 110, .most_shift = 0.07};
    Rules others[] = {plain, plain, plain, plain};
    others[0].tallies.size = 100, others[1].observe.widom = 1, others[2].neighbor_radius = 3.1f;
    others[3].volume_moves = 1;
    const DeviceLimits card = CARD_H100;
    ck_assert(plan_launch(&plain, liquid, card, &(LaunchShape){0}).samples_behind);
    for (int k = 0; k < 4; k++)
        ck_assert(!plan_launch(&others[k], liquid, card, &(LaunchShape){0}).samples_behind);
}
END_TEST

/* Shared memory leaves this card fewer warps than 2048 atoms would like. */
START_TEST(fewer_warps_than_slots_are_noticed) {
    const DeviceLimits card = CARD_RTX_2080_TI;
    const Rules rules = {.most_sites = 1};
    const Workload load = {.teams = 1, .count = 2048, .neighbors = 110};
    Plan plan = plan_launch(&rules, load, card, &(LaunchShape){0});
    ck_assert_int_lt(plan.warps, 31);
    ck_assert_ptr_null(fault_of(&plan, &rules, load, card));
    plan.ordered_per_block = 0;
    plan.slots_per_block = 31;
    ck_assert(!takes_each_move_once(&plan, load.count));
}
END_TEST

TEST_CASE(launch_plan) {
    tcase_add_loop_test(tests, takes_every_move_once_and_fits_the_card, 0,
                        sizeof cards / sizeof *cards);
    tcase_add_loop_test(tests, pairs_are_summed_once_only_with_room_for_all_links, 0,
                        sizeof cards / sizeof *cards);
    tcase_add_test(tests, lists_are_kept_only_where_they_pay);
    tcase_add_test(tests, only_plain_samples_are_taken_behind_the_moves);
    tcase_add_test(tests, fewer_warps_than_slots_are_noticed);
}
