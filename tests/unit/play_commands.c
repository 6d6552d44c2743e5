/* `nespc test`, `screenshot` and `profile`, through the real binary. */
#include <stdio.h>
#include <string.h>

#include "support/shell.h"

static const char game[] =
    "program Game;\n"
    "const StartX = 40;\n"
    "type Mode = (Walking, Resting);\n"
    "  Foe = record Speed: shortint; Health: word; Alive: boolean; end;\n"
    "var X, Y, Pick: byte; State: Mode; Foes: array[1..3] of Foe; Ball: sprite; Spin, Sum: word; Name: string;\n"
    "  Port: byte absolute $2007; Noise: byte absolute $5000;\n"
    "procedure Stall; { <script>&amp; }\n"
    "begin\n"
    "  for Spin := 1 to 3000 do Sum := (Sum xor Spin) + Noise;\n" /* line 9 */
    "end;\n"
    "procedure Update;\n"
    "begin\n"
    "  if nes.controller_down(1, nes.button_right) then inc(X);\n"
    "  if nes.controller_down(2, nes.button_up) then dec(Y);\n"
    "  if nes.controller_pressed(1, nes.button_a) then begin inc(Pick); Foes[Pick].Health := 1000; end;\n" /* line 15 */
    "  if nes.controller_pressed(1, nes.button_b) then Stall;\n"
    "  if nes.controller_pressed(1, nes.button_down) then begin for Spin := 1 to 500 do inc(Sum, Noise); Port := 1; "
    "end;\n"
    "  if nes.controller_pressed(1, nes.button_start) then begin State := Resting; nes.print(3, 4, 'PAUSED'); end;\n"
    "  nes.sprite_set_position(Ball, X, Y);\n"
    "end;\n"
    "begin\n"
    "  nes.set_background_color($21);\n"
    "  nes.set_sprite_palette(0, $21, $16, $16, $16);\n"
    "  X := StartX; Y := 100; Pick := 0; Sum := 0; State := Walking; Foes[2].Speed := -3; Name := 'Ann';\n"
    "  Ball := nes.sprite_create();\n"
    "  nes.sprite_set_tile(Ball, ord('O'));\n"
    "  nes.sprite_show(Ball);\n"
    "  nes.on_update(Update);\n"
    "  nes.run;\n"
    "end.\n";

static Shell *with_test(void **state, const char *test) {
    shell_write(*state, "main.nsp", game);
    shell_write(*state, "tests/a.test", test);
    return *state;
}

static void a_test_sees_variables_sprites_and_tiles(void **state) {
    Shell *shell = with_test(state, "\xEF\xBB\xBF# saved on Windows\r\n"
                                    "forbid slow frames\r\n"
                                    "expect X = StartX\r\n"
                                    "HOLD Right + 2:up for 20 frames  // both pads\n"
                                    "expect x = 60\n"
                                    "expect Y = $50\n"
                                    "expect nes.sprite[Ball].x = X\n"
                                    "expect nes.sprite[0].visible\n"
                                    "expect nes.sprites = 1\n"
                                    "repeat 2\n  press a\nend\n"
                                    "expect Foes[Pick].Health = 1000\n"
                                    "expect Foes[3].Health < 1\n"
                                    "expect Foes[2].Speed = -3\n"
                                    "expect not Foes[2].Alive\n"
                                    "expect Name = 'Ann'\n"
                                    "hold start until State = Resting within 1\n"
                                    "expect nes.text[3, 4] = 'PAUSED'\n"
                                    "expect nes.tile[4, 4] = 'A'\n"
                                    "expect nes.pixel[0, 0] = $21\n"
                                    "expect nes.palette[17] = $16\n"
                                    "expect nes.song = none\n"
                                    "allow slow frames\n"
                                    "press b\n"
                                    "expect Spin = 3000\n");
    RUN(shell, 0, "nespc test && nespc test main.nsp -O0 && cd tests && nespc test a.test -Os --region pal --seed 9");
    assert_contains(shell->out, "ok    tests/a.test (28 frames)\n1 passed, 0 failed\n");
}

static void failures_name_the_place_and_both_values(void **state) {
    static const char *const cases[][2] = {
        {"hold right 3\nexpect X > 50", "a.test:2:1: error E7020: expected X > 50, but it is 43 after 3 frames"},
        {"expect State = Resting", "expected State = Resting, but it is Walking"},
        {"press start\nexpect nes.text[3, 4] = 'PAUSES'", "'PAUSES', but it is 'PAUSED'"},
        {"wait until X = 41 within 7", "E7020: within 7 frames, expected X = 41, but it is 40"},
        {"repeat 4\npress a\nend", "main.nsp:15:"},
        {"repeat 4\npress a\nend", "E7021: the program stopped in frame 6: index out of range"},
        {"wait 2\npress down", "main.nsp:17:"},
        {"wait 2\npress down", "E7022: PPU memory ($2007) used while the picture is drawn"},
        {"forbid slow frames\nwait 2\npress b", "a.test:3:1: error E7023: frame 2 is slow"},
        {"expect Z = 1", "a.test:1:8: error E7011"},
        {"expect Foes[4].Speed = 1", "use one from 1 to 3"},
        {"expect Foes[1].Sped = 1", "use one of Speed, Health, Alive"},
        {"expect Foes = 1", "not a single value"},
        {"expect screenshot 'none.png'", "--update"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Shell *shell = with_test(state, cases[i][0]);
        RUN(shell, 1, "nespc test");
        assert_contains(shell->err, cases[i][1]);
        assert_string_equal(shell->out, "FAIL  tests/a.test\n0 passed, 1 failed\n");
        RUN(shell, 0, "rm tests/a.actual.png");
    }
}

static void every_bad_line_is_reported(void **state) {
    Shell *shell = with_test(
        state, "hold rihgt 3\nwait\nexpect X = 'a\njump\nexpect X[1\nwait 1 2\nend\nrepeat 9999\nwait 9999\nend\n");
    RUN(shell, 0, "nespc test 2>&1 | grep -o 'test:[0-9:]* error E7010' | cut -d: -f2,3 | xargs");
    assert_string_equal(shell->out, "1:6 2:5 3:12 4:1 5:11 6:8 7:1 10:1\n");
    RUN(shell, 1, "rm tests/*; nespc test");
    assert_contains(shell->err, "E7005");
}

static void a_game_with_no_room_for_checks_is_still_tested(void **state) {
    Shell *shell = *state;
    shell_write(shell, "a.test", "wait 2\nexpect Sum > 0\n");
    shell_write(shell, "generate",
                "echo \"program Full; const T: array[0..$1] of byte = (1\"\n"
                "seq $1 | awk '{print \",\" int(rand() * 256)}'\n"
                "echo '); var At: word = 0; Sum: word = 0; procedure U; begin inc(Sum, T[At]); inc(At); end;'\n"
                "echo 'begin nes.on_update(U); nes.run; end.'\n");
    RUN(shell, 0,
        "sh generate 1000 > main.nsp; used=$(nespc main.nsp -Os | grep -o 'ROM [0-9]*' | cut -c5-)\n"
        "sh generate $((1000 + 32768 - used - 100)) > main.nsp; nespc test");
    assert_contains(shell->err, "warning W7006");
}

static void screenshots_are_saved_then_compared(void **state) {
    Shell *shell = with_test(state, "hold right 5\nexpect screenshot 'shots/five.png'\n");
    RUN(shell, 0,
        "nespc test --update && nespc test && nespc screenshot --input tests/a.test -o s.png && cmp s.png "
        "tests/shots/five.png");
    shell_write(shell, "tests/a.test", "hold right 6\nexpect screenshot 'shots/five.png'\n");
    RUN(shell, 1, "nespc test");
    assert_contains(shell->err, " pixels differ, from (4");
    RUN(shell, 0, "nespc screenshot --input tests/a.test --frames 5 && cmp main.screenshot.png s.png");
}

static void recordings_give_the_same_picture_as_a_test(void **state) {
    Shell *shell = with_test(state, "wait 30\nhold right + 2:up 4\nwait 30\n");
    shell_write(shell, "a.pads", "30 00\n# now\n4 80 10\r\n30 0\n");
    shell_write(shell, "movie",
                "printf 'version 3\\r\\nport0 1\\nport1 1\\n|2|........|........||\\n'\n"
                "for i in $(seq 30); do echo '|0|........|........||'; done\n"
                "for i in 1 2 3 4; do echo '|0|R.......|   U    ||'; done\n");
    RUN(shell, 0,
        "sh movie > a.fm2; nespc screenshot -o still.png; for i in tests/a.test a.pads a.fm2; do\n"
        "nespc screenshot --input $i -o ${i#*.}.png; done; cmp test.png pads.png && cmp test.png fm2.png && ! cmp "
        "still.png test.png");
    static const char *const refused[] = {"version 3\nbinary 1\n", "version 3\nsavestate base64:AA\n",
                                          "|0|........|||\n", "version 3\n|0|....\n",
                                          "version 3\n|0|........|||\n|1|........|||\n"};
    for (int i = 0; i < COUNT_OF(refused); i++) {
        shell_write(shell, "a.fm2", refused[i]);
        RUN(shell, 1, "nespc screenshot --input a.fm2");
        assert_contains(shell->err, "error E7012");
    }
}

/* The number that starts the line on which `label` stands. */
static double figure_before(const char *text, const char *label) {
    assert_contains(text, label);
    const char *at = strstr(text, label);
    while (at[-1] != '\n')
        at--;
    return strtod(at, NULL);
}

static void a_profile_finds_the_slow_line(void **state) {
    Shell *shell = with_test(state, "wait 10\npress b\nwait 20\n");
    RUN(shell, 0, "nespc profile --input tests/a.test --frames 40 --html out.html");
    assert_contains(shell->out, "Frames          40\n");
    assert_contains(shell->out, " of 40 frames: 10, 11");
    assert_contains(shell->out, "Over 8 sprites  on no line");
    double mean = strtod(strstr(shell->out, "Mean frame") + 10, NULL), stall = figure_before(shell->out, "  Stall");
    assert_true(stall > 0.8 * mean && stall < figure_before(shell->out, "  Update"));
    assert_true(figure_before(shell->out, "  Update") < mean);
    assert_true(figure_before(shell->out, "main.nsp:9 ") > 0.95 * stall);

    const char *page = shell_read(shell, "out.html");
    assert_contains(page, "{ &#60;script&#62;&#38;amp; }");
    assert_contains(page, "<rect class=\"slow\"");
    assert_null(strstr(page, "<script"));
    assert_null(strstr(page, "http"));
}

static void a_profile_counts_crowded_lines(void **state) {
    shell_write(*state, "main.nsp",
                "program Crowd;\nvar Row: array[0..8] of sprite; I: byte;\nbegin\n  nes.set_background_color($21);\n"
                "  nes.sprite_create_all(Row);\n"
                "  for I := 0 to 8 do begin nes.sprite_set_position(Row[I], I * 9, 50 + I div 8 * 5); "
                "nes.sprite_show(Row[I]); end;\n"
                "  nes.run;\nend.\n");
    Shell *shell = *state;
    RUN(shell, 0, "nespc profile --frames 3 --html && test -s main.profile.html");
    assert_contains(shell->out, "up to 3 lines, in 3 of 3 frames: 1, 2, 3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(a_test_sees_variables_sprites_and_tiles),
        SHELL_TEST(failures_name_the_place_and_both_values),
        SHELL_TEST(every_bad_line_is_reported),
        SHELL_TEST(a_game_with_no_room_for_checks_is_still_tested),
        SHELL_TEST(screenshots_are_saved_then_compared),
        SHELL_TEST(recordings_give_the_same_picture_as_a_test),
        SHELL_TEST(a_profile_finds_the_slow_line),
        SHELL_TEST(a_profile_counts_crowded_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
