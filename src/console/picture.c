/* Draws the picture a line at a time, as late as it can. Without `draws`, only lines that hold sprite 0 are looked at.
 * A pixel here is an offset into the palette, and 0 where it is transparent. */
#include "console/parts.h"

#include <string.h>

enum { OAM_Y, OAM_TILE, OAM_ATTRIBUTES, OAM_X };
enum { SPRITE_BEHIND = 0x20, SPRITE_FLIP_X = 0x40, SPRITE_FLIP_Y = 0x80 };
enum { HORIZONTAL_BITS = 0x041F, LINE_END_DOT = 257 };

typedef struct {
    uint8_t low, high;
} TileRow;

static TileRow tile_row(const Console *console, int tile, int row) {
    return (TileRow){console->chr[tile * 16 + row], console->chr[tile * 16 + row + 8]};
}

static int tile_pixel(TileRow row, int x) { return (row.low >> (7 - x) & 1) | (row.high >> (7 - x) & 1) << 1; }

/* `tiles` has room for 33 of them; the line starts fine_x into the first. */
static uint8_t *draw_background(const Console *console, uint8_t *tiles) {
    const Ppu *ppu = &console->ppu;
    int address = ppu->address, first_tile = ppu->control & CONTROL_BACKGROUND_TABLE ? 256 : 0;
    for (int at = 0; at <= SCREEN_WIDTH && (ppu->mask & MASK_BACKGROUND); at += 8) {
        int column = address & 31, row = address >> 5 & 31, table = 0x2000 + (address & 0x0C00);
        int attributes = console_peek_ppu(console, table + 960 + row / 4 * 8 + column / 4);
        int palette = attributes >> ((row & 2) * 2 + (column & 2)) & 3;
        TileRow bits =
            tile_row(console, first_tile + console_peek_ppu(console, table + row * 32 + column), address >> 12);
        for (int x = 0; x < 8; x++) {
            int pixel = tile_pixel(bits, x);
            tiles[at + x] = pixel ? palette * 4 + pixel : 0;
        }
        address = column == 31 ? address ^ HORIZONTAL_BITS : address + 1;
    }
    if (!(ppu->mask & MASK_LEFT_BACKGROUND))
        memset(tiles + ppu->fine_x, 0, 8);
    return tiles + ppu->fine_x;
}

static int sprite_height(const Ppu *ppu) { return ppu->control & CONTROL_TALL ? 16 : 8; }

/* A sprite shows one line below its Y. */
static bool is_on_line(const Ppu *ppu, const uint8_t *sprite, int line) {
    return line > sprite[OAM_Y] && line <= sprite[OAM_Y] + sprite_height(ppu);
}

static TileRow sprite_row(const Console *console, const uint8_t *sprite, int line) {
    const Ppu *ppu = &console->ppu;
    int row = line - 1 - sprite[OAM_Y], tile = sprite[OAM_TILE];
    if (sprite[OAM_ATTRIBUTES] & SPRITE_FLIP_Y)
        row = sprite_height(ppu) - 1 - row;
    if (ppu->control & CONTROL_TALL)
        return tile_row(console, (tile & 1) * 256 + (tile & ~1) + row / 8, row % 8);
    return tile_row(console, tile + (ppu->control & CONTROL_SPRITE_TABLE ? 256 : 0), row);
}

/* The first opaque sprite takes a pixel, even one that is behind the background. */
static void draw_sprites(Console *console, int line, uint8_t *pixels) {
    Ppu *ppu = &console->ppu;
    bool taken[SCREEN_WIDTH] = {0};
    int left_edge = ppu->mask & MASK_LEFT_SPRITES ? 0 : 8;
    for (int number = 0, shown = 0; number < 64 && shown < SPRITES_PER_LINE; number++) {
        const uint8_t *sprite = &ppu->oam[number * 4];
        if (!is_on_line(ppu, sprite, line))
            continue;
        shown++;
        TileRow bits = sprite_row(console, sprite, line);
        int attributes = sprite[OAM_ATTRIBUTES];
        for (int i = 0, x = sprite[OAM_X]; i < 8 && x < SCREEN_WIDTH; i++, x++) {
            int pixel = tile_pixel(bits, attributes & SPRITE_FLIP_X ? 7 - i : i);
            if (!pixel || x < left_edge || taken[x])
                continue;
            taken[x] = true;
            if (number == 0 && pixels[x] && x != 255)
                ppu->sprite_zero_dot = MIN(ppu->sprite_zero_dot, line * LINE_DOTS + x + 1);
            if (!pixels[x] || !(attributes & SPRITE_BEHIND))
                pixels[x] = 16 + (attributes & 3) * 4 + pixel;
        }
    }
}

static void draw_line(Console *console, int line) {
    const Ppu *ppu = &console->ppu;
    bool may_hit = ppu->sprite_zero_dot == NO_HIT && is_on_line(ppu, ppu->oam, line);
    if (!console->draws && !may_hit)
        return;
    uint8_t tiles[SCREEN_WIDTH + 8] = {0}, *pixels = draw_background(console, tiles);
    if (ppu->mask & MASK_SPRITES)
        draw_sprites(console, line, pixels);
    if (!console->draws)
        return;
    int colours = ppu->mask & MASK_GREY ? 0x30 : 0x3F;
    for (int x = 0; x < SCREEN_WIDTH; x++)
        console->pixels[line][x] = ppu->palette[pixels[x]] & colours;
    /* With rendering off, an address in the palette shows that entry in place of the backdrop. */
    if (!console_is_rendering(console) && (ppu->address & 0x3F00) == 0x3F00)
        memset(console->pixels[line], console_peek_ppu(console, ppu->address) & colours, SCREEN_WIDTH);
}

static void move_to_next_line(Ppu *ppu) {
    int fine_y = (ppu->address >> 12) + 1, row = ppu->address >> 5 & 31, table = ppu->address & 0x0800;
    if (fine_y == 8) {
        fine_y = 0;
        table ^= row == 29 ? 0x0800 : 0;
        row = row == 29 ? 0 : (row + 1) % 32;
    }
    ppu->address = fine_y << 12 | table | row << 5 | (ppu->next_address & HORIZONTAL_BITS);
}

void picture_begin(Console *console) {
    Ppu *ppu = &console->ppu;
    ppu->half_lines_done = 0;
    if (console_is_rendering(console))
        ppu->address = ppu->next_address;
    if ((ppu->mask & MASK_SPRITES) && ppu->oam_decayed)
        console_fault(console, "sprites shown with no DMA since rendering was off, so OAM has decayed");
}

void picture_advance(Console *console, int dot) {
    Ppu *ppu = &console->ppu;
    int due = MIN(2 * SCREEN_HEIGHT, dot / LINE_DOTS * 2 + 1 + (dot % LINE_DOTS >= LINE_END_DOT));
    for (; ppu->half_lines_done < due; ppu->half_lines_done++)
        if (ppu->half_lines_done % 2 == 0)
            draw_line(console, ppu->half_lines_done / 2);
        else if (console_is_rendering(console))
            move_to_next_line(ppu);
}

int console_crowded_lines(const Console *console) {
    const Ppu *ppu = &console->ppu;
    uint8_t counts[SCREEN_HEIGHT] = {0};
    int crowded = 0;
    for (int at = 0; at < 256 && (ppu->mask & MASK_SPRITES); at += 4)
        for (int line = ppu->oam[at] + 1; line < SCREEN_HEIGHT && is_on_line(ppu, &ppu->oam[at], line); line++)
            crowded += ++counts[line] == SPRITES_PER_LINE + 1;
    return crowded;
}
