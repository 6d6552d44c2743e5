/* Runs shell commands in a scratch folder, with the built nespc first on PATH. */
#pragma once
#include "support/testing.h"

typedef struct {
    Arena arena;
    const char *folder;
    const char *out, *err; /* of the last command */
} Shell;

/* cmocka fixtures: the state is a Shell in a new folder. */
int shell_set_up(void **state);
int shell_tear_down(void **state);
#define SHELL_TEST(name) cmocka_unit_test_setup_teardown(name, shell_set_up, shell_tear_down)

/* Fails the test, showing what the command printed, unless it exits with `status`. */
#define RUN(shell, status, command) shell_run(shell, status, command, __FILE__, __LINE__)
void shell_run(Shell *shell, int status, const char *command, const char *file, int line);
void shell_write(Shell *shell, const char *name, const char *text);
const char *shell_read(Shell *shell, const char *name);

#define assert_contains(text, part) require_part(text, part, __FILE__, __LINE__)
void require_part(const char *text, const char *part, const char *file, int line);
