#include "assets/sprite_cutter.h"

#include "assets/codes.h"
#include "assets/metasprite.h"
#include "assets/palette_search.h"
#include "assets/tiles.h"

/* A sprite-sized piece of a drawing, which takes one sprite for each palette that it needs. */
typedef struct {
    Drawing *drawing;
    Point corner; /* from the corner of the drawing's rectangle */
    ColorSet colors;
} Piece;
typedef VEC(Piece) Pieces;

static int color_at(const Drawing *drawing, int x, int y) {
    Box rectangle = drawing->rectangle;
    if (x < 0 || y < 0 || x >= rectangle.width || y >= rectangle.height)
        return CLEAR;
    return drawing->image->colors[(rectangle.y + y) * drawing->image->width + rectangle.x + x];
}

static Point place_in_image(const Drawing *drawing, Point point) {
    return (Point){drawing->rectangle.x + MAX(point.x, 0), drawing->rectangle.y + MAX(point.y, 0)};
}

/* Where the drawn pixels lie along one axis. */
typedef struct {
    int low, high;
    long long sum, count; /* of their positions, weighted by colour */
} Extent;

static void extend(Extent *extent, int position, int color) {
    extent->low = extent->count ? MIN(extent->low, position) : position;
    extent->high = MAX(extent->high, position);
    extent->sum += position * (color + 1);
    extent->count += color + 1;
}

/* The canvas's own grid keeps a layout the same from frame to frame, and is left only to save sprites. The other grid
 * is centred, with an odd pixel going to the heavier side, so that a mirrored drawing is cut into mirrored tiles. */
static int grid_start(Extent extent, int canvas_offset, int step) {
    int length = extent.high - extent.low + 1, fewest = (length + step - 1) / step;
    int lead = ((extent.low + canvas_offset) % step + step) % step;
    if (lead + length <= fewest * step)
        return extent.low - lead;
    bool leans_low = 2 * extent.sum < (extent.low + extent.high) * extent.count;
    return extent.low - (fewest * step - length + leans_low) / 2;
}

static void divide_drawing(Arena *arena, Drawing *drawing, int height, Pieces *pieces) {
    Extent across = {0}, down = {0};
    for (int y = 0; y < drawing->rectangle.height; y++)
        for (int x = 0; x < drawing->rectangle.width; x++) {
            int color = color_at(drawing, x, y);
            if (color != CLEAR) {
                extend(&across, x, color);
                extend(&down, y, color);
            }
        }
    int first_left = grid_start(across, drawing->offset.x, 8);
    for (int top = grid_start(down, drawing->offset.y, height); top <= down.high; top += height)
        for (int left = first_left; left <= across.high; left += 8) {
            Piece piece = {drawing, {left, top}, 0};
            for (int i = 0; i < 8 * height; i++)
                piece.colors |= color_bit(color_at(drawing, left + i % 8, top + i / 8));
            if (piece.colors)
                PUSH(arena, *pieces, piece);
        }
}

static bool report_color(Piece piece, ColorSet allowed, int limit) {
    for (int i = 0;; i++) {
        Point point = {piece.corner.x + i % 8, piece.corner.y + i / 8};
        ColorSet color = color_bit(color_at(piece.drawing, point.x, point.y));
        allowed |= color;
        if (count_colors(allowed) <= limit * PALETTE_COLORS)
            continue;
        Point place = place_in_image(piece.drawing, point);
        return asset_error(piece.drawing->image->file, E_IMAGE_COLORS, "redraw it in a colour that other sprites use",
                           "pixel (%d, %d) brings one colour too many, $%02X; the limit is %d for all sprite sheets "
                           "together, in %d free palettes of 3",
                           place.x, place.y, color_at(piece.drawing, point.x, point.y), limit * PALETTE_COLORS, limit);
    }
}

static void add_layer(Assets *assets, Piece piece, ColorSet colors, int palette) {
    Drawing *drawing = piece.drawing;
    Pattern pattern = {0};
    for (int i = 0; i < 8 * assets->sprite_height; i++) {
        int color = color_at(drawing, piece.corner.x + i % 8, piece.corner.y + i / 8);
        if (colors & color_bit(color))
            set_pattern_pixel(&pattern, i % 8, i / 8,
                              palette_value(&assets->sprite_palettes.colors[palette * 4], color));
    }
    Component component = {.x = piece.corner.x + drawing->offset.x - drawing->anchor.x,
                           .y = piece.corner.y + drawing->offset.y - drawing->anchor.y,
                           .attributes = (uint8_t)palette};
    Origin origin = {drawing->image->file, place_in_image(drawing, piece.corner)};
    if (drawing->components.count == MAX_COMPONENTS)
        asset_error(origin.file, E_IMAGE_SIZE, "make the frame smaller, or use fewer colours close together",
                    "the frame at pixel (%d, %d) needs too many sprites; the limit is %d", drawing->rectangle.x,
                    drawing->rectangle.y, MAX_COMPONENTS);
    if (origin.file->failed)
        return;
    set_component_pattern(&component, pattern, origin);
    PUSH(assets->arena, drawing->components, component);
}

void cut_sprites(Assets *assets, const Drawings *drawings, int free_palettes) {
    int numbers[PALETTE_COUNT] = {0}, limit = 0;
    for (int palette = 0; palette < PALETTE_COUNT; palette++)
        if (free_palettes >> palette & 1)
            numbers[limit++] = palette;
    Pieces pieces = {0};
    FOR_EACH (Drawing *, drawing, *drawings)
        divide_drawing(assets->arena, drawing, assets->sprite_height, &pieces);
    ColorUses uses = {0};
    ColorSet all = 0;
    FOR_EACH (Piece, piece, pieces) {
        if (count_colors(all | piece.colors) > limit * PALETTE_COLORS) {
            report_color(piece, all, limit);
            return;
        }
        all |= piece.colors;
        add_color_use(assets->arena, &uses, piece.colors, piece.corner);
    }
    PaletteSets palettes = layer_palettes(assets->arena, &uses, limit);
    if (!assets->sprite_palettes.found)
        memset(assets->sprite_palettes.colors, NES_BLACK, sizeof assets->sprite_palettes.colors);
    assets->sprite_palettes.found = true;
    for (int i = 0; i < limit; i++)
        if (palettes.sets[i])
            write_palette(palettes.sets[i], &assets->sprite_palettes.colors[numbers[i] * 4]);
    FOR_EACH (Piece, piece, pieces) {
        int chosen = covering_palettes(&palettes, piece.colors);
        ColorSet rest = piece.colors;
        for (int i = 0; i < limit; i++)
            if (chosen >> i & 1) {
                add_layer(assets, piece, rest & palettes.sets[i], numbers[i]);
                rest &= ~palettes.sets[i];
            }
    }
}
