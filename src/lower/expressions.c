/* Expressions as values. */
#include "lower/lowering.h"

static Scalar lower_conversion(Lowering *lower, const Expr *expr) {
    const Type *from = expr->left->type;
    Scalar value = lower_value(lower, expr->left);
    if (expr->type->kind == TYPE_BOOLEAN && from->kind != TYPE_BOOLEAN)
        return (Scalar){build_not(&lower->builder, is_zero(lower, value)), NULL};
    return resize(lower, value, from->is_signed, expr->type->size);
}

static bool is_bit_test(const Expr *expr) {
    const Expr *shifted = expr->left;
    return expr->kind == EXPR_AND && expr->right->kind == EXPR_CONSTANT && expr->right->value == 1 &&
           shifted->kind == EXPR_SHIFT_RIGHT && shifted->right->kind != EXPR_CONSTANT && !shifted->type->is_signed;
}

/* `(X shr N) and 1` masks X from a table, and so needs no loop. */
static Scalar lower_bit_test(Lowering *lower, const Expr *shifted) {
    Scalar count = lower_value(lower, shifted->right);
    Scalar value = lower_value(lower, shifted->left);
    int size = scalar_size(value);
    Scalar mask = shift(lower, EXPR_SHIFT_LEFT, scalar_constant(lower, 1, size), count, false);
    Value *bit = build_not(&lower->builder, is_zero(lower, combine(lower, OP_AND, value, mask)));
    return resize(lower, (Scalar){bit, NULL}, false, size);
}

static Scalar lower_binary(Lowering *lower, const Expr *expr) {
    if (is_bit_test(expr))
        return lower_bit_test(lower, expr->left);
    Scalar right = lower_value(lower, expr->right);
    Scalar left = lower_value(lower, expr->left);
    bool is_signed = expr->type->is_signed;
    switch (expr->kind) {
    case EXPR_ADD:
        if (expr->traps_on_carry && checks_enabled(lower))
            trap_if(lower, add_carries(lower, left, right), TRAP_CARRY, expr->span);
        return add(lower, left, right);
    case EXPR_SUBTRACT: return subtract(lower, left, right);
    case EXPR_MULTIPLY: return multiply(lower, left, right);
    case EXPR_DIVIDE:
    case EXPR_MODULO:
        if (checks_enabled(lower))
            trap_if(lower, is_zero(lower, right), TRAP_ZERO_DIVISOR, expr->span);
        return divide(lower, expr->kind, left, right, is_signed);
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT: return shift(lower, expr->kind, left, right, is_signed);
    case EXPR_AND: return combine(lower, OP_AND, left, right);
    case EXPR_OR: return combine(lower, OP_OR, left, right);
    case EXPR_XOR: return combine(lower, OP_XOR, left, right);
    default: UNREACHABLE();
    }
}

/* The distance between two bytes is a byte. */
static Scalar lower_magnitude(Lowering *lower, const Expr *expr) {
    if (expr->kind != EXPR_SUBTRACT || expr->type->size == 1)
        return magnitude(lower, lower_value(lower, expr));
    Scalar right = lower_value(lower, expr->right);
    Scalar left = lower_value(lower, expr->left);
    if (!fits_byte(left) || !fits_byte(right))
        return magnitude(lower, subtract(lower, left, right));
    Builder *builder = &lower->builder;
    Scalar difference = {build_sub(builder, left.low, right.low), NULL};
    Value *borrows = build_not(builder, build_ge(builder, left.low, right.low));
    return resize(lower, negate_if(lower, borrows, difference), false, 2);
}

static Scalar lower_extreme(Lowering *lower, const Expr *expr) {
    Scalar left = lower_value(lower, expr->left);
    Scalar right = lower_value(lower, expr->right);
    bool is_min = expr->kind == EXPR_MIN, is_signed = expr->type->is_signed;
    if (left.high &&
        ((fits_byte(left) && fits_byte(right)) || (is_signed && fits_shortint(left) && fits_shortint(right)))) {
        is_signed = !fits_byte(left) || !fits_byte(right);
        left.high = right.high = NULL;
    }
    int slot = new_slot(lower);
    write_slot(lower, slot, left);
    Fork keeps_left = new_fork(lower, CHANCE_UNKNOWN);
    branch_on_at_least(lower, is_min ? right : left, is_min ? left : right, is_signed, keeps_left);
    if (enter(lower, keeps_left.if_false))
        write_slot(lower, slot, right);
    leave_to(lower, keeps_left.if_true);
    enter(lower, keeps_left.if_true);
    Scalar result = read_slot(lower, slot, scalar_size(left));
    /* A loop up to min(Count, 8) has a known bound. */
    if (is_min && !is_signed && !result.high)
        limit_merged(lower, result.low, MIN(left.low->range.high, right.low->range.high));
    return resize(lower, result, is_signed, expr->type->size);
}

static Value *load_string_byte(Lowering *lower, Scalar string, Value *position) {
    const Bytes *strings = &lower->program->strings;
    if (!lower->strings || lower->strings->size < strings->count) {
        lower->strings = ir_new_object(lower->module, "Strings", OBJECT_ROM, strings->count);
        lower->strings->data = strings->items;
    }
    int start = scalar_number(string);
    if (start >= 0)
        return build_load(&lower->builder, (Address){lower->strings, start, position, NULL});
    int size = strings->count > 256 ? 2 : 1;
    Scalar index = add(lower, resize(lower, string, false, size), resize(lower, (Scalar){position, NULL}, false, size));
    return build_load(&lower->builder, (Address){lower->strings, 0, index.low, index.high});
}

static Value *lower_character(Lowering *lower, const Expr *expr) {
    Scalar position = lower_value(lower, expr->right);
    Scalar string = lower_value(lower, expr->left);
    if (checks_enabled(lower)) {
        trap_unless_within(lower, position, expr->right->type, (Interval){1, 255}, expr->right->span);
        Value *fits = build_ge(&lower->builder, load_string_byte(lower, string, constant(lower, 0)), position.low);
        trap_if(lower, build_not(&lower->builder, fits), TRAP_INDEX, expr->right->span);
    }
    return load_string_byte(lower, string, position.low);
}

static Scalar lower_read(Lowering *lower, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_SUPPLIED)
        return scalar_constant(lower, supplied_constant(lower, expr->variable)->value, expr->type->size);
    Binding binding = lower_target(lower, expr);
    return read_binding(lower, &binding, expr->type);
}

Scalar lower_value(Lowering *lower, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONSTANT: return scalar_constant(lower, expr->value, expr->type->size);
    case EXPR_VARIABLE:
    case EXPR_ELEMENT:
    case EXPR_FIELD: return lower_read(lower, expr);
    case EXPR_CONVERT: return lower_conversion(lower, expr);
    case EXPR_CALL: {
        if (hinted_chance(expr))
            return (Scalar){lower_truth(lower, expr), NULL};
        Scalar result = lower_call(lower, expr);
        keep_building(lower);
        return result;
    }
    case EXPR_NEGATE: return negate(lower, lower_value(lower, expr->left));
    case EXPR_NOT: {
        Scalar mask = scalar_constant(lower, expr->type->kind == TYPE_BOOLEAN ? 1 : -1, expr->type->size);
        return combine(lower, OP_XOR, lower_value(lower, expr->left), mask);
    }
    case EXPR_ABS: return expr->type->is_signed ? lower_magnitude(lower, expr->left) : lower_value(lower, expr->left);
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_MODULO:
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_XOR: return lower_binary(lower, expr);
    case EXPR_MIN:
    case EXPR_MAX: return lower_extreme(lower, expr);
    case EXPR_EQUAL:
    case EXPR_NOT_EQUAL:
    case EXPR_LESS:
    case EXPR_LESS_EQUAL:
    case EXPR_GREATER:
    case EXPR_GREATER_EQUAL:
    case EXPR_IN:
    case EXPR_AND_THEN:
    case EXPR_OR_ELSE: return (Scalar){lower_truth(lower, expr), NULL};
    case EXPR_STRING_LENGTH:
        return (Scalar){load_string_byte(lower, lower_value(lower, expr->left), constant(lower, 0)), NULL};
    case EXPR_STRING_CHARACTER: return (Scalar){lower_character(lower, expr), NULL};
    case EXPR_CREATE: return scalar_constant(lower, supply_handle(&lower->supply, expr->value, 0), 1);
    }
    UNREACHABLE();
}
