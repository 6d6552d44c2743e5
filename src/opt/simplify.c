/* One walk down the dominator tree that folds, numbers values, finds ranges and decides branches. While the walk is
 * under a branch, the ranges of the values that it tested are narrowed in place; they are restored on the way out. */
#include "ir/fold.h"
#include "opt/conditions.h"
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/passes.h"

enum { FIRST_PORT = 0x2000 };

typedef struct {
    const Block *scope;
    Value *value;
    Range range;
    uint8_t spare;
} Undo;

typedef struct {
    Optimizer *opt;
    Block *block;
    bool changed;
    VEC(Undo) undo;
    Value **numbered; /* open addressing */
    uint32_t mask;
    int numbered_count;
    int known_count; /* values older than this pass, which the next two arrays cover */
    Range *incoming; /* for each phi, from the edges seen so far */
    /* For an index, how far below 255 it must be for the accesses that use it to be in bounds. Only offsets rely on
     * this: a test that the program makes is never removed because of it. */
    uint8_t *spare;
} Simplifier;

static void remember(Simplifier *s, Value *value) {
    uint8_t spare = value->id < s->known_count ? s->spare[value->id] : 0;
    PUSH(&s->opt->scratch, s->undo, (Undo){s->block, value, value->range, spare});
}

static void narrow_here(Simplifier *s, Value *value, Range range) {
    range = range_intersect(range, value->range);
    if (range_is_empty(range) || range_same(range, value->range))
        return;
    remember(s, value);
    value->range = range;
}

static void leave_scopes(Simplifier *s, const Block *next) {
    while (s->undo.count && !(next && ir_dominates(LAST(s->undo).scope, next))) {
        Undo undo = POP(s->undo);
        undo.value->range = undo.range;
        if (undo.value->id < s->known_count)
            s->spare[undo.value->id] = undo.spare;
    }
}

static void replace(Simplifier *s, Value *value, Value *replacement) {
    ir_replace(value, replacement);
    s->changed = true;
}

static Term term_of(const Value *value) {
    Value **args = value->args;
    return (Term){value->op, args[0], value->arg_count > 1 ? args[1] : NULL, value->arg_count > 2 ? args[2] : NULL};
}

/* Value numbering */

static void number_value(Simplifier *s, Value *value) {
    uint32_t hash = value->op * 977U + (uint32_t)value->number * 131U + (value->object ? value->object->id * 8191U : 0);
    for (int i = 0; i < value->arg_count; i++)
        hash += (uint32_t)value->args[i]->id * (uint32_t)(value->args[i]->id + 40503);
    hash *= 0x9E3779B1U;
    for (uint32_t at = hash >> 10;; at++) {
        Value **slot = &s->numbered[at & s->mask];
        if (*slot && !same_operation(*slot, value))
            continue;
        if (*slot && *slot != value && (*slot)->block && ir_dominates((*slot)->block, s->block)) {
            Range range = value->range;
            replace(s, value, *slot);
            narrow_here(s, *slot, range);
        } else if (*slot || s->numbered_count++ < (int)(s->mask - s->mask / 4)) {
            *slot = value;
        }
        return;
    }
}

/* Instructions */

static void update_args(Simplifier *s, Value *value) {
    for (int i = 0; i < value->arg_count; i++) {
        Value *arg = ir_resolve(value->args[i]);
        /* A test made since the argument was computed may have narrowed its operands. */
        if (ir_is_pure(arg->op) && arg->block != s->block) {
            ir_resolve_args(arg);
            Term term = term_of(arg);
            narrow_here(s, arg, term_range(&term));
        }
        if (!ir_is_const(arg) && range_is_const(arg->range)) {
            arg = ir_const(s->opt->module, arg->range.low);
            s->changed = true;
        }
        value->args[i] = arg;
    }
}

static void simplify_pure(Simplifier *s, Value *value) {
    Builder builder = builder_before(value);
    Term term = term_of(value);
    Value *same = range_is_const(value->range) ? build_const(&builder, value->range.low) : fold_term(&builder, &term);
    if (value->op == OP_PAGE && term.a->op == OP_PAGE && term.a->object == value->object &&
        term.a->number != value->number)
        same = ir_resolve(term.a->args[0]);
    if (same) {
        replace(s, value, same);
        return;
    }
    value->args[0] = term.a;
    value->args[1] = term.b;
    narrow_value(value, term_range(&term));
    if (value->op == OP_ADD || value->op == OP_SUB) {
        term.op = value->op == OP_ADD ? OP_CARRY : OP_GE;
        Range carry = term_range(&term);
        value->carry_out = (int8_t)(range_is_const(carry) ? carry.low : -1);
    }
    number_value(s, value);
}

/* The offset that makes `a[x + k]` into `a[x]`, when it is known whether the sum wraps. */
static bool offset_without_sum(const Simplifier *s, const Value *access, int *offset) {
    Value *sum = ir_index(access);
    if (ir_page(access) || sum->op != OP_ADD)
        return false;
    /* Crossing a page makes the 6502 read another address first, which hardware would notice. */
    if (access->object->kind == OBJECT_PORT && access->object->address + access->object->size > FIRST_PORT)
        return false;
    ir_resolve_args(sum);
    if (!ir_is_const(sum->args[1]) || !ir_is(sum->args[2], 0))
        return false;
    const Value *base = sum->args[0];
    int added = sum->args[1]->number, spare = base->id < s->known_count ? s->spare[base->id] : 0;
    int lowest = MAX(sum->range.low, -access->number);
    int highest = MIN(sum->range.high, access->object->size - 1 - access->number);
    bool never_wraps = sum->carry_out == 0 || base->range.high + added <= 255 || added <= spare || lowest >= added;
    bool always_wraps = sum->carry_out == 1 || base->range.low + added > 255 || highest < added;
    *offset = access->number + added - (never_wraps ? 0 : 256);
    return never_wraps || always_wraps;
}

static void simplify_address(Simplifier *s, Value *access) {
    Value *page = ir_page(access);
    if (page && page->op == OP_PAGE && page->number == 1 && ir_is_const(ir_resolve(page->args[0]))) {
        access->number = 256 * ir_resolve(page->args[0])->number;
        access->arg_count--;
        s->changed = true;
    }
    for (int offset; ir_index(access) && offset_without_sum(s, access, &offset); s->changed = true) {
        access->args[access->arg_count - 1] = ir_index(access)->args[0];
        access->number = offset;
    }
    if (ir_index(access) && !ir_page(access) && ir_is_const(ir_index(access))) {
        access->number += ir_index(access)->number;
        access->arg_count--;
        s->changed = true;
    }
}

static void simplify_load(Simplifier *s, Value *load) {
    narrow_value(load, loaded_range(s->opt, load, index_range(load)));
    if (range_is_const(load->range) && load->object->kind != OBJECT_PORT)
        replace(s, load, ir_const(s->opt->module, load->range.low));
    else if (load->object->kind == OBJECT_ROM)
        number_value(s, load);
}

/* A branch tests for zero by itself, so it needs no negation and no comparison with zero. */
static bool strip_condition(Value *branch) {
    Value *test = branch->args[0];
    if (!ir_is_pure(test->op) || test->arg_count < 2)
        return false;
    ir_resolve_args(test);
    Value *a = test->args[0], *b = test->args[1];
    bool is_order = test->op == OP_GE && ir_is(test->args[2], 1);
    Builder builder = builder_before(branch);
    if ((test->op == OP_XOR && ir_is(b, 1) && a->range.high <= 1) || (test->op == OP_EQ && ir_is(b, 0))) {
        swap_successors(branch->block);
    } else if (is_order && ir_is_const(a) && a->number < 255) {
        a = build_ge(&builder, b, build_const(&builder, a->number + 1));
        swap_successors(branch->block);
    } else if (test->op == OP_AND && ir_is(b, 128)) {
        a = build_ge(&builder, a, b);
    } else if (!(is_order && ir_is(b, 1))) {
        return false;
    }
    branch->args[0] = a;
    return true;
}

static void drop_impossible_cases(Simplifier *s, Value *ending) {
    Block *block = ending->block;
    Range range = ending->args[0]->range;
    for (int succ = block->succs.count - 1; succ >= 0 && ending->op == OP_SWITCH; succ--) {
        bool is_possible = false;
        for (int i = range.low; i <= range.high && !is_possible; i++)
            is_possible = ending->cases[i] == succ;
        if (!is_possible) {
            drop_successor(block, succ, ending->cases[range.low]);
            s->changed = true;
        }
    }
}

static void simplify_choice(Simplifier *s, Value *ending) {
    while (ending->op == OP_BRANCH && strip_condition(ending)) {
        update_args(s, ending);
        s->changed = true;
    }
    int decided = decided_successor(ending, ending->args[0]->range);
    if (decided >= 0) {
        keep_successor(ending->block, decided);
        s->changed = true;
    } else if (ending->op == OP_SWITCH) {
        ending->range = ending->args[0]->range;
        drop_impossible_cases(s, ending);
    }
}

static void simplify_value(Simplifier *s, Value *value) {
    update_args(s, value);
    if (ir_is_pure(value->op)) {
        simplify_pure(s, value);
    } else if (ir_is_access(value)) {
        simplify_address(s, value);
        if (value->op == OP_LOAD)
            simplify_load(s, value);
    } else if (value->op == OP_BRANCH || value->op == OP_SWITCH) {
        simplify_choice(s, value);
    }
}

/* Phis */

static Value *only_argument(Value *phi) {
    Value *only = NULL;
    for (int i = 0; i < phi->arg_count; i++) {
        if (phi->args[i] != phi && only && phi->args[i] != only)
            return NULL;
        if (phi->args[i] != phi)
            only = phi->args[i];
    }
    return only;
}

static Value *earlier_twin(const Value *phi) {
    int looked = 0;
    for (Value *other = phi->previous; other && looked++ < 16; other = other->previous)
        if (same_operation(other, phi))
            return other;
    return NULL;
}

/* Every way in adds the same constant to the same value, which is then done once after the join. */
static Value *common_sum(const Value *phi) {
    Value *first = phi->args[0];
    for (int i = 0; i < phi->arg_count; i++) {
        ir_resolve_args(phi->args[i]);
        if (!adds_constant(phi->args[i]) || !same_operation(phi->args[i], first))
            return NULL;
    }
    Builder builder = {phi->block->function, phi->block, first_non_phi(phi->block), first->origin};
    return build_add(&builder, first->args[0], first->args[1]);
}

/* A counter that never wraps stays on one side of its start; one that climbs by one to a bound stays below it. */
static void narrow_counter(const Loop *loop, Value *phi) {
    int step = phi_step(loop, phi);
    if (!step)
        return;
    Value *next = phi_after_turn(loop, phi);
    Range start = phi_start(loop, phi)->range;
    if (next->carry_out >= 0)
        narrow_value(phi, next->carry_out ? range_make(0, start.high, 255) : range_make(start.low, 255, 255));
    const Block *latch = loop_latch(loop);
    Value *test = latch->last->op == OP_BRANCH ? ir_resolve(latch->last->args[0]) : NULL;
    if (test == next && latch->succs.items[0] == loop->header && step == 255 && start.low > 0)
        narrow_value(phi, range_make(1, start.high, 255));
    if (!test || test->op != OP_EQ || latch->succs.items[1] != loop->header)
        return;
    ir_resolve_args(test);
    const Value *bound = test->args[1];
    if (test->args[0] != next || ir_loop_contains(loop, bound->block))
        return;
    if (step == 1 && start.high < bound->range.low)
        narrow_value(phi, range_make(start.low, bound->range.high - 1, 255));
    if (step == 255 && start.low > bound->range.high)
        narrow_value(phi, range_make(bound->range.low + 1, start.high, 255));
}

static bool has_back_edge(const Block *block) {
    FOR_EACH (Block *, pred, block->preds)
        if (pred->id >= block->id)
            return true;
    return false;
}

static void simplify_phis(Simplifier *s, Block *block) {
    bool is_header = has_back_edge(block), is_simple_loop = is_header && block->preds.count == 2;
    if (is_simple_loop && !(block->frequency < 10 * COLD_FREQUENCY && was_counted(block->loop)))
        count_loop(block->loop);
    FOR_EACH_PHI (phi, block) {
        ir_resolve_args(phi);
        if (is_simple_loop)
            narrow_counter(block->loop, phi);
        else if (!is_header)
            narrow_value(phi, s->incoming[phi->id]);
        Value *same = range_is_const(phi->range) ? ir_const(s->opt->module, phi->range.low) : only_argument(phi);
        same = same ? same : earlier_twin(phi);
        same = same || is_header ? same : common_sum(phi);
        if (same) {
            Range range = phi->range;
            replace(s, phi, same);
            narrow_here(s, same, range);
        }
    }
}

static void feed_phis(Simplifier *s, const Block *block) {
    FOR_EACH (Block *, succ, block->succs) {
        if (succ->first->op != OP_PHI)
            continue;
        Facts facts;
        facts.count = 0;
        add_edge_facts(&facts, block, succ);
        int index = ir_pred_index(succ, block);
        FOR_EACH_PHI (phi, succ)
            s->incoming[phi->id] = range_union(s->incoming[phi->id], range_given(&facts, ir_resolve(phi->args[index])));
    }
}

/* Blocks */

static void note_index_bounds(Simplifier *s, const Block *block) {
    for (Value *value = block->first; value && value->op != OP_CALL && value->op != OP_ASM; value = value->next) {
        if (!ir_is_access(value) || !ir_index(value) || ir_page(value))
            continue;
        Value *index = ir_resolve(ir_index(value));
        int spare = 256 - value->object->size + value->number;
        if (!ir_is_const(index) && index->id < s->known_count && spare > s->spare[index->id] && spare < 256) {
            remember(s, index);
            s->spare[index->id] = spare;
        }
    }
}

static bool is_reached(const Block *block) {
    FOR_EACH (Block *, pred, block->preds)
        if (pred->id < block->id)
            return true;
    return block->id == 0;
}

static void cut_off(Block *block) {
    FOR_EACH (Block *, succ, block->succs)
        ir_remove_pred(succ, ir_pred_index(succ, block));
    block->succs.count = block->last->arg_count = 0;
    block->last->op = OP_HALT;
}

static void simplify_block(Simplifier *s, Block *block) {
    leave_scopes(s, block);
    s->block = block;
    if (!is_reached(block)) {
        cut_off(block);
        return;
    }
    simplify_phis(s, block);
    if (block->preds.count == 1) {
        Facts facts;
        facts.count = 0;
        add_edge_facts(&facts, block->preds.items[0], block);
        FOR_EACH (Fact, fact, facts)
            narrow_here(s, fact.value, fact.range);
    }
    note_index_bounds(s, block);
    for (Value *value = first_non_phi(block); value;) {
        Value *previous = value->previous;
        simplify_value(s, value);
        /* What folding built in a value's place is simplified next. */
        value = value->block ? value->next : previous ? previous->next : block->first;
    }
    feed_phis(s, block);
}

bool simplify(Optimizer *opt, Function *function) {
    int count = function->value_count;
    Simplifier s = {.opt = opt, .known_count = count, .mask = 63};
    while ((int)s.mask < (count - CONSTANT_COUNT) * 3 / 2)
        s.mask = s.mask * 2 + 1;
    s.numbered = NEW_ARRAY(&opt->scratch, Value *, s.mask + 1);
    s.spare = NEW_ARRAY(&opt->scratch, uint8_t, count);
    s.incoming = NEW_ARRAY(&opt->scratch, Range, count);
    Block **preorder = NEW_ARRAY(&opt->scratch, Block *, function->blocks.count);
    FOR_EACH (Block *, block, function->blocks) {
        preorder[block->dominator_enter] = block;
        FOR_EACH_PHI (phi, block)
            s.incoming[phi->id] = RANGE_NONE;
    }
    for (int i = 0; i < function->blocks.count; i++)
        simplify_block(&s, preorder[i]);
    leave_scopes(&s, NULL);
    FOR_EACH (Loop *, loop, function->loops) {
        FOR_EACH_PHI (phi, loop->header)
            narrow_value(phi, s.incoming[phi->id]);
        if (!has_back_edge(loop->header))
            remove_bounds(loop);
    }
    return s.changed;
}
