/* The list of commands, and the choice among them. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report.h"

#define WITH(name) (1u << OPTION_##name)
#define PLAYS (WITH(REGION) | WITH(SEED))

const Command commands[] = {
    {"build", "[SOURCE]", "compile a program to a ROM; the word `build` may be left out", command_build, 0, 1, true,
     WITH(VERSION)},
    {"new", "FOLDER", "start a project with a small game, its art and a test", command_new, 1, 1, false, 0},
    {"check", "[SOURCE]", "report errors and write nothing", command_check, 0, 1, true, WITH(JSON)},
    {"run", "[SOURCE]", "build, and open the ROM in an emulator", command_run, 0, 1, true,
     WITH(WATCH) | WITH(EMULATOR)},
    {"test", "[PATH...]", "run play tests on the built-in console", command_test, 0, INT_MAX, true,
     PLAYS | WITH(UPDATE) | WITH(NO_SLOW_FRAMES)},
    {"screenshot", "[SOURCE]", "play some frames and save the picture as a PNG", command_screenshot, 0, 1, true,
     PLAYS | WITH(FRAMES) | WITH(INPUT)},
    {"profile", "[SOURCE]", "play some frames and show where the cycles go", command_profile, 0, 1, true,
     PLAYS | WITH(FRAMES) | WITH(INPUT) | WITH(HTML)},
    {"explain", "CODE", "describe an error code, such as E3008", command_explain, 1, 1, false, 0},
    {"completion", "SHELL", "print the completion script for bash, zsh or fish", command_completion, 1, 1, false, 0},
    {0},
};

static const Command *find_command(const char *name) {
    for (const Command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

static int run(Invocation *invocation, int argc, char **argv) {
    const Command *named = argc > 1 ? find_command(argv[1]) : NULL;
    const Command *command = invocation->command = named ? named : &commands[0];
    if (parse_arguments(invocation, named ? argc - 1 : argc, named ? argv + 1 : argv)) {
        if (invocation->options[OPTION_HELP]) {
            print_help(invocation->arena, command);
            return STATUS_OK;
        }
        if (invocation->options[OPTION_VERSION]) {
            puts("nespc " NESPC_VERSION);
            return STATUS_OK;
        }
        int count = invocation->operands.count;
        if (count > command->max_operands)
            fprintf(stderr, "nespc: unexpected argument '%s'\n", invocation->operands.items[command->max_operands]);
        else if (count < (named ? command->min_operands : 1))
            fprintf(stderr, "nespc: %s is missing\n", named ? command->operands : "SOURCE");
        else
            return command->run(invocation);
    }
    if (named)
        fprintf(stderr, "usage: nespc %s %s [options]\nSee `nespc %s --help`.\n", argv[1], named->operands, argv[1]);
    else
        fputs("usage: nespc SOURCE [-o ROM] [options]\nSee `nespc --help` for the options and commands.\n", stderr);
    return STATUS_USAGE;
}

int run_command_line(int argc, char **argv) {
    Arena arena = {0};
    Invocation invocation = {.arena = &arena, .diag = {.arena = &arena}, .seed = 1};
    int status = run(&invocation, argc, argv);
    print_diagnostics(&invocation.diag, stderr);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "nespc: cannot write to standard output: %s\n", strerror(errno));
        status = STATUS_FAILED;
    }
    arena_free(&arena);
    return status;
}
