/* Every example in the README and the language reference builds, with no warning. */
#include <string.h>

#include "base/file.h"
#include "support/shell.h"

static int build_examples(Shell *shell, const char *path) {
    static const char opening[] = "```pascal\n", unit[] = "unit ";
    Bytes page;
    assert_int_equal(read_file(&shell->arena, path, 1 << 20, &page), 0);
    int programs = 0;
    for (const char *at = (const char *)page.items; (at = strstr(at, opening));) {
        at += strlen(opening);
        const char *text = arena_string(&shell->arena, at, strstr(at, "```") - at);
        if (strncmp(text, unit, strlen(unit)) == 0) {
            const char *name = text + strlen(unit);
            shell_write(shell, arena_format(&shell->arena, "%.*s.nsp", (int)strcspn(name, ";"), name), text);
            continue;
        }
        shell_write(shell, "main.nsp", text);
        RUN(shell, 0, "nespc check main.nsp");
        assert_string_equal(shell->err, "");
        programs++;
    }
    return programs;
}

static void every_example_builds(void **state) {
    assert_true(build_examples(*state, PROJECT_DIR "/docs/language.md") >= 8);
    assert_int_equal(build_examples(*state, PROJECT_DIR "/README.md"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {SHELL_TEST(every_example_builds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
