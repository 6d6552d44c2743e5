#include "assets/session.h"

#include <ctype.h>

#include "assets/codes.h"
#include "assets/metasprite.h"
#include "assets/tiles.h"

enum { BANK_METASPRITES = 256, METASPRITE_BYTES = 256, BANK_BYTES = 65536, MAX_ARRAY = 1 << 24, UNUSED_SLOT = 255 };
enum { DEFAULT_DURATION = 6, EDITOR_FLAGS = 0x1C };

static const char save_again[] = "save the session again from NES Screen Tool or NEXXT";

bool is_session(const AssetFile *file) {
    return asset_starts_with(file, "NSTssTXT") || asset_starts_with(file, "NESSTses") ||
           asset_starts_with(file, "NSTses00") || (asset_has_extension(file, ".nss") && file->bytes.count != CHR_BYTES);
}

bool is_metasprite_bank(const AssetFile *file) { return asset_has_extension(file, ".msb"); }

static bool check_signature(AssetFile *file) {
    if (asset_starts_with(file, "NESSTses") || asset_starts_with(file, "NSTses00"))
        return asset_error(file, asset_format_code(file), save_again, "this is a session in the old binary format");
    if (strncmp(skip_blank_lines(asset_text(file)), "NSTssTXT", 8) != 0)
        return asset_error(file, asset_format_code(file), save_again, "a session must start with NSTssTXT");
    return true;
}

/* What follows `key=` at the start of a line, or NULL. */
static const char *find_value(const AssetFile *file, const char *key) {
    const char *text = (const char *)file->bytes.items;
    for (const char *at = text; (at = strstr(at, key)) != NULL; at++) {
        const char *after = skip_spaces(at + strlen(key));
        if (at > text && isspace((unsigned char)at[-1]) && *after == '=')
            return skip_spaces(after + 1);
    }
    return NULL;
}

static int read_number(AssetFile *file, const char *key, int high, int absent) {
    const char *at = find_value(file, key);
    if (!at)
        return absent;
    char *end;
    long value = strtol(at, &end, 10);
    if (end == at || !ends_line(*skip_spaces(end)) || value < 0 || value > high)
        return asset_error_at(file, at, asset_format_code(file), save_again, "%s must be from 0 to %d", key, high);
    return (int)value;
}

static int hex_value(char digit) { return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10; }

/* Hex pairs, where `xx[n]` is xx n times in all. NULL unless there are at least `size` bytes. */
static const uint8_t *read_array(AssetFile *file, const char *key, int size) {
    int code = asset_format_code(file);
    const char *start = find_value(file, key), *at = start;
    if (!start) {
        asset_error(file, code, save_again, "the session has no %s", key);
        return NULL;
    }
    uint8_t *bytes = NEW_ARRAY(file->arena, uint8_t, size + 1);
    int count = 0;
    while (count < size && isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1])) {
        int value = hex_value(at[0]) << 4 | hex_value(at[1]);
        unsigned long times = 1;
        at += 2;
        if (*at == '[') {
            char *end;
            times = strtoul(at + 1, &end, 16);
            if (*end != ']')
                break;
            at = end + 1;
        }
        times = MIN(times, (unsigned long)(size - count));
        memset(bytes + count, value, times);
        count += (int)times;
    }
    if (count < size)
        asset_error_at(file, at, code, save_again, "%s breaks off after %d of %d bytes", key, count, size);
    return file->failed ? NULL : bytes;
}

/* The 4K bank that the editor showed. NEXXT remembers one for its map and one for its metasprites. */
static int active_bank(AssetFile *file, bool for_sprites) {
    int active = read_number(file, "VarBankActive", MAX_ARRAY, 0);
    int map = read_number(file, "VarBankActive_mapBuffer", MAX_ARRAY, active);
    int sprites = read_number(file, "VarBankActive_msprBuffer", MAX_ARRAY, active);
    return (map == sprites ? active : for_sprites ? sprites : map) / TABLE_BYTES;
}

static const uint8_t *read_bank(AssetFile *file, int bank) {
    const uint8_t *chr = read_array(file, "CHRMain", (bank + 1) * TABLE_BYTES);
    return chr ? chr + bank * TABLE_BYTES : NULL;
}

Palettes palettes_from_bytes(AssetFile *file, const uint8_t bytes[16]) {
    Palettes palettes = {.found = true};
    for (int i = 0; i < 16; i++) {
        if (bytes[i] >= NES_COLOR_COUNT)
            asset_error(file, asset_format_code(file), "save the palette again; NES colours are $00 to $3F",
                        "colour %d is $%02X", i, bytes[i]);
        /* $0D is blacker than black, which some televisions take for a sync pulse. */
        palettes.colors[i] = bytes[i] == 0x0D ? NES_BLACK : bytes[i] % NES_COLOR_COUNT;
    }
    return palettes;
}

Palettes read_session_palettes(AssetFile *file, int set) {
    if (!check_signature(file))
        return (Palettes){0};
    if (set < 0)
        set = read_number(file, "VarPalBank", 3, 0);
    const uint8_t *bytes = read_array(file, "Palette", 16 * (set + 1));
    return bytes ? palettes_from_bytes(file, bytes + 16 * set) : (Palettes){0};
}

void read_session_chr(AssetFile *file) {
    if (!check_signature(file))
        return;
    int background = active_bank(file, false), sprites = active_bank(file, true);
    /* Of more than two banks, the cartridge takes the ones in use. */
    int other = sprites == background ? background ^ 1 : sprites;
    const uint8_t *first = read_bank(file, background), *second = read_bank(file, other);
    if (!first || !second)
        return;
    uint8_t chr[CHR_BYTES];
    int table = background % 2;
    memcpy(chr + table * TABLE_BYTES, first, TABLE_BYTES);
    memcpy(chr + !table * TABLE_BYTES, second, TABLE_BYTES);
    give_chr(file, chr, CHR_BYTES);
    Assets *assets = file->assets;
    assets->background_table = table;
    assets->sprite_table = sprites == background ? table : !table;
    assets->background_palettes = read_session_palettes(file, -1);
}

/* The session's own bank when its tile numbers must be translated, or NULL when they hold as they are. */
static const uint8_t *foreign_bank(AssetFile *file, bool for_sprites) {
    const Imports *imports = file->assets->imports;
    if (!file->assets->has_chr && !imports->last_background)
        read_session_chr(file);
    if (imports->chr_is_named || (imports->chr_path && strcmp(imports->chr_path, file->path) == 0))
        return NULL;
    return read_bank(file, active_bank(file, for_sprites));
}

bool read_session_nametable(AssetFile *file, Nametable *nametable) {
    if (!check_signature(file))
        return false;
    int width = read_number(file, "VarNameW", 4096, MAP_COLUMNS),
        height = read_number(file, "VarNameH", 4096, MAP_ROWS);
    *nametable = (Nametable){width, height, read_array(file, "NameTable", width * height), NULL};
    nametable->attributes = read_array(file, "AttrTable", attribute_bytes(width, height));
    return !file->failed;
}

void place_session_tiles(AssetFile *file, Screen *screen) {
    const uint8_t *bank = foreign_bank(file, false);
    for (int i = 0; i < SCREEN_TILES; i++) {
        Pattern pattern = {0};
        if (bank)
            memcpy(pattern.bytes, bank + screen->bytes[i] * TILE_BYTES, TILE_BYTES);
        Origin origin = {file, {i % MAP_COLUMNS * 8, i / MAP_COLUMNS * 8}};
        screen->bytes[i] = bank ? place_background_tile(pattern, origin) : keep_background_tile(file, screen->bytes[i]);
    }
}

typedef struct {
    AssetFile *file;
    const uint8_t *slots; /* Y, tile, attributes, X */
    Point origin;
    const uint8_t *foreign_tiles;
    bool is_tall; /* drawn in 8x16 mode, where a slot's tile is the upper of two */
} Bank;

static Frame read_metasprite(const Bank *bank, int number) {
    Assets *assets = bank->file->assets;
    Frame frame = {.duration = DEFAULT_DURATION};
    const uint8_t *first = bank->slots + number * METASPRITE_BYTES;
    for (const uint8_t *slot = first; slot < first + METASPRITE_BYTES; slot += 4) {
        if (slot[0] == UNUSED_SLOT)
            continue;
        Component component = {slot[3] - bank->origin.x, slot[0] - bank->origin.y, slot[1],
                               (uint8_t)(slot[2] & ~EDITOR_FLAGS), 0};
        int tile = bank->is_tall ? slot[1] & ~1 : slot[1];
        if (bank->foreign_tiles) {
            Pattern pattern = {0};
            memcpy(pattern.bytes, bank->foreign_tiles + tile * TILE_BYTES, (size_t)(1 + bank->is_tall) * TILE_BYTES);
            set_component_pattern(&component, pattern, (Origin){bank->file, {tile % 16 * 8, tile / 16 * 8}});
        } else if (bank->is_tall) {
            component.tile = (uint8_t)(slot[1] | assets->sprite_table);
        }
        PUSH(assets->arena, frame.components, component);
    }
    return frame;
}

static bool open_bank(AssetFile *file, Bank *bank) {
    Assets *assets = file->assets;
    *bank = (Bank){.file = file, .is_tall = assets->sprite_height == 16};
    if (is_metasprite_bank(file)) {
        if (file->bytes.count != BANK_BYTES + 2)
            return asset_error(file, E_METASPRITE_RULE, "save the metasprite bank again, or name the .nss session",
                               "a metasprite bank has 65538 bytes, not %d", file->bytes.count);
        bank->origin = (Point){file->bytes.items[0], file->bytes.items[1]};
        bank->slots = file->bytes.items + 2;
        return true;
    }
    if (!check_signature(file))
        return false;
    if (read_number(file, "BtnSprite8x16", 1, 0) && !bank->is_tall)
        return asset_error(file, E_METASPRITE_RULE, "add {$sprite-size 8x16} to the program",
                           "the session's sprites are 8x16, but the program's are 8x8");
    bank->origin.x = read_number(file, "VarSpriteGridX", 255, 64);
    bank->origin.y = read_number(file, "VarSpriteGridY", 255, 64);
    bank->slots = read_array(file, "MetaSprites", BANK_BYTES);
    bank->foreign_tiles = foreign_bank(file, true);
    assets->sprite_palettes = read_session_palettes(file, -1);
    return !file->failed;
}

void read_session_metasprites(AssetFile *file) {
    Assets *assets = file->assets;
    Bank bank;
    if (!open_bank(file, &bank))
        return;
    Frame frames[BANK_METASPRITES];
    int count = 0;
    for (int number = 0; number < BANK_METASPRITES; number++) {
        frames[number] = read_metasprite(&bank, number);
        count = frames[number].components.count ? number + 1 : count;
    }
    if (!count)
        asset_error(file, E_METASPRITE_RULE, "draw a metasprite, or give the file to nes.screen or --chr",
                    "the file holds no metasprites");
    begin_metasprite(assets, file, asset_stem(file));
    const char *names[BANK_METASPRITES] = {0};
    bool has_names = false;
    for (int number = 0; number < count && !is_metasprite_bank(file); number++) {
        const char *name = find_value(file, arena_format(file->arena, "MetaSprite%d", number));
        if (name && !ends_line(*name))
            names[number] = arena_string(file->arena, name, strcspn(name, "\r\n"));
        has_names |= names[number] != NULL;
    }
    if (!has_names)
        add_animation(assets, file, "all", true);
    for (int number = 0; number < count; number++) {
        if (has_names && !frames[number].components.count)
            continue;
        if (has_names)
            add_animation(assets, file, names[number] ? names[number] : arena_format(file->arena, "n%d", number), true);
        add_frame(assets, file, frames[number]);
    }
}
