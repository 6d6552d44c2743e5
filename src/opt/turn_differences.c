/* `Element - Start < Width` is also `Last - Element < Width`. Where many elements are tested against one start, the
 * second form leaves the shared value in a register and takes each element straight from memory. */
#include "opt/edit.h"
#include "opt/passes.h"

enum { LEAST_TESTS = 3 };

static Value *tested_difference(const Value *test, const int *uses) {
    if (test->op != OP_GE || !ir_is_const(test->args[1]) || !ir_is(test->args[2], 1))
        return NULL;
    Value *difference = test->args[0];
    bool fits = difference->op == OP_SUB && ir_is(difference->args[2], 1) && uses[difference->id] == 1;
    return fits && difference->args[0]->op != OP_CONST ? difference : NULL;
}

bool turn_differences(Optimizer *opt, Function *function) {
    const int *uses = ir_count_uses(function, &opt->scratch);
    int *as_start = NEW_ARRAY(&opt->scratch, int, function->value_count);
    ValueList tests = {0};
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            const Value *difference = tested_difference(value, uses);
            if (difference) {
                as_start[difference->args[1]->id]++;
                PUSH(&opt->scratch, tests, value);
            }
        }
    bool changed = false;
    FOR_EACH (Value *, test, tests) {
        Value *difference = test->args[0], *element = difference->args[0], *start = difference->args[1];
        if (as_start[start->id] < LEAST_TESTS || !ir_is_pure(start->op) || ir_is_pure(element->op))
            continue;
        Builder builder = builder_before(test);
        Value *last = build_add(&builder, start, build_const(&builder, test->args[1]->number - 1));
        test->args[0] = build_sub(&builder, last, element);
        changed = true;
    }
    return changed;
}
