/* Which types each operator and cast takes. The rules for integers are in width.c. */
#include "front/checker.h"

static bool is_integer(const Expr *expr) { return expr->type->kind == TYPE_INTEGER; }
static bool is_boolean(const Expr *expr) { return expr->type->kind == TYPE_BOOLEAN; }
static bool is_comparison(ExprKind kind) { return kind >= EXPR_EQUAL && kind <= EXPR_IN; }
static bool is_logical(ExprKind kind) { return kind == EXPR_AND || kind == EXPR_OR || kind == EXPR_XOR; }

Expr *require_integer(Checker *c, Expr *expr) {
    expr = character_as_number(c, expr);
    return is_integer(expr) ? expr : coerce(c, expr, c->loose.exact, E_MISMATCH);
}

static Expr *check_unary(Checker *c, const Node *node) {
    Expr *operand = check_operand(c, node->left, NULL);
    if (node->kind == NODE_UNARY && node->operation == EXPR_NOT && is_boolean(operand))
        return operand->kind == EXPR_CONSTANT ? new_constant(c, node->span, operand->type, !operand->value)
                                              : new_expr(c, EXPR_NOT, node->span, operand->type, operand, NULL);
    operand = require_integer(c, operand);
    if (is_poison(operand))
        return poison_over(c, operand, NULL);
    if (node->kind == NODE_PLUS)
        return operand->type == c->loose.hex ? convert(c, operand, c->types.byte) : operand;
    return integer_unary(c, node->operation, node->span, operand);
}

/* ---- and, or, xor ---- */

static bool is_ambiguous_operand(const Node *node, const Node *operand) {
    return operand->kind == NODE_BINARY && !operand->is_parenthesised && operand->operation != node->operation;
}

static Expr *reject_precedence(Checker *c, const Node *node, const Node *inner) {
    const char *outer_word = quote(c->arena, node->span), *inner_word = quote(c->arena, inner->span);
    bool is_left = inner == node->left;
    const char *a = quote_node(c, is_left ? inner->left : node->left);
    const char *b = quote_node(c, is_left ? inner->right : inner->left);
    const char *d = quote_node(c, is_left ? node->right : inner->right);
    const char *first = is_left ? inner_word : outer_word, *second = is_left ? outer_word : inner_word;
    const char *early = say(c, "(%s %s %s) %s %s", a, first, b, second, d);
    const char *late = say(c, "%s %s (%s %s %s)", a, first, b, second, d);
    const char *forms =
        is_comparison(inner->operation) ? say(c, "'%s'", is_left ? late : early) : say(c, "'%s' or '%s'", early, late);
    return reject(c, node->span, E_PRECEDENCE,
                  say(c, "a bitwise '%s' beside '%s' needs parentheses: %s", outer_word, inner_word, forms),
                  say(c, "write %s", forms));
}

static Expr *boolean_operator(Checker *c, const Node *node, Expr *left, Expr *right) {
    bool is_or = node->operation == EXPR_OR;
    if (node->operation == EXPR_XOR)
        return left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT
                   ? new_constant(c, node->span, left->type, left->value ^ right->value)
                   : new_expr(c, EXPR_XOR, node->span, left->type, left, right);
    if (left->kind == EXPR_CONSTANT && (left->value == is_or || right->kind == EXPR_CONSTANT))
        return new_constant(c, node->span, left->type, left->value == is_or ? left->value : right->value);
    return new_expr(c, is_or ? EXPR_OR_ELSE : EXPR_AND_THEN, node->span, left->type, left, right);
}

static Expr *check_logical(Checker *c, const Node *node, Expr *left, Expr *right) {
    if (is_boolean(left) && is_boolean(right))
        return boolean_operator(c, node, left, right);
    const Node *inner = is_ambiguous_operand(node, node->right)  ? node->right
                        : is_ambiguous_operand(node, node->left) ? node->left
                                                                 : NULL;
    bool is_mixed = is_boolean(left) || is_boolean(right);
    if (inner && (is_integer(left) || is_integer(right)) && (!is_mixed || is_comparison(inner->operation))) {
        /* `A > 0 and B` may as well lack a comparison, but the parentheses are the likelier slip. */
        Expr *error = reject_precedence(c, node, inner);
        return poison_over(c, error, poison_over(c, left, right));
    }
    if (is_mixed)
        return poison_over(c, coerce(c, left, c->types.boolean, E_MISMATCH),
                           coerce(c, right, c->types.boolean, E_MISMATCH));
    left = require_integer(c, left);
    right = require_integer(c, right);
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    return integer_binary(c, node->operation, node->span, left, right);
}

/* ---- Comparisons ---- */

static bool adapts(const Checker *c, const Expr *expr) {
    return is_exact(c, expr) || expr->type == c->loose.hex || expr->type == c->loose.text;
}

static Expr *check_comparison(Checker *c, const Node *node, Expr *left, Expr *right) {
    if (is_aggregate(left->type) || is_aggregate(right->type)) {
        bool is_array = (is_aggregate(left->type) ? left : right)->type->kind == TYPE_ARRAY;
        return reject(c, node->span, is_array ? E_ARRAY_USE : E_RECORD_USE,
                      say(c, "whole %s cannot be compared", is_array ? "arrays" : "records"),
                      is_array ? "compare their elements" : "compare their fields");
    }
    if (is_integer(character_as_number(c, left)) && is_integer(character_as_number(c, right)))
        return compare_integers(c, node->operation, node->span, character_as_number(c, left),
                                character_as_number(c, right));
    if (left->type == c->loose.text && right->type->kind == TYPE_STRING)
        left = store_text(c, left);
    if (left->type == c->loose.set || !adapts(c, left))
        left = firm_up(c, left);
    if (adapts(c, right) && !adapts(c, left))
        right = coerce_to_compare(c, right, left->type);
    else if (adapts(c, left) && !adapts(c, right) && right->type != c->loose.set)
        left = coerce_to_compare(c, left, right->type);
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    if (left->type != right->type)
        return reject(c, node->span, E_MISMATCH,
                      say(c, "%s cannot be compared with %s", describe(c, left->type), describe(c, right->type)),
                      node->left->kind == NODE_UNARY && node->left->operation == EXPR_NOT
                          ? "'not' binds tightest; write 'not (A = B)'"
                          : "give both sides the same type");
    if (node->operation != EXPR_EQUAL && node->operation != EXPR_NOT_EQUAL && !is_ordinal(left->type) &&
        !in_runtime(node->span))
        return reject(c, node->span, E_MISMATCH, say(c, "%s has no order", describe(c, left->type)),
                      "compare with '=' or '<>'");
    if (left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT)
        return new_constant(c, node->span, c->types.boolean,
                            compare_values(node->operation, left->value, right->value));
    return new_expr(c, node->operation, node->span, c->types.boolean, left, right);
}

static Expr *check_members(Checker *c, Node *node, const Expr *value) {
    bool is_scalar = !is_aggregate(value->type) && value->type->kind != TYPE_STRING && !is_poison(value);
    const Type *element = !is_scalar || is_integer(value) ? NULL : value->type;
    Expr *set = node->kind == NODE_SET ? check_set(c, node, element) : check_operand(c, node, NULL);
    if (set->type != c->loose.set)
        return reject_type(c, set, "a set", E_MISMATCH, "list the values like '[1, 4..7]'");
    const Type *members = set->left ? set->left->type : value->type;
    if (!is_poison(value) && (!is_scalar || (is_integer(value) ? members->kind != TYPE_INTEGER : members != element)))
        return reject(c, value->span, E_MISMATCH, say(c, "%s cannot be in this set", describe(c, value->type)),
                      "give the value and the set's members the same type");
    return set;
}

static Expr *check_in(Checker *c, const Node *node) {
    Expr *value = character_as_number(c, check_operand(c, node->left, NULL));
    value = is_integer(value) ? value : firm_up(c, value);
    Expr *set = check_members(c, node->right, value);
    if (is_poison(value) || is_poison(set))
        return poison_over(c, value, set);
    if (is_integer(value))
        value = set->ranges.count ? settle_to_hold(c, value, set->ranges.items[0].low, LAST(set->ranges).high)
                                  : settle(c, value, NULL);
    Expr *test = new_expr(c, EXPR_IN, node->span, c->types.boolean, value, NULL);
    if (is_poison(value) || !reserve_constant_bytes(c, node->span, set->ranges.count))
        return poison_over(c, value, NULL);
    bool has_constant = false;
    FOR_EACH (Interval, range, set->ranges) {
        range = (Interval){MAX(range.low, value->type->low), MIN(range.high, value->type->high)};
        has_constant |= value->value >= range.low && value->value <= range.high;
        if (range.low <= range.high)
            PUSH(c->arena, test->ranges, range);
    }
    return value->kind == EXPR_CONSTANT ? new_constant(c, node->span, c->types.boolean, has_constant) : test;
}

static Expr *check_binary(Checker *c, const Node *node) {
    Expr *left, *right;
    bool compares = is_comparison(node->operation);
    /* An unknown name is best explained by the type of the other side. */
    if (compares && node->left->kind == NODE_NAME && !lookup_node(c, node->left)) {
        right = check_operand(c, node->right, NULL);
        left = check_operand(c, node->left, right->type->kind == TYPE_ENUM ? right->type : NULL);
    } else {
        left = check_operand(c, node->left, NULL);
        right = check_operand(c, node->right, compares && left->type->kind == TYPE_ENUM ? left->type : NULL);
    }
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    if (node->kind == NODE_SLASH)
        return reject(c, node->span, E_MISMATCH, "'/' would give a fraction", "write 'div'");
    if (compares)
        return check_comparison(c, node, left, right);
    if (is_logical(node->operation))
        return check_logical(c, node, left, right);
    Bytes first, second;
    if (node->operation == EXPR_ADD && constant_text(c, left, &first) && constant_text(c, right, &second))
        return join_texts(c, node->span, &first, &second);
    left = require_integer(c, left);
    right = is_poison(left) ? right : require_integer(c, right);
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    return integer_binary(c, node->operation, node->span, left, right);
}

Expr *check_operator(Checker *c, Node *node) {
    if (!node->right)
        return check_unary(c, node);
    return node->operation == EXPR_IN ? check_in(c, node) : check_binary(c, node);
}

/* ---- Casts ---- */

static bool can_cast(const Checker *c, const Type *from, const Type *to, bool is_runtime) {
    if (is_aggregate(from) || is_aggregate(to) || from == c->loose.set)
        return false;
    return is_runtime || (from->kind != TYPE_STRING && to->kind != TYPE_STRING && to->kind != TYPE_SPRITE &&
                          to->kind != TYPE_METASPRITE);
}

Expr *cast_ordinal(Checker *c, Span span, Expr *value, const Type *type) {
    if (type->kind == TYPE_INTEGER && is_exact(c, value))
        return new_constant(c, span, type, low_bits_as(type, value->value));
    if (is_integer(value))
        value = settle(c, value, type->kind == TYPE_INTEGER ? type : NULL);
    if (is_poison(value))
        return value;
    if (type->kind == TYPE_BOOLEAN && !is_boolean(value)) {
        value = is_integer(value) ? value : convert(c, value, c->types.byte);
        return compare_integers(c, EXPR_NOT_EQUAL, span, value, new_constant(c, span, c->loose.exact, 0));
    }
    if (type->kind != TYPE_INTEGER && value->kind == EXPR_CONSTANT && !in_runtime(span) &&
        (value->value < type->low || value->value > type->high))
        return reject(c, span, type->kind == TYPE_COLOR ? E_COLOR_RANGE : E_RANGE,
                      say(c, "%s has no value number %d", type->name, value->value),
                      say(c, "stay within %d..%d", type->low, type->high));
    if (type->kind == TYPE_COLOR && value->type != type && !in_runtime(span)) {
        Expr *mask = new_constant(c, span, c->types.byte, type->high);
        value = settle(c, integer_binary(c, EXPR_AND, span, convert(c, value, c->types.byte), mask), NULL);
    }
    return convert(c, value, type);
}

Expr *check_cast(Checker *c, const Call *call, const Type *type) {
    Expr *value = check_operand(c, call->arguments.items[0], NULL);
    if (is_poison(value) || type->kind == TYPE_POISON)
        return poison_over(c, value, NULL);
    value = type->kind == TYPE_STRING ? value : character_as_number(c, value);
    value = value->type == c->loose.text ? store_text(c, value) : value;
    if (value->type == type || is_poison(value))
        return value;
    if (can_cast(c, value->type, type, in_runtime(call->span)))
        return cast_ordinal(c, call->span, value, type);
    bool is_handle = type->kind == TYPE_SPRITE || type->kind == TYPE_METASPRITE;
    return reject(c, call->span, E_CAST,
                  say(c, "no cast makes %s from %s", describe(c, type), describe(c, value->type)),
                  is_handle ? say(c, "keep what nes.%s_create gives, in a variable or an array", type->name)
                            : "only numbers, Booleans and enumerations convert to each other");
}
