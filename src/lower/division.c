/* Quotients and remainders. Signed ones round toward zero; a zero divisor gives all ones, or the dividend. */
#include "lower/lowering.h"

/* Two remainders of a divisor up to this add up within a byte. */
enum { MAX_TABLE_DIVISOR = 128 };

static bool is_power_of_two(int number) { return number > 0 && !(number & (number - 1)); }

/* (256 * rest) div divisor, or mod divisor, for `rest` below the divisor. */
static Value *load_carried(Lowering *lower, Op op, Value *rest, int divisor) {
    const char *name = arena_format(lower->arena, "Carried%s%d", op == OP_DIV ? "Div" : "Mod", divisor);
    Object *table = find_table(lower, name);
    if (!table) {
        uint8_t data[MAX_TABLE_DIVISOR];
        for (int i = 0; i < divisor; i++)
            data[i] = op == OP_DIV ? 256 * i / divisor : 256 * i % divisor;
        table = new_table(lower, name, data, divisor);
    }
    return build_load(&lower->builder, (Address){table, 0, rest, NULL});
}

/* Divides each byte on its own. What the high byte leaves over comes from a small table. */
static Scalar divide_by_bytes(Lowering *lower, ExprKind kind, Scalar value, int number) {
    Builder *builder = &lower->builder;
    Value *divisor = constant(lower, number);
    Value *rest = hard_op(lower, OP_MOD, value.high, divisor);
    Value *carried = load_carried(lower, OP_MOD, rest, number);
    Value *rests = build_add(builder, carried, hard_op(lower, OP_MOD, value.low, divisor));
    if (kind == EXPR_MODULO)
        return (Scalar){hard_op(lower, OP_MOD, rests, divisor), constant(lower, 0)};
    Value *one_more = build_ge(builder, rests, divisor);
    carried = load_carried(lower, OP_DIV, rest, number);
    Value *low = build_op(builder, OP_ADD, carried, hard_op(lower, OP_DIV, value.low, divisor), one_more);
    return (Scalar){low, hard_op(lower, OP_DIV, value.high, divisor)};
}

/* x div (d * 2^k) is (x shr k) div d, and the bits shifted out belong to the remainder. */
static Scalar divide_in_two_steps(Lowering *lower, ExprKind kind, Scalar value, int number) {
    int bits = __builtin_ctz(number);
    Scalar result = divide_by_bytes(lower, kind, shift_right(lower, value, bits, false), number >> bits);
    if (kind == EXPR_DIVIDE)
        return result;
    result = shift_left(lower, result, bits);
    return combine(lower, OP_OR, result, combine(lower, OP_AND, value, scalar_constant(lower, (1 << bits) - 1, 2)));
}

static Value *ones_if_zero(Lowering *lower, Scalar value) {
    return negate(lower, (Scalar){is_zero(lower, value), NULL}).low;
}

static Scalar divide_unsigned(Lowering *lower, ExprKind kind, Scalar a, Scalar b) {
    bool wants_quotient = kind == EXPR_DIVIDE;
    int number = scalar_number(b), size = scalar_size(a);
    if (is_power_of_two(number) && wants_quotient)
        return shift_right(lower, a, __builtin_ctz(number), false);
    if (is_power_of_two(number))
        return combine(lower, OP_AND, a, scalar_constant(lower, number - 1, size));
    if (fits_byte(a) && fits_byte(b)) {
        Value *low = hard_op(lower, wants_quotient ? OP_DIV : OP_MOD, a.low, b.low);
        if (size == 1 || !wants_quotient)
            return (Scalar){low, a.high};
        return (Scalar){low, ones_if_zero(lower, b)};
    }
    if (wants_speed(lower) && number > 0 && number <= MAX_TABLE_DIVISOR)
        return divide_by_bytes(lower, kind, a, number);
    if (wants_speed(lower) && number > 0 && number >> __builtin_ctz(number) <= MAX_TABLE_DIVISOR)
        return divide_in_two_steps(lower, kind, a, number);
    if (!fits_byte(b))
        return call_runtime(lower, wants_quotient ? "DivideWords" : "ModuloWords", a, b);
    if (wants_quotient)
        return call_runtime(lower, "DivideWordByByte", a, (Scalar){b.low, NULL});
    Value *low = call_runtime(lower, "ModuloWordByByte", a, (Scalar){b.low, NULL}).low;
    return (Scalar){low, build_op(&lower->builder, OP_AND, a.high, ones_if_zero(lower, b), NULL)};
}

/* A negative dividend is raised by just under the divisor, so that shifting it rounds toward zero. */
static Scalar divide_signed_by_shift(Lowering *lower, Scalar value, int number) {
    if (fits_shortint(value) && number < 128)
        return resize(lower, divide_signed_by_shift(lower, (Scalar){value.low, NULL}, number), true, 2);
    int size = scalar_size(value), slot = new_slot(lower);
    write_slot(lower, slot, value);
    Fork fork = new_fork(lower, CHANCE_UNKNOWN);
    build_branch(&lower->builder, is_negative(lower, value), fork.if_true, fork.if_false, fork.chance);
    if (enter(lower, fork.if_true))
        write_slot(lower, slot, add(lower, value, scalar_constant(lower, number - 1, size)));
    leave_to(lower, fork.if_false);
    enter(lower, fork.if_false);
    return shift_right(lower, read_slot(lower, slot, size), __builtin_ctz(number), true);
}

Scalar divide(Lowering *lower, ExprKind kind, Scalar a, Scalar b, bool is_signed) {
    if (!is_signed)
        return divide_unsigned(lower, kind, a, b);
    Builder *builder = &lower->builder;
    Interval divisors = scalar_interval(b, true);
    if (kind == EXPR_DIVIDE && divisors.low == divisors.high && is_power_of_two(divisors.low))
        return divide_signed_by_shift(lower, a, divisors.low);
    Value *b_negative = is_negative(lower, b);
    Scalar divisor = magnitude(lower, b);
    Value *a_negative = is_negative(lower, a);
    Scalar result = divide_unsigned(lower, kind, magnitude(lower, a), divisor);
    if (kind == EXPR_MODULO)
        return negate_if(lower, a_negative, result);
    Value *signs_differ = build_op(builder, OP_XOR, a_negative, b_negative, NULL);
    Value *divides = build_not(builder, is_zero(lower, b));
    return negate_if(lower, build_op(builder, OP_AND, signs_differ, divides, NULL), result);
}
