/* What a --debug build shows when it stops, with and without blank tiles for a font. */
#include <string.h>

#include "base/file.h"
#include "console/console.h"
#include "support/shell.h"

enum { WHITE = 0x30, SECOND_OF_CYCLES = 1789773 };

static const char program[] = "program Hi;\n"
                              "var Turn: byte = 3;\n"
                              "procedure Update; begin dec(Turn); assert(Turn > 0); end;\n"
                              "begin nes.set_background_color($30); nes.on_update(Update); nes.run; end.\n";

static const Console *run_to_trap(Shell *shell, const char *command) {
    shell_write(shell, "hi.nsp", program);
    RUN(shell, 0, command);
    Bytes rom;
    assert_int_equal(read_file(&shell->arena, arena_format(&shell->arena, "%s/hi.nes", shell->folder), 1 << 16, &rom),
                     0);
    Console *console = console_new(&shell->arena, rom.items, rom.count, REGION_NTSC, 1);
    console->draws = true;
    console_run_cycles(console, SECOND_OF_CYCLES);
    assert_int_equal(console->fault_count, 0);
    return console;
}

/* Reads the dots of a line of letters. `rows` says how far down each of their five rows is. */
static void expect_dots(const Console *console, int left, int top, int step, const int rows[5],
                        const char *const dots[5]) {
    for (int row = 0; row < 5; row++) {
        char seen[64] = {0};
        for (size_t i = 0; i < strlen(dots[row]); i++)
            seen[i] = console->pixels[top + rows[row]][left + (int)i * step] == WHITE ? '#' : ' ';
        assert_string_equal(seen, dots[row]);
    }
}

static const char *const file[] = {
    "# # ###     ##   ## ## ", "# #  #      # # #   # #", "###  #      # #  #  ## ",
    "# #  #      # #   # #  ", "# # ###  #  # # ##  #  ",
};
static const char *const line[] = {
    "#   ### ##  ###     ###", "#    #  # # #         #", "#    #  # # ##       ##",
    "#    #  # # #         #", "### ### # # ###     ###",
};

static void blank_tiles_take_a_font(void **state) {
    const Console *console = run_to_trap(*state, "nespc hi.nsp --debug");
    static const int rows[] = {0, 1, 3, 4, 6};
    expect_dots(console, 17, 88, 2, rows, file);
    expect_dots(console, 17, 104, 2, rows, line);
}

static void full_tiles_draw_large_letters(void **state) {
    const Console *console =
        run_to_trap(*state, "{ head -c 16 /dev/zero; head -c 8176 /dev/zero | tr '\\0' '\\377'; } > full.chr && "
                            "nespc hi.nsp --debug --chr full.chr");
    static const int rows[] = {0, 8, 16, 24, 32};
    expect_dots(console, 8, 24, 8, rows, file);
    expect_dots(console, 8, 72, 8, rows, line);
}

int main(void) {
    const struct CMUnitTest tests[] = {SHELL_TEST(blank_tiles_take_a_font), SHELL_TEST(full_tiles_draw_large_letters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
