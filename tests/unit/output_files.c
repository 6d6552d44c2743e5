/* The files beside a ROM. ca65 and ld65 are the independent check of our encoder. */
#include <string.h>

#include "support/shell.h"

/* Compiles each source named on standard input with the flags in $1, and compares the ROM with its listing's. */
static const char rebuild[] = "while read -r source; do\n"
                              "  nespc \"$source\" $1 -o r.nes >/dev/null 2>&1 &&\n"
                              "  ca65 r.asm && ld65 -C r.cfg -o again.nes r.o && cmp r.nes again.nes ||\n"
                              "  { echo \"$source $1\"; exit 1; }\n"
                              "done\n";

static const char awkward[] =
    "program P;\n"
    "const Same: array[0..3] of byte = (3, 1, 4, 1); Twin: array[0..3] of byte = (3, 1, 4, 1);\n"
    "var A, X, Lda, L8000, Reset, Never: byte; Row: array[200..207] of byte;\n"
    "procedure Update;\n"
    "begin\n"
    "  A := nes.controller(1); { \xC3\xA9 \x1B \" ; \\ }\n"
    "  X := Same[A and 3] + Twin[X and 3];\n"
    "  Row[200 + (A and 7)] := X;\n"
    "  for Lda := 200 to 200 + (X and 7) do inc(L8000, Row[Lda]);\n"
    "  Reset := 7;\n"
    "  asm\n"
    "    lda $10\n"
    "    lda $10,y\n"
    "    lda #<Same\n"
    "    lda #-2\n"
    "    bne *+3\n"
    "    .byte $EA\n"
    "  end;\n"
    "end;\n"
    "begin\n"
    "  X := 0; L8000 := 0;\n"
    "  nes.set_background_color($21); nes.on_update(Update); nes.run;\n"
    "end.\n";

static void listings_rebuild_the_examples(void **state) {
    Shell *shell = *state;
    shell_write(shell, "rebuild", rebuild);
    RUN(shell, 0,
        "for level in -O2 -Os; do ls '" PROJECT_DIR "'/examples/*/main.nsp | sh rebuild $level || exit 1; done");
}

static void listings_survive_awkward_names_and_text(void **state) {
    Shell *shell = *state;
    shell_write(shell, "rebuild", rebuild);
    shell_write(shell, "p.nsp", awkward);
    RUN(shell, 0,
        "for flags in -O0 -Os --debug '-O2 --mirroring vertical'; do echo p.nsp | sh rebuild \"$flags\" || exit 1; "
        "done");
    assert_contains(shell_read(shell, "r.asm"), "; p.nsp:10  Reset := 7;\n");
}

static void official_opcodes_assemble_for_a_plain_6502(void **state) {
    Shell *shell = *state;
    RUN(shell, 0,
        "for source in '" PROJECT_DIR "'/examples/*/main.nsp; do nespc \"$source\" --official-opcodes -o r.nes && "
        "sed s/6502X/6502/ r.asm > plain.asm && ca65 plain.asm || exit 1; done");
}

static void the_map_lists_assigned_globals_only(void **state) {
    Shell *shell = *state;
    shell_write(shell, "p.nsp", awkward);
    RUN(shell, 0, "nespc p.nsp");
    const char *map = shell_read(shell, "p.map");
    assert_contains(map, "     1  Reset\n");
    assert_contains(map, "     8  Row\n");
    assert_contains(map, "\nVBlank ");
    assert_null(strstr(map, "Never"));
}

static void debuggers_get_the_addresses_in_the_map(void **state) {
    Shell *shell = *state;
    shell_write(shell, "p.nsp", awkward);
    RUN(shell, 0, "nespc p.nsp --mlb --nl >/dev/null; sed -n 's/^  .\\(....\\) *8  Row$/\\1/p' p.map");
    int row = (int)strtol(shell->out, NULL, 16);
    assert_contains(shell_read(shell, "p.mlb"),
                    arena_format(&shell->arena, "NesInternalRam:%04X-%04X:Row\n", row, row + 7));
    assert_contains(shell_read(shell, "p.nes.ram.nl"), arena_format(&shell->arena, "$%04X/8#Row#\n", row));
    assert_contains(shell_read(shell, "p.dbg"),
                    arena_format(&shell->arena, "size=8,scope=0,val=0x%X,seg=1,type=lab", row));
    RUN(shell, 1, "grep -vE '^Nes[A-Za-z]+:[0-9A-F]{4}(-[0-9A-F]{4})?:[_a-zA-Z][_a-zA-Z0-9]*$' p.mlb");

    /* Line 14 is `lda #<Same`: its span must be that instruction in the ROM file. */
    RUN(shell, 0,
        "span=$(sed -n 's/^line.*,file=0,line=14,type=1,span=//p' p.dbg); "
        "sed -n \"s/^span.id=$span,seg=0,start=\\(.*\\),size=2$/\\1/p\" p.dbg");
    long offset = strtol(shell->out, NULL, 10);
    assert_int_equal((uint8_t)shell_read(shell, "p.nes")[16 + offset], 0xA9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(listings_rebuild_the_examples),
        SHELL_TEST(listings_survive_awkward_names_and_text),
        SHELL_TEST(official_opcodes_assemble_for_a_plain_6502),
        SHELL_TEST(the_map_lists_assigned_globals_only),
        SHELL_TEST(debuggers_get_the_addresses_in_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
