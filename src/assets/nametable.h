/* Backgrounds of tile numbers, in the files that NES Screen Tool and NEXXT export: .nam, .rle, .map, .mrle, and C or
 * assembly source. */
#pragma once
#include "assets/asset_file.h"

/* Of any size. */
typedef struct {
    int width, height;         /* in tiles */
    const uint8_t *tiles;      /* by rows */
    const uint8_t *attributes; /* a byte for each 4x4 tiles, by rows; or NULL */
} Nametable;

static inline int attribute_bytes(int width, int height) { return (width + 3) / 4 * ((height + 3) / 4); }

/* Whether the extension is one of the formats that are not plain bytes. */
bool is_encoded_nametable(const AssetFile *file);
bool read_nametable(AssetFile *file, Nametable *nametable);
