/* Screens, metatiles and palettes from a file of any format that holds them. `layer` is as in map.h. */
#pragma once
#include "assets/picture.h"

typedef struct {
    const char *layer;
    bool is_part;    /* of a picture that may be larger than a screen */
    int row, column; /* which part, in screens */
} ScreenOptions;

typedef VEC(Metatile) Metatiles;

/* Whether the file's signature or extension names a format other than plain nametable bytes. */
bool is_encoded_screen(const AssetFile *file);
/* Places any tiles that come with it. NULL after an error. */
Screen *read_screen(AssetFile *file, ScreenOptions options);
/* One for each tile of a tileset: a PNG, a Tiled tileset, or the one that a layer of a Tiled map uses. */
bool read_metatiles(AssetFile *file, const char *layer, Metatiles *metatiles);
/* `set` picks one of a session's four, or is -1. Not `found` after an error. */
Palettes read_palettes(AssetFile *file, const char *layer, int set);
