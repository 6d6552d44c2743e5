/* A plain model of the background, palettes, scroll and controllers. */
#include <string.h>

#include "evaluator.h"

/* What one frame is sure to take: 24 scattered tiles, each with its address. */
enum { ADDRESS_BYTES = 2, QUEUE_BYTES = 24 * (ADDRESS_BYTES + 1) };

static void queue_run(Evaluator *e, const Expr *call, int length) {
    e->queued += ADDRESS_BYTES + length;
    if (e->queued > QUEUE_BYTES || e->program->vblank)
        cut_short(e, call->span, "the tile queue may be full");
}

static void queue_row(Evaluator *e, const Expr *call, int column, int row, const uint8_t *tiles, int count) {
    if (column >= MAP_COLUMNS || row >= MAP_ROWS || !count)
        return;
    count = MIN(count, MAP_COLUMNS - column);
    queue_run(e, call, count);
    memcpy(e->picture.nametable + row * MAP_COLUMNS + column, tiles, (size_t)count);
}

static void queue_attribute(Evaluator *e, const Expr *call, int column, int row, int mask, int bits) {
    queue_run(e, call, 1);
    set_bits(&e->picture.nametable[SCREEN_TILES + row * 8 + column], mask, bits);
}

static void print_number(Evaluator *e, const Expr *call, uint8_t **arguments) {
    uint8_t digits[UINT8_MAX];
    int count = *arguments[3], rest = arguments[2][0] + 256 * arguments[2][1];
    for (int i = count - 1; i >= 0; i--, rest /= 10)
        digits[i] = (uint8_t)('0' + rest % 10);
    if (rest)
        memset(digits, '9', (size_t)count);
    queue_row(e, call, *arguments[0], *arguments[1], digits, count);
}

static void write_tiles(Evaluator *e, const Expr *call, uint8_t **arguments) {
    const char *name = call->routine->name;
    int column = *arguments[0], row = *arguments[1];
    if (is_named(name, "set_tile")) {
        queue_row(e, call, column, row, arguments[2], 1);
    } else if (is_named(name, "fill_tiles")) {
        uint8_t tiles[UINT8_MAX];
        memset(tiles, *arguments[4], sizeof tiles);
        for (int i = 0; i < *arguments[3]; i++)
            queue_row(e, call, column, row + i, tiles, *arguments[2]);
    } else if (is_named(name, "print")) {
        const uint8_t *text = e->program->strings.items + arguments[2][0] + 256 * arguments[2][1];
        queue_row(e, call, column, row, text + 1, text[0]);
    } else if (is_named(name, "print_number")) {
        print_number(e, call, arguments);
    } else if (is_named(name, "set_attribute") && column < 8 && row < 8) {
        queue_attribute(e, call, column, row, 0xFF, *arguments[2]);
    } else if (is_named(name, "set_cell_palette") && column < 16 && row < 15 && *arguments[2] < 4) {
        queue_attribute(e, call, column / 2, row / 2, 3 << (row % 2 * 4 + column % 2 * 2), *arguments[2] * 0x55);
    }
}

static void set_color(Evaluator *e, const char *name, int palette, int index, uint8_t color) {
    if (palette < 4 && index < 4)
        e->picture.palette[index ? (strstr(name, "sprite") ? 16 : 0) + palette * 4 + index : 0] = color;
}

static int read_buttons(const Evaluator *e, const char *name, uint8_t **arguments) {
    int held = buttons_at(e->waits, *arguments[0]), before = buttons_at(e->waits - 1, *arguments[0]);
    if (is_named(name, "controller"))
        return held;
    int buttons = is_named(name, "controller_down")      ? held
                  : is_named(name, "controller_pressed") ? held & ~before
                                                         : before & ~held;
    return (buttons & *arguments[1]) != 0;
}

uint8_t buttons_at(int poll, int port) {
    return poll > 0 && (port == 1 || port == 2) ? (uint8_t)dice_bits(&(Dice){(uint64_t)poll * 2 + port}) : 0;
}

int run_background_builtin(Evaluator *e, const Expr *call, uint8_t **arguments) {
    const char *name = call->routine->name;
    if (strstr(name, "controller"))
        return read_buttons(e, name, arguments);
    if (is_named(name, "get_tile")) {
        e->trace.depends_on_nmi = true;
        return *arguments[0] < MAP_COLUMNS && *arguments[1] < MAP_ROWS
                   ? e->shown->nametable[*arguments[1] * MAP_COLUMNS + *arguments[0]]
                   : 0;
    }
    if (call->routine->result)
        give_up(e, call->span, "the evaluator does not model this builtin");
    if (is_named(name, "set_scroll")) {
        e->picture.scroll_x = *arguments[0];
        e->picture.scroll_y = *arguments[1];
    } else if (is_named(name, "set_background_color")) {
        e->picture.palette[0] = *arguments[0];
    } else if (strstr(name, "_palette_color")) {
        set_color(e, name, *arguments[0], *arguments[1], *arguments[2]);
    } else if (is_named(name, "set_background_palette") || is_named(name, "set_sprite_palette")) {
        for (int i = 0; i < 4; i++)
            set_color(e, name, *arguments[0], i, *arguments[i + 1]);
    } else if (call->arguments.count >= 3) {
        write_tiles(e, call, arguments);
    }
    return 0;
}
