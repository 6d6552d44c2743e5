/* console_trace ROM [PADS]: prints each frame's visible sprites when they change, then the run's figures from frame 2
 * on, for comparing the console with another emulator. */
#include <string.h>

#include "base/file.h"
#include "cli/files.h"
#include "cli/report.h"
#include "cli/script.h"

enum { SKIPPED_FRAMES = 2 };

typedef struct {
    Text sprites;
    int frames, busy_max, vblank_max, lag;
    double busy_sum;
} Tally;

static void note_frame(Arena *arena, Tally *tally, const Console *console) {
    Text sprites = {0};
    text_format(arena, &sprites, "sprites");
    for (const uint8_t *sprite = console->ppu.oam; sprite < console->ppu.oam + 256; sprite += 4)
        if (sprite[0] < SCREEN_HEIGHT - 1)
            text_format(arena, &sprites, " %02X,%02X,%02X,%02X", sprite[3], sprite[0], sprite[1], sprite[2] & 0xE3);
    if (console_is_rendering(console) && (!tally->sprites.count || strcmp(sprites.items, tally->sprites.items) != 0)) {
        printf("%d %s\n", console->frame - 1, sprites.items);
        tally->sprites = sprites;
    }
    if (console->frame <= SKIPPED_FRAMES)
        return;
    tally->frames++;
    tally->busy_sum += console->figures.busy;
    tally->busy_max = MAX(tally->busy_max, console->figures.busy);
    tally->vblank_max = MAX(tally->vblank_max, console->figures.vblank_use);
    tally->lag += !console->figures.idle;
}

static bool trace(Arena *arena, Diagnostics *diag, const char *rom_path, const char *pads_path) {
    Bytes rom;
    if (read_file(arena, rom_path, 1 << 20, &rom) != 0)
        return false;
    Console *console = console_new(arena, rom.items, (size_t)rom.count, REGION_NTSC, 0);
    const Source *source = pads_path ? read_source(arena, diag, pads_path) : source_new(arena, "", "60 00", 5);
    const Script *script = source ? parse_pads(arena, diag, source) : NULL;
    if (!console || !script)
        return false;
    Tally tally = {0};
    FOR_EACH (Step, step, script->steps) {
        memcpy(console->pads, step.pads, sizeof step.pads);
        for (int i = 0; i < step.frames && console_run_frame(console); i++)
            note_frame(arena, &tally, console);
    }
    printf("frames=%d busy_mean=%.1f busy_max=%d vblank_max=%d lag=%d stack=%d faults=%d\n", tally.frames,
           tally.busy_sum / MAX(1, tally.frames), tally.busy_max, tally.vblank_max, tally.lag, console->stack_use,
           console->fault_count);
    return true;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    bool ok = argc > 1 && trace(&arena, &diag, argv[1], argv[2]);
    print_diagnostics(&diag, stderr);
    arena_free(&arena);
    return !ok;
}
