/* A program's data files, read into plain structs. */
#pragma once
#include "base/diag.h"
#include "base/settings.h"

enum { TILE_BYTES = 16, TABLE_TILES = 256, TABLE_BYTES = 4096, CHR_BYTES = 8192 };
enum { SCREEN_TILES = 960, SCREEN_BYTES = 1024, MAP_COLUMNS = 32, MAP_ROWS = 30, EMPTY_CELL = 255 };
enum { ATTRIBUTE_PALETTE = 0x03, ATTRIBUTE_BEHIND = 0x20, ATTRIBUTE_FLIP_H = 0x40, ATTRIBUTE_FLIP_V = 0x80 };

/* Four palettes of four colours, each starting with the backdrop. */
typedef struct {
    bool found;
    uint8_t colors[16];
} Palettes;

typedef struct {
    int x, y; /* the top-left corner, from the anchor */
    uint8_t tile, attributes;
    int pattern; /* for a tile cut from an image, which has no number until finish_tiles(); otherwise 0 */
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
    Palettes palettes; /* its art's, which come with it unless the program sets background palettes */
} Screen;

typedef enum { CELL_PASSABLE, CELL_SOLID, CELL_PLATFORM } CellKind;

typedef struct {
    int cell_size;                         /* 8 for 32x30 cells, 16 for 16x15 */
    uint8_t cells[MAP_COLUMNS * MAP_ROWS]; /* by rows of 256 / cell_size */
    uint8_t kinds[256];                    /* the CellKind of each cell value */
} Map;

typedef struct Imports Imports;
typedef struct Soundtrack Soundtrack;

/* A value of type nes_frame, nes_animation, nes_screen or nes_map is an index into its list here. */
typedef struct {
    uint8_t chr[CHR_BYTES];
    bool has_chr;                       /* a file gave it whole; tiles cut from images do not count */
    bool tile_taken[2 * TABLE_TILES];   /* not free for imported tiles or the font */
    int background_table, sprite_table; /* the CHR halves in use at power-on */
    Palettes background_palettes;       /* the colours at power-on, from tile sheets and tilesets */
    Palettes sprite_palettes;           /* likewise, from sprite sheets */
    int sprite_height;                  /* 8 or 16 */
    bool vertical_mirroring;
    VEC(MetaspriteAsset) metasprites;
    VEC(Frame) frames;
    VEC(Animation) animations;
    VEC(Screen *) screens;
    VEC(Map *) maps;
    Soundtrack *soundtrack; /* see soundtrack.h */
    StringList files;       /* every path that was opened, even in vain */
    int background;         /* the screen that --nametable gave, or -1 */
    int collision_map;      /* the map that --collision-map gave, or -1 */
    Arena *arena;
    Diagnostics *diag;
    Imports *imports; /* private to src/assets */
} Assets;

/* With no files yet. */
Assets *new_assets(Arena *arena, Diagnostics *diag);
/* Reads what the settings name, from beside `program`. A file with an error is reported and left out. */
Assets *load_assets(Arena *arena, Diagnostics *diag, const Source *program, const Settings *settings);
