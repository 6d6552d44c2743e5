#include "frame.h"

#define WIDTH 16
#define UNREACHED 0xFF

RAM u8 solid[256], distance[256];
#ifndef __CC65__
#pragma align(solid, 256)
#pragma align(distance, 256)
#endif
ZP u8 queue[64];
ZP u8 length, cursor, sum, mix;

#define VISIT(offset)                                                          \
    if (AT(distance, cell, offset) == UNREACHED && !AT(solid, cell, offset)) { \
        AT(distance, cell, offset) = steps;                                    \
        place = cell + (offset);                                               \
        queue[tail] = place;                                                   \
        ++tail;                                                                \
    }

void init(void) {
    u8 row, column, cell = 0, seed = 7;
    for (row = 0; row < 15; ++row)
        for (column = 0; column < 16; ++column) {
            seed += (u8)(seed << 2);
            seed -= 0xC5; /* oscar64 miscompiles seed * 5 + 0x3B: it forgets that the sum wraps */
            solid[cell] = row == 0 || row == 14 || column == 0 || column == 15 || seed < 0x28;
            distance[cell] = UNREACHED;
            ++cell;
        }
    cursor = 0x77;
    solid[cursor] = 0;
    length = sum = mix = 0;
}

void update(void) {
    u8 cell = cursor, place, range, head, tail, steps;
    if (pad & LEFT)
        --cell;
    else if (pad & RIGHT)
        ++cell;
    else if (pad & UP)
        cell -= WIDTH;
    else if (pad & DOWN)
        cell += WIDTH;
    if (!solid[cell])
        cursor = cell;
    range = pad & A ? 4 : 5;

    for (tail = length; tail; --tail) {
        place = AT(queue, tail, -1);
        distance[place] = UNREACHED;
    }

    head = tail = steps = 0;
    cell = cursor;
    VISIT(0)
    while (head != tail) {
        cell = queue[head];
        ++head;
        sum += cell;
        mix += sum;
        steps = distance[cell];
        if (steps < range) {
            ++steps;
            VISIT(-1)
            VISIT(1)
            VISIT(-WIDTH)
            VISIT(WIDTH)
        }
    }
    length = tail;
    scroll_x = sum;
    scroll_y = mix;
}
