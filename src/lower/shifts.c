/* Shifts. A long one keeps the two bytes of a word apart, so that the optimiser can make tables of its parts. */
#include "lower/lowering.h"

static Value *rotate(Lowering *lower, Op op, Value *value, Value *carry) {
    return build_op(&lower->builder, op, value, carry, NULL);
}

static Value *lowest_bit(Lowering *lower, Value *value) {
    return build_op(&lower->builder, OP_AND, value, constant(lower, 1), NULL);
}

static Value *highest_bit(Lowering *lower, Value *value) { return is_negative(lower, (Scalar){value, NULL}); }

static Scalar double_once(Lowering *lower, Scalar value, Value *carry) {
    Value *low = rotate(lower, OP_ROL, value.low, carry);
    return (Scalar){low, value.high ? rotate(lower, OP_ROL, value.high, highest_bit(lower, value.low)) : NULL};
}

static Scalar halve_once(Lowering *lower, Scalar value, Value *carry) {
    if (!value.high)
        return (Scalar){rotate(lower, OP_ROR, value.low, carry), NULL};
    Value *high = rotate(lower, OP_ROR, value.high, carry);
    return (Scalar){rotate(lower, OP_ROR, value.low, lowest_bit(lower, value.high)), high};
}

static Value *byte_left(Lowering *lower, Value *value, int count) {
    if (count >= 8)
        return constant(lower, 0);
    while (count--)
        value = rotate(lower, OP_ROL, value, constant(lower, 0));
    return value;
}

static Value *byte_right(Lowering *lower, Value *value, int count, bool is_signed) {
    Builder *builder = &lower->builder;
    if (is_signed && count >= 7)
        return build_op(builder, OP_SIGN, value, NULL, NULL);
    if (count >= 7)
        return count == 7 ? highest_bit(lower, value) : constant(lower, 0);
    if (count > 2 && is_signed) {
        Value *biased = build_op(builder, OP_XOR, value, constant(lower, 0x80), NULL);
        return build_sub(builder, byte_right(lower, biased, count, false), constant(lower, 0x80 >> count));
    }
    while (count--)
        value = rotate(lower, OP_ROR, value, is_signed ? highest_bit(lower, value) : constant(lower, 0));
    return value;
}

/* Bits `count` to `count + 7` of a word. */
static Value *middle_byte(Lowering *lower, Scalar value, int count) {
    Value *upper = byte_left(lower, value.high, 8 - count);
    return build_op(&lower->builder, OP_OR, upper, byte_right(lower, value.low, count, false), NULL);
}

/* Whether each byte of a shifted word is better made on its own than by rotating the pair. */
static bool shifts_apart(const Lowering *lower, int count) { return wants_speed(lower) ? count > 2 : count > 4; }

Scalar shift_left(Lowering *lower, Scalar value, int count) {
    if (!value.high)
        return (Scalar){byte_left(lower, value.low, count), NULL};
    if (count >= 8)
        return (Scalar){constant(lower, 0), byte_left(lower, value.low, count - 8)};
    if (count == 7) {
        Scalar upper = halve_once(lower, value, constant(lower, 0));
        return (Scalar){rotate(lower, OP_ROR, constant(lower, 0), lowest_bit(lower, value.low)), upper.low};
    }
    if (shifts_apart(lower, count) || (count > 2 && fits_byte(value))) {
        Value *low = byte_left(lower, value.low, count);
        return (Scalar){low, middle_byte(lower, value, 8 - count)};
    }
    while (count--)
        value = double_once(lower, value, constant(lower, 0));
    return value;
}

Scalar shift_right(Lowering *lower, Scalar value, int count, bool is_signed) {
    is_signed = is_signed && top_byte(value)->range.high >= 0x80;
    if (fits_byte(value) || (is_signed && fits_shortint(value)))
        return resize(lower, (Scalar){byte_right(lower, value.low, count, is_signed), NULL}, is_signed,
                      scalar_size(value));
    if (count >= 8) {
        Value *low = byte_right(lower, value.high, count - 8, is_signed);
        return (Scalar){low, byte_right(lower, value.high, 8, is_signed)};
    }
    if (count == 7) {
        Value *low = rotate(lower, OP_ROL, value.high, highest_bit(lower, value.low));
        return (Scalar){low, byte_right(lower, value.high, 7, is_signed)};
    }
    if (shifts_apart(lower, count)) {
        Value *low = middle_byte(lower, value, count);
        return (Scalar){low, byte_right(lower, value.high, count, is_signed)};
    }
    while (count--)
        value = halve_once(lower, value, is_signed ? is_negative(lower, value) : constant(lower, 0));
    return value;
}

/* `count`, or `most` if that is less. */
static Value *at_most(Lowering *lower, Scalar count, int most) {
    int slot = new_slot(lower);
    write_slot(lower, slot, (Scalar){count.low, NULL});
    Fork fork = new_fork(lower, CHANCE_RARE);
    branch_on_at_least(lower, count, scalar_constant(lower, most + 1, scalar_size(count)), false, fork);
    if (enter(lower, fork.if_true))
        write_slot(lower, slot, scalar_constant(lower, most, 1));
    leave_to(lower, fork.if_false);
    enter(lower, fork.if_false);
    Value *limited = read_slot(lower, slot, 1).low;
    limit_merged(lower, limited, most);
    return limited;
}

/* Byte `part` of a constant shifted by each count up to `most`. */
static Value *load_shifted(Lowering *lower, ExprKind kind, int number, int part, Value *count, int most) {
    bool is_left = kind == EXPR_SHIFT_LEFT;
    const char *name = arena_format(lower->arena, "%s%X_%d%s", is_left ? "ShiftedLeft" : "ShiftedRight",
                                    (unsigned)number & 0x1FFFF, most, part ? ".hi" : "");
    Object *table = find_table(lower, name);
    if (!table) {
        uint8_t data[17];
        uint64_t bits = (uint64_t)(int64_t)number;
        for (int i = 0; i <= most; i++)
            data[i] = (uint8_t)((is_left ? bits << i : bits >> i) >> 8 * part);
        table = new_table(lower, name, data, most + 1);
    }
    return build_load(&lower->builder, (Address){table, 0, count, NULL});
}

Scalar shift(Lowering *lower, ExprKind kind, Scalar value, Scalar count, bool is_signed) {
    int size = scalar_size(value);
    Interval counts = scalar_interval(count, false), values = scalar_interval(value, is_signed);
    int most = MIN(counts.high, 8 * size);
    if (counts.low >= most)
        return kind == EXPR_SHIFT_LEFT ? shift_left(lower, value, most) : shift_right(lower, value, most, is_signed);
    Value *steps = at_most(lower, count, most);
    if (values.low == values.high) {
        Value *low = load_shifted(lower, kind, values.low, 0, steps, most);
        return (Scalar){low, value.high ? load_shifted(lower, kind, values.low, 1, steps, most) : NULL};
    }

    bool keeps_sign = values.low < 0;
    int slot = new_slot(lower);
    write_slot(lower, slot, value);
    Fork none = new_fork(lower, CHANCE_UNKNOWN);
    branch_on_equal(lower, (Scalar){steps, NULL}, scalar_constant(lower, 0, 1), none);
    if (enter(lower, none.if_false)) {
        CountedLoop loop = begin_counting(lower, (Scalar){steps, NULL}, scalar_constant(lower, 1, 1), false, true);
        Scalar step = read_slot(lower, slot, size);
        step = kind == EXPR_SHIFT_LEFT ? shift_left(lower, step, 1) : shift_right(lower, step, 1, keeps_sign);
        write_slot(lower, slot, step);
        end_counting(lower, &loop);
    }
    leave_to(lower, none.if_true);
    enter(lower, none.if_true);
    return read_slot(lower, slot, size);
}
