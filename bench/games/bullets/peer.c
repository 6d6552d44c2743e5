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

enum { SHOTS = 8, ENEMIES = 12, SHOT_OAM = 4, ENEMY_OAM = 36, HIDDEN = 0xFF };
static const u8 start_x[] = {0x20, 0x58, 0x90, 0xC8, 0x30, 0x68, 0xA0, 0xD8, 0x18, 0x50, 0x88, 0xC0};
static const u8 start_y[] = {0x2C, 0x2C, 0x2C, 0x2C, 0x44, 0x44, 0x44, 0x44, 0x5C, 0x5C, 0x74, 0x74};
static const u8 start_dx[] = {1, 1, 1, 1, 0xFF, 0xFF, 0xFF, 0xFF, 2, 2, 0xFE, 0xFE};

/* A shot that is not flying has Y = 0, where no enemy goes. */
static FAST u8 shot_x[SHOTS], shot_y[SHOTS], enemy_x[ENEMIES], enemy_y[ENEMIES], enemy_dx[ENEMIES];
static FAST u8 ship_x, reload, queued;
static u8 update[7];

#define HITS(j) ((u8)(shot_y[j] - y) < 8 && (u8)(shot_x[j] - n) < 8)

/* Every sprite keeps its slot in neslib's buffer, so a frame writes only positions. */
static void make_sprite(u8 at, u8 x, u8 y, u8 tile, u8 attributes) {
    OAM_BUF[at] = y, OAM_BUF[at + 1] = tile, OAM_BUF[at + 2] = attributes, OAM_BUF[at + 3] = x;
}

void GAME(void) {
    u8 i, at, x, y, n, pad, scored;

    pal_all(colours);
    vram_adr(NTADR_A(14, 2));
    vram_fill(0x30, 3);
    update[0] = 0x20 | NT_UPD_HORZ, update[1] = 0x4E, update[2] = 3;
    update[3] = update[4] = update[5] = 0x30, update[6] = NT_UPD_EOF;
    ship_x = 0x7C, reload = queued = 0;
    make_sprite(0, ship_x, 0xD0, 0x10, 0);
    for (i = 0; i < SHOTS; ++i) {
        shot_x[i] = shot_y[i] = 0;
        make_sprite(SHOT_OAM + 4 * i, 0, HIDDEN, 0x11, 1);
    }
    for (i = 0; i < ENEMIES; ++i) {
        enemy_x[i] = start_x[i], enemy_y[i] = start_y[i], enemy_dx[i] = start_dx[i];
        make_sprite(ENEMY_OAM + 4 * i, start_x[i], start_y[i], 0x12, 2);
    }
    ppu_on_all();

    for (;;) {
        STROBE();
        READ_PAD(0, pad);
        if ((pad & PAD_LEFT) && ship_x > 0x10)
            ship_x -= 2;
        if ((pad & PAD_RIGHT) && ship_x < 0xE8)
            ship_x += 2;
        OAM_BUF[3] = ship_x;
        if (reload)
            --reload;

        at = 0;
#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
        for (i = 0; i < SHOTS; ++i) {
            y = shot_y[i];
            if (y >= 0x20) {
                y -= 3;
                shot_y[i] = y;
                (OAM_BUF + SHOT_OAM)[at] = y;
            } else if (!reload && (pad & PAD_A)) {
                reload = 6;
                shot_x[i] = ship_x;
                shot_y[i] = 0xC8;
                (OAM_BUF + SHOT_OAM)[at] = 0xC8;
                (OAM_BUF + SHOT_OAM + 3)[at] = ship_x;
            } else {
                shot_y[i] = 0;
                (OAM_BUF + SHOT_OAM)[at] = HIDDEN;
            }
            at += 4;
        }

        scored = at = 0;
#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
        for (i = 0; i < ENEMIES; ++i) {
            x = enemy_x[i];
            x += enemy_dx[i];
            y = enemy_y[i];
            if (x < 0x10 || x > 0xE8) {
                n = -enemy_dx[i];
                enemy_dx[i] = n;
                if (y < 0x80) {
                    y += 12;
                    enemy_y[i] = y;
                }
            }
            n = x - 4;
            if (HITS(0))
                shot_y[0] = 0;
            else if (HITS(1))
                shot_y[1] = 0;
            else if (HITS(2))
                shot_y[2] = 0;
            else if (HITS(3))
                shot_y[3] = 0;
            else if (HITS(4))
                shot_y[4] = 0;
            else if (HITS(5))
                shot_y[5] = 0;
            else if (HITS(6))
                shot_y[6] = 0;
            else if (HITS(7))
                shot_y[7] = 0;
            else
                n = 0;
            if (n) {
                x = 0x10;
                y = 0x20;
                enemy_y[i] = 0x20;
                enemy_dx[i] = 2;
                scored = 1;
                if (++update[5] == 0x3A) {
                    update[5] = 0x30;
                    if (++update[4] == 0x3A) {
                        update[4] = 0x30;
                        ++update[3];
                    }
                }
            }
            enemy_x[i] = x;
            (OAM_BUF + ENEMY_OAM)[at] = y;
            (OAM_BUF + ENEMY_OAM + 3)[at] = x;
            at += 4;
        }

        if (scored) {
            set_vram_update(update);
            queued = 1;
        } else if (queued) {
            set_vram_update(0);
            queued = 0;
        }
        ppu_wait_nmi();
    }
}
