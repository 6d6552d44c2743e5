#include "assets/tiles.h"

#include "assets/codes.h"

void set_pattern_pixel(Pattern *pattern, int x, int y, int value) {
    uint8_t *row = &pattern->bytes[y / 8 * TILE_BYTES + y % 8];
    row[0] |= (uint8_t)((value & 1) << (7 - x));
    row[8] |= (uint8_t)((value >> 1) << (7 - x));
}

static uint8_t reverse_bits(int bits) {
    bits = (bits & 0x0F) << 4 | bits >> 4;
    bits = (bits & 0x33) << 2 | (bits >> 2 & 0x33);
    return (uint8_t)((bits & 0x55) << 1 | (bits >> 1 & 0x55));
}

Pattern flip_pattern(Pattern pattern, int height, int flips) {
    Pattern flipped = {0};
    int row_flip = !(flips & ATTRIBUTE_FLIP_V) ? 0 : height == 8 ? 7 : TILE_BYTES + 7;
    for (int i = 0; i < height * 2; i++)
        flipped.bytes[i ^ row_flip] = flips & ATTRIBUTE_FLIP_H ? reverse_bits(pattern.bytes[i]) : pattern.bytes[i];
    return flipped;
}

void give_chr(AssetFile *file, const uint8_t *bytes, int size) {
    static const uint8_t blank[TILE_BYTES];
    Assets *assets = file->assets;
    memcpy(assets->chr, bytes, (size_t)size);
    for (int tile = 0; tile < size / TILE_BYTES; tile++)
        assets->tile_taken[tile] = memcmp(bytes + tile * TILE_BYTES, blank, TILE_BYTES) != 0;
    assets->has_chr = true;
    assets->imports->chr_path = file->path;
}

void require_sprite_table(AssetFile *file, int table) {
    Assets *assets = file->assets;
    if (assets->imports->sprite_table_is_fixed && assets->sprite_table != table)
        asset_error(file, E_PATTERN_TABLE, "export every metasprite for the same pattern table",
                    "these sprites are in pattern table %d, but an earlier file's are in table %d", table, !table);
    assets->sprite_table = table;
    assets->imports->sprite_table_is_fixed = true;
}

void offer_palettes(const AssetFile *file, Palettes palettes) {
    PUSH(file->arena, file->assets->imports->palettes, (FilePalettes){file->path, palettes});
}

/* Tiles that programs use without asking are taken last: text, the placeholders, the space and tile 0. */
static int nth_choice(int n) {
    static const struct { int high, low; } runs[] = {{255, 127}, {31, 3}, {126, 33}, {2, 1}, {32, 32}, {0, 0}};
    int run = 0;
    for (; n > runs[run].high - runs[run].low; run++)
        n -= runs[run].high - runs[run].low + 1;
    return runs[run].high - n;
}

/* The first of `tiles` tiles, counted over the whole CHR, that now hold the pattern; -1 when the table is full. */
static int place_pattern(Assets *assets, int table, const Pattern *pattern, int tiles) {
    size_t size = (size_t)tiles * TILE_BYTES;
    int first = table * TABLE_TILES, found = -1;
    for (int at = first; at < first + TABLE_TILES && found < 0; at += tiles)
        if (memcmp(assets->chr + at * TILE_BYTES, pattern->bytes, size) == 0)
            found = at;
    for (int n = 0; n < TABLE_TILES && found < 0; n++) {
        int at = first + nth_choice(n);
        if (at % tiles == 0 && !assets->tile_taken[at] && !assets->tile_taken[at + tiles - 1]) {
            found = at;
            memcpy(assets->chr + at * TILE_BYTES, pattern->bytes, size);
            assets->imports->is_imported[at] = assets->imports->is_imported[at + tiles - 1] = true;
        }
    }
    if (found >= 0)
        assets->tile_taken[found] = assets->tile_taken[found + tiles - 1] = true;
    return found;
}

static void report_full(Origin origin, const char *kind) {
    asset_error(origin.file, E_CHR_FULL, "repeat more tiles, or remove art",
                "no room for the tile at pixel (%d, %d): the limit is 256 different %s tiles, from all files together",
                origin.place.x, origin.place.y, kind);
}

uint8_t place_background_tile(Pattern pattern, Origin origin) {
    Assets *assets = origin.file->assets;
    assets->imports->last_background = origin.file;
    int at = place_pattern(assets, assets->background_table, &pattern, 1);
    if (at < 0)
        report_full(origin, "background");
    return (uint8_t)at;
}

uint8_t keep_background_tile(AssetFile *file, uint8_t number) {
    Assets *assets = file->assets;
    int at = assets->background_table * TABLE_TILES + number;
    if (!assets->has_chr)
        return number;
    if (assets->imports->is_imported[at])
        return place_background_tile((Pattern){0}, (Origin){.file = file});
    assets->tile_taken[at] = true;
    return number;
}

void set_component_pattern(Component *component, Pattern pattern, Origin origin) {
    Assets *assets = origin.file->assets;
    Imports *imports = assets->imports;
    for (int flips = 0; flips <= (ATTRIBUTE_FLIP_H | ATTRIBUTE_FLIP_V); flips += ATTRIBUTE_FLIP_H) {
        Pattern flipped = flip_pattern(pattern, assets->sprite_height, flips);
        for (int i = 0; i < imports->sprite_patterns.count; i++)
            if (memcmp(&imports->sprite_patterns.items[i].pattern, &flipped, sizeof flipped) == 0) {
                component->pattern = i + 1;
                component->attributes ^= (uint8_t)flips;
                return;
            }
    }
    if (imports->sprite_patterns.count == TABLE_TILES)
        report_full(origin, "sprite");
    else
        PUSH(assets->arena, imports->sprite_patterns, (SpritePattern){pattern, origin});
    component->pattern = imports->sprite_patterns.count;
}

void keep_sprite_tiles(Assets *assets) {
    FOR_EACH (Frame, frame, assets->frames)
        FOR_EACH (Component, component, frame.components) {
            if (component.pattern)
                continue;
            assets->imports->sprite_table_is_fixed = true;
            /* An 8x16 sprite's number holds its table in bit 0. */
            bool is_tall = assets->sprite_height == 16;
            int table = is_tall ? component.tile & 1 : assets->sprite_table;
            int at = table * TABLE_TILES + (is_tall ? component.tile & ~1 : component.tile);
            assets->tile_taken[at] = assets->tile_taken[at + is_tall] = true;
        }
}

static int free_tiles(const Assets *assets, int table) {
    int count = 0;
    for (int tile = 0; tile < TABLE_TILES; tile++)
        count += !assets->tile_taken[table * TABLE_TILES + tile];
    return count;
}

/* Sprites stay with the given tiles, which the program may also draw by number, for as long as they fit there. */
static int choose_sprite_table(const Assets *assets) {
    int table = assets->sprite_table;
    if (!assets->has_chr)
        return 1;
    bool fits = free_tiles(assets, table) >= assets->imports->sprite_patterns.count;
    return fits || assets->imports->sprite_table_is_fixed ? table : !table;
}

static void place_sprite_tiles(Assets *assets, int table) {
    Imports *imports = assets->imports;
    if (!imports->sprite_patterns.count)
        return;
    bool is_tall = assets->sprite_height == 16;
    assets->sprite_table = table = table < 0 ? choose_sprite_table(assets) : table;
    uint8_t numbers[TABLE_TILES + 1] = {0};
    for (int i = 0; i < imports->sprite_patterns.count; i++) {
        const SpritePattern *sprite = &imports->sprite_patterns.items[i];
        int at = place_pattern(assets, table, &sprite->pattern, 1 + is_tall);
        if (at < 0 && is_tall)
            at = place_pattern(assets, !table, &sprite->pattern, 2);
        if (at < 0) {
            report_full(sprite->origin, "sprite");
            return;
        }
        numbers[i + 1] = (uint8_t)(is_tall ? at | at / TABLE_TILES : at);
    }
    FOR_EACH (Frame, frame, assets->frames)
        for (int i = 0; i < frame.components.count; i++)
            if (frame.components.items[i].pattern)
                frame.components.items[i].tile = numbers[frame.components.items[i].pattern];
}

void finish_tiles(Assets *assets, const ProgramNeeds *needs) {
    place_sprite_tiles(assets, needs->sprite_table);
    AssetFile *file = assets->imports->last_background;
    if (!file)
        return;
    if (needs->background_table >= 0 && needs->background_table != assets->background_table)
        asset_error(file, E_PATTERN_TABLE, "pass that table to nes.set_pattern_tables, or remove the call",
                    "its tiles are in pattern table %d, which the program never shows", assets->background_table);
    for (int tile = 0; tile < TABLE_TILES; tile++)
        if (needs->printed[tile] && assets->imports->is_imported[assets->background_table * TABLE_TILES + tile])
            asset_error(file, E_CHR_FULL, "repeat more tiles, or print capitals only",
                        "the pictures take tile %d, which the font needs: the limit is 256 background tiles, or 158 "
                        "beside the whole font",
                        tile);
}
