/* Sets of small numbers, as arrays of words whose length the user keeps. */
#pragma once
#include "base/arena.h"

typedef uint64_t Bits;

static inline int bits_words(int bit_count) { return (bit_count + 63) / 64; }
static inline Bits *bits_new(Arena *arena, int bit_count) { return NEW_ARRAY(arena, Bits, bits_words(bit_count)); }
static inline bool bits_has(const Bits *set, int bit) { return set[bit >> 6] >> (bit & 63) & 1; }
static inline void bits_add(Bits *set, int bit) { set[bit >> 6] |= (Bits)1 << (bit & 63); }
static inline void bits_remove(Bits *set, int bit) { set[bit >> 6] &= ~((Bits)1 << (bit & 63)); }

/* Adds `other` to `set`, and says whether that changed it. */
static inline bool bits_unite(Bits *set, const Bits *other, int words) {
    Bits added = 0;
    for (int i = 0; i < words; i++) {
        added |= other[i] & ~set[i];
        set[i] |= other[i];
    }
    return added != 0;
}

/* The first member from `bit` on, or -1. */
static inline int bits_next(const Bits *set, int words, int bit) {
    for (int word = bit >> 6; word < words; word++, bit = 0) {
        Bits rest = set[word] & ~(Bits)0 << (bit & 63);
        if (rest)
            return word * 64 + __builtin_ctzll(rest);
    }
    return -1;
}

#define FOR_EACH_BIT(bit, set, words) \
    for (int bit = bits_next(set, words, 0); bit >= 0; bit = bits_next(set, words, bit + 1))
