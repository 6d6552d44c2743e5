#include "assets/nametable.h"

#include <ctype.h>
#include <strings.h>

#include "assets/codes.h"

enum { MAX_UNPACKED = 1 << 24 };

static const char export_again[] = "export the screen again from NES Screen Tool or NEXXT";

/* The first byte is a tag; `tag, n` repeats the last byte n more times, and `tag, 0` ends. */
static bool unpack_rle(Arena *arena, Bytes packed, Bytes *unpacked) {
    *unpacked = (Bytes){0};
    for (int at = 1; at + 1 < packed.count && unpacked->count < MAX_UNPACKED; at++) {
        if (packed.items[at] != packed.items[0]) {
            PUSH(arena, *unpacked, packed.items[at]);
            continue;
        }
        int count = packed.items[++at];
        if (!count || !unpacked->count)
            return !count;
        uint8_t last = LAST(*unpacked);
        while (count--)
            PUSH(arena, *unpacked, last);
    }
    return false;
}

static bool unpack_or_report(AssetFile *file, Bytes packed, Bytes *unpacked) {
    return unpack_rle(file->arena, packed, unpacked) ||
           asset_error(file, E_SCREEN_FORMAT, export_again, "these %d bytes are neither a screen nor whole RLE data",
                       packed.count);
}

static bool is_screen_size(int size) { return size == SCREEN_TILES || size == SCREEN_BYTES; }

static bool as_screen(AssetFile *file, Bytes bytes, Nametable *nametable) {
    if (!is_screen_size(bytes.count))
        return asset_error(file, E_SCREEN_FORMAT,
                           "use a .nam, .rle, .h, .map, .nss or PNG file, with the extension that the tool gave it",
                           "the screen has %d bytes, not 960 tile numbers and perhaps 64 attribute bytes", bytes.count);
    *nametable = (Nametable){MAP_COLUMNS, MAP_ROWS, bytes.items,
                             bytes.count == SCREEN_BYTES ? bytes.items + SCREEN_TILES : NULL};
    return true;
}

static const char *skip_comments(const char *at) {
    for (;;) {
        at = skip_blank_lines(at);
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (*at == ';' || *at == '#' || strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

static const char *skip_word(const char *at) {
    for (at++; isalnum((unsigned char)*at) || *at == '_';)
        at++;
    return at;
}

/* The numbers between a C array's braces, or after assembly's `.byte` and `.db`. */
static bool read_source_bytes(AssetFile *file, Bytes *bytes) {
    bool in_data = false;
    for (const char *at = skip_comments(asset_text(file)); *at && *at != '}'; at = skip_comments(at)) {
        if (in_data && (isdigit((unsigned char)*at) || *at == '$')) {
            bool is_hex = *at == '$' || strncasecmp(at, "0x", 2) == 0;
            char *end;
            unsigned long value = strtoul(at + (*at == '$'), &end, is_hex ? 16 : 10);
            if (end != skip_word(at) || value > 255 || end[-1] == '$')
                return asset_error_at(file, at, E_SCREEN_FORMAT, export_again, "this is not a byte");
            PUSH(file->arena, *bytes, (uint8_t)value);
            at = end;
        } else if (*at == '{' || strncasecmp(at, ".byte", 5) == 0 || strncasecmp(at, ".db", 3) == 0) {
            in_data = true;
            at = *at == '{' ? at + 1 : skip_word(at);
        } else if (in_data && *at != ',') {
            return asset_error_at(file, at, E_SCREEN_FORMAT, export_again, "a byte was expected here");
        } else {
            at++;
        }
    }
    return bytes->count || asset_error(file, E_SCREEN_FORMAT, export_again, "the file holds no array of bytes");
}

/* Nothing marks source as packed, so it is taken as packed if it unpacks to a screen. */
static bool read_source(AssetFile *file, Nametable *nametable) {
    Bytes bytes = {0}, unpacked;
    if (!read_source_bytes(file, &bytes))
        return false;
    if (is_screen_size(bytes.count) && !(unpack_rle(file->arena, bytes, &unpacked) && is_screen_size(unpacked.count) &&
                                         LAST(bytes) == 0 && bytes.items[bytes.count - 2] == bytes.items[0]))
        return as_screen(file, bytes, nametable);
    return unpack_or_report(file, bytes, &unpacked) && as_screen(file, unpacked, nametable);
}

/* The size is two words at the end. */
static bool read_large_map(AssetFile *file, bool is_packed, Nametable *nametable) {
    Bytes body = file->bytes;
    if (body.count < 4)
        return asset_error(file, E_SCREEN_FORMAT, export_again, "the file is too short to hold a map's size");
    body.count -= 4;
    const uint8_t *size = body.items + body.count;
    int width = size[0] | size[1] << 8, height = size[2] | size[3] << 8;
    if (is_packed && !unpack_or_report(file, body, &body))
        return false;
    long long tiles = (long long)width * height;
    if (!tiles || (body.count != tiles && body.count != tiles + attribute_bytes(width, height)))
        return asset_error(file, E_SCREEN_FORMAT, export_again, "%d bytes do not make the map's %dx%d tiles",
                           body.count, width, height);
    *nametable = (Nametable){width, height, body.items, body.count > tiles ? body.items + tiles : NULL};
    return true;
}

static bool is_source(const AssetFile *file) {
    static const char *const extensions[] = {".h", ".c", ".s", ".asm", ".inc"};
    for (int i = 0; i < COUNT_OF(extensions); i++)
        if (asset_has_extension(file, extensions[i]))
            return true;
    return false;
}

bool is_encoded_nametable(const AssetFile *file) {
    return is_source(file) || asset_has_extension(file, ".rle") || asset_has_extension(file, ".map") ||
           asset_has_extension(file, ".mrle");
}

bool read_nametable(AssetFile *file, Nametable *nametable) {
    Bytes unpacked;
    if (!is_encoded_nametable(file))
        return as_screen(file, file->bytes, nametable);
    if (is_source(file))
        return read_source(file, nametable);
    if (asset_has_extension(file, ".rle"))
        return unpack_or_report(file, file->bytes, &unpacked) && as_screen(file, unpacked, nametable);
    return read_large_map(file, asset_has_extension(file, ".mrle"), nametable);
}
