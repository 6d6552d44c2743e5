/* Builds programs with C and assembly linked in, and plays them. */
#include "support/shell.h"

#define START "    nes.set_background_color($0F);\n    nes.run;\n"

static void play(Shell *shell, const char *expectations) {
    shell_write(shell, "main.test", expectations);
    RUN(shell, 0, "nespc test -O0 && nespc test -Os && nespc test -O2");
}

static void scalars_cross_both_ways(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp",
                "program Main; {$link 'logic.c'}\n"
                "var Total: word; public;\n"
                "    Got: integer; Flag: boolean; Kept: byte;\n"
                "function Mix(A: byte; B: integer; C: shortint): integer; external;\n"
                "function Truth: boolean; external;\n"
                "function Scale(A: word; B: byte; C: word): word; public; begin Result := A * B + C; inc(Kept); end;\n"
                "function Below(A: byte): shortint; public; begin Result := -shortint(A); end;\n"
                "begin\n" START "    Kept := 5; Total := 1; Got := Mix(200, -1000, -3); Flag := not Truth;\nend.\n");
    shell_write(shell, "logic.c",
                "#include \"nespc.h\"\n"
                "static int bias = 7, calls;\n"
                "static int sum(int n) { return n ? n + sum(n - 1) : 0; }\n"
                "int Mix(unsigned char a, int b, signed char c) {\n"
                "    Total += Scale(300, 4, 50);\n"
                "    return a + b * c + bias + calls + sum(10) + Below(2);\n"
                "}\n"
                "unsigned char Truth(void) { return 0x40; }\n");
    play(shell, "wait 3\nexpect Got = 3260\nexpect Total = 1251\nexpect Flag = false\nexpect Kept = 6\n");
    RUN(shell, 0, "nespc main.nsp && cat main.map main.nespc.h");
    assert_contains(shell->out, "linked variables and stack");
    assert_contains(shell->out, "int __fastcall__ Mix(unsigned char A, int B, signed char C);");
}

static void records_and_arrays_cross_by_pointer(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp",
                "program Main; {$link 'logic.c'}\n"
                "type TMood = (Calm, Angry); TPoint = record X: integer; Mood: TMood; end;\n"
                "     TList = array[1..3] of word;\n"
                "var Shared: array[1..2] of TPoint; public;\n"
                "    Points: array[0..4] of TPoint; List: TList = (1, 20, 300);\n"
                "procedure Push(var Point: TPoint; const By: TList); external;\n"
                "procedure Twice(var Value: integer; const Point: TPoint); public;\n"
                "begin Value := Value * 2 + Point.X; end;\n"
                "begin\n" START "    Shared[2].X := 9; Push(Points[3], List);\nend.\n");
    shell_write(shell, "logic.c",
                "\xEF\xBB\xBF#include <nespc.h>\r\n#include \"local.h\"\r\n"
                "void Push(TPoint *point, const unsigned by[3]) {\n"
                "    point->X = by[0] + by[LAST];\n"
                "    Twice(&point->X, &Shared[1]);\n"
                "    point->Mood = Shared[0].Mood = Angry;\n"
                "}\n");
    shell_write(shell, "local.h", "#define LAST 2\n");
    play(shell, "wait 3\nexpect Points[3].X = 611\nexpect Points[3].Mood = Angry\nexpect Shared[1].Mood = Angry\n");
}

static void assembly_and_objects_link(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp",
                "program Main; {$link 'lib/one more.s'} {$link 'half.o'}\n"
                "var Got: byte;\n"
                "function Half(A: byte): byte; external;\n"
                "function Quarter(A: byte): byte; public; begin Result := Half(Half(A)); end;\n"
                "function Next(A: byte): byte; external;\n"
                "begin\n" START "    Got := Next(100);\nend.\n");
    shell_write(shell, "half.s", ".export _Half\n_Half: lsr a\nrts\n");
    RUN(shell, 0, "mkdir lib && ca65 half.s");
    shell_write(shell, "lib/one more.s",
                ".export _Next\n.import _Quarter\n.zeropage\nkept: .res 1\n.code\n"
                "_Next: sta kept\njsr _Quarter\nclc\nadc kept\nrts\n");
    play(shell, "wait 3\nexpect Got = 125\n");
}

static void c_can_own_the_frame_loop(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp",
                "program Main; {$link 'logic.c'}\n"
                "var Digits: array[0..7] of byte; public;\n"
                "procedure Loop; external;\n"
                "function NextPad: byte; public; begin nes.wait_frame; Result := nes.controller(1); end;\n"
                "begin\n" START "    Loop;\nend.\n");
    shell_write(shell, "logic.c",
                "#include <stdlib.h>\n#include \"nespc.h\"\n"
                "void Loop(void) { int sum = 0; for (;;) itoa(sum += NextPad(), (char *)Digits, 10); }\n");
    play(shell, "hold right 2\nwait 2\nexpect Digits[0] = '2'\nexpect Digits[1] = '5'\nexpect Digits[2] = '6'\n");
}

static void expect_refusal(Shell *shell, const char *declarations, const char *c_text, const char *part) {
    shell_write(shell, "main.nsp",
                arena_format(&shell->arena, "program Main;\n%s\nbegin\n" START "    Go;\nend.\n", declarations));
    shell_write(shell, "logic.c", c_text);
    RUN(shell, 1, "mkdir -p tmp && TMPDIR=tmp nespc main.nsp --link logic.c");
    assert_contains(shell->err, part);
    RUN(shell, 0, "rmdir tmp && test ! -e main.nes");
}

static void faults_are_explained(void **state) {
    Shell *shell = *state;
    const char *go = "procedure Go; external;";
    expect_refusal(shell, go, "void go(void) {}\n", "main.nsp:2:11: error E3213");
    expect_refusal(shell, go, "void Go(void) {\n oops; }\n", "logic.c:2:1: error E3212");
    expect_refusal(shell, go, "void Other(void);\nvoid Go(void) { Other(); }\n", "_Other");
    expect_refusal(shell, "procedure Go; external; procedure Say(Text: string); external;", "", "E3214");
    expect_refusal(shell, "procedure Go; external; procedure Back; public; begin Go; end;",
                   "#include \"nespc.h\"\nvoid Go(void) { Back(); }\n", "E3205");
    shell_write(shell, "tick.nsp",
                "program Tick; procedure Go; external; procedure Back; public; begin end;\n"
                "procedure Each; begin Go; end;\nbegin nes.on_vblank(Each);\n" START "end.\n");
    RUN(shell, 1, "nespc tick.nsp --link logic.c");
    assert_contains(shell->err, "E3204");
    RUN(shell, 1, "nespc main.nsp");
    assert_contains(shell->err, "E3213");
    RUN(shell, 1, "nespc main.nsp --link missing.c --link main.nsp");
    assert_contains(shell->err, "cannot read 'missing.c'");
    assert_contains(shell->err, "not a kind of file");
    RUN(shell, 1, "PATH=$(dirname $(command -v nespc)) nespc main.nsp --link logic.c");
    assert_contains(shell->err, "E3211");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(scalars_cross_both_ways),   SHELL_TEST(records_and_arrays_cross_by_pointer),
        SHELL_TEST(assembly_and_objects_link), SHELL_TEST(c_can_own_the_frame_loop),
        SHELL_TEST(faults_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
