/* ROMs put together byte by byte, so that the console is tested without the compiler. */
#pragma once
#include "support/nestopia.h"
#include "support/testing.h"

enum { BPL_ = 0x10, PHP_ = 0x08, PLP_ = 0x28, BIT_ABS = 0x2C, RTI_ = 0x40, PHA_ = 0x48, JMP_ABS = 0x4C, BVC_ = 0x50 };
enum { PLA_ = 0x68, BVS_ = 0x70, STY_ABS = 0x8C, STA_ABS = 0x8D, STX_ABS = 0x8E, TXS_ = 0x9A, STA_ABX = 0x9D };
enum { LDY_IMM = 0xA0, LDX_IMM = 0xA2, LDA_IMM = 0xA9, LDA_ABS = 0xAD, TSX_ = 0xBA, LDA_ABX = 0xBD, BNE_ = 0xD0 };
enum { INC_ZP = 0xE6, INX_ = 0xE8, INC_ABS = 0xEE };

typedef struct {
    struct {
        uint8_t header[16], prg[0x8000], chr[0x2000];
    } file;
    int pc;
    uint32_t noise;
} Handmade;

#define EMIT(rom, ...) emit_bytes(rom, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* Starts with reset code that waits out the PPU's warm-up, clears RAM and leaves off early in a VBlank. */
Handmade *handmade_new(Arena *arena, uint32_t seed);
int next_random(Handmade *rom, int limit);
void emit_bytes(Handmade *rom, const uint8_t *bytes, size_t size);
void emit_absolute(Handmade *rom, uint8_t opcode, int address);
void emit_branch(Handmade *rom, uint8_t opcode, int target);
void emit_poke(Handmade *rom, int address, uint8_t value);
void emit_spin(Handmade *rom);
void emit_vblank_wait(Handmade *rom);
/* The NMI handler is whatever is emitted next. */
void begin_nmi(Handmade *rom);
Console *handmade_console(Arena *arena, const Handmade *rom, Region region);
Nestopia *handmade_nestopia(Arena *arena, const Handmade *rom, Region region);
