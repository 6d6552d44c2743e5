#include "opt/edit.h"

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
