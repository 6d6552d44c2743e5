/* The player's APU writes, frame by frame, against the model. An argument is a number of extra random modules. */
#include <string.h>

#include "random_module.h"
#include "rig.h"
#include "support/testing.h"

#define EMPTY " : ... .. . ..."
#define PULSE(row, cell) "ROW " row " : " cell EMPTY EMPTY EMPTY EMPTY "\n"
#define TRACK(rows, speed) "TRACK " rows " " speed " 150 \"\"\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n"
#define PLAIN "INST2A03 0 -1 -1 -1 -1 -1 \"\"\n"

static const Track *song(const Build *build, int number) {
    return build->program->assets->soundtrack->songs.items[number];
}

static void follow(Arena *arena, Apu *apu, Model *model, int frames, const char *what) {
    for (int frame = 0; frame < frames; frame++) {
        apu_run_frame(apu, CALL_NONE, 0);
        model_tick(model);
        const char *difference = find_difference(arena, apu, model);
        if (difference)
            fail_msg("%s, frame %d: %s", what, frame, difference);
    }
    assert_int_equal(apu->needless_restarts, 0);
}

static Model *start_song(Arena *arena, Apu *apu, const Build *build, int number) {
    apu_run_frame(apu, CALL_PLAY, number);
    return model_new(arena, song(build, number), apu->console->region, false);
}

static void check_songs(ModuleRecipe recipe, const char *level) {
    Arena arena = {0};
    Build *build = build_jukebox(&arena, (Jukebox){.songs = random_module(&arena, recipe), .level = level});
    Apu *apu = apu_new(&arena, build, REGION_NTSC);
    for (int number = 0; number < recipe.tracks; number++)
        follow(&arena, apu, start_song(&arena, apu, build, number), strchr(recipe.features, 'x') ? 80 : 1000,
               arena_format(&arena, "features %s, seed %u, track %d", recipe.features, recipe.seed, number));
    arena_free(&arena);
}

/* Values worked out from the tracker's manual, so that the model is not the only witness. */
static void plays_known_values(void **state) {
    (void)state;
    static const char module[] = "MACRO 0 0 -1 1 0 : 15 10 4 0\nINST2A03 1 0 -1 -1 -1 -1 \"\"\n" PLAIN TRACK("8", "3")
        PULSE("00", "A-3 00 . 047") PULSE("01", "A-3 .. 8 102") PULSE("02", "A-3 01 F 100 V02")
            PULSE("03", "=== .. . P7E") PULSE("04", "A-2 00 . G01 P80 S01") PULSE("05", "A-3 .. 2 QF2 A04")
                PULSE("06", "... .. . C00");
    static const Tone expected[] = {{15, 0, 253}, {15, 0, 201}, {15, 0, 169}, {8, 0, 251},  {8, 0, 249},
                                    {8, 0, 247},  {15, 2, 253}, {10, 2, 253}, {10, 2, 253}, {10, 2, 255},
                                    {4, 2, 255},  {0, 0, 0},    {0, 0, 0},    {15, 2, 507}, {0, 0, 0},
                                    {1, 2, 225},  {1, 2, 225},  {1, 2, 225},  {0, 0, 0},    {0, 0, 0}};
    Arena arena = {0};
    Apu *apu = apu_new(&arena, build_jukebox(&arena, (Jukebox){.songs = module}), REGION_NTSC);
    apu_run_frame(apu, CALL_PLAY, 0);
    apu_run_frame(apu, CALL_NONE, 0);
    for (int frame = 0; frame < COUNT_OF(expected); frame++) {
        apu_run_frame(apu, CALL_NONE, 0);
        Tone tone = apu_tone(apu, CHANNEL_PULSE_1);
        if (!same_tone(tone, expected[frame]))
            fail_msg("frame %d has volume %d, duty %d and period %d", frame, tone.volume, tone.duty, tone.period);
    }
    arena_free(&arena);
}

/* Each makes a different player. */
static void plays_each_feature_alone(void **state) {
    (void)state;
    static const char *const features[] = {"",   "v", "a", "p",    "h",  "d",  "apm", "vr", "c",
                                           "vi", "s", "t", "vapl", "0",  "12", "3",   "4",  "A",
                                           "BD", "F", "G", "P",    "QR", "S",  "V",   "x",  "xn"};
    for (int i = 0; i < COUNT_OF(features); i++)
        check_songs((ModuleRecipe){i, 2, features[i]}, NULL);
}

static void plays_every_feature_together(void **state) {
    (void)state;
    check_songs((ModuleRecipe){1, 8, EVERY_FEATURE}, "2");
    check_songs((ModuleRecipe){2, 8, EVERY_FEATURE "l"}, "s");
    check_songs((ModuleRecipe){3, 8, EVERY_FEATURE "n"}, "0");
}

static bool uses_channel(const Track *track, int channel) {
    int rows = track->row_count - !track->file->halts_after_row;
    for (int row = 0; row < rows; row++)
        if (track_cell(track, 0, row, channel)->note >= 0)
            return true;
    return false;
}

static void check_effects(uint32_t seed, const char *song_features, const char *effect_features) {
    enum { EFFECTS = 12 };
    Arena arena = {0};
    Build *build = build_jukebox(
        &arena, (Jukebox){.songs = random_module(&arena, (ModuleRecipe){seed, 1, song_features}),
                          .effects = random_module(&arena, (ModuleRecipe){~seed, EFFECTS, effect_features})});
    Apu *apu = apu_new(&arena, build, REGION_NTSC);
    Model *music = start_song(&arena, apu, build, 0), *owners[CHANNEL_COUNT] = {0};
    for (int frame = 0; frame < 1200; frame++) {
        /* Some effects overlap, and some end in peace. */
        int effect = frame % 100 == 5 || frame % 100 == 12 ? (frame / 100 + frame % 100) % EFFECTS : -1;
        apu_run_frame(apu, effect >= 0 ? CALL_EFFECT : CALL_NONE, MAX(effect, 0));
        model_tick(music);
        for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
            if (owners[channel])
                model_tick(owners[channel]);
            const Model *heard = owners[channel] && !owners[channel]->halted ? owners[channel] : music;
            if (channel == CHANNEL_DPCM ? !started_sample_is(apu, heard->started)
                                        : !same_tone(apu_tone(apu, channel), heard->tones[channel]))
                fail_msg("seed %u, frame %d: channel %d does not play the %s", seed, frame, channel,
                         heard == music ? "music" : "effect");
            const Track *track = effect >= 0 ? build->program->assets->soundtrack->effects.items[effect] : NULL;
            if (track && uses_channel(track, channel))
                owners[channel] = model_new(&arena, track, REGION_NTSC, true);
        }
    }
    assert_int_equal(apu->needless_restarts, 0);
    arena_free(&arena);
}

static void effects_borrow_channels_and_give_them_back(void **state) {
    (void)state;
    check_effects(1, "v", "vx");
    check_effects(2, EVERY_FEATURE, EVERY_FEATURE "x");
    check_effects(3, "vds", "vpGtFxn");
}

static int count_frames(Apu *apu, int channel, Tone tone) {
    int frames = 0;
    for (apu_run_frame(apu, CALL_NONE, 0); same_tone(apu_tone(apu, channel), tone) && frames < 1000; frames++)
        apu_run_frame(apu, CALL_NONE, 0);
    return frames;
}

static void an_effect_with_no_halt_plays_once(void **state) {
    (void)state;
    static const char effects[] =
        PLAIN "MACRO 0 0 -1 -1 0 : 15 15 15 0\nINST2A03 1 0 -1 -1 -1 -1 \"\"\n" TRACK("4", "6")
            PULSE("00", "A-3 00 . ...") TRACK("64", "6") PULSE("00", "A-3 00 . ...") PULSE("02", "--- .. . ...")
                TRACK("64", "6") PULSE("00", "A-3 01 . ...");
    static const int lengths[] = {24, 12, 3};
    Arena arena = {0};
    Jukebox jukebox = {.songs = PLAIN TRACK("64", "6") PULSE("00", "A-2 00 . ..."), .effects = effects};
    Apu *apu = apu_new(&arena, build_jukebox(&arena, jukebox), REGION_NTSC);
    apu_run_frame(apu, CALL_PLAY, 0);
    for (int effect = 0; effect < COUNT_OF(lengths); effect++) {
        apu_run_frame(apu, CALL_EFFECT, effect);
        assert_int_equal(count_frames(apu, CHANNEL_PULSE_1, (Tone){15, 0, 253}), lengths[effect]);
        apu_run_frame(apu, CALL_NONE, 0);
        assert_true(same_tone(apu_tone(apu, CHANNEL_PULSE_1), (Tone){15, 0, 507}));
    }
    arena_free(&arena);
}

static void expect_silence(Apu *apu, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        apu_run_frame(apu, CALL_NONE, 0);
        for (int channel = 0; channel < CHANNEL_DPCM; channel++)
            assert_int_equal(apu_tone(apu, channel).volume, 0);
    }
}

static void call_while_playing(Apu *apu, Model *model, Call call) {
    apu_run_frame(apu, call, 0);
    model_tick(model);
}

static void pauses_stops_and_keeps_time(void **state) {
    (void)state;
    Arena arena = {0};
    Build *build =
        build_jukebox(&arena, (Jukebox){.songs = random_module(&arena, (ModuleRecipe){5, 1, "vadt4"}), .screen = true});
    Apu *apu = apu_new(&arena, build, REGION_NTSC);
    expect_silence(apu, 5);
    Model *model = start_song(&arena, apu, build, 0);
    follow(&arena, apu, model, 50, "at first");
    call_while_playing(apu, model, CALL_STALL);
    follow(&arena, apu, model, STALL_FRAMES - 2, "in a slow update");
    assert_int_equal(apu->console->figures.idle, 0);
    follow(&arena, apu, model, 50, "after a slow update");
    call_while_playing(apu, model, CALL_LOAD_SCREEN);
    follow(&arena, apu, model, 50, "through a screen load");
    assert_int_equal(console_peek_ppu(apu->console, 0x2000), '0');

    call_while_playing(apu, model, CALL_PAUSE);
    expect_silence(apu, 30);
    apu_run_frame(apu, CALL_RESUME, 0);
    follow(&arena, apu, model, 50, "after a pause");

    apu_run_frame(apu, CALL_STOP, 0);
    apu_run_frame(apu, CALL_RESUME, 0);
    expect_silence(apu, 30);
    apu_run_frame(apu, CALL_PAUSE, 0);
    follow(&arena, apu, start_song(&arena, apu, build, 0), 50, "when played again");
    arena_free(&arena);
}

static void beeps_and_makes_noise(void **state) {
    (void)state;
    Arena arena = {0};
    const char *drone = PLAIN TRACK("256", "6") "ROW 00" EMPTY " : A-2 00 . ..." EMPTY " : 2-# 00 . ..." EMPTY "\n";
    for (int has_music = 0; has_music <= 1; has_music++) {
        Build *build = build_jukebox(&arena, (Jukebox){.songs = has_music ? drone : NULL, .tones = true});
        Apu *apu = apu_new(&arena, build, REGION_NTSC);
        apu_run_frame(apu, CALL_PLAY, 0);
        /* MIDI note and period; the APU goes no lower than note 33. */
        static const int notes[][2] = {{69, 253}, {60, 427}, {33, 2033}, {0, 2047}, {127, 8}, {255, 8}};
        for (int i = 0; i < COUNT_OF(notes); i++) {
            apu_run_frame(apu, CALL_BEEP, notes[i][0]);
            assert_int_equal(count_frames(apu, CHANNEL_PULSE_2, (Tone){10, 2, notes[i][1]}), TONE_FRAMES);
            assert_int_equal(apu_tone(apu, CHANNEL_PULSE_2).period, has_music ? 507 : 0);
        }
        apu_run_frame(apu, CALL_NOISE, 12);
        assert_int_equal(count_frames(apu, CHANNEL_NOISE, (Tone){10, 0, 3}), TONE_FRAMES);
        assert_int_equal(apu_tone(apu, CHANNEL_NOISE).period, has_music ? 13 : 0);
    }
    arena_free(&arena);
}

/* Each frame shows the tick that is due by the clock on the wall, or the one before it. */
static void check_pace(Arena *arena, const Build *build, Region region) {
    int rate = song(build, 0)->file->ticks_per_second, frame_rate = region == REGION_NTSC ? 60 : 50;
    Apu *apu = apu_new(arena, build, region);
    Model *model = start_song(arena, apu, build, 0);
    for (int frame = 1, ticks = 0; frame <= 600; frame++) {
        apu_run_frame(apu, CALL_NONE, 0);
        int due = frame * rate / frame_rate;
        for (; ticks < due - 1; ticks++)
            model_tick(model);
        if (ticks < due && find_difference(arena, apu, model)) {
            model_tick(model);
            ticks++;
        }
        const char *difference = find_difference(arena, apu, model);
        if (difference)
            fail_msg("%d Hz in region %d, frame %d: %s", rate, region, frame, difference);
    }
}

static void keeps_pitch_and_tempo_in_every_region(void **state) {
    (void)state;
    static const char *const settings[] = {"", "MACHINE 1\n", "FRAMERATE 180\n"};
    Arena arena = {0};
    for (int i = 0; i < COUNT_OF(settings); i++) {
        const char *module = random_module(&arena, (ModuleRecipe){i, 1, "vadt3F"});
        Build *build = build_jukebox(&arena, (Jukebox){.songs = arena_format(&arena, "%s%s", settings[i], module)});
        for (Region region = REGION_NTSC; region <= REGION_DENDY; region++)
            check_pace(&arena, build, region);
    }
    arena_free(&arena);
}

static void silent_programs_pay_nothing(void **state) {
    (void)state;
    Arena arena = {0};
    const Image *image = build_jukebox(&arena, (Jukebox){0})->cartridge.image;
    FOR_EACH (const Symbol *, symbol, image->symbols)
        if (symbol->name && symbol->address != NO_ADDRESS && symbol->kind != SYMBOL_PORT)
            assert_null(strstr(symbol->name, "Sound"));
    arena_free(&arena);
}

static void refuses_more_samples_than_fit(void **state) {
    (void)state;
    Arena arena = {0};
    Text module = {0}, rows = {0};
    text_format(&arena, &module, PLAIN);
    for (int sample = 0; sample < 4; sample++) {
        text_format(&arena, &module, "DPCMDEF %d 4081 \"\"\nDPCM :", sample);
        for (int i = 0; i < 4081; i++)
            text_format(&arena, &module, " %02X", sample);
        text_format(&arena, &module, "\nKEYDPCM 0 %d 0 %d 15 0 0 -1\n", sample, sample);
        text_format(&arena, &rows, "ROW %02X" EMPTY EMPTY EMPTY EMPTY " : C-%d 00 . ...\n", sample, sample);
    }
    text_format(&arena, &module, TRACK("4", "6") "%s", rows.items);
    const char *folder = scratch_folder(&arena);
    write_scratch_file(&arena, folder, "songs.txt", module.items);
    static const char text[] = "program Loud;\nconst Songs = nes.music('songs.txt');\n"
                               "begin nes.play_music(Songs[0]); nes.run; end.";
    Diagnostics diag = {.arena = &arena};
    Source *source = source_new(&arena, write_scratch_file(&arena, folder, "loud.nsp", text), text, sizeof text - 1);
    assert_null(compile(&arena, &diag, source, &(CompileOptions){0}));
    assert_int_equal(diag.error_count, 1);
    assert_int_equal(LAST(diag.list).code, E_MUSIC_SIZE);
    assert_int_equal(span_line(LAST(diag.list).span), 2);
    arena_free(&arena);
}

static void plays_more_random_modules(void **state) {
    for (int seed = 100; seed < 100 + *(int *)*state; seed++) {
        char features[sizeof EVERY_FEATURE + 2] = "";
        uint32_t chosen = seed % 3 ? seed * 2654435761U : ~0U;
        for (int i = 0, count = 0; EVERY_FEATURE[i]; i++)
            if (chosen >> (i + 6) & 1)
                features[count++] = EVERY_FEATURE[i];
        check_songs((ModuleRecipe){seed, 6, features}, seed % 4 ? "2" : "s");
        features[strlen(features)] = 'x';
        check_effects(seed, "vds", features);
    }
}

int main(int argc, char **argv) {
    int extra_modules = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plays_known_values),
        cmocka_unit_test(plays_each_feature_alone),
        cmocka_unit_test(plays_every_feature_together),
        cmocka_unit_test(effects_borrow_channels_and_give_them_back),
        cmocka_unit_test(an_effect_with_no_halt_plays_once),
        cmocka_unit_test(pauses_stops_and_keeps_time),
        cmocka_unit_test(beeps_and_makes_noise),
        cmocka_unit_test(keeps_pitch_and_tempo_in_every_region),
        cmocka_unit_test(silent_programs_pay_nothing),
        cmocka_unit_test(refuses_more_samples_than_fit),
        cmocka_unit_test_prestate(plays_more_random_modules, &extra_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
