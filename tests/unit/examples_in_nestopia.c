/* Every example shows the same pixels in Nestopia as on the built-in console, in every frame of random play. */
#include <string.h>

#include "base/file.h"
#include "cli/files.h"
#include "cli/report.h"
#include "support/nestopia.h"
#include "support/testing.h"

enum { FRAMES = 150, FRAMES_PER_PRESS = 12 };

/* Start-up polls for VBlank, and can miss one that rises just as it looks; so it lasts a little longer on either. */
static void finish_start_up(Nestopia *nestopia, const Console *console) {
    for (int frame = 0; frame < console->vblank_count + 4; frame++) {
        nestopia_run_frame(nestopia);
        if (memcmp(nestopia->ram, console->ram, PAGE_BYTES) == 0 &&
            memcmp(nestopia->pixels, console->pixels, sizeof console->pixels) == 0)
            return;
    }
}

static void compare_play(Arena *arena, const char *path, Bytes rom) {
    Console *console = console_new(arena, rom.items, (size_t)rom.count, REGION_NTSC, 1);
    Nestopia *nestopia = nestopia_open(arena, rom.items, (size_t)rom.count, REGION_NTSC);
    console->draws = true;
    uint32_t noise = 1;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % FRAMES_PER_PRESS == FRAMES_PER_PRESS - 1) {
            noise = noise * 1664525 + 1013904223;
            /* The core refuses opposite directions, and Start would often pause. */
            int directions = (noise & 1 << 20 ? PAD_UP : PAD_DOWN) | (noise & 1 << 21 ? PAD_LEFT : PAD_RIGHT);
            int buttons = frame < FRAMES_PER_PRESS ? PAD_START : (int)(noise >> 24) & (directions | PAD_A | PAD_B);
            console->pads[0] = nestopia->pads[0] = console->pads[1] = nestopia->pads[1] = buttons;
        }
        assert_true(console_run_frame(console));
        if (frame == 0)
            finish_start_up(nestopia, console);
        else
            nestopia_run_frame(nestopia);
        if (memcmp(console->pixels, nestopia->pixels, sizeof console->pixels) != 0)
            fail_msg("%s differs in frame %d", path, frame);
    }
    if (console->fault_count)
        fail_msg("%s, frame %d: %s", path, console->fault.frame, console->fault.what);
    nestopia_close(nestopia);
}

static void examples_match_pixel_for_pixel(void **state) {
    (void)state;
    Arena arena = {0};
    StringList paths = {0};
    find_files(&arena, PROJECT_DIR "/examples", ".nsp", &paths);
    PUSH(&arena, paths, PROJECT_DIR "/templates/game/main.nsp");
    FOR_EACH (const char *, path, paths) {
        if (strcmp(path_base_name(path), "main.nsp") != 0)
            continue;
        Arena scratch = {0};
        Diagnostics diag = {.arena = &scratch};
        const Build *build = compile(&scratch, &diag, read_source(&scratch, &diag, path), &(CompileOptions){0});
        print_diagnostics(&diag, stderr);
        assert_non_null(build);
        compare_play(&scratch, path, build->rom);
        arena_free(&scratch);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(examples_match_pixel_for_pixel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
