/* Pictures of random PPU memory against the Nestopia core, then the console's own figures and rules. */
#include <string.h>

#include "handmade.h"

enum { NOISE = 0xE000, SPLIT_SPRITE_Y = 99 };

static void emit_upload(Handmade *rom, int address, int pages) {
    emit_poke(rom, 0x2006, address >> 8);
    emit_poke(rom, 0x2006, 0);
    for (int page = 0; page < pages; page++) {
        int loop = rom->pc;
        emit_absolute(rom, LDA_ABX, NOISE + (address / 256 + page) % 16 * 256);
        emit_absolute(rom, STA_ABS, 0x2007);
        EMIT(rom, INX_);
        emit_branch(rom, BNE_, loop);
    }
}

/* Fills the PPU with noise, and leaves off with rendering and the NMI on. */
static Handmade *noisy_rom(Arena *arena, uint32_t seed, uint8_t control, uint8_t mask) {
    Handmade *rom = handmade_new(arena, seed);
    rom->file.header[6] = seed & 1;
    for (size_t i = 0; i < sizeof rom->file.chr; i++)
        rom->file.chr[i] = next_random(rom, 256);
    for (int i = 0; i < 4096; i++)
        rom->file.prg[NOISE - 0x8000 + i] = next_random(rom, i < 256 && i % 4 == 0 && seed % 3 == 0 ? 64 : 256);
    emit_upload(rom, 0x2000, 16);
    emit_upload(rom, 0x3F00, 1);
    emit_vblank_wait(rom);
    emit_poke(rom, 0x2003, 0);
    emit_poke(rom, 0x4014, NOISE >> 8);
    emit_poke(rom, 0x2005, next_random(rom, 256));
    emit_poke(rom, 0x2005, next_random(rom, 256));
    emit_poke(rom, 0x2000, control | 0x80);
    emit_poke(rom, 0x2001, mask);
    return rom;
}

static Console *draw_in_both(Arena *arena, const Handmade *rom, int ignored_line) {
    Console *console = handmade_console(arena, rom, REGION_NTSC);
    console->draws = true;
    assert_true(console_run_frame(console) && console_run_frame(console));
    assert_int_equal(console->fault_count, 0);
    Nestopia *nestopia = handmade_nestopia(arena, rom, REGION_NTSC);
    for (int i = 0; i < 10; i++)
        nestopia_run_frame(nestopia);
    for (int line = 0; line < SCREEN_HEIGHT; line++)
        if (line != ignored_line)
            assert_memory_equal(console->pixels[line], nestopia->pixels[line], SCREEN_WIDTH);
    nestopia_close(nestopia);
    return console;
}

static void pictures_match_nestopia(void **state) {
    static const uint8_t masks[] = {0x1E, 0x18, 0x0A, 0x14, 0x1F, 0x1C, 0x1A};
    for (int i = 0; i < 64; i++) {
        Handmade *rom = noisy_rom(*state, i, (i / 2 & 7) << 3 | i / 16, masks[i % COUNT_OF(masks)]);
        emit_spin(rom);
        Console *console = draw_in_both(*state, rom, -1);
        if (i % 3 == 0 && (console->ppu.mask & 0x10))
            assert_true(console_crowded_lines(console) > 0);
    }
}

static void sprite_zero_times_a_split(void **state) {
    Handmade *rom = noisy_rom(*state, 1, 0, 0x1E);
    memcpy(&rom->file.prg[NOISE - 0x8000], (uint8_t[]){SPLIT_SPRITE_Y, 0, 0, 40}, 4);
    memset(rom->file.chr, 0xFF, 16);
    emit_spin(rom);
    begin_nmi(rom);
    emit_absolute(rom, BIT_ABS, 0x2002);
    emit_poke(rom, 0x2005, 0);
    emit_poke(rom, 0x2005, 0);
    emit_absolute(rom, BIT_ABS, 0x2002);
    emit_branch(rom, BVS_, rom->pc - 3);
    emit_absolute(rom, BIT_ABS, 0x2002);
    emit_branch(rom, BVC_, rom->pc - 3);
    emit_poke(rom, 0x2005, 77);
    EMIT(rom, RTI_);
    draw_in_both(*state, rom, SPLIT_SPRITE_Y + 1);
}

static void count_instruction(void *context, Console *console) { *(int *)context += console->nmi_depth; }

static void figures_do_not_depend_on_skipping(void **state) {
    Handmade *rom = noisy_rom(*state, 1, 0, 0x1E);
    emit_spin(rom);
    begin_nmi(rom);
    emit_poke(rom, 0x4014, 2);
    EMIT(rom, RTI_);
    Console *skipping = handmade_console(*state, rom, REGION_NTSC), *stepping = NEW(*state, Console);
    assert_true(console_run_frame(skipping));
    int in_nmi = 0;
    *stepping = *skipping;
    stepping->on_instruction = count_instruction;
    stepping->context = &in_nmi;
    for (int i = 0; i < 5; i++) {
        assert_true(console_run_frame(skipping) && console_run_frame(stepping));
        assert_memory_equal(&skipping->figures, &stepping->figures, sizeof(FrameFigures));
        assert_in_range(skipping->figures.busy, 7 + 6 + 6, 7 + 6 + 6 + 9);
        assert_in_range(skipping->figures.vblank_use, 526, 531);
        assert_in_range(skipping->figures.cycles, 29780, 29781);
    }
    assert_int_equal(in_nmi, 5 * 3);
    console_run_cycles(skipping, 1000);
    console_force_nmi(skipping);
    console_run_cycles(skipping, 1);
    assert_int_equal(skipping->frame, 7);
    assert_int_equal(skipping->nmi_depth, 1);
}

static void pads_shift_out_from_a(void **state) {
    Handmade *rom = handmade_new(*state, 0);
    emit_poke(rom, 0x4016, 1);
    emit_poke(rom, 0x4016, 0);
    for (int i = 0; i < 18; i++) {
        emit_absolute(rom, LDA_ABS, 0x4016 + i / 9);
        emit_absolute(rom, STA_ABS, i);
    }
    emit_spin(rom);
    Console *console = handmade_console(*state, rom, REGION_NTSC);
    console->pads[0] = PAD_A | PAD_LEFT;
    console->pads[1] = PAD_START;
    assert_false(console_run_frame(console));
    assert_memory_equal(console->ram, "A@@@@@A@A@@@A@@@@A", 18);
    assert_non_null(strstr(console->fault.what, "no picture"));
}

static void broken_rules_are_faults(void **state) {
    static const struct {
        uint8_t code[5];
        const char *fault;
    } cases[] = {
        {{STA_ABS, 0x07, 0x20}, "$2007"},
        {{STA_ABS, 0x06, 0x20}, "$2006"},
        {{STA_ABS, 0x05, 0x20}, "$2005"},
        {{STA_ABS, 0x03, 0x20}, "$2003"},
        {{STA_ABS, 0x14, 0x40}, "$4014"},
        {{STA_ABS, 0x00, 0x90}, "ROM"},
        {{INC_ABS, 0x00, 0x20}, "read-modify-write"},
        {{LDA_IMM, 0, STA_ABS, 0x01, 0x20}, "switched"},
        {{LDA_IMM, 0xC0, STA_ABS, 0x00, 0x20}, "bit 6"},
        {{LDX_IMM, 0, TXS_, PHA_}, "stack"},
        {{0x6C, 0xFF, 0x02}, "JMP"},
        {{0x02}, "halts"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Handmade *rom = noisy_rom(*state, 1, 0, 0x0A);
        for (int delay = 0; delay < 2; delay++)
            EMIT(rom, INX_, BNE_, -3);
        int start = rom->pc;
        emit_bytes(rom, cases[i].code, sizeof cases[i].code);
        Console *console = handmade_console(*state, rom, REGION_NTSC);
        console_run_cycles(console, 8 * region_frame_cycles(REGION_NTSC));
        assert_non_null(strstr(console->fault.what, cases[i].fault));
        assert_in_range(console->fault.pc, start, start + 3);
    }
}

static void sprites_decay_while_rendering_is_off(void **state) {
    Handmade *rom = handmade_new(*state, 0);
    emit_poke(rom, 0x2001, 0x1E);
    emit_spin(rom);
    Console *console = handmade_console(*state, rom, REGION_NTSC);
    console_run_cycles(console, 100000);
    assert_non_null(strstr(console->fault.what, "decayed"));
}

static void only_whole_nrom_images_load(void **state) {
    Handmade *rom = handmade_new(*state, 0);
    assert_null(console_new(*state, (const uint8_t *)&rom->file, sizeof rom->file - 1, REGION_NTSC, 0));
    rom->file.header[6] = 0x10;
    assert_null(handmade_console(*state, rom, REGION_NTSC));
}

int main(void) {
    Arena arena = {0};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(pictures_match_nestopia, &arena),
        cmocka_unit_test_prestate(sprite_zero_times_a_split, &arena),
        cmocka_unit_test_prestate(figures_do_not_depend_on_skipping, &arena),
        cmocka_unit_test_prestate(pads_shift_out_from_a, &arena),
        cmocka_unit_test_prestate(broken_rules_are_faults, &arena),
        cmocka_unit_test_prestate(sprites_decay_while_rendering_is_off, &arena),
        cmocka_unit_test_prestate(only_whole_nrom_images_load, &arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
