#include "base/settings.h"

#include <string.h>

const SettingInfo setting_info[SETTING_COUNT] = {
    [SETTING_CHR] = {"chr", "FILE", false, "the tiles"},
    [SETTING_METASPRITE] = {"metasprite", "FILE", true, "a metasprite asset; repeat for more"},
    [SETTING_NAMETABLE] = {"nametable", "FILE", false, "the background for nes.load_background"},
    [SETTING_NAMETABLE_TILES] = {"nametable-tiles", "FILE", false, "the background's 960 tiles alone"},
    [SETTING_NAMETABLE_ATTRIBUTES] = {"nametable-attributes", "FILE", false, "and its 64 attribute bytes"},
    [SETTING_COLLISION_MAP] = {"collision-map", "FILE", false, "the solid cells for nes.background_collision"},
    [SETTING_MIRRORING] = {"mirroring", "MODE", false, "horizontal (the default) or vertical"},
    [SETTING_SPRITE_SIZE] = {"sprite-size", "SIZE", false, "8x8 (the default) or 8x16"},
    [SETTING_UNITS] = {"units", "FOLDER", true, "another folder that holds units; repeat for more"},
    [SETTING_LINK] = {"link", "FILE", true, "a .c, .s or .o file to link in, through cc65; repeat for more"},
    [SETTING_OPTIMIZE] = {"optimize", "LEVEL", false, "2 for speed (the default), s for size, 0 for least"},
    [SETTING_DEBUG] = {"debug", NULL, false, "stop at run-time errors and show the line"},
    [SETTING_OFFICIAL_OPCODES] = {"official-opcodes", NULL, false, "use no unofficial 6502 opcodes"},
};

void setting_add(Arena *arena, Settings *settings, SettingId id, SettingValue value) {
    SettingValues *values = &settings->values[id];
    bool has_flag = values->count && !values->items[0].span.source;
    if (!(has_flag && value.span.source))
        PUSH(arena, *values, value);
}

const SettingValue *setting_last(const Settings *settings, SettingId id) {
    return settings->values[id].count ? &LAST(settings->values[id]) : NULL;
}

bool parse_optimize_level(const char *text, OptimizeLevel *level) {
    static const char *const names[] = {[OPTIMIZE_LEAST] = "0", [OPTIMIZE_SIZE] = "s", [OPTIMIZE_SPEED] = "2"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(text, names[i]) == 0) {
            *level = (OptimizeLevel)i;
            return true;
        }
    return false;
}
