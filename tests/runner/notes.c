#include "notes.h"

#include <string.h>

enum { DEFAULT_FRAMES = 1200 };

static bool read_value(const char *word, int *value) {
    char *end;
    *value = (int)strtol(word + (*word == '$'), &end, *word == '$' ? 16 : 10);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        *value = *word == 't';
        return true;
    }
    return end != word && !*end;
}

static bool read_list(Arena *arena, Diagnostics *diag, Span body, bool are_codes, Notes *notes) {
    static const char separators[] = " ,\t\r\n";
    const char *text = body.source->text;
    for (int at = body.offset; (at += (int)strspn(text + at, separators)) < body.offset + body.length;) {
        Note note = {
            .span = {body.source, at, MIN((int)strcspn(text + at, separators), body.offset + body.length - at)}};
        const char *word = arena_string(arena, text + at, (size_t)note.span.length);
        if (!read_value(word + are_codes, &note.value)) {
            diag_error(diag, note.span, 0, "'%s' is not a value", word);
            return false;
        }
        notes->expects_error |= are_codes && *word == 'E';
        NoteList *list = are_codes ? &notes->diagnostics : &notes->values;
        PUSH(arena, *list, note);
        at += note.span.length;
    }
    return true;
}

/* Whether the comment starts with `key`; the span then holds the rest of it. */
static bool take_key(Span *body, const char *key) {
    int length = (int)strlen(key);
    if (strncmp(body->source->text + body->offset, key, (size_t)length) != 0)
        return false;
    length += (int)strspn(body->source->text + body->offset + length, " ");
    body->offset += length;
    body->length -= length;
    return true;
}

static char *text_of(Arena *arena, Span span) {
    while (span.length && span.source->text[span.offset + span.length - 1] == ' ')
        span.length--;
    return arena_string(arena, span.source->text + span.offset, (size_t)span.length);
}

bool read_notes(Arena *arena, Diagnostics *diag, const Source *source, Notes *notes) {
    *notes = (Notes){.levels = "0s2", .frames = DEFAULT_FRAMES};
    Text pads = {0};
    text_append(arena, &pads, "", 0);
    bool ok = true;
    for (const char *at = source->text; ok && (at = strchr(at, '{'));) {
        at += 1 + strspn(at + 1, " ");
        Span body = {source, (int)(at - source->text), (int)strcspn(at, "}")};
        if (take_key(&body, "expect:"))
            ok = read_list(arena, diag, body, false, notes);
        else if (take_key(&body, "error:") || take_key(&body, "warning:"))
            ok = read_list(arena, diag, body, true, notes);
        else if (take_key(&body, "trap:"))
            PUSH(arena, notes->traps, (Note){.span = body, .text = text_of(arena, body)});
        else if (take_key(&body, "pads:"))
            text_format(arena, &pads, "%s\n", text_of(arena, body));
        else if (take_key(&body, "levels:"))
            notes->levels = text_of(arena, body);
        else if (take_key(&body, "frames:"))
            ok = read_value(text_of(arena, body), &notes->frames);
    }
    for (char *comma = pads.items; (comma = strchr(comma, ','));)
        *comma = '\n';
    notes->pads = parse_pads(arena, diag, source_new(arena, source->path, pads.items, pads.count));
    return ok && notes->pads;
}
