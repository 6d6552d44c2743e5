/* Building, checking and the other commands that play nothing, through the real binary. */
#include <jansson.h>
#include <string.h>

#include "support/shell.h"

#define PROGRAM(colour) "program P;\nbegin\n  nes.set_background_color(" colour ");\n  nes.run;\nend.\n"
static const char broken[] = "program P;\nvar A: byte;\nprocedure Q;\nbegin\n\t{é} A := Missing;\nend;\nbegin\n"
                             "  nes.set_background_color($21);\n  Absent;\n  nes.run;\nend.\n";

static void a_build_writes_the_rom_and_its_side_files(void **state) {
    Shell *shell = *state;
    shell_write(shell, "src/game.nsp", PROGRAM("$21"));
    RUN(shell, 0, "nespc src/game.nsp");
    assert_contains(shell->out, "src/game.nes: ROM ");
    assert_contains(shell->out, "sprite slots 0/64\n");
    assert_string_equal(shell->err, "");
    RUN(shell, 0, "ls -A src | xargs; wc -c < src/game.nes");
    assert_string_equal(shell->out, "game.asm game.cfg game.dbg game.map game.nes game.nsp\n40976\n");

    RUN(shell, 0,
        "nespc --mirr=VERTICAL --o x.nes -oout/deep/g.nes --mlb src/game.nsp --nl >/dev/null; ls out/deep | xargs");
    assert_string_equal(shell->out, "g.asm g.cfg g.dbg g.map g.mlb g.nes g.nes.0.nl g.nes.1.nl g.nes.ram.nl\n");
    assert_int_equal(shell_read(shell, "out/deep/g.nes")[6], 1);
    assert_contains(shell_read(shell, "out/deep/g.dbg"), "\"../../src/game.nsp\"");
    RUN(shell, 0, "nespc src/game.nsp -o /dev/stdout | cmp - src/game.nes");
}

static void bad_usage_exits_with_2(void **state) {
    static const char *const commands[] = {
        "nespc",
        "nespc a.nsp b.nsp",
        "nespc a.nsp --bogus",
        "nespc a.nsp -O9",
        "nespc a.nsp -o",
        "nespc new",
        "nespc a.nsp --json",
        "nespc profile --frames 0",
        "nespc test --region mars",
        "nespc completion csh",
    };
    Shell *shell = *state;
    for (int i = 0; i < COUNT_OF(commands); i++) {
        RUN(shell, 2, commands[i]);
        assert_string_equal(shell->out, "");
        assert_contains(shell->err, "nespc: ");
    }
    RUN(shell, 0, "nespc -V");
    assert_string_equal(shell->out, "nespc " NESPC_VERSION "\n");
    RUN(shell, 0,
        "for c in new check run test screenshot profile explain; do nespc $c --help | grep -q \"^usage: nespc $c\" || "
        "exit 1; done");
}

static void errors_are_sorted_and_point_at_the_source(void **state) {
    Shell *shell = *state;
    shell_write(shell, "game.nsp", broken);
    shell_write(shell, "game.nes", "older");
    RUN(shell, 1, "nespc game.nsp");
    assert_string_equal(shell->out, "");
    assert_ptr_equal(strstr(shell->err, "game.nsp:5:11: error E3005: "), shell->err);
    assert_contains(shell->err, "    5 | \t{é} A := Missing;\n      | \t         ^^^^^^^\n  fix: ");
    assert_contains(shell->err, "\ngame.nsp:9:3: error E");
    assert_string_equal(shell_read(shell, "game.nes"), "older");
    RUN(shell, 1, "nespc absent.nsp");
    assert_contains(shell->err, "nespc: error E6001: cannot read 'absent.nsp': No such file");
}

static void check_writes_nothing_and_speaks_json(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp", PROGRAM("$21"));
    RUN(shell, 0, "nespc check && nespc check --json && ls");
    assert_string_equal(shell->out, "[]\nmain.nsp\n");
    shell_write(shell, "main.nsp", broken);
    RUN(shell, 1, "nespc check --json");
    assert_string_equal(shell->err, "");
    json_t *list = json_loads(shell->out, 0, NULL);
    const char *code, *file, *fix;
    int line, column, end;
    assert_int_equal(json_unpack(list, "[{ss ss ss si si si}]", "code", &code, "file", &file, "fix", &fix, "line",
                                 &line, "column", &column, "end_column", &end),
                     0);
    assert_string_equal(arena_format(&shell->arena, "%s %s:%d:%d-%d", code, file, line, column, end),
                        "E3005 main.nsp:5:11-18");
    assert_int_equal(json_array_size(list), 2);
    json_decref(list);
}

static void an_output_never_replaces_an_input(void **state) {
    Shell *shell = *state;
    shell_write(shell, "game.nsp", PROGRAM("$21"));
    RUN(shell, 0, "head -c 8192 /dev/zero > art.map; ln -s game.nsp link.nes; ln game.nsp hard.nes; cksum * > .before");
    static const char *const commands[] = {
        "nespc game.nsp -o ./game.nsp", "nespc game.nsp -o link.nes",
        "nespc game.nsp -o hard.nes",   "nespc game.nsp --chr art.map -o art.nes",
        "nespc game.nsp -o out.asm",    "nespc screenshot game.nsp -o game.nsp",
    };
    for (int i = 0; i < COUNT_OF(commands); i++) {
        RUN(shell, 1, commands[i]);
        assert_contains(shell->err, "E7001");
    }
    RUN(shell, 0, "cksum * | cmp - .before");
}

static void a_failed_write_changes_nothing(void **state) {
    Shell *shell = *state;
    shell_write(shell, "old.nsp", PROGRAM("$21"));
    shell_write(shell, "new.nsp", PROGRAM("$15"));
    RUN(shell, 0, "nespc old.nsp -o out/g.nes && cp -r out before");
    /* A limit on file size fails part-way through, as a full disk does. */
    RUN(shell, 1, "ulimit -f 39; nespc new.nsp -o out/g.nes");
    assert_contains(shell->err, "E6001: cannot write");
    RUN(shell, 0, "diff -r out before");
    RUN(shell, 1, "mkdir out/g.mlb before/g.mlb; nespc new.nsp -o out/g.nes --mlb");
    assert_contains(shell->err, "Is a directory");
    RUN(shell, 1, "nespc new.nsp -o out/g.nes/inside.nes");
    RUN(shell, 0, "diff -r out before");
    RUN(shell, 0,
        "ln -s out/g.nes link.nes; nespc new.nsp -o link.nes && test -L link.nes && ! cmp -s out/g.nes before/g.nes");
}

static void an_interrupt_leaves_a_whole_rom_and_no_drafts(void **state) {
    Shell *shell = *state;
    shell_write(shell, "old.nsp", PROGRAM("$21"));
    shell_write(shell, "new.nsp", PROGRAM("$15"));
    RUN(shell, 0,
        "nespc old.nsp -o old/g.nes && nespc new.nsp -o new/g.nes && for time in $(seq 0.001 0.0004 0.02); do\n"
        "  rm -rf out; cp -r old out; timeout -s INT $time nespc new.nsp -o out/g.nes\n"
        "  diff -r out old || diff -r out new || exit 1; done");
}

static void dump_ir_prints_the_chosen_pass(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp", PROGRAM("$21"));
    RUN(shell, 0, "nespc check --dump-ir=lower | grep '^; after'; nespc check --dump-ir | grep -c '^; after'");
    assert_string_equal(shell->out, "; after lower\n1\n");
}

static void explain_prints_one_entry(void **state) {
    Shell *shell = *state;
    RUN(shell, 0, "nespc explain e7001");
    assert_ptr_equal(strstr(shell->out, "E7001: an output would overwrite an input\n"), shell->out);
    assert_null(strstr(shell->out, "E7002"));
    RUN(shell, 1, "nespc explain E9999");
    assert_contains(shell->err, "E7003");
}

static void a_new_project_builds_and_passes_its_test(void **state) {
    Shell *shell = *state;
    RUN(shell, 0, "nespc new 'my game' && cd 'my game' && nespc main.nsp && nespc test");
    assert_contains(shell->out, " passed, 0 failed");
    assert_string_equal(shell->err, "");
    shell_write(shell, "my game/main.nsp", "mine");
    RUN(shell, 1, "nespc new 'my game'");
    assert_contains(shell->err, "E7004");
    assert_string_equal(shell_read(shell, "my game/main.nsp"), "mine");
}

static void run_starts_the_emulator(void **state) {
    Shell *shell = *state;
    shell_write(shell, "it's $here.nsp", PROGRAM("$21"));
    shell_write(shell, "my bin/fceux", "#!/bin/sh\nfor a; do echo \"<${a##*/}>\"; done\n");
    RUN(shell, 0, "unset NESPC_EMULATOR; chmod +x my*/fceux; n=$(which nespc); PATH=\"$PWD/my bin\" \"$n\" run *.nsp");
    assert_contains(shell->out, "\n<it's $here.nes>\n");
    RUN(shell, 0, "NESPC_EMULATOR=\"'my bin/fceux' --big\" nespc run *.nsp");
    assert_contains(shell->out, "\n<--big>\n<it's $here.nes>\n");
    RUN(shell, 1, "nespc run *.nsp --emulator false");
    assert_contains(shell->err, "E7002");
    RUN(shell, 1, "unset NESPC_EMULATOR; n=$(which nespc); PATH=$PWD \"$n\" run *.nsp");
    assert_contains(shell->err, "apt install fceux");
}

/* The mock emulator makes the edits itself: it breaks the asset and mends it, and quits when it sees the new tiles. */
static void watch_rebuilds_when_an_asset_changes(void **state) {
    Shell *shell = *state;
    shell_write(shell, "main.nsp", PROGRAM("$21"));
    shell_write(shell, "emulator",
                "echo started\n"
                "test \"$(tail -c 2 \"$1\" | tr -d '\\0')\" = y && exit\n"
                "rm art.chr\n"
                "until grep -q E6002 errors; do sleep 0.1; done\n"
                "sleep 0.6; yes | head -c 8192 > draft; mv draft art.chr\n"
                "exec sleep 30\n");
    RUN(shell, 0,
        "head -c 8192 /dev/zero > art.chr; timeout 30 nespc run --watch --chr art.chr --emulator 'sh emulator' "
        "2> errors | grep -c started; grep -c E6002 errors");
    assert_string_equal(shell->out, "2\n1\n");
}

static void bash_completes_commands_options_and_values(void **state) {
    Shell *shell = *state;
    shell_write(shell, "pong.nsp", "");
    RUN(shell, 0,
        "source <(nespc completion bash)\n"
        "try() { COMP_WORDS=(nespc \"$@\"); COMP_CWORD=$#; _nespc; echo \"${COMPREPLY[*]}\"; }\n"
        "try p; try profile --h; try game.nsp --mirroring v; try new --m");
    assert_string_equal(shell->out, "profile pong.nsp\n--html --help\nvertical\n\n");
    RUN(shell, 0, "nespc completion zsh; nespc completion fish");
    assert_contains(shell->out, "'*--watch[build and start again");
    assert_contains(shell->out, "'__fish_seen_subcommand_from run' -l watch");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(a_build_writes_the_rom_and_its_side_files),
        SHELL_TEST(bad_usage_exits_with_2),
        SHELL_TEST(errors_are_sorted_and_point_at_the_source),
        SHELL_TEST(check_writes_nothing_and_speaks_json),
        SHELL_TEST(an_output_never_replaces_an_input),
        SHELL_TEST(a_failed_write_changes_nothing),
        SHELL_TEST(an_interrupt_leaves_a_whole_rom_and_no_drafts),
        SHELL_TEST(dump_ir_prints_the_chosen_pass),
        SHELL_TEST(explain_prints_one_entry),
        SHELL_TEST(a_new_project_builds_and_passes_its_test),
        SHELL_TEST(run_starts_the_emulator),
        SHELL_TEST(watch_rebuilds_when_an_asset_changes),
        SHELL_TEST(bash_completes_commands_options_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
