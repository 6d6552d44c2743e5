/* Removes instructions whose results nothing needs. */
#include "opt/passes.h"

static bool is_needed(const Value *value) {
    if (value->op == OP_LOAD)
        return value->object->kind == OBJECT_PORT;
    if (value->op == OP_BOUND)
        return value->block->loop != NULL;
    return value->op != OP_PHI && value->op != OP_PARAM && !ir_is_pure(value->op);
}

bool remove_dead_code(Optimizer *opt, Function *function) {
    bool *live = NEW_ARRAY(&opt->scratch, bool, function->value_count);
    Value **work = NEW_ARRAY(&opt->scratch, Value *, function->value_count);
    int waiting = 0, dead = 0;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            live[value->id] = is_needed(value);
            if (live[value->id])
                work[waiting++] = value;
            else
                dead++;
        }
    while (waiting) {
        const Value *value = work[--waiting];
        for (int i = 0; i < value->arg_count; i++) {
            Value *arg = value->args[i];
            if (!ir_is_const(arg) && !live[arg->id]) {
                live[arg->id] = true;
                work[waiting++] = arg;
                dead--;
            }
        }
    }
    if (!dead)
        return false;
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block)
            if (!live[value->id])
                ir_remove(value);
    return true;
}
