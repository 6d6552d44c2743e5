#include "assets/map.h"

#include <math.h>
#include <strings.h>

#include "assets/codes.h"
#include "assets/tiled.h"

enum { ROOM_WIDTH = 256, ROOM_HEIGHT = 240 };

MapOptions default_map_options(void) {
    MapOptions options = {0};
    memset(options.kinds + 1, CELL_SOLID, EMPTY_CELL - 1);
    return options;
}

int natural_cell_size(int declared_size, int width, int height) {
    return declared_size == 8 || (width == MAP_COLUMNS && height == MAP_ROWS) ? 8 : 16;
}

bool refuse_layer(AssetFile *file, const char *layer) {
    return !layer || asset_error(file, E_MAP_LAYER, "remove the '#' and what follows it",
                                 "only a Tiled map has layers, so there is no '%s'", layer);
}

static bool read_grid(AssetFile *file, const char *layer_name, Grid *grid) {
    if (!is_tiled(file))
        return refuse_layer(file, layer_name) && read_plain_grid(file, grid);
    const TiledMap *map = read_tiled(file, false);
    const Layer *layer = map ? find_layer(map, layer_name, false) : NULL;
    return layer && layer_grid(map, layer, grid);
}

static bool cut_rooms(AssetFile *file, const MapOptions *options, bool is_single, Rooms *rooms) {
    Assets *assets = file->assets;
    Grid grid;
    if (!read_grid(file, options->layer, &grid))
        return false;
    int size = options->cell_size ? options->cell_size : natural_cell_size(grid.declared_size, grid.width, grid.height);
    int width = ROOM_WIDTH / size, height = ROOM_HEIGHT / size;
    *rooms = (Rooms){assets->maps.count, (grid.height + height - 1) / height, (grid.width + width - 1) / width};
    int count = rooms->rows * rooms->columns;
    if (is_single && count > 1)
        return asset_error(file, E_MAP_SIZE, "read it with nes.rooms, which cuts it into screens",
                           "the map has %dx%d cells; a screen holds %dx%d of %d pixels", grid.width, grid.height, width,
                           height, size);
    if (assets->maps.count + count > MAX_MAPS)
        return asset_error(file, E_MAP_SIZE, "make the map smaller",
                           "the map's %d rooms make %d maps in the program; the limit is %d", count,
                           assets->maps.count + count, MAX_MAPS);
    for (int room = 0; room < count; room++) {
        Map *map = NEW(file->arena, Map);
        map->cell_size = size;
        memcpy(map->kinds, options->kinds, sizeof map->kinds);
        memset(map->cells, EMPTY_CELL, (size_t)width * (size_t)height);
        int left = room % rooms->columns * width, top = room / rooms->columns * height;
        for (int y = 0; y < MIN(height, grid.height - top); y++)
            memcpy(map->cells + y * width, grid.cells.items + (top + y) * grid.width + left,
                   (size_t)MIN(width, grid.width - left));
        PUSH(file->arena, assets->maps, map);
    }
    return true;
}

bool read_rooms(AssetFile *file, const MapOptions *options, Rooms *rooms) {
    return cut_rooms(file, options, false, rooms);
}

int read_single_map(AssetFile *file, const MapOptions *options) {
    Rooms rooms;
    return cut_rooms(file, options, true, &rooms) ? rooms.first : -1;
}

static int find_class(StringList classes, const char *name) {
    for (int i = 0; i < classes.count; i++)
        if (strcasecmp(classes.items[i], name) == 0)
            return i;
    return -1;
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static StringList classes_in(Arena *arena, const Layer *layer) {
    StringList classes = {0};
    FOR_EACH (TiledObject, object, layer->objects)
        if (classes.count <= UINT8_MAX + 1 && find_class(classes, object.class_name) < 0)
            PUSH(arena, classes, object.class_name);
    if (classes.count)
        qsort(classes.items, (size_t)classes.count, sizeof *classes.items, compare_names);
    return classes;
}

static uint8_t scaled_length(double length, double scale) { return (uint8_t)fmin(fmax(round(length * scale), 0), 255); }

static bool add_object(const TiledMap *map, int cell_size, TiledObject object, int kind, MapObjects *objects) {
    double across = (double)cell_size / map->tile_width, down = (double)cell_size / map->tile_height;
    double x = round(object.x * across), y = round(object.y * down);
    if (!(x >= 0 && y >= 0 && x < 256 * ROOM_WIDTH && y < 256 * ROOM_HEIGHT))
        return asset_error(map->file, E_MAP_CELL, "move it onto the map", "object %d at (%g, %g) lies outside the map",
                           object.id, object.x, object.y);
    if (kind > UINT8_MAX)
        return asset_error(map->file, E_MAP_CELL, "list the classes that you need after the file's name",
                           "the layer has too many classes; the limit is 256");
    PUSH(map->file->arena, *objects,
         (MapObject){(uint8_t)kind, (uint8_t)((int)x % ROOM_WIDTH), (uint8_t)((int)y % ROOM_HEIGHT),
                     scaled_length(object.width, across), scaled_length(object.height, down),
                     (uint8_t)((int)y / ROOM_HEIGHT), (uint8_t)((int)x / ROOM_WIDTH)});
    return true;
}

bool read_objects(AssetFile *file, const MapOptions *options, StringList classes, MapObjects *objects) {
    if (!is_tiled(file))
        return asset_error(file, E_MAP_LAYER, "name a .tmx or .tmj file", "only a Tiled map has objects");
    const TiledMap *map = read_tiled(file, true);
    const Layer *layer = map ? find_layer(map, options->layer, true) : NULL;
    if (!layer)
        return false;
    int size = options->cell_size ? options->cell_size : natural_cell_size(map->tile_width, map->width, map->height);
    StringList present = classes_in(file->arena, layer);
    FOR_EACH (TiledObject, object, layer->objects) {
        int kind = find_class(classes.count ? classes : present, object.class_name);
        if (kind >= 0 && !add_object(map, size, object, kind, objects))
            return false;
    }
    Text list = {0};
    FOR_EACH (const char *, name, present)
        text_format(file->arena, &list, "%s '%s'", list.count ? "," : "its classes are", name);
    return objects->count ||
           asset_error(file, E_MAP_LAYER, list.count ? list.items : "add an object, or name another layer",
                       "layer '%s' has no %sobjects", layer->name, classes.count ? "such " : "");
}
