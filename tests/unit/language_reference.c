/* Every example in docs/language.md builds, with no warning. */
#include <string.h>

#include "base/file.h"
#include "support/shell.h"

static void every_example_builds(void **state) {
    static const char opening[] = "```pascal\n", unit[] = "unit ";
    Shell *shell = *state;
    Bytes page;
    assert_int_equal(read_file(&shell->arena, PROJECT_DIR "/docs/language.md", 1 << 20, &page), 0);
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
    assert_true(programs >= 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {SHELL_TEST(every_example_builds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
