/* The FamiTracker text reader: what each tracker writes, and the errors. */
#include <string.h>

#include "assets/music.h"
#include "support/testing.h"

#define EMPTY " : ... .. . ..."
#define HEAD "INST2A03 0 -1 -1 -1 -1 -1 \"\"\nTRACK 4 6 150 \"Theme\"\nORDER 00 : 02 02 02 02 02\nPATTERN 02\n"
#define TRIANGLE(cell) HEAD "ROW 03" EMPTY EMPTY " : " cell EMPTY EMPTY "\n"

static Tracks read_text(Diagnostics *diag, const char *text) {
    AssetFile file = {
        .arena = diag->arena, .assets = new_assets(diag->arena, diag), .role = ROLE_MUSIC, .path = "songs.txt"};
    file.bytes = (Bytes){.items = arena_copy(diag->arena, text, strlen(text) + 1), .count = (int)strlen(text)};
    Tracks tracks = {0};
    read_music(&file, &tracks);
    return tracks;
}

static void reads_a_dn_famitracker_export(void **state) {
    (void)state;
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    Tracks tracks =
        read_text(&diag, "\xEF\xBB\xBF# Dn-FamiTracker text export 0.5.1.0\r\nTITLE \"a \"\"b\"\" : \xE9\"\r\n"
                         "MACHINE 1\r\nFRAMERATE 0\r\nEXPANSION 0\r\nSPLIT 21\r\nPLAYBACKRATE 0 16666\r\n"
                         "MACRO 1 3 1 2 1 : 5 -7 9  \r\nDPCMDEF 2 3 \"kick\"\r\nDPCM : 01 FF\r\nDPCM : a0\r\n"
                         "GROOVE 0 2 : 6 5\r\n\r\nINST2A03 17 4 3 -1 -1 -1 \"lead\"\r\n"
                         "KEYDPCM 17 3 1 2 15 1 0 64\r\nTRACK 2 3 0 \"Boss fight\"\r\nCOLUMNS : 2 1 1 1 1\r\n"
                         "ORDER 00 : 01 00 00 01 00\r\nPATTERN 01\r\n"
                         "ROW 01\t: C#4 11 A ... Q1F" EMPTY EMPTY " : E-# .. . ..." EMPTY "\r\n"
                         "BOOKMARK 00 00 -1 -1 0 \"here\"\r\nJSON \"{}\"");
    assert_int_equal(diag.error_count, 0);
    assert_int_equal(tracks.count, 1);
    const Track *track = tracks.items[0];
    assert_string_equal(track->name, "Boss fight");
    assert_true(track->file->halts_after_row);
    assert_int_equal(track->file->ticks_per_second, 50);
    assert_int_equal(track->file->first_tempo, 21);

    const Instrument *lead = track->file->instruments[17];
    assert_null(lead->macros[MACRO_VOLUME]);
    const Macro *arpeggio = lead->macros[MACRO_ARPEGGIO];
    assert_true(arpeggio->loop == 1 && arpeggio->release == 2 && arpeggio->mode == ARPEGGIO_FIXED);
    assert_memory_equal(arpeggio->values.items, ((int[]){5, -7, 9}), 3 * sizeof(int));
    const SampleKey *key = lead->keys[37];
    assert_true(key->pitch == 15 && key->loops && key->level == 64 && key->sample->count == 3);
    assert_memory_equal(key->sample->items, "\x01\xFF\xA0", 3);

    const TrackerCell *cell = track_cell(track, 0, 1, CHANNEL_PULSE_1);
    assert_true(cell->note == 49 && cell->instrument == 17 && cell->volume == 10 && cell_effect(cell, 'Q') == 0x1F);
    assert_int_equal(track_cell(track, 0, 1, CHANNEL_NOISE)->note, 14);
    assert_int_equal(track_cell(track, 0, 0, CHANNEL_PULSE_1)->note, NOTE_NONE);
    arena_free(&arena);
}

static void names_the_place_and_cause_of_each_error(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int code, line;
        const char *message;
    } cases[] = {
        {TRIANGLE("C-3 00 . 734"), E_MUSIC_UNSUPPORTED, 5,
         "track 0 (\"Theme\"), pattern 02, row 03, triangle: effect 734"},
        {TRIANGLE("^-1 .. . ..."), E_MUSIC_UNSUPPORTED, 5, "echo"},
        {TRIANGLE("C-3 && . ..."), E_MUSIC_UNSUPPORTED, 5, "held instrument"},
        {"VIBRATO 0\n" TRIANGLE("C-3 00 . 444"), E_MUSIC_UNSUPPORTED, 6, "old style"},
        {"# Dn-FamiTracker\n" TRIANGLE("C-3 00 . S84"), E_MUSIC_UNSUPPORTED, 6, "effect S84"},
        {"MACRO 1 0 -1 -1 3 : 1\nINST2A03 1 -1 0 -1 -1 -1\n" TRIANGLE("C-3 01 . ..."), E_MUSIC_UNSUPPORTED, 7,
         "scheme"},
        {"EXPANSION 1\n" HEAD "ROW 01" EMPTY EMPTY EMPTY EMPTY EMPTY " : C-3 00 . ...\n", E_MUSIC_UNSUPPORTED, 6,
         "track 0 (\"Theme\"), pattern 02, row 01 uses an expansion chip"},
        {"EXPANSION 4\n" HEAD, E_MUSIC_UNSUPPORTED, 1, "expansion chip"},
        {"USEGROOVE : 1\n" HEAD, E_MUSIC_UNSUPPORTED, 1, "grooves"},
        {"TUNING 0 25\n" HEAD, E_MUSIC_UNSUPPORTED, 1, "tuning"},
        {"FRAMERATE 240\n" HEAD, E_MUSIC_UNSUPPORTED, 1, "240 Hz"},
        {TRIANGLE("C-3 05 . ..."), E_MUSIC_FORMAT, 5, "no 2A03 instrument 05"},
        {TRIANGLE("H-3 00 . ..."), E_MUSIC_FORMAT, 5, "found 'H-3'"},
        {HEAD "ROW 00" EMPTY " : C-3 00", E_MUSIC_FORMAT, 5, "the line ends"},
        {"MACRO 0 0 -1 -1 0 : 16\n" HEAD, E_MUSIC_FORMAT, 1, "a volume from 0 to 15"},
        {"DPCMDEF 0 2 \"\"\nDPCM : 00\n" HEAD, E_MUSIC_FORMAT, 1, "should have 2 bytes"},
        {"TRACK 4 6 150 \"\"\n", E_MUSIC_FORMAT, 1, "no ORDER lines"},
        {"ROW 00" EMPTY, E_MUSIC_FORMAT, 1, "before any TRACK"},
        {"Project Version=\"4.1\"\n", E_MUSIC_FORMAT, 1, "'Project' does not start"},
        {"", E_MUSIC_FORMAT, 0, "no tracks"},
        {"FamiTracker Module@\x04", E_MUSIC_FILE, 0, "not its text export"},
    };
    Arena arena = {0};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Diagnostics diag = {.arena = &arena};
        assert_int_equal(read_text(&diag, cases[i].text).count, 0);
        assert_int_equal(diag.list.count, 1);
        Diagnostic error = diag.list.items[0];
        if (error.code != cases[i].code || !strstr(error.message, cases[i].message) || !error.fix ||
            (error.span.source ? span_line(error.span) : 0) != cases[i].line)
            fail_msg("case %d gives E%d: %s", i, error.code, error.message);
    }
    arena_free(&arena);
}

static void ignores_patterns_that_are_never_played(void **state) {
    (void)state;
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    assert_int_equal(read_text(&diag, HEAD "PATTERN 03\nROW 00 : C-3 3F . H12" EMPTY EMPTY EMPTY EMPTY).count, 1);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_dn_famitracker_export),
        cmocka_unit_test(names_the_place_and_cause_of_each_error),
        cmocka_unit_test(ignores_patterns_that_are_never_played),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
