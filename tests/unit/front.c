/* The front end on its own: the runtime, the facts that it leaves in the tree, forms of source text, and its limits. */
#include <string.h>

#include "front/codes.h"
#include "front/front.h"
#include "front/input_limits.h"
#include "support/shell.h"

typedef struct {
    Program *program;
    Diagnostics diag;
} Reading;

static Reading *read_bytes(Shell *shell, const char *text, size_t size) {
    Reading *reading = NEW(&shell->arena, Reading);
    reading->diag.arena = &shell->arena;
    const char *path = arena_format(&shell->arena, "%s/main.nsp", shell->folder);
    const Source *source = source_new(&shell->arena, path, text, (int)size);
    reading->program = read_program(&shell->arena, &reading->diag, source, &(Settings){0});
    return reading;
}

static void assert_no_errors(const Diagnostics *diag) {
    FOR_EACH (Diagnostic, item, diag->list)
        if (!item.is_warning)
            fail_msg("%s:%d: E%d: %s", item.span.source->path, span_line(item.span), item.code, item.message);
}

static Program *accepted(Shell *shell, const char *text) {
    Reading *reading = read_bytes(shell, text, strlen(text));
    assert_no_errors(&reading->diag);
    return reading->program;
}

/* The program's one error. */
static Diagnostic rejected(Shell *shell, int code, const char *text) {
    Reading *reading = read_bytes(shell, text, strlen(text));
    assert_null(reading->program);
    assert_int_equal(reading->diag.error_count, 1);
    assert_int_equal(reading->diag.list.items[0].code, code);
    return reading->diag.list.items[0];
}

static const char *program_of(Shell *shell, const char *declarations, const char *statements) {
    return arena_format(&shell->arena, "program Test; %s begin %s; nes.run end.", declarations, statements);
}

/* In `format`, `@` stands for the number of the copy, from 0, and `^` for the next number. */
static const char *repeated(Shell *shell, const char *format, int count) {
    Text text = {0};
    for (int i = 0; i < count; i++)
        for (const char *at = format; *at; at++) {
            if (*at == '@' || *at == '^')
                text_format(&shell->arena, &text, "%d", i + (*at == '^'));
            else
                text_append(&shell->arena, &text, at, 1);
        }
    return text.items;
}

#define JOIN(shell, ...) arena_format(&(shell)->arena, __VA_ARGS__)

static void every_runtime_body_checks(void **state) {
    const char *text = program_of(*state, "", "");
    Reading *reading = read_bytes(*state, text, strlen(text));
    assert_no_errors(&reading->diag);
    int bodies = 0;
    FOR_EACH (Routine *, routine, reading->program->routines)
        bodies += routine_body(reading->program, routine)->count > 0;
    assert_no_errors(&reading->diag);
    assert_true(bodies > 100);
}

static void only_strings_used_as_values_are_stored_and_only_once(void **state) {
    const Program *program = accepted(*state, program_of(*state, "const Unused = 'NO'; Hi = 'H' + 'I'; var B: byte;",
                                                         "nes.print(0, 0, Hi); nes.print(0, 1, 'HI'); "
                                                         "B := length(Unused) + Unused[1]"));
    assert_int_equal(program->strings.count, 4);
    assert_memory_equal(program->strings.items, "\0\2HI", 4);
}

static void a_charmap_gives_tiles_to_any_characters(void **state) {
    const Program *program =
        accepted(*state, program_of(*state, "{$charmap ' }''' 10} {$charmap 'é' $80}", "nes.print(0, 0, 'é')"));
    assert_int_equal(program->charmap['}'], 11);
    assert_int_equal(program->charmap['\''], 12);
    assert_int_equal(program->charmap['A'], 'A');
    assert_int_equal(program->charmap[program->strings.items[2]], 0x80);
}

static void directives_become_settings(void **state) {
    const Program *program = accepted(
        *state, program_of(*state, "{$MIRRORING vertical} {$optimize S} {$official_opcodes} {$debug off}", ""));
    assert_true(program->assets->vertical_mirroring);
    assert_string_equal(setting_last(&program->settings, SETTING_OPTIMIZE)->text, "s");
    assert_non_null(setting_last(&program->settings, SETTING_OFFICIAL_OPCODES));
    assert_null(setting_last(&program->settings, SETTING_DEBUG));
}

static void constants_and_literals_reserve_slots_but_comparisons_do_not(void **state) {
    const Program *program =
        accepted(*state, program_of(*state, "const Unused: sprite = 1; var S: sprite; All: array[1..3] of sprite;",
                                    "S := $02; if S = $03 then nes.sprite_hide(4); "
                                    "nes.sprite_create_all(All); S := nes.sprite_create"));
    assert_int_equal(program->explicit_sprites, 1 << 1 | 1 << 2 | 1 << 4);
    assert_int_equal(program->create_sites.count, 2);
    assert_int_equal(program->create_sites.items[0].count, 3);
}

static bool has_trap(const Expr *expr) {
    return expr && (expr->traps_on_carry || has_trap(expr->left) || has_trap(expr->right));
}

static void carries_trap_only_where_they_spoil_a_result(void **state) {
    static const struct {
        const char *condition;
        bool traps;
    } cases[] = {
        {"X + 12 > X", true},         {"X + X - 1 >= X", true},       {"(X + X) div 2 = X", true},
        {"(X + 1) mod 10 = X", true}, {"(X + 1) mod 8 = X", false},   {"X + 12 = X", false},
        {"byte(X + 12) > X", false},  {"((X + 1) and 7) > X", false}, {"W + S > W", false},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Program *program = accepted(*state, program_of(*state, "var X: byte = 0; W: word = 0; S: shortint = 0;",
                                                             JOIN((Shell *)*state, "if %s then", cases[i].condition)));
        if (has_trap(program->main->body.items[0]->value) != cases[i].traps)
            fail_msg("%s", cases[i].condition);
    }
}

static void only_variables_that_lack_a_proof_start_at_zero(void **state) {
    const Program *program = accepted(
        *state, program_of(*state,
                           "type Side = (Left, Right); var S: Side; Proved, Unproved: byte;"
                           "function Price: byte; begin case S of Left: exit(1); Right: exit(2) end end;"
                           "procedure Choose(var X: byte); begin case S of Left: X := 1; Right: X := 2 end end;",
                           "S := Left; Proved := Price; Choose(Proved); Choose(Unproved); inc(Proved, Unproved)"));
    Text zeroed = {0};
    FOR_EACH (const Variable *, variable, program->variables)
        if (variable->initial && !variable->span.source->is_runtime)
            text_format(&((Shell *)*state)->arena, &zeroed, "%s ", variable->name);
    assert_string_equal(zeroed.items, "Unproved Result ");
}

static void misspellings_get_suggestions(void **state) {
    static const struct {
        int code;
        const char *statement, *fix;
    } cases[] = {
        {E_UNKNOWN_VALUE, "Score := Scroe", "'Score'"},
        {E_UNKNOWN_FIELD, "Box.Widht := 1", "'Width'"},
        {E_UNKNOWN_BUILTIN, "nes.set_scrol(0, 0)", "'nes.set_scroll'"},
        {E_UNKNOWN_PROCEDURE, "set_scroll(0, 0)", "'nes.set_scroll'"},
        {E_SYNTAX, "whlie Score > 0 do", "'while'"},
        {E_PRECEDENCE, "if Score and 1 = 0 then", "'(Score and 1) = 0'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text = program_of(*state, "var Score: byte = 0; Box: nes_rect;", cases[i].statement);
        assert_contains(rejected(*state, cases[i].code, text).fix, cases[i].fix);
    }
}

static void text_may_be_saved_in_any_usual_form(void **state) {
    static const char text[] =
        "\xEF\xBB\xBFprogram\xC2\xA0Test; { \xE9 \0 }\r\n// \xFF \0\rbegin (* } *) nes.run\r\nend.";
    assert_non_null(read_bytes(*state, text, sizeof text - 1)->program);
    Diagnostic error = rejected(*state, E_UNKNOWN_PROCEDURE, "program A;\r\nbegin\r{é} B; nes.run end.");
    assert_int_equal(span_line(error.span), 3);
    assert_int_equal(span_column(error.span), 5);
    assert_contains(rejected(*state, E_STRAY_CHARACTER, "\xFF\xFEp").message, "UTF-16");
    rejected(*state, E_OPEN_COMMENT, "program A; begin nes.run { end.");
    rejected(*state, E_SYNTAX, "");
}

static void a_unit_must_be_what_uses_names(void **state) {
    shell_write(*state, "other.nsp", "unit Another; interface implementation end.");
    rejected(*state, E_UNIT, "program A; uses Other; begin nes.run end.");
    rejected(*state, E_UNIT, "unit A; interface implementation end.");
}

/* Each input is accepted at the size of its limit, and refused with one error just past it. */
static void limits_hold_exactly(void **state) {
    Shell *shell = *state;
    for (int extra = 0; extra < 2; extra++) {
        int nesting = MAX_NESTING - 2 + extra, depth = MAX_CALL_DEPTH - 1 + extra;
        const char *texts[] = {
            program_of(shell, "var X: byte;",
                       JOIN(shell, "X := %s1%s", repeated(shell, "(", nesting), repeated(shell, ")", nesting))),
            program_of(shell, "var X: byte = 0;", JOIN(shell, "%s X := 1", repeated(shell, "if X = 1 then ", nesting))),
            program_of(
                shell, "var X: word = 0;",
                repeated(shell, "if X = @ then X := ^ else ", (MAX_NESTING - 3) * ELSE_IFS_PER_LEVEL + 1 + extra)),
            program_of(shell, "var X: byte = 0;",
                       JOIN(shell, "X := X%s", repeated(shell, " + X", MAX_OPERATORS + extra))),
            program_of(shell, JOIN(shell, "var %s", repeated(shell, "V@: byte; ", MAX_VARIABLES + extra)), ""),
            program_of(
                shell,
                JOIN(shell, "procedure P0; begin end; %s", repeated(shell, "procedure P^; begin P@ end; ", depth)),
                JOIN(shell, "P%d", depth)),
        };
        for (int i = 0; i < COUNT_OF(texts); i++) {
            if (extra)
                rejected(shell, E_LIMIT, texts[i]);
            else
                accepted(shell, texts[i]);
        }
    }
}

static void runaway_inputs_are_refused(void **state) {
    Shell *shell = *state;
    rejected(shell, E_LIMIT, JOIN(shell, "%*s", MAX_SOURCE_BYTES + 1, ""));
    rejected(shell, E_LIMIT, program_of(shell, "", repeated(shell, ";", MAX_TOKENS)));
    const char *doubling = JOIN(shell, "const S0 = 'AB'; %s", repeated(shell, "S^ = S@ + S@; ", 40));
    rejected(shell, E_LIMIT, program_of(shell, doubling, ""));
    const char *nested =
        JOIN(shell, "type T0 = byte; %s", repeated(shell, "T^ = array[0..0] of T@; ", MAX_NESTING + 1));
    rejected(shell, E_LIMIT, program_of(shell, nested, ""));
    const char *chain = JOIN(shell, "const %s C4000 = 1;", repeated(shell, "C@ = C^; ", 4000));
    rejected(shell, E_LIMIT, program_of(shell, chain, ""));
    const char *faults = program_of(shell, "", repeated(shell, "Unknown@; ", 3 * MAX_ERRORS));
    assert_int_equal(read_bytes(shell, faults, strlen(faults))->diag.error_count, MAX_ERRORS + 2);
}

/* With 2^200 paths, only a check that visits each routine once can finish. */
static void a_doubling_call_graph_is_followed_to_its_end(void **state) {
    Shell *shell = *state;
    const char *routines = JOIN(shell, "var X: byte; procedure P0; begin inc(X) end; %s",
                                repeated(shell, "procedure P^; begin P@; P@ end; ", 200));
    accepted(shell, program_of(shell, routines, "X := 0; nes.on_vblank(P200)"));
    rejected(shell, E_UNASSIGNED, program_of(shell, routines, "P200"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(every_runtime_body_checks),
        SHELL_TEST(only_strings_used_as_values_are_stored_and_only_once),
        SHELL_TEST(a_charmap_gives_tiles_to_any_characters),
        SHELL_TEST(directives_become_settings),
        SHELL_TEST(constants_and_literals_reserve_slots_but_comparisons_do_not),
        SHELL_TEST(carries_trap_only_where_they_spoil_a_result),
        SHELL_TEST(only_variables_that_lack_a_proof_start_at_zero),
        SHELL_TEST(misspellings_get_suggestions),
        SHELL_TEST(text_may_be_saved_in_any_usual_form),
        SHELL_TEST(a_unit_must_be_what_uses_names),
        SHELL_TEST(limits_hold_exactly),
        SHELL_TEST(runaway_inputs_are_refused),
        SHELL_TEST(a_doubling_call_graph_is_followed_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
