#include "opt/conditions.h"

Range range_given(const Facts *facts, const Value *value) {
    for (int i = facts->count - 1; i >= 0; i--)
        if (facts->items[i].value == value)
            return facts->items[i].range;
    return value->range;
}

static void learn(Facts *facts, Value *value, Range range);

static void learn_differs(Facts *facts, Value *value, Range other) {
    Range range = range_given(facts, value);
    if (range_is_const(other))
        learn(facts, value,
              range_make(range.low + (range.low == other.low), range.high - (range.high == other.low), 255));
}

/* a >= b + margin */
static void learn_order(Facts *facts, Value *a, Value *b, int margin) {
    learn(facts, a, range_make(range_given(facts, b).low + margin, 255, 255));
    learn(facts, b, range_make(0, range_given(facts, a).high - margin, 255));
}

static void learn_operands(Facts *facts, const Value *value, Range range) {
    if (!ir_is_pure(value->op) || value->arg_count < 2)
        return;
    Value *a = ir_resolve(value->args[0]), *b = ir_resolve(value->args[1]);
    Value *carry = value->arg_count == 3 ? ir_resolve(value->args[2]) : NULL;
    bool is_zero = range.high == 0;
    if (value->op == OP_GE && ir_is(carry, 1) && range_is_const(range)) {
        learn_order(facts, is_zero ? b : a, is_zero ? a : b, is_zero);
    } else if (value->op == OP_EQ && is_zero) {
        learn_differs(facts, a, range_given(facts, b));
        learn_differs(facts, b, range_given(facts, a));
    } else if (value->op == OP_EQ && range.low) {
        learn(facts, a, range_given(facts, b));
        learn(facts, b, range_given(facts, a));
    } else if (value->op == OP_OR) {
        learn(facts, a, range_make(0, range.high, range.ones));
        learn(facts, b, range_make(0, range.high, range.ones));
    } else if (value->op == OP_AND && ir_is_const(b)) {
        learn(facts, a, range_make(range.low, 255, range.ones | ~b->number));
    } else if (value->op == OP_XOR && ir_is_const(b)) {
        learn(facts, a, range_of_op(OP_XOR, range, b->range, (Range){0, 0, 0}));
    } else if (value->op == OP_ADD && ir_is_const(b) && ir_is(carry, 0)) {
        learn(facts, a, range_of_op(OP_SUB, range, b->range, (Range){1, 1, 1}));
    }
}

static void learn(Facts *facts, Value *value, Range range) {
    Range before = range_given(facts, value);
    range = range_intersect(range, before);
    if (range_is_empty(range) || range_same(range, before) || facts->count == MAX_FACTS)
        return;
    facts->items[facts->count++] = (Fact){value, range};
    learn_operands(facts, value, range);
}

void add_edge_facts(Facts *facts, const Block *from, const Block *to) {
    const Value *ending = from->last;
    if (ending->op == OP_BRANCH) {
        learn(facts, ir_resolve(ending->args[0]), from->succs.items[0] == to ? (Range){1, 255, 255} : (Range){0, 0, 0});
    } else if (ending->op == OP_SWITCH) {
        Value *selector = ir_resolve(ending->args[0]);
        Range range = RANGE_NONE;
        for (int i = selector->range.low; i <= selector->range.high; i++)
            if (from->succs.items[ending->cases[i]] == to)
                range = range_union(range, (Range){i, i, i});
        learn(facts, selector, range);
    }
}

/* The last edge into `to` that tests something and that every way there takes. */
static void add_nearest_test(Facts *facts, const Block *from, const Block *to) {
    if (from->succs.count == 1 && from->preds.count == 1)
        add_edge_facts(facts, from->preds.items[0], from);
    else
        add_edge_facts(facts, from, to);
}

/* What both ways into a join found out. */
static void add_join_facts(Facts *facts, const Block *join) {
    Facts ways[2];
    for (int i = 0; i < 2; i++) {
        ways[i].count = 0;
        if (join->preds.items[i]->id >= join->id)
            return;
        add_nearest_test(&ways[i], join->preds.items[i], join);
    }
    FOR_EACH (Fact, fact, ways[0])
        learn(facts, fact.value, range_union(fact.range, range_given(&ways[1], fact.value)));
}

void add_path_facts(Facts *facts, const Block *from, const Block *to) {
    enum { MAX_LOOKBACK = 5 };
    add_edge_facts(facts, from, to);
    for (int i = 1; i < MAX_LOOKBACK && from->preds.count == 1; i++, from = from->preds.items[0])
        add_edge_facts(facts, from->preds.items[0], from);
    if (from->preds.count == 2)
        add_join_facts(facts, from);
}

int decided_successor(const Value *ending, Range range) {
    if (range_is_empty(range))
        return -1;
    if (ending->op == OP_BRANCH)
        return range.low ? 0 : range.high ? -1 : 1;
    for (int i = range.low; i <= range.high; i++)
        if (ending->cases[i] != ending->cases[range.low])
            return -1;
    return ending->cases[range.low];
}
