/* `nespc completion`: shell scripts made from the tables of commands and options. Anything else completes as a file. */
#include <string.h>

#include "cli/command.h"

/* The words that an option's value can be, or NULL. */
static const char *choices(const Option *option) {
    switch (option->id) {
    case OPTION_REGION: return "ntsc pal dendy";
    case OPTION_COUNT + SETTING_MIRRORING: return "horizontal vertical";
    case OPTION_COUNT + SETTING_SPRITE_SIZE: return "8x8 8x16";
    case OPTION_COUNT + SETTING_OPTIMIZE: return "0 s 2";
    default: return NULL;
    }
}

static void print_bash_case(Arena *arena, const Command *command, const char *pattern) {
    OptionList options = command_options(arena, command);
    printf("    %s)\n        case $previous in\n", pattern);
    FOR_EACH (Option, option, options)
        if (choices(&option))
            printf("        --%s) words='%s' ;;\n", option.name, choices(&option));
    printf("        *) [[ $current == -* ]] && words='");
    FOR_EACH (Option, option, options)
        printf(" --%s", option.name);
    puts("' ;;\n        esac ;;");
}

static void print_bash(Arena *arena) {
    puts("_nespc() {\n    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
         "    case ${COMP_WORDS[1]} in");
    for (const Command *command = commands + 1; command->name; command++)
        print_bash_case(arena, command, command->name);
    print_bash_case(arena, &commands[0], "*");
    printf("    esac\n    if [[ $COMP_CWORD == 1 && $current != -* ]]; then\n        compopt -o plusdirs 2>/dev/null\n"
           "        words='");
    for (const Command *command = commands; command->name; command++)
        printf("%s ", command->name);
    puts("'\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\"\n"
         "        [[ $COMP_CWORD == 1 ]] && compgen -f -X '!*.nsp' -- \"$current\")\n"
         "}\ncomplete -o default -o filenames -F _nespc nespc");
}

/* Without the characters that end a description in a shell's quotes or zsh's brackets. */
static const char *plain(Arena *arena, const char *help) {
    Text text = {0};
    text_append(arena, &text, "", 0);
    for (const char *c = help; *c; c++)
        if (!strchr("'`[]:\\", *c))
            text_append(arena, &text, c, 1);
    return text.items;
}

static void print_zsh_case(Arena *arena, const Command *command, const char *pattern) {
    OptionList options = command_options(arena, command);
    printf("%s) _arguments", pattern);
    FOR_EACH (Option, option, options) {
        const char *joint = !option.argument ? "" : option.argument_is_optional ? "=-" : "=";
        printf(" \\\n    '*--%s%s[%s]", option.name, joint, plain(arena, option.help));
        if (option.argument)
            printf(":%s%s:%s", option.argument_is_optional ? ":" : "", option.argument,
                   choices(&option) ? arena_format(arena, "(%s)", choices(&option)) : "_files");
        printf("'");
    }
    puts(" \\\n    '*:file:_files' ;;");
}

static void print_zsh(Arena *arena) {
    puts("#compdef nespc\nlocal -a commands_of_nespc=(");
    for (const Command *command = commands; command->name; command++)
        printf("    '%s:%s'\n", command->name, plain(arena, command->summary));
    puts(")\n(( CURRENT == 2 )) && _describe command commands_of_nespc\ncase $words[2] in");
    for (const Command *command = commands + 1; command->name; command++)
        print_zsh_case(arena, command, command->name);
    print_zsh_case(arena, &commands[0], "*");
    puts("esac");
}

static void print_fish(Arena *arena) {
    Text others = {0};
    for (const Command *command = commands + 1; command->name; command++)
        text_format(arena, &others, " %s", command->name);
    for (const Command *command = commands; command->name; command++) {
        printf("complete -c nespc -n __fish_use_subcommand -a %s -d '%s'\n", command->name,
               plain(arena, command->summary));
        const char *condition = command == commands
                                    ? arena_format(arena, "not __fish_seen_subcommand_from%s", others.items)
                                    : arena_format(arena, "__fish_seen_subcommand_from %s", command->name);
        OptionList options = command_options(arena, command);
        FOR_EACH (Option, option, options) {
            printf("complete -c nespc -n '%s' -l %s -d '%s'", condition, option.name, plain(arena, option.help));
            if (choices(&option))
                printf(" -x -a '%s'", choices(&option));
            puts(option.argument && !option.argument_is_optional ? " -r" : "");
        }
    }
}

int command_completion(Invocation *invocation) {
    static const struct {
        const char *name;
        void (*print)(Arena *arena);
    } shells[] = {{"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    const char *name = invocation->operands.items[0];
    for (int i = 0; i < COUNT_OF(shells); i++)
        if (strcmp(name, shells[i].name) == 0) {
            shells[i].print(invocation->arena);
            return STATUS_OK;
        }
    fprintf(stderr, "nespc: SHELL is bash, zsh or fish, not '%s'\n", name);
    return STATUS_USAGE;
}
