/* Pitch and timing in the sound that Nestopia renders, in each region. */
#include <math.h>
#include <string.h>

#include "rig.h"
#include "support/nestopia.h"
#include "support/testing.h"

#define EMPTY " : ... .. . ..."
#define EIGHT(text) text text text text text text text text

/* A note each second: pulse 1, pulse 2, triangle, then a looped sample that is a square wave of 64 bits. */
static const char module[] = "DPCMDEF 0 129 \"\"\nDPCM :" EIGHT(
    " FF FF FF FF 00 00 00 00 FF FF FF FF 00 00 00 00") " AA\n"
                                                        "INST2A03 0 -1 -1 -1 -1 -1 \"\"\nKEYDPCM 0 3 0 0 15 1 0 48\n"
                                                        "TRACK 64 6 150 \"\"\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n"
                                                        "ROW 00 : A-3 00 . V02" EMPTY EMPTY EMPTY EMPTY "\n"
                                                        "ROW 06 : --- .. . ..." EMPTY EMPTY EMPTY EMPTY "\n"
                                                        "ROW 0A" EMPTY " : C-1 00 . V02" EMPTY EMPTY EMPTY "\n"
                                                        "ROW 10" EMPTY " : --- .. . ..." EMPTY EMPTY EMPTY "\n"
                                                        "ROW 14" EMPTY EMPTY " : E-3 00 . ..." EMPTY EMPTY "\n"
                                                        "ROW 1A" EMPTY EMPTY " : --- .. . ..." EMPTY EMPTY "\n"
                                                        "ROW 1E" EMPTY EMPTY EMPTY EMPTY " : C-3 00 . ...\n"
                                                        "ROW 24" EMPTY EMPTY EMPTY EMPTY " : === .. . ...\n";

enum { RATE = NESTOPIA_SAMPLE_RATE, QUIET_SLOPE = 200 };

/* The first sample from `at` on where the wave moves. */
static int find_onset(const Nestopia *nes, int at) {
    while (at + 16 < nes->samples.count && abs(nes->samples.items[at + 16] - nes->samples.items[at]) < QUIET_SLOPE)
        at++;
    return at;
}

/* From the times at which the wave rises through the middle of its range, over 0.4 s. */
static double measure_hertz(const Nestopia *nes, int start) {
    const int16_t *wave = nes->samples.items + start;
    int length = RATE * 2 / 5, low = INT16_MAX, high = INT16_MIN;
    assert_true(start + length < nes->samples.count);
    for (int i = 0; i < length; i++) {
        low = MIN(low, wave[i]);
        high = MAX(high, wave[i]);
    }
    int first = -1, last = 0, cycles = -1;
    bool is_high = true;
    for (int i = 0; i < length; i++) {
        if (!is_high && wave[i] > (low + 2 * high) / 3) {
            first = first < 0 ? i : first;
            last = i;
            cycles++;
        }
        is_high = wave[i] > (is_high ? (2 * low + high) / 3 : (low + 2 * high) / 3);
    }
    assert_true(cycles > 0);
    return (double)cycles * RATE / (last - first);
}

static void expect_pitch(const Nestopia *nes, int onset, double hertz, double cents) {
    double heard = measure_hertz(nes, onset + RATE / 8);
    if (fabs(1200 * log2(heard / hertz)) > cents)
        fail_msg("region %d plays %.2f Hz for %.2f Hz", nes->region, heard, hertz);
}

static void run_frames(Nestopia *nes, Call call, int argument, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        nes->pads[0] = frame ? CALL_NONE : call;
        nes->pads[1] = argument;
        nestopia_run_frame(nes);
    }
}

static void plays_in_tune_and_in_time(void **state) {
    (void)state;
    static const double hertz[] = {440, 65.406, 164.814};
    Arena arena = {0};
    Build *build = build_jukebox(&arena, (Jukebox){.songs = module, .tones = true});
    for (Region region = REGION_NTSC; region <= REGION_DENDY; region++) {
        Nestopia *nes = nestopia_open(&arena, build->rom.items, build->rom.count, region);
        run_frames(nes, CALL_NONE, 0, 40);
        int start = nes->samples.count;
        run_frames(nes, CALL_PLAY, 0, 250);
        start = find_onset(nes, start);
        for (int note = 0; note <= COUNT_OF(hertz); note++) {
            int onset = note ? find_onset(nes, start + note * RATE - RATE / 5) : start;
            assert_in_range(onset - start + RATE / 40, note * RATE, note * RATE + RATE / 20);
            /* A sample's rate is the hardware's: 33.1 kHz, within 1% everywhere. Its loop has one odd byte. */
            if (note == COUNT_OF(hertz))
                expect_pitch(nes, onset, 33144 / 64.5, 30);
            else
                expect_pitch(nes, onset, hertz[note], 5);
        }
        run_frames(nes, CALL_STOP, 0, 30);
        start = nes->samples.count;
        run_frames(nes, CALL_BEEP, 69, TONE_FRAMES - 5);
        run_frames(nes, CALL_BEEP, 69, TONE_FRAMES + 20);
        expect_pitch(nes, find_onset(nes, start), 440, 5);
        nestopia_close(nes);
    }
    arena_free(&arena);
}

/* Nestopia drops a pad bit when a sample's fetch lands on the read, as an NTSC console does. */
static void samples_press_no_buttons(void **state) {
    (void)state;
    static const char text[] = "program Pads;\nconst Songs = nes.music('songs.txt');\nvar Mistakes: byte = 0;\n"
                               "begin nes.play_music(Songs[0]); nes.run; while true do begin nes.wait_frame;\n"
                               "if nes.controller(1) <> 0 then Mistakes := 1; end; end.";
    Arena arena = {0};
    const char *folder = scratch_folder(&arena);
    write_scratch_file(&arena, folder, "songs.txt",
                       "DPCMDEF 0 1 \"\"\nDPCM : AA\nINST2A03 0 -1 -1 -1 -1 -1 \"\"\nKEYDPCM 0 3 0 0 15 1 0 -1\n"
                       "TRACK 1 7 150 \"\"\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n"
                       "ROW 00" EMPTY EMPTY EMPTY EMPTY " : C-3 00 . ...\n");
    Build *build = build_source(&arena, write_scratch_file(&arena, folder, "pads.nsp", text), text, NULL);
    int mistakes = NO_ADDRESS;
    FOR_EACH (const Symbol *, symbol, build->cartridge.image->symbols)
        if (symbol->name && strcmp(symbol->name, "Mistakes") == 0)
            mistakes = symbol->address;
    assert_int_not_equal(mistakes, NO_ADDRESS);
    Nestopia *nes = nestopia_open(&arena, build->rom.items, build->rom.count, REGION_NTSC);
    run_frames(nes, CALL_NONE, 0, 600);
    assert_int_equal(nes->ram[mistakes], 0);
    nes->pads[0] = PAD_A;
    nestopia_run_frame(nes);
    nestopia_run_frame(nes);
    assert_int_equal(nes->ram[mistakes], 1);
    nestopia_close(nes);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plays_in_tune_and_in_time),
                                       cmocka_unit_test(samples_press_no_buttons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
