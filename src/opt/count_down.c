/* Makes a loop count down to zero, which the 6502 tests for free, when nothing can tell the difference. Needs
 * shape_loops. */
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/memory.h"
#include "opt/passes.h"

static void restart(const Counter *c, Value *start, bool ends_below_zero) {
    Block *latch = loop_latch(c->loop);
    c->phi->args[ir_pred_index(c->loop->header, loop_entry(c->loop))] = start;
    c->phi->range = c->next->range = RANGE_ANY;
    c->next->carry_out = -1;
    Builder builder = builder_before(latch->last);
    c->next->args[1] = build_const(&builder, 255);
    latch->last->args[0] = ends_below_zero ? build_ge(&builder, c->next, build_const(&builder, 128)) : c->next;
    if (!ends_below_zero)
        swap_successors(latch);
}

static bool clashes(const Value *store, const Loop *loop) {
    FOR_EACH (Block *, block, loop->blocks)
        for (const Value *value = block->first; value; value = value->next)
            if (ir_is_access(value) && value->object == store->object && !same_address(value, store))
                return true;
    return false;
}

/* The turns may run in any order: each touches only its own elements, and hands nothing on. */
static bool is_reversible(const Counter *c, const int *uses, int *indexed) {
    const Loop *loop = c->loop;
    int unexplained = 0;
    FOR_EACH (Block *, block, loop->blocks) {
        for (const Value *value = block->first; value; value = value->next) {
            if ((value->op == OP_PHI && block == loop->header && value != c->phi) ||
                (value->op >= OP_FORGET && value->op <= OP_SYNC))
                return false;
            bool follows = ir_is_access(value) && ir_index(value) == c->phi && !ir_page(value);
            if (ir_is_access(value) &&
                (ir_is_ordered(value) || (value->op == OP_STORE && (!follows || clashes(value, loop)))))
                return false;
            *indexed += follows;
            unexplained += uses[value->id];
            for (int i = 0; i < value->arg_count; i++)
                unexplained -= ir_loop_contains(loop, value->args[i]->block);
        }
    }
    return unexplained == 0 && loop_exit_count(loop) == 1;
}

static bool reverse(const Counter *c, const int *uses) {
    Value *start = phi_start(c->loop, c->phi);
    int indexed = 0;
    if (c->step != 1 || !ir_is_const(start) || !ir_is_const(c->bound) || c->bound->number <= start->number ||
        !is_reversible(c, uses, &indexed))
        return false;
    int trips = c->bound->number - start->number;
    bool ends_below_zero = trips <= 128;
    int shift = start->number - !ends_below_zero;
    if (shift && uses[c->phi->id] != indexed + 1)
        return false;
    FOR_EACH (Block *, block, c->loop->blocks)
        for (Value *value = block->first; value; value = value->next)
            if (ir_is_access(value) && ir_index(value) == c->phi && !ir_page(value))
                value->number += shift;
    restart(c, ir_const(c->loop->header->function->module, trips - ends_below_zero), ends_below_zero);
    return true;
}

bool count_down(Optimizer *opt, Function *function) {
    if (!function->loops.count)
        return false;
    const int *uses = ir_count_uses(function, &opt->scratch);
    int value_count = function->value_count;
    bool changed = false;
    FOR_EACH (Loop *, loop, function->loops) {
        Counter c;
        if (!find_counter(loop, uses, &c))
            continue;
        if (uses[c.phi->id] == 1) {
            Builder builder = builder_before(loop_entry(loop)->last);
            restart(&c, build_trips(&builder, &c), false);
            changed = true;
        } else {
            changed |= reverse(&c, uses);
        }
        if (function->value_count > value_count)
            uses = ir_count_uses(function, &opt->scratch);
        value_count = function->value_count;
    }
    return changed;
}
