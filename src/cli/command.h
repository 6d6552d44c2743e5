/* The command line: which commands and options there are, and what a command is given to work with. */
#pragma once
#include <stdio.h>

#include "cli/files.h"
#include "cli/player.h"

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };

/* Those that are not build settings. */
typedef enum {
    OPTION_OUTPUT,
    OPTION_MLB,
    OPTION_NL,
    OPTION_DUMP_IR,
    OPTION_JSON,
    OPTION_WATCH,
    OPTION_EMULATOR,
    OPTION_FRAMES,
    OPTION_INPUT,
    OPTION_HTML,
    OPTION_UPDATE,
    OPTION_NO_SLOW_FRAMES,
    OPTION_REGION,
    OPTION_SEED,
    OPTION_VERSION,
    OPTION_HELP,
    OPTION_COUNT,
} OptionId;

typedef struct {
    const char *name;
    const char *argument; /* how help shows it; NULL for a switch */
    const char *help;
    char letter;
    bool argument_is_optional;
    int id; /* an OptionId, or OPTION_COUNT plus a SettingId */
} Option;
typedef VEC(Option) OptionList;

typedef struct Invocation Invocation;

typedef struct {
    const char *name, *operands, *summary;
    int (*run)(Invocation *invocation); /* gives the exit status; diagnostics that it leaves are printed */
    int min_operands, max_operands;
    bool builds;      /* it takes the build options */
    unsigned options; /* and these, as bits by OptionId */
} Command;

struct Invocation {
    Arena *arena;
    Diagnostics diag;
    const Command *command;
    StringList operands;
    Settings flags;
    const char *options[OPTION_COUNT]; /* NULL when absent; empty when given with no value */
    int frames;                        /* 0 when absent */
    uint32_t seed;
    Region region;
};

/* commands.c. The first is `build`, and the last has no name. */
extern const Command commands[];
int run_command_line(int argc, char **argv);

/* options.c */
OptionList command_options(Arena *arena, const Command *command);
/* False after printing what is wrong. argv[0] is skipped. */
bool parse_arguments(Invocation *invocation, int argc, char **argv);
void print_help(Arena *arena, const Command *command);

/* command_build.c */
/* The first operand, or main.nsp. */
const char *source_operand(const Invocation *invocation);
const char *rom_path(const Invocation *invocation);
/* Reads and compiles a file as the options say. NULL after any error. */
Build *compile_file(Invocation *invocation, const char *path);
/* Compiles, writes the ROM and the files beside it, and prints the summary. NULL after any error. */
Build *build_rom(Invocation *invocation);

/* command_screenshot.c */
Region chosen_region(const Invocation *invocation, const Script *script);
/* Reads --input, compiles the program and powers on. NULL after any error. */
const Script *prepare_to_play(Invocation *invocation, Player *player, int default_frames);
bool write_play_result(Invocation *invocation, const Player *player, OutputFile file);

int command_build(Invocation *invocation);
int command_check(Invocation *invocation);
int command_completion(Invocation *invocation);
int command_explain(Invocation *invocation);
int command_new(Invocation *invocation);
int command_profile(Invocation *invocation);
int command_run(Invocation *invocation);
int command_screenshot(Invocation *invocation);
int command_test(Invocation *invocation);
