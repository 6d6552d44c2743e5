/* The cartridge, power-on, the pads and the CPU's bus outside RAM. */
#include "console/parts.h"

#include <string.h>

enum { HEADER_BYTES = 16, PRG_BANK_BYTES = 0x4000, OAM_DMA = 0x4014, PAD_ONE = 0x4016, PAD_TWO = 0x4017 };

static bool insert_cartridge(Console *console, const uint8_t *rom, size_t size) {
    if (size < HEADER_BYTES || memcmp(rom, "NES\x1A", 4) != 0)
        return false;
    size_t prg_size = (size_t)rom[4] * PRG_BANK_BYTES, chr_size = rom[5] * sizeof console->chr;
    bool is_nrom = !(rom[6] & 0xFC) && !(rom[7] & 0xF0) && rom[4] >= 1 && rom[4] <= 2 && rom[5] <= 1;
    if (!is_nrom || size < HEADER_BYTES + prg_size + chr_size)
        return false;
    for (size_t at = 0; at < sizeof console->prg; at += prg_size)
        memcpy(console->prg + at, rom + HEADER_BYTES, prg_size);
    memcpy(console->chr, rom + HEADER_BYTES + prg_size, chr_size);
    console->has_chr_ram = !chr_size;
    console->vertical_mirroring = rom[6] & 1;
    return true;
}

static void fill_at_power_on(uint8_t *bytes, size_t size, uint8_t tidy, uint64_t *noise) {
    if (!*noise) {
        memset(bytes, tidy, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        *noise = *noise * 6364136223846793005u + 1442695040888963407u;
        bytes[i] = (uint8_t)(*noise >> 56);
    }
}

Console *console_new(Arena *arena, const uint8_t *rom, size_t size, Region region, uint32_t seed) {
    Console *console = NEW(arena, Console);
    if (!insert_cartridge(console, rom, size))
        return NULL;
    Ppu *ppu = &console->ppu;
    uint64_t noise = seed;
    fill_at_power_on(console->ram, sizeof console->ram, 0, &noise);
    fill_at_power_on(ppu->nametables, sizeof ppu->nametables, 0, &noise);
    fill_at_power_on(ppu->palette, sizeof ppu->palette, 0x0F, &noise);
    fill_at_power_on(ppu->oam, sizeof ppu->oam, 0xFF, &noise);
    for (size_t i = 0; i < sizeof ppu->palette; i++)
        ppu->palette[i] &= 0x3F;
    console->region = region;
    console->frame = -1;
    timing_reset(console);
    cpu_reset(console);
    return console;
}

bool console_run_frame(Console *console) {
    enum { START_UP_FRAMES = 1200 };
    console->frame_ended = false;
    while (!console->frame_ended && !console->stopped) {
        cpu_run(console, console->cycles + region_frame_cycles(console->region));
        if (console->frame < 0 && console->vblank_count > START_UP_FRAMES) {
            console_fault(console, "no picture within 20 seconds of power-on");
            console->stopped = true;
        }
    }
    return !console->stopped;
}

void console_run_cycles(Console *console, int64_t cycles) {
    for (int64_t limit = console->cycles + cycles; console->cycles < limit && !console->stopped;) {
        console->frame_ended = false;
        cpu_run(console, limit);
    }
}

void console_fault(Console *console, const char *what) {
    if (console->fault_count++ == 0)
        console->fault = (Fault){what, console->frame, timing_dot(console) / LINE_DOTS, console->instruction_pc};
}

uint8_t console_peek(const Console *console, uint16_t address) {
    if (address < 0x2000)
        return console->ram[address % CONSOLE_RAM_BYTES];
    return address >= 0x8000 ? console->prg[address - 0x8000] : 0;
}

static uint8_t read_pad(Console *console, int port) {
    uint8_t bits = console->strobe ? console->pads[port] : console->pad_bits[port];
    console->pad_bits[port] = bits >> 1 | 0x80;
    console->last_loop.changed = true;
    return 0x40 | (bits & 1);
}

uint8_t port_read(Console *console, uint16_t address) {
    timing_catch_up(console);
    console->last_loop.polled = true;
    if (address < 0x4000)
        return ppu_read(console, address & 7);
    if (address == PAD_ONE || address == PAD_TWO)
        return read_pad(console, address - PAD_ONE);
    if (address > PAD_TWO && console->on_read) {
        console->last_loop.changed = true;
        return console->on_read(console->context, console, address);
    }
    /* Nothing drives the bus, so it keeps the last byte fetched: the address's high one. */
    return address >> 8;
}

void port_write(Console *console, uint16_t address, uint8_t value) {
    timing_catch_up(console);
    if (address < 0x4000) {
        ppu_write(console, address & 7, value);
    } else if (address == OAM_DMA) {
        ppu_copy_oam(console, value);
    } else if (address == PAD_ONE) {
        if (console->strobe)
            memcpy(console->pad_bits, console->pads, sizeof console->pads);
        console->strobe = value & 1;
    } else if (address >= 0x8000) {
        console_fault(console, "write to ROM");
    }
    if (console->on_write)
        console->on_write(console->context, console, address, value);
}
