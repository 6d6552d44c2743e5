/* `measure ROM PADS` plays any compiler's ROM and prints its mean and worst busy cycles in a frame, a checksum of
 * everything that it showed, how many frames were slow and how many hardware rules it broke. */
#include <stdio.h>

#include <zlib.h>

#include "base/file.h"
#include "cli/script.h"

enum { WARM_UP_FRAMES = 2, MAX_FILE_BYTES = 1 << 20, FIRST_HIDDEN_Y = 0xEF, FLAGS_AT = 6, FOUR_SCREENS = 8 };

static uLong add_picture(uLong sum, const Ppu *ppu) {
    uint8_t scroll[] = {ppu->next_address >> 8, ppu->next_address & 0xFF, ppu->fine_x, ppu->palette[0]};
    sum = crc32(sum, scroll, sizeof scroll);
    for (int color = 1; color < 32; color += 4)
        sum = crc32(sum, ppu->palette + color, 3);
    /* In any order, since that of the draw_ calls is not fixed. */
    uLong sprites = 0;
    for (const uint8_t *sprite = ppu->oam; sprite < ppu->oam + sizeof ppu->oam; sprite += 4) {
        uint8_t shown[] = {sprite[0], sprite[1], sprite[2] & 0xE3, sprite[3]};
        if (sprite[0] < FIRST_HIDDEN_Y)
            sprites += crc32(0, shown, sizeof shown);
    }
    return crc32((sum + sprites) & 0xFFFFFFFF, ppu->nametables, sizeof ppu->nametables);
}

static int measure(Arena *arena, const char *rom_path, const char *pads_path) {
    Bytes rom, pads;
    if (read_file(arena, rom_path, MAX_FILE_BYTES, &rom) || read_file(arena, pads_path, MAX_FILE_BYTES, &pads))
        return 2;
    if (rom.count > FLAGS_AT)
        rom.items[FLAGS_AT] &= ~FOUR_SCREENS; /* oscar64 asks for them, but the benchmarks show one */
    Diagnostics diag = {.arena = arena};
    Script *script = parse_pads(arena, &diag, source_new(arena, pads_path, (const char *)pads.items, pads.count));
    Console *console = console_new(arena, rom.items, (size_t)rom.count, REGION_NTSC, 0);
    if (!script || !console)
        return 2;
    int frames = 0, worst = 0, slow = 0;
    double total = 0;
    uLong pictures = 0;
    FOR_EACH (Step, step, script->steps)
        for (int i = 0; i < step.frames; i++) {
            console->pads[0] = step.pads[0];
            console->pads[1] = step.pads[1];
            if (!console_run_frame(console))
                return 1;
            pictures = add_picture(pictures, &console->ppu);
            if (frames++ >= WARM_UP_FRAMES) {
                slow += console->figures.idle == 0;
                total += console->figures.busy;
                worst = MAX(worst, console->figures.busy);
            }
        }
    printf("%.1f %d %08lx %d %d\n", total / MAX(frames - WARM_UP_FRAMES, 1), worst, pictures, slow,
           console->fault_count);
    return 0;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    int status = argc == 3 ? measure(&arena, argv[1], argv[2]) : 2;
    if (status)
        fputs(status == 1 ? "measure: the ROM stopped\n" : "usage: measure ROM PADS\n", stderr);
    arena_free(&arena);
    return status;
}
