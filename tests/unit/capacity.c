/* Programs at and past the machine's limits. */
#include "base/vec.h"
#include "support/shell.h"

static void write_program(Shell *shell, const char *declarations, const char *update, const char *start) {
    shell_write(
        shell, "p.nsp",
        arena_format(&shell->arena,
                     "program P;\nvar I, Sum, Total: byte; W: word;\n%s\nprocedure Update;\nbegin\n%s\nend;\n"
                     "begin\nSum := 0;\n%s\nnes.set_background_color($21); nes.on_update(Update); nes.run;\nend.\n",
                     declarations, update, start));
}

static void write_arrays(Shell *shell, int large) {
    write_program(
        shell,
        arena_format(&shell->arena,
                     "Large: array[1..%d] of byte; Middle: array[1..200] of byte; Small: array[1..200] of byte;",
                     large),
        "for W := 1 to high(Large) do Large[W] := 1;\n"
        "for I := 1 to 200 do begin Middle[I] := 2; Small[I] := 3 end;\n"
        "Sum := 0; for W := 1 to high(Large) do inc(Sum, Large[W]);\n"
        "for I := 1 to 200 do inc(Sum, Middle[I] + Small[I]);\nTotal := Sum;",
        "");
}

static void ram_fills_down_to_the_stack_page(void **state) {
    Shell *shell = *state;
    write_arrays(shell, 1500);
    shell_write(shell, "p.test", "wait 30\nexpect Total = 196\n"); /* 1500 + 1000, modulo 256 */
    RUN(shell, 0, "nespc p.nsp && grep -E '^  .0(0|1).. +200  (Middle|Small)' p.map | wc -l");
    assert_contains(shell->out, "\n2\n");
    RUN(shell, 0, "nespc test");
    write_arrays(shell, 1700);
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "p.nsp:3:1: error E5003: ");
    assert_contains(shell->err, "1700  Large\n");
}

static void too_much_rom_lists_the_tables(void **state) {
    Shell *shell = *state;
    Text table = {0};
    text_format(&shell->arena, &table, "const Huge: array[0..32699] of byte = (0");
    for (int i = 1; i < 32700; i++)
        text_format(&shell->arena, &table, ",%d", i * i % 251);
    text_format(&shell->arena, &table, ");");
    write_program(shell, table.items, "Sum := Huge[word(nes.controller(1)) * 128 + Sum];", "");
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "p.nsp:3:7: error E5002: ");
    assert_contains(shell->err, "32700  Huge\n");
}

static void too_much_zero_page_lists_its_users(void **state) {
    Shell *shell = *state;
    write_program(shell, "Near: array[0..149] of byte; Nearer: array[0..149] of byte;",
                  "asm\nstx Near,y\nstx Nearer,y\nend;", "");
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "error E5008: ");
    assert_contains(shell->err, "150  Nearer\n");
}

/* Assembly keeps each call a call. */
static void write_chain(Shell *shell, int depth) {
    Text routines = {0};
    text_format(&shell->arena, &routines, "procedure R0; begin inc(Sum) end;\n");
    for (int i = 1; i < depth; i++)
        text_format(&shell->arena, &routines, "procedure R%d; begin asm\njsr R%d\nend end;\n", i, i - 1);
    write_program(shell, routines.items, arena_format(&shell->arena, "R%d;", depth - 1), "");
}

static void calls_nest_until_the_stack_is_full(void **state) {
    Shell *shell = *state;
    write_chain(shell, 123);
    RUN(shell, 0, "nespc p.nsp && nespc profile p.nsp --frames 3");
    write_chain(shell, 130);
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "error E5007: ");
    assert_contains(shell->err, "  R128\n");
}

static void write_vblank(Shell *shell, const char *body) {
    write_program(
        shell,
        arena_format(&shell->arena, "Port: byte absolute $2007;\nprocedure Blank; var N: byte; begin\n%s\nend;", body),
        "inc(Sum);", "nes.on_vblank(Blank);");
}

static void vblank_has_a_worst_case(void **state) {
    Shell *shell = *state;
    write_vblank(shell, "for N := 1 to 100 do Port := Sum;");
    RUN(shell, 0, "nespc p.nsp >/dev/null && awk '/^VBlank/ { print $2 }' p.map");
    assert_in_range(strtol(shell->out, NULL, 10), 100 * 4, 2273);
    write_vblank(shell, "for N := 1 to 250 do begin Port := Sum; Port := N; Port := Sum end;");
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "p.nsp:5:");
    assert_contains(shell->err, "error E5009: ");
    write_vblank(shell, "asm\nldx Sum\nbne *+3\ninx\nstx Port\nend;");
    RUN(shell, 0, "nespc p.nsp");
    write_vblank(shell, "asm\nldx Sum\nagain: stx Port\ndex\nbne again\nend;");
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "p.nsp:9:1: error E5010: ");
}

/* Each routine hands its arrays on in two new orders, which between them reach all 40,320. */
static void copies_for_references_have_a_limit(void **state) {
    Shell *shell = *state;
    Text text = {0};
    text_format(&shell->arena, &text,
                "type T = array[0..99] of byte; var A, B, C, D, E, F, G, H: T;\n"
                "procedure P0(var A, B, C, D, E, F, G, H: T); begin A[0] := B[1] + C[2] + D[3] + E[4] + F[5] + G[6] + "
                "H[7] end;\n");
    for (int i = 1; i < 30; i++)
        text_format(&shell->arena, &text,
                    "procedure P%d(var A, B, C, D, E, F, G, H: T);\n"
                    "begin P%d(B, C, D, E, F, G, H, A); P%d(B, A, C, D, E, F, G, H) end;\n",
                    i, i - 1, i - 1);
    write_program(shell, text.items, "P29(A, B, C, D, E, F, G, H);", "");
    RUN(shell, 1, "nespc p.nsp");
    assert_contains(shell->err, "error E3200: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(ram_fills_down_to_the_stack_page),
        SHELL_TEST(too_much_rom_lists_the_tables),
        SHELL_TEST(too_much_zero_page_lists_its_users),
        SHELL_TEST(calls_nest_until_the_stack_is_full),
        SHELL_TEST(vblank_has_a_worst_case),
        SHELL_TEST(copies_for_references_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
