#include "frame.h"

#define STRIDE 10
#define FIRST_CELL 11
#define LAST_CELL 68

RAM u8 next[80];
ZP u8 cells[80];
ZP u8 pen_column, pen_row_start, sum, mix;

void init(void) {
    u8 i;
    for (i = 0; i < 80; ++i)
        cells[i] = next[i] = 0;
    cells[0x18] = cells[0x19] = cells[0x21] = cells[0x2C] = 1;
    pen_column = 4;
    pen_row_start = 30;
    sum = mix = 0;
}

void update(void) {
    u8 cell, row, column, n;
    if (pad & LEFT && pen_column > 1)
        --pen_column;
    if (pad & RIGHT && pen_column < 7)
        ++pen_column;
    if (pad & UP && pen_row_start > 10)
        pen_row_start -= STRIDE;
    if (pad & DOWN && pen_row_start < 50)
        pen_row_start += STRIDE;
    cell = pen_row_start + pen_column;
    cells[cell] = 1;
    AT(cells, cell, 1) = 1;
    if (pad & A)
        AT(cells, cell, STRIDE) = 1;

    /* cell is the upper left neighbour */
    cell = 0;
    for (row = 6; row; --row) {
#pragma unroll(full)
        for (column = 0; column < 8; ++column) {
            n = cells[cell];
            n += AT(cells, cell, 1);
            n += AT(cells, cell, 2);
            n += AT(cells, cell, 10);
            n += AT(cells, cell, 12);
            n += AT(cells, cell, 20);
            n += AT(cells, cell, 21);
            n += AT(cells, cell, 22);
            sum += n;
            if (n == 2)
                n = AT(cells, cell, FIRST_CELL);
            else
                n = n == 3;
            AT(next, cell, FIRST_CELL) = n;
            ++cell;
        }
        mix += sum;
        cell += 2;
    }
#pragma unroll(2)
    for (cell = FIRST_CELL; cell <= LAST_CELL; ++cell) {
        n = next[cell];
        cells[cell] = n;
    }
    scroll_x = sum;
    scroll_y = mix;
}
