/* The PPU's ports and memory, and the rules on when they may be used. */
#include "console/parts.h"

enum { PPU_CONTROL, PPU_MASK, PPU_STATUS, OAM_ADDRESS, OAM_DATA, PPU_SCROLL, PPU_ADDRESS, PPU_DATA };
enum { NAMETABLES = 0x2000, PALETTE = 0x3F00, ADDRESS_BITS = 0x3FFF };

static int nametable_offset(const Console *console, uint16_t address) {
    int table = address >> (console->vertical_mirroring ? 10 : 11) & 1;
    return table * 1024 + address % 1024;
}

/* Entry 0 of each sprite palette is that of the background palette. */
static int palette_offset(uint16_t address) { return address % 4 ? address % 32 : address % 16; }

uint8_t console_peek_ppu(const Console *console, uint16_t address) {
    address &= ADDRESS_BITS;
    if (address >= PALETTE)
        return console->ppu.palette[palette_offset(address)];
    return address >= NAMETABLES ? console->ppu.nametables[nametable_offset(console, address)] : console->chr[address];
}

static void poke(Console *console, uint16_t address, uint8_t value) {
    address &= ADDRESS_BITS;
    if (address >= PALETTE)
        console->ppu.palette[palette_offset(address)] = value & 0x3F;
    else if (address >= NAMETABLES)
        console->ppu.nametables[nametable_offset(console, address)] = value;
    else if (console->has_chr_ram)
        console->chr[address] = value;
}

static void draw_up_to_now(Console *console) { picture_advance(console, timing_dot(console)); }
static bool sprite_zero_has_hit(const Console *console) { return timing_dot(console) >= console->ppu.sprite_zero_dot; }

static void require_blanking(Console *console, const char *fault) {
    if (!console_is_rendering(console))
        return;
    Period period = timing_period(console);
    if (period == PERIOD_VBLANK)
        console->running.vblank_use = (int)(console->cycles - console->vblank_start);
    else if (period != PERIOD_AFTER_PICTURE)
        console_fault(console, fault);
}

static uint16_t next_data_address(Console *console) {
    require_blanking(console, "PPU memory ($2007) used while the picture is drawn");
    Ppu *ppu = &console->ppu;
    uint16_t address = ppu->address & ADDRESS_BITS;
    ppu->address = (ppu->address + (ppu->control & CONTROL_STEP_32 ? 32 : 1)) & 0x7FFF;
    return address;
}

uint8_t ppu_read(Console *console, int port) {
    Ppu *ppu = &console->ppu;
    draw_up_to_now(console);
    if (port == PPU_STATUS) {
        uint8_t status = ppu->in_vblank << 7 | sprite_zero_has_hit(console) << 6;
        ppu->in_vblank = ppu->second_write = false;
        return status;
    }
    if (port == PPU_DATA) {
        uint16_t address = next_data_address(console);
        uint8_t buffered = ppu->read_buffer;
        /* The palette answers at once, and the buffer takes the nametable byte beneath it. */
        ppu->read_buffer = console_peek_ppu(console, address >= PALETTE ? address - 0x1000 : address);
        return address >= PALETTE ? console_peek_ppu(console, address) : buffered;
    }
    return port == OAM_DATA ? ppu->oam[ppu->oam_address] : 0;
}

static void set_address_bits(Ppu *ppu, int field, int bits) { ppu->next_address = (ppu->next_address & ~field) | bits; }

static void write_control(Console *console, uint8_t value) {
    Ppu *ppu = &console->ppu;
    if (value & CONTROL_SLAVE)
        console_fault(console, "bit 6 of $2000 set, which can damage a console");
    if (ppu->in_vblank && (value & CONTROL_NMI) && !(ppu->control & CONTROL_NMI))
        console->nmi_pending = true;
    ppu->control = value;
    set_address_bits(ppu, 0x0C00, (value & 3) << 10);
}

static void write_mask(Console *console, uint8_t value) {
    bool was_rendering = console_is_rendering(console);
    console->ppu.mask = value;
    if (was_rendering != console_is_rendering(console) && timing_period(console) == PERIOD_PICTURE)
        console_fault(console, "rendering switched on or off in the middle of the picture");
}

static void write_scroll(Console *console, uint8_t value) {
    Ppu *ppu = &console->ppu;
    /* A split that sprite 0 times is meant. */
    if (timing_period(console) != PERIOD_PICTURE || !sprite_zero_has_hit(console))
        require_blanking(console, "scroll ($2005) written while the picture is drawn");
    if (ppu->second_write) {
        set_address_bits(ppu, 0x73E0, value % 8 << 12 | value / 8 << 5);
    } else {
        set_address_bits(ppu, 0x001F, value / 8);
        ppu->fine_x = value % 8;
    }
    ppu->second_write ^= true;
}

static void write_address(Console *console, uint8_t value) {
    Ppu *ppu = &console->ppu;
    require_blanking(console, "PPU address ($2006) written while the picture is drawn");
    if (ppu->second_write) {
        set_address_bits(ppu, 0x00FF, value);
        ppu->address = ppu->next_address;
    } else {
        set_address_bits(ppu, 0x7F00, (value & 0x3F) << 8);
    }
    ppu->second_write ^= true;
}

void ppu_write(Console *console, int port, uint8_t value) {
    Ppu *ppu = &console->ppu;
    draw_up_to_now(console);
    if (port == OAM_ADDRESS || port == OAM_DATA) {
        require_blanking(console, "sprite memory ($2003, $2004) written while the picture is drawn");
        if (port == OAM_ADDRESS)
            ppu->oam_address = value;
        else
            ppu->oam[ppu->oam_address++] = value;
        /* Writing through to the end refreshes OAM as DMA does. */
        ppu->oam_decayed &= port == OAM_ADDRESS || ppu->oam_address != 0;
    } else if (port == PPU_DATA) {
        poke(console, next_data_address(console), value);
    } else if (!timing_is_warming_up(console)) {
        switch (port) {
        case PPU_CONTROL: write_control(console, value); break;
        case PPU_MASK: write_mask(console, value); break;
        case PPU_SCROLL: write_scroll(console, value); break;
        case PPU_ADDRESS: write_address(console, value); break;
        default: break;
        }
    }
}

void ppu_copy_oam(Console *console, uint8_t page) {
    Ppu *ppu = &console->ppu;
    draw_up_to_now(console);
    for (int i = 0; i < 256; i++)
        ppu->oam[(uint8_t)(ppu->oam_address + i)] = console_peek(console, page * 256 + i);
    int stall = 513 + (int)(console->cycles % 2);
    console->cycles += stall;
    timing_catch_up(console);
    console->running.dma += stall;
    ppu->oam_decayed = false;
    require_blanking(console, "sprite DMA ($4014) ends while the picture is drawn");
}
