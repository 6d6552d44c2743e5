/* Products, as products of bytes that the optimiser turns into shifts, tables or calls. */
#include "lower/lowering.h"

Value *hard_op(Lowering *lower, Op op, Value *a, Value *b) {
    static const char *const helpers[] = {"MultiplyBytes", "MultiplyBytesHigh", "DivideBytes", "ModuloBytes"};
    Value *value = build_hard_op(&lower->builder, op, a, b, NULL);
    if (ir_is_hard(value->op) && !value->callee)
        value->callee = runtime_function(lower, helpers[value->op - OP_MUL], lower->builder.function->in_nmi);
    return value;
}

/* Whether the byte is always 0 or 255. */
static bool is_sign(const Value *value) { return value->op == OP_SIGN || ir_is(value, 0) || ir_is(value, 0xFF); }

/* MultiplyWords takes a step for each bit of its second operand. */
static bool is_shorter(Scalar a, Scalar b) { return is_sign(a.high) && !is_sign(b.high); }

/* sum + high * low */
static Value *add_cross_product(Lowering *lower, Value *sum, Value *high, Value *low) {
    Builder *builder = &lower->builder;
    if (is_sign(high))
        return build_sub(builder, sum, build_op(builder, OP_AND, high, low, NULL));
    return build_add(builder, sum, hard_op(lower, OP_MUL, high, low));
}

/* The factor as digits of 1, 0 and -1, lowest first, with as many zeros as can be. Returns how many are not zero. */
static int signed_digits(int factor, int digits[16]) {
    int count = 0;
    for (int i = 0; i < 16; i++, factor >>= 1) {
        digits[i] = !(factor & 1) ? 0 : (factor & 2) && factor != 3 ? -1 : 1;
        factor -= digits[i];
        count += digits[i] != 0;
    }
    return count;
}

static Scalar multiply_by_digits(Lowering *lower, Scalar value, const int digits[16]) {
    Scalar sum = scalar_constant(lower, 0, 2);
    int at = 15;
    for (int i = 15; i >= 0; i--) {
        if (!digits[i])
            continue;
        sum = shift_left(lower, sum, at - i);
        sum = digits[i] > 0 ? add(lower, sum, value) : subtract(lower, sum, value);
        at = i;
    }
    return shift_left(lower, sum, at);
}

Scalar multiply(Lowering *lower, Scalar a, Scalar b) {
    if (scalar_number(a) >= 0 && scalar_number(b) < 0)
        return multiply(lower, b, a);
    int factor = scalar_number(b);
    if (factor > 0 && !(factor & (factor - 1)))
        return shift_left(lower, a, __builtin_ctz(factor));
    if (!a.high)
        return (Scalar){hard_op(lower, OP_MUL, a.low, b.low), NULL};

    if (factor >= 0) {
        int digits[16];
        int count = signed_digits(factor, digits);
        if (!wants_speed(lower) && count <= 2)
            return multiply_by_digits(lower, a, digits);
        if (!fits_byte(a) && count <= 2 && factor < 16)
            return multiply_by_digits(lower, a, digits);
    }
    if (!wants_speed(lower) && !(fits_byte(a) && factor >= 0 && factor < 256))
        return is_shorter(a, b) ? call_runtime(lower, "MultiplyWords", b, a)
                                : call_runtime(lower, "MultiplyWords", a, b);
    Value *low = hard_op(lower, OP_MUL, a.low, b.low);
    Value *high = hard_op(lower, OP_MUL_HIGH, a.low, b.low);
    high = add_cross_product(lower, high, a.high, b.low);
    return (Scalar){low, add_cross_product(lower, high, b.high, a.low)};
}
