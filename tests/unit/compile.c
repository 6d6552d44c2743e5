/* compile() on text in memory, and its retreat when a program does not fit. */
#include <string.h>

#include "cli/compile.h"
#include "support/testing.h"

typedef struct {
    Arena arena;
    Diagnostics diag;
    int attempts;
} Trial;

static void count_attempt(void *context, Module *module, const char *pass) {
    (void)module;
    ((Trial *)context)->attempts += strcmp(pass, "lower") == 0;
}

/* Loops and calls that -O2 would spend ROM on, beside a table that takes `table_bytes`. */
static const Build *compile_with_table(Trial *trial, const char *level, int table_bytes) {
    Arena *arena = &trial->arena;
    Text text = {0};
    text_format(arena, &text, "program P;\nconst Table: array[1..%d] of byte = (1", table_bytes);
    for (uint32_t i = 1, noise = 1; i < (uint32_t)table_bytes; i++, noise = noise * 1664525 + 1013904223)
        text_format(arena, &text, ",%u", noise >> 24);
    text_format(arena, &text, "%s",
                ");\nvar At: word = 1; A: array[0..15] of byte;\n"
                "procedure Update; var I: byte; begin\n"
                "  for I := 0 to 15 do A[I] := (A[I] + nes.controller(1)) * Table[At] div 7; inc(At);\nend;\n"
                "begin nes.on_update(Update); nes.run; end.\n");
    CompileOptions options = {.after_pass = count_attempt, .context = trial};
    setting_add(arena, &options.flags, SETTING_OPTIMIZE, (SettingValue){.text = level});
    trial->diag = (Diagnostics){.arena = arena};
    trial->attempts = 0;
    return compile(arena, &trial->diag, source_new(arena, "nowhere/p.nsp", text.items, text.count), &options);
}

static void whatever_fits_for_size_builds_for_speed(void **state) {
    enum { SMALL = 1000, SLACK = 16 };
    Trial *trial = *state;
    int for_size = compile_with_table(trial, "s", SMALL)->cartridge.image->rom_used;
    int for_speed = compile_with_table(trial, "2", SMALL)->cartridge.image->rom_used;
    assert_int_equal(trial->attempts, 1);
    assert_true(for_speed > for_size + SLACK);

    int largest = SMALL + PRG_BYTES - for_size - SLACK;
    assert_non_null(compile_with_table(trial, "s", largest));
    assert_non_null(compile_with_table(trial, "2", largest));
    assert_true(trial->attempts > 1);
    assert_int_equal(trial->diag.list.count, 0);

    assert_null(compile_with_table(trial, "2", largest + 100));
    assert_int_equal(trial->diag.list.count, 1);
}

int main(void) {
    Trial trial = {0};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(whatever_fits_for_size_builds_for_speed, &trial)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&trial.arena);
    return failures;
}
