/* Reads the options of a command, and describes them. */
#include <getopt.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/script.h"

static const Option option_table[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "FILE", "the file to write; by default named after SOURCE", .letter = 'o'},
    [OPTION_MLB] = {"mlb", NULL, .help = "also write Mesen labels (.mlb)"},
    [OPTION_NL] = {"nl", NULL, .help = "also write FCEUX labels (.nl)"},
    [OPTION_DUMP_IR] = {"dump-ir", "PASS", "verify the IR, and print it after the last pass, PASS or all",
                        .argument_is_optional = true},
    [OPTION_JSON] = {"json", NULL, .help = "print the errors and warnings as JSON"},
    [OPTION_WATCH] = {"watch", NULL, .help = "build and start again whenever a source or asset changes"},
    [OPTION_EMULATOR] = {"emulator", "COMMAND", .help = "the emulator; by default NESPC_EMULATOR, or one on PATH"},
    [OPTION_FRAMES] = {"frames", "N", .help = "how many frames to play; by default all of the input"},
    [OPTION_INPUT] = {"input", "FILE", .help = "the buttons: a play test, an FCEUX .fm2 or a .pads file"},
    [OPTION_HTML] = {"html", "FILE", "also write a page with a chart and the annotated source",
                     .argument_is_optional = true},
    [OPTION_UPDATE] = {"update", NULL, .help = "save the screenshots that the tests expect, as they look now"},
    [OPTION_NO_SLOW_FRAMES] = {"no-slow-frames", NULL, .help = "fail any test that has a slow frame"},
    [OPTION_REGION] = {"region", "NAME", .help = "the console: ntsc (the default), pal or dendy"},
    [OPTION_SEED] = {"seed", "N", .help = "chooses the noise in memory at power-on; 0 for none"},
    [OPTION_VERSION] = {"version", NULL, "print the version", .letter = 'V'},
    [OPTION_HELP] = {"help", NULL, "print this help", .letter = 'h'},
};

enum { BUILD_OPTIONS = 1u << OPTION_OUTPUT | 1u << OPTION_MLB | 1u << OPTION_NL | 1u << OPTION_DUMP_IR };

static void add_options(Arena *arena, OptionList *list, unsigned chosen) {
    for (int id = 0; id < OPTION_COUNT; id++)
        if (chosen >> id & 1) {
            PUSH(arena, *list, option_table[id]);
            LAST(*list).id = id;
        }
}

OptionList command_options(Arena *arena, const Command *command) {
    OptionList list = {0};
    add_options(arena, &list, command->options | 1u << OPTION_HELP);
    if (!command->builds)
        return list;
    add_options(arena, &list, BUILD_OPTIONS);
    for (int id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = &setting_info[id];
        char letter = id == SETTING_OPTIMIZE ? 'O' : 0;
        PUSH(arena, list, (Option){info->name, info->argument, info->help, letter, false, OPTION_COUNT + id});
    }
    return list;
}

static void print_option(Arena *arena, const Option *option) {
    const char *letter = option->letter ? arena_format(arena, "-%c,", option->letter) : "";
    const char *name = option->name;
    if (option->argument)
        name = arena_format(arena, option->argument_is_optional ? "%s[=%s]" : "%s %s", name, option->argument);
    printf("  %-3s --%-26s %s\n", letter, name, option->help);
}

void print_help(Arena *arena, const Command *command) {
    if (command == &commands[0]) {
        puts("usage: nespc SOURCE [-o ROM] [options]\n       nespc COMMAND [arguments] [options]\n\n"
             "Compiles NES Pascal to a NES ROM.\n\nCommands, each with its own --help:");
        for (const Command *each = commands; each->name; each++)
            printf("  %-22s %s\n", arena_format(arena, "%s %s", each->name, each->operands), each->summary);
    } else {
        printf("usage: nespc %s %s [options]\n\nnespc %s: %s.\n", command->name, command->operands, command->name,
               command->summary);
    }
    if (strcmp(command->operands, "[SOURCE]") == 0)
        puts("\nAfter a command, SOURCE is main.nsp by default.");
    puts("\nOptions:");
    OptionList options = command_options(arena, command);
    FOR_EACH (Option, option, options) {
        if (option.id == OPTION_OUTPUT)
            puts("\nBuild options. Asset paths are relative to SOURCE's folder:");
        print_option(arena, &option);
    }
}

static bool parse_region(const char *name, Region *region) {
    for (int i = 0; i < REGION_COUNT; i++)
        if (strcasecmp(name, region_names[i]) == 0) {
            *region = (Region)i;
            return true;
        }
    return false;
}

static bool parse_number(const char *text, long long low, long long high, long long *number) {
    char *end;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && *number >= low && *number <= high;
}

/* NULL, or what the value should have been. */
static const char *take_option(Invocation *invocation, const Option *option, const char *value) {
    long long number;
    OptimizeLevel level;
    if (option->id >= OPTION_COUNT)
        setting_add(invocation->arena, &invocation->flags, option->id - OPTION_COUNT, (SettingValue){.text = value});
    else
        invocation->options[option->id] = value;
    switch (option->id) {
    case OPTION_COUNT + SETTING_OPTIMIZE: return parse_optimize_level(value, &level) ? NULL : "0, s or 2";
    case OPTION_REGION: return parse_region(value, &invocation->region) ? NULL : "ntsc, pal or dendy";
    case OPTION_OUTPUT: return *path_base_name(value) ? NULL : "the name of a file";
    case OPTION_FRAMES:
        if (!parse_number(value, 1, MAX_SCRIPT_FRAMES, &number))
            return arena_format(invocation->arena, "a number from 1 to %d", MAX_SCRIPT_FRAMES);
        invocation->frames = (int)number;
        return NULL;
    case OPTION_SEED:
        if (!parse_number(value, 0, UINT32_MAX, &number))
            return "a number from 0 to 4294967295";
        invocation->seed = (uint32_t)number;
        return NULL;
    default: return NULL;
    }
}

enum { OPERAND = 1, FIRST_LONG_ONLY = 256 };
static int getopt_code(const Option *option) { return option->letter ? option->letter : FIRST_LONG_ONLY + option->id; }

static struct option *getopt_tables(Arena *arena, const OptionList *options, Text *letters) {
    struct option *table = NEW_ARRAY(arena, struct option, options->count + 2), *next = table;
    text_format(arena, letters, "-");
    FOR_EACH (Option, option, *options) {
        int has_argument = !option.argument              ? no_argument
                           : option.argument_is_optional ? optional_argument
                                                         : required_argument;
        *next++ = (struct option){option.name, has_argument, NULL, getopt_code(&option)};
        if (option.letter)
            text_format(arena, letters, "%c%s", option.letter, option.argument ? ":" : "");
        /* In NES Pascal 0.5.13, no other option starts with this letter. */
        if (option.id == OPTION_OUTPUT)
            *next++ = (struct option){"o", required_argument, NULL, 'o'};
    }
    return table;
}

bool parse_arguments(Invocation *invocation, int argc, char **argv) {
    Arena *arena = invocation->arena;
    OptionList options = command_options(arena, invocation->command);
    Text letters = {0};
    const struct option *table = getopt_tables(arena, &options, &letters);
    argv = arena_copy(arena, argv, sizeof *argv * (size_t)(argc + 1));
    argv[0] = arena_format(arena, "nespc");
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters.items, table, NULL)) != -1;) {
        if (code == '?')
            return false;
        if (code == OPERAND) {
            PUSH(arena, invocation->operands, optarg);
            continue;
        }
        const Option *option = options.items;
        while (getopt_code(option) != code)
            option++;
        const char *value = optarg ? optarg : "";
        if (option->id == OPTION_HTML && !*value && optind < argc &&
            !strncasecmp(path_extension(argv[optind]), ".htm", 4))
            value = argv[optind++];
        const char *wanted = take_option(invocation, option, value);
        if (wanted) {
            fprintf(stderr, "nespc: --%s takes %s, not '%s'\n", option->name, wanted, value);
            return false;
        }
    }
    for (; optind < argc; optind++)
        PUSH(arena, invocation->operands, argv[optind]);
    return true;
}
