/* Of two quick tests that must both pass, makes first the one that nearly always fails. When the other passes half the
 * time this costs nothing, and it shortens the worst frame, in which the other always passes. */
#include "opt/cost.h"
#include "opt/edit.h"

#define MOST_CYCLES 14.0F

static bool can_run_early(const Block *block) {
    float cycles = 0;
    for (const Value *value = block->first; value != block->last; value = value->next) {
        bool is_safe_load = value->op == OP_LOAD && !value->object->sharing && !ir_index(value);
        if (!is_safe_load && !ir_is_pure(value->op))
            return false;
        cycles += value_cost(value).cycles;
    }
    return cycles <= MOST_CYCLES;
}

static bool arrive_alike(const Block *join, const Block *first, const Block *second) {
    FOR_EACH_PHI (phi, join)
        if (phi->args[ir_pred_index(join, first)] != phi->args[ir_pred_index(join, second)])
            return false;
    return true;
}

static bool should_swap(const Block *first, int side) {
    const Block *second = first->succs.items[side], *failure = first->succs.items[!side];
    if (second->preds.count != 1 || second->last->op != OP_BRANCH || ir_edge_chance(first, side) < 0.5F ||
        first->last->number != CHANCE_UNKNOWN)
        return false;
    int fails = ir_succ_index(second, failure);
    return fails >= 0 && ir_edge_chance(second, fails) > 0.95F && can_run_early(second) &&
           arrive_alike(failure, first, second);
}

static void swap_tests(Block *first, int side) {
    Block *second = first->succs.items[side], *failure = first->succs.items[!side];
    FOR_EACH_VALUE (value, second)
        if (value != second->last)
            lift_value(value, first);
    Value *early = second->last->args[0];
    int chance = second->last->number;
    second->last->args[0] = first->last->args[0];
    first->last->args[0] = early;
    /* Each condition keeps the side on which it fails. */
    if (second->succs.items[!side] != failure) {
        swap_successors(first);
        swap_successors(second);
    }
    first->last->number = chance;
    second->last->number = CHANCE_UNKNOWN;
}

bool order_tests(Optimizer *opt, Function *function) {
    bool changed = false;
    FOR_EACH (Block *, block, function->blocks) {
        bool is_hot = opt->options->level == OPTIMIZE_SPEED && block->frequency >= COLD_FREQUENCY;
        for (int side = 0; side < 2 && is_hot && block->last->op == OP_BRANCH; side++)
            if (should_swap(block, side)) {
                swap_tests(block, side);
                changed = true;
            }
    }
    return changed;
}
