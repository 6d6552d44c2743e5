#include "opt/copy.h"

Copier copier_new(Arena *scratch, const Function *source, Function *target) {
    return (Copier){scratch,
                    target,
                    NEW_ARRAY(scratch, Value *, source->value_count),
                    NEW_ARRAY(scratch, Block *, source->blocks.count),
                    source->value_count,
                    source->blocks.count};
}

Value *copy_of(const Copier *copier, Value *value) {
    return value->id < copier->value_count && copier->values[value->id] ? copier->values[value->id] : value;
}

static Block *block_copy(const Copier *copier, const Block *block) {
    return block->id < copier->block_count ? copier->blocks[block->id] : NULL;
}

static void copy_instructions(Copier *copier, const Block *block) {
    Block *copy = copier->blocks[block->id] = ir_new_block(copier->target);
    copy->frequency = block->frequency;
    for (const Value *value = block->first; value; value = value->next) {
        Value *twin =
            ir_new_value(copier->target, value->op, value->op == OP_PHI ? 0 : value->arg_count, value->origin);
        twin->number = value->number;
        twin->range = value->range;
        twin->carry_out = value->carry_out;
        twin->object = value->object;
        twin->callee = value->callee;
        for (int i = 0; i < twin->arg_count; i++)
            twin->args[i] = copy_of(copier, value->args[i]);
        ir_insert(copy, NULL, twin);
        copier->values[value->id] = twin;
    }
}

static void copy_edge(const Copier *copier, const Block *from, Block *to, const Block *start) {
    Block *target = to != start && block_copy(copier, to) ? block_copy(copier, to) : to;
    ir_add_edge(block_copy(copier, from), target);
    int index = ir_pred_index(to, from);
    Value *twin = target->first;
    for (const Value *phi = to->first; phi->op == OP_PHI; phi = phi->next, twin = twin->next)
        twin->args[twin->arg_count - 1] = copy_of(copier, phi->args[index]);
}

void copy_blocks(Copier *copier, const BlockList *blocks, const Block *start) {
    FOR_EACH (Block *, block, *blocks)
        copy_instructions(copier, block);
    FOR_EACH (Block *, block, *blocks)
        FOR_EACH (Block *, succ, block->succs)
            copy_edge(copier, block, succ, start);
}

void enter_copy(Block *block, int pred_index, Block *copy) {
    Block *pred = block->preds.items[pred_index];
    ir_add_edge(pred, copy);
    Value *twin = copy->first;
    for (const Value *phi = block->first; phi->op == OP_PHI; phi = phi->next, twin = twin->next)
        twin->args[twin->arg_count - 1] = phi->args[pred_index];
    pred->succs.count--;
    pred->succs.items[ir_succ_index(pred, block)] = copy;
    ir_remove_pred(block, pred_index);
}

void copier_forget(Copier *copier, const BlockList *blocks) {
    FOR_EACH (Block *, block, *blocks) {
        copier->blocks[block->id] = NULL;
        for (const Value *value = block->first; value; value = value->next)
            copier->values[value->id] = NULL;
    }
}

void note_copies(Repairs *repairs, const Copier *copier, const BlockList *blocks, const bool *escapes) {
    FOR_EACH (Block *, block, *blocks)
        for (Value *value = block->first; value; value = value->next)
            if (escapes[value->id])
                PUSH(repairs->arena, repairs->twins, (Twin){value, copier->values[value->id]});
}

void repair_uses(Repairs *repairs, Function *function) {
    if (!repairs->twins.count)
        return;
    int count = function->value_count;
    bool *has_twins = NEW_ARRAY(repairs->arena, bool, count);
    Variables *variables = variables_new(repairs->arena, function);
    FOR_EACH (Twin, twin, repairs->twins) {
        has_twins[twin.original->id] = true;
        variables_write(variables, twin.original->block, twin.original->id, twin.original);
        variables_write(variables, twin.copy->block, twin.original->id, twin.copy);
    }
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next)
            for (int i = 0; i < value->arg_count && value->id < count; i++) {
                const Value *arg = value->args[i];
                if (arg->id < count && has_twins[arg->id])
                    value->args[i] =
                        variables_read(variables, value->op == OP_PHI ? block->preds.items[i] : block, arg->id);
            }
}
