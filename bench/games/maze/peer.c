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

/* assets/level.cmap lies on a 16-pixel grid, so one byte indexes it. */
static const u8 map[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                         1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0,
                         1, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1,
                         0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 1, 0, 1, 1,
                         0, 1, 1, 1, 0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0,
                         1, 1, 0, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 1,
                         0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1,
                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

static const u8 mouse_side_0[] = {248, 247,  0x40, 0x00, 0,   247,  0x41, 0x00, 248,
                                  255, 0x42, 0x00, 0,    255, 0x43, 0x00, 128};
static const u8 mouse_side_0_left[] = {0,   247,  0x40, 0x40, 248, 247,  0x41, 0x40, 0,
                                       255, 0x42, 0x40, 248,  255, 0x43, 0x40, 128};
static const u8 mouse_side_1[] = {248, 247,  0x44, 0x00, 0,   247,  0x45, 0x00, 248,
                                  255, 0x46, 0x00, 0,    255, 0x47, 0x00, 128};
static const u8 mouse_side_1_left[] = {0,   247,  0x44, 0x40, 248, 247,  0x45, 0x40, 0,
                                       255, 0x46, 0x40, 248,  255, 0x47, 0x40, 128};
static const u8 mouse_up_0[] = {248, 247,  0x48, 0x00, 0,   247,  0x49, 0x00, 248,
                                255, 0x4A, 0x00, 0,    255, 0x4B, 0x00, 128};
static const u8 mouse_up_0_left[] = {0,   247,  0x48, 0x40, 248, 247,  0x49, 0x40, 0,
                                     255, 0x4A, 0x40, 248,  255, 0x4B, 0x40, 128};
static const u8 mouse_up_1[] = {248, 247,  0x4C, 0x00, 0,   247,  0x4D, 0x00, 248,
                                255, 0x4E, 0x00, 0,    255, 0x4F, 0x00, 128};
static const u8 mouse_up_1_left[] = {0,   247,  0x4C, 0x40, 248, 247,  0x4D, 0x40, 0,
                                     255, 0x4E, 0x40, 248,  255, 0x4F, 0x40, 128};
static const u8 mouse_down_0[] = {248, 247,  0x50, 0x00, 0,   247,  0x51, 0x00, 248,
                                  255, 0x52, 0x00, 0,    255, 0x53, 0x00, 128};
static const u8 mouse_down_0_left[] = {0,   247,  0x50, 0x40, 248, 247,  0x51, 0x40, 0,
                                       255, 0x52, 0x40, 248,  255, 0x53, 0x40, 128};
static const u8 mouse_down_1[] = {248, 247,  0x54, 0x00, 0,   247,  0x55, 0x00, 248,
                                  255, 0x56, 0x00, 0,    255, 0x57, 0x00, 128};
static const u8 mouse_down_1_left[] = {0,   247,  0x54, 0x40, 248, 247,  0x55, 0x40, 0,
                                       255, 0x56, 0x40, 248,  255, 0x57, 0x40, 128};
static const u8 *const poses[] = {mouse_side_0, mouse_side_1, mouse_side_0_left, mouse_side_1_left,
                                  mouse_up_0,   mouse_up_1,   mouse_down_0,      mouse_down_1};
enum { EAST = 0, WEST = 2, NORTH = 4, SOUTH = 6, MICE = 8 };
static const u8 start_x[] = {0x1C, 0xB7, 0x86, 0x35, 0xC4, 0x83, 0x42, 0xE1};
static const u8 start_y[] = {0x28, 0x28, 0x48, 0x68, 0x68, 0x88, 0xA8, 0x48};

static FAST u8 mouse_x[MICE], mouse_y[MICE], heading[MICE], wish[MICE], frame[MICE], timer[MICE];
static FAST u8 seed;

#define COLUMN(x) (a = x, a >>= 4)
#define ROW(y) (a = y, a &= 0xF0)
#define CELL_AT_ROW(y) (b = y, b &= 0xF0, b |= a, map[b])
#define CELL_AT_COLUMN(x) (b = x, b >>= 4, b |= a, map[b])
#define BLOCKED_ACROSS(edge) (COLUMN(edge), CELL_AT_ROW(y - 8) || CELL_AT_ROW(y + 7))
#define BLOCKED_ALONG(edge) (ROW(edge), CELL_AT_COLUMN(x - 8) || CELL_AT_COLUMN(x + 7))
#define CHOOSE_TURN()                         \
    do                                        \
        if (i) {                              \
            a = seed << 2, seed += a, ++seed; \
            a = way < NORTH ? NORTH : EAST;   \
            if (seed < 0x80)                  \
                a += 2;                       \
            wish[i] = a;                      \
        }                                     \
    while (0)

void GAME(void) {
    u8 i, x, y, a, b, way, moves, pad;

    pal_all(colours);
    vram_adr(NAMETABLE_A);
    for (y = 0; y < 30; ++y)
        for (x = 0; x < 32; ++x)
            vram_put(map[(y >> 1 << 4) | (x >> 1)]);
    seed = 0x2B;
    draw_from(0);
    for (i = 0; i < MICE; ++i) {
        mouse_x[i] = start_x[i], mouse_y[i] = start_y[i];
        heading[i] = EAST, wish[i] = SOUTH, frame[i] = 0, timer[i] = 8;
        draw_meta(start_x[i], start_y[i], mouse_side_0);
    }
    ppu_on_all();

    for (;;) {
        STROBE();
        READ_PAD(0, pad);
        if (pad & PAD_RIGHT)
            wish[0] = EAST;
        else if (pad & PAD_LEFT)
            wish[0] = WEST;
        else if (pad & PAD_UP)
            wish[0] = NORTH;
        else if (pad & PAD_DOWN)
            wish[0] = SOUTH;

        draw_from(0);
#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
        for (i = 0; i < MICE; ++i) {
            a = timer[i];
            if (!--a) {
                a = frame[i] ^ 1;
                frame[i] = a;
                a = 8;
            }
            timer[i] = a;

            x = mouse_x[i];
            y = mouse_y[i];
            way = wish[i];
            if (heading[i] != way) {
                moves = 1;
                if (way == EAST) {
                    if (BLOCKED_ACROSS(x + 8))
                        moves = 0;
                } else if (way == WEST) {
                    if (BLOCKED_ACROSS(x - 9))
                        moves = 0;
                } else if (way == NORTH) {
                    if (BLOCKED_ALONG(y - 9))
                        moves = 0;
                } else if (BLOCKED_ALONG(y + 8))
                    moves = 0;
                if (moves) {
                    if (way >= NORTH || heading[i] >= NORTH) {
                        frame[i] = 0;
                        timer[i] = 8;
                    }
                    heading[i] = way;
                    CHOOSE_TURN();
                }
            }

            way = heading[i];
            if (way == EAST) {
                if (BLOCKED_ACROSS(x + 8))
                    CHOOSE_TURN();
                else
                    ++x, mouse_x[i] = x;
            } else if (way == WEST) {
                if (BLOCKED_ACROSS(x - 9))
                    CHOOSE_TURN();
                else
                    --x, mouse_x[i] = x;
            } else if (way == NORTH) {
                if (BLOCKED_ALONG(y - 9))
                    CHOOSE_TURN();
                else
                    --y, mouse_y[i] = y;
            } else {
                if (BLOCKED_ALONG(y + 8))
                    CHOOSE_TURN();
                else
                    ++y, mouse_y[i] = y;
            }
            way |= frame[i];
            draw_meta(x, y, poses[way]);
        }
        ppu_wait_nmi();
    }
}
