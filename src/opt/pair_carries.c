/* The last pass. Simplification writes the carry out of `a + k` as a comparison; where the sum is computed too, this
 * writes it as that sum's carry again, so that one instruction gives both. */
#include "opt/passes.h"

enum { WINDOW = 12 };

static bool is_sum_for(const Value *sum, const Value *test) {
    return sum->op == OP_ADD && sum->args[0] == test->args[0] && ir_is(sum->args[1], 256 - test->args[1]->number) &&
           ir_is(sum->args[2], 0);
}

static const Value *find_sum(const Value *test) {
    const Value *before = test, *after = test;
    for (int i = 0; i < WINDOW; i++) {
        before = before->previous ? before->previous : before;
        after = after->next ? after->next : after;
        if (is_sum_for(before, test) || is_sum_for(after, test))
            return is_sum_for(before, test) ? before : after;
    }
    return NULL;
}

bool pair_carries(Optimizer *opt, Function *function) {
    (void)opt;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            if (value->op != OP_GE || !ir_is_const(value->args[1]) || !ir_is(value->args[2], 1))
                continue;
            const Value *sum = find_sum(value);
            if (sum && !(block->last->op == OP_BRANCH && block->last->args[0] == value)) {
                value->op = OP_CARRY;
                value->args[1] = sum->args[1];
                value->args[2] = sum->args[2];
            }
        }
    return false;
}
