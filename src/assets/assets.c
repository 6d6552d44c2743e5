/* Reads the assets that flags and directives name. */
#include "assets/assets.h"

#include <string.h>
#include <strings.h>

#include "assets/aseprite.h"
#include "assets/background.h"
#include "assets/codes.h"
#include "assets/map.h"
#include "assets/metasprite.h"
#include "assets/session.h"
#include "assets/soundtrack.h"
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
    return open_asset(loader->assets, role, path, place_of(loader, value));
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

static void load_sprite_size(const Loader *loader) {
    const SettingValue *value = setting_last(loader->settings, SETTING_SPRITE_SIZE);
    if (value && strcasecmp(value->text, "8x16") == 0) {
        loader->assets->sprite_height = 16;
    } else if (value && strcasecmp(value->text, "8x8") != 0) {
        diag_error(loader->diag, place_of(loader, value), E_SPRITE_SIZE, "'%s' is no size of sprite", value->text);
        diag_fix(loader->diag, "write 8x8 or 8x16");
    }
}

static void load_chr(const Loader *loader) {
    const SettingValue *value = setting_last(loader->settings, SETTING_CHR);
    if (!value)
        return;
    AssetFile *file = open_setting(loader, ROLE_CHR, value);
    int size = file->bytes.count;
    loader->assets->has_chr = loader->assets->imports->chr_is_named = true;
    if (is_png(file)) {
        const Bitmap *image = read_png(file);
        if (image)
            read_tile_sheet(image);
    } else if (is_session(file)) {
        read_session_chr(file);
    } else if (size == 0 || size > CHR_BYTES || size % TILE_BYTES) {
        asset_error(file, E_CHR_FORMAT, "save the tiles as 8K or 4K of raw CHR, or as a PNG",
                    "%d bytes are not 1 to 512 tiles of 16 bytes", size);
    } else {
        give_chr(file, file->bytes.items, size);
    }
}

/* Takes back the asset that a file began before it failed. */
static void drop_if_failed(const AssetFile *file, int earlier_assets) {
    Assets *assets = file->assets;
    if (!file->failed || assets->metasprites.count == earlier_assets)
        return;
    MetaspriteAsset dropped = POP(assets->metasprites);
    assets->frames.count = dropped.first_frame;
    assets->animations.count = dropped.first_animation;
}

/* Adds the asset, unless it is a sheet that has yet to be cut. */
static Sheet *read_metasprite_file(AssetFile *file, Drawings *drawings) {
    Assets *assets = file->assets;
    int earlier_assets = assets->metasprites.count;
    Sheet *sheet = NULL;
    if (is_session(file) || is_metasprite_bank(file)) {
        read_session_metasprites(file);
    } else if (is_png(file) || asset_has_extension(file, ".ase") || asset_has_extension(file, ".aseprite")) {
        asset_error(file, E_METASPRITE_KIND, "in Aseprite, export the sprite sheet with JSON data, and name the JSON",
                    "this is a picture, not the JSON that describes a sprite sheet");
    } else {
        Json root = parse_json(file, E_METASPRITE_SYNTAX);
        if (is_aseprite_sheet(&root))
            sheet = read_aseprite_sheet(&root, drawings);
        else
            read_png2chr(assets, &root);
        json_decref(root.value);
    }
    if (!sheet && !assets->has_chr)
        asset_error(file, E_METASPRITE_TILES, "name the tiles with --chr or {$chr 'game.chr'}",
                    "this file holds tile numbers, but no CHR is given");
    drop_if_failed(file, earlier_assets);
    return sheet;
}

static int unused_sprite_palettes(const Assets *assets) {
    int unused = 0x0F;
    FOR_EACH (Frame, frame, assets->frames)
        FOR_EACH (Component, component, frame.components)
            unused &= ~(1 << (component.attributes & ATTRIBUTE_PALETTE));
    return unused;
}

static void load_metasprites(const Loader *loader) {
    typedef struct {
        AssetFile *file;
        Sheet *sheet;
    } Uncut;
    Assets *assets = loader->assets;
    VEC(Uncut) sheets = {0};
    Drawings drawings = {0};
    FOR_EACH (SettingValue, value, loader->settings->values[SETTING_METASPRITE]) {
        AssetFile *file = open_setting(loader, ROLE_METASPRITE, &value);
        Sheet *sheet = read_metasprite_file(file, &drawings);
        if (sheet)
            PUSH(loader->arena, sheets, (Uncut){file, sheet});
    }
    keep_sprite_tiles(assets);
    if (sheets.count)
        cut_sprites(assets, &drawings, unused_sprite_palettes(assets));
    FOR_EACH (Uncut, uncut, sheets) {
        int earlier_assets = assets->metasprites.count;
        add_aseprite_sheet(uncut.sheet);
        drop_if_failed(uncut.file, earlier_assets);
    }
}

static void read_exactly(AssetFile *file, uint8_t *bytes, int size) {
    if (file->bytes.count != size)
        asset_error(file, E_SCREEN_FORMAT, "a screen is 960 tile numbers, then 64 attribute bytes",
                    "the file has %d bytes, not %d", file->bytes.count, size);
    for (int i = 0; i < size && !file->failed; i++) {
        bool is_tile = size >= SCREEN_TILES && i < SCREEN_TILES;
        bytes[i] = is_tile ? keep_background_tile(file, file->bytes.items[i]) : file->bytes.items[i];
    }
}

/* 1,024 bytes are a nametable whatever the file is called. */
static void read_whole_background(AssetFile *file, Screen *screen) {
    if ((file->bytes.count == SCREEN_BYTES && !is_png(file)) || !is_encoded_screen(file)) {
        read_exactly(file, screen->bytes, SCREEN_BYTES);
        return;
    }
    const Screen *decoded = read_screen(file, (ScreenOptions){0});
    if (decoded)
        *screen = *decoded;
}

static void load_background(const Loader *loader) {
    const SettingValue *whole = setting_last(loader->settings, SETTING_NAMETABLE);
    const SettingValue *tiles = setting_last(loader->settings, SETTING_NAMETABLE_TILES);
    const SettingValue *attributes = setting_last(loader->settings, SETTING_NAMETABLE_ATTRIBUTES);
    if (!whole && !tiles && !attributes)
        return;
    Screen *screen = NEW(loader->arena, Screen);
    if (whole && !tiles && !attributes) {
        read_whole_background(open_setting(loader, ROLE_SCREEN, whole), screen);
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
    MapOptions options = default_map_options();
    Assets *assets = loader->assets;
    assets->collision_map = assets->maps.count;
    /* A map that failed is still given, so that its uses draw no further errors. */
    if (read_single_map(open_setting(loader, ROLE_MAP, value), &options) < 0)
        PUSH(loader->arena, assets->maps, arena_copy(loader->arena, &(Map){.cell_size = 8}, sizeof(Map)));
}

Assets *new_assets(Arena *arena, Diagnostics *diag) {
    Assets *assets = NEW(arena, Assets);
    assets->arena = arena;
    assets->diag = diag;
    assets->soundtrack = NEW(arena, Soundtrack);
    assets->imports = NEW(arena, Imports);
    assets->background = assets->collision_map = -1;
    assets->sprite_height = 8;
    return assets;
}

Assets *load_assets(Arena *arena, Diagnostics *diag, const Source *program, const Settings *settings) {
    Loader loader = {arena, diag, program, settings, new_assets(arena, diag)};
    load_mirroring(&loader);
    load_sprite_size(&loader);
    load_chr(&loader);
    load_metasprites(&loader);
    load_collision_map(&loader);
    load_background(&loader);
    return loader.assets;
}
