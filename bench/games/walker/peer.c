/* The game of main.nsp, for cc65 with nesdoug's neslib or for oscar64 with its own. */
typedef unsigned char u8;

#ifdef __OSCAR64C__
#include <nes/neslib.h>
#pragma section(tiles, 0)
#pragma region(tbank, 0x0000, 0x2000, , 0, {tiles})
#pragma data(tiles)
__export const char tiles[] = {
#embed "assets/tiles.chr"
};
#pragma data(data)
extern volatile char OAM_BUF[256];
#define GAME nes_game
#define FAST __zeropage
#define draw_from(offset) (oam_at = (offset))
#define draw_meta(x, y, data) (oam_at = oam_meta_spr(x, y, oam_at, data))
#define drawn() oam_at
#define hide_rest() oam_hide_rest(oam_at)
static FAST u8 oam_at;
#else
#include "neslib.h"
#pragma bss - name("ZEROPAGE")
#define OAM_BUF ((u8 *)0x200)
#define GAME main
#define FAST
#define draw_from oam_set
#define draw_meta oam_meta_spr
#define drawn oam_get
#define hide_rest oam_hide_rest
#endif

/* One read of a pad; pad_poll makes three. */
#define PORT(n) (*(volatile u8 *)(0x4016 + n))
#define STROBE() \
    PORT(0) = 1; \
    PORT(0) = 0
#define BUTTON(n, pad, mask) \
    if (PORT(n) & 1)         \
    pad |= mask
#define READ_PAD(n, pad)        \
    pad = 0;                    \
    BUTTON(n, pad, PAD_A);      \
    BUTTON(n, pad, PAD_B);      \
    BUTTON(n, pad, PAD_SELECT); \
    BUTTON(n, pad, PAD_START);  \
    BUTTON(n, pad, PAD_UP);     \
    BUTTON(n, pad, PAD_DOWN);   \
    BUTTON(n, pad, PAD_LEFT);   \
    BUTTON(n, pad, PAD_RIGHT)

static const char colours[] = {0x0F, 0x07, 0x17, 0x30, 0x0F, 0x07, 0x17, 0x30, 0x0F, 0x07, 0x17,
                               0x30, 0x0F, 0x07, 0x17, 0x30, 0x0F, 0x06, 0x16, 0x30, 0x0F, 0x0A,
                               0x2A, 0x30, 0x0F, 0x12, 0x28, 0x30, 0x0F, 0x00, 0x10, 0x30};

/* assets/level.cmap at one bit a cell, with tables in place of shifts. */
static const u8 map[] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x01, 0x00, 0x00,
                         0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0xE0, 0x83, 0xE1, 0x01,
                         0xE0, 0x83, 0xE1, 0x01, 0xE0, 0x83, 0xE1, 0x01, 0xE0, 0x83, 0x01, 0x00, 0x00, 0x80, 0x01,
                         0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80,
                         0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00,
                         0x8E, 0x39, 0x00, 0x00, 0x8E, 0x39, 0xE0, 0x0F, 0x8E, 0x39, 0xE0, 0x0F, 0x8E, 0x39, 0xE0,
                         0x0F, 0x8E, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0x01,
                         0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x80, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};
#define X8(v) v, v, v, v, v, v, v, v
#define X64(v) X8(v), X8(v), X8(v), X8(v), X8(v), X8(v), X8(v), X8(v)
#define BITS X8(1), X8(2), X8(4), X8(8), X8(16), X8(32), X8(64), X8(128)
static const u8 byte_of[] = {X64(0), X64(1), X64(2), X64(3)};
static const u8 bit_of[] = {BITS, BITS, BITS, BITS};

static void draw_map(void) {
    u8 i, bit;
    vram_adr(NAMETABLE_A);
    for (i = 0; i < 120; ++i)
        for (bit = 1; bit; bit <<= 1)
            vram_put((map[i] & bit) != 0);
}

static const u8 hero_idle_0[] = {244,  243,  0x40, 0x00, 252,  243,  0x41, 0x00, 4,    243,  0x42, 0x00, 244,
                                 251,  0x43, 0x00, 252,  251,  0x44, 0x00, 4,    251,  0x45, 0x00, 244,  3,
                                 0x46, 0x00, 252,  3,    0x47, 0x00, 4,    3,    0x48, 0x00, 128};
static const u8 hero_idle_0_left[] = {4,    243,  0x40, 0x40, 252,  243,  0x41, 0x40, 244,  243,  0x42, 0x40, 4,
                                      251,  0x43, 0x40, 252,  251,  0x44, 0x40, 244,  251,  0x45, 0x40, 4,    3,
                                      0x46, 0x40, 252,  3,    0x47, 0x40, 244,  3,    0x48, 0x40, 128};
static const u8 hero_idle_1[] = {244,  243,  0x49, 0x00, 252,  243,  0x4A, 0x00, 4,    243,  0x4B, 0x00, 244,
                                 251,  0x4C, 0x00, 252,  251,  0x4D, 0x00, 4,    251,  0x4E, 0x00, 244,  3,
                                 0x4F, 0x00, 252,  3,    0x50, 0x00, 4,    3,    0x51, 0x00, 128};
static const u8 hero_idle_1_left[] = {4,    243,  0x49, 0x40, 252,  243,  0x4A, 0x40, 244,  243,  0x4B, 0x40, 4,
                                      251,  0x4C, 0x40, 252,  251,  0x4D, 0x40, 244,  251,  0x4E, 0x40, 4,    3,
                                      0x4F, 0x40, 252,  3,    0x50, 0x40, 244,  3,    0x51, 0x40, 128};
static const u8 hero_walk_0[] = {244,  243,  0x52, 0x00, 252,  243,  0x53, 0x00, 4,    243,  0x54, 0x00, 244,
                                 251,  0x55, 0x00, 252,  251,  0x56, 0x00, 4,    251,  0x57, 0x00, 244,  3,
                                 0x58, 0x00, 252,  3,    0x59, 0x00, 4,    3,    0x5A, 0x00, 128};
static const u8 hero_walk_0_left[] = {4,    243,  0x52, 0x40, 252,  243,  0x53, 0x40, 244,  243,  0x54, 0x40, 4,
                                      251,  0x55, 0x40, 252,  251,  0x56, 0x40, 244,  251,  0x57, 0x40, 4,    3,
                                      0x58, 0x40, 252,  3,    0x59, 0x40, 244,  3,    0x5A, 0x40, 128};
static const u8 hero_walk_1[] = {244,  243,  0x5B, 0x00, 252,  243,  0x5C, 0x00, 4,    243,  0x5D, 0x00, 244,
                                 251,  0x5E, 0x00, 252,  251,  0x5F, 0x00, 4,    251,  0x60, 0x00, 244,  3,
                                 0x61, 0x00, 252,  3,    0x62, 0x00, 4,    3,    0x63, 0x00, 128};
static const u8 hero_walk_1_left[] = {4,    243,  0x5B, 0x40, 252,  243,  0x5C, 0x40, 244,  243,  0x5D, 0x40, 4,
                                      251,  0x5E, 0x40, 252,  251,  0x5F, 0x40, 244,  251,  0x60, 0x40, 4,    3,
                                      0x61, 0x40, 252,  3,    0x62, 0x40, 244,  3,    0x63, 0x40, 128};
static const u8 hero_walk_2[] = {244,  243,  0x64, 0x00, 252,  243,  0x65, 0x00, 4,    243,  0x66, 0x00, 244,
                                 251,  0x67, 0x00, 252,  251,  0x68, 0x00, 4,    251,  0x69, 0x00, 244,  3,
                                 0x6A, 0x00, 252,  3,    0x6B, 0x00, 4,    3,    0x6C, 0x00, 128};
static const u8 hero_walk_2_left[] = {4,    243,  0x64, 0x40, 252,  243,  0x65, 0x40, 244,  243,  0x66, 0x40, 4,
                                      251,  0x67, 0x40, 252,  251,  0x68, 0x40, 244,  251,  0x69, 0x40, 4,    3,
                                      0x6A, 0x40, 252,  3,    0x6B, 0x40, 244,  3,    0x6C, 0x40, 128};
static const u8 hero_walk_3[] = {244,  243,  0x6D, 0x00, 252,  243,  0x6E, 0x00, 4,    243,  0x6F, 0x00, 244,
                                 251,  0x70, 0x00, 252,  251,  0x71, 0x00, 4,    251,  0x72, 0x00, 244,  3,
                                 0x73, 0x00, 252,  3,    0x74, 0x00, 4,    3,    0x75, 0x00, 128};
static const u8 hero_walk_3_left[] = {4,    243,  0x6D, 0x40, 252,  243,  0x6E, 0x40, 244,  243,  0x6F, 0x40, 4,
                                      251,  0x70, 0x40, 252,  251,  0x71, 0x40, 244,  251,  0x72, 0x40, 4,    3,
                                      0x73, 0x40, 252,  3,    0x74, 0x40, 244,  3,    0x75, 0x40, 128};
static const u8 *const poses[] = {hero_idle_0,      hero_idle_1,      hero_walk_0,      hero_walk_1,
                                  hero_walk_2,      hero_walk_3,      hero_idle_0_left, hero_idle_1_left,
                                  hero_walk_0_left, hero_walk_1_left, hero_walk_2_left, hero_walk_3_left};
enum { IDLE = 0, WALK = 2, LEFT = 6 };
static const u8 next_frame[] = {1, 0, 3, 4, 5, 2};
static const u8 duration[] = {20, 20, 6, 6, 6, 6};

static FAST u8 hero_x[2], hero_y[2], facing[2], animation[2], frame[2], timer[2], pads[2];
static FAST u8 touching, queued;
static u8 update[4];

#define CORNER(x) (cell = row | byte_of[x], map[cell] & bit_of[x])
#define EDGE(y) (row = y, row >>= 1, row &= 0x7C, CORNER(left) || CORNER(right))
#define BLOCKED(x, y) (left = x - 8, right = x + 7, EDGE(y - 10) || EDGE(y + 11))

static void draw(void) {
    u8 i, pose;
    draw_from(0);
#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
    for (i = 0; i < 2; ++i) {
        pose = frame[i] + facing[i];
        draw_meta(hero_x[i], hero_y[i], poses[pose]);
    }
}

void GAME(void) {
    u8 i, x, y, next, pad, left, right, row, cell;

    pal_all(colours);
    draw_map();
    hero_x[0] = 0x48, hero_x[1] = 0xB8;
    for (i = 0; i < 2; ++i)
        hero_y[i] = 0x78, facing[i] = 0, animation[i] = frame[i] = IDLE, timer[i] = 20;
    touching = queued = 0;
    update[0] = 0x20, update[1] = 0x2F, update[3] = NT_UPD_EOF;
    draw();
    ppu_on_all();

    for (;;) {
        STROBE();
        READ_PAD(0, pad);
        pads[0] = pad;
        READ_PAD(1, pad);
        pads[1] = pad;

#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
        for (i = 0; i < 2; ++i) {
            next = timer[i];
            if (!--next) {
                next = frame[i];
                next = next_frame[next];
                frame[i] = next;
                next = duration[next];
            }
            timer[i] = next;

            pad = pads[i];
            x = hero_x[i];
            y = hero_y[i];
            if (pad & (PAD_LEFT | PAD_RIGHT)) {
                if (pad & PAD_LEFT) {
                    facing[i] = LEFT;
                    next = x - 2;
                } else {
                    facing[i] = 0;
                    next = x + 2;
                }
                if (!BLOCKED(next, y)) {
                    x = next;
                    hero_x[i] = x;
                }
            }
            if (pad & (PAD_UP | PAD_DOWN)) {
                if (pad & PAD_UP)
                    next = y - 2;
                else
                    next = y + 2;
                if (!BLOCKED(x, next))
                    hero_y[i] = next;
            }
            next = IDLE;
            if (pad & (PAD_LEFT | PAD_RIGHT | PAD_UP | PAD_DOWN))
                next = WALK;
            if (animation[i] != next) {
                animation[i] = next;
                frame[i] = next;
                next = duration[next];
                timer[i] = next;
            }
        }
        draw();

        next = 0;
        if ((u8)(hero_x[0] - hero_x[1] + 15) < 31 && (u8)(hero_y[0] - hero_y[1] + 21) < 43)
            next = 1;
        if (next != touching) {
            touching = next;
            update[2] = next + 1;
            set_vram_update(update);
            queued = 1;
        } else if (queued) {
            set_vram_update(0);
            queued = 0;
        }
        ppu_wait_nmi();
    }
}
