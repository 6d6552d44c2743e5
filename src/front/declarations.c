/* Turns declarations into symbols, variables and routines. */
#include "front/checker.h"

Variable *new_variable(Checker *c, const char *name, Span span, const Type *type, Storage storage) {
    Variable *variable = NEW(c->arena, Variable);
    *variable = (Variable){c->program->variables.count, name, span, type, .storage = storage};
    variable->is_read_only = storage == STORAGE_CONSTANT || storage == STORAGE_SUPPLIED;
    if ((storage == STORAGE_LOCAL || storage == STORAGE_REFERENCE) && c->at.notes)
        variable->owner = c->at.notes->routine;
    PUSH(c->arena, c->program->variables, variable);
    return variable;
}

RoutineNotes *new_routine(Checker *c, const char *name, Span span, Scope *scope) {
    RoutineNotes *notes = NEW(c->arena, RoutineNotes);
    notes->routine = NEW(c->arena, Routine);
    *notes->routine = (Routine){c->program->routines.count, name, span, .is_runtime = in_runtime(span)};
    notes->scope = scope;
    PUSH(c->arena, c->program->routines, notes->routine);
    PUSH(c->arena, c->notes, notes);
    return notes;
}

/* ---- Entering names ---- */

static void reject_duplicate(Checker *c, const Symbol *first, const Declaration *second) {
    const Declaration *earlier = first->declaration;
    if (earlier->is_broken || second->is_broken)
        return;
    bool is_member = second->kind == DECLARE_MEMBER && earlier->type == second->type;
    reject(c, second->span, is_member ? E_DUPLICATE_MEMBER : E_DUPLICATE,
           say(c, "'%s' is already declared, on line %d", quote(c->arena, second->span), span_line(earlier->span)),
           "rename one of them; case does not tell names apart");
}

static Symbol *new_symbol(Checker *c, Scope *scope, Declaration *declaration) {
    static const SymbolKind kinds[] = {
        [DECLARE_TYPE] = SYMBOL_TYPE,         [DECLARE_CONSTANT] = SYMBOL_CONSTANT,  [DECLARE_MEMBER] = SYMBOL_CONSTANT,
        [DECLARE_VARIABLE] = SYMBOL_VARIABLE, [DECLARE_PARAMETER] = SYMBOL_VARIABLE, [DECLARE_ROUTINE] = SYMBOL_ROUTINE,
    };
    Symbol *symbol = NEW(c->arena, Symbol);
    symbol->kind = declaration->is_broken ? SYMBOL_BROKEN : kinds[declaration->kind];
    symbol->progress = declaration->is_broken ? RESOLVED : UNRESOLVED;
    symbol->name = declaration->name;
    symbol->spelling = span_text(c->arena, declaration->span);
    symbol->declaration = declaration;
    symbol->scope = scope;
    symbol->is_exported = declaration->is_exported;
    return symbol;
}

static void enter_symbol(Checker *c, Scope *scope, Symbol *symbol) {
    Symbol *first = find_symbol(scope, symbol->name);
    Declaration *declaration = symbol->declaration;
    if (!first) {
        share_symbol(c, scope, symbol);
    } else if (first->declaration->is_forward && declaration->kind == DECLARE_ROUTINE && !declaration->is_forward) {
        first->header = first->declaration;
        first->declaration = declaration;
        if (declaration->is_broken)
            first->kind = SYMBOL_BROKEN, first->progress = RESOLVED;
    } else {
        reject_duplicate(c, first, declaration);
        /* Uses of the name may mean either. */
        bool is_repeat = declaration->kind == DECLARE_MEMBER && first->declaration->type == declaration->type;
        if (!is_repeat)
            first->kind = SYMBOL_BROKEN, first->progress = RESOLVED;
    }
}

void declare_all(Checker *c, Scope *scope, const DeclarationList *declarations) {
    FOR_EACH (Declaration *, declaration, *declarations)
        enter_symbol(c, scope, new_symbol(c, scope, declaration));
}

/* ---- Resolving them ---- */

static const Expr *untyped_value(Checker *c, const Symbol *symbol) {
    int variables_before = c->program->variables.count;
    Node *node = sole_item(symbol->declaration->value);
    if (node->kind == NODE_TUPLE)
        return reject(
            c, node->span, E_INITIAL_VALUE, "a table needs a type",
            say(c, "write it like '%s: array[0..%d] of byte = (...)'", symbol->spelling, MAX(node->list.count - 1, 0)));
    c->at.is_exact = true;
    Expr *value = require_constant(c, check_operand(c, node, NULL), "a constant's value");
    /* The table that an asset constant has just made takes this name. */
    if (value->kind == EXPR_VARIABLE && value->variable->id >= variables_before &&
        value->variable->span.offset == value->span.offset) {
        value->variable->name = symbol->spelling;
        value->variable->span = symbol->declaration->span;
    }
    return value;
}

static const Expr *constant_value(Checker *c, const Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    if (!declaration->type)
        return untyped_value(c, symbol);
    const Type *type = resolve_type(c, declaration->type, E_UNKNOWN_TYPE);
    if (declaration->kind == DECLARE_MEMBER)
        return new_constant(c, declaration->span, type, declaration->ordinal);
    const uint8_t *bytes = declaration->value ? check_initial_value(c, declaration->value, type) : NULL;
    if (declaration->value && !bytes)
        return poison(c, declaration->span);
    if (bytes && !is_aggregate(type))
        return new_constant(c, declaration->span, type, read_scalar(bytes, type));
    Variable *variable =
        new_variable(c, symbol->spelling, declaration->span, type, bytes ? STORAGE_CONSTANT : STORAGE_SUPPLIED);
    variable->initial = bytes;
    variable->attributes = declaration->attributes;
    return variable_place(c, declaration->span, variable);
}

static int check_address(Checker *c, Node *node, const Type *type) {
    int address = 0;
    if (check_number(c, node, "an absolute address", &address) && (address < 0 || address > 0x10000 - type->size))
        reject(c, node->span, E_RANGE, "this variable does not lie within $0000..$FFFF", "correct its address");
    return address;
}

static void count_variable(Checker *c, const Symbol *symbol) {
    Scope *counter = c->at.notes ? symbol->scope : c->runtime_types;
    if (!in_runtime(symbol->declaration->span) && ++counter->variable_count == MAX_VARIABLES + 1)
        reject(c, symbol->declaration->span, E_LIMIT, say(c, "too many variables; the limit is %d", MAX_VARIABLES),
               "the machine has 2,048 bytes of RAM; reuse variables");
}

static Variable *resolve_variable(Checker *c, const Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    const Type *type = resolve_type(c, declaration->type, E_UNKNOWN_TYPE);
    Storage storage = declaration->address                 ? STORAGE_ABSOLUTE
                      : declaration->passing != PASS_VALUE ? STORAGE_REFERENCE
                      : c->at.notes                        ? STORAGE_LOCAL
                                                           : STORAGE_GLOBAL;
    Variable *variable = new_variable(c, symbol->spelling, declaration->span, type, storage);
    variable->attributes = declaration->attributes;
    variable->is_read_only = declaration->passing == PASS_CONST;
    variable->is_public = declaration->is_public;
    variable->is_assigned = variable->is_public || (storage == STORAGE_GLOBAL && in_runtime(declaration->span));
    count_variable(c, symbol);
    if (declaration->is_public && storage != STORAGE_GLOBAL)
        reject(c, declaration->span, E_HEADER, "only an ordinary global variable can be public", "remove 'public;'");
    if (declaration->address)
        variable->address = check_address(c, declaration->address, type);
    if (declaration->value) {
        variable->initial = check_initial_value(c, declaration->value, type);
        symbol->name->is_doubted |= !variable->initial;
    }
    if (storage == STORAGE_LOCAL && declaration->kind == DECLARE_VARIABLE)
        PUSH(c->arena, c->at.notes->routine->locals, variable);
    return variable;
}

static bool types_agree(const Type *a, const Type *b) {
    return a->kind == TYPE_POISON || b->kind == TYPE_POISON || same_type(a, b);
}

static void compare_headers(Checker *c, const Declaration *header, const Declaration *body) {
    bool agree = header->parameters.count == body->parameters.count && !header->type == !body->type;
    if (agree && header->type)
        agree = types_agree(resolve_type(c, header->type, E_UNKNOWN_TYPE), resolve_type(c, body->type, E_UNKNOWN_TYPE));
    for (int i = 0; agree && i < header->parameters.count; i++) {
        const Declaration *a = header->parameters.items[i], *b = body->parameters.items[i];
        agree = a->name == b->name && a->passing == b->passing &&
                types_agree(resolve_type(c, a->type, E_UNKNOWN_TYPE), resolve_type(c, b->type, E_UNKNOWN_TYPE));
    }
    if (!agree)
        reject(c, body->span, E_HEADER, say(c, "this header differs from the one on line %d", span_line(header->span)),
               "give both the same parameters and result");
}

static void resolve_result(Checker *c, Routine *routine, Node *node) {
    const Type *type = resolve_type(c, node, E_UNKNOWN_TYPE);
    if (is_aggregate(type))
        type = reject(c, node->span, E_RESULT_TYPE, say(c, "a function cannot return %s", describe(c, type)),
                      "make it a procedure with a 'var' parameter")
                   ->type;
    routine->result = new_variable(c, "Result", routine->span, type, STORAGE_LOCAL);
}

void resolve_header(Checker *c, Routine *routine) {
    RoutineNotes *notes = c->notes.items[routine->id];
    Declaration *declaration = notes->declaration;
    if (notes->has_header || !declaration)
        return;
    notes->has_header = true;
    if (declaration->skipped_header)
        parse_skipped_header(&c->names, c->diag, declaration);
    /* The header's types are looked up outside the routine. */
    Context outer = c->at;
    c->at = (Context){.scope = notes->scope, .notes = notes};
    notes->scope = new_scope(c, notes->scope);
    FOR_EACH (Declaration *, parameter, declaration->parameters) {
        Symbol *local = new_symbol(c, notes->scope, parameter);
        local->variable = resolve_variable(c, local);
        local->progress = RESOLVED;
        PUSH(c->arena, routine->parameters, local->variable);
        enter_symbol(c, notes->scope, local);
    }
    if (declaration->type)
        resolve_result(c, routine, declaration->type);
    c->at = outer;
}

static Routine *resolve_routine(Checker *c, const Symbol *symbol) {
    Declaration *declaration = symbol->declaration;
    RoutineNotes *notes = new_routine(c, symbol->spelling, declaration->span, symbol->scope);
    Routine *routine = notes->routine;
    notes->declaration = declaration;
    routine->attributes = declaration->attributes;
    routine->is_external = declaration->is_external || (symbol->header && symbol->header->is_external);
    routine->is_public = declaration->is_public || (symbol->header && symbol->header->is_public);
    if (!routine->is_runtime)
        resolve_header(c, routine);
    if (symbol->header)
        compare_headers(c, symbol->header, declaration);
    if (declaration->is_forward && !routine->is_external)
        reject(c, declaration->span, E_HEADER, say(c, "'%s' has a header but no body", routine->name),
               declaration->is_exported ? "write its body after 'implementation'" : "write its body further down");
    return routine;
}

static void reject_cycle(Checker *c, Symbol *symbol, Span use) {
    if (symbol->kind == SYMBOL_TYPE)
        reject(c, use, E_TYPE_CYCLE, say(c, "the type '%s' contains itself", symbol->spelling),
               "keep the index of the other value, as a byte, instead");
    else
        reject(c, use, E_SELF_DEFINITION, say(c, "'%s' is defined in terms of itself", symbol->spelling),
               "break the circle with a value that stands alone");
    symbol->kind = SYMBOL_BROKEN;
    symbol->progress = RESOLVED;
}

void resolve_symbol(Checker *c, Symbol *symbol, Span use) {
    if (symbol->progress == RESOLVING)
        reject_cycle(c, symbol, use);
    if (symbol->progress == RESOLVED)
        return;
    Context outer = c->at;
    bool is_local = outer.notes && outer.notes->scope == symbol->scope;
    c->at = (Context){.scope = symbol->scope, .notes = is_local ? outer.notes : NULL};
    symbol->progress = RESOLVING;
    switch (symbol->declaration->kind) {
    case DECLARE_TYPE: symbol->type = resolve_type(c, symbol->declaration->type, E_UNKNOWN_TYPE); break;
    case DECLARE_CONSTANT:
    case DECLARE_MEMBER: symbol->value = constant_value(c, symbol); break;
    case DECLARE_VARIABLE:
    case DECLARE_PARAMETER: symbol->variable = resolve_variable(c, symbol); break;
    case DECLARE_ROUTINE: symbol->routine = resolve_routine(c, symbol); break;
    }
    symbol->progress = RESOLVED;
    c->at = outer;
}

/* Unlike top-level names, a local one is visible only after its declaration, so it can build on the one it hides. */
static void declare_locals(Checker *c, Scope *scope, const DeclarationList *locals) {
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (Declaration *, declaration, *locals)
            if ((declaration->kind == DECLARE_MEMBER) == (pass == 0)) {
                Symbol *symbol = new_symbol(c, scope, declaration);
                resolve_symbol(c, symbol, declaration->span);
                enter_symbol(c, scope, symbol);
            }
}

void check_routine(Checker *c, RoutineNotes *notes) {
    Declaration *declaration = notes->declaration;
    if (notes->is_checked || !declaration)
        return;
    notes->is_checked = true;
    resolve_header(c, notes->routine);
    if (declaration->skipped_body)
        parse_skipped_body(&c->names, c->diag, declaration);
    if (!declaration->body)
        return;
    c->at = (Context){.scope = notes->scope, .notes = notes, .block = &notes->routine->body};
    declare_locals(c, notes->scope, &declaration->locals);
    check_statement(c, declaration->body);
}
