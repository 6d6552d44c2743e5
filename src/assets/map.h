/* Maps, rooms and objects from a file of any map format. `layer` names a layer of a Tiled map; NULL is the first. */
#pragma once
#include "assets/asset_file.h"

enum { MAX_MAPS = 256 };

typedef struct {
    const char *layer;
    int cell_size;      /* 8, 16, or 0 to go by the file */
    uint8_t kinds[256]; /* the CellKind of each cell value */
} MapOptions;

/* Consecutive maps of Assets.maps, by rows. */
typedef struct {
    int first, rows, columns;
} Rooms;

/* The bytes of a nes_object. */
typedef struct {
    uint8_t kind, x, y, width, height, row, column;
} MapObject;
typedef VEC(MapObject) MapObjects;

/* The first layer, with 0 and empty cells passable and the rest solid. */
MapOptions default_map_options(void);
/* Cuts the file into screens, filling the last ones up with empty cells. */
bool read_rooms(AssetFile *file, const MapOptions *options, Rooms *rooms);
/* The index of the one map that the file holds; -1 after an error. */
int read_single_map(AssetFile *file, const MapOptions *options);
/* The objects of those classes, numbered in that order; with none, of all classes in alphabetical order. */
bool read_objects(AssetFile *file, const MapOptions *options, StringList classes, MapObjects *objects);

/* 8 if the file says so or has 32x30 cells, otherwise 16. */
int natural_cell_size(int declared_size, int width, int height);
/* Reports a layer name on a file that has no layers. */
bool refuse_layer(AssetFile *file, const char *layer);
