#include "assets/palette_search.h"

#include <limits.h>

int count_colors(ColorSet colors) {
    int count = 0;
    for (; colors; colors &= colors - 1)
        count++;
    return count;
}

void add_color_use(Arena *arena, ColorUses *uses, ColorSet colors, Point place) {
    for (int i = 0; i < uses->count; i++)
        if (uses->items[i].colors == colors) {
            uses->items[i].count++;
            return;
        }
    PUSH(arena, *uses, (ColorUse){colors, 1, place});
}

static ColorSet all_colors(const ColorUses *uses) {
    ColorSet all = 0;
    FOR_EACH (ColorUse, use, *uses)
        all |= use.colors;
    return all;
}

static bool lies_within_one(const PaletteSets *palettes, ColorSet colors) {
    for (int i = 0; i < PALETTE_COUNT; i++)
        if (!(colors & ~palettes->sets[i]))
            return true;
    return false;
}

/* Each level adds a colour to a palette, so the search is at most twelve deep. */
static bool fit_rest(const ColorSet *set, const ColorSet *end, int limit, PaletteSets *palettes) {
    while (set < end && lies_within_one(palettes, *set))
        set++;
    if (set == end)
        return true;
    for (int i = 0; i < limit; i++) {
        ColorSet before = palettes->sets[i];
        palettes->sets[i] |= *set;
        if (count_colors(palettes->sets[i]) <= PALETTE_COLORS && fit_rest(set + 1, end, limit, palettes))
            return true;
        palettes->sets[i] = before;
        if (!before)
            break;
    }
    return false;
}

bool fit_palettes(Arena *arena, const ColorUses *uses, ColorSet backdrop, int limit, PaletteSets *found) {
    if (count_colors(all_colors(uses) & ~backdrop) > limit * PALETTE_COLORS)
        return false;
    ColorSet *largest_first = NEW_ARRAY(arena, ColorSet, uses->count + 1), *end = largest_first;
    for (int size = PALETTE_COLORS; size >= 0; size--)
        FOR_EACH (ColorUse, use, *uses)
            if (count_colors(use.colors & ~backdrop) == size)
                *end++ = use.colors & ~backdrop;
    *found = (PaletteSets){0};
    return end - largest_first == uses->count && fit_rest(largest_first, end, limit, found);
}

int covering_palettes(const PaletteSets *palettes, ColorSet colors) {
    static const uint8_t fewest_first[] = {0, 1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14, 15};
    const ColorSet *sets = palettes->sets;
    for (int i = 0; i < COUNT_OF(fewest_first); i++) {
        int choice = fewest_first[i];
        ColorSet held = (choice & 1 ? sets[0] : 0) | (choice & 2 ? sets[1] : 0) | (choice & 4 ? sets[2] : 0) |
                        (choice & 8 ? sets[3] : 0);
        if (!(colors & ~held))
            return choice;
    }
    return -1;
}

static int layer_count(const ColorUses *uses, const PaletteSets *palettes) {
    int layers = 0;
    FOR_EACH (ColorUse, use, *uses) {
        int choice = covering_palettes(palettes, use.colors);
        if (choice < 0)
            return INT_MAX;
        layers += use.count * count_colors((ColorSet)choice);
    }
    return layers;
}

/* Twelve places for a colour, three to a palette. */
typedef struct {
    ColorSet places[PALETTE_COUNT * PALETTE_COLORS];
    int layers;
} Arrangement;

static PaletteSets sets_of(const Arrangement *arrangement) {
    PaletteSets palettes = {0};
    for (int i = 0; i < COUNT_OF(arrangement->places); i++)
        palettes.sets[i / PALETTE_COLORS] |= arrangement->places[i];
    return palettes;
}

static void keep_if_better(const ColorUses *uses, Arrangement *best, Arrangement candidate) {
    PaletteSets palettes = sets_of(&candidate);
    candidate.layers = layer_count(uses, &palettes);
    if (candidate.layers < best->layers)
        *best = candidate;
}

/* Tries every swap and copy of a colour, and every whole palette that some use would like. */
static void improve(const ColorUses *uses, Arrangement *best, int limit) {
    for (int to = 0; to < limit * PALETTE_COLORS; to++)
        for (int from = 0; from < limit * PALETTE_COLORS; from++) {
            if (to / PALETTE_COLORS == from / PALETTE_COLORS)
                continue;
            Arrangement copied = *best, swapped = *best;
            copied.places[to] = swapped.places[to] = best->places[from];
            swapped.places[from] = best->places[to];
            keep_if_better(uses, best, copied);
            if (from < to)
                keep_if_better(uses, best, swapped);
        }
    FOR_EACH (ColorUse, use, *uses)
        for (int palette = 0; palette < limit && count_colors(use.colors) <= PALETTE_COLORS; palette++) {
            Arrangement candidate = *best;
            ColorSet rest = use.colors;
            for (int i = 0; i < PALETTE_COLORS; i++, rest &= rest - 1)
                candidate.places[palette * PALETTE_COLORS + i] = rest & ~(rest - 1);
            keep_if_better(uses, best, candidate);
        }
}

PaletteSets layer_palettes(Arena *arena, const ColorUses *uses, int limit) {
    PaletteSets palettes;
    if (fit_palettes(arena, uses, 0, limit, &palettes))
        return palettes;
    /* Colours that first appear together start together. */
    Arrangement start = {0}, best = {.layers = INT_MAX};
    ColorSet placed = 0;
    int count = 0;
    FOR_EACH (ColorUse, use, *uses) {
        for (ColorSet rest = use.colors & ~placed; rest; rest &= rest - 1)
            start.places[count++] = rest & ~(rest - 1);
        placed |= use.colors;
    }
    keep_if_better(uses, &best, start);
    for (int before = INT_MAX; best.layers < before;) {
        before = best.layers;
        improve(uses, &best, limit);
    }
    return sets_of(&best);
}

void write_palette(ColorSet colors, uint8_t palette[4]) {
    int darkest = NES_BLACK;
    for (int value = 1; value <= PALETTE_COLORS; value++) {
        for (int color = 0; color < NES_COLOR_COUNT; color++)
            if ((colors & color_bit(color)) &&
                (!(colors & color_bit(darkest)) || brightness(nes_rgb[color]) < brightness(nes_rgb[darkest])))
                darkest = color;
        palette[value] = (uint8_t)darkest;
        colors &= ~color_bit(darkest);
    }
}

int palette_value(const uint8_t palette[4], int color) {
    for (int value = 1; value <= PALETTE_COLORS; value++)
        if (palette[value] == color)
            return value;
    return 0;
}
