#include "assets/picture.h"

#include "assets/codes.h"
#include "assets/palette_search.h"

/* An image divided into squares that take one palette each. */
typedef struct {
    const Bitmap *image;
    int size, columns, count;
    Painting *painting;
} Areas;

static int area_at(const Areas *areas, int x, int y) { return y / areas->size * areas->columns + x / areas->size; }

static Point area_origin(const Areas *areas, int area) {
    if (areas->image->origins)
        return areas->image->origins[area];
    return (Point){area % areas->columns * areas->size, area / areas->columns * areas->size};
}

static void set_backdrop(Palettes *palettes, int color) {
    for (int i = 0; i < PALETTE_COUNT; i++)
        palettes->colors[i * 4] = (uint8_t)(color == CLEAR ? NES_BLACK : color);
}

/* An indexed image that is already laid out as four palettes keeps its order. */
static bool paint_by_indexes(const Areas *areas) {
    const Bitmap *image = areas->image;
    Painting *painting = areas->painting;
    if (!image->indexes)
        return false;
    bool *is_decided = NEW_ARRAY(image->file->arena, bool, areas->count);
    for (int y = 0, at = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, at++) {
            int index = image->indexes[at], area = area_at(areas, x, y);
            painting->values[at] = index % 4;
            if (index % 4 == 0 && image->index_colors[index] == image->index_colors[0])
                continue;
            if (index >= 16 || index % 4 == 0 || image->colors[at] == CLEAR ||
                (is_decided[area] && painting->area_palettes[area] != index / 4))
                return false;
            is_decided[area] = true;
            painting->area_palettes[area] = (uint8_t)(index / 4);
        }
    for (int i = 0; i < 16; i++)
        painting->palettes.colors[i] = image->index_colors[i] == CLEAR ? NES_BLACK : image->index_colors[i];
    set_backdrop(&painting->palettes, image->index_colors[0]);
    return true;
}

/* A sheet of four shades is numbered from dark to light, even where two are nearest to the same NES colour. */
static bool paint_by_shades(const Areas *areas) {
    const Bitmap *image = areas->image;
    uint32_t shades[4] = {0};
    int count = 0, pixels = image->width * image->height;
    for (int at = 0; at < pixels; at++) {
        uint32_t rgba = image->rgba[at];
        int i = 0;
        while (i < count && shades[i] != rgba)
            i++;
        if (i < count)
            continue;
        if (count++ == 4)
            return false;
        for (; i > 0 && (!rgba || (shades[i - 1] && brightness(shades[i - 1] >> 8) > brightness(rgba >> 8))); i--)
            shades[i] = shades[i - 1];
        shades[i] = rgba;
    }
    for (int at = 0; at < pixels; at++) {
        uint8_t value = 0;
        while (shades[value] != image->rgba[at])
            value++;
        areas->painting->values[at] = value;
    }
    for (int i = 0; i < 16; i++)
        areas->painting->palettes.colors[i] = nearest_color(shades[MIN(i % 4, count - 1)] >> 8);
    return true;
}

/* The backdrop that lets the uses fit, trying the commonest colours first; -1 if none does. */
static int find_backdrop(Arena *arena, const ColorUses *uses, const int *pixel_counts, PaletteSets *sets) {
    if (pixel_counts[CLEAR] && fit_palettes(arena, uses, color_bit(NES_BLACK), PALETTE_COUNT, sets))
        return NES_BLACK;
    for (ColorSet tried = 0;;) {
        int best = -1;
        for (int color = 0; color < NES_COLOR_COUNT; color++)
            if (pixel_counts[color] && !(tried & color_bit(color)) &&
                (best < 0 || pixel_counts[color] > pixel_counts[best]))
                best = color;
        if (best < 0 || fit_palettes(arena, uses, color_bit(best), PALETTE_COUNT, sets))
            return best;
        tried |= color_bit(best);
    }
}

static bool report_colors(const Areas *areas, ColorUse use, const char *limit) {
    Text list = {0};
    for (int color = 0; color < NES_COLOR_COUNT; color++)
        if (use.colors & color_bit(color))
            text_format(areas->image->file->arena, &list, " $%02X", color);
    return asset_error(areas->image->file, E_IMAGE_COLORS, "redraw that area with colours that other areas use",
                       "the %dx%d area at pixel (%d, %d) has the colours%s; the limit is %s", areas->size, areas->size,
                       use.first.x, use.first.y, list.items, limit);
}

/* Blames the first area that does not fit with those before it. */
static bool report_palettes(const Areas *areas, const ColorUses *uses, const int *pixel_counts) {
    int fitting = 0, failing = uses->count;
    while (failing - fitting > 1) {
        ColorUses first = *uses;
        PaletteSets sets;
        first.count = (fitting + failing) / 2;
        *(find_backdrop(areas->image->file->arena, &first, pixel_counts, &sets) < 0 ? &failing : &fitting) =
            first.count;
    }
    return report_colors(areas, uses->items[failing - 1],
                         "4 palettes of 3 colours and one shared backdrop, and the areas before it leave no room");
}

static bool paint_by_search(const Areas *areas) {
    const Bitmap *image = areas->image;
    Painting *painting = areas->painting;
    Arena *arena = image->file->arena;
    ColorSet *area_colors = NEW_ARRAY(arena, ColorSet, areas->count);
    int pixel_counts[CLEAR + 1] = {0};
    for (int y = 0, at = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, at++) {
            pixel_counts[image->colors[at]]++;
            area_colors[area_at(areas, x, y)] |= color_bit(image->colors[at]);
        }
    ColorUses uses = {0};
    for (int area = 0; area < areas->count; area++) {
        add_color_use(arena, &uses, area_colors[area], area_origin(areas, area));
        if (count_colors(area_colors[area]) > PALETTE_COLORS + 1)
            return report_colors(areas, LAST(uses), "3 and the backdrop");
    }
    PaletteSets sets;
    int backdrop = find_backdrop(arena, &uses, pixel_counts, &sets);
    if (backdrop < 0)
        return report_palettes(areas, &uses, pixel_counts);
    uint8_t values[PALETTE_COUNT][CLEAR + 1] = {0};
    for (int i = 0; i < PALETTE_COUNT; i++) {
        write_palette(sets.sets[i], &painting->palettes.colors[i * 4]);
        for (int color = 0; color < NES_COLOR_COUNT; color++)
            if (sets.sets[i] & color_bit(color))
                values[i][color] = (uint8_t)palette_value(&painting->palettes.colors[i * 4], color);
    }
    set_backdrop(&painting->palettes, backdrop);
    for (int area = 0; area < areas->count; area++) {
        painting->area_palettes[area] = 0;
        while (area_colors[area] & ~color_bit(backdrop) & ~sets.sets[painting->area_palettes[area]])
            painting->area_palettes[area]++;
    }
    for (int y = 0, at = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, at++)
            painting->values[at] = values[painting->area_palettes[area_at(areas, x, y)]][image->colors[at]];
    return true;
}

static Areas divide(const Bitmap *image, int size, Painting *painting) {
    Arena *arena = image->file->arena;
    int columns = (image->width + size - 1) / size, count = columns * ((image->height + size - 1) / size);
    *painting = (Painting){image, NEW_ARRAY(arena, uint8_t, image->width * image->height),
                           NEW_ARRAY(arena, uint8_t, count), .palettes.found = true};
    return (Areas){image, size, columns, count, painting};
}

bool paint_background(const Bitmap *image, Painting *painting) {
    Areas areas = divide(image, AREA_SIZE, painting);
    return paint_by_indexes(&areas) || paint_by_search(&areas);
}

static Pattern pattern_at(const Painting *painting, int left, int top) {
    Pattern pattern = {0};
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            set_pattern_pixel(&pattern, x, y, painting->values[(top + y) * painting->image->width + left + x]);
    return pattern;
}

Metatile place_metatile(const Painting *painting, int column, int row) {
    const Bitmap *image = painting->image;
    Areas areas = {image, AREA_SIZE, .columns = image->width / AREA_SIZE};
    int area = row * areas.columns + column;
    Point origin = area_origin(&areas, area);
    Metatile metatile = {.palette = painting->area_palettes[area]};
    for (int i = 0; i < 4; i++) {
        int x = i % 2 * 8, y = i / 2 * 8;
        metatile.tiles[i] = place_background_tile(pattern_at(painting, column * AREA_SIZE + x, row * AREA_SIZE + y),
                                                  (Origin){image->file, {origin.x + x, origin.y + y}});
    }
    return metatile;
}

void read_tile_sheet(const Bitmap *image) {
    AssetFile *file = image->file;
    if (image->width % 8 || image->height % 8 || image->width * image->height > 2 * TABLE_TILES * 64) {
        asset_error(file, E_IMAGE_SIZE,
                    "make the sheet 128 pixels wide and up to 256 high, or use nes.screen for a picture",
                    "the sheet is %dx%d pixels; the limit is 512 whole tiles of 8x8", image->width, image->height);
        return;
    }
    Painting painting;
    Areas areas = divide(image, 8, &painting);
    if (!paint_by_indexes(&areas) && !paint_by_shades(&areas) && !paint_by_search(&areas))
        return;
    uint8_t chr[CHR_BYTES];
    for (int tile = 0; tile < areas.count; tile++) {
        Point corner = area_origin(&areas, tile);
        Pattern pattern = pattern_at(&painting, corner.x, corner.y);
        memcpy(chr + tile * TILE_BYTES, pattern.bytes, TILE_BYTES);
    }
    give_chr(file, chr, areas.count * TILE_BYTES);
    offer_palettes(file, painting.palettes);
    file->assets->background_palettes = file->assets->sprite_palettes = painting.palettes;
}
