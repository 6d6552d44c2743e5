/* The Nestopia core, as an independent NES with pictures and sound. Libretro allows one at a time in a process. */
#pragma once
#include "base/vec.h"
#include "console/console.h"

enum { NESTOPIA_SAMPLE_RATE = 48000 };

typedef struct {
    uint8_t pads[2];                             /* set by the caller */
    uint8_t pixels[SCREEN_HEIGHT][SCREEN_WIDTH]; /* colours 0..63 of the last frame */
    VEC(int16_t) samples;                        /* mono, since power-on */
    const uint8_t *ram;                          /* CONSOLE_RAM_BYTES */
    Arena *arena;
    Region region;
} Nestopia;

/* Powers on. Fails the test if the core refuses the ROM. */
Nestopia *nestopia_open(Arena *arena, const uint8_t *rom, size_t size, Region region);
/* Frames count from power-on, so the core is a few ahead of Console.frame. */
void nestopia_run_frame(Nestopia *nestopia);
void nestopia_close(Nestopia *nestopia);
