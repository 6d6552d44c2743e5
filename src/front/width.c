/* The width rules. An integer expression is computed at one width: the widest of its operands and its destination.
 *
 * So it is built in two steps. On the way up, each operator has the type `pending`, and its `value` is the Shape of the
 * operands below it. Once the destination is known, settle() gives all of them one type, and folds constants.
 * Exact numbers need no width, and fold at once. */
#include <limits.h>

#include "front/checker.h"

typedef enum {
    HAS_BYTE = 1,
    HAS_SHORTINT = 2,
    HAS_WORD = 4,
    HAS_INTEGER = 8,
    HAS_WIDE_NUMBER = 16, /* 256..32767, which is a word or an integer as its company needs */
    HAS_WIDENED = 32,     /* something that computes as an integer, but is no wider an operand than a byte */
    HAS_VARIABLE = 64,
    HAS_SIGNED = HAS_SHORTINT | HAS_INTEGER | HAS_WIDENED,
    HAS_WIDE_OPERAND = HAS_WORD | HAS_INTEGER | HAS_WIDE_NUMBER,
} ShapeBit;
typedef int Shape;

bool is_exact(const Checker *c, const Expr *expr) {
    return expr->type == c->loose.exact || expr->type == c->loose.mask;
}

int low_bits_as(const Type *type, int64_t value) {
    int64_t span = (int64_t)1 << 8 * type->size, low_bits = value & (span - 1);
    return (int)(type->is_signed && low_bits >= span / 2 ? low_bits - span : low_bits);
}

static bool holds(const Type *type, int low, int high) { return low >= type->low && high <= type->high; }

const Type *smallest_type(const Checker *c, int low, int high) {
    const Type *types[] = {c->types.byte, c->types.shortint, c->types.word, c->types.integer};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (holds(types[i], low, high))
            return types[i];
    return NULL;
}

static Shape shape_of(const Checker *c, const Expr *expr) {
    const Type *type = expr->type;
    if (type == c->loose.pending)
        return expr->value;
    if (type == c->loose.mask && expr->value < INT8_MIN)
        return HAS_WIDENED;
    if (is_exact(c, expr)) {
        if (expr->value > UINT8_MAX && expr->value <= INT16_MAX)
            return HAS_WIDE_NUMBER;
        type = smallest_type(c, expr->value, expr->value);
        if (!type)
            return HAS_INTEGER;
    }
    Shape shape = type->size == 1   ? (type->is_signed ? HAS_SHORTINT : HAS_BYTE)
                  : type->is_signed ? HAS_INTEGER
                                    : HAS_WORD;
    return shape | (expr->kind == EXPR_CONSTANT ? 0 : HAS_VARIABLE);
}

static const Type *computing_type(const Checker *c, Shape shape, const Type *destination) {
    bool is_wide = shape & HAS_WIDE_OPERAND || (destination && destination->size == 2);
    if (shape & HAS_WORD)
        return c->types.word;
    if (shape & HAS_SIGNED || (destination && destination->is_signed))
        return is_wide || shape & (HAS_BYTE | HAS_WIDENED) ? c->types.integer : c->types.shortint;
    return is_wide ? c->types.word : c->types.byte;
}

/* An exact number takes the type of the operand beside it if it fits there, and so adds nothing. */
static Shape shape_beside(const Checker *c, const Expr *expr, const Expr *other) {
    const Type *beside = computing_type(c, shape_of(c, other), NULL);
    if (is_exact(c, expr))
        return holds(beside, expr->value, expr->value) ? 0 : shape_of(c, expr);
    return shape_of(c, expr);
}

/* ---- Exact numbers ---- */

static Expr *reject_zero_divisor(Checker *c, Span span) {
    return reject(c, span, E_ZERO_DIVISOR, "this divisor is zero", "divide by another value");
}

/* With no wrapping; a divisor is not zero, and a shift count is not negative. */
static int64_t evaluate(ExprKind kind, int64_t left, int64_t right) {
    switch (kind) {
    case EXPR_NEGATE: return -left;
    case EXPR_NOT: return ~left;
    case EXPR_ABS: return left < 0 ? -left : left;
    case EXPR_ADD: return left + right;
    case EXPR_SUBTRACT: return left - right;
    case EXPR_MULTIPLY: return left * right;
    case EXPR_DIVIDE: return right ? left / right : -1;
    case EXPR_MODULO: return right ? left % right : left;
    case EXPR_SHIFT_LEFT: return left * ((int64_t)1 << MIN(right, 32));
    case EXPR_SHIFT_RIGHT: return left < 0 ? ~(~left >> MIN(right, 32)) : left >> MIN(right, 32);
    case EXPR_AND: return left & right;
    case EXPR_OR: return left | right;
    case EXPR_XOR: return left ^ right;
    case EXPR_MIN: return MIN(left, right);
    case EXPR_MAX: return MAX(left, right);
    default: UNREACHABLE();
    }
}

static bool is_division(ExprKind kind) { return kind == EXPR_DIVIDE || kind == EXPR_MODULO; }
static bool is_shift(ExprKind kind) { return kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT; }
static bool is_known(const Checker *c, const Expr *expr) { return !(shape_of(c, expr) & HAS_VARIABLE); }

/* The exact value of an operator on known operands. `right` may be NULL. */
static Expr *fold_exactly(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right) {
    Expr *operands[] = {left, right};
    for (int i = 0; i < 2 && operands[i]; i++) {
        Expr *operand = operands[i];
        if (operand->type == c->loose.pending)
            operands[i] = fold_exactly(c, operand->kind, operand->span, operand->left, operand->right);
        if (is_poison(operands[i]))
            return operands[i];
    }
    int first = operands[0]->value, second = right ? operands[1]->value : 0;
    if (right && is_division(kind) && second == 0)
        return reject_zero_divisor(c, right->span);
    int64_t value = evaluate(kind, first, second);
    if (value < -INT_MAX || value > INT_MAX)
        return reject(c, span, E_RANGE, "this constant expression passes 2147483647", "use smaller numbers");
    bool is_mask = kind == EXPR_NOT && first >= 0 && first <= UINT8_MAX;
    return new_constant(c, span, is_mask ? c->loose.mask : c->loose.exact, (int)value);
}

static Expr *make_exact(Checker *c, Expr *expr) {
    if (expr->type == c->loose.pending)
        return fold_exactly(c, expr->kind, expr->span, expr->left, expr->right);
    return is_exact(c, expr) ? expr : new_constant(c, expr->span, c->loose.exact, expr->value);
}

/* `-$04` beside a signed value is -4. */
static Expr *sign_literal(Checker *c, Expr *expr, const Expr *other) {
    bool is_negative_hex = expr->kind == EXPR_NEGATE && expr->left->type == c->loose.hex;
    return is_negative_hex && computing_type(c, shape_of(c, other), NULL)->is_signed ? make_exact(c, expr) : expr;
}

static Expr *require_width(Checker *c, Expr *expr) {
    if (!is_exact(c, expr) || smallest_type(c, expr->value, expr->value))
        return expr;
    return reject(c, expr->span, E_RANGE, say(c, "%d does not fit in 16 bits", expr->value),
                  "keep values within -32768..65535");
}

/* ---- On the way up ---- */

static Expr *new_pending(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right, Shape shape) {
    Expr *expr = new_expr(c, kind, span, c->loose.pending, left, right);
    expr->value = shape;
    return expr;
}

Expr *integer_unary(Checker *c, ExprKind kind, Span span, Expr *operand) {
    if (is_exact(c, operand) || (c->at.is_exact && is_known(c, operand)))
        return fold_exactly(c, kind, span, operand, NULL);
    Shape shape = shape_of(c, operand);
    if (kind == EXPR_ABS && shape & HAS_WORD) {
        warn(c, span, W_UNSIGNED_ABS, "this computes as a word, which is never negative, so 'abs' does nothing",
             "write 'abs(integer(A - B))' for the distance between two words");
        return operand;
    }
    if (kind == EXPR_ABS && shape & (HAS_BYTE | HAS_WIDE_NUMBER))
        shape |= HAS_WIDENED;
    return new_pending(c, kind, span, operand, NULL, shape);
}

/* The count is an expression of its own. */
static Expr *integer_shift(Checker *c, ExprKind kind, Span span, Expr *left, Expr *count) {
    if (is_exact(c, count))
        count->value = MIN(count->value, UINT8_MAX);
    count = settle(c, count, NULL);
    if (count->kind == EXPR_CONSTANT && count->value < 0)
        count = reject(c, count->span, E_RANGE, "a shift count cannot be negative", "shift the other way instead");
    if (is_poison(count))
        return poison_over(c, left, count);
    if (count->kind == EXPR_CONSTANT && (is_exact(c, left) || (c->at.is_exact && is_known(c, left))))
        return fold_exactly(c, kind, span, left, count);
    left = require_width(c, left);
    if (is_poison(left))
        return poison_over(c, left, count);
    return new_pending(c, kind, span, left, count, shape_of(c, left) | (shape_of(c, count) & HAS_VARIABLE));
}

static bool computes_exactly(const Checker *c, const Expr *left, const Expr *right) {
    return is_known(c, left) && is_known(c, right) && (c->at.is_exact || is_exact(c, left) || is_exact(c, right));
}

/* Readies two operands that do not compute exactly. False after an error. */
static bool pair_up(Checker *c, Expr **left, Expr **right) {
    if (!is_known(c, *right))
        *left = sign_literal(c, *left, *right);
    if (!is_known(c, *left))
        *right = sign_literal(c, *right, *left);
    *left = require_width(c, *left);
    *right = require_width(c, *right);
    return !is_poison(*left) && !is_poison(*right);
}

Expr *integer_binary(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right) {
    if (is_shift(kind))
        return integer_shift(c, kind, span, left, right);
    if (computes_exactly(c, left, right))
        return fold_exactly(c, kind, span, left, right);
    if (!pair_up(c, &left, &right))
        return poison_over(c, left, right);
    return new_pending(c, kind, span, left, right, shape_beside(c, left, right) | shape_beside(c, right, left));
}

/* ---- On the way down ---- */

Expr *convert(Checker *c, Expr *expr, const Type *type) {
    if (expr->type == type || is_poison(expr))
        return expr;
    if (expr->kind == EXPR_CONSTANT)
        return new_constant(c, expr->span, type, low_bits_as(type, expr->value));
    return new_expr(c, EXPR_CONVERT, expr->span, type, expr, NULL);
}

/* Whether a carry out of an operand would spoil this operator's result. A mask or a remainder by a power of two says
 * that the wrap is meant. */
static bool watches_operands(const Expr *expr, bool is_watched) {
    const Expr *right = expr->right;
    if (expr->kind == EXPR_MODULO && right->kind == EXPR_CONSTANT && right->value > 0)
        return (right->value & (right->value - 1)) != 0;
    return is_division(expr->kind) ||
           (is_watched && (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT || expr->kind == EXPR_MULTIPLY ||
                           expr->kind == EXPR_MIN || expr->kind == EXPR_MAX));
}

/* Adding one of these carries by design. */
static bool may_be_negative(const Checker *c, const Expr *expr) {
    return expr->kind == EXPR_NEGATE || shape_of(c, expr) & HAS_SIGNED;
}

/* `is_watched` is true on the way into an ordered comparison or a division. */
static Expr *compute_as(Checker *c, Expr *expr, const Type *type, bool is_watched) {
    if (expr->type != c->loose.pending)
        return convert(c, expr, type);
    if (expr->kind == EXPR_ABS && !type->is_signed)
        return convert(c, compute_as(c, expr, c->types.integer, false), type);
    expr->traps_on_carry = is_watched && expr->kind == EXPR_ADD && !type->is_signed &&
                           !may_be_negative(c, expr->left) && !may_be_negative(c, expr->right);
    is_watched = watches_operands(expr, is_watched);
    Expr *left = expr->left = compute_as(c, expr->left, type, is_watched);
    if (expr->right && !is_shift(expr->kind))
        expr->right = compute_as(c, expr->right, type, is_watched);
    Expr *right = expr->right;
    if (right && is_division(expr->kind) && right->kind == EXPR_CONSTANT && right->value == 0 && !is_poison(right))
        right = reject_zero_divisor(c, right->span);
    if (is_poison(left) || (right && is_poison(right)))
        return poison_over(c, left, right);
    if (left->kind == EXPR_CONSTANT && (!right || right->kind == EXPR_CONSTANT))
        return new_constant(c, expr->span, type,
                            low_bits_as(type, evaluate(expr->kind, left->value, right ? right->value : 0)));
    expr->type = type;
    expr->value = 0;
    return expr;
}

Expr *settle(Checker *c, Expr *expr, const Type *destination) {
    expr = require_width(c, expr);
    if (is_poison(expr))
        return expr;
    if (is_exact(c, expr))
        return convert(c, expr, smallest_type(c, expr->value, expr->value));
    if (expr->type == c->loose.hex)
        return convert(c, expr, c->types.byte);
    if (expr->type != c->loose.pending)
        return expr;
    return compute_as(c, expr, computing_type(c, expr->value, destination), false);
}

Expr *settle_to_hold(Checker *c, Expr *expr, int low, int high) {
    const Type *destination = smallest_type(c, low, high);
    if (!destination || (destination == c->types.byte && high > INT8_MAX && shape_of(c, expr) & HAS_SIGNED))
        destination = c->types.integer;
    return settle(c, expr, destination);
}

/* The operand that makes an expression too wide for a byte. */
static const Expr *wide_operand(const Checker *c, const Expr *expr) {
    while (expr->type == c->loose.pending)
        expr = shape_of(c, expr->left) & HAS_WIDE_OPERAND || !expr->right ? expr->left : expr->right;
    return expr;
}

Expr *assign_integer(Checker *c, Expr *expr, const Type *type) {
    if (type->size == 2 || !(shape_of(c, expr) & HAS_WIDE_OPERAND))
        return convert(c, settle(c, expr, type), type);
    const Expr *wide = wide_operand(c, expr);
    const char *fix = say(c, "write '%s(...)' to keep the low bits, or make the destination wider", type->name);
    Expr *error = is_exact(c, wide)
                      ? reject(c, wide->span, E_RANGE, say(c, "%d does not fit in a %s", wide->value, type->name), fix)
                      : reject(c, wide->span, E_MISMATCH,
                               say(c, "this is %s, which is wider than the %s that it goes into",
                                   describe(c, wide->type), type->name),
                               fix);
    return poison_over(c, error, expr);
}

/* ---- Comparisons ---- */

bool compare_values(ExprKind kind, int left, int right) {
    switch (kind) {
    case EXPR_EQUAL: return left == right;
    case EXPR_NOT_EQUAL: return left != right;
    case EXPR_LESS: return left < right;
    case EXPR_LESS_EQUAL: return left <= right;
    case EXPR_GREATER: return left > right;
    case EXPR_GREATER_EQUAL: return left >= right;
    default: UNREACHABLE();
    }
}

static void warn_if_decided(Checker *c, const Expr *comparison) {
    bool is_flipped = comparison->left->kind == EXPR_CONSTANT;
    const Expr *varying = is_flipped ? comparison->right : comparison->left;
    const Expr *fixed = is_flipped ? comparison->left : comparison->right;
    if (fixed->kind != EXPR_CONSTANT)
        return;
    const Type *type = varying->type;
    if (varying->kind == EXPR_CONVERT && varying->left->type->kind == TYPE_INTEGER &&
        holds(type, varying->left->type->low, varying->left->type->high))
        type = varying->left->type;
    int samples[] = {type->low, type->high, MIN(MAX(fixed->value, type->low), type->high)}, trues = 0;
    for (int i = 0; i < COUNT_OF(samples); i++)
        trues += is_flipped ? compare_values(comparison->kind, fixed->value, samples[i])
                            : compare_values(comparison->kind, samples[i], fixed->value);
    if (trues == 0 || trues == COUNT_OF(samples))
        warn(c, comparison->span, W_DECIDED_COMPARISON,
             say(c, "this comparison is always %s, because %s is from %d to %d", trues ? "true" : "false",
                 describe(c, type), type->low, type->high),
             "use a wider or a signed type, or test before the value wraps");
}

/* Each side is the other's destination. */
Expr *compare_integers(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right) {
    if (computes_exactly(c, left, right)) {
        left = make_exact(c, left);
        right = make_exact(c, right);
    } else if (pair_up(c, &left, &right)) {
        Shape left_shape = shape_beside(c, left, right), right_shape = shape_beside(c, right, left);
        const Type *left_type = computing_type(c, left_shape, computing_type(c, right_shape, NULL));
        const Type *right_type = computing_type(c, right_shape, computing_type(c, left_shape, NULL));
        if (left_type->size < right_type->size)
            left_type = computing_type(c, left_shape, right_type);
        if (right_type->size < left_type->size)
            right_type = computing_type(c, right_shape, left_type);
        bool is_ordered = kind != EXPR_EQUAL && kind != EXPR_NOT_EQUAL;
        left = compute_as(c, left, left_type, is_ordered);
        right = compute_as(c, right, right_type, is_ordered);
    }
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    if (left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT)
        return new_constant(c, span, c->types.boolean, compare_values(kind, left->value, right->value));
    Expr *comparison = new_expr(c, kind, span, c->types.boolean, left, right);
    warn_if_decided(c, comparison);
    return comparison;
}
