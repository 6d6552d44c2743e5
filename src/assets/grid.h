/* Rectangles of map cells, and the map formats that are nothing more: CSV, .cmap and PNG2CHR Studio's .col. */
#pragma once
#include "assets/asset_file.h"

typedef struct {
    int width, height;
    int declared_size; /* the cell size in pixels that the file gives, or 0 */
    Bytes cells;       /* by rows */
} Grid;

/* Tiled's flags for a flipped tile, above its number. */
#define TILED_FLIP_H 0x80000000U
#define TILED_FLIP_V 0x40000000U
#define TILED_TRANSPOSE 0x20000000U
#define TILED_NUMBER 0x0FFFFFFFU

bool read_plain_grid(AssetFile *file, Grid *grid);
/* Says that cells keep no flips, and where the first flipped one is. */
void warn_of_flip(AssetFile *file, int column, int row);
