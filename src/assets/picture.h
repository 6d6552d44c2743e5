/* Turns images into background tiles and the palettes that colour them. */
#pragma once
#include "assets/tiles.h"

/* An image as the PPU must hold it. */
typedef struct {
    const Bitmap *image;
    uint8_t *values;        /* 0 to 3 for each pixel */
    uint8_t *area_palettes; /* for each area, by rows */
    Palettes palettes;
} Painting;

/* The bytes of a nes_metatile. */
typedef struct {
    uint8_t tiles[4], palette;
} Metatile;

/* Colours an image in areas of 16x16 pixels. */
bool paint_background(const Bitmap *image, Painting *painting);
/* Places the four tiles of an area in the CHR. */
Metatile place_metatile(const Painting *painting, int column, int row);

/* Makes the image's 8x8 tiles the CHR, by rows. */
void read_tile_sheet(const Bitmap *image);
