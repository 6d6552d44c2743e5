/* Packs screens and the colours that come with art, for runtime/screens.nsp and palettes.nsp.
 *
 * A packed screen starts with a tag, its rarest byte. Any other byte stands for itself. After the tag, 0 ends the
 * screen, 1 stands for the tag, and a larger number repeats the last byte that many more times. */
#include "lower/supply_codes.h"
#include "lower/supply_state.h"
#include <string.h>

enum { END_OF_SCREEN, LITERAL_TAG, SHORTEST_REPEAT };
enum { BLACK = 0x0F, NO_COLORS = 0xFFFF, PALETTE_COUNT = 8, PALETTE_COLORS = 4, BACKDROP_ENTRY = 24 };

static uint8_t rarest_byte(const uint8_t *bytes, int size) {
    int counts[PAGE_BYTES] = {0}, rarest = 0;
    for (int i = 0; i < size; i++)
        counts[bytes[i]]++;
    for (int value = 1; value < PAGE_BYTES; value++)
        if (counts[value] < counts[rarest])
            rarest = value;
    return rarest;
}

static void pack(Arena *arena, Bytes *packed, const uint8_t *bytes, int size) {
    uint8_t tag = rarest_byte(bytes, size);
    PUSH(arena, *packed, tag);
    /* The unpacker starts as if it had just written a zero. */
    for (int at = 0, last = 0; at < size;) {
        int run = 0;
        while (at + run < size && run < UINT8_MAX && bytes[at + run] == last)
            run++;
        if (run >= SHORTEST_REPEAT) {
            bytes_append(arena, packed, (uint8_t[]){tag, run}, 2);
            at += run;
            continue;
        }
        last = bytes[at++];
        PUSH(arena, *packed, last);
        if (last == tag)
            PUSH(arena, *packed, LITERAL_TAG);
    }
    bytes_append(arena, packed, (uint8_t[]){tag, END_OF_SCREEN}, 2);
}

static void place_colors(uint8_t *entries, int first_palette, const Palettes *palettes) {
    for (int i = 0; palettes->found && i < COUNT_OF(palettes->colors); i++)
        if (i % PALETTE_COLORS)
            entries[(i % PALETTE_COLORS - 1) * PALETTE_COUNT + first_palette + i / PALETTE_COLORS] =
                palettes->colors[i];
}

static int add_colors(Arena *arena, Bytes *colors, const Palettes *palettes) {
    if (!palettes->found)
        return NO_COLORS;
    bytes_append(arena, colors, palettes->colors, sizeof palettes->colors);
    return colors->count - COUNT_OF(palettes->colors);
}

static void supply_colors(Supply *supply) {
    const Assets *assets = supply->program->assets;
    uint8_t *first = memset(supply_bytes(supply, "FirstColors", BACKDROP_ENTRY + 1), BLACK, BACKDROP_ENTRY + 1);
    place_colors(first, 0, &assets->background_palettes);
    place_colors(first, PALETTE_COUNT / 2, &assets->sprite_palettes);
    if (assets->background_palettes.found)
        first[BACKDROP_ENTRY] = assets->background_palettes.colors[0];

    Bytes colors = {0};
    IntList starts = {0};
    FOR_EACH (const Screen *, screen, assets->screens)
        PUSH(supply->arena, starts, add_colors(supply->arena, &colors, &screen->palettes));
    bool sets_own = names_builtin(supply, "load_background_palettes") ||
                    names_builtin(supply, "set_background_palette") ||
                    names_builtin(supply, "set_background_palette_color");
    supply_scalar(supply, "ScreensBringColors", colors.count && !sets_own);
    supply_scalar(supply, "MapColors", add_colors(supply->arena, &colors, &assets->background_palettes));
    supply_words(supply, "ScreenColors", &starts);
    supply_table(supply, "ArtColors", colors.items, colors.count);
}

static void check_background(Supply *supply) {
    const Program *program = supply->program;
    if (program->assets->background < 0) {
        if (report_missing(supply, "load_background", E_NO_BACKGROUND, "a nametable"))
            diag_fix(supply->diag, "give one with {$nametable 'screen.nam'} or --nametable");
    } else if (!names_builtin(supply, "load_background")) {
        const SettingValue *given = setting_last(&program->settings, SETTING_NAMETABLE);
        given = given ? given : setting_last(&program->settings, SETTING_NAMETABLE_TILES);
        diag_warning(supply->diag, given->span, W_UNUSED_BACKGROUND, "the nametable '%s' is never shown", given->text);
        diag_fix(supply->diag, "call nes.load_background, or leave the nametable out");
    }
}

void supply_screens(Supply *supply) {
    const Assets *assets = supply->program->assets;
    check_background(supply);
    Bytes packed = {0};
    IntList starts = {0}, attribute_starts = {0};
    bool keeps_attributes = can_call(supply, "set_cell_palette") || can_call(supply, "map_set");
    supply_scalar(supply, "KeepsAttributes", keeps_attributes);
    FOR_EACH (const Screen *, screen, assets->screens) {
        PUSH(supply->arena, starts, packed.count);
        pack(supply->arena, &packed, screen->bytes, SCREEN_BYTES);
        PUSH(supply->arena, attribute_starts, packed.count);
        if (keeps_attributes)
            pack(supply->arena, &packed, screen->bytes + SCREEN_TILES, SCREEN_BYTES - SCREEN_TILES);
    }
    supply_table(supply, "ScreenData", packed.items, packed.count);
    supply_words(supply, "ScreenStart", &starts);
    supply_words(supply, "AttributesStart", &attribute_starts);
    supply_scalar(supply, "ConfiguredScreen", MAX(assets->background, 0));
    supply_colors(supply);
}
