/* Lays out maps and metatiles as runtime/maps.nsp reads them. */
#include "lower/supply_codes.h"
#include "lower/supply_state.h"
#include <string.h>

enum { LARGE_CELL_COUNT = 240, SMALL_CELL_COUNT = MAP_COLUMNS * MAP_ROWS };
enum { METATILE_BYTES = 5, METATILE_PALETTE = 4 };

/* The page at which these bytes start, which are added unless an earlier page starts the same way. */
static int add_pages(Arena *arena, Bytes *pages, const uint8_t *bytes, int size) {
    for (int at = 0; at + size <= pages->count; at += PAGE_BYTES)
        if (!memcmp(pages->items + at, bytes, size))
            return at / PAGE_BYTES;
    while (pages->count % PAGE_BYTES)
        PUSH(arena, *pages, EMPTY_CELL);
    bytes_append(arena, pages, bytes, size);
    return (pages->count - size) / PAGE_BYTES;
}

static int add_cells(Arena *arena, Bytes *pages, const Map *map) {
    if (map->cell_size == SMALL_CELL)
        return add_pages(arena, pages, map->cells, SMALL_CELL_COUNT);
    uint8_t page[PAGE_BYTES];
    memset(page, EMPTY_CELL, sizeof page);
    memcpy(page, map->cells, LARGE_CELL_COUNT);
    return add_pages(arena, pages, page, PAGE_BYTES);
}

static void supply_cells(Supply *supply, Map *const *maps, int count) {
    uint8_t *cell_pages = supply_bytes(supply, "MapCellPage", count);
    uint8_t *kind_pages = supply_bytes(supply, "MapKindPage", count);
    uint8_t *are_small = supply_bytes(supply, "MapHasSmallCells", count);
    Bytes cells = {0}, kinds = {0};
    for (int i = 0; i < count; i++) {
        cell_pages[i] = add_cells(supply->arena, &cells, maps[i]);
        kind_pages[i] = add_pages(supply->arena, &kinds, maps[i]->kinds, sizeof maps[i]->kinds);
        are_small[i] = maps[i]->cell_size == SMALL_CELL;
    }
    bool has_small = memchr(are_small, true, count);
    supply_table(supply, "MapCells", cells.items, cells.count);
    supply_table(supply, "CellKinds", kinds.items, kinds.count);
    supply_scalar(supply, "HasSmallCells", has_small);
    supply_scalar(supply, "HasLargeCells", memchr(are_small, false, count) != NULL);
    supply_scalar(supply, "CellCopySize", has_small ? SMALL_CELL_COUNT : LARGE_CELL_COUNT);
}

static void supply_metatiles(Supply *supply) {
    const VariableList *tables = &supply->program->tables;
    uint8_t *lasts = supply_bytes(supply, "MetatileTableLast", tables->count);
    IntList starts = {0};
    Bytes all = {0};
    for (int i = 0; i < tables->count; i++) {
        const Variable *table = tables->items[i];
        PUSH(supply->arena, starts, all.count / METATILE_BYTES);
        lasts[i] = MAX(MIN(table->type->high + 1, EMPTY_CELL), 0);
        for (int cell = 0; cell <= lasts[i]; cell++) {
            uint8_t metatile[METATILE_BYTES] = {0};
            if (cell >= table->type->low && cell < lasts[i])
                memcpy(metatile, table->initial + (size_t)(cell - table->type->low) * METATILE_BYTES, METATILE_BYTES);
            metatile[METATILE_PALETTE] &= ATTRIBUTE_PALETTE;
            bytes_append(supply->arena, &all, metatile, METATILE_BYTES);
        }
    }
    supply_table(supply, "Metatiles", all.items, all.count / METATILE_BYTES);
    supply_words(supply, "MetatileTableStart", &starts);
}

static void check_maps(Supply *supply) {
    static const char *const readers[] = {"background_collision", "map_at", "map_set", "draw_map"};
    const Program *program = supply->program;
    bool is_read = names_builtin(supply, "move"), has_large = false;
    for (int i = 0; i < COUNT_OF(readers); i++) {
        is_read |= names_builtin(supply, readers[i]);
        if (!program->assets->maps.count && report_missing(supply, readers[i], E_NO_MAP, "a map")) {
            diag_fix(supply->diag, "give one with {$collision-map 'level.cmap'}, or declare one with nes.map");
            return;
        }
    }
    if (program->assets->collision_map >= 0 && !is_read) {
        const SettingValue *given = setting_last(&program->settings, SETTING_COLLISION_MAP);
        diag_warning(supply->diag, given->span, W_UNUSED_MAP, "the collision map '%s' is never used", given->text);
        diag_fix(supply->diag, "call nes.background_collision or nes.move, or leave the map out");
    }
    bool has_small = false;
    FOR_EACH (const Map *, map, program->assets->maps) {
        has_large |= map->cell_size == LARGE_CELL;
        has_small |= map->cell_size == SMALL_CELL;
    }
    if (has_large && !has_small && !program->tables.count &&
        report_missing(supply, "draw_map", E_NO_METATILES, "a table of metatiles to draw 16-pixel cells"))
        diag_fix(supply->diag, "call nes.use_metatiles with a constant array of nes_metatile first");
}

void supply_maps(Supply *supply) {
    const Assets *assets = supply->program->assets;
    check_maps(supply);
    /* With no map, only the screen's edges stop nes.move. */
    Map *open = NEW(supply->arena, Map);
    open->cell_size = LARGE_CELL;
    Map *const *maps = assets->maps.count ? assets->maps.items : &open;
    int first = MAX(assets->collision_map, 0);
    supply_scalar(supply, "FirstMap", first);
    supply_cells(supply, maps, MAX(assets->maps.count, 1));
    supply_walls(supply, maps[first]);
    supply_metatiles(supply);
}
