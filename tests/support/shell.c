#include "support/shell.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/file.h"

int shell_set_up(void **state) {
    Shell *shell = *state = calloc(1, sizeof *shell);
    shell->folder = scratch_folder(&shell->arena);
    return 0;
}

int shell_tear_down(void **state) {
    Shell *shell = *state;
    int status = system(arena_format(&shell->arena, "rm -rf '%s'", shell->folder));
    arena_free(&shell->arena);
    free(shell);
    return status;
}

static const char *path_in(Shell *shell, const char *name) {
    return arena_format(&shell->arena, "%s/%s", shell->folder, name);
}

void shell_write(Shell *shell, const char *name, const char *text) {
    assert_int_equal(make_parent_folders(&shell->arena, path_in(shell, name)), 0);
    FILE *file = fopen(path_in(shell, name), "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

const char *shell_read(Shell *shell, const char *name) {
    Bytes bytes;
    if (read_file(&shell->arena, path_in(shell, name), 1 << 24, &bytes) != 0)
        fail_msg("cannot read %s", name);
    return (const char *)bytes.items;
}

void shell_run(Shell *shell, int status, const char *command, const char *file, int line) {
    Arena *arena = &shell->arena;
    shell_write(shell, ".shell/command", command);
    int result = system(arena_format(arena, "cd '%s' && PATH='%s':$PATH bash .shell/command >.shell/out 2>.shell/err",
                                     shell->folder, path_beside(arena, NESPC_PATH, "")));
    shell->out = shell_read(shell, ".shell/out");
    shell->err = shell_read(shell, ".shell/err");
    if (WEXITSTATUS(result) != status) {
        print_error("`%s` gave %d, not %d:\n%s%s", command, WEXITSTATUS(result), status, shell->out, shell->err);
        _fail(file, line);
    }
}

void require_part(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("no \"%s\" in:\n%s\n", part, text);
        _fail(file, line);
    }
}
