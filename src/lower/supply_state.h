/* What the providers share. Each runs once, from supply_start, and files its constants under their runtime names. */
#pragma once
#include "base/table.h"
#include "lower/metasprite.h"
#include "lower/sound.h"
#include "lower/sprites.h"
#include "lower/supply_usage.h"

enum { PAGE_BYTES = 256, SMALL_CELL = 8, LARGE_CELL = 16 };

struct SupplyState {
    Usage usage;
    Table constants; /* of Supplied */
    SpritePlan sprites;
    Drawing drawing;
    SoundBank *sound;
};

void supply_scalar(Supply *supply, const char *name, int value);
void supply_table(Supply *supply, const char *name, const uint8_t *data, int count);
/* Files a table of `count` zeroed elements, for the caller to fill. */
uint8_t *supply_bytes(Supply *supply, const char *name, int count);
void supply_words(Supply *supply, const char *name, const IntList *words);

bool can_call(const Supply *supply, const char *builtin);
bool names_builtin(const Supply *supply, const char *builtin);
bool favors_speed(const Supply *supply);
/* Reports, at the first call of `builtin` if there is one, that it needs an asset. The caller adds the fix. */
bool report_missing(Supply *supply, const char *builtin, int code, const char *asset);

void supply_frames(Supply *supply);
void supply_screens(Supply *supply);
void supply_maps(Supply *supply);
void supply_walls(Supply *supply, const Map *map);
void supply_text(Supply *supply);
