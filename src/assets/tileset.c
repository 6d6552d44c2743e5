/* Tiled's tilesets. Their own files and images are opened only when something in them is needed. */
#include <limits.h>

#include "assets/codes.h"
#include "assets/tiled.h"

enum { MAX_TILE_SIZE = 4096 };

void read_tileset(Tileset *tileset, const Json *object) {
    tileset->file = object->file;
    tileset->image_link = string_or(member(object, "image"), NULL);
    tileset->transparent_color = string_or(member(object, "transparentcolor"), NULL);
    tileset->tile_width = integer_or(member(object, "tilewidth"), 1, MAX_TILE_SIZE, AREA_SIZE);
    tileset->tile_height = integer_or(member(object, "tileheight"), 1, MAX_TILE_SIZE, AREA_SIZE);
    tileset->margin = integer_or(member(object, "margin"), 0, MAX_TILE_SIZE, 0);
    tileset->spacing = integer_or(member(object, "spacing"), 0, MAX_TILE_SIZE, 0);
    Json tiles = member(object, "tiles");
    for (int i = 0; i < (int)json_array_size(tiles.value); i++) {
        Json tile = element(&tiles, i);
        TileClass entry = {.number = integer_in(member(&tile, "id"), 0, INT_MAX)};
        entry.name = string_or(member(&tile, "type"), string_or(member(&tile, "class"), ""));
        PUSH(object->file->arena, tileset->classes, entry);
    }
}

bool open_tileset(Tileset *tileset) {
    if (tileset->source) {
        Json root = parse_tiled(open_linked_asset(tileset->file, ROLE_MAP, tileset->source));
        read_tileset(tileset, &root);
        json_decref(root.value);
        tileset->source = NULL;
    }
    return !tileset->file->failed;
}

const char *tile_class(Tileset *tileset, int number) {
    open_tileset(tileset);
    FOR_EACH (TileClass, entry, tileset->classes)
        if (entry.number == number)
            return entry.name;
    return "";
}

static void clear_color(Bitmap *image, const char *hex) {
    uint32_t rgba = (uint32_t)strtoul(hex + (*hex == '#'), NULL, 16) << 8 | 0xFF;
    for (int i = 0; i < image->width * image->height; i++)
        if (image->rgba[i] == rgba) {
            image->colors[i] = CLEAR;
            if (image->indexes)
                image->index_colors[image->indexes[i]] = CLEAR;
        }
}

static int tiles_along(const Tileset *tileset, int pixels, int tile_size) {
    return MAX(pixels - tileset->margin + tileset->spacing, 0) / (tile_size + tileset->spacing);
}

int tileset_length(Tileset *tileset) {
    if (!open_tileset(tileset))
        return 0;
    if (!tileset->image && !tileset->image_link)
        return asset_error(tileset->file, E_IMAGE_FILE, "make a tileset that is based on one image",
                           "the tileset has no image of its own to draw with");
    if (!tileset->image) {
        tileset->image = read_png(open_linked_asset(tileset->file, ROLE_IMAGE, tileset->image_link));
        if (!tileset->image)
            return 0;
        if (tileset->transparent_color)
            clear_color(tileset->image, tileset->transparent_color);
    }
    const Bitmap *image = tileset->image;
    int length = tiles_along(tileset, image->width, tileset->tile_width) *
                 tiles_along(tileset, image->height, tileset->tile_height);
    if (!length)
        asset_error(image->file, E_IMAGE_SIZE, "correct the tileset's tile size", "%dx%d pixels hold no %dx%d tile",
                    image->width, image->height, tileset->tile_width, tileset->tile_height);
    return length;
}

bool tileset_patch(Tileset *tileset, int number, int size, Patch *patch) {
    int length = tileset_length(tileset);
    if (!length)
        return false;
    if (tileset->tile_width != tileset->tile_height || tileset->tile_width % size)
        return asset_error(tileset->file, E_IMAGE_SIZE,
                           "use 16x16 tiles; a map of 8x8 tiles can be drawn with nes.screen instead",
                           "the tileset's tiles are %dx%d pixels, not %dx%d or a whole multiple", tileset->tile_width,
                           tileset->tile_height, size, size);
    if (number >= length)
        return asset_error(tileset->image->file, E_IMAGE_SIZE, "save the map again with this image",
                           "the map uses tile %d, but the image holds only %d", number, length);
    int columns = tiles_along(tileset, tileset->image->width, tileset->tile_width);
    int step = tileset->tile_width + tileset->spacing;
    *patch = (Patch){.image = tileset->image,
                     .corner = {tileset->margin + number % columns * step, tileset->margin + number / columns * step},
                     .scale = tileset->tile_width / size};
    return true;
}
