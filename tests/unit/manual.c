/* The manual covers every error code, builtin and option, and its tutorial works as written. */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/command.h"
#include "support/shell.h"

static const char *read_text(Arena *arena, const char *path) {
    Bytes bytes;
    assert_int_equal(read_file(arena, path, 1 << 22, &bytes), 0);
    return (const char *)bytes.items;
}

static const char *read_all(Arena *arena, const char *folder, const char *extension, const char *name_part) {
    StringList paths = {0};
    Text text = {0};
    find_files(arena, arena_format(arena, PROJECT_DIR "/%s", folder), extension, &paths);
    FOR_EACH (const char *, path, paths)
        if (strstr(path_base_name(path), name_part))
            text_format(arena, &text, "%s\n", read_text(arena, path));
    assert_true(text.count > 0);
    return text.items;
}

/* Marks each four-digit number that follows `before`. */
static void mark_codes(const char *text, const char *before, bool marks[10000]) {
    for (const char *at = text; (at = strstr(at, before));) {
        at += strlen(before);
        if (strspn(at, "0123456789") == 4)
            marks[atoi(at)] = true;
    }
}

/* Marks each `E_NAME = 1234` and `W_NAME = 1234`. */
static void mark_defined_codes(const char *text, bool marks[10000]) {
    for (const char *at = text; (at = strchr(at + 1, '_'));) {
        const char *end = at + strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        bool is_code = (at[-1] == 'E' || at[-1] == 'W') && at[-2] == ' ' && strncmp(end, " = ", 3) == 0;
        if (is_code && strspn(end + 3, "0123456789") == 4)
            marks[atoi(end + 3)] = true;
    }
}

static void each_code_has_an_entry_and_each_entry_a_code(void **state) {
    Arena *arena = &((Shell *)*state)->arena;
    bool raised[10000] = {0}, explained[10000] = {0};
    mark_defined_codes(read_all(arena, "src", ".h", ""), raised);
    mark_defined_codes(read_all(arena, "src", ".c", ""), raised);
    const char *runtime = read_all(arena, "runtime", ".nsp", ""), *entries = read_all(arena, "docs/errors", ".md", "");
    mark_codes(runtime, "(E", raised);
    mark_codes(runtime, ", E", raised);
    mark_codes(entries, "\n## E", explained);
    mark_codes(entries, "\n## W", explained);
    Text missing = {0};
    for (int code = 0; code < COUNT_OF(raised); code++)
        if (raised[code] != explained[code])
            text_format(arena, &missing, "%d is %s\n", code, raised[code] ? "not in docs/errors" : "never raised");
    if (missing.count)
        fail_msg("%s", missing.items);
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (!isalnum((uint8_t)at[strlen(word)]) && at[strlen(word)] != '_' && !isalnum((uint8_t)at[-1]) &&
            at[-1] != '_')
            return true;
    return false;
}

/* A public name is the first word after its attributes that is not a keyword. */
static void each_builtin_is_in_the_reference(void **state) {
    Arena *arena = &((Shell *)*state)->arena;
    const char *reference =
        arena_format(arena, " %s%s%s", read_all(arena, "docs", ".md", "runtime.md"),
                     read_all(arena, "docs", ".md", "sound.md"), read_all(arena, "docs", ".md", "assets.md"));
    Text missing = {0};
    int count = 0;
    for (const char *at = read_all(arena, "runtime", ".nsp", ""); (at = strstr(at, "[public")); count++) {
        const char *name;
        at = strchr(at, ']') + 1;
        do {
            at += strspn(at, " \n");
            name = arena_string(arena, at, strcspn(at, " \n:;(=,"));
            at += strlen(name);
        } while (strcmp(name, "procedure") == 0 || strcmp(name, "function") == 0);
        if (!has_word(reference, name))
            text_format(arena, &missing, " %s", name);
    }
    assert_true(count > 50);
    if (missing.count)
        fail_msg("undocumented:%s", missing.items);
}

static void each_command_and_option_is_in_the_manual(void **state) {
    Arena *arena = &((Shell *)*state)->arena;
    const char *manual = read_all(arena, "docs", ".md", "");
    for (const Command *command = commands; command->name; command++) {
        assert_true(has_word(manual, arena_format(arena, "nespc %s", command->name)));
        OptionList options = command_options(arena, command);
        FOR_EACH (Option, option, options)
            if (!has_word(manual, arena_format(arena, "--%s", option.name)))
                fail_msg("--%s is undocumented", option.name);
    }
}

/* Applies a block of lines that start with ' ', '-' or '+' to the one place in main.nsp that it fits. */
static void apply_change(Shell *shell, const char *block) {
    Arena *arena = &shell->arena;
    Text before = {0}, after = {0};
    for (const char *line = block, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *text = line + (line < end);
        if (*line != '+')
            text_append(arena, &before, text, (size_t)(end + 1 - text));
        if (*line != '-')
            text_append(arena, &after, text, (size_t)(end + 1 - text));
    }
    const char *program = shell_read(shell, "coins/main.nsp");
    assert_contains(program, before.items);
    const char *at = strstr(program, before.items);
    assert_null(strstr(at + 1, before.items));
    shell_write(shell, "coins/main.nsp",
                arena_format(arena, "%.*s%s%s", (int)(at - program), program, after.items, at + before.count));
}

/* A `sh` block is run, a `diff` block is applied, and a `text` block that starts with "# tests/" is saved. */
static void the_tutorial_works(void **state) {
    Shell *shell = *state;
    Arena *arena = &shell->arena;
    for (const char *at = read_text(arena, PROJECT_DIR "/docs/tutorial.md"); (at = strstr(at, "\n```"));) {
        const char *kind = at + 4, *start = strchr(kind, '\n') + 1, *end = strstr(start, "```\n");
        const char *block = arena_string(arena, start, (size_t)(end - start));
        if (strncmp(kind, "sh\n", 3) == 0)
            RUN(shell, 0,
                arena_format(arena, "set -e; export NESPC_EMULATOR=true; test -d coins && cd coins\n%s", block));
        else if (strncmp(kind, "diff\n", 5) == 0)
            apply_change(shell, block);
        else if (strncmp(block, "# tests/", 8) == 0)
            shell_write(shell, arena_format(arena, "coins/%.*s", (int)strcspn(block + 2, "\n"), block + 2), block);
        else if (strncmp(kind, "pascal\n", 7) == 0)
            assert_contains(shell_read(shell, "coins/main.nsp"), block);
        at = end + 3;
    }
    RUN(shell, 0, "cd coins && nespc test");
    assert_contains(shell->out, "3 passed, 0 failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHELL_TEST(each_code_has_an_entry_and_each_entry_a_code),
        SHELL_TEST(each_builtin_is_in_the_reference),
        SHELL_TEST(each_command_and_option_is_in_the_manual),
        SHELL_TEST(the_tutorial_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
