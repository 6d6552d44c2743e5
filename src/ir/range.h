/* Arithmetic on what is known of bytes. */
#pragma once
#include "ir/ir.h"

#define RANGE_ANY ((Range){0, 255, 255})
/* No value at all: the code is never reached. */
#define RANGE_NONE ((Range){255, 0, 0})

static inline bool range_is_empty(Range range) { return range.low > range.high; }
static inline bool range_is_const(Range range) { return range.low == range.high; }
static inline bool range_same(Range a, Range b) { return a.low == b.low && a.high == b.high && a.ones == b.ones; }
static inline bool range_allows(Range range, int number) {
    return number >= range.low && number <= range.high && !(number & ~range.ones);
}
static inline Range range_union(Range a, Range b) {
    return (Range){MIN(a.low, b.low), MAX(a.high, b.high), a.ones | b.ones};
}

/* Every bit at or below the highest one. */
static inline int fill_below(int bits) { return bits ? (int)(~0U >> __builtin_clz((unsigned)bits)) : 0; }

/* Tightens the three parts against each other. */
static inline Range range_make(int low, int high, int ones) {
    high = MIN(high, ones & 255);
    low = MAX(low, 0);
    if (low > high)
        return RANGE_NONE;
    ones &= high | fill_below(low ^ high);
    high = MIN(high, ones);
    return low > high ? RANGE_NONE : (Range){low, high, ones};
}

static inline Range range_intersect(Range a, Range b) {
    return range_make(MAX(a.low, b.low), MIN(a.high, b.high), a.ones & b.ones);
}

/* Adds to what is known of a value, and says whether that was news. An empty result, in dead code, is not kept. */
static inline bool narrow_value(Value *value, Range range) {
    range = range_intersect(range, value->range);
    if (range_is_empty(range) || range_same(range, value->range))
        return false;
    value->range = range;
    return true;
}

/* Of a load or store; zero when it has no index. */
static inline Range index_range(const Value *access) {
    return ir_index(access) ? ir_index(access)->range : (Range){0, 0, 0};
}

/* The result of a pure operation. */
Range range_of_op(Op op, Range a, Range b, Range c);
/* The bytes that a load from ROM can give. */
Range range_of_rom(const Object *object, int offset, Range index, bool is_paged);
