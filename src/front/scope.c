/* Scopes, and what names mean in them. */
#include "front/checker.h"

Scope *new_scope(Checker *c, Scope *parent) {
    Scope *scope = NEW(c->arena, Scope);
    scope->parent = parent;
    return scope;
}

void share_symbol(Checker *c, Scope *scope, Symbol *symbol) {
    table_put(c->arena, &scope->table, &symbol->name->id, sizeof symbol->name->id, symbol);
    PUSH(c->arena, scope->symbols, symbol);
}

Symbol *add_symbol(Checker *c, Scope *scope, Name *name, SymbolKind kind) {
    Symbol *symbol = NEW(c->arena, Symbol);
    symbol->kind = kind;
    symbol->name = name;
    symbol->spelling = name->text;
    symbol->scope = scope;
    share_symbol(c, scope, symbol);
    return symbol;
}

Symbol *find_symbol(const Scope *scope, const Name *name) {
    return table_get(&scope->table, &name->id, sizeof name->id);
}

static Symbol *resolved(Checker *c, Symbol *symbol, const Node *use) {
    if (symbol && symbol->progress != RESOLVED)
        resolve_symbol(c, symbol, use->span);
    if (symbol && symbol->routine)
        resolve_header(c, symbol->routine);
    return symbol;
}

static bool fits(const Symbol *symbol, bool types_only) {
    return symbol && (!types_only || symbol->kind == SYMBOL_TYPE ||
                      (symbol->kind == SYMBOL_BROKEN && symbol->declaration->kind == DECLARE_TYPE));
}

static Symbol *find_visible(Checker *c, const Name *name, bool types_only) {
    for (Scope *scope = c->at.scope; scope; scope = scope->parent) {
        Symbol *symbol = find_symbol(scope, name);
        int field = scope->record && !symbol ? find_field(c, scope->record->type, name) : -1;
        if (field >= 0) {
            symbol = add_symbol(c, scope, intern(&c->names, name->text, name->length), SYMBOL_FIELD);
            symbol->variable = scope->record;
            symbol->field = field;
        }
        if (fits(symbol, types_only))
            return symbol;
        for (int i = scope->imports.count - 1; i >= 0; i--) {
            symbol = find_symbol(scope->imports.items[i], name);
            if (fits(symbol, types_only) && symbol->is_exported)
                return symbol;
        }
    }
    return NULL;
}

static Scope *visible_unit(const Checker *c, const Name *name) {
    for (Scope *scope = c->at.scope; scope; scope = scope->parent) {
        if (scope->name == name)
            return scope;
        FOR_EACH (Scope *, unit, scope->imports)
            if (unit->name == name)
                return unit;
    }
    return NULL;
}

static bool is_inside(const Checker *c, const Scope *outer) {
    const Scope *scope = c->at.scope;
    while (scope && scope != outer)
        scope = scope->parent;
    return scope != NULL;
}

static Symbol *find_member(const Checker *c, const Scope *scope, const Name *name) {
    Symbol *symbol = find_symbol(scope, name);
    bool is_private = symbol && scope->parent && !symbol->is_exported && !is_inside(c, scope);
    return is_private ? NULL : symbol;
}

Symbol *lookup_type(Checker *c, const Node *node) {
    if (node->kind == NODE_DOT) {
        Scope *unit = node->left->kind == NODE_NAME ? visible_unit(c, node->left->name) : NULL;
        Symbol *symbol = unit ? find_member(c, unit, node->name) : NULL;
        return fits(symbol, true) ? resolved(c, symbol, node) : NULL;
    }
    /* The five types of NES Pascal 0.5.13 win over any declaration. */
    Symbol *basic = find_symbol(c->predeclared, node->name);
    const Type *type = basic ? basic->type : NULL;
    if (type == c->types.byte || type == c->types.boolean || type == c->types.color || type == c->types.sprite ||
        type == c->types.metasprite)
        return basic;
    return resolved(c, find_visible(c, node->name, true), node);
}

/* A variable of such a type is naturally named after its asset. */
static bool leaves_asset_visible(const Checker *c, const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type == c->types.metasprite || type == c->types.frame || type == c->types.animation;
}

/* Whether the symbol's own fields take precedence in `symbol.b`. */
static bool hides_qualifiers(Checker *c, Symbol *symbol, const Node *dot) {
    if (symbol->progress == UNRESOLVED && (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT))
        resolved(c, symbol, dot);
    if (symbol->kind == SYMBOL_VARIABLE)
        return symbol->variable && !leaves_asset_visible(c, symbol->variable->type);
    if (symbol->kind == SYMBOL_FIELD)
        return !leaves_asset_visible(c, symbol->variable->type->fields.items[symbol->field].type);
    return symbol->kind == SYMBOL_CONSTANT && symbol->value && find_field(c, symbol->value->type, dot->name) >= 0;
}

Scope *qualifier_of(Checker *c, const Node *node) {
    if (node->kind != NODE_DOT || node->left->kind != NODE_NAME)
        return NULL;
    const Name *name = node->left->name;
    Symbol *symbol = find_visible(c, name, false);
    if (symbol && hides_qualifiers(c, symbol, node))
        return NULL;
    Scope *candidates[] = {name->word == WORD_NES ? c->builtins : NULL,
                           table_get(&c->assets_by_name, &name->id, sizeof name->id), visible_unit(c, name)};
    Scope *first = NULL;
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] && find_member(c, candidates[i], node->name))
            return candidates[i];
        first = first ? first : candidates[i];
    }
    return first;
}

bool is_name(Checker *c, const Node *node) { return node->kind == NODE_NAME || qualifier_of(c, node); }

Symbol *lookup_node(Checker *c, const Node *node) {
    if (node->kind == NODE_NAME)
        return resolved(c, find_visible(c, node->name, false), node);
    Scope *scope = qualifier_of(c, node);
    if (!scope)
        return NULL;
    scope->is_used = true;
    return resolved(c, find_member(c, scope, node->name), node);
}

static void offer_scope(Suggestion *suggestion, const Scope *scope, unsigned kinds, bool exported_only) {
    FOR_EACH (const Symbol *, symbol, scope->symbols)
        if (kinds >> symbol->kind & 1 && (symbol->is_exported || !exported_only))
            offer_spelling(suggestion, symbol->spelling);
    if (scope->record && kinds >> SYMBOL_FIELD & 1)
        FOR_EACH (Field, field, scope->record->type->fields)
            offer_spelling(suggestion, field.name);
}

static const char *fix_for_unknown(Checker *c, const Node *node, unsigned kinds, Suggestion *suggestion) {
    const Scope *qualifier = qualifier_of(c, node);
    FOR_EACH (const Scope *, unit, c->modules) {
        const Symbol *symbol = find_symbol(unit, node->name);
        if (!symbol || !(kinds >> symbol->kind & 1) || (qualifier && qualifier != unit) || is_inside(c, unit))
            continue;
        if (unit == LAST(c->modules))
            return "a unit cannot see the program's names; move this one into a unit";
        return symbol->is_exported ? say(c, "add the unit '%s' to 'uses'", unit->name->text)
                                   : say(c, "declare it in the interface of the unit '%s'", unit->name->text);
    }
    if (qualifier) {
        offer_scope(suggestion, qualifier, kinds, qualifier->parent != NULL);
        if (suggestion->best)
            return say(c, "did you mean '%s.%s'?", quote_node(c, node->left), suggestion->best);
        if (qualifier == c->builtins)
            return "docs/runtime.md lists the builtins";
        if (!qualifier->parent && qualifier->symbols.count)
            return say(c, "the asset has names like '%s' and '%s'", qualifier->symbols.items[0]->spelling,
                       LAST(qualifier->symbols)->spelling);
        return "check its spelling";
    }
    if (find_symbol(c->builtins, node->name) && kinds != 1 << SYMBOL_TYPE)
        return say(c, "did you mean 'nes.%s'?", node->name->text);
    for (const Scope *scope = c->at.scope; scope; scope = scope->parent) {
        offer_scope(suggestion, scope, kinds, false);
        FOR_EACH (const Scope *, unit, scope->imports)
            offer_scope(suggestion, unit, kinds, true);
    }
    return suggestion_or(c->arena, suggestion, "declare it, or check its spelling");
}

Expr *reject_unknown(Checker *c, const Node *node, int code, const char *noun, unsigned kinds) {
    if (node->name->is_doubted || c->diag->error_count > MAX_ERRORS)
        return poison(c, node->span);
    node->name->is_doubted = true;
    Suggestion suggestion = {.wrong = node->name->text};
    const char *fix = fix_for_unknown(c, node, kinds, &suggestion);
    /* What was meant to be assigned or called here would now be missed elsewhere. */
    if (suggestion.best && (code == E_BAD_TARGET || code == E_UNKNOWN_BUILTIN))
        intern_string(&c->names, suggestion.best)->is_doubted = true;
    Span whole = node->kind == NODE_DOT ? node_extent(node) : node->span;
    return reject(c, code == E_UNKNOWN_BUILTIN ? node->span : whole, code,
                  say(c, "unknown %s '%s'", noun, quote(c->arena, whole)), fix);
}
