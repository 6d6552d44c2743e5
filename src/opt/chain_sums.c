/* Makes `x + 8` from the `x + 4` that was just computed and stored. Simplification does the opposite, which suits
 * analysis but keeps x in a register for longer. */
#include "opt/edit.h"
#include "opt/passes.h"

static bool adds_constant_to(const Value *value, const Value *base) {
    return adds_constant(value) && value->args[0] == base;
}

static bool carry_is_used(const Value *sum) {
    const Value *near[] = {sum->previous, sum->next};
    for (int i = 0; i < COUNT_OF(near); i++)
        if (near[i] && near[i]->op == OP_GE && near[i]->args[0] == sum->args[0])
            return true;
    return false;
}

/* The sum of the same base that the instructions just before `sum` stored. */
static Value *previous_sum(const Value *sum) {
    Value *before = sum->previous;
    if (!before || before->op != OP_STORE)
        return NULL;
    return adds_constant_to(before->args[0], sum->args[0]) ? before->args[0] : NULL;
}

bool chain_sums(Optimizer *opt, Function *function) {
    (void)opt;
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE_BACKWARD (sum, block) {
            Value *earlier = adds_constant(sum) && !carry_is_used(sum) ? previous_sum(sum) : NULL;
            if (!earlier)
                continue;
            sum->args[0] = earlier;
            sum->args[1] = ir_const(function->module, sum->args[1]->number - earlier->args[1]->number);
            int step = sum->args[1]->number;
            Range before = earlier->range, after = sum->range;
            bool never = before.high + step <= 255 || after.low >= step, always = after.high < step;
            sum->carry_out = (int8_t)(never ? 0 : always ? 1 : -1);
        }
    return false;
}
