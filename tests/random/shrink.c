/* Each kind of edit is tried at every offset of the text where it applies, until no edit helps. */
#include "shrink.h"

#include <ctype.h>
#include <string.h>

#include "base/table.h"

enum { MOST_TRIES = 6000 };

typedef struct {
    Arena *arena;
    const char *text;
    StillFails *still_fails;
    void *context;
    Table tried;
} Shrinker;

static bool try_text(Shrinker *s, const char *text) {
    size_t size = strlen(text);
    if (size >= strlen(s->text) || s->tried.count > MOST_TRIES || table_get(&s->tried, text, size))
        return false;
    table_put(s->arena, &s->tried, text, size, s);
    if (!s->still_fails(s->context, text))
        return false;
    s->text = text;
    return true;
}

static bool try_replacing(Shrinker *s, const char *from, const char *to, const char *with, int length) {
    return try_text(s, arena_format(s->arena, "%.*s%.*s%s", (int)(from - s->text), s->text, length, with, to));
}

static bool is_name_part(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }
static bool starts_line(const Shrinker *s, const char *at) { return at == s->text || at[-1] == '\n'; }
static bool starts_name(const Shrinker *s, const char *at) {
    return is_name_part(*at) && (at == s->text || !is_name_part(at[-1]));
}
static int indentation(const char *line) { return (int)strspn(line, " "); }

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static const char *name_end(const char *at) {
    while (is_name_part(*at))
        at++;
    return at;
}

static bool starts_with(const char *line, const char *word) {
    line += indentation(line);
    return !strncmp(line, word, strlen(word)) && !is_name_part(line[strlen(word)]);
}

static bool continues_block(const char *line) {
    return starts_with(line, "end") || starts_with(line, "else") || starts_with(line, "until") ||
           starts_with(line, "begin");
}

/* The end of the statement or declaration that starts on this line. */
static const char *block_end(const char *line) {
    bool is_routine = starts_with(line, "procedure") || starts_with(line, "function");
    const char *end = next_line(line);
    while (*end &&
           (indentation(end) > indentation(line) || (indentation(end) == indentation(line) && continues_block(end) &&
                                                     (is_routine || !starts_with(end, "begin"))))) {
        is_routine &= !starts_with(end, "begin");
        end = next_line(end);
    }
    return end;
}

static bool delete_block(Shrinker *s, const char *at) {
    if (!starts_line(s, at))
        return false;
    if (!continues_block(at))
        return try_replacing(s, at, block_end(at), "", 0);
    if (!starts_with(at, "end else") && !starts_with(at, "else"))
        return false;
    const char *end = next_line(at);
    while (indentation(end) > indentation(at))
        end = next_line(end);
    return try_replacing(s, at, end, "", 0);
}

/* Replaces a compound statement with one of its bodies. */
static bool unwrap_block(Shrinker *s, const char *at) {
    if (!starts_line(s, at) || !indentation(at) || continues_block(at))
        return false;
    int depth = starts_with(at, "case") ? 4 : 2;
    const char *end = block_end(at);
    Text body = {0};
    for (const char *line = next_line(at); line < end; line = next_line(line)) {
        if (indentation(line) >= indentation(at) + depth)
            text_append(s->arena, &body, line + depth, (size_t)(next_line(line) - line - depth));
        else if (body.count && try_replacing(s, at, end, body.items, body.count))
            return true;
        else
            body.count = 0;
    }
    return false;
}

/* The first of `stops` outside any brackets, or the bracket that closes those around `at`. */
static const char *scan_to(const char *at, const char *stops) {
    for (int depth = 0; *at; at++) {
        if (!depth && strchr(stops, *at))
            break;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth < 0)
            break;
    }
    return at;
}

/* The end of a number, a group in parentheses, or a name with its indexes, fields and arguments. */
static const char *term_end(const char *at) {
    at = name_end(at);
    while (*at == '(' || *at == '[' || (*at == '.' && isalpha((unsigned char)at[1]))) {
        at = *at == '.' ? name_end(at + 1) : scan_to(at + 1, "") + 1;
        if (!at[-1])
            return at - 1;
    }
    return at;
}

static bool starts_term(const Shrinker *s, const char *at) {
    if (at == s->text || at[-1] == '.')
        return false;
    if (*at == '(')
        return !is_name_part(at[-1]);
    return starts_name(s, at) && (!islower((unsigned char)*at) || *name_end(at) == '(');
}

static bool in_statement(const Shrinker *s, const char *at) {
    const char *line = at;
    while (!starts_line(s, line))
        line--;
    return indentation(line) && at > line + indentation(line) && !starts_with(line, "var");
}

/* Replaces a term with a constant, or with a term inside it. */
static bool simplify_term(Shrinker *s, const char *at) {
    static const char *const constants[] = {"0", "1", "true", "false"};
    if (!starts_term(s, at) || !in_statement(s, at))
        return false;
    const char *end = term_end(at);
    for (int i = 0; i < COUNT_OF(constants); i++)
        if (try_replacing(s, at, end, constants[i], (int)strlen(constants[i])))
            return true;
    for (const char *inner = at + 1; inner < end; inner++) {
        if (!starts_term(s, inner))
            continue;
        if (try_replacing(s, at, end, inner, (int)(term_end(inner) - inner)))
            return true;
        inner = term_end(inner) - 1;
    }
    return false;
}

/* Drops an aggregate's initial value, or a whole line's statements but the first. */
static bool delete_tail(Shrinker *s, const char *at) {
    if (!strncmp(at, " = (", 4))
        return try_replacing(s, at, term_end(at + 3), "", 0);
    return !strncmp(at, "; if ", 5) && try_replacing(s, at + 1, next_line(at), "\n", 1);
}

/* The text without item `index` of each list in parentheses that follows the name. */
static const char *without_argument(Shrinker *s, const char *name, size_t length, int index) {
    Text text = {0};
    const char *copied = s->text;
    for (const char *at = s->text; *at; at++) {
        if (at < copied || !starts_name(s, at) || strncmp(at, name, length) != 0 || at[length] != '(')
            continue;
        const char *from = at + length, *to = scan_to(from + 1, ",;");
        for (int i = 0; i < index && *to != ')'; i++)
            to = scan_to((from = to) + 1, ",;");
        if (*from == '(' && *to != ')')
            from++, to += 2;
        else if (*from == '(')
            to++;
        text_append(s->arena, &text, copied, (size_t)(from - copied));
        copied = to;
    }
    text_format(s->arena, &text, "%s", copied);
    return text.items;
}

static bool delete_parameter(Shrinker *s, const char *at) {
    if (!starts_line(s, at) || !(starts_with(at, "procedure") || starts_with(at, "function")))
        return false;
    const char *name = strchr(at, ' ') + 1, *end = name_end(name);
    for (int index = 0; *end == '(' || (index && *end == ';'); index++, end = scan_to(end + 1, ";"))
        if (try_text(s, without_argument(s, name, (size_t)(name_end(name) - name), index)))
            return true;
    return false;
}

/* Makes the unit's declarations the program's own. */
static void merge_unit(Shrinker *s) {
    const char *declarations = strstr(s->text, "\ninterface\n"), *routines = strstr(s->text, "\nimplementation\n");
    const char *unit_end = strstr(s->text, "\nend.\n"), *uses = strstr(s->text, "\nuses ");
    if (!declarations || !routines || !unit_end || !uses)
        return;
    const char *headers = declarations = next_line(declarations + 1);
    while (headers < routines && !starts_with(headers, "procedure") && !starts_with(headers, "function"))
        headers = next_line(headers);
    routines = next_line(routines + 1);
    try_text(s, arena_format(s->arena, "program Random;\n%.*s%.*s%s", (int)(headers - declarations), declarations,
                             (int)(unit_end + 1 - routines), routines, next_line(uses + 1)));
}

const char *shrink(Arena *arena, const char *text, StillFails *still_fails, void *context) {
    static bool (*const edits[])(Shrinker *, const char *) = {
        delete_block, unwrap_block, delete_block, simplify_term, delete_parameter, delete_tail,
    };
    Shrinker shrinker = {.arena = arena, .text = text, .still_fails = still_fails, .context = context}, *s = &shrinker;
    merge_unit(s);
    for (const char *before = NULL; before != s->text;) {
        before = s->text;
        for (int i = 0; i < COUNT_OF(edits); i++) {
            /* Uses follow declarations, so deleting backward frees the most. */
            if (edits[i] == delete_block)
                for (int at = (int)strlen(s->text) - 1; at >= 0; at--)
                    delete_block(s, s->text + at);
            else
                for (size_t at = 0, size = strlen(s->text); at < size; at++)
                    while (at < size && edits[i](s, s->text + at))
                        size = strlen(s->text);
        }
    }
    return s->text;
}
