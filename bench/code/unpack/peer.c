#include "frame.h"

#define ROOM_SIZE 300
#define RUN_TOKEN 64
#define COPY_TOKEN 128

static STRIPED const u16 room_starts[8] = {0, 50, 102, 154, 204, 257, 308, 362};
static const u8 rooms[] = {
    2,   8,   9,   146, 2,   1,   1,   82,  0,   1,  2,  174, 20,  1,   4,   69,  5,   1,   6,   181, 60,  190, 20,
    139, 122, 137, 20,  3,   32,  33,  34,  145, 40, 3,  48,  49,  50,  72,  0,   5,   2,   16,  17,  18,  19,  144,
    4,   84,  20,  0,   2,   8,   9,   146, 2,   1,  1,  82,  0,   1,   2,   177, 20,  1,   4,   69,  5,   1,   6,
    135, 20,  1,   4,   136, 13,  185, 80,  188, 20, 3,  32,  33,  34,  145, 20,  3,   48,  49,  50,  71,  0,   5,
    2,   16,  17,  18,  19,  144, 4,   84,  20,  0,  2,  8,   9,   146, 2,   1,   1,   82,  0,   1,   2,   175, 20,
    5,   4,   5,   5,   5,   6,   183, 60,  183, 20, 1,  4,   138, 114, 148, 40,  3,   32,  33,  34,  145, 20,  11,
    48,  49,  50,  0,   0,   0,   2,   16,  17,  18, 19, 144, 4,   84,  20,  0,   2,   8,   9,   146, 2,   1,   1,
    82,  0,   1,   2,   192, 20,  1,   4,   68,  5,  1,  6,   187, 80,  1,   4,   137, 63,  180, 140, 3,   32,  33,
    34,  145, 20,  3,   48,  49,  50,  69,  0,   5,  2,  16,  17,  18,  19,  144, 4,   84,  20,  0,   2,   8,   9,
    146, 2,   1,   1,   82,  0,   1,   2,   194, 20, 4,  4,   5,   5,   6,   204, 80,  3,   0,   0,   4,   69,  5,
    1,   6,   157, 40,  3,   32,  33,  34,  145, 20, 3,  48,  49,  50,  76,  0,   5,   2,   16,  17,  18,  19,  144,
    4,   84,  20,  0,   2,   8,   9,   146, 2,   1,  1,  82,  0,   1,   2,   254, 20,  1,   4,   68,  5,   1,   6,
    158, 40,  1,   4,   69,  5,   136, 37,  146, 40, 3,  32,  33,  34,  145, 20,  10,  48,  49,  50,  0,   0,   2,
    16,  17,  18,  19,  144, 4,   84,  20,  0,   2,  8,  9,   146, 2,   1,   1,   82,  0,   1,   2,   255, 20,  164,
    20,  7,   4,   5,   5,   4,   5,   5,   6,   73, 0,  6,   2,   1,   0,   32,  33,  34,  78,  0,   6,   2,   1,
    0,   48,  49,  50,  78,  0,   5,   2,   16,  17, 18, 19,  144, 4,   84,  20,  0,   2,   8,   9,   146, 2,   1,
    1,   82,  0,   1,   2,   212, 20,  1,   4,   69, 5,  1,   6,   179, 60,  1,   4,   139, 55,  169, 60,  3,   32,
    33,  34,  145, 20,  9,   48,  49,  50,  0,   2,  16, 17,  18,  19,  144, 4,   84,  20,  0};

RAM u8 tiles[ROOM_SIZE];
#ifndef __CC65__
#pragma align(tiles, 256)
#endif
ZP u8 room, sum, mix;
ZP u16 probe;

/* cc65 indexes pointers badly, and its memcpy copies upwards, as an overlapping copy needs. */
#ifdef __CC65__
#include <string.h>
#define POINTER register
#define COPY memcpy(dest, from, token)
#define FILL memset(dest, tile, token)
#else
#define POINTER
#define COPY               \
    do                     \
        dest[i] = from[i]; \
    while (++i != token)
#define FILL              \
    i = token;            \
    do                    \
        dest[--i] = tile; \
    while (i)
#endif

void init(void) {
    room = sum = mix = 0;
    probe = 0;
}

void update(void) {
    POINTER const u8 *source, *from;
    POINTER u8 *dest = tiles;
    u8 token, tile, theme = pad & 0xC0, i;
    room = (room + pad + 1) & 7;
    source = rooms + room_starts[room];
    while ((token = *source) != 0) {
        i = 0;
        if (token >= COPY_TOKEN) {
            token -= COPY_TOKEN;
            from = dest - source[1];
            source += 2;
            COPY;
        } else if (token >= RUN_TOKEN) {
            token -= RUN_TOKEN;
            tile = source[1] ^ theme;
            source += 2;
            FILL;
        } else {
            ++source;
            do {
                tile = source[i];
                tile ^= theme;
                dest[i] = tile;
            } while (++i != token);
            source += token;
        }
        dest += token;
    }
    for (i = 10; i; --i) {
        probe += 31;
        if (probe >= ROOM_SIZE)
            probe -= ROOM_SIZE;
        sum += tiles[probe];
        mix += sum;
    }
    scroll_x = sum;
    scroll_y = mix;
}
