/* Writes once what the arms of a branch have in common. */
#include "opt/edit.h"
#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_LOOKED_AT = 10 };

/* Both arms start with the same work. */

static bool can_lift(Value *value) {
    ir_resolve_args(value);
    if (value->op == OP_LOAD ? ir_is_ordered(value) : !ir_is_pure(value->op))
        return false;
    if (only_decides(value))
        return false;
    for (int i = 0; i < value->arg_count; i++)
        if (value->args[i]->block == value->block)
            return false;
    for (const Value *before = value->previous; before && value->op == OP_LOAD; before = before->previous)
        if (may_change(before, value) || before->op == OP_CALL)
            return false;
    return true;
}

static Value *find_twin(const Value *value, const Block *arm) {
    int looked = 0;
    for (Value *other = arm->first; other && looked++ < MAX_LOOKED_AT; other = other->next)
        if (other->op == value->op && can_lift(other) && same_operation(value, other))
            return other;
    return NULL;
}

static bool lift_common(Block *block) {
    Block *first = block->succs.items[0], *second = block->succs.items[1];
    bool changed = false;
    int looked = 0;
    FOR_EACH_VALUE (value, first) {
        if (looked++ == MAX_LOOKED_AT)
            break;
        Value *twin = can_lift(value) ? find_twin(value, second) : NULL;
        if (!twin)
            continue;
        value->range = range_union(value->range, twin->range);
        value->carry_out = (int8_t)(value->carry_out == twin->carry_out ? value->carry_out : -1);
        ir_remove(value);
        ir_insert(block, block->last, value);
        ir_replace(twin, value);
        changed = true;
    }
    return changed;
}

/* The arms do nothing but choose between 0 and 1, which the condition already is. */
static bool choose_directly(Block *block) {
    Value *condition = ir_resolve(block->last->args[0]);
    bool changed = false;
    for (int side = 0; side < 2 && condition->range.high <= 1; side++) {
        Block *arm = block->succs.items[side], *join = block->succs.items[!side];
        if (arm->first->op != OP_JUMP || arm->succs.items[0] != join || arm->preds.count != 1 ||
            join->preds.count != 2 || join->id <= block->id || block->last->number != CHANCE_UNKNOWN)
            continue;
        int if_true = ir_pred_index(join, side == 0 ? arm : block);
        FOR_EACH_PHI (phi, join) {
            Value *yes = phi->args[if_true], *no = phi->args[!if_true];
            if (!ir_is_const(yes) || yes->number > 1 || !ir_is(no, !yes->number))
                continue;
            Builder builder = builder_before(block->last);
            ir_replace(phi, yes->number ? condition : build_not(&builder, condition));
            changed = true;
        }
    }
    return changed;
}

bool merge_heads(Optimizer *opt, Function *function) {
    (void)opt;
    bool changed = false;
    for (int i = function->blocks.count - 1; i >= 0; i--) {
        Block *block = function->blocks.items[i];
        if (block->last->op != OP_BRANCH)
            continue;
        if (block->succs.items[0]->preds.count == 1 && block->succs.items[1]->preds.count == 1)
            changed |= lift_common(block);
        else
            changed |= choose_directly(block);
    }
    return changed;
}

/* Several arms end with the same store or call, though perhaps of different values. */

static Value *last_effect(const Block *pred, const int *uses) {
    Value *value = pred->last->previous;
    bool is_effect = value && (value->op == OP_STORE || value->op == OP_FORGET || value->op == OP_CALL);
    return pred->succs.count == 1 && is_effect && !uses[value->id] ? value : NULL;
}

static bool same_effect(const Value *a, const Value *b) {
    if (!b || a->op != b->op)
        return false;
    return a->op == OP_CALL ? a->callee == b->callee : same_address(a, b);
}

/* Moves the last instruction of all of `join`'s predecessors into it. */
static void lower_effect(Block *join) {
    Value *kept = join->preds.items[0]->last->previous;
    for (int arg = 0; arg < kept->arg_count; arg++) {
        Value *phi = new_phi(join);
        FOR_EACH (Block *, pred, join->preds)
            phi->args[pred_at] = pred->last->previous->args[arg];
        kept->args[arg] = phi;
    }
    FOR_EACH (Block *, pred, join->preds)
        ir_remove(pred->last->previous);
    ir_insert(join, first_non_phi(join), kept);
}

static bool merge_into(Optimizer *opt, Block *join, const int *uses) {
    bool wants_size = opt->options->level != OPTIMIZE_SPEED || join->frequency < 10 * COLD_FREQUENCY;
    bool is_header = ir_is_header(join);
    BlockList group = {0};
    for (int i = 0; i < join->preds.count && !is_header; i++) {
        const Value *effect = last_effect(join->preds.items[i], uses);
        group.count = 0;
        for (int other = i; effect && other < join->preds.count; other++)
            if (same_effect(effect, last_effect(join->preds.items[other], uses)))
                PUSH(&opt->scratch, group, join->preds.items[other]);
        if (group.count == join->preds.count && effect->op == OP_STORE) {
            lower_effect(join);
            return true;
        }
        if (group.count > 1 && wants_size) {
            Block *shared = gather_preds(join, &group);
            lower_effect(shared);
            while (merge_into(opt, shared, uses))
                continue;
            return true;
        }
    }
    return false;
}

bool merge_tails(Optimizer *opt, Function *function) {
    enum { MAX_PREDS = 64 };
    const int *uses = ir_count_uses(function, &opt->scratch);
    bool changed = false;
    for (int i = 0, count = function->blocks.count; i < count; i++) {
        Block *join = function->blocks.items[i];
        while (join->preds.count > 1 && join->preds.count <= MAX_PREDS && merge_into(opt, join, uses))
            changed = true;
    }
    return changed;
}
