/* Chooses between comparisons and jump tables, whichever way the source was written. */
#include "opt/edit.h"
#include "opt/passes.h"

enum { LEAST_TABLE_RUNS = 8, LEAST_CHAIN = 5 };

/* A block's test of `*selector` against one number; gives the successor for "equal", or -1. */
static int equality_test(const Block *block, Value **selector, int *number) {
    if (block->last->op != OP_BRANCH)
        return -1;
    Value *test = block->last->args[0];
    bool compares = test->op == OP_EQ && ir_is_const(test->args[1]);
    *selector = compares ? test->args[0] : test;
    *number = compares ? test->args[1]->number : 0;
    return !compares;
}

static Block *next_in_chain(const Block *block, const Value *selector, const int *uses) {
    Value *tested;
    int number;
    Block *next = block->succs.items[!equality_test(block, &tested, &number)];
    if (next->preds.count != 1 || equality_test(next, &tested, &number) < 0 || tested != selector)
        return NULL;
    const Value *test = next->last->args[0];
    bool only_tests =
        next->first == next->last || (next->first == test && test->next == next->last && uses[test->id] == 1);
    return only_tests ? next : NULL;
}

/* Gives an edge a block of its own, with no predecessor yet, so that new code can lead there with no thought of phis.
 */
static Block *detach_edge(Block *from, int succ) {
    Block *landing = ir_split_edge(from, from->succs.items[succ]);
    landing->preds.count = 0;
    return landing;
}

static void gather_chain(Block *head, Value *selector, const int *uses) {
    Block *targets[256] = {0};
    for (Block *block = head, *next; block; block = next) {
        Value *tested;
        int number, equal = equality_test(block, &tested, &number);
        next = next_in_chain(block, selector, uses);
        if (!targets[number])
            targets[number] = detach_edge(block, equal);
        Block *otherwise = next ? NULL : detach_edge(block, !equal);
        for (int i = 0; i < 256; i++)
            targets[i] = targets[i] ? targets[i] : otherwise;
        if (block != head)
            block->preds.count = 0;
    }
    Builder builder = reopen(head);
    build_switch(&builder, selector, targets);
}

bool gather_switches(Optimizer *opt, Function *function) {
    const int *uses = ir_count_uses(function, &opt->scratch);
    bool changed = false;
    FOR_EACH (Block *, block, function->blocks) {
        Value *selector;
        int number, length = 0;
        if ((block->id && !block->preds.count) || equality_test(block, &selector, &number) < 0)
            continue;
        for (const Block *link = block; link && length < LEAST_CHAIN; length++)
            link = next_in_chain(link, selector, uses);
        if (length == LEAST_CHAIN) {
            gather_chain(block, selector, uses);
            changed = true;
        }
    }
    return changed;
}

/* Neighbouring numbers that lead to one block. */
typedef struct {
    int low, high;
    Block *target;
} Run;

typedef struct {
    Builder builder;
    Value *selector;
    bool wants_speed;
} Dispatch;

static bool suits_table(const Dispatch *d, const Run *runs, int count) {
    int span = runs[count - 1].high - runs[0].low + 1;
    return count >= LEAST_TABLE_RUNS && span <= count * (d->wants_speed ? 4 : 2);
}

static void build_table(Dispatch *d, const Run *runs, int count) {
    Block *targets[256], *block = d->builder.block;
    for (int i = 0, run = 0; i < 256; i++) {
        run += run < count - 1 && i > runs[run].high;
        targets[i] = runs[run].target;
    }
    build_switch(&d->builder, d->selector, targets);
    block->last->range = range_make(runs[0].low, runs[count - 1].high, 255);
}

static void dispatch(Dispatch *d, Run *runs, int count);

/* Tests for one number, then for the rest with its neighbours joined over it. */
static void pick_out(Dispatch *d, Run *runs, int count, int picked) {
    Builder *builder = &d->builder;
    Block *rest = ir_new_block(builder->function);
    Value *test = build_op(builder, OP_EQ, d->selector, build_const(builder, runs[picked].low), NULL);
    build_branch(builder, test, runs[picked].target, rest, MAX(100 / count, 1));
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (i != picked && kept && runs[kept - 1].target == runs[i].target)
            runs[kept - 1].high = runs[i].high;
        else if (i != picked)
            runs[kept++] = runs[i];
    }
    builder->block = rest;
    dispatch(d, runs, kept);
}

static int choose_split(const Dispatch *d, const Run *runs, int count) {
    if (count > LEAST_TABLE_RUNS && (suits_table(d, runs, count - 1) || suits_table(d, runs + 1, count - 2)))
        return count - 1;
    return count > LEAST_TABLE_RUNS && suits_table(d, runs + 1, count - 1) ? 1 : count / 2;
}

static void dispatch(Dispatch *d, Run *runs, int count) {
    Builder *builder = &d->builder;
    if (count == 1) {
        build_jump(builder, runs[0].target);
        return;
    }
    if (suits_table(d, runs, count)) {
        build_table(d, runs, count);
        return;
    }
    for (int i = 0; i < count && count <= (d->wants_speed ? 4 : LEAST_TABLE_RUNS); i++)
        if (runs[i].low == runs[i].high && (i == 0 || (i < count - 1 && runs[i - 1].target == runs[i + 1].target))) {
            pick_out(d, runs, count, i);
            return;
        }
    int split = choose_split(d, runs, count);
    Block *below = ir_new_block(builder->function), *above = ir_new_block(builder->function);
    build_branch(builder, build_ge(builder, d->selector, build_const(builder, runs[split].low)), above, below,
                 MAX(1, MIN(99, 100 * (count - split) / count)));
    builder->block = below;
    dispatch(d, runs, split);
    builder->block = above;
    dispatch(d, runs + split, count - split);
}

/* Where a successor leads once it has done nothing, and the block from which it gets there. */
static Block *destination(Block *block, int succ, Block **last) {
    Block *next = block->succs.items[succ];
    bool is_empty = next->first->op == OP_JUMP && next->preds.count == 1;
    *last = is_empty ? next : block;
    return is_empty ? next->succs.items[0] : next;
}

/* What a phi at the common destination receives for a selector. */
static Value *choice_for(Block *block, const Value *phi, int selector) {
    Block *last;
    destination(block, block->last->cases[selector], &last);
    return phi->args[ir_pred_index(phi->block, last)];
}

static Value *look_up_choice(Builder *builder, const Value *phi, Range range) {
    Module *module = builder->function->module;
    int size = range.high - range.low + 1;
    uint8_t *data = NEW_ARRAY(module->arena, uint8_t, size);
    Value *first = choice_for(builder->block, phi, range.low);
    if (!ir_is_const(first))
        return first;
    for (int i = 0; i < size; i++)
        data[i] = choice_for(builder->block, phi, range.low + i)->number;
    Object *table =
        ir_new_object(module, arena_format(module->arena, "choices_%d", module->objects.count), OBJECT_ROM, size);
    table->data = data;
    return build_load(builder, (Address){table, -range.low, builder->block->last->args[0], NULL});
}

/* A switch that only chooses constants becomes a look-up of them. */
static bool become_look_up(Block *block, Range range) {
    Block *last, *join = destination(block, block->last->cases[range.low], &last);
    if (range.high - range.low >= 6 * block->succs.count)
        return false;
    for (int i = range.low; i <= range.high; i++) {
        Block *other;
        if (destination(block, block->last->cases[i], &other) != join)
            return false;
        FOR_EACH_PHI (phi, join) {
            const Value *choice = choice_for(block, phi, i), *first = choice_for(block, phi, range.low);
            if (choice != first && !(ir_is_const(choice) && ir_is_const(first)))
                return false;
        }
    }
    Builder builder = builder_before(block->last);
    FOR_EACH_PHI (phi, join)
        phi->args[ir_pred_index(join, last)] = look_up_choice(&builder, phi, range);
    keep_successor(block, block->last->cases[range.low]);
    return true;
}

static void expand_switch(const Optimizer *opt, Block *block) {
    const Value *ending = block->last;
    Range range = range_intersect(ending->range, ending->args[0]->range);
    range = range_is_empty(range) ? ending->args[0]->range : range;
    if (become_look_up(block, range))
        return;
    Block *landings[256];
    for (int i = 0; i < block->succs.count; i++)
        landings[i] = detach_edge(block, i);
    Run runs[256];
    int count = 0;
    for (int i = range.low; i <= range.high; i++) {
        Block *target = landings[ending->cases[i]];
        if (count && (runs[count - 1].target == target || !range_allows(range, i)))
            runs[count - 1].high = i;
        else
            runs[count++] = (Run){i, i, target};
    }
    bool wants_speed = opt->options->level == OPTIMIZE_SPEED && block->frequency >= COLD_FREQUENCY;
    Dispatch d = {.selector = ending->args[0], .wants_speed = wants_speed};
    d.builder = reopen(block);
    dispatch(&d, runs, count);
}

bool expand_switches(Optimizer *opt, Function *function) {
    bool changed = false;
    for (int i = 0, count = function->blocks.count; i < count; i++)
        if (function->blocks.items[i]->last->op == OP_SWITCH) {
            expand_switch(opt, function->blocks.items[i]);
            changed = true;
        }
    return changed;
}
