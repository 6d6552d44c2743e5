/* How the NTSC PPU's colours look. Art is matched against this table, and screenshots are drawn with it. */
#pragma once
#include <stdint.h>

enum { NES_COLOR_COUNT = 64, NES_BLACK = 0x0F };

/* 0xRRGGBB */
extern const uint32_t nes_rgb[NES_COLOR_COUNT];
