/* Whether two pieces of code can touch the same byte. */
#pragma once
#include "ir/analysis.h"
#include "ir/range.h"

/* Both are loads or stores. */
static inline bool same_address(const Value *a, const Value *b) {
    return a->object == b->object && a->number == b->number && ir_index(a) == ir_index(b) && ir_page(a) == ir_page(b);
}

static inline bool may_overlap(const Value *a, const Value *b) {
    if (a->object != b->object)
        return false;
    if (ir_page(a) || ir_page(b))
        return true;
    if (ir_index(a) == ir_index(b))
        return a->number == b->number;
    Range i = index_range(a), j = index_range(b);
    return a->number + i.low <= b->number + j.high && b->number + j.low <= a->number + i.high;
}

/* Any instruction, and a load or store. */
static inline bool may_change(const Value *value, const Value *access) {
    if (value->op == OP_STORE)
        return may_overlap(value, access);
    return value->op == OP_FORGET ? value->object == access->object : ir_may_write(value, access->object);
}
