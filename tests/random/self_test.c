/* The checker must notice each kind of difference, which it is shown by running one program against another's trace. */
#include "support/testing.h"

#include <string.h>

#include "compare.h"
#include "shrink.h"
#include "support/building.h"

static const Build *build_update(Arena *arena, const char *statement) {
    const char *text = arena_format(arena,
                                    "program P;\nvar Probe: byte absolute $4018; G: byte = 0; S: sprite;\n"
                                    "procedure Update; begin inc(G); nes.sprite_show(S); %s end;\n"
                                    "begin S := nes.sprite_create(); nes.on_update(Update); nes.run; end.\n",
                                    statement);
    return build_text(arena, "self_test.nsp", text, "2");
}

static void notices_differences(void **state) {
    static const char *const changes[][2] = {
        {"Probe := G", "not a wait"},
        {"if G = 9 then G := 0", "of G is 0, not 9"},
        {"if G = 9 then while true do asm inc G end", "never reached"},
        {"nes.sprite_set_tile(S, G)", "sprites"},
        {"nes.set_tile(1, 1, G)", "nametable"},
        {"nes.set_background_color($21)", "palette"},
        {"nes.set_scroll(G, 0)", "scroll"},
    };
    (void)state;
    Arena arena = {0};
    const Build *plain = build_update(&arena, "");
    Trace trace = evaluate_program(&arena, plain->program);
    assert_null(compare_rom(&arena, &trace, plain, 1));
    for (int i = 0; i < COUNT_OF(changes); i++) {
        const char *difference = compare_rom(&arena, &trace, build_update(&arena, changes[i][0]), 1);
        if (!difference || !strstr(difference, changes[i][1]))
            fail_msg("'%s' gave: %s", changes[i][0], difference ? difference : "no difference");
    }
    arena_free(&arena);
}

static bool holds_the_product(void *context, const char *text) {
    (void)context;
    return strstr(text, "begin\n") && strstr(text, "A := ") && strstr(text, "(B * C)");
}

static void shrinks_to_the_cause(void **state) {
    (void)state;
    Arena arena = {0};
    const char *text = "var Unused: byte;\nbegin\n  D := 1;\n  if (D > 2) then begin\n    A := (Table[D] + (B * C));\n"
                       "  end else begin\n    D := 2;\n  end;\nend.\n";
    assert_string_equal(shrink(&arena, text, holds_the_product, NULL), "begin\n  A := (B * C);\nend.\n");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(notices_differences), cmocka_unit_test(shrinks_to_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
