/* Turns multiplication and division into shifts and sums, look-ups of squares, or calls of the runtime. */
#include "ir/fold.h"
#include "opt/edit.h"
#include "opt/passes.h"

typedef struct {
    Optimizer *opt;
    Object *squares[2][2]; /* of n * n / 4: by n's high bit, then the result's byte */
} Expander;

static Value *shift(Builder *builder, Op op, Value *value, Value *carry) {
    return build_op(builder, op, value, carry ? carry : build_const(builder, 0), NULL);
}

/* Signed binary digits, with a run of ones as a subtraction. */
static Value *multiply_by_constant(Builder *builder, Value *a, int factor) {
    if (factor == 1)
        return a;
    if (factor % 2 == 0)
        return shift(builder, OP_ROL, multiply_by_constant(builder, a, factor / 2), NULL);
    if (factor % 8 == 7)
        return build_sub(builder, multiply_by_constant(builder, a, factor + 1), a);
    return build_add(builder, multiply_by_constant(builder, a, factor - 1), a);
}

/* a * factor shr bits, for a factor below 2 to the power of bits */
static Value *scale_down(Builder *builder, Value *a, int factor, int bits) {
    Value *zero = build_const(builder, 0), *sum = zero;
    for (int bit = 0; bit < bits; bit++) {
        Value *added = factor >> bit & 1 ? a : zero, *low = build_add(builder, sum, added);
        sum = shift(builder, OP_ROR, low, build_op(builder, OP_CARRY, sum, added, zero));
    }
    return sum;
}

static Value *divide_by_constant(Builder *builder, Value *a, int divisor) {
    if (a->range.high < 2 * divisor)
        return build_ge(builder, a, build_const(builder, divisor));
    for (int bits = 1;; bits++) {
        int factor = ((1 << bits) + divisor - 1) / divisor, x = a->range.high;
        while (x >= 0 && (x * factor) >> bits == x / divisor)
            x--;
        if (x < 0)
            return scale_down(builder, a, factor, bits);
    }
}

static Value *expand_with_constant(Builder *builder, const Value *value) {
    Value *a = value->args[0];
    int number = value->args[1]->number;
    if (value->op == OP_MUL)
        return multiply_by_constant(builder, a, number);
    if (value->op == OP_MUL_HIGH)
        return scale_down(builder, a, number, 8);
    Value *quotient = divide_by_constant(builder, a, number);
    return value->op == OP_DIV ? quotient : build_sub(builder, a, multiply_by_constant(builder, quotient, number));
}

static void make_squares(Expander *e) {
    Module *module = e->opt->module;
    for (int half = 0; half < 2; half++)
        for (int byte = 0; byte < 2; byte++) {
            uint8_t *data = NEW_ARRAY(module->arena, uint8_t, 256);
            for (int i = 0, n = half * 256; i < 256; i++, n++)
                data[i] = (n * n / 4) >> (8 * byte);
            const char *name = arena_format(module->arena, "squares_%d.%s", half * 256, byte ? "hi" : "lo");
            e->squares[half][byte] = ir_new_object(module, name, OBJECT_ROM, 256);
            e->squares[half][byte]->data = data;
        }
}

static Value *build_distance(Builder *builder, Value *a, Value *b) {
    Block *negative = ir_new_block(builder->function), *done = ir_new_block(builder->function);
    Value *difference = build_sub(builder, a, b), *in_order = build_ge(builder, a, b);
    if (ir_is_const(in_order))
        return in_order->number ? difference : build_sub(builder, b, a);
    build_branch(builder, in_order, done, negative, CHANCE_UNKNOWN);
    builder->block = negative;
    Value *inverted = build_op(builder, OP_XOR, difference, build_const(builder, 255), NULL);
    Value *negated = build_add(builder, inverted, build_const(builder, 1));
    build_jump(builder, done);
    Value *distance = new_phi(done);
    distance->args[0] = difference;
    distance->args[1] = negated;
    builder->block = done;
    return distance;
}

/* a * b = (a + b)^2 / 4 - (a - b)^2 / 4. Leaves the two bytes of the product as phis of `tail`. */
static void multiply_by_squares(const Expander *e, Builder *builder, const Value *value, Block *tail, Value **product) {
    Value *a = value->args[0], *b = value->args[1];
    Value *distance = build_distance(builder, a, b), *sum = build_add(builder, a, b);
    Block *halves[2] = {ir_new_block(builder->function), ir_new_block(builder->function)};
    build_branch(builder, build_op(builder, OP_CARRY, a, b, build_const(builder, 0)), halves[1], halves[0], 40);
    for (int byte = 0; byte < 2; byte++)
        product[byte] = new_phi(tail);
    for (int half = 0; half < 2; half++) {
        builder->block = halves[half];
        Value *carry = build_const(builder, 1), *bytes[2];
        for (int byte = 0; byte < 2; byte++) {
            Value *plus = build_load(builder, (Address){e->squares[half][byte], 0, sum, NULL});
            Value *minus = build_load(builder, (Address){e->squares[0][byte], 0, distance, NULL});
            bytes[byte] = build_op(builder, OP_SUB, plus, minus, carry);
            carry = build_op(builder, OP_GE, plus, minus, carry);
        }
        build_jump(builder, tail);
        for (int byte = 0; byte < 2; byte++)
            product[byte]->args[half] = bytes[byte];
    }
}

static bool same_product(const Value *a, const Value *b) {
    int swapped = a->args[0] != b->args[0];
    return (b->op == OP_MUL || b->op == OP_MUL_HIGH) && a->args[0] == b->args[swapped] &&
           a->args[1] == b->args[!swapped];
}

static bool try_squares(Expander *e, Value *value) {
    enum { INLINE_BYTES = 50, TABLE_BYTES = 1024, CYCLES_SAVED = 110, LOOK_AHEAD = 24 };
    Block *head = value->block;
    if (value->op != OP_MUL && value->op != OP_MUL_HIGH)
        return false;
    /* The tables serve every product, so the first pays only a part. */
    int bytes = INLINE_BYTES + (e->squares[0][0] ? 0 : TABLE_BYTES);
    if (!buy(e->opt, head->frequency * CYCLES_SAVED * (e->squares[0][0] ? 1.0F : 2.0F), bytes, LOWEST_RATE))
        return false;
    if (!e->squares[0][0])
        make_squares(e);
    Builder builder = {head->function, head, NULL, value->origin};
    Value *product[2];
    multiply_by_squares(e, &builder, value, ir_split_block(value), product);
    int seen = 0;
    for (Value *other = value, *next; other && seen++ < LOOK_AHEAD; other = next) {
        next = other->next;
        ir_resolve_args(other);
        if (ir_is_hard(other->op) && same_product(value, other))
            ir_replace(other, product[other->op == OP_MUL_HIGH]);
    }
    return true;
}

static bool is_short_by_constant(const Value *value) {
    int ones = __builtin_popcount((unsigned)value->args[1]->number);
    return value->op == OP_MUL || (value->op == OP_MUL_HIGH && ones <= 3) ||
           (value->op == OP_DIV && value->args[0]->range.high < 2 * value->args[1]->number);
}

static void expand(Expander *e, Value *value) {
    ir_resolve_args(value);
    Builder builder = builder_before(value);
    Term term = {value->op, value->args[0], value->args[1], NULL};
    Value *same = fold_term(&builder, &term);
    if (same) {
        ir_replace(value, same);
        return;
    }
    value->args[0] = term.a;
    value->args[1] = term.b;
    if (!ir_is_const(value->args[1])) {
        if (!try_squares(e, value))
            value->op = OP_CALL;
    } else if (is_short_by_constant(value) || buy(e->opt, value->block->frequency * 90, 25, LOWEST_RATE)) {
        ir_replace(value, expand_with_constant(&builder, value));
    } else {
        value->op = OP_CALL;
    }
}

void expand_arithmetic(Optimizer *opt) {
    Expander e = {.opt = opt};
    FOR_EACH (Function *, function, opt->module->functions) {
        ValueList hard = {0};
        FOR_EACH (Block *, block, function->blocks)
            for (Value *value = block->first; value; value = value->next)
                if (ir_is_hard(value->op))
                    PUSH(&opt->scratch, hard, value);
        FOR_EACH (Value *, value, hard)
            if (value->block)
                expand(&e, value);
        if (hard.count) {
            ir_analyze(function, &opt->scratch);
            opt->changed[function->id] = true;
        }
    }
}
