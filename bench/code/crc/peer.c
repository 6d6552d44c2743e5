#include "frame.h"

#define SIZE 32

ZP u8 save[SIZE];
ZP u8 cursor;

#ifdef __CC65__
#define MIX_IN(data) \
    top = (data);    \
    crc ^= top << 8
#define SHIFT                    \
    if (crc >= 0x8000)           \
        crc = crc << 1 ^ 0x1021; \
    else                         \
        crc <<= 1;
#else
#define MIX_IN(data) crc ^= (u16)(data) << 8
#define SHIFT       \
    top = crc >> 8; \
    crc <<= 1;      \
    if (top & 0x80) \
        crc ^= 0x1021;
#endif

void init(void) {
    u8 i;
    for (i = 0; i < SIZE; ++i)
        save[i] = i;
    cursor = 0;
}

void update(void) {
    u16 crc = 0xFFFF;
    u8 i, top;
    top = save[cursor] + pad;
    save[cursor] = top;
    cursor = (cursor + 5) & (SIZE - 1);
    for (i = 0; i < SIZE; ++i) {
        MIX_IN(save[i]);
        SHIFT SHIFT SHIFT SHIFT SHIFT SHIFT SHIFT SHIFT
    }
    save[cursor] = crc;
    scroll_x = crc;
    scroll_y = crc >> 8;
}
