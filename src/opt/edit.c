#include "opt/edit.h"

#include "ir/range.h"

static void become_jump(Value *ending) {
    ending->op = OP_JUMP;
    ending->arg_count = ending->number = 0;
}

void drop_successor(Block *block, int index, int instead) {
    Block *succ = block->succs.items[index];
    ir_remove_pred(succ, ir_pred_index(succ, block));
    Block *moved = POP(block->succs);
    block->succs.items[index] = moved;
    if (block->succs.count == 1) {
        become_jump(block->last);
        return;
    }
    uint8_t *cases = arena_copy(block->function->module->arena, block->last->cases, 256);
    for (int i = 0; i < 256; i++) {
        int target = cases[i] == index ? instead : cases[i];
        cases[i] = target == block->succs.count ? index : target;
    }
    block->last->cases = cases;
}

void keep_successor(Block *block, int index) {
    FOR_EACH (Block *, succ, block->succs)
        if (succ_at != index)
            ir_remove_pred(succ, ir_pred_index(succ, block));
    block->succs.items[0] = block->succs.items[index];
    block->succs.count = 1;
    become_jump(block->last);
}

void swap_successors(Block *block) {
    Block *first = block->succs.items[0];
    block->succs.items[0] = block->succs.items[1];
    block->succs.items[1] = first;
    if (block->last->number != CHANCE_UNKNOWN)
        block->last->number = 100 - block->last->number;
}

Builder builder_before(Value *value) { return (Builder){value->block->function, value->block, value, value->origin}; }

Value *new_phi(Block *block) {
    Value *phi = ir_new_value(block->function, OP_PHI, block->preds.count, NULL);
    ir_insert(block, block->first, phi);
    return phi;
}

Value *first_non_phi(const Block *block) {
    Value *value = block->first;
    while (value && value->op == OP_PHI)
        value = value->next;
    return value;
}

bool same_operation(const Value *a, const Value *b) {
    if (a->op != b->op || a->object != b->object || a->number != b->number || a->arg_count != b->arg_count)
        return false;
    int swapped = ir_commutes(a->op) && a->args[0] != b->args[0];
    for (int i = 0; i < a->arg_count; i++)
        if (a->args[i] != b->args[i < 2 ? i ^ swapped : i])
            return false;
    return true;
}

bool only_decides(const Value *value) {
    const Value *ending = value->block->last;
    return (value->op == OP_GE || value->op == OP_EQ) && ending->op == OP_BRANCH && ending->args[0] == value;
}

bool adds_constant(const Value *value) {
    return value->op == OP_ADD && ir_is_const(value->args[1]) && ir_is(value->args[2], 0);
}

Block *gather_preds(Block *block, const BlockList *preds) {
    Builder builder = {block->function, ir_new_block(block->function), NULL, block->last->origin};
    Block *mouth = builder.block;
    build_jump(&builder, block);
    FOR_EACH (Block *, pred, *preds) {
        PUSH(block->function->module->arena, mouth->preds, pred);
        pred->succs.items[ir_succ_index(pred, block)] = mouth;
        mouth->frequency = MIN(mouth->frequency + pred->frequency, block->frequency);
    }
    FOR_EACH_PHI (phi, block) {
        Value *merged = phi->args[ir_pred_index(block, preds->items[0])];
        if (preds->count > 1) {
            merged = new_phi(mouth);
            FOR_EACH (Block *, pred, *preds)
                merged->args[pred_at] = phi->args[ir_pred_index(block, pred)];
        }
        phi->args[phi->arg_count - 1] = merged;
    }
    FOR_EACH (Block *, pred, *preds)
        ir_remove_pred(block, ir_pred_index(block, pred));
    return mouth;
}

void lift_value(Value *value, Block *block) {
    ir_remove(value);
    ir_insert(block, block->last, value);
    /* What was known of it may have rested on a test that it now precedes. */
    value->range = RANGE_ANY;
    value->carry_out = -1;
}

Builder reopen(Block *block) {
    Builder builder = {block->function, block, NULL, block->last->origin};
    ir_remove(block->last);
    block->succs.count = 0;
    return builder;
}
