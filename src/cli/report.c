#include "cli/report.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Diagnostic *diagnostic;
    int file; /* files stand in the order of their first message, after the messages with no place */
} Entry;

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    if (a->file != b->file)
        return a->file - b->file;
    int distance = a->diagnostic->span.offset - b->diagnostic->span.offset;
    return distance ? distance : (int)(a->diagnostic - b->diagnostic);
}

static Entry *sort_by_place(const Diagnostics *diag) {
    Entry *entries = NEW_ARRAY(diag->arena, Entry, diag->list.count + 1);
    VEC(const Source *) files = {0};
    PUSH(diag->arena, files, NULL);
    for (int i = 0; i < diag->list.count; i++) {
        const Diagnostic *diagnostic = &diag->list.items[i];
        int file = 0;
        while (file < files.count && files.items[file] != diagnostic->span.source)
            file++;
        if (file == files.count)
            PUSH(diag->arena, files, diagnostic->span.source);
        entries[i] = (Entry){diagnostic, file};
    }
    qsort(entries, (size_t)diag->list.count, sizeof *entries, compare_entries);
    return entries;
}

void append_printable(Arena *arena, Text *text, const char *bytes, int size) {
    int start = text->count;
    text_append(arena, text, bytes, (size_t)size);
    for (char *c = text->items + start; c < text->items + text->count; c++)
        if (((uint8_t)*c < ' ' && *c != '\t' && *c != '\n') || *c == 0x7F)
            *c = '?';
}

static bool continues_character(char byte) { return ((uint8_t)byte & 0xC0) == 0x80; }

typedef struct {
    const char *bold, *accent, *fix, *plain;
} Colours;

/* Of a long line, only the part around the span is shown. */
static void append_excerpt(Arena *arena, Text *text, Span span, const Colours *colours) {
    enum { REACH = 100 };
    const char *bytes = span.source->text;
    Span line = source_line(span.source, span_line(span));
    int line_end = line.offset + line.length;
    int start = MAX(line.offset, span.offset - REACH), end = MIN(line_end, start + 2 * REACH);
    while (start > line.offset && start < end && continues_character(bytes[start]))
        start++;
    while (end < line_end && end > start && continues_character(bytes[end]))
        end--;
    if (start >= end)
        return;
    const char *cut = start > line.offset ? "..." : "";
    text_format(arena, text, "%5d | %s", span_line(span), cut);
    append_printable(arena, text, bytes + start, end - start);
    int margin = MAX(5, snprintf(NULL, 0, "%d", span_line(span)));
    text_format(arena, text, "%s\n%*s | %*s", end < line_end ? "..." : "", margin, "", (int)strlen(cut), "");
    for (int at = start; at < span.offset; at++)
        if (!continues_character(bytes[at]))
            text_append(arena, text, bytes[at] == '\t' ? "\t" : " ", 1);
    text_format(arena, text, "%s^", colours->accent);
    for (int at = span.offset + 1; at < MIN(end, span.offset + span.length); at++)
        if (!continues_character(bytes[at]))
            text_append(arena, text, "^", 1);
    text_format(arena, text, "%s\n", colours->plain);
}

static const char *code_name(Arena *arena, const Diagnostic *diagnostic) {
    return arena_format(arena, "%c%04d", diagnostic->is_warning ? 'W' : 'E', diagnostic->code);
}

static const char *severity(const Diagnostic *diagnostic) { return diagnostic->is_warning ? "warning" : "error"; }

static void append_diagnostic(Arena *arena, Text *text, const Diagnostic *diagnostic, bool in_colour) {
    Colours colours = {"", "", "", ""};
    if (in_colour)
        colours = (Colours){"\033[1m", diagnostic->is_warning ? "\033[1;35m" : "\033[1;31m", "\033[1;32m", "\033[0m"};
    Span span = diagnostic->span;
    const char *place =
        span.source ? arena_format(arena, "%s:%d:%d", span.source->path, span_line(span), span_column(span)) : "nespc";
    text_format(arena, text, "%s", colours.bold);
    append_printable(arena, text, place, (int)strlen(place));
    text_format(arena, text, ": %s%s %s:%s ", colours.accent, severity(diagnostic), code_name(arena, diagnostic),
                colours.plain);
    append_printable(arena, text, diagnostic->message, (int)strlen(diagnostic->message));
    text_append(arena, text, "\n", 1);
    if (span.source)
        append_excerpt(arena, text, span, &colours);
    if (diagnostic->fix) {
        text_format(arena, text, "  %sfix:%s ", colours.fix, colours.plain);
        append_printable(arena, text, diagnostic->fix, (int)strlen(diagnostic->fix));
        text_append(arena, text, "\n", 1);
    }
}

Text format_diagnostics(const Diagnostics *diag, bool in_colour) {
    Text text = {0};
    text_append(diag->arena, &text, "", 0);
    const Entry *entries = sort_by_place(diag);
    for (int i = 0; i < diag->list.count; i++)
        append_diagnostic(diag->arena, &text, entries[i].diagnostic, in_colour);
    return text;
}

void print_diagnostics(Diagnostics *diag, FILE *stream) {
    if (!diag->list.count)
        return;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool in_colour = isatty(fileno(stream)) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
    fflush(stdout);
    fputs(format_diagnostics(diag, in_colour).items, stream);
    *diag = (Diagnostics){.arena = diag->arena};
}

/* JSON must be UTF-8, which a path or a quoted piece of source need not be. */
static json_t *json_text(Arena *arena, const char *text) {
    json_t *string = text ? json_string(text) : json_null();
    if (string)
        return string;
    char *ascii = arena_string(arena, text, strlen(text));
    for (char *c = ascii; *c; c++)
        if ((uint8_t)*c >= 0x80)
            *c = '?';
    return json_string(ascii);
}

static json_t *json_diagnostic(Arena *arena, const Diagnostic *diagnostic) {
    json_t *object =
        json_pack("{ss ss so so}", "severity", severity(diagnostic), "code", code_name(arena, diagnostic), "message",
                  json_text(arena, diagnostic->message), "fix", json_text(arena, diagnostic->fix));
    Span span = diagnostic->span, end = {span.source, span.offset + span.length, 0};
    if (span.source)
        json_object_update_new(object, json_pack("{so si si si si}", "file", json_text(arena, span.source->path),
                                                 "line", span_line(span), "column", span_column(span), "end_line",
                                                 span_line(end), "end_column", span_column(end)));
    return object;
}

Text format_diagnostics_as_json(const Diagnostics *diag) {
    json_t *array = json_array();
    const Entry *entries = sort_by_place(diag);
    for (int i = 0; i < diag->list.count; i++)
        json_array_append_new(array, json_diagnostic(diag->arena, entries[i].diagnostic));
    char *dump = json_dumps(array, JSON_INDENT(2));
    Text text = {0};
    text_format(diag->arena, &text, "%s\n", dump);
    free(dump);
    json_decref(array);
    return text;
}
