/* Tiled's maps, tilesets and object templates. The XML forms are first turned into the tree of the JSON forms, so
 * there is one reader for both. */
#pragma once
#include "assets/grid.h"
#include "assets/image.h"
#include "assets/json.h"

typedef struct {
    int number;
    const char *name;
} TileClass;

typedef struct {
    AssetFile *file; /* the one that describes it */
    uint32_t first_gid;
    const char *source; /* its own file, until open_tileset() has read that */
    const char *image_link, *transparent_color;
    int tile_width, tile_height, margin, spacing;
    VEC(TileClass) classes;
    Bitmap *image; /* once tileset_patch() has read it */
} Tileset;

/* In the map's own pixels, from the top left of its first cell. */
typedef struct {
    const char *class_name;
    int id;
    double x, y, width, height;
} TiledObject;

typedef struct {
    const char *name, *full_name; /* "Walls" and "Castle/Walls" */
    bool holds_objects;
    uint32_t *gids; /* the map's width by its height */
    VEC(TiledObject) objects;
} Layer;

typedef struct {
    AssetFile *file;
    int width, height, tile_width, tile_height;
    VEC(Tileset) tilesets;
    VEC(Layer) layers; /* of tiles and objects, bottom first, without their groups */
} TiledMap;

/* Whether the extension or the start of the text says XML or JSON, and the text is no collision map. */
bool is_tiled(const AssetFile *file);
/* A file that is a tileset gives a map with that tileset and no layers. Objects, which may need further files, are
 * read only if wanted. NULL after an error. */
TiledMap *read_tiled(AssetFile *file, bool wants_objects);
/* The layer with that name, or the first for NULL. NULL after an error. */
const Layer *find_layer(const TiledMap *map, const char *name, bool holds_objects);
/* NULL for an empty cell, or after an error. */
Tileset *tileset_of(const TiledMap *map, uint32_t gid);
bool layer_grid(const TiledMap *map, const Layer *layer, Grid *grid);

/* tiled_xml.c. Either form; release the root with json_decref. */
Json parse_tiled(AssetFile *file);

/* tiled_data.c. Decodes `count` gids from the `data` of a layer or chunk. NULL after an error. */
uint32_t *decode_gids(const Json *layer, Json data, int count);

/* tileset.c */
void read_tileset(Tileset *tileset, const Json *object);
bool open_tileset(Tileset *tileset);
/* Empty if it has none. */
const char *tile_class(Tileset *tileset, int number);
/* How many tiles its image holds, reading that if need be; 0 after an error. */
int tileset_length(Tileset *tileset);
/* The tile's picture, scaled down to `size` pixels. */
bool tileset_patch(Tileset *tileset, int number, int size, Patch *patch);
