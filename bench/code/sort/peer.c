#include "frame.h"

#define COUNT 32

ZP u8 y[COUNT], speed[COUNT], order[COUNT];
ZP u8 chosen, sum, mix;

void init(void) {
    u8 i, depth = 0, j = 0;
    for (i = 0; i < COUNT; ++i) {
        y[i] = depth;
        speed[i] = j - 20;
        order[i] = i;
        depth += 7;
        j += 17;
        if (j > 40)
            j -= 41;
    }
    chosen = sum = mix = 0;
}

void update(void) {
    u8 i, j, moving, other, depth, drift = 0, s, m;
    if (pad & UP)
        drift = 0xFD;
    if (pad & DOWN)
        drift = 3;
    if (pad & RIGHT)
        chosen = (chosen + 1) & (COUNT - 1);
    if (pad & A)
        speed[chosen] = -speed[chosen];

#pragma unroll(4)
    for (i = 0; i < COUNT; ++i) {
        depth = drift;
        depth += y[i];
        depth += speed[i];
        y[i] = depth;
    }

    for (i = 1; i < COUNT; ++i) {
        moving = order[i];
        depth = y[moving];
        j = i;
        do {
            other = AT(order, j, -1);
            if (y[other] <= depth)
                break;
            order[j] = other;
        } while (--j);
        order[j] = moving;
    }

    s = sum;
    m = mix;
#pragma unroll(4)
    for (i = 0; i < COUNT; ++i) {
        s += order[i];
        m += s;
    }
    scroll_x = sum = s + m;
    scroll_y = mix = m;
}
