/* Runs cc65's tools in a temporary folder. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "link/codes.h"
#include "link/parts.h"

extern char **environ;

enum { MAX_LOG_BYTES = 1 << 20 };

static bool report_folder(Workshop *workshop, const char *path) {
    diag_error(workshop->diag, workshop->span, E_LINK_TOOL, "cannot write '%s': %s", path, strerror(errno));
    diag_fix(workshop->diag, "set TMPDIR to a folder that has room for temporary files");
    return false;
}

bool workshop_open(Workshop *workshop) {
    const char *parent = getenv("TMPDIR");
    char *pattern = arena_format(workshop->arena, "%s/nespc-XXXXXX", parent && *parent ? parent : "/tmp");
    workshop->folder = mkdtemp(pattern);
    return workshop->folder || report_folder(workshop, pattern);
}

void workshop_close(Workshop *workshop) {
    FOR_EACH (const char *, path, workshop->files)
        remove(path);
    if (workshop->folder)
        rmdir(workshop->folder);
}

const char *workshop_path(Workshop *workshop, const char *name) {
    const char *path = arena_format(workshop->arena, "%s/%s", workshop->folder, name);
    PUSH(workshop->arena, workshop->files, path);
    return path;
}

bool workshop_write(Workshop *workshop, const char *name, const void *data, size_t size) {
    const char *path = workshop_path(workshop, name);
    FILE *file = fopen(path, "wb");
    bool is_written = file && (!size || fwrite(data, 1, size, file) == size);
    return (file && fclose(file) == 0 && is_written) || report_folder(workshop, path);
}

const char *workshop_run(Workshop *workshop, const char *const *arguments, bool *succeeded) {
    const char *log = workshop_path(workshop, "log");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int problem = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ), status = 0;
    posix_spawn_file_actions_destroy(&actions);
    if (problem) {
        diag_error(workshop->diag, workshop->span, E_LINK_TOOL, "linking needs %s, which cannot be started: %s",
                   arguments[0], strerror(problem));
        diag_fix(workshop->diag, "install cc65 (`apt install cc65`, or from cc65.github.io) and put it on PATH");
        return NULL;
    }
    *succeeded = waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
    Bytes output = {0};
    if (read_file(workshop->arena, log, MAX_LOG_BYTES, &output))
        return "";
    while (output.count && output.items[output.count - 1] == '\n')
        output.items[--output.count] = 0;
    return (const char *)output.items;
}
