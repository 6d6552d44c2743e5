/* The encodings of a Tiled layer's cells: an array, CSV, or base64 with or without compression. */
#include <ctype.h>
#include <zlib.h>
#include <zstd.h>

#include "assets/codes.h"
#include "assets/tiled.h"

static bool decode_array(Json data, uint32_t *gids, int count) {
    if (json_array_size(data.value) != (size_t)count)
        return false;
    for (int i = 0; i < count; i++) {
        const json_t *gid = json_array_get(data.value, (size_t)i);
        if (!json_is_integer(gid) || json_integer_value(gid) < 0 || json_integer_value(gid) > UINT32_MAX)
            return json_fault(element(&data, i), E_MAP_FORMAT, "a tile's global number");
        gids[i] = (uint32_t)json_integer_value(gid);
    }
    return true;
}

static bool decode_csv(const char *text, uint32_t *gids, int count) {
    for (int i = 0; i < count; i++) {
        text = skip_blank_lines(text);
        uint64_t gid = 0;
        if (!isdigit((unsigned char)*text))
            return false;
        for (; isdigit((unsigned char)*text) && gid <= UINT32_MAX; text++)
            gid = gid * 10 + (uint64_t)(*text - '0');
        if (gid > UINT32_MAX)
            return false;
        gids[i] = (uint32_t)gid;
        text = skip_blank_lines(text);
        text += *text == ',';
    }
    return !*skip_blank_lines(text);
}

static bool decode_base64(Arena *arena, const char *text, Bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    for (int held = 0; *(text = skip_blank_lines(text)) && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        held += 6;
        if (held >= 8) {
            held -= 8;
            PUSH(arena, *bytes, (uint8_t)(bits >> held));
        }
    }
    return bytes->count > 0;
}

static bool inflate_exactly(Bytes packed, void *bytes, size_t size) {
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    z_stream stream = {
        .next_in = packed.items, .avail_in = (uInt)packed.count, .next_out = bytes, .avail_out = (uInt)size};
    bool is_whole =
        inflateInit2(&stream, ZLIB_OR_GZIP) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole;
}

static bool decode_binary(const Json *layer, const char *text, uint32_t *gids, int count) {
    const char *compression = string_or(member(layer, "compression"), "");
    size_t size = (size_t)count * 4;
    Bytes packed = {0};
    if (!decode_base64(layer->file->arena, text, &packed))
        return false;
    bool is_whole;
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0)
        is_whole = inflate_exactly(packed, gids, size);
    else if (strcmp(compression, "zstd") == 0)
        is_whole = ZSTD_decompress(gids, size, packed.items, (size_t)packed.count) == size;
    else if (*compression)
        is_whole = json_fault(member(layer, "compression"), E_MAP_FORMAT, "zlib, gzip or zstd");
    else
        is_whole = (size_t)packed.count == size && memcpy(gids, packed.items, size);
    for (int i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)&gids[i];
        gids[i] = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    }
    return is_whole;
}

uint32_t *decode_gids(const Json *layer, Json data, int count) {
    uint32_t *gids = NEW_ARRAY(layer->file->arena, uint32_t, count);
    const char *encoding = string_or(member(layer, "encoding"), "csv"), *text = json_string_value(data.value);
    bool is_whole = !text                             ? decode_array(data, gids, count)
                    : strcmp(encoding, "base64") == 0 ? decode_binary(layer, text, gids, count)
                                                      : decode_csv(text, gids, count);
    if (!is_whole)
        asset_error(layer->file, E_MAP_FORMAT, "save the map again from Tiled",
                    "the data of layer '%s' is damaged: it does not decode to %d tile numbers",
                    string_or(member(layer, "name"), ""), count);
    return is_whole ? gids : NULL;
}
