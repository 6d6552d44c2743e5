#include "frame.h"

#define COUNT 5

static STRIPED const u16 rates[COUNT] = {1, 17, 203, 1109, 7919};

ZP STRIPED u16 counters[COUNT];
ZP u8 digits[5];
ZP u8 sum, mix;

void init(void) {
    counters[0] = 0;
    counters[1] = 950;
    counters[2] = 31000;
    counters[3] = 7;
    counters[4] = 65000u;
    sum = mix = 0;
}

void update(void) {
    u16 value, tenth;
    u8 i, place, digit;
    for (i = 0; i < COUNT; ++i) {
        value = counters[i] + rates[i] + pad;
        counters[i] = value;
#pragma unroll(full)
        for (place = 5; place > 0; --place) {
            tenth = value / 10;
            digit = (u8)tenth << 1;
            digit += (u8)(digit << 2);
            digit = (u8)value - digit;
            AT(digits, place, -1) = digit;
            value = tenth;
        }
#pragma unroll(full)
        for (place = 0; place < 5; ++place) {
            sum += digits[place];
            mix += sum;
        }
    }
    scroll_x = sum;
    scroll_y = mix;
}
