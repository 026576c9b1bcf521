/* The limits of real cards: multiprocessors, and the shared memory that a block may opt in to. */
#ifndef PAIRMC_TESTS_CARDS_H
#define PAIRMC_TESTS_CARDS_H

// clang-format off
#define CARD_T4 {40, 64 << 10}
#define CARD_RTX_2080_TI {68, 64 << 10}
#define CARD_RTX_4090 {128, 99 << 10}
#define CARD_H100 {132, 227 << 10}
// clang-format on

#endif
