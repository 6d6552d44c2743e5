/* Carries ranges into parameters and out of results, and drops those that nothing uses. */
#include "opt/passes.h"

typedef struct {
    ValueList calls;
    bool is_fixed; /* something other than those calls can call it */
    bool is_result_used;
} Callers;

static void note_callers(Optimizer *opt, Callers *callers, const Function *function) {
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            if (value->op == OP_CALL)
                PUSH(&opt->scratch, callers[value->callee->id].calls, value);
            else if (ir_is_hard(value->op) && value->callee)
                callers[value->callee->id].is_fixed = true;
            for (int i = 0; i < value->arg_count; i++)
                if (value->args[i]->op == OP_CALL)
                    callers[value->args[i]->callee->id].is_result_used = true;
        }
}

static void revise_parameters(Function *function, const Callers *callers, bool *changed) {
    for (int number = function->param_count - 1; number >= 0; number--) {
        Range range = RANGE_NONE;
        FOR_EACH (Value *, call, callers->calls)
            range = range_union(range, call->args[number]->range);
        bool is_used = false;
        FOR_EACH_VALUE (param, function->blocks.items[0])
            if (param->op == OP_PARAM && param->number == number) {
                is_used = true;
                changed[function->id] |= narrow_value(param, range);
            }
        if (is_used)
            continue;
        int last = --function->param_count;
        FOR_EACH_VALUE (param, function->blocks.items[0])
            if (param->op == OP_PARAM && param->number == last)
                param->number = number;
        FOR_EACH (Value *, call, callers->calls) {
            call->args[number] = call->args[last];
            call->arg_count = last;
            changed[call->block->function->id] = true;
        }
    }
}

static void revise_result(Function *function, const Callers *callers, bool *changed) {
    Range range = RANGE_NONE;
    FOR_EACH (Block *, block, function->blocks)
        if (block->last->op == OP_RETURN) {
            range = range_union(range, block->last->args[0]->range);
            block->last->arg_count = callers->is_result_used;
        }
    function->has_result = callers->is_result_used;
    changed[function->id] |= !callers->is_result_used;
    FOR_EACH (Value *, call, callers->calls)
        changed[call->block->function->id] |= narrow_value(call, range);
}

void narrow_signatures(Optimizer *opt) {
    bool *changed = opt->changed;
    Callers *callers = NEW_ARRAY(&opt->scratch, Callers, opt->module->functions.count);
    FOR_EACH (Function *, function, opt->module->functions)
        note_callers(opt, callers, function);
    FOR_EACH (Function *, function, opt->module->functions) {
        if (function->is_pinned || callers[function->id].is_fixed)
            continue;
        revise_parameters(function, &callers[function->id], changed);
        if (function->has_result)
            revise_result(function, &callers[function->id], changed);
    }
}
