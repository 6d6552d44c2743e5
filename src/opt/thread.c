/* When the way into a small block decides the way out, that way gets its own copy, with no test. So does
 * the usual way in when it brings constants that the rare ones would hide. */
#include "opt/conditions.h"
#include "opt/copy.h"
#include "opt/cost.h"
#include "opt/edit.h"
#include "opt/loops.h"

enum { MAX_SIZE = 24 };

typedef struct {
    Optimizer *opt;
    Range *ranges; /* by value, for the block under test */
    bool *escapes;
    Copier copier;
    Repairs repairs;
} Threader;

static Range range_on_path(const Threader *t, const Facts *facts, const Block *block, const Value *value) {
    return value->block == block ? t->ranges[value->id] : range_given(facts, value);
}

static int decide(const Threader *t, const Block *block, int pred_index) {
    Facts facts;
    facts.count = 0;
    add_path_facts(&facts, block->preds.items[pred_index], block);
    for (const Value *value = block->first; value != block->last; value = value->next) {
        Range range = value->range, args[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
        if (value->op == OP_PHI) {
            range = range_given(&facts, value->args[pred_index]);
        } else if (ir_is_pure(value->op)) {
            for (int i = 0; i < value->arg_count; i++)
                args[i] = range_on_path(t, &facts, block, value->args[i]);
            range = range_of_op(value->op, args[0], args[1], args[2]);
        }
        t->ranges[value->id] = range_intersect(range, value->range);
    }
    return decided_successor(block->last, range_on_path(t, &facts, block, block->last->args[0]));
}

/* The bytes that a copy would keep, by the ranges that decide() left. */
static int copy_size(const Threader *t, const Block *block) {
    int bytes = 0;
    for (const Value *value = first_non_phi(block); value != block->last; value = value->next)
        if (!ir_is_pure(value->op) || !range_is_const(t->ranges[value->id]))
            bytes += value_cost(value).bytes;
    return bytes;
}

static bool is_small(const Block *block) {
    int count = 0;
    for (const Value *value = first_non_phi(block); value; value = value->next)
        if (++count > MAX_SIZE || value->op == OP_ASM)
            return false;
    return true;
}

static void find_escapes(Threader *t, Function *function) {
    t->escapes = NEW_ARRAY(&t->opt->scratch, bool, function->value_count);
    t->copier = copier_new(&t->opt->scratch, function, function);
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = 0; i < value->arg_count; i++)
                if (value->args[i]->block != (value->op == OP_PHI ? block->preds.items[i] : block))
                    t->escapes[value->args[i]->id] = true;
}

static Block *copy_for_exit(Threader *t, Block *block, int exit) {
    if (!t->escapes)
        find_escapes(t, block->function);
    BlockList list = {&block, 1, 1};
    copy_blocks(&t->copier, &list, block);
    note_copies(&t->repairs, &t->copier, &list, t->escapes);
    Block *copy = t->copier.blocks[block->id];
    copier_forget(&t->copier, &list);
    if (exit >= 0)
        keep_successor(copy, exit);
    return copy;
}

/* The phis that are constant on the way that decide() tried, and that the block itself computes with. */
static int constants_used(const Threader *t, const Block *block) {
    int count = 0;
    for (const Value *value = first_non_phi(block); value; value = value->next)
        for (int i = 0; i < value->arg_count && ir_is_pure(value->op); i++)
            count += value->args[i]->op == OP_PHI && value->args[i]->block == block &&
                     range_is_const(t->ranges[value->args[i]->id]);
    return count;
}

static bool thread_block(Threader *t, Block *block) {
    Block **copies = NULL; /* by successor: ways in that leave by the same way share one */
    int pred_count = block->preds.count;
    for (int i = pred_count - 1; i >= 0 && block->preds.count > 1; i--) {
        const Block *pred = block->preds.items[i];
        float frequency = pred->frequency * ir_edge_chance(pred, ir_succ_index(pred, block));
        /* The usual way shares with no other, so that what is known on it may decide the next test too. */
        bool is_usual = t->opt->budget > 0 && frequency > MAX(0.8F * block->frequency, COLD_FREQUENCY);
        int exit = decide(t, block, i);
        int cycles_saved = exit >= 0 ? 7 : is_usual ? 8 * constants_used(t, block) : 0;
        if (!cycles_saved)
            continue;
        Block *copy = copies && !is_usual ? copies[exit] : NULL;
        /* A test that goes pays for a few bytes. */
        if (!copy &&
            buy(t->opt, frequency * (float)cycles_saved, copy_size(t, block) + (exit >= 0 ? -3 : 5), HOT_RATE)) {
            copy = copy_for_exit(t, block, exit);
            copy->frequency = frequency;
            block->frequency = MAX(block->frequency - frequency, block->frequency / 50);
        }
        if (copy && !is_usual) {
            copies = copies ? copies : NEW_ARRAY(&t->opt->scratch, Block *, block->succs.count);
            copies[exit] = copy;
        }
        if (copy)
            enter_copy(block, i, copy);
    }
    return block->preds.count < pred_count;
}

bool thread_jumps(Optimizer *opt, Function *function) {
    Threader t = {.opt = opt, .repairs = {.arena = &opt->scratch}};
    t.ranges = NEW_ARRAY(&opt->scratch, Range, function->value_count);
    bool changed = false;
    for (int i = 1, count = function->blocks.count; i < count; i++) {
        Block *block = function->blocks.items[i];
        /* Copying a header would give its loop a second entry. */
        bool is_header = ir_is_header(block);
        /* With two latches, a loop could no longer be counted. */
        bool is_counted_latch = block->loop && loop_latch(block->loop) == block && was_counted(block->loop);
        if (block->preds.count > 1 && block->succs.count > 1 && !is_header && !is_counted_latch && is_small(block))
            changed |= thread_block(&t, block);
    }
    repair_uses(&t.repairs, function);
    return changed;
}
