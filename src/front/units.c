/* Finds, reads and parses the program's units. */
#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "front/checker.h"

typedef struct {
    Checker *c;
    const Source *program;
    ModuleList finished;
    ScopeList started;
    int bytes_left, tokens_left;
    bool has_failed;
} Reader;

static void fail(Reader *r, Span span, int code, const char *message, const char *fix) {
    reject(r->c, span, code, message, fix);
    r->has_failed = true;
}

static void reject_size(Reader *r, Span span) {
    fail(r, span, E_LIMIT, say(r->c, "the program and its units pass the limit of %d MiB", MAX_SOURCE_BYTES >> 20),
         "move large data into asset files, and check that this is the right file");
}

/* Gives an errno value. The name is tried in lower case, then as it is written. */
static int read_from(Reader *r, const char *file, const char *folder, const Node *name, const Source **source) {
    Arena *arena = r->c->arena;
    const char *spellings[] = {name->name->text, span_text(arena, name->span)};
    int error = ENOENT;
    for (int i = 0; i < COUNT_OF(spellings) && error == ENOENT; i++) {
        const char *path = path_beside(arena, file, arena_format(arena, "%s%s.nsp", folder, spellings[i]));
        Bytes text;
        error = read_file(arena, path, r->bytes_left, &text);
        if (!error)
            *source = source_new(arena, path, (const char *)text.items, text.count);
    }
    return error;
}

static const Source *find_unit(Reader *r, const Node *name) {
    Checker *c = r->c;
    const Source *source = NULL;
    int error = read_from(r, name->span.source->path, "", name, &source);
    if (error == ENOENT)
        error = read_from(r, path_resolve(c->arena, r->program->path), "", name, &source);
    FOR_EACH (SettingValue, folder, c->program->settings.values[SETTING_UNITS])
        if (error == ENOENT)
            error = read_from(r, path_resolve(c->arena, (folder.span.source ? folder.span.source : r->program)->path),
                              arena_format(c->arena, "%s/", folder.text), name, &source);
    if (error == EFBIG)
        reject_size(r, name->span);
    else if (error)
        fail(r, name->span, E_UNIT, say(c, "cannot read '%.60s.nsp': %s", name->name->text, strerror(error)),
             "put the unit's file beside the program, or name its folder with --units");
    return source;
}

static Scope *read_module(Reader *r, const Source *source, const Node *wanted);

static Scope *use_unit(Reader *r, const Node *name) {
    FOR_EACH (Scope *, scope, r->started)
        if (scope->name == name->name && scope_at > 0)
            return scope;
    if (r->started.count > MAX_UNITS) {
        if (!r->has_failed)
            fail(r, name->span, E_LIMIT, say(r->c, "too many units; the limit is %d", MAX_UNITS), "merge some of them");
        return NULL;
    }
    const Source *source = r->c->diag->error_count > MAX_ERRORS || r->tokens_left < 0 ? NULL : find_unit(r, name);
    return source ? read_module(r, source, name) : NULL;
}

static Module *parse(Reader *r, const Source *source) {
    Span start = {source, 0, 0};
    if (source->size > r->bytes_left) {
        reject_size(r, start);
        return NULL;
    }
    if (source->size >= 2 && (!memcmp(source->text, "\xFF\xFE", 2) || !memcmp(source->text, "\xFE\xFF", 2) ||
                              !source->text[0] || !source->text[1])) {
        fail(r, start, E_STRAY_CHARACTER, "this file is UTF-16, or not text at all", "save it as UTF-8");
        return NULL;
    }
    r->bytes_left -= source->size;
    Module *module = parse_module(&r->c->names, r->c->diag, source, r->tokens_left);
    r->tokens_left = module->tokens_left;
    r->has_failed |= module->is_damaged;
    return module->is_damaged && (!module->uses.count || r->tokens_left < 0) ? NULL : module;
}

/* `wanted` is the name in a `uses`, or NULL for the program. */
static Scope *read_module(Reader *r, const Source *source, const Node *wanted) {
    Checker *c = r->c;
    Scope *scope = new_scope(c, c->runtime_types);
    scope->name = wanted ? wanted->name : NULL;
    PUSH(c->arena, r->started, scope);
    PUSH(c->arena, c->program->sources, source);
    Module *module = parse(r, source);
    if (!module)
        return NULL;
    if (!wanted && module->is_unit)
        fail(r, module->name->span, E_UNIT, "this is a unit, not a program", "build the program that uses it");
    if (wanted && (!module->is_unit || module->name->name != wanted->name)) {
        fail(r, wanted->span, E_UNIT, say(c, "'%s' does not hold the unit '%s'", source->path, quote_node(c, wanted)),
             say(c, "start that file with 'unit %s;'", quote_node(c, wanted)));
        return NULL;
    }
    apply_directives(c, module);
    FOR_EACH (const Node *, name, module->uses) {
        /* The builtins need no `uses`, but it is a natural thing to write. */
        Scope *unit = name->name && name->name->word != WORD_NES ? use_unit(r, name) : NULL;
        bool is_new = unit && unit != scope;
        FOR_EACH (const Scope *, known, scope->imports)
            is_new &= known != unit;
        if (is_new)
            PUSH(c->arena, scope->imports, unit);
    }
    PUSH(c->arena, r->finished, module);
    PUSH(c->arena, c->modules, scope);
    return scope;
}

ModuleList read_modules(Checker *c, const Source *source) {
    Reader r = {c, source, .bytes_left = MAX_SOURCE_BYTES, .tokens_left = MAX_TOKENS};
    read_module(&r, source, NULL);
    return r.has_failed || c->diag->error_count > MAX_ERRORS ? (ModuleList){0} : r.finished;
}
