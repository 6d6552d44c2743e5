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

static const u8 frog_swim_0[] = {248, 247,  0x40, 0x00, 0,   247,  0x41, 0x00, 248,
                                 255, 0x42, 0x00, 0,    255, 0x43, 0x00, 128};
static const u8 frog_swim_0_left[] = {0,   247,  0x40, 0x40, 248, 247,  0x41, 0x40, 0,
                                      255, 0x42, 0x40, 248,  255, 0x43, 0x40, 128};
static const u8 frog_swim_1[] = {248, 247,  0x44, 0x00, 0,   247,  0x45, 0x00, 248,
                                 255, 0x46, 0x00, 0,    255, 0x47, 0x00, 128};
static const u8 frog_swim_1_left[] = {0,   247,  0x44, 0x40, 248, 247,  0x45, 0x40, 0,
                                      255, 0x46, 0x40, 248,  255, 0x47, 0x40, 128};
static const u8 *const frog_poses[] = {frog_swim_0, frog_swim_1, frog_swim_0_left, frog_swim_1_left};
static const u8 bee_fly_0[] = {248, 247, 0x50, 0x01, 0, 247, 0x51, 0x01, 248, 255, 0x52, 0x01, 0, 255, 0x53, 0x01, 128};
static const u8 bee_fly_0_left[] = {0,   247,  0x50, 0x41, 248, 247,  0x51, 0x41, 0,
                                    255, 0x52, 0x41, 248,  255, 0x53, 0x41, 128};
static const u8 bee_fly_1[] = {248, 247, 0x54, 0x01, 0, 247, 0x55, 0x01, 248, 255, 0x56, 0x01, 0, 255, 0x57, 0x01, 128};
static const u8 bee_fly_1_left[] = {0,   247,  0x54, 0x41, 248, 247,  0x55, 0x41, 0,
                                    255, 0x56, 0x41, 248,  255, 0x57, 0x41, 128};
static const u8 bee_fly_2[] = {248, 247, 0x58, 0x01, 0, 247, 0x59, 0x01, 248, 255, 0x5A, 0x01, 0, 255, 0x5B, 0x01, 128};
static const u8 bee_fly_2_left[] = {0,   247,  0x58, 0x41, 248, 247,  0x59, 0x41, 0,
                                    255, 0x5A, 0x41, 248,  255, 0x5B, 0x41, 128};
static const u8 bee_fly_3[] = {248, 247, 0x5C, 0x01, 0, 247, 0x5D, 0x01, 248, 255, 0x5E, 0x01, 0, 255, 0x5F, 0x01, 128};
static const u8 bee_fly_3_left[] = {0,   247,  0x5C, 0x41, 248, 247,  0x5D, 0x41, 0,
                                    255, 0x5E, 0x41, 248,  255, 0x5F, 0x41, 128};
static const u8 bee_angry_0[] = {248, 247,  0x60, 0x02, 0,   247,  0x61, 0x02, 248,
                                 255, 0x62, 0x02, 0,    255, 0x63, 0x02, 128};
static const u8 bee_angry_0_left[] = {0,   247,  0x60, 0x42, 248, 247,  0x61, 0x42, 0,
                                      255, 0x62, 0x42, 248,  255, 0x63, 0x42, 128};
static const u8 bee_angry_1[] = {248, 247,  0x64, 0x02, 0,   247,  0x65, 0x02, 248,
                                 255, 0x66, 0x02, 0,    255, 0x67, 0x02, 128};
static const u8 bee_angry_1_left[] = {0,   247,  0x64, 0x42, 248, 247,  0x65, 0x42, 0,
                                      255, 0x66, 0x42, 248,  255, 0x67, 0x42, 128};
static const u8 *const bee_poses[] = {bee_fly_0,      bee_fly_1,      bee_fly_2,        bee_fly_3,
                                      bee_angry_0,    bee_angry_1,    bee_fly_0_left,   bee_fly_1_left,
                                      bee_fly_2_left, bee_fly_3_left, bee_angry_0_left, bee_angry_1_left};
enum { FLY = 0, ANGRY = 4, LEFT = 6, BEES = 8 };
static const u8 next_frame[] = {1, 2, 3, 0, 5, 4};
static const u8 duration[] = {8, 8, 8, 8, 4, 4};

static const u8 start_x[] = {0x20, 0xD0, 0x70, 0xA0, 0x40, 0xE0, 0xB0, 0x30};
static const u8 start_y[] = {0x20, 0x30, 0x70, 0x80, 0xC0, 0xA0, 0x50, 0x90};
static const u8 start_dx[] = {0x01, 0xFE, 0x02, 0xFF, 0x03, 0xFD, 0xFF, 0x02};
static const u8 start_dy[] = {0x02, 0x01, 0xFF, 0xFF, 0xFE, 0x01, 0x03, 0x02};

static FAST u8 bee_x[BEES], bee_y[BEES], bee_dx[BEES], bee_dy[BEES];
static FAST u8 anger[BEES], facing[BEES], frame[BEES], timer[BEES];
static FAST u8 player_x, player_y, player_pose, player_timer;

void GAME(void) {
    u8 i, x, y, n, pad, reach_x, reach_y;

    pal_all(colours);
    player_x = 0x80, player_y = 0x78, player_pose = 0, player_timer = 10;
    draw_from(0);
    draw_meta(player_x, player_y, frog_swim_0);
    for (i = 0; i < BEES; ++i) {
        bee_x[i] = start_x[i], bee_y[i] = start_y[i], bee_dx[i] = start_dx[i], bee_dy[i] = start_dy[i];
        anger[i] = i + 1, frame[i] = FLY, timer[i] = 255;
        facing[i] = n = start_dx[i] & 0x80 ? LEFT : 0;
        draw_meta(start_x[i], start_y[i], bee_poses[n]);
    }
    ppu_on_all();

    for (;;) {
        STROBE();
        READ_PAD(0, pad);
        if (!--player_timer) {
            player_timer = 10;
            player_pose ^= 1;
        }
        if (pad & PAD_LEFT) {
            player_pose |= 2;
            if (player_x > 0x10)
                player_x -= 2;
        }
        if (pad & PAD_RIGHT) {
            player_pose &= 1;
            if (player_x < 0xF0)
                player_x += 2;
        }
        if ((pad & PAD_UP) && player_y > 0x18)
            player_y -= 2;
        if ((pad & PAD_DOWN) && player_y < 0xD8)
            player_y += 2;
        draw_from(0);
        draw_meta(player_x, player_y, frog_poses[player_pose]);
        reach_x = player_x - 13;
        reach_y = player_y - 12;

#ifdef __OSCAR64C__
#pragma unroll(full)
#endif
        for (i = 0; i < BEES; ++i) {
            n = timer[i];
            if (!--n) {
                n = frame[i];
                n = next_frame[n];
                frame[i] = n;
                n = duration[n];
            }
            timer[i] = n;

            x = bee_x[i];
            x += bee_dx[i];
            bee_x[i] = x;
            if (x < 0x10 || x > 0xF0) {
                n = -bee_dx[i];
                bee_dx[i] = n;
                n = facing[i] ^ LEFT;
                facing[i] = n;
            }
            y = bee_y[i];
            y += bee_dy[i];
            bee_y[i] = y;
            if (y < 0x18 || y > 0xD8) {
                n = -bee_dy[i];
                bee_dy[i] = n;
            }

            if ((u8)(x - reach_x) < 27 && (u8)(y - reach_y) < 25) {
                anger[i] = 20;
                if (frame[i] < ANGRY) {
                    frame[i] = ANGRY;
                    timer[i] = 4;
                }
            } else if (anger[i]) {
                n = anger[i];
                --n;
                anger[i] = n;
                if (!n) {
                    frame[i] = FLY;
                    timer[i] = 8;
                }
            }
            n = frame[i];
            n += facing[i];
            draw_meta(x, y, bee_poses[n]);
        }
        ppu_wait_nmi();
    }
}
