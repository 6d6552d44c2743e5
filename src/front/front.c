/* The front end's steps, in order. */
#include "front/front.h"

#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "front/checker.h"

static Checker *new_checker(Arena *arena, Diagnostics *diag, const Settings *flags) {
    Checker *c = NEW(arena, Checker);
    c->arena = arena;
    c->diag = diag;
    c->program = NEW(arena, Program);
    c->program->checker = c;
    for (int id = 0; id < SETTING_COUNT; id++)
        FOR_EACH (SettingValue, value, flags->values[id])
            setting_add(arena, &c->program->settings, (SettingId)id, value);
    PUSH(arena, c->program->strings, 0);
    names_start(&c->names, arena);
    c->predeclared = new_scope(c, NULL);
    c->builtins = new_scope(c, NULL);
    c->runtime = new_scope(c, c->predeclared);
    c->runtime_types = new_scope(c, c->predeclared);
    declare_basic_types(c);
    declare_standard_routines(c);
    return c;
}

static void resolve_scope(Checker *c, const Scope *scope) {
    FOR_EACH (Symbol *, symbol, scope->symbols)
        resolve_symbol(c, symbol, symbol->declaration->span);
}

static void read_runtime(Checker *c) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, "runtime/", strlen("runtime/")) != 0 || strcmp(path_extension(file->path), ".nsp") != 0)
            continue;
        Source *source = source_new(c->arena, file->path, file->text, (int)file->size);
        source->is_runtime = true;
        PUSH(c->arena, c->program->sources, source);
        declare_all(c, c->runtime, &parse_runtime(&c->names, c->diag, source)->declarations);
    }
    resolve_scope(c, c->runtime);
}

/* A unit's initial block becomes a routine that the main block calls first. */
static void check_module_block(Checker *c, const Module *module, Scope *scope) {
    RoutineNotes *main_notes = c->notes.items[c->program->main->id], *notes = main_notes;
    if (module->is_unit) {
        notes = new_routine(c, span_text(c->arena, module->name->span), module->body->span, scope);
        notes->is_unit_block = true;
        c->at = (Context){.notes = main_notes, .block = &c->program->main->body};
        Expr *call = new_expr(c, EXPR_CALL, module->body->span, NULL, NULL, NULL);
        call->routine = notes->routine;
        PUSH(c->arena, notes->routine->calls, call);
        note_callee(c, notes->routine, call->span);
        emit(c, STMT_CALL, call->span)->value = call;
    }
    c->at = (Context){.scope = scope, .notes = notes, .block = &notes->routine->body};
    check_statement(c, module->body);
}

/* Bodies are checked in the order of their text, which is the order of the create sites. */
static void check_module(Checker *c, const Module *module, Scope *scope) {
    FOR_EACH (const Declaration *, declaration, module->declarations) {
        const Symbol *symbol = find_symbol(scope, declaration->name);
        if (symbol->routine && symbol->declaration == declaration)
            check_routine(c, c->notes.items[symbol->routine->id]);
    }
    if (module->body)
        check_module_block(c, module, scope);
}

static void check_program(Checker *c, const ModuleList *modules) {
    Program *program = c->program;
    const Module *main_module = LAST(*modules);
    program->name = span_text(c->arena, main_module->name->span);
    FOR_EACH (const Module *, module, *modules)
        declare_all(c, c->modules.items[module_at], &module->declarations);
    FOR_EACH (const Scope *, scope, c->modules)
        resolve_scope(c, scope);
    program->main = new_routine(c, program->name, main_module->body->span, LAST(c->modules))->routine;
    FOR_EACH (const Module *, module, *modules)
        check_module(c, module, c->modules.items[module_at]);
    RoutineList callees_first = check_call_graph(c);
    if (c->runtime_types->variable_count <= MAX_VARIABLES && c->diag->error_count <= MAX_ERRORS)
        check_definite_assignment(c, &callees_first);
    finish_main_block(c, main_module->final_end);
}

/* Faults in flags and asset files come first, since they may be the cause of others. */
static int source_rank(const Program *program, Span span) {
    FOR_EACH (const Source *, source, program->sources)
        if (source == span.source)
            return source_at;
    return -1;
}

static bool comes_before(const Program *program, Span a, Span b) {
    int a_rank = source_rank(program, a), b_rank = source_rank(program, b);
    return a_rank != b_rank ? a_rank < b_rank : a_rank >= 0 && a.offset < b.offset;
}

/* Puts the diagnostics in the order of the text. There are few, and equal ones keep their order. */
static void sort_diagnostics(Checker *c) {
    Diagnostic *items = c->diag->list.items;
    for (int i = 1; i < c->diag->list.count; i++) {
        Diagnostic moved = items[i];
        int at = i;
        for (; at > 0 && comes_before(c->program, moved.span, items[at - 1].span); at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
    if (c->diag->error_count > MAX_ERRORS) {
        diag_error(c->diag, LAST(c->diag->list).span, E_LIMIT, "more than %d errors; the rest are not shown",
                   MAX_ERRORS);
        diag_fix(c->diag, "fix the first ones, and build again");
    }
}

Program *read_program(Arena *arena, Diagnostics *diag, const Source *source, const Settings *flags) {
    Diagnostics own = {.arena = diag->arena};
    Checker *c = new_checker(arena, &own, flags);
    ModuleList modules = read_modules(c, source);
    if (modules.count) {
        int errors_before_assets = own.error_count;
        c->program->assets = load_assets(arena, &own, source, &c->program->settings);
        c->has_broken_assets |= own.error_count > errors_before_assets;
        read_runtime(c);
        declare_builtins(c);
        check_program(c, &modules);
    }
    if (!own.error_count)
        finish_assets(arena, &own, c->program);
    sort_diagnostics(c);
    FOR_EACH (Diagnostic, item, own.list)
        PUSH(diag->arena, diag->list, item);
    diag->error_count += own.error_count;
    c->diag = diag;
    if (c->program->assets)
        c->program->assets->diag = diag;
    return own.error_count ? NULL : c->program;
}

const StmtList *routine_body(Program *program, Routine *routine) {
    Checker *c = program->checker;
    int errors_before = c->diag->error_count;
    check_routine(c, c->notes.items[routine->id]);
    if (c->diag->error_count > errors_before)
        routine->body.count = 0;
    return &routine->body;
}

static const Symbol *find_by_text(const Program *program, const Scope *scope, const char *name) {
    return find_symbol(scope, intern_string(&program->checker->names, name));
}

Routine *find_runtime_routine(const Program *program, const char *name) {
    const Symbol *symbol = find_by_text(program, program->checker->runtime, name);
    if (!symbol || !symbol->routine)
        return NULL;
    resolve_header(program->checker, symbol->routine);
    return symbol->routine;
}

Variable *find_runtime_variable(const Program *program, const char *name) {
    const Symbol *symbol = find_by_text(program, program->checker->runtime, name);
    return !symbol ? NULL : symbol->value ? symbol->value->variable : symbol->variable;
}

bool find_constant(const Program *program, const char *name, int *value) {
    const Checker *c = program->checker;
    for (int i = c->modules.count - 1; i >= 0; i--) {
        const Symbol *symbol = find_by_text(program, c->modules.items[i], name);
        const Expr *constant = symbol ? symbol->value : NULL;
        if (constant && constant->kind == EXPR_CONSTANT && constant->type->kind != TYPE_STRING &&
            constant->type != c->loose.set) {
            *value = constant->value;
            return true;
        }
    }
    return false;
}
