/* Reads the assets that flags and directives name. */
#include "assets/assets.h"

#include <string.h>
#include <strings.h>

#include "assets/codes.h"
#include "assets/grid.h"
#include "assets/metasprite.h"
#include "base/file.h"

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    const Source *program;
    const Settings *settings;
    Assets *assets;
} Loader;

static Span place_of(const Loader *loader, const SettingValue *value) {
    return value->span.source ? value->span : (Span){loader->program, 0, 0};
}

static AssetFile *open_setting(const Loader *loader, AssetRole role, const SettingValue *value) {
    const char *path = path_beside(loader->arena, path_resolve(loader->arena, loader->program->path), value->text);
    return open_asset(loader->arena, loader->diag, role, path, place_of(loader, value));
}

static void load_mirroring(const Loader *loader) {
    const SettingValue *value = setting_last(loader->settings, SETTING_MIRRORING);
    if (!value || strcasecmp(value->text, "horizontal") == 0)
        return;
    loader->assets->vertical_mirroring = strcasecmp(value->text, "vertical") == 0;
    if (!loader->assets->vertical_mirroring) {
        diag_error(loader->diag, place_of(loader, value), E_MIRRORING, "'%s' is no kind of mirroring", value->text);
        diag_fix(loader->diag, "write horizontal or vertical");
    }
}

static void load_chr(const Loader *loader) {
    const SettingValue *value = setting_last(loader->settings, SETTING_CHR);
    if (!value)
        return;
    AssetFile *file = open_setting(loader, ROLE_CHR, value);
    int size = file->bytes.count;
    loader->assets->has_chr = true;
    if (size == 0 || size > CHR_BYTES || size % TILE_BYTES)
        asset_error(file, E_CHR_FORMAT, "save the tiles as 8K or 4K of raw CHR, or as a PNG",
                    "%d bytes are not 1 to 512 tiles of 16 bytes", size);
    else
        memcpy(loader->assets->chr, file->bytes.items, (size_t)size);
}

static void load_metasprite(const Loader *loader, const SettingValue *value) {
    Assets *assets = loader->assets;
    AssetFile *file = open_setting(loader, ROLE_METASPRITE, value);
    int metasprites = assets->metasprites.count, frames = assets->frames.count, animations = assets->animations.count;
    Json root = parse_json(file, E_METASPRITE_SYNTAX);
    read_png2chr(assets, &root);
    json_decref(root.value);
    if (!assets->has_chr)
        asset_error(file, E_METASPRITE_TILES, "name the tiles with --chr or {$chr 'game.chr'}",
                    "this file holds tile numbers, but no CHR is given");
    if (file->failed) {
        assets->metasprites.count = metasprites;
        assets->frames.count = frames;
        assets->animations.count = animations;
    }
}

static void read_exactly(AssetFile *file, uint8_t *bytes, int size) {
    if (file->bytes.count == size)
        memcpy(bytes, file->bytes.items, (size_t)size);
    else
        asset_error(file, E_SCREEN_FORMAT, "a screen is 960 tile numbers, then 64 attribute bytes",
                    "the file has %d bytes, not %d", file->bytes.count, size);
}

static void load_background(const Loader *loader) {
    const SettingValue *whole = setting_last(loader->settings, SETTING_NAMETABLE);
    const SettingValue *tiles = setting_last(loader->settings, SETTING_NAMETABLE_TILES);
    const SettingValue *attributes = setting_last(loader->settings, SETTING_NAMETABLE_ATTRIBUTES);
    if (!whole && !tiles && !attributes)
        return;
    Screen *screen = NEW(loader->arena, Screen);
    if (whole && !tiles && !attributes) {
        read_exactly(open_setting(loader, ROLE_SCREEN, whole), screen->bytes, SCREEN_BYTES);
    } else if (!whole && tiles && attributes) {
        read_exactly(open_setting(loader, ROLE_SCREEN, tiles), screen->bytes, SCREEN_TILES);
        read_exactly(open_setting(loader, ROLE_SCREEN, attributes), screen->bytes + SCREEN_TILES,
                     SCREEN_BYTES - SCREEN_TILES);
    } else {
        diag_error(loader->diag, place_of(loader, tiles ? tiles : attributes), E_NAMETABLE_OPTIONS, "%s",
                   whole ? "the background is given both whole and in parts" : "only half of the background is given");
        diag_fix(loader->diag, "give --nametable alone, or both --nametable-tiles and --nametable-attributes");
    }
    loader->assets->background = loader->assets->screens.count;
    PUSH(loader->arena, loader->assets->screens, screen);
}

static void load_collision_map(const Loader *loader) {
    const SettingValue *value = setting_last(loader->settings, SETTING_COLLISION_MAP);
    if (!value)
        return;
    Map *map = NEW(loader->arena, Map);
    map->cell_size = 8;
    memset(map->kinds + 1, CELL_SOLID, EMPTY_CELL - 1);
    Grid grid;
    if (read_collision_text(open_setting(loader, ROLE_MAP, value), &grid))
        memcpy(map->cells, grid.cells.items, sizeof map->cells);
    loader->assets->collision_map = loader->assets->maps.count;
    PUSH(loader->arena, loader->assets->maps, map);
}

Assets *load_assets(Arena *arena, Diagnostics *diag, const Source *program, const Settings *settings) {
    Loader loader = {arena, diag, program, settings, NEW(arena, Assets)};
    loader.assets->background = loader.assets->collision_map = -1;
    load_mirroring(&loader);
    load_chr(&loader);
    FOR_EACH (SettingValue, value, settings->values[SETTING_METASPRITE])
        load_metasprite(&loader, &value);
    load_collision_map(&loader);
    load_background(&loader);
    return loader.assets;
}
