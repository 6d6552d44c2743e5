#include "frame.h"

#define COUNT 48
#define LEFT_WALL 0x30
#define RIGHT_WALL 0xD0
#define FLOOR 0xB0

RAM u8 x[COUNT], dx[COUNT];
ZP u8 y[COUNT], dy[COUNT];
ZP u8 emitter_x, emitter_y, spread, oldest, sum_x, sum_y;

INLINE void launch(void) {
    u8 speed = spread - 5;
    x[oldest] = emitter_x;
    y[oldest] = emitter_y;
    dx[oldest] = speed;
    dy[oldest] = 0xF8;
    spread += 4;
    if (spread > 10)
        spread -= 11;
    if (++oldest == COUNT)
        oldest = 0;
}

void init(void) {
    emitter_x = emitter_y = 0x80;
    spread = oldest = sum_x = sum_y = 0;
    do
        launch();
    while (oldest);
}

void update(void) {
    u8 i, next, speed;
    if (pad & LEFT)
        emitter_x -= 2;
    if (pad & RIGHT)
        emitter_x += 2;
    if (pad & UP)
        --emitter_y;
    if (pad & DOWN)
        ++emitter_y;

    launch();
    for (i = COUNT - 1; (s8)i >= 0; --i) {
        next = x[i] + dx[i];
        if (next < LEFT_WALL || next > RIGHT_WALL) {
            speed = -dx[i];
            dx[i] = speed;
        } else
            x[i] = next;
        sum_x += next;

        speed = dy[i] + 1;
        dy[i] = speed;
        next = y[i] + speed;
        if (next > FLOOR) {
            speed = 2 - speed;
            dy[i] = speed;
        } else
            y[i] = next;
        sum_y += next;
    }
    scroll_x = sum_x;
    scroll_y = sum_y;
}
