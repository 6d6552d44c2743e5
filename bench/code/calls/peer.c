#include "frame.h"

#define COUNT 20

enum Mood { PATROL, CHASE, FLEE, REST };

ZP u8 xs[COUNT], ys[COUNT], health[COUNT], state[COUNT];
ZP u8 player_x, player_y, ticker, sum, mix;
ZP u8 x, y, new_x, new_y; /* the enemy in hand, so that few arguments are passed */

#define BETWEEN(value, least, most) ((value) >= (least) && (value) <= (most))
#define TOWARD(from, goal) ((from) < (goal) ? (u8)1 : (from) != (goal) ? (u8)0xFF : (u8)0)
#define IS_WEAK(i) (health[i] < 8)

INLINE u8 gap_x(void) {
    if (x < player_x)
        return player_x - x;
    return x - player_x;
}
INLINE u8 gap_y(void) {
    if (y < player_y)
        return player_y - y;
    return y - player_y;
}
#define IS_NEAR(reach) (gap_x() < (reach) && gap_y() < (reach))
#define IS_LINED_UP() (gap_x() < 8 || gap_y() < 8)
#define NOTICES() (IS_NEAR(0x20) || (!(pad & B) && IS_LINED_UP() && IS_NEAR(0x48)))
#define IN_POND() (BETWEEN(new_x, 0x70, 0x90) && BETWEEN(new_y, 0x50, 0x68))
#define IS_FREE() (BETWEEN(new_x, 0x10, 0xF0) && BETWEEN(new_y, 0x10, 0xE0) && !IN_POND())

INLINE void step(void) {
    if (IS_FREE()) {
        x = new_x;
        y = new_y;
    }
}

void init(void) {
    u8 i;
    x = 0x20;
    y = 0x18;
    for (i = 0; i < COUNT; ++i) {
        xs[i] = x;
        ys[i] = y;
        health[i] = 16;
        state[i] = PATROL;
        x += 0x47;
        y += 10;
    }
    player_x = player_y = 0x80;
    ticker = sum = mix = 0;
}

void update(void) {
    u8 i, sway;
    if (pad & LEFT)
        player_x -= 3;
    if (pad & RIGHT)
        player_x += 3;
    if (pad & UP)
        player_y -= 3;
    if (pad & DOWN)
        player_y += 3;
    ticker += 8;
    sway = TOWARD(ticker, 0x80);
    for (i = 0; i < COUNT; ++i) {
        x = xs[i];
        y = ys[i];
        if (state[i] == PATROL) {
            new_x = x + sway;
            new_y = y;
            step();
            if (NOTICES())
                state[i] = CHASE;
        } else if (state[i] == CHASE) {
            new_x = x + TOWARD(x, player_x);
            new_y = y + TOWARD(y, player_y);
            step();
            if (pad & A && IS_NEAR(0x18))
                health[i] -= 3;
            if (IS_WEAK(i))
                state[i] = FLEE;
            else if (!IS_NEAR(0x50))
                state[i] = PATROL;
        } else if (state[i] == FLEE) {
            new_x = x + TOWARD(player_x, x);
            new_y = y + TOWARD(player_y, y);
            step();
            if (!IS_NEAR(0x24))
                state[i] = REST;
        } else {
            ++health[i];
            if (!IS_WEAK(i) && (NOTICES() || health[i] >= 16))
                state[i] = PATROL;
        }
        xs[i] = x;
        sum += x;
        ys[i] = y;
        mix += y;
    }
    scroll_x = sum;
    scroll_y = mix;
}
