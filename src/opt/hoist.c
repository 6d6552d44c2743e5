/* Moves work that gives the same result on every turn out of its loop. Needs shape_loops and frequencies. */
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/memory.h"
#include "opt/passes.h"

static bool stays_in_bounds(const Value *load) {
    Range index = index_range(load);
    return !ir_page(load) && load->number + index.low >= 0 && load->number + index.high < load->object->size;
}

static bool can_hoist(const Loop *loop, const ValueList *effects, const Value *value) {
    if (!ir_is_pure(value->op) && value->op != OP_LOAD)
        return false;
    for (int i = 0; i < value->arg_count; i++)
        if (ir_loop_contains(loop, value->args[i]->block))
            return false;
    if (value->op != OP_LOAD)
        return true;
    if (value->object->sharing == SHARED_VOLATILE || !stays_in_bounds(value))
        return false;
    FOR_EACH (Value *, effect, *effects)
        if (may_change(effect, value))
            return false;
    return true;
}

bool hoist_invariants(Optimizer *opt, Function *function) {
    bool changed = false;
    for (int i = function->loops.count - 1; i >= 0; i--) {
        const Loop *loop = function->loops.items[i];
        Block *entry = loop_entry(loop);
        if (loop_waits(loop))
            continue;
        ValueList effects = loop_effects(loop, &opt->scratch);
        FOR_EACH (Block *, block, loop->blocks) {
            if (block->loop != loop || block->frequency <= entry->frequency)
                continue;
            FOR_EACH_VALUE (value, block) {
                if (only_decides(value) || !can_hoist(loop, &effects, value))
                    continue;
                lift_value(value, entry);
                changed = true;
            }
        }
    }
    return changed;
}
