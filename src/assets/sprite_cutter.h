/* Cuts drawn frames into hardware sprites. All sheets are cut together, as they share four palettes. */
#pragma once
#include "assets/image.h"

/* One picture in a sheet. */
typedef struct {
    const Bitmap *image;
    Box rectangle; /* within the image */
    Point offset;  /* of the rectangle on the artist's canvas */
    Point anchor;  /* on the canvas */
    VEC(Component) components;
} Drawing;
typedef VEC(Drawing *) Drawings;

/* Fills in the components, using only the palettes whose bits are in `free_palettes`, and sets those in
 * Assets.sprite_palettes. An error fails the image's file. */
void cut_sprites(Assets *assets, const Drawings *drawings, int free_palettes);
