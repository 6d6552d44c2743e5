/* Seeded random numbers (SplitMix64). Roll once in a C expression, so that a seed means the same under any compiler. */
#pragma once
#include "base/arena.h"

typedef struct {
    uint64_t state;
} Dice;

static inline uint32_t dice_bits(Dice *dice) {
    uint64_t bits = dice->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return (uint32_t)((bits ^ (bits >> 31)) >> 32);
}

/* From `low` to `high`, inclusive. */
static inline int dice_roll(Dice *dice, int low, int high) {
    assert(low <= high);
    return low + (int)(dice_bits(dice) % (uint32_t)(high - low + 1));
}

static inline bool dice_chance(Dice *dice, int percent) { return dice_roll(dice, 0, 99) < percent; }

#define DICE_PICK(dice, array) ((array)[dice_roll(dice, 0, COUNT_OF(array) - 1)])
