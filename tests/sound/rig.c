#include "rig.h"

#include <stdio.h>
#include <string.h>

#include "support/testing.h"

const char *write_scratch_file(Arena *arena, const char *folder, const char *name, const char *text) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

Build *build_source(Arena *arena, const char *path, const char *text, const char *level) {
    Diagnostics *diag = NEW(arena, Diagnostics);
    diag->arena = arena;
    CompileOptions *options = NEW(arena, CompileOptions);
    if (level)
        setting_add(arena, &options->flags, SETTING_OPTIMIZE, (SettingValue){.text = level});
    Build *build = compile(arena, diag, source_new(arena, path, text, (int)strlen(text)), options);
    FOR_EACH (Diagnostic, error, diag->list)
        if (!error.is_warning)
            print_error("%s:%d: %s\n", error.span.source ? error.span.source->path : path,
                        error.span.source ? span_line(error.span) : 0, error.message);
    assert_non_null(build);
    return build;
}

Build *build_jukebox(Arena *arena, Jukebox jukebox) {
    const char *folder = scratch_folder(arena);
    Text constants = {0}, calls = {0};
    text_format(arena, &constants, "ToneFrames = %d; StallFrames = %d;\n", TONE_FRAMES, STALL_FRAMES);
    text_format(arena, &calls,
                "%d: begin Count := nes.frame_count; repeat Sink := 0 until byte(nes.frame_count - lo(Count)) = "
                "StallFrames end;\n",
                CALL_STALL);
    if (jukebox.songs) {
        write_scratch_file(arena, folder, "songs.txt", jukebox.songs);
        text_format(arena, &constants, "Songs = nes.music('songs.txt');\n");
        text_format(arena, &calls, "%d: nes.play_music(Songs[nes.controller(2)]);\n", CALL_PLAY);
        text_format(arena, &calls, "%d: nes.stop_music;\n%d: nes.pause_music;\n%d: nes.resume_music;\n", CALL_STOP,
                    CALL_PAUSE, CALL_RESUME);
    }
    if (jukebox.effects) {
        write_scratch_file(arena, folder, "effects.txt", jukebox.effects);
        text_format(arena, &constants, "Effects = nes.effects('effects.txt');\n");
        text_format(arena, &calls, "%d: nes.play_sfx(Effects[nes.controller(2)]);\n", CALL_EFFECT);
    }
    if (jukebox.screen) {
        write_scratch_file(arena, folder, "screen.nam", arena_format(arena, "%01024d", 7));
        text_format(arena, &constants, "Screen = nes.screen('screen.nam');\n");
        text_format(arena, &calls, "%d: nes.load_screen(Screen);\n", CALL_LOAD_SCREEN);
    }
    if (jukebox.tones) {
        text_format(arena, &calls, "%d: nes.beep(nes.controller(2), ToneFrames);\n", CALL_BEEP);
        text_format(arena, &calls, "%d: nes.noise(nes.controller(2), ToneFrames);\n", CALL_NOISE);
    }
    const char *text = arena_format(arena,
                                    "program Jukebox;\nconst %svar Count: word; Sink: byte absolute $5000;\n"
                                    "begin\nnes.set_background_color($0F);\nnes.run;\nwhile true do\nbegin\n"
                                    "nes.wait_frame;\ncase nes.controller(1) of\n%send;\nend;\nend.\n",
                                    constants.items, calls.items);
    return build_source(arena, write_scratch_file(arena, folder, "jukebox.nsp", text), text, jukebox.level);
}

static void watch_write(void *context, Console *console, uint16_t address, uint8_t value) {
    Apu *apu = context;
    int number = address - 0x4000;
    if (number < 0 || number >= COUNT_OF(apu->registers))
        return;
    if (number < 16 && number % 4 == 3) {
        apu->needless_restarts += number < 8 && console->frame >= 0 && apu->registers[number] == value;
        apu->loaded[number / 4] = apu->registers[0x15] >> number / 4 & 1;
    }
    /* The hardware's own envelopes and counters stay off, even in silence. */
    if (number < 16 && number % 4 == 0)
        assert_true(number == 8 ? value & 0x80 : (value & 0x30) == 0x30);
    if (number == 0x15) {
        apu->sample_started = value & 0x10 && (apu->sample_started || !(apu->registers[0x15] & 0x10));
        for (int channel = 0; channel < CHANNEL_DPCM; channel++)
            apu->loaded[channel] &= value >> channel & 1;
    }
    apu->registers[number] = value;
}

Apu *apu_new(Arena *arena, const Build *build, Region region) {
    Apu *apu = NEW(arena, Apu);
    apu->console = console_new(arena, build->rom.items, build->rom.count, region, 7);
    assert_non_null(apu->console);
    apu->console->on_write = watch_write;
    apu->console->context = apu;
    apu_run_frame(apu, CALL_NONE, 0);
    apu_run_frame(apu, CALL_NONE, 0);
    return apu;
}

void apu_run_frame(Apu *apu, Call call, int argument) {
    apu->console->pads[0] = call;
    apu->console->pads[1] = argument;
    apu->sample_started = false;
    assert_true(console_run_frame(apu->console));
    if (apu->console->fault_count)
        fail_msg("%s", apu->console->fault.what);
}

Tone apu_tone(const Apu *apu, int channel) {
    const uint8_t *at = &apu->registers[4 * channel];
    int period = (at[3] & 7) << 8 | at[2];
    if (!apu->loaded[channel] || !(at[0] & (channel == CHANNEL_TRIANGLE ? 0x7F : 15)))
        return (Tone){0};
    assert_true(channel >= CHANNEL_TRIANGLE || at[1] == 0x08);
    return channel == CHANNEL_TRIANGLE ? (Tone){1, 0, period}
           : channel == CHANNEL_NOISE  ? (Tone){at[0] & 15, at[2] >> 7, at[2] & 15}
                                       : (Tone){at[0] & 15, at[0] >> 6, period};
}

bool same_tone(Tone a, Tone b) { return a.volume == b.volume && a.duty == b.duty && a.period == b.period; }

bool started_sample_is(const Apu *apu, const SampleKey *key) {
    if (!key || !apu->sample_started)
        return !key && !apu->sample_started;
    int length = 16 * apu->registers[0x13] + 1, address = 0xC000 + 64 * apu->registers[0x12];
    for (int i = 0; i < MIN(length, key->sample->count); i++)
        if (console_peek(apu->console, address + i) != key->sample->items[i])
            return false;
    return apu->registers[0x10] == (key->pitch | key->loops << 6) && apu->registers[0x13] == key->sample->count / 16;
}

const char *find_difference(Arena *arena, const Apu *apu, const Model *model) {
    for (int channel = 0; channel < CHANNEL_DPCM; channel++) {
        Tone is = apu_tone(apu, channel), want = model->tones[channel];
        if (!same_tone(is, want))
            return arena_format(arena,
                                "before order %02X, row %02X, channel %d has volume %d, duty %d and period %d, not "
                                "%d, %d and %d",
                                model->order, model->row, channel, is.volume, is.duty, is.period, want.volume,
                                want.duty, want.period);
    }
    if (!started_sample_is(apu, model->started) || (apu->registers[0x15] >> 4 & 1) != model->sample_is_on ||
        apu->registers[0x11] != model->sample_level)
        return arena_format(arena, "before order %02X, row %02X, the DPCM channel differs", model->order, model->row);
    return NULL;
}
