/* sound_figures MODULE TRACK: plays a track once round and back into its loop, checks each frame against the model,
 * and prints what it costs beyond the same program with no sound. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "rig.h"

enum { FRAMES_AFTER_LOOP = 60 };

static Build *build_player(Arena *arena, const char *module, const char *call) {
    const char *text = arena_format(arena,
                                    "program Figures;\nconst Songs = nes.music('%s');\nvar Sink: byte;\nbegin\n"
                                    "nes.set_background_color($0F);\nnes.run;\nwhile true do\nbegin\nnes.wait_frame;\n"
                                    "if nes.controller(1) = %d then begin %s end;\nend;\nend.\n",
                                    path_base_name(module), CALL_PLAY, call);
    return build_source(arena, path_beside(arena, module, "figures.nsp"), text, NULL);
}

/* All the tables but those of note periods, which belong to the player. */
static int song_bytes(const Image *image) {
    int bytes = 0;
    FOR_EACH (const Symbol *, symbol, image->symbols)
        if (symbol->kind == SYMBOL_DATA && symbol->address != NO_ADDRESS && !symbol->is_alias && symbol->name &&
            strncmp(symbol->name, "Sound", 5) == 0 && !strstr(symbol->name, "Periods"))
            bytes += symbol->size;
    return bytes;
}

static int measure(Arena *arena, const char *module, int track) {
    Build *silent = build_player(arena, module, "Sink := nes.controller(2)");
    Build *build = build_player(arena, module, "nes.play_music(Songs[nes.controller(2)])");
    if (track < 0 || track >= build->program->assets->soundtrack->songs.count) {
        fprintf(stderr, "%s has no track %d\n", module, track);
        return 1;
    }
    Apu *idle = apu_new(arena, silent, REGION_NTSC), *apu = apu_new(arena, build, REGION_NTSC);
    Model *model = model_new(arena, build->program->assets->soundtrack->songs.items[track], REGION_NTSC, false);
    apu_run_frame(apu, CALL_PLAY, track);
    int frames = 0, total = 0, worst = 0;
    for (int left = FRAMES_AFTER_LOOP; left && !model->halted; left -= model->loops > 0, frames++) {
        apu_run_frame(apu, CALL_NONE, 0);
        apu_run_frame(idle, CALL_NONE, 0);
        model_tick(model);
        const char *difference = find_difference(arena, apu, model);
        if (difference) {
            fprintf(stderr, "frame %d: %s\n", frames, difference);
            return 1;
        }
        int cycles = apu->console->figures.busy - idle->console->figures.busy;
        total += cycles;
        worst = MAX(worst, cycles);
    }
    const Image *with = build->cartridge.image, *without = silent->cartridge.image;
    printf("frames=%d mean=%d worst=%d data=%d rom=%d ram=%d\n", frames, (total + frames - 1) / MAX(frames, 1), worst,
           song_bytes(with), with->rom_used - without->rom_used, with->ram_used - without->ram_used);
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: sound_figures MODULE TRACK\n", stderr);
        return 2;
    }
    Arena arena = {0};
    int status = measure(&arena, argv[1], (int)strtol(argv[2], NULL, 10));
    arena_free(&arena);
    return status;
}
