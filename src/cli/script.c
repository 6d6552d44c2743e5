/* Reads a play test, a line at a time. An error ends its line, and reading goes on with the next. */
#include "cli/script.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli/codes.h"

enum { MAX_STEPS = 200000, MAX_SELECTORS = 64, MAX_ERRORS = 50, DEFAULT_PATIENCE = 600 };

const char *const relation_names[RELATION_COUNT] = {"=", "<>", "<", "<=", ">", ">="};

typedef struct {
    Span span;
    int first_step, count;
} Repeat;

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Script *script;
    Span line, token, previous; /* the token is empty at the end of the line */
    bool failed;                /* on this line */
    int selectors;              /* likewise */
    VEC(Repeat) repeats;
    int64_t frames;
} Reader;

static const char *text_at(Span span) { return span.source->text + span.offset; }
static bool is_word_character(char c) { return isalnum((uint8_t)c) || c == '_' || (uint8_t)c >= 0x80; }
static bool is_quote(char c) { return c == '\'' || c == '"'; }

/* Up to the closing quote or the end of the line. A doubled quote stands for itself. */
static int quoted_length(const char *text, int room) {
    int length = 1;
    while (length < room)
        if (text[length++] == text[0] && (length == room || text[length++] != text[0]))
            return text[length - 1] == text[0] ? length : length - 1;
    return length;
}

static void advance(Reader *reader) {
    const char *text = reader->line.source->text;
    int at = reader->token.offset + reader->token.length, end = reader->line.offset + reader->line.length, length = 1;
    while (at < end && isspace((uint8_t)text[at]))
        at++;
    if (at >= end || text[at] == '#' || strncmp(text + at, "//", 2) == 0)
        length = 0;
    else if (is_quote(text[at]))
        length = quoted_length(text + at, end - at);
    else if (is_word_character(text[at]) || text[at] == '$' || text[at] == '%')
        while (at + length < end && is_word_character(text[at + length]))
            length++;
    else if (text[at] == '<' || text[at] == '>')
        length += text[at + 1] == '=' || strncmp(text + at, "<>", 2) == 0;
    reader->previous = reader->token;
    reader->token = (Span){reader->line.source, at, length};
}

static bool accept(Reader *reader, const char *word) {
    bool matches = !reader->failed && (size_t)reader->token.length == strlen(word) &&
                   strncasecmp(text_at(reader->token), word, strlen(word)) == 0;
    if (matches)
        advance(reader);
    return matches;
}

static void fail(Reader *reader, const char *wanted, const char *example) {
    Span token = reader->token;
    if (reader->failed)
        return;
    reader->failed = true;
    if (token.length)
        diag_error(reader->diag, token, E_SCRIPT_SYNTAX, "expected %s, not '%.*s'", wanted, MIN(token.length, 40),
                   text_at(token));
    else
        diag_error(reader->diag, token, E_SCRIPT_SYNTAX, "expected %s before the end of the line", wanted);
    diag_fix(reader->diag, "write it like this: %s", example);
}

static void require(Reader *reader, const char *word, const char *example) {
    if (!accept(reader, word))
        fail(reader, arena_format(reader->arena, "'%s'", word), example);
}

static Span span_since(const Reader *reader, Span start) {
    start.length = MAX(0, reader->previous.offset + reader->previous.length - start.offset);
    return start;
}

static bool accept_number(Reader *reader, int *number) {
    const char *text = text_at(reader->token);
    int base = *text == '$' ? 16 : *text == '%' ? 2 : 10;
    const char *digits = text + (base != 10);
    if (reader->failed || !reader->token.length || !isxdigit((uint8_t)*digits))
        return false;
    char *end;
    long value = strtol(digits, &end, base);
    if (end != text + reader->token.length || value > INT32_MAX)
        return false;
    *number = (int)value;
    advance(reader);
    return true;
}

static int read_count(Reader *reader, const char *example) {
    int count = 0;
    if (!accept_number(reader, &count))
        fail(reader, "a number", example);
    return count;
}

static int read_frames(Reader *reader, const char *example) {
    int count = read_count(reader, example);
    if (!accept(reader, "frames"))
        accept(reader, "frame");
    return count;
}

static const char *read_text(Reader *reader, const char *example) {
    const char *quoted = text_at(reader->token);
    int length = reader->token.length;
    char *text = NEW_ARRAY(reader->arena, char, length + 1), *next = text;
    for (int at = 1; at < length && is_quote(quoted[0]); at++) {
        if (quoted[at] == quoted[0] && ++at == length) {
            advance(reader);
            return text;
        }
        *next++ = quoted[at];
    }
    fail(reader, "text between quotes", example);
    return text;
}

static const char *read_path(Reader *reader, const char *example) {
    return path_beside(reader->arena, reader->line.source->path, read_text(reader, example));
}

static const char *read_name(Reader *reader) {
    const char *name = arena_string(reader->arena, text_at(reader->token), (size_t)reader->token.length);
    if (!is_word_character(*name) || isdigit((uint8_t)*name))
        fail(reader, "a name or a value", "expect Enemies[2].X >= 100");
    advance(reader);
    return name;
}

static Operand *new_operand(Reader *reader, Operand operand) {
    return arena_copy(reader->arena, &operand, sizeof operand);
}

static bool accept_selector(Reader *reader, const char *mark) {
    if (reader->selectors > MAX_SELECTORS)
        fail(reader, "a simpler value", "expect Grid[Row, 3] = 0");
    bool accepted = accept(reader, mark);
    reader->selectors += accepted;
    return accepted;
}

static const Operand *read_operand(Reader *reader) {
    Span start = reader->token;
    Operand *operand = new_operand(reader, (Operand){.kind = OPERAND_NUMBER});
    if (accept(reader, "-"))
        operand->number = -read_count(reader, "expect Speed = -2");
    else if (is_quote(*text_at(start)))
        *operand = (Operand){.kind = OPERAND_TEXT, .text = read_text(reader, "expect nes.text[2, 3] = 'SCORE'")};
    else if (!accept_number(reader, &operand->number))
        *operand = (Operand){.kind = OPERAND_NAME, .text = read_name(reader)};
    for (;;) {
        operand->span = span_since(reader, start);
        if (accept_selector(reader, ".")) {
            operand =
                new_operand(reader, (Operand){.kind = OPERAND_FIELD, .text = read_name(reader), .whole = operand});
        } else if (accept_selector(reader, "[")) {
            do {
                operand = new_operand(
                    reader, (Operand){.kind = OPERAND_ELEMENT, .whole = operand, .index = read_operand(reader)});
                operand->span = span_since(reader, start);
            } while (accept_selector(reader, ","));
            require(reader, "]", "expect Grid[Row, 3] = 0");
        } else {
            return operand;
        }
    }
}

/* `Flag` means `Flag = true`, and `not Flag` means `Flag = false`. */
static Condition read_condition(Reader *reader) {
    bool is_negated = accept(reader, "not");
    const Operand *left = read_operand(reader);
    for (int relation = 0; relation < RELATION_COUNT && !is_negated; relation++)
        if (accept(reader, relation_names[relation]))
            return (Condition){left, read_operand(reader), (Relation)relation};
    Operand truth = {.kind = OPERAND_NAME, .span = left->span, .text = is_negated ? "false" : "true"};
    return (Condition){left, new_operand(reader, truth), RELATION_EQUAL};
}

static void read_buttons(Reader *reader, uint8_t pads[2]) {
    static const char *const names[] = {"a", "b", "select", "start", "up", "down", "left", "right"};
    do {
        bool is_second = accept(reader, "2");
        if (is_second || accept(reader, "1"))
            require(reader, ":", "hold right + 2:left 30");
        int bit = 0;
        while (bit < COUNT_OF(names) && !accept(reader, names[bit]))
            bit++;
        if (bit == COUNT_OF(names))
            fail(reader, "a button (a, b, select, start, up, down, left or right)", "hold right + a 30");
        pads[is_second] |= 1 << bit;
    } while (accept(reader, "+"));
}

static void add_step(Reader *reader, Step step) {
    Script *script = reader->script;
    reader->frames += step.kind == STEP_HOLD ? step.frames : 0;
    if (reader->frames <= MAX_SCRIPT_FRAMES && step.frames <= MAX_SCRIPT_FRAMES && script->steps.count < MAX_STEPS) {
        PUSH(reader->arena, script->steps, step);
    } else if (!reader->failed) {
        reader->failed = true;
        diag_error(reader->diag, reader->line, E_SCRIPT_SYNTAX, "a test may have at most %d frames and %d steps",
                   MAX_SCRIPT_FRAMES, MAX_STEPS);
        diag_fix(reader->diag, "split it into several tests");
    }
}

static void read_duration(Reader *reader, Step *step) {
    if (accept(reader, "until")) {
        step->kind = STEP_HOLD_UNTIL;
        step->condition = read_condition(reader);
        step->frames =
            accept(reader, "within") ? read_frames(reader, "wait until Lives = 0 within 900") : DEFAULT_PATIENCE;
    } else {
        accept(reader, "for");
        step->frames = read_frames(reader, "hold right + a 30, wait 10, or wait until Lives = 0");
    }
}

static void read_step(Reader *reader) {
    Span start = reader->token;
    Step step = {.kind = STEP_HOLD};
    bool is_press = accept(reader, "press"), is_forbid = !is_press && accept(reader, "forbid");
    if (is_press) {
        read_buttons(reader, step.pads);
        step.frames = 1;
    } else if (is_forbid || accept(reader, "allow")) {
        step.kind = is_forbid ? STEP_FORBID_SLOW_FRAMES : STEP_ALLOW_SLOW_FRAMES;
        require(reader, "slow", "forbid slow frames");
        require(reader, "frames", "forbid slow frames");
    } else if (accept(reader, "hold")) {
        read_buttons(reader, step.pads);
        read_duration(reader, &step);
    } else if (accept(reader, "wait")) {
        read_duration(reader, &step);
    } else if (!accept(reader, "expect")) {
        fail(reader, "hold, press, wait, expect, repeat, end, forbid, allow, program or region", "hold right 30");
    } else if (accept(reader, "screenshot")) {
        step = (Step){.kind = STEP_SCREENSHOT, .path = read_path(reader, "expect screenshot 'title.png'")};
    } else {
        step = (Step){.kind = STEP_EXPECT, .condition = read_condition(reader)};
    }
    step.span = span_since(reader, start);
    add_step(reader, step);
    if (is_press)
        add_step(reader, (Step){.kind = STEP_HOLD, .span = step.span, .frames = 1});
}

static void unroll(Reader *reader, Repeat repeat) {
    Script *script = reader->script;
    int end = script->steps.count;
    if (repeat.count == 0)
        script->steps.count = repeat.first_step;
    for (int round = 1; round < repeat.count && end > repeat.first_step && !reader->failed; round++)
        for (int i = repeat.first_step; i < end; i++)
            add_step(reader, script->steps.items[i]);
}

static void read_line(Reader *reader) {
    Script *script = reader->script;
    Span start = reader->token;
    if (accept(reader, "program")) {
        script->program = read_path(reader, "program '../main.nsp'");
    } else if (accept(reader, "region")) {
        script->has_region = true;
        script->region = REGION_NTSC;
        while (script->region < REGION_COUNT && !accept(reader, region_names[script->region]))
            script->region++;
        if (script->region == REGION_COUNT)
            fail(reader, "ntsc, pal or dendy", "region pal");
    } else if (accept(reader, "repeat")) {
        PUSH(reader->arena, reader->repeats, (Repeat){start, script->steps.count, read_count(reader, "repeat 10")});
    } else if (reader->repeats.count && accept(reader, "end")) {
        unroll(reader, POP(reader->repeats));
    } else if (start.length) {
        read_step(reader);
    }
    if (reader->token.length)
        fail(reader, "the end of the line", "one step on each line, with any comment after #");
}

Script *parse_play_test(Arena *arena, Diagnostics *diag, const Source *source) {
    Reader reader = {.arena = arena, .diag = diag, .script = NEW(arena, Script)};
    int errors = 0;
    for (int line = 1; line <= source->line_starts.count && errors < MAX_ERRORS; line++) {
        reader.line = source_line(source, line);
        reader.token = (Span){source, reader.line.offset, 0};
        reader.failed = false;
        reader.selectors = 0;
        advance(&reader);
        read_line(&reader);
        errors += reader.failed;
        if (reader.frames > MAX_SCRIPT_FRAMES || reader.script->steps.count == MAX_STEPS)
            errors = reader.failed ? MAX_ERRORS : errors;
    }
    if (reader.repeats.count && !errors) {
        diag_error(diag, LAST(reader.repeats).span, E_SCRIPT_SYNTAX, "this 'repeat' has no 'end'");
        diag_fix(diag, "put 'end' on a line after the steps to repeat");
        errors++;
    }
    return errors ? NULL : reader.script;
}
