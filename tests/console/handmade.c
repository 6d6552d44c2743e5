#include "handmade.h"

#include <string.h>

enum { NMI_VECTOR = 0x7FFA, RESET_VECTOR = 0x7FFC, IRQ_VECTOR = 0x7FFE };

int next_random(Handmade *rom, int limit) {
    rom->noise = rom->noise * 1664525 + 1013904223;
    return (int)(rom->noise >> 12) % limit;
}

void emit_bytes(Handmade *rom, const uint8_t *bytes, size_t size) {
    assert_true(rom->pc + size < 0xFFFA);
    memcpy(rom->file.prg + (rom->pc - 0x8000), bytes, size);
    rom->pc += (int)size;
}

void emit_absolute(Handmade *rom, uint8_t opcode, int address) { EMIT(rom, opcode, address & 0xFF, address >> 8); }
void emit_branch(Handmade *rom, uint8_t opcode, int target) { EMIT(rom, opcode, target - rom->pc - 2); }
void emit_spin(Handmade *rom) { emit_absolute(rom, JMP_ABS, rom->pc); }

void emit_poke(Handmade *rom, int address, uint8_t value) {
    EMIT(rom, LDA_IMM, value);
    emit_absolute(rom, STA_ABS, address);
}

void emit_vblank_wait(Handmade *rom) {
    emit_absolute(rom, BIT_ABS, 0x2002);
    emit_absolute(rom, BIT_ABS, 0x2002);
    emit_branch(rom, BPL_, rom->pc - 3);
}

static void set_vector(Handmade *rom, int vector) {
    rom->file.prg[vector] = rom->pc & 0xFF;
    rom->file.prg[vector + 1] = rom->pc >> 8;
}

void begin_nmi(Handmade *rom) { set_vector(rom, NMI_VECTOR); }

Handmade *handmade_new(Arena *arena, uint32_t seed) {
    Handmade *rom = NEW(arena, Handmade);
    *rom = (Handmade){.file.header = {'N', 'E', 'S', 0x1A, 2, 1}, .pc = 0x8000, .noise = seed};
    set_vector(rom, IRQ_VECTOR);
    begin_nmi(rom);
    EMIT(rom, RTI_);
    set_vector(rom, RESET_VECTOR);
    emit_poke(rom, 0x4017, 0x40);
    EMIT(rom, LDX_IMM, 0xFF, TXS_, INX_, LDA_IMM, 0);
    int clear = rom->pc;
    for (int page = 0; page < CONSOLE_RAM_BYTES; page += 256)
        emit_absolute(rom, STA_ABX, page);
    EMIT(rom, INX_);
    emit_branch(rom, BNE_, clear);
    emit_vblank_wait(rom);
    emit_vblank_wait(rom);
    return rom;
}

Console *handmade_console(Arena *arena, const Handmade *rom, Region region) {
    return console_new(arena, (const uint8_t *)&rom->file, sizeof rom->file, region, 1);
}

Nestopia *handmade_nestopia(Arena *arena, const Handmade *rom, Region region) {
    return nestopia_open(arena, (const uint8_t *)&rom->file, sizeof rom->file, region);
}
