/* Finds room in the CHR for tiles cut from images, around the tiles that a file gave whole. Background tiles are
 * placed as they are read. Sprite tiles wait until the program is checked, as it may choose their pattern table. */
#pragma once
#include "assets/image.h"

/* An 8x8 tile, or the two halves of an 8x16 sprite. */
typedef struct {
    uint8_t bytes[2 * TILE_BYTES];
} Pattern;

/* Where a tile was cut from, for messages. */
typedef struct {
    AssetFile *file;
    Point place;
} Origin;

typedef struct {
    Pattern pattern;
    Origin origin;
} SpritePattern;

typedef struct {
    const char *path;
    Palettes palettes;
} FilePalettes;

struct Imports {
    const char *chr_path; /* the file that gave the CHR, or NULL */
    bool chr_is_named;    /* by --chr; otherwise it came with a session */
    bool sprite_table_is_fixed, has_metatiles;
    bool is_imported[2 * TABLE_TILES];
    AssetFile *last_background;         /* the last file whose background tiles were placed, or NULL */
    VEC(SpritePattern) sprite_patterns; /* Component.pattern counts from 1 */
    VEC(FilePalettes) palettes;         /* what each image's tiles were coloured with */
};

void set_pattern_pixel(Pattern *pattern, int x, int y, int value);
/* `flips` holds ATTRIBUTE_FLIP_H and ATTRIBUTE_FLIP_V. */
Pattern flip_pattern(Pattern pattern, int height, int flips);

/* Makes `bytes` the start of the CHR. Its blank tiles stay free. */
void give_chr(AssetFile *file, const uint8_t *bytes, int size);
/* Says that the file's sprite tiles are in that half of the CHR. */
void require_sprite_table(AssetFile *file, int table);
/* Records the colours that nes.palettes gives for the file. */
void offer_palettes(const AssetFile *file, Palettes palettes);

/* The number of a background tile that looks like `pattern`. */
uint8_t place_background_tile(Pattern pattern, Origin origin);
/* The number that shows what tile `number` showed before any import, which is now kept from later ones. */
uint8_t keep_background_tile(AssetFile *file, uint8_t number);

/* Gives the component that pattern, as a flip of an earlier one where it can. */
void set_component_pattern(Component *component, Pattern pattern, Origin origin);
/* Keeps the tiles that components name by number from being taken by imports. */
void keep_sprite_tiles(Assets *assets);

/* What the checked program asks of the CHR. */
typedef struct {
    int background_table, sprite_table; /* its own choices, or -1 */
    bool printed[TABLE_TILES];          /* the tiles that its text may show */
} ProgramNeeds;

/* Numbers the patterns of all components, and reports imported tiles that are in the program's way. */
void finish_tiles(Assets *assets, const ProgramNeeds *needs);
