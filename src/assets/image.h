/* Pictures whose pixels are NES colours. */
#pragma once
#include "assets/asset_file.h"
#include "base/colors.h"

enum { CLEAR = NES_COLOR_COUNT, AREA_SIZE = 16 };

typedef struct {
    int x, y;
} Point;

typedef struct {
    AssetFile *file;
    int width, height;
    uint8_t *colors;           /* by rows: the nearest NES colour, or CLEAR */
    uint32_t *rgba;            /* 0xRRGGBBAA, 0 when clear; NULL for a composed image */
    uint8_t *indexes;          /* NULL unless the file is indexed */
    uint8_t index_colors[256]; /* with `indexes` */
    Point *origins;            /* for a composed image, where in the file each 16x16 area came from; or NULL */
} Bitmap;

/* A square of an image, as a tile map shows it. */
typedef struct {
    const Bitmap *image;
    Point corner;
    int scale; /* pixels of the image to one of the copy */
    bool flip_h, flip_v, transposed;
} Patch;

bool is_png(const AssetFile *file);
/* NULL after an error. */
Bitmap *read_png(AssetFile *file);
/* Never $0D, nor any black but $0F. */
uint8_t nearest_color(uint32_t rgb);
/* Perceived brightness of 0xRRGGBB, for ordering. */
int brightness(uint32_t rgb);

/* A clear image, of whole areas, to copy patches of `source` into. */
Bitmap *new_image_like(const Bitmap *source, int width, int height);
/* Fills the square of `size` pixels at `to`. What lies outside the patch's image stays clear. */
void copy_patch(Bitmap *image, Point to, int size, Patch patch);
