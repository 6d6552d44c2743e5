/* A program's data files, read into plain structs. */
#pragma once
#include "base/diag.h"
#include "base/settings.h"

enum { CHR_BYTES = 8192, SCREEN_BYTES = 1024, MAP_COLUMNS = 32, MAP_ROWS = 30 };

typedef struct {
    int x, y; /* the top-left corner, from the anchor */
    uint8_t tile, attributes;
} Component;

typedef struct {
    int x, y, width, height;
} Box;

typedef struct {
    const char *name; /* "flap_0" */
    int asset, animation;
    int duration;
    Box box;
    VEC(Component) components;
} Frame;

/* An animation's frames are consecutive. */
typedef struct {
    const char *name;
    int asset;
    int first_frame, frame_count;
    bool loops;
} Animation;

/* So are an asset's frames, and its animations. */
typedef struct {
    const char *name;
    Span span; /* what asked for it */
    int first_frame, frame_count;
    int first_animation, animation_count;
    int max_components;
} MetaspriteAsset;

typedef struct {
    uint8_t bytes[SCREEN_BYTES];
} Screen;

typedef enum { CELL_PASSABLE, CELL_SOLID, CELL_PLATFORM } CellKind;

typedef struct {
    int cell_size;                         /* 8 for 32x30 cells, 16 for 16x15 */
    uint8_t cells[MAP_COLUMNS * MAP_ROWS]; /* by rows of 256 / cell_size */
    uint8_t kinds[256];                    /* the CellKind of each cell value */
} Map;

/* A value of type nes_frame, nes_animation, nes_screen or nes_map is an index into its list here. */
typedef struct {
    uint8_t chr[CHR_BYTES];
    bool has_chr;
    bool vertical_mirroring;
    VEC(MetaspriteAsset) metasprites;
    VEC(Frame) frames;
    VEC(Animation) animations;
    VEC(Screen *) screens;
    VEC(Map *) maps;
    int background;    /* the screen that --nametable gave, or -1 */
    int collision_map; /* the map that --collision-map gave, or -1 */
} Assets;

/* Reads what the settings name, from beside `program`. A file with an error is reported and left out. */
Assets *load_assets(Arena *arena, Diagnostics *diag, const Source *program, const Settings *settings);
