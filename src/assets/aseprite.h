/* Aseprite's JSON sprite sheets, in hash or array form. A sheet is read, cut together with the others, then added. */
#pragma once
#include "assets/json.h"
#include "assets/sprite_cutter.h"

typedef struct Sheet Sheet;

bool is_aseprite_sheet(const Json *root);
/* Adds the pictures that its animations show to `drawings`. NULL after an error. */
Sheet *read_aseprite_sheet(const Json *root, Drawings *drawings);
/* Makes the metasprite asset, once the drawings are cut. */
void add_aseprite_sheet(const Sheet *sheet);
