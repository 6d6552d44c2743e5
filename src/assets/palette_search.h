/* Shares colours out among palettes of three. */
#pragma once
#include "assets/image.h"

enum { PALETTE_COUNT = 4, PALETTE_COLORS = 3 };

/* Bit N is NES colour N. */
typedef uint64_t ColorSet;

/* A set of colours that some part of a picture shows together. */
typedef struct {
    ColorSet colors;
    int count;   /* how many parts do */
    Point first; /* where the first is */
} ColorUse;
typedef VEC(ColorUse) ColorUses;

typedef struct {
    ColorSet sets[PALETTE_COUNT];
} PaletteSets;

static inline ColorSet color_bit(int color) { return color == CLEAR ? 0 : (ColorSet)1 << color; }
int count_colors(ColorSet colors);
void add_color_use(Arena *arena, ColorUses *uses, ColorSet colors, Point place);

/* Finds `limit` palettes or fewer such that each use, less `backdrop`, lies within one, if there are any. */
bool fit_palettes(Arena *arena, const ColorUses *uses, ColorSet backdrop, int limit, PaletteSets *found);
/* Palettes that cover the uses in few layers. The uses must have no more colours than `limit` palettes hold. */
PaletteSets layer_palettes(Arena *arena, const ColorUses *uses, int limit);
/* The fewest palettes that hold all of `colors`, as a bit for each; -1 if there are none. */
int covering_palettes(const PaletteSets *palettes, ColorSet colors);

/* Writes colours 1 to 3, darkest first. The brightest is repeated to fill the palette, so that text shows in it. */
void write_palette(ColorSet colors, uint8_t palette[4]);
/* Which of colours 1 to 3 is `color`; 0 if none. */
int palette_value(const uint8_t palette[4], int color);
