#include "ir/range.h"

/* The low byte of a number in low..high. */
static Range wrapped(int low, int high, int ones) {
    bool one_page = (low + 256) / 256 == (high + 256) / 256;
    return one_page ? range_make(low & 255, high & 255, ones) : range_make(0, 255, ones);
}

static Range truth(bool can_be_false, bool can_be_true) { return (Range){!can_be_false, can_be_true, can_be_true}; }

/* A sum or difference has no bit below the lowest that any term has. */
static int bits_from_lowest(int bits) { return bits ? -(bits & -bits) & 255 : 0; }

static Range range_of_xor(Range a, Range b) {
    int varying = fill_below((a.low ^ a.high) | (b.low ^ b.high));
    if (range_is_const(b) && b.low == 128 && (a.low ^ a.high) < 128)
        return range_make(a.low ^ 128, a.high ^ 128, a.ones | 128);
    if (range_is_const(b) && b.low == 255)
        return range_make(255 - a.high, 255 - a.low, 255);
    int fixed = (a.low ^ b.low) & ~varying;
    return range_make(fixed, fixed | varying, a.ones | b.ones);
}

Range range_of_op(Op op, Range a, Range b, Range c) {
    if (range_is_empty(a) || range_is_empty(b) || range_is_empty(c))
        return RANGE_NONE;
    /* A carry is 0 or 1, whatever else is known of it. */
    Range *carry = op == OP_ROL || op == OP_ROR ? &b : &c;
    *carry = (Range){MIN(carry->low, 1), MIN(carry->high, 1), MIN(carry->high, 1)};
    if (!ir_is_address(op) && range_is_const(a) && range_is_const(b) && range_is_const(c)) {
        int result = ir_evaluate(op, a.low, b.low, c.low);
        return (Range){result, result, result};
    }
    switch (op) {
    case OP_ADD: {
        bool disjoint = !(a.ones & b.ones) && !c.high;
        int ones = disjoint ? a.ones | b.ones : bits_from_lowest(a.ones | b.ones | c.high);
        return wrapped(a.low + b.low + c.low, a.high + b.high + c.high, ones);
    }
    case OP_CARRY: return truth(a.low + b.low + c.low <= 255, a.high + b.high + c.high > 255);
    case OP_SUB:
        return wrapped(a.low - b.high - 1 + c.low, a.high - b.low - 1 + c.high,
                       bits_from_lowest(a.ones | b.ones | !c.low));
    case OP_GE: return truth(a.low - b.high - 1 + c.low < 0, a.high - b.low - 1 + c.high >= 0);
    case OP_EQ: return truth(true, !range_is_empty(range_intersect(a, b)));
    case OP_AND: {
        int varying = fill_below((a.low ^ a.high) | (b.low ^ b.high));
        return range_make(a.low & b.low & ~varying, MIN(a.high, b.high), a.ones & b.ones);
    }
    case OP_OR: return range_make(MAX(a.low, b.low), a.high + b.high, a.ones | b.ones);
    case OP_XOR: return range_of_xor(a, b);
    case OP_ROL: return wrapped(a.low * 2 + b.low, a.high * 2 + b.high, a.ones * 2 + b.high);
    case OP_ROR: return range_make(a.low / 2 + b.low * 128, a.high / 2 + b.high * 128, a.ones / 2 + b.high * 128);
    case OP_SIGN: return range_make(a.low >= 128 ? 255 : 0, a.high >= 128 ? 255 : 0, 255);
    case OP_MUL: return wrapped(a.low * b.low, a.high * b.high, (a.ones & -a.ones) * bits_from_lowest(b.ones));
    case OP_MUL_HIGH: return range_make(a.low * b.low / 256, a.high * b.high / 256, 255);
    case OP_DIV: return b.low ? range_make(a.low / b.high, a.high / b.low, 255) : RANGE_ANY;
    case OP_MOD: return range_make(0, b.low ? MIN(a.high, b.high - 1) : a.high, 255);
    default: return RANGE_ANY;
    }
}

Range range_of_rom(const Object *object, int offset, Range index, bool is_paged) {
    if (is_paged)
        return RANGE_ANY;
    Range range = RANGE_NONE;
    int last = MIN(index.high, object->size - 1 - offset);
    for (int at = MAX(index.low, -offset); at <= last; at++) {
        uint8_t byte = object->data[offset + at];
        if (!(at & ~index.ones))
            range = range_union(range, (Range){byte, byte, byte});
    }
    return range_is_empty(range) ? RANGE_ANY : range;
}
