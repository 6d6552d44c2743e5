/* `{$name argument}`: the settings that a source file makes for itself. */
#include <ctype.h>
#include <string.h>

#include "front/checker.h"

static Span trim(Span span) {
    const char *text = span.source->text;
    while (span.length && isspace((uint8_t)text[span.offset]))
        span.offset++, span.length--;
    while (span.length && isspace((uint8_t)text[span.offset + span.length - 1]))
        span.length--;
    return span;
}

static void apply_charmap(Checker *c, Span directive, Span argument) {
    Lexer lexer = {.source = argument.source, .offset = argument.offset, .names = &c->names};
    int end = argument.offset + argument.length;
    Token characters = next_token(&lexer);
    Token first = lexer.offset < end ? next_token(&lexer) : (Token){.kind = TOKEN_NUMBER};
    if (characters.kind == TOKEN_STRING && (first.kind == TOKEN_NUMBER || first.kind == TOKEN_HEX) &&
        lexer.offset == end)
        add_to_charmap(c, characters.span, first.value);
    else
        reject(c, directive, E_DIRECTIVE, "{$charmap} takes a string, then the tile of its first character",
               "write it like {$charmap ' 0123456789ABC' 0}");
}

/* NULL when its quotes do not match. */
static const char *argument_text(Checker *c, Span argument) {
    char first = argument.source->text[argument.offset];
    if (!argument.length || (first != '\'' && first != '"'))
        return span_text(c->arena, argument);
    /* A path need not be UTF-8, so the lexer's verdict does not matter; only where the string ends does. */
    Lexer lexer = {.source = argument.source, .offset = argument.offset, .names = &c->names, .in_asm = true};
    Token token = next_token(&lexer);
    bool is_whole =
        token.span.length == argument.length && argument.length > 1 && argument.source->text[lexer.offset - 1] == first;
    return is_whole ? unquote(c->arena, argument) : NULL;
}

static void apply_setting(Checker *c, SettingId id, Span directive, Span argument) {
    const SettingInfo *info = &setting_info[id];
    const char *text = argument_text(c, argument);
    if (text && (!info->argument || id == SETTING_OPTIMIZE))
        text = intern_string(&c->names, *text ? text : "on")->text;
    OptimizeLevel level;
    if (!info->argument && text && strcmp(text, "off") == 0)
        return;
    if (!info->argument && (!text || strcmp(text, "on") != 0))
        reject(c, directive, E_DIRECTIVE, say(c, "{$%s} takes no value", info->name),
               say(c, "write {$%s}", info->name));
    else if (!text || !*text)
        reject(c, directive, E_DIRECTIVE, say(c, "{$%s} takes one value: %s", info->name, info->help),
               say(c, "write it like {$%s '%s'}", info->name, info->argument));
    else if (id == SETTING_OPTIMIZE && !parse_optimize_level(text, &level))
        reject(c, directive, E_DIRECTIVE, "this is no level of optimisation", say(c, "choose %s", info->help));
    else
        setting_add(c->arena, &c->program->settings, id, (SettingValue){info->argument ? text : "", directive});
}

static void apply_directive(Checker *c, Span directive) {
    const char *text = directive.source->text + directive.offset + 2;
    int length = 0;
    while (isalnum((uint8_t)text[length]) || text[length] == '-' || text[length] == '_')
        length++;
    char *name = arena_string(c->arena, text, length);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((uint8_t)*letter));
    Span argument = trim((Span){directive.source, directive.offset + 2 + length, directive.length - 3 - length});
    if (strcmp(name, "charmap") == 0) {
        apply_charmap(c, directive, argument);
        return;
    }
    Suggestion suggestion = {.wrong = name};
    offer_spelling(&suggestion, "charmap");
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (strcmp(name, setting_info[id].name) == 0) {
            apply_setting(c, (SettingId)id, directive, argument);
            return;
        }
        offer_spelling(&suggestion, setting_info[id].name);
    }
    c->has_broken_assets = true;
    reject(
        c, directive, E_DIRECTIVE, say(c, "unknown directive {$%.40s}", name),
        suggestion_or(c->arena, &suggestion, "use the name of a build flag, or put a space after '{' for a comment"));
}

void apply_directives(Checker *c, const Module *module) {
    FOR_EACH (Span, directive, module->directives)
        apply_directive(c, directive);
}
