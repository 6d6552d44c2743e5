#include "frame.h"

#define COUNT 20
#define GRAVITY 56
#define THRUST 96
#define HALF_WIDTH (60 * 256)
#define HALF_HEIGHT (48 * 256)

RAM STRIPED s16 x[COUNT];
ZP STRIPED s16 y[COUNT], speed_x[COUNT], speed_y[COUNT];
ZP u16 checksum;

#ifdef __CC65__ /* its indexed stores are slow */
#define MOVE(positions, speeds, force, limit) \
    speed = speeds[i] + force;                \
    speed -= speed >> 5;                      \
    position = positions[i] + speed;          \
    if (position >= limit) {                  \
        position = limit;                     \
        speed = -speed;                       \
    } else if (position < -limit) {           \
        position = -limit;                    \
        speed = -speed;                       \
    }                                         \
    speeds[i] = speed;                        \
    positions[i] = position;
#define LAST_Y position
#else
#define MOVE(positions, speeds, force, limit) \
    speed = speeds[i] + force;                \
    speed -= speed >> 5;                      \
    speeds[i] = speed;                        \
    position = positions[i] + speed;          \
    positions[i] = position;                  \
    if (position >= limit) {                  \
        positions[i] = limit;                 \
        speeds[i] = -speed;                   \
    } else if (position < -limit) {           \
        positions[i] = -limit;                \
        speeds[i] = -speed;                   \
    }
#define LAST_Y y[i]
#endif

void init(void) {
    s16 place = -12000, speed = 1900;
    u8 i;
    for (i = 0; i < COUNT; ++i) {
        x[i] = place;
        y[i] = -place;
        speed_x[i] = speed;
        speed_y[i] = speed - 500;
        place += 1234;
        speed -= 207;
    }
    checksum = 0;
}

void update(void) {
    s16 force_x = 0, force_y = GRAVITY, speed, position;
    u8 i;
    if (pad & LEFT)
        force_x -= THRUST;
    if (pad & RIGHT)
        force_x += THRUST;
    if (pad & UP)
        force_y -= THRUST;
    for (i = 0; i < COUNT; ++i) {
        MOVE(x, speed_x, force_x, HALF_WIDTH)
        MOVE(y, speed_y, force_y, HALF_HEIGHT)
        checksum += x[i] ^ LAST_Y;
    }
    scroll_x = checksum;
    scroll_y = checksum >> 8;
}
