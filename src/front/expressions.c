/* Names, places and literals, and making a value fit the type that is wanted. */
#include <string.h>

#include "front/checker.h"

enum { VALUE_KINDS = 1 << SYMBOL_CONSTANT | 1 << SYMBOL_VARIABLE | 1 << SYMBOL_FIELD | 1 << SYMBOL_ROUTINE };

Expr *new_expr(Checker *c, ExprKind kind, Span span, const Type *type, Expr *left, Expr *right) {
    Expr *expr = NEW(c->arena, Expr);
    expr->kind = kind;
    expr->span = span;
    expr->type = type;
    expr->left = left;
    expr->right = right;
    return expr;
}

Expr *poison_over(Checker *c, Expr *left, Expr *right) {
    return new_expr(c, EXPR_CONSTANT, left->span, c->types.poison, left, right);
}

Expr *variable_place(Checker *c, Span span, Variable *variable) {
    Expr *expr = new_expr(c, EXPR_VARIABLE, span, variable->type, NULL, NULL);
    expr->variable = variable;
    return expr;
}

Variable *root_variable(const Expr *expr) {
    while (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_FIELD)
        expr = expr->left;
    return expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
}

/* ---- Fitting a type ---- */

Expr *reject_type(Checker *c, Expr *expr, const char *wanted, int code, const char *fix) {
    if (is_poison(expr))
        return expr;
    Expr *error =
        reject(c, expr->span, code, say(c, "expected %s, but this is %s", wanted, describe(c, expr->type)), fix);
    return poison_over(c, error, expr);
}

static const char *mismatch_fix(Checker *c, const Type *actual, const Type *wanted) {
    if (is_aggregate(actual) && !is_aggregate(wanted))
        return actual->kind == TYPE_ARRAY ? "pick an element with '[...]'" : "pick a field with '.'";
    if (wanted->kind == TYPE_BOOLEAN && actual->kind == TYPE_INTEGER)
        return "compare it, as in 'X <> 0'";
    if (wanted->kind == TYPE_INTEGER && (actual->kind == TYPE_BOOLEAN || actual->kind == TYPE_ENUM))
        return "write 'ord(...)' for its number";
    if (wanted == c->loose.exact && actual->size == 1 && actual != c->loose.set)
        return "write 'byte(...)' for its number";
    if (wanted == c->types.frame || wanted == c->types.animation)
        return "an animation is named like 'hero.walk', and its frames like 'hero.walk_0'";
    if (wanted->kind == TYPE_SPRITE || wanted->kind == TYPE_METASPRITE)
        return say(c, "use what nes.%s_create gave", wanted->name);
    if (!is_aggregate(wanted) && actual->kind != TYPE_STRING && wanted->kind != TYPE_STRING && actual != c->loose.set)
        return say(c, "use %s, or convert this with '%s(...)'", describe(c, wanted), wanted->name);
    return say(c, "use %s here", describe(c, wanted));
}

static Expr *reject_mismatch(Checker *c, Expr *expr, const Type *type, int code) {
    if (code == E_MISMATCH && is_aggregate(expr->type) && !is_aggregate(type))
        code = expr->type->kind == TYPE_ARRAY ? E_ARRAY_USE : E_RECORD_USE;
    return reject_type(c, expr, describe(c, type), code, mismatch_fix(c, expr->type, type));
}

static Expr *number_as(Checker *c, Expr *number, const Type *type, int mismatch_code) {
    if (type->kind == TYPE_METASPRITE)
        return reject(c, number->span, E_NUMBER_AS_HANDLE, "a number is not a metasprite",
                      "use what nes.metasprite_create gave");
    if (type->kind != TYPE_COLOR && type->kind != TYPE_SPRITE)
        return reject_mismatch(c, number, type, mismatch_code);
    if (number->value >= 0 && number->value <= type->high)
        return new_constant(c, number->span, type, number->value);
    if (type->kind == TYPE_COLOR)
        return reject(c, number->span, E_COLOR_RANGE, say(c, "there is no colour %s", quote(c->arena, number->span)),
                      "use a colour from $00 to $3F");
    return reject(c, number->span, E_SPRITE_RANGE, say(c, "there is no sprite %d", number->value),
                  "use a slot from 0 to 63");
}

static bool is_literal(const Checker *c, const Expr *expr) { return is_exact(c, expr) || expr->type == c->loose.hex; }

Expr *coerce_to_compare(Checker *c, Expr *expr, const Type *type) {
    if (is_literal(c, expr) && type == c->types.animation && expr->value >= 0 && expr->value <= type->high)
        return new_constant(c, expr->span, type, expr->value);
    if (is_literal(c, expr) && type == c->types.frame)
        return reject(c, expr->span, E_NUMBER_AS_HANDLE, "a number is not a frame", "name one, like 'hero.walk_0'");
    if (is_literal(c, expr) && type->kind == TYPE_SPRITE)
        return number_as(c, expr, type, E_MISMATCH);
    return coerce(c, expr, type, E_MISMATCH);
}

Expr *coerce(Checker *c, Expr *expr, const Type *type, int mismatch_code) {
    if (is_poison(expr) || type->kind == TYPE_POISON)
        return poison_over(c, expr, NULL);
    if (type->kind == TYPE_INTEGER)
        expr = character_as_number(c, expr);
    if (type->kind == TYPE_INTEGER && expr->type->kind == TYPE_INTEGER)
        return assign_integer(c, expr, type);
    if (expr->type == c->loose.text && type == c->types.string)
        return store_text(c, expr);
    if (is_literal(c, expr)) {
        expr = number_as(c, expr, type, mismatch_code);
        if (expr->type == c->types.sprite && !in_runtime(expr->span))
            c->program->explicit_sprites |= (uint64_t)1 << expr->value;
        return expr;
    }
    return same_type(expr->type, type) ? expr : reject_mismatch(c, expr, type, mismatch_code);
}

Expr *check_as(Checker *c, Node *node, const Type *type) {
    return coerce(c, check_operand(c, node, type), type, E_MISMATCH);
}

Expr *firm_up(Checker *c, Expr *expr) {
    expr = character_as_number(c, expr);
    if (expr->type == c->loose.set)
        return reject_type(c, expr, "a value", E_MISMATCH, "a set can only follow 'in'");
    if (expr->type == c->loose.text)
        return store_text(c, expr);
    return expr->type->kind == TYPE_INTEGER ? settle(c, expr, NULL) : expr;
}

/* ---- Places ---- */

static Expr *fold_place(Checker *c, Expr *place) {
    const uint8_t *bytes = is_aggregate(place->type) || c->at.keeps_places ? NULL : constant_bytes(place);
    return bytes ? new_constant(c, place->span, place->type, read_scalar(bytes, place->type)) : place;
}

static Expr *field_place(Checker *c, Span span, Expr *record, int field) {
    Expr *place = new_expr(c, EXPR_FIELD, span, record->type->fields.items[field].type, record, NULL);
    place->value = field;
    return fold_place(c, place);
}

/* The code for a name that should have been a frame or an animation. */
static int code_for_hint(const Checker *c, const Type *hint, int otherwise) {
    return hint == c->types.frame ? E_FRAME : hint == c->types.animation ? E_ANIMATION : otherwise;
}

Expr *reject_unknown_qualifier(Checker *c, const Node *node, int code) {
    if (c->has_broken_assets || node->left->name->is_doubted)
        return poison(c, node->span);
    Suggestion suggestion = {.wrong = node->left->name->text};
    offer_spelling(&suggestion, "nes");
    FOR_EACH (const Scope *, asset, c->assets)
        offer_spelling(&suggestion, asset->name->text);
    if (!suggestion.best && code != E_FRAME && code != E_ANIMATION)
        return reject_unknown(c, node->left, code, "name", VALUE_KINDS);
    node->left->name->is_doubted = true;
    return reject(c, node->left->span, code,
                  say(c, "no asset, unit or record is called '%s'", quote_node(c, node->left)),
                  suggestion_or(c->arena, &suggestion, "load its file with a line like {$metasprite 'hero.json'}"));
}

static Expr *check_field(Checker *c, const Node *node, const Type *hint) {
    if (node->left->kind == NODE_NAME) {
        const Symbol *symbol = lookup_node(c, node->left);
        bool may_be_asset = symbol && symbol->kind == SYMBOL_VARIABLE && symbol->variable->type == c->types.metasprite;
        if (!symbol || (may_be_asset && code_for_hint(c, hint, 0)))
            return reject_unknown_qualifier(c, node, code_for_hint(c, hint, E_UNKNOWN_VALUE));
    }
    Expr *record = check_operand(c, node->left, NULL);
    if (is_poison(record))
        return poison_over(c, record, NULL);
    int field = find_field(c, record->type, node->name);
    if (field >= 0)
        return field_place(c, node_extent(node), record, field);
    const Name *name = node->left->kind == NODE_NAME ? node->left->name : NULL;
    if (name && (name->word == WORD_NES || table_get(&c->assets_by_name, &name->id, sizeof name->id)))
        return reject(c, node->left->span,
                      code_for_hint(c, hint, record->type->kind == TYPE_RECORD ? E_UNKNOWN_FIELD : E_NOT_RECORD),
                      say(c, "the variable '%s' has no field '%s', and it hides the %s of the same name",
                          quote_node(c, node->left), quote(c->arena, node->span),
                          name->word == WORD_NES ? "builtins" : "asset"),
                      "rename the variable");
    if (record->type->kind == TYPE_RECORD)
        return reject_field(c, record->type, node, E_UNKNOWN_FIELD);
    return reject(c, record->span, E_NOT_RECORD,
                  say(c, "'%s' is %s, which has no fields", quote_node(c, node->left), describe(c, record->type)),
                  record->type->kind == TYPE_ARRAY ? "pick an element with '[...]' first"
                                                   : "remove the '.' and the name");
}

static Expr *check_index(Checker *c, Node *node, const Type *type, int low, int high) {
    Expr *index = character_as_number(c, check_operand(c, node, type));
    if (type->kind == TYPE_INTEGER && index->type->kind == TYPE_INTEGER)
        index = is_exact(c, index) && (index->value < low || index->value > high) ? index
                                                                                  : settle_to_hold(c, index, low, high);
    else if (index->type != type)
        return reject_type(c, index, type->kind == TYPE_INTEGER ? "a number as the index" : describe(c, type),
                           E_INDEX_TYPE, mismatch_fix(c, index->type, type));
    if (index->kind == EXPR_CONSTANT && !is_poison(index) && (index->value < low || index->value > high))
        return reject(c, index->span, E_INDEX_RANGE, say(c, "the index %d is outside %d..%d", index->value, low, high),
                      "use an index within the bounds");
    return index;
}

static Expr *check_character(Checker *c, const Node *node, Expr *string) {
    Bytes text = {0};
    bool is_constant = constant_text(c, string, &text);
    Expr *index = check_index(c, node->right, c->types.byte, 1, is_constant ? text.count : UINT8_MAX);
    if (is_constant && index->kind == EXPR_CONSTANT && !is_poison(index))
        return new_constant(c, node_extent(node), c->types.byte, text.items[index->value - 1]);
    string = coerce(c, string, c->types.string, E_MISMATCH);
    return new_expr(c, EXPR_STRING_CHARACTER, node_extent(node), c->types.byte, string,
                    convert(c, index, c->types.byte));
}

static Expr *check_element(Checker *c, const Node *node) {
    Expr *array = check_operand(c, node->left, NULL);
    const Type *type = array->type;
    if (type->kind == TYPE_STRING)
        return check_character(c, node, array);
    if (type->kind != TYPE_ARRAY) {
        if (!is_poison(array))
            array = reject(c, array->span, E_ARRAY_USE,
                           say(c, "'%s' is %s, which has no elements", quote_node(c, node->left), describe(c, type)),
                           "remove the index, or declare an array");
        return poison_over(c, array, check_operand(c, node->right, NULL));
    }
    bool kept_places = c->at.keeps_places;
    c->at.keeps_places = false;
    Expr *index = check_index(c, node->right, type->index, type->low, type->high);
    c->at.keeps_places = kept_places;
    if (is_poison(index) && constant_bytes(array))
        return index;
    return fold_place(c, new_expr(c, EXPR_ELEMENT, node_extent(node), type->element, array, index));
}

/* ---- Names ---- */

static Expr *reject_unknown_value(Checker *c, const Node *node, const Type *hint) {
    if (node->kind == NODE_DOT && node->left->name->word == WORD_NES && strncmp(node->name->text, "button", 6) == 0)
        return reject_unknown(c, node, E_UNKNOWN_BUTTON, "button", 1 << SYMBOL_CONSTANT);
    if (hint && hint->kind == TYPE_ENUM && node->kind == NODE_NAME)
        return reject_unknown(c, node, E_UNKNOWN_MEMBER, say(c, "%s value", hint->name), VALUE_KINDS);
    return reject_unknown(c, node, code_for_hint(c, hint, E_UNKNOWN_VALUE), "name", VALUE_KINDS | 1 << SYMBOL_STANDARD);
}

static Expr *check_name(Checker *c, Node *node, const Type *hint) {
    const Symbol *symbol = lookup_node(c, node);
    Span span = node->kind == NODE_DOT ? node_extent(node) : node->span;
    if (!symbol)
        return reject_unknown_value(c, node, hint);
    Variable *result = node->kind == NODE_NAME ? result_named_by(c, symbol) : NULL;
    if (result)
        return variable_place(c, span, result);
    switch (symbol->kind) {
    case SYMBOL_BROKEN:
        return symbol->declaration->kind == DECLARE_ROUTINE ? check_call(c, node, false) : poison(c, span);
    case SYMBOL_TYPE:
        return reject(c, span, E_UNKNOWN_VALUE, say(c, "'%s' is a type, not a value", symbol->spelling),
                      "name a variable or a constant");
    case SYMBOL_CONSTANT: {
        Expr *copy = arena_copy(c->arena, symbol->value, sizeof *copy);
        copy->span = span;
        return copy;
    }
    case SYMBOL_VARIABLE: return variable_place(c, span, symbol->variable);
    case SYMBOL_FIELD: return field_place(c, span, variable_place(c, span, symbol->variable), symbol->field);
    case SYMBOL_ROUTINE:
    case SYMBOL_STANDARD: return check_call(c, node, false);
    }
    UNREACHABLE();
}

static Expr *choose_operand(Checker *c, Node *node, const Type *hint) {
    switch (node->kind) {
    case NODE_HEX:
        return new_constant(c, node->span, node->value > UINT8_MAX ? c->loose.exact : c->loose.hex, node->value);
    case NODE_NUMBER: return new_constant(c, node->span, c->loose.exact, node->value);
    case NODE_BOOLEAN: return new_constant(c, node->span, c->types.boolean, node->value);
    case NODE_REAL:
        return reject(c, node->span, E_MISMATCH, "there are no fractional numbers",
                      say(c, "write 'nes.fixed(%s)' for its value in 256ths", quote(c->arena, node->span)));
    case NODE_STRING: return check_string(c, node);
    case NODE_NAME:
    case NODE_DOT: return is_name(c, node) ? check_name(c, node, hint) : check_field(c, node, hint);
    case NODE_INDEX: return check_element(c, node);
    case NODE_CALL: return check_call(c, node, false);
    case NODE_PLUS:
    case NODE_UNARY:
    case NODE_BINARY:
    case NODE_SLASH: return check_operator(c, node);
    case NODE_SET: return check_set(c, node, NULL);
    default: return failed_call(c, &(Call){.span = node->span});
    }
}

Expr *check_operand(Checker *c, Node *node, const Type *hint) {
    if (!enter_level(c, node->span))
        return poison(c, node->span);
    Expr *expr = choose_operand(c, node, hint);
    c->depth--;
    if (c->at.is_exact && expr->kind == EXPR_CONSTANT && expr->type->kind == TYPE_INTEGER && !is_exact(c, expr))
        expr->type = c->loose.exact;
    return expr;
}

/* ---- Targets ---- */

/* Reports a target whose first name is nothing that can be written, which gives a better code than reading it would. */
static Expr *reject_root(Checker *c, const Node *node) {
    const Node *root = node, *above = NULL;
    for (; (root->kind == NODE_INDEX || root->kind == NODE_DOT) && !is_name(c, root); root = root->left)
        above = root;
    if (root->kind != NODE_NAME && root->kind != NODE_DOT)
        return NULL;
    const Symbol *symbol = lookup_node(c, root);
    if (!symbol)
        return reject_unknown(c, root, above && above->kind == NODE_DOT ? E_UNKNOWN_BUILTIN : E_BAD_TARGET, "variable",
                              1 << SYMBOL_VARIABLE | 1 << SYMBOL_FIELD);
    if (symbol->kind == SYMBOL_CONSTANT)
        return reject(c, node_extent(root), E_CONSTANT_TARGET,
                      say(c, "'%s' is a constant, so it cannot change", quote_node(c, root)),
                      "declare it under 'var', with its value, if it must change");
    if (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FIELD || symbol->kind == SYMBOL_BROKEN ||
        result_named_by(c, symbol))
        return NULL;
    return reject(c, node_extent(root), E_BAD_TARGET, say(c, "'%s' is not a variable here", quote_node(c, root)),
                  symbol->kind == SYMBOL_TYPE ? "name a variable"
                                              : "name a variable; only a function sets its own result");
}

Expr *check_target(Checker *c, Node *node, int not_place_code) {
    Expr *error = not_place_code == E_BAD_TARGET ? reject_root(c, node) : NULL;
    if (error)
        return error;
    Expr *place = check_operand(c, node, NULL);
    Variable *variable = root_variable(place);
    if (is_poison(place))
        return place;
    if (place->kind == EXPR_STRING_CHARACTER)
        return reject(c, place->span, E_CONSTANT_TARGET, "a string's characters cannot change", "use an array of byte");
    if (!variable || node->kind == NODE_PLUS || node->kind == NODE_CALL)
        return reject(c, place->span, not_place_code, "this is written to, but it is not a variable",
                      "name a variable, an element or a field");
    if (variable->is_read_only)
        return reject(c, place->span, E_CONSTANT_TARGET,
                      say(c, "'%s' is constant here, so it cannot change", quote_node(c, node)),
                      "declare it with 'var' if it must change");
    FOR_EACH (const Variable *, counter, c->at.loop_variables)
        if (counter == variable)
            reject(c, place->span, E_LOOP_VARIABLE,
                   say(c, "'%s' counts a 'for' loop, so the loop's body cannot change it", variable->name),
                   "use another variable, 'break', or a 'while' loop");
    variable->is_assigned = true;
    return place;
}
