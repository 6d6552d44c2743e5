/* What the console's parts ask of each other. */
#pragma once
#include "console/console.h"

enum { LINE_DOTS = 341, NO_HIT = INT32_MAX };
enum { CONTROL_STEP_32 = 4, CONTROL_SPRITE_TABLE = 8, CONTROL_BACKGROUND_TABLE = 16, CONTROL_TALL = 32 };
enum { CONTROL_SLAVE = 64, CONTROL_NMI = 128 };
enum { MASK_GREY = 1, MASK_LEFT_BACKGROUND = 2, MASK_LEFT_SPRITES = 4, MASK_BACKGROUND = 8, MASK_SPRITES = 16 };

/* console.c: addresses from $2000 up, at the current cycle. */
void console_fault(Console *console, const char *what);
uint8_t port_read(Console *console, uint16_t address);
void port_write(Console *console, uint16_t address, uint8_t value);

/* cpu.c */
void cpu_reset(Console *console);
/* Runs until the console stops, a frame ends or `cycles` reaches `limit`. */
void cpu_run(Console *console, int64_t limit);

/* timing.c */
typedef enum { PERIOD_PICTURE, PERIOD_AFTER_PICTURE, PERIOD_VBLANK, PERIOD_BEFORE_PICTURE } Period;
void timing_reset(Console *console);
/* Brings about whatever is due by the current cycle. */
void timing_catch_up(Console *console);
/* Dots since the picture began. */
int timing_dot(const Console *console);
Period timing_period(const Console *console);
bool timing_is_warming_up(const Console *console);

/* ppu.c */
uint8_t ppu_read(Console *console, int port);
void ppu_write(Console *console, int port, uint8_t value);
void ppu_copy_oam(Console *console, uint8_t page);

/* picture.c */
void picture_begin(Console *console);
/* Draws the lines that the beam has reached by `dot`, so that a change to the PPU affects only later ones. */
void picture_advance(Console *console, int dot);
