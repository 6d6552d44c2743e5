#include "assets/background.h"

#include "assets/codes.h"
#include "assets/map.h"
#include "assets/session.h"
#include "assets/tiled.h"

enum { SCREEN_WIDTH = 256, SCREEN_HEIGHT = 240, AREA_COLUMNS = 16, AREA_ROWS = 15 };

static bool is_tiled_picture(const AssetFile *file) {
    return is_tiled(file) && !asset_has_extension(file, ".nam") && !is_encoded_nametable(file);
}

bool is_encoded_screen(const AssetFile *file) {
    return is_png(file) || is_session(file) || is_encoded_nametable(file) || is_tiled_picture(file);
}

/* Finds the corner of the screen to take from a picture of that many pixels. */
static bool find_corner(AssetFile *file, ScreenOptions options, int width, int height, Point *corner) {
    *corner = (Point){options.column * SCREEN_WIDTH, options.row * SCREEN_HEIGHT};
    if (!options.is_part && (width > SCREEN_WIDTH || height > SCREEN_HEIGHT))
        return asset_error(file, E_IMAGE_SIZE,
                           "save it at 256x240, or say which screen of it you want: nes.screen(File, Row, Column)",
                           "the picture is %dx%d pixels; the limit is 256x240", width, height);
    if (corner->x >= width || corner->y >= height)
        return asset_error(file, E_IMAGE_SIZE, "count rows and columns of screens from 0",
                           "the picture is %dx%d pixels, so it has no screen at row %d, column %d", width, height,
                           options.row, options.column);
    return true;
}

static int attribute_shift(int area_column, int area_row) { return area_row % 2 * 4 + area_column % 2 * 2; }

static void set_area_palette(Screen *screen, int column, int row, int palette) {
    screen->bytes[SCREEN_TILES + row / 2 * 8 + column / 2] |= (uint8_t)(palette << attribute_shift(column, row));
}

static bool cut_nametable(AssetFile *file, ScreenOptions options, const Nametable *from, Screen *screen) {
    /* The editors' 32x32 is one screen with its attribute area shown. */
    bool is_square = from->width == MAP_COLUMNS && from->height == MAP_COLUMNS;
    Point corner;
    if (!find_corner(file, options, from->width * 8, is_square ? SCREEN_HEIGHT : from->height * 8, &corner))
        return false;
    int left = corner.x / 8, top = corner.y / 8, width = MIN(MAP_COLUMNS, from->width - left);
    for (int y = 0; y < MIN(MAP_ROWS, from->height - top); y++)
        memcpy(screen->bytes + y * MAP_COLUMNS, from->tiles + (top + y) * from->width + left, (size_t)width);
    /* Sixteen rows, so that the half of the last attribute row that no screen shows is kept too. */
    int attribute_rows = (from->height + 3) / 4 * 2;
    for (int row = 0; from->attributes && row < MIN(AREA_ROWS + 1, attribute_rows - top / 2); row++)
        for (int column = 0; column * 2 < width; column++) {
            int x = left / 2 + column, y = top / 2 + row;
            int attribute = from->attributes[y / 2 * ((from->width + 3) / 4) + x / 2];
            set_area_palette(screen, column, row, attribute >> attribute_shift(x, y) & 3);
        }
    return true;
}

static const Bitmap *crop_png(AssetFile *file, ScreenOptions options) {
    const Bitmap *whole = read_png(file);
    Point corner;
    if (!whole || !find_corner(file, options, whole->width, whole->height, &corner))
        return NULL;
    Bitmap *image = new_image_like(whole, SCREEN_WIDTH, SCREEN_HEIGHT);
    for (int y = 0; y < SCREEN_HEIGHT; y += AREA_SIZE)
        for (int x = 0; x < SCREEN_WIDTH; x += AREA_SIZE)
            copy_patch(image, (Point){x, y}, AREA_SIZE,
                       (Patch){.image = whole, .corner = {corner.x + x, corner.y + y}, .scale = 1});
    return image;
}

/* The layer as Tiled shows it, flipped tiles included. */
static const Bitmap *draw_layer(AssetFile *file, ScreenOptions options) {
    const TiledMap *map = read_tiled(file, false);
    const Layer *layer = map ? find_layer(map, options.layer, false) : NULL;
    if (!layer)
        return NULL;
    int size = map->tile_width == 16 ? 16 : natural_cell_size(map->tile_width, map->width, map->height);
    Point corner;
    if (!find_corner(file, options, map->width * size, map->height * size, &corner))
        return NULL;
    Bitmap *image = new_image_like(&(Bitmap){.file = file}, SCREEN_WIDTH, SCREEN_HEIGHT);
    image->origins = NULL;
    for (int y = 0; y < MIN(SCREEN_HEIGHT, map->height * size - corner.y); y += size)
        for (int x = 0; x < MIN(SCREEN_WIDTH, map->width * size - corner.x); x += size) {
            uint32_t gid = layer->gids[(corner.y + y) / size * map->width + (corner.x + x) / size];
            Tileset *tileset = tileset_of(map, gid);
            Patch patch;
            if (!tileset || !tileset_patch(tileset, (int)((gid & TILED_NUMBER) - tileset->first_gid), size, &patch))
                continue;
            patch.flip_h = gid & TILED_FLIP_H;
            patch.flip_v = gid & TILED_FLIP_V;
            patch.transposed = gid & TILED_TRANSPOSE;
            copy_patch(image, (Point){x, y}, size, patch);
        }
    return file->failed ? NULL : image;
}

static void import_picture(const Bitmap *image, Screen *screen) {
    Painting painting;
    if (!image || !paint_background(image, &painting))
        return;
    screen->palettes = painting.palettes;
    offer_palettes(image->file, painting.palettes);
    for (int row = 0; row < AREA_ROWS; row++)
        for (int column = 0; column < AREA_COLUMNS; column++) {
            Metatile metatile = place_metatile(&painting, column, row);
            for (int i = 0; i < 4; i++)
                screen->bytes[(row * 2 + i / 2) * MAP_COLUMNS + column * 2 + i % 2] = metatile.tiles[i];
            set_area_palette(screen, column, row, metatile.palette);
        }
}

Screen *read_screen(AssetFile *file, ScreenOptions options) {
    Screen *screen = NEW(file->arena, Screen);
    Nametable nametable;
    if (is_tiled_picture(file)) {
        import_picture(draw_layer(file, options), screen);
    } else if (!refuse_layer(file, options.layer)) {
        return NULL;
    } else if (is_png(file) || asset_has_extension(file, ".png")) {
        import_picture(crop_png(file, options), screen);
    } else if (is_session(file)) {
        if (read_session_nametable(file, &nametable) && cut_nametable(file, options, &nametable, screen))
            place_session_tiles(file, screen);
        screen->palettes = read_session_palettes(file, -1);
    } else if (read_nametable(file, &nametable) && cut_nametable(file, options, &nametable, screen)) {
        for (int i = 0; i < SCREEN_TILES; i++)
            screen->bytes[i] = keep_background_tile(file, screen->bytes[i]);
    }
    return file->failed ? NULL : screen;
}

static Tileset *tileset_of_layer(const TiledMap *map, const Layer *layer) {
    Tileset *found = NULL;
    for (int i = 0; i < map->width * map->height; i++) {
        Tileset *tileset = tileset_of(map, layer->gids[i]);
        if (found && tileset && tileset != found)
            asset_error(map->file, E_MAP_CELL, "paint the layer from one tileset",
                        "layer '%s' uses a second tileset at column %d, row %d", layer->name, i % map->width,
                        i / map->width);
        found = found ? found : tileset;
    }
    if (!found && !map->tilesets.count)
        asset_error(map->file, E_MAP_LAYER, "add a tileset in Tiled", "the map has no tileset");
    return found ? found : map->tilesets.items;
}

static Tileset *find_tileset(AssetFile *file, const char *layer_name) {
    if (!is_tiled(file)) {
        Tileset *tileset = NEW(file->arena, Tileset);
        *tileset = (Tileset){.file = file, .tile_width = AREA_SIZE, .tile_height = AREA_SIZE};
        tileset->image = refuse_layer(file, layer_name) ? read_png(file) : NULL;
        return tileset;
    }
    const TiledMap *map = read_tiled(file, false);
    if (map && !map->width && refuse_layer(file, layer_name))
        return map->tilesets.items;
    const Layer *layer = map ? find_layer(map, layer_name, false) : NULL;
    return layer ? tileset_of_layer(map, layer) : NULL;
}

/* Paints the tileset's tiles as one column. */
static bool paint_tileset(AssetFile *file, const char *layer, Painting *painting) {
    Tileset *tileset = find_tileset(file, layer);
    int count = file->failed ? 0 : MIN(tileset_length(tileset), EMPTY_CELL);
    if (!count)
        return false;
    Bitmap *image = new_image_like(tileset->image, AREA_SIZE, count * AREA_SIZE);
    for (int number = 0; number < count; number++) {
        Patch patch;
        if (!tileset_patch(tileset, number, AREA_SIZE, &patch))
            return false;
        copy_patch(image, (Point){0, number * AREA_SIZE}, AREA_SIZE, patch);
    }
    return paint_background(image, painting);
}

bool read_metatiles(AssetFile *file, const char *layer, Metatiles *metatiles) {
    Painting painting;
    if (!paint_tileset(file, layer, &painting))
        return false;
    for (int row = 0; row < painting.image->height / AREA_SIZE; row++)
        PUSH(file->arena, *metatiles, place_metatile(&painting, 0, row));
    offer_palettes(file, painting.palettes);
    offer_palettes(painting.image->file, painting.palettes);
    Imports *imports = file->assets->imports;
    if (!imports->has_metatiles)
        file->assets->background_palettes = painting.palettes;
    imports->has_metatiles = true;
    return !file->failed;
}

static Palettes palettes_of_art(AssetFile *file, const char *layer) {
    Painting painting;
    if (is_tiled(file))
        return paint_tileset(file, layer, &painting) ? painting.palettes : (Palettes){0};
    const Bitmap *image = refuse_layer(file, layer) ? read_png(file) : NULL;
    return image && paint_background(image, &painting) ? painting.palettes : (Palettes){0};
}

Palettes read_palettes(AssetFile *file, const char *layer, int set) {
    if (is_session(file) && refuse_layer(file, layer))
        return read_session_palettes(file, set);
    if (set >= 0)
        asset_error(file, E_ASSET_ARGUMENT, "remove the number", "only a session has several sets of palettes");
    const Imports *imports = file->assets->imports;
    for (int i = imports->palettes.count - 1; i >= 0 && !layer; i--)
        if (strcmp(imports->palettes.items[i].path, file->path) == 0)
            return imports->palettes.items[i].palettes;
    if (file->bytes.count == 16 && refuse_layer(file, layer))
        return palettes_from_bytes(file, file->bytes.items);
    if (is_png(file) || is_tiled(file))
        return palettes_of_art(file, layer);
    asset_error(file, E_PALETTE_FILE, "save the palettes from NES Screen Tool or NEXXT, or name a PNG or .nss file",
                "a palette file has 16 colour numbers, not %d bytes%s", file->bytes.count,
                file->bytes.count % 192 ? "" : " (an emulator's RGB table shares the extension)");
    return (Palettes){0};
}
