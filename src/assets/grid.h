/* Rectangles of map cells, as the text and binary formats without layers give them. */
#pragma once
#include "assets/asset_file.h"
#include "assets/assets.h"

typedef struct {
    int width, height;
    Bytes cells; /* by rows */
} Grid;

/* 30 lines of 32 `0` or `1`. */
bool read_collision_text(AssetFile *file, Grid *grid);
