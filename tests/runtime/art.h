/* Made-up metasprite assets, and the rule by which a component is drawn. */
#pragma once
#include "rig.h"

typedef enum {
    ART_GRID,      /* every frame is the same 2x2 grid */
    ART_VARIED,    /* a few layouts and sizes, with boxes of their own */
    ART_SCATTERED, /* every frame differs, out to the largest offsets */
} ArtStyle;

/* Writes NAME.json, whose animations are a0, a1 and so on. Gives the directive that loads it. */
const char *write_art(Rig *rig, const char *name, ArtStyle style, int animations, int most_frames);
/* Writes a CHR file, and gives its directive. */
const char *write_chr(Rig *rig);
/* Declares Frames and Animations: every symbol of assets made by write_art, by number. */
const char *declare_symbols(Rig *rig, const Assets *assets);
/* Reads the assets that some directives name. */
const Assets *read_art(Rig *rig, const char *directives);

/* Fills in an OAM entry; false when the component is clipped. `flips` are attribute bits. */
bool draw_component(const Assets *assets, Component component, int x, int y, int flips, uint8_t *entry);
