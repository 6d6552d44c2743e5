/* Block order, dominators and loops of one function. */
#include "ir/analysis.h"

typedef struct {
    Block *block;
    int succs_left;
} Visit;

/* Leaves function->blocks in reverse postorder, with successor 0 ahead of successor 1 where both orders would do. */
static void order_blocks(Function *function, Arena *scratch) {
    int count = function->blocks.count, depth = 0, done = 0;
    bool *seen = NEW_ARRAY(scratch, bool, count);
    Block **postorder = NEW_ARRAY(scratch, Block *, count);
    Visit *stack = NEW_ARRAY(scratch, Visit, count);
    Block *entry = function->blocks.items[0];
    stack[depth++] = (Visit){entry, entry->succs.count};
    seen[entry->id] = true;
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (!top->succs_left) {
            postorder[done++] = stack[--depth].block;
            continue;
        }
        Block *succ = top->block->succs.items[--top->succs_left];
        if (!seen[succ->id]) {
            seen[succ->id] = true;
            stack[depth++] = (Visit){succ, succ->succs.count};
        }
    }
    for (int i = 0; i < done && done < count; i++)
        for (int pred = postorder[i]->preds.count - 1; pred >= 0; pred--)
            if (!seen[postorder[i]->preds.items[pred]->id])
                ir_remove_pred(postorder[i], pred);
    function->blocks.count = done;
    for (int i = 0; i < done; i++) {
        function->blocks.items[i] = postorder[done - 1 - i];
        function->blocks.items[i]->id = i;
    }
}

Block *ir_common_dominator(Block *a, Block *b) {
    while (a != b) {
        if (a->id > b->id)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* In reducible flow, back edges never change a dominator, so one sweep is enough. */
static void find_dominators(Function *function, Arena *scratch) {
    Block **blocks = function->blocks.items;
    int count = function->blocks.count;
    for (int i = 0; i < count; i++) {
        Block *dominator = NULL;
        FOR_EACH (Block *, pred, blocks[i]->preds)
            if (pred->id < i)
                dominator = dominator ? ir_common_dominator(dominator, pred) : pred;
        blocks[i]->dominator = dominator;
        blocks[i]->loop = NULL;
    }
    int *descendants = NEW_ARRAY(scratch, int, count), *next_number = NEW_ARRAY(scratch, int, count);
    for (int i = count - 1; i > 0; i--)
        descendants[blocks[i]->dominator->id] += descendants[i] + 1;
    for (int i = 0; i < count; i++) {
        Block *block = blocks[i];
        block->dominator_enter = i ? next_number[block->dominator->id] : 0;
        block->dominator_leave = block->dominator_enter + descendants[i];
        next_number[i] = block->dominator_enter + 1;
        if (i)
            next_number[block->dominator->id] = block->dominator_leave + 1;
    }
}

static void gather_loop(Loop *loop, BlockList *work, Arena *scratch) {
    loop->header->loop = loop;
    while (work->count) {
        Block *block = POP(*work);
        Loop *inner = block->loop;
        while (inner && inner->parent)
            inner = inner->parent;
        if (inner == loop)
            continue;
        if (inner) {
            inner->parent = loop;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        FOR_EACH (Block *, pred, block->preds)
            PUSH(scratch, *work, pred);
    }
}

static void find_loops(Function *function, Arena *scratch) {
    Arena *arena = function->module->arena;
    BlockList work = {0};
    for (int i = function->blocks.count - 1; i >= 0; i--) {
        Block *header = function->blocks.items[i];
        FOR_EACH (Block *, pred, header->preds)
            if (pred->id >= i) {
                assert(ir_dominates(header, pred));
                PUSH(scratch, work, pred);
            }
        if (work.count) {
            Loop *loop = NEW(arena, Loop);
            loop->header = header;
            gather_loop(loop, &work, scratch);
        }
    }
    function->loops.count = 0;
    FOR_EACH (Block *, block, function->blocks) {
        if (ir_is_header(block)) {
            block->loop->depth = block->loop->parent ? block->loop->parent->depth + 1 : 1;
            PUSH(arena, function->loops, block->loop);
        }
        for (Loop *loop = block->loop; loop; loop = loop->parent)
            PUSH(arena, loop->blocks, block);
    }
}

void ir_renumber(Function *function) {
    int id = CONSTANT_COUNT;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            value->id = id++;
            ir_resolve_args(value);
        }
    function->value_count = id;
}

void ir_analyze(Function *function, Arena *scratch) {
    order_blocks(function, scratch);
    ir_renumber(function);
    find_dominators(function, scratch);
    find_loops(function, scratch);
}

int *ir_count_uses(const Function *function, Arena *arena) {
    int *uses = NEW_ARRAY(arena, int, function->value_count);
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = 0; i < value->arg_count; i++)
                uses[value->args[i]->id]++;
    return uses;
}

static bool enters_loop(const Block *block) {
    const Block *next = block->succs.count == 1 ? block->succs.items[0] : block;
    return ir_is_header(next) && next->id >= block->id && block->preds.count == 1;
}

static float branch_chance(const Block *block) {
    const Value *branch = block->last, *condition = branch->args[0];
    if (branch->number != CHANCE_UNKNOWN)
        return (float)branch->number / 100;
    if (block->loop) {
        bool stays = ir_loop_contains(block->loop, block->succs.items[0]);
        if (stays != ir_loop_contains(block->loop, block->succs.items[1]))
            return stays ? 0.88F : 0.12F;
    }
    bool enters = enters_loop(block->succs.items[0]);
    if (enters != enters_loop(block->succs.items[1]))
        return enters ? 0.75F : 0.25F;
    if (condition->op == OP_GE && ir_is_const(condition->args[1])) {
        /* As if every value in the range were equally likely, but no test is written to be pointless. */
        Range range = condition->args[0]->range;
        float share = (float)(range.high - condition->args[1]->number + 1) / (float)(range.high - range.low + 1);
        return MAX(0.25F, MIN(share, 0.75F));
    }
    if (condition->op == OP_EQ)
        return 0.3F;
    return condition->op == OP_AND || condition->range.high <= 2 ? 0.5F : 0.7F;
}

float ir_edge_chance(const Block *block, int index) {
    if (block->last->op != OP_BRANCH)
        return 1.0F / (float)block->succs.count;
    return index == 0 ? branch_chance(block) : 1 - branch_chance(block);
}
