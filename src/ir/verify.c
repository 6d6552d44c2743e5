/* Checks the rules that ir.h states. */
#include "ir/analysis.h"

static bool has_right_arity(const Value *value) {
    int count = value->arg_count;
    switch (value->op) {
    case OP_CONST: return false;
    case OP_PHI: return count == value->block->preds.count && (!value->previous || value->previous->op == OP_PHI);
    case OP_ADD:
    case OP_CARRY:
    case OP_SUB:
    case OP_GE: return count == 3;
    case OP_SIGN:
    case OP_PAGE:
    case OP_BRANCH:
    case OP_SWITCH: return count == 1;
    case OP_LOAD: return count <= 2;
    case OP_STORE: return count >= 1 && count <= 3;
    case OP_CALL: return count == value->callee->param_count;
    case OP_RETURN: return count == value->block->function->has_result;
    default: return count == (ir_is_pure(value->op) ? 2 : 0);
    }
}

static const char *check_edges(const Block *block) {
    if (!block->last || !ir_is_terminator(block->last->op))
        return "has no ending";
    Op op = block->last->op;
    int count = block->succs.count;
    if (op == OP_SWITCH ? count < 1 : count != (op == OP_BRANCH ? 2 : op == OP_JUMP))
        return "has the wrong number of successors";
    FOR_EACH (Block *, succ, block->succs)
        if (ir_succ_index(block, succ) != succ_at || ir_pred_index(succ, block) < 0)
            return "has a repeated or one-sided successor";
    FOR_EACH (Block *, pred, block->preds)
        if (ir_pred_index(block, pred) != pred_at || ir_succ_index(pred, block) < 0)
            return "has a repeated or one-sided predecessor";
    return NULL;
}

static const char *check_value(const Block *block, const Value *value) {
    if (value->block != block || !has_right_arity(value) || ir_is_terminator(value->op) != (value == block->last))
        return "is misplaced or has the wrong number of arguments";
    if (ir_is_access(value) && ir_page(value) && value->number)
        return "has both a page and an offset";
    for (int i = 0; i < value->arg_count; i++) {
        const Value *arg = value->args[i];
        const Block *user = value->op == OP_PHI ? block->preds.items[i] : block;
        if (ir_is_const(arg))
            continue;
        if (!arg->block || arg->block->function != block->function || !ir_dominates(arg->block, user) ||
            block->function->blocks.items[arg->block->id] != arg->block ||
            (value->op != OP_PHI && arg->block == block && arg->id >= value->id))
            return "uses a value that does not dominate it";
    }
    return NULL;
}

const char *ir_verify(Function *function, Arena *scratch) {
    ir_analyze(function, scratch);
    FOR_EACH (Block *, block, function->blocks) {
        const char *problem = check_edges(block);
        if (problem)
            return arena_format(scratch, "%s: b%d %s", function->name, block->id, problem);
        for (const Value *value = block->first; value; value = value->next) {
            problem = check_value(block, value);
            if (problem)
                return arena_format(scratch, "%s: v%d %s", function->name, value->id, problem);
        }
    }
    return NULL;
}
