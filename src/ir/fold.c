/* Canonical forms: a constant operand comes second; subtracting a constant is an addition; the carry of adding a
 * constant is a comparison; doubling is a rotation. */
#include "ir/fold.h"

#include "ir/range.h"

Range term_range(const Term *term) {
    Range zero = {0, 0, 0};
    return range_of_op(term->op, term->a->range, term->b ? term->b->range : zero, term->c ? term->c->range : zero);
}

static Value *arg(const Value *value, int index) { return ir_resolve(value->args[index]); }
static bool is_truth(const Value *value) { return value->range.high <= 1; }

/* `value` is `op` of something and a constant, with no carry. */
static bool has_const(const Value *value, Op op) {
    return value->op == op && ir_is_const(arg(value, 1)) && (op != OP_ADD || ir_is(arg(value, 2), 0));
}

static Value *op_const(Builder *builder, Op op, Value *a, int number) {
    Value *carry = op == OP_ADD ? build_const(builder, 0) : op == OP_GE ? build_const(builder, 1) : NULL;
    return build_op(builder, op, a, build_const(builder, number), carry);
}

static Value *fold_add(Builder *builder, Term *t) {
    if (t->a == t->b)
        return build_op(builder, OP_ROL, t->a, t->c, NULL);
    if (ir_is(t->a, 0) && ir_is(t->b, 0))
        return t->c;
    if (ir_is_const(t->b) && ir_is(t->c, 1))
        return op_const(builder, OP_ADD, t->a, t->b->number + 1);
    if (!ir_is(t->c, 0))
        return NULL;
    if (ir_is(t->b, 0))
        return t->a;
    if (ir_is_const(t->b) && has_const(t->a, OP_ADD))
        return op_const(builder, OP_ADD, arg(t->a, 0), arg(t->a, 1)->number + t->b->number);
    if (ir_is_const(t->b) && t->a->op == OP_SUB && ir_is_const(arg(t->a, 0)))
        return build_op(builder, OP_SUB, build_const(builder, arg(t->a, 0)->number + t->b->number), arg(t->a, 1),
                        arg(t->a, 2));
    if (t->b->op == OP_SUB && ir_is(arg(t->b, 0), 0) && ir_is(arg(t->b, 2), 1))
        return build_sub(builder, t->a, arg(t->b, 1));
    if (t->a->op == OP_SUB && arg(t->a, 1) == t->b && ir_is(arg(t->a, 2), 1))
        return arg(t->a, 0);
    if (!ir_is_const(t->b) && !(t->a->range.ones & t->b->range.ones))
        return build_op(builder, OP_OR, t->a, t->b, NULL);
    return NULL;
}

static Value *fold_carry(Builder *builder, Term *t) {
    if (t->a == t->b)
        return op_const(builder, OP_GE, t->a, 128);
    if (ir_is_const(t->b) && ir_is_const(t->c))
        return op_const(builder, OP_GE, t->a, 256 - t->b->number - t->c->number);
    if (ir_is_const(t->a) && ir_is_const(t->b))
        return t->c; /* their sum is 255, or the range would have decided it */
    return NULL;
}

static Value *fold_sub(Builder *builder, Term *t) {
    if (ir_is_const(t->b))
        return build_op(builder, OP_ADD, t->a, build_const(builder, ~t->b->number), t->c);
    if (!ir_is(t->c, 1))
        return NULL;
    if (t->a == t->b)
        return build_const(builder, 0);
    if (ir_is_const(t->a) && has_const(t->b, OP_ADD))
        return build_sub(builder, build_const(builder, t->a->number - arg(t->b, 1)->number), arg(t->b, 0));
    if (has_const(t->a, OP_ADD) && has_const(t->b, OP_ADD)) {
        Value *moved = op_const(builder, OP_ADD, arg(t->a, 0), arg(t->a, 1)->number - arg(t->b, 1)->number);
        return build_sub(builder, moved, arg(t->b, 0));
    }
    if (t->a->op == OP_ADD && ir_is(arg(t->a, 2), 0))
        for (int i = 0; i < 2; i++)
            if (arg(t->a, i) == t->b)
                return arg(t->a, 1 - i);
    return NULL;
}

static Value *fold_ge(Builder *builder, Term *t) {
    if (t->a == t->b)
        return t->c;
    if (ir_is_const(t->b) && !ir_is(t->c, 1))
        return build_op(builder, OP_CARRY, t->a, build_const(builder, ~t->b->number), t->c);
    if (!ir_is(t->c, 1) || !ir_is_const(t->b))
        return NULL;
    int bound = t->b->number;
    if (is_truth(t->a))
        return t->a;
    if (t->a->op == OP_SIGN)
        return op_const(builder, OP_GE, arg(t->a, 0), 128);
    if (bound == 128 && has_const(t->a, OP_XOR) && ir_is(arg(t->a, 1), 128))
        return build_not(builder, op_const(builder, OP_GE, arg(t->a, 0), 128));
    if (has_const(t->a, OP_AND) && ir_is(arg(t->a, 1), 128))
        return op_const(builder, OP_GE, arg(t->a, 0), 128);
    return NULL;
}

static Value *fold_eq(Builder *builder, Term *t) {
    if (t->a == t->b)
        return build_const(builder, 1);
    if (!ir_is_const(t->b))
        return NULL;
    int number = t->b->number, ones = t->a->range.ones;
    if (is_truth(t->a))
        return number ? t->a : build_not(builder, t->a);
    if (has_const(t->a, OP_XOR))
        return op_const(builder, OP_EQ, arg(t->a, 0), number ^ arg(t->a, 1)->number);
    if (t->a->op == OP_SIGN && number != 0 && number != 255)
        return build_const(builder, 0);
    if (t->a->op == OP_SIGN || (has_const(t->a, OP_AND) && ir_is(arg(t->a, 1), 128)))
        return op_const(builder, OP_XOR, op_const(builder, OP_GE, arg(t->a, 0), 128), !number);
    if (number && number == ones && !(ones & (ones - 1)))
        return build_not(builder, op_const(builder, OP_EQ, t->a, 0));
    return NULL;
}

static Value *fold_bitwise(Builder *builder, Term *t) {
    if (t->a == t->b)
        return t->op == OP_XOR ? build_const(builder, 0) : t->a;
    for (int i = 0; i < 2 && t->op == OP_OR; i++) {
        Value *doubled = i ? t->a : t->b, *bit = i ? t->b : t->a;
        if (doubled->op == OP_ROL && ir_is(arg(doubled, 1), 0) && bit->op == OP_GE)
            return build_op(builder, OP_ROL, arg(doubled, 0), bit, NULL);
    }
    if (!ir_is_const(t->b))
        return NULL;
    int mask = t->b->number, beyond = t->a->range.ones & ~mask;
    if (t->op == OP_AND ? !beyond : !mask)
        return t->a;
    if (t->op == OP_OR && !beyond)
        return t->b;
    if (has_const(t->a, t->op))
        return op_const(builder, t->op, arg(t->a, 0), ir_evaluate(t->op, mask, arg(t->a, 1)->number, 0));
    if (t->op != OP_AND)
        return NULL;
    if (t->a->op == OP_OR || t->a->op == OP_XOR)
        for (int i = 0; i < 2; i++)
            if (!(arg(t->a, i)->range.ones & mask))
                return build_op(builder, OP_AND, arg(t->a, 1 - i), t->b, NULL);
    return NULL;
}

/* A shift that undoes another leaves a mask. */
static Value *fold_rotate(Builder *builder, Term *t) {
    if (t->op == OP_ROL && ir_is(t->a, 0))
        return t->b;
    Op opposite = t->op == OP_ROL ? OP_ROR : OP_ROL;
    if (!ir_is(t->b, 0))
        return NULL;
    Value *inner = t->a;
    int mask = 255;
    if (has_const(inner, OP_AND)) {
        mask = arg(inner, 1)->number;
        inner = arg(inner, 0);
    }
    if (inner->op != opposite)
        return NULL;
    return op_const(builder, OP_AND, arg(inner, 0), ir_evaluate(t->op, mask, 0, 0));
}

static Value *shifted(Builder *builder, Op op, Value *value, int count) {
    while (count--)
        value = build_op(builder, op, value, build_const(builder, 0), NULL);
    return value;
}

static Value *fold_hard(Builder *builder, Term *t) {
    if ((t->op == OP_DIV || t->op == OP_MOD) && t->a->range.high < t->b->range.low)
        return t->op == OP_MOD ? t->a : build_const(builder, 0);
    if (t->op == OP_MUL && (t->a->op == OP_SIGN || t->b->op == OP_SIGN))
        return build_sub(builder, build_const(builder, 0), build_op(builder, OP_AND, t->a, t->b, NULL));
    if (!ir_is_const(t->b))
        return NULL;
    int number = t->b->number;
    if (number == 0)
        return t->op == OP_MOD ? t->a : build_const(builder, ir_evaluate(t->op, 0, 0, 0));
    if (t->op == OP_MUL && number == 255)
        return build_sub(builder, build_const(builder, 0), t->a);
    if (number & (number - 1))
        return NULL;
    int bits = __builtin_ctz((unsigned)number);
    if (t->op == OP_MOD)
        return op_const(builder, OP_AND, t->a, number - 1);
    return shifted(builder, t->op == OP_MUL ? OP_ROL : OP_ROR, t->a, t->op == OP_MUL_HIGH ? 8 - bits : bits);
}

Value *fold_term(Builder *builder, Term *t) {
    Range range = term_range(t);
    if (range_is_const(range))
        return build_const(builder, range.low);
    if (ir_commutes(t->op) && ir_is_const(t->a) && !ir_is_const(t->b)) {
        Value *first = t->a;
        t->a = t->b;
        t->b = first;
    }
    switch (t->op) {
    case OP_ADD: return fold_add(builder, t);
    case OP_CARRY: return fold_carry(builder, t);
    case OP_SUB: return fold_sub(builder, t);
    case OP_GE: return fold_ge(builder, t);
    case OP_EQ: return fold_eq(builder, t);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return fold_bitwise(builder, t);
    case OP_ROL:
    case OP_ROR: return fold_rotate(builder, t);
    case OP_SIGN: return t->a->op == OP_SIGN ? t->a : NULL;
    case OP_MUL:
    case OP_MUL_HIGH:
    case OP_DIV:
    case OP_MOD: return fold_hard(builder, t);
    default: return NULL;
    }
}
