/* Integers of one or two bytes as pairs of values, and the small means of control flow that go with them. */
#include "ir/range.h"
#include "lower/lowering.h"

#include <string.h>

Scalar scalar_constant(const Lowering *lower, int number, int size) {
    return (Scalar){constant(lower, number), size == 2 ? constant(lower, (number & 0xFFFF) >> 8) : NULL};
}

Interval scalar_interval(Scalar value, bool is_signed) {
    Range low = value.low->range, high = value.high ? value.high->range : (Range){0};
    Interval interval = {high.low * 256 + low.low, high.high * 256 + low.high};
    int half = value.high ? 0x8000 : 0x80;
    if (!is_signed || interval.high < half)
        return interval;
    if (interval.low < half)
        return (Interval){-half, half - 1};
    return (Interval){interval.low - 2 * half, interval.high - 2 * half};
}

bool fits_shortint(Scalar value) {
    if (!value.high)
        return false;
    Interval interval = scalar_interval(value, true);
    return (value.high->op == OP_SIGN && ir_resolve(value.high->args[0]) == ir_resolve(value.low)) ||
           (interval.low >= -128 && interval.high <= 127);
}

int scalar_number(Scalar value) {
    Interval interval = scalar_interval(value, false);
    return interval.low == interval.high ? interval.low : -1;
}

Scalar resize(Lowering *lower, Scalar value, bool is_signed, int size) {
    if (size == 1)
        value.high = NULL;
    else if (!value.high)
        value.high = is_signed ? build_op(&lower->builder, OP_SIGN, value.low, NULL, NULL) : constant(lower, 0);
    return value;
}

Scalar combine(Lowering *lower, Op op, Scalar a, Scalar b) {
    Value *low = build_op(&lower->builder, op, a.low, b.low, NULL);
    return (Scalar){low, a.high ? build_op(&lower->builder, op, a.high, b.high, NULL) : NULL};
}

static Scalar chain(Lowering *lower, Op op, Op carry_op, Scalar a, Scalar b, Value *carry) {
    Builder *builder = &lower->builder;
    Value *low = build_op(builder, op, a.low, b.low, carry);
    if (!a.high)
        return (Scalar){low, NULL};
    return (Scalar){low, build_op(builder, op, a.high, b.high, build_op(builder, carry_op, a.low, b.low, carry))};
}

Scalar add(Lowering *lower, Scalar a, Scalar b) { return chain(lower, OP_ADD, OP_CARRY, a, b, constant(lower, 0)); }

Scalar subtract(Lowering *lower, Scalar a, Scalar b) { return chain(lower, OP_SUB, OP_GE, a, b, constant(lower, 1)); }

Value *add_carries(Lowering *lower, Scalar a, Scalar b) {
    Value *carry = build_op(&lower->builder, OP_CARRY, a.low, b.low, constant(lower, 0));
    return a.high ? build_op(&lower->builder, OP_CARRY, a.high, b.high, carry) : carry;
}

Scalar negate(Lowering *lower, Scalar value) {
    return subtract(lower, scalar_constant(lower, 0, scalar_size(value)), value);
}

Scalar negate_if(Lowering *lower, Value *condition, Scalar value) {
    if (ir_is_const(condition))
        return condition->number ? negate(lower, value) : value;
    int slot = new_slot(lower);
    write_slot(lower, slot, value);
    Fork fork = new_fork(lower, CHANCE_UNKNOWN);
    build_branch(&lower->builder, condition, fork.if_true, fork.if_false, fork.chance);
    if (enter(lower, fork.if_true))
        write_slot(lower, slot, negate(lower, value));
    leave_to(lower, fork.if_false);
    enter(lower, fork.if_false);
    return read_slot(lower, slot, scalar_size(value));
}

Scalar magnitude(Lowering *lower, Scalar value) {
    if (fits_shortint(value))
        return resize(lower, magnitude(lower, (Scalar){value.low, NULL}), false, 2);
    return negate_if(lower, is_negative(lower, value), value);
}

Value *is_negative(Lowering *lower, Scalar value) {
    return build_ge(&lower->builder, top_byte(value), constant(lower, 0x80));
}

Value *is_zero(Lowering *lower, Scalar value) {
    Value *bits = value.high ? build_op(&lower->builder, OP_OR, value.low, value.high, NULL) : value.low;
    return build_op(&lower->builder, OP_EQ, bits, constant(lower, 0), NULL);
}

void limit_merged(const Lowering *lower, Value *merged, int most) {
    if (merged->op == OP_PHI && merged->block == lower->builder.block)
        merged->range = range_make(0, most, 0xFF);
}

int new_slot(Lowering *lower) { return 2 * lower->slot_count++; }

void write_slot(Lowering *lower, int slot, Scalar value) {
    variables_write(lower->variables, lower->builder.block, slot, value.low);
    if (value.high)
        variables_write(lower->variables, lower->builder.block, slot + 1, value.high);
}

Scalar read_slot(Lowering *lower, int slot, int size) {
    Value *low = variables_read(lower->variables, lower->builder.block, slot);
    return (Scalar){low, size == 2 ? variables_read(lower->variables, lower->builder.block, slot + 1) : NULL};
}

bool enter(Lowering *lower, Block *block) {
    lower->builder.block = block && block->preds.count ? block : NULL;
    return lower->builder.block != NULL;
}

void leave_to(Lowering *lower, Block *target) {
    if (lower->builder.block)
        build_jump(&lower->builder, target);
}

void keep_building(Lowering *lower) {
    if (!lower->builder.block)
        lower->builder.block = new_block(lower);
}

Object *find_table(const Lowering *lower, const char *name) { return table_get(&lower->tables, name, strlen(name)); }

Object *new_table(Lowering *lower, const char *name, const uint8_t *data, int size) {
    Object *table = ir_new_object(lower->module, name, OBJECT_ROM, size);
    table->data = arena_copy(lower->arena, data, size);
    table_put(lower->arena, &lower->tables, name, strlen(name), table);
    return table;
}
