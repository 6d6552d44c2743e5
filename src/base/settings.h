/* What a build is told by flags and directives. One table names both: `--chr x` is `{$chr 'x'}`. */
#pragma once
#include "base/source.h"

typedef enum {
    SETTING_CHR,
    SETTING_METASPRITE,
    SETTING_NAMETABLE,
    SETTING_NAMETABLE_TILES,
    SETTING_NAMETABLE_ATTRIBUTES,
    SETTING_COLLISION_MAP,
    SETTING_MIRRORING,
    SETTING_SPRITE_SIZE,
    SETTING_UNITS,
    SETTING_LINK,
    SETTING_OPTIMIZE,
    SETTING_DEBUG,
    SETTING_OFFICIAL_OPCODES,
    SETTING_COUNT,
} SettingId;

typedef struct {
    const char *name;
    const char *argument; /* how help shows it; NULL for a switch */
    bool repeats;         /* every value counts, not only the last */
    const char *help;
} SettingInfo;

extern const SettingInfo setting_info[SETTING_COUNT];

typedef struct {
    const char *text; /* empty for a switch */
    Span span;        /* the directive; no place for a flag */
} SettingValue;

typedef VEC(SettingValue) SettingValues;
typedef struct {
    SettingValues values[SETTING_COUNT];
} Settings;

typedef enum { OPTIMIZE_LEAST, OPTIMIZE_SIZE, OPTIMIZE_SPEED } OptimizeLevel;

/* Flags are added first. A directive is dropped when a flag gave the same setting. */
void setting_add(Arena *arena, Settings *settings, SettingId id, SettingValue value);
/* The value that counts, or NULL. */
const SettingValue *setting_last(const Settings *settings, SettingId id);
/* Reads "0", "s" or "2"; false for anything else. */
bool parse_optimize_level(const char *text, OptimizeLevel *level);
