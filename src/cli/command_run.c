/* `nespc run`: builds, and starts the user's emulator. */
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/codes.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/report.h"

extern char **environ;

static bool is_program(const char *path) { return is_file(path) && access(path, X_OK) == 0; }

static const char *find_on_path(Arena *arena, const char *name) {
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        const char *path = arena_format(arena, "%.*s/%s", length, folder, name);
        if (length && is_program(path))
            return path;
        folder += length;
    }
    return NULL;
}

static const char *find_emulator(Invocation *invocation) {
    static const char *const known[] = {"Mesen", "mesen", "fceux", "nestopia"};
    const char *chosen = invocation->options[OPTION_EMULATOR];
    chosen = chosen ? chosen : getenv("NESPC_EMULATOR");
    for (int i = 0; i < COUNT_OF(known) && !(chosen && *chosen); i++)
        chosen = find_on_path(invocation->arena, known[i]);
    if (chosen)
        return chosen;
    diag_error(&invocation->diag, (Span){0}, E_NO_EMULATOR,
               "no emulator found: Mesen, fceux and nestopia are not on PATH");
    diag_fix(&invocation->diag, "install one (`sudo apt install fceux`, or Mesen from https://www.mesen.ca), or name "
                                "yours with --emulator or NESPC_EMULATOR");
    return NULL;
}

/* The emulator is a program's path, or a shell command as EDITOR is. The ROM's path is never read by the shell. */
static pid_t start_emulator(Invocation *invocation, const char *emulator) {
    Arena *arena = invocation->arena;
    const char *rom = path_resolve(arena, rom_path(invocation));
    const char *direct[] = {emulator, rom, NULL};
    const char *by_shell[] = {"/bin/sh", "-c", arena_format(arena, "exec %s \"$1\"", emulator), "nespc", rom, NULL};
    const char **arguments = strchr(emulator, '/') && is_program(emulator) ? direct : by_shell;
    fflush(stdout);
    pid_t child;
    int problem = posix_spawn(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ);
    if (!problem)
        return child;
    diag_error(&invocation->diag, (Span){0}, E_NO_EMULATOR, "cannot start '%s': %s", emulator, strerror(problem));
    diag_fix(&invocation->diag, "name a working emulator with --emulator or NESPC_EMULATOR");
    return 0;
}

static int emulator_ended(Invocation *invocation, const char *emulator, int status) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return STATUS_OK;
    diag_error(&invocation->diag, (Span){0}, E_NO_EMULATOR, "the emulator '%s' failed", emulator);
    diag_fix(&invocation->diag, "see its message above, or name another with --emulator or NESPC_EMULATOR");
    return STATUS_FAILED;
}

/* Differs whenever one of the files does. */
static const char *file_stamps(Arena *arena, const StringList *paths) {
    Text stamps = {0};
    FOR_EACH (const char *, path, *paths) {
        struct stat status = {0};
        stat(path, &status);
        text_format(arena, &stamps, "%lld.%ld %lld %llu\n", (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                    (long long)status.st_size, (unsigned long long)status.st_ino);
    }
    return stamps.items;
}

typedef struct {
    Arena arena;       /* of the last build */
    StringList inputs; /* empty if it failed */
    const char *stamps, *errors;
} Watched;

/* A failed build cannot say which files it needs, so it is simply tried again, and speaks when its errors change. */
static bool rebuild_if_changed(const Invocation *invocation, Watched *watched) {
    Watched next = {0};
    if (watched->inputs.count && strcmp(file_stamps(&next.arena, &watched->inputs), watched->stamps) == 0) {
        arena_free(&next.arena);
        return false;
    }
    Invocation attempt = *invocation;
    attempt.arena = &next.arena;
    attempt.diag = (Diagnostics){.arena = &next.arena};
    const Build *build = build_rom(&attempt);
    if (build) {
        next.inputs = build_inputs(&next.arena, build);
        next.stamps = file_stamps(&next.arena, &next.inputs);
    } else {
        next.errors = format_diagnostics(&attempt.diag, false).items;
        if (!watched->errors || strcmp(watched->errors, next.errors) != 0)
            print_diagnostics(&attempt.diag, stderr);
    }
    arena_free(&watched->arena);
    *watched = next;
    return build;
}

/* Ends when the user closes the emulator. */
static int watch(Invocation *invocation, const char *emulator) {
    static const struct timespec pause = {.tv_nsec = 250000000};
    Watched watched = {0};
    pid_t child = 0;
    int status = 0;
    do {
        if (rebuild_if_changed(invocation, &watched)) {
            if (child && kill(child, SIGTERM) == 0)
                waitpid(child, NULL, 0);
            child = start_emulator(invocation, emulator);
            if (!child)
                break;
        }
        nanosleep(&pause, NULL);
    } while (!child || waitpid(child, &status, WNOHANG) == 0);
    arena_free(&watched.arena);
    return child ? emulator_ended(invocation, emulator, status) : STATUS_FAILED;
}

int command_run(Invocation *invocation) {
    bool watches = invocation->options[OPTION_WATCH];
    if (watches ? !read_source(invocation->arena, &invocation->diag, source_operand(invocation))
                : !build_rom(invocation))
        return STATUS_FAILED;
    const char *emulator = find_emulator(invocation);
    if (emulator && watches)
        return watch(invocation, emulator);
    pid_t child = emulator ? start_emulator(invocation, emulator) : 0;
    int status;
    return child && waitpid(child, &status, 0) == child ? emulator_ended(invocation, emulator, status) : STATUS_FAILED;
}
