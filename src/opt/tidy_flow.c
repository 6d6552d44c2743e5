/* Joins blocks that always follow each other, and leads edges past blocks that only jump. */
#include "opt/edit.h"
#include "opt/passes.h"

static void absorb(Block *block, Block *succ) {
    FOR_EACH_PHI (phi, succ)
        ir_replace(phi, phi->args[0]);
    ir_remove(block->last);
    FOR_EACH_VALUE (value, succ) {
        ir_remove(value);
        ir_insert(block, NULL, value);
    }
    block->succs = succ->succs;
    FOR_EACH (Block *, next, block->succs)
        next->preds.items[ir_pred_index(next, succ)] = block;
    succ->preds = succ->succs = (BlockList){0};
}

/* Nothing is in the block but a jump, and phis that only the next block's phis use. */
static bool only_passes_on(const Block *block, const int *uses) {
    if (block->id == 0 || !block->last || first_non_phi(block)->op != OP_JUMP || block->succs.items[0] == block)
        return false;
    const Block *succ = block->succs.items[0];
    int index = ir_pred_index(succ, block), unexplained = 0;
    FOR_EACH_PHI (phi, block)
        unexplained += uses[phi->id];
    FOR_EACH_PHI (phi, succ)
        unexplained -= phi->args[index]->block == block;
    return unexplained == 0;
}

/* What `phi`, in the block after `block`, receives when control comes through `block` from its predecessor `index`. */
static Value *passed_on(const Value *phi, const Block *block, int index) {
    Value *arg = phi->args[ir_pred_index(phi->block, block)];
    return arg->block == block ? arg->args[index] : arg;
}

static bool bypass(Block *block, int index, int *uses) {
    Block *pred = block->preds.items[index], *succ = block->succs.items[0];
    int direct = ir_pred_index(succ, pred);
    if (direct >= 0) {
        FOR_EACH_PHI (phi, succ)
            if (phi->args[direct] != passed_on(phi, block, index))
                return false;
        drop_successor(pred, ir_succ_index(pred, block), ir_succ_index(pred, succ));
        return true;
    }
    ir_add_edge(pred, succ);
    FOR_EACH_PHI (phi, succ) {
        phi->args[phi->arg_count - 1] = passed_on(phi, block, index);
        uses[phi->args[phi->arg_count - 1]->id]++;
    }
    pred->succs.count--;
    pred->succs.items[ir_succ_index(pred, block)] = succ;
    ir_remove_pred(block, index);
    return true;
}

static bool bypass_blocks(Optimizer *opt, Function *function, bool keep_loop_shape) {
    int *uses = NULL;
    bool changed = false;
    for (int i = function->blocks.count - 1; i > 0; i--) {
        Block *block = function->blocks.items[i];
        if (first_non_phi(block)->op != OP_JUMP || ir_is_header(block))
            continue;
        bool shapes_loop = block->preds.count > 1 || block->succs.items[0]->id > block->id;
        if (keep_loop_shape && ir_is_header(block->succs.items[0]) && shapes_loop)
            continue;
        uses = uses ? uses : ir_count_uses(function, &opt->scratch);
        if (!only_passes_on(block, uses))
            continue;
        for (int pred = block->preds.count - 1; pred >= 0; pred--)
            changed |= bypass(block, pred, uses);
        if (!block->preds.count) {
            ir_remove_pred(block->succs.items[0], ir_pred_index(block->succs.items[0], block));
            block->succs.count = 0;
        }
    }
    return changed;
}

static bool tidy(Optimizer *opt, Function *function, bool keep_loop_shape) {
    bool changed = bypass_blocks(opt, function, keep_loop_shape);
    FOR_EACH (Block *, block, function->blocks)
        for (; block->succs.count == 1 && block->succs.items[0]->preds.count == 1; changed = true)
            absorb(block, block->succs.items[0]);
    return changed;
}

bool tidy_flow(Optimizer *opt, Function *function) { return tidy(opt, function, true); }
bool tidy_flow_and_loops(Optimizer *opt, Function *function) { return tidy(opt, function, false); }
