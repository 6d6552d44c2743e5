#include "frame.h"

#define COUNT 8

#ifdef __CC65__
#include <cc65.h>
#define TIMES(a, b) imul8x8r16(a, b)
#else
/* An unsigned product and a correction is faster than the signed 16-bit routine. */
INLINE s16 times(s8 a, s8 b) {
    u16 product = (u16)(u8)a * (u8)b;
    if (a < 0)
        product -= (u16)(u8)b << 8;
    if (b < 0)
        product -= (u16)(u8)a << 8;
    return product;
}
#define TIMES(a, b) times(a, b)
#endif

static const s8 sine[64] = {0,    12,   25,   37,   49,   60,   71,   81,  90,  98,  106,  112,  117,  122,  125,  126,
                            127,  126,  125,  122,  117,  112,  106,  98,  90,  81,  71,   60,   49,   37,   25,   12,
                            0,    -12,  -25,  -37,  -49,  -60,  -71,  -81, -90, -98, -106, -112, -117, -122, -125, -126,
                            -127, -126, -125, -122, -117, -112, -106, -98, -90, -81, -71,  -60,  -49,  -37,  -25,  -12};
static const s8 first_x[COUNT] = {0, 25, 70, 22, 0, -22, -70, -25};
static const s8 first_y[COUNT] = {-60, -18, 35, 24, 52, 24, 35, -18};

ZP s8 corner_x[COUNT], corner_y[COUNT];
ZP u8 angle;
ZP u16 checksum;

void init(void) {
    u8 i;
    for (i = 0; i < COUNT; ++i) {
        corner_x[i] = first_x[i];
        corner_y[i] = first_y[i];
    }
    angle = 0;
    checksum = 0;
}

void update(void) {
    s8 s, c, px, py;
    s16 x, y;
    u8 i;
    ++angle;
    if (pad & LEFT)
        angle -= 3;
    if (pad & RIGHT)
        angle += 2;
    if (pad & UP)
        ++corner_x[angle & 7];
    if (pad & DOWN)
        --corner_y[angle & 7];

    s = sine[angle & 63];
    c = sine[(angle + 16) & 63];
    for (i = 0; i < COUNT; ++i) {
        px = corner_x[i];
        py = corner_y[i];
        x = TIMES(px, c) - TIMES(py, s);
        y = TIMES(px, s) + TIMES(py, c);
        checksum += x ^ y;
    }
    scroll_x = checksum;
    scroll_y = checksum >> 8;
}
