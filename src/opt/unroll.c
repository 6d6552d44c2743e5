/* Replaces a loop whose trips are known with one copy of its body for each, and doubles some others. Needs shape_loops
 * and frequencies. */
#include "opt/copy.h"
#include "opt/cost.h"
#include "opt/edit.h"
#include "opt/inline.h"
#include "opt/loops.h"

enum { MAX_UNROLLED_BYTES = 8000, SMALL_BYTES = 400 };

typedef struct {
    Optimizer *opt;
    bool *escapes;
    Copier copier;
    Repairs repairs;
} Unroller;

static bool has_inner_loop(const Loop *loop) {
    FOR_EACH (Block *, block, loop->blocks)
        if (block->loop != loop)
            return true;
    return false;
}

static bool repays(Optimizer *opt, const Loop *loop, LoopCount count, float rate, Range *known) {
    /* The last trip stands for all: its counters are constant, and less often zero than the first's. */
    FOR_EACH_PHI (phi, loop->header) {
        const Value *start = phi_start(loop, phi);
        int step = phi_step(loop, phi), last = (start->number + step * (count.trips - 1)) & 255;
        known[phi->id] = step && ir_is_const(start) ? (Range){last, last, last} : phi->range;
    }
    Cost copy = estimate_copy(opt, &loop->blocks, known);
    if (copy.bytes * count.trips > MAX_UNROLLED_BYTES)
        return false;
    /* A gain that is lost in the loop's other work is not worth the build time either. */
    float least_share = has_inner_loop(loop) ? 0.25F : 0.07F;
    if (copy.bytes * count.trips > SMALL_BYTES && copy.cycles < least_share * blocks_cycles(&loop->blocks))
        return false;
    int growth = copy.bytes * count.trips - blocks_size(&loop->blocks) - 2;
    return buy(opt, copy.cycles * loop->header->frequency, growth, rate);
}

static void find_escapes(Unroller *u, Function *function) {
    u->escapes = NEW_ARRAY(&u->opt->scratch, bool, function->value_count);
    u->copier = copier_new(&u->opt->scratch, function, function);
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = 0; i < value->arg_count; i++) {
                const Block *home = value->args[i]->block, *user = value->op == OP_PHI ? block->preds.items[i] : block;
                if (home && home->loop && !ir_loop_contains(home->loop, user))
                    u->escapes[value->args[i]->id] = true;
            }
}

/* The copies are chained in front of the original, which runs the last trip. */
static void unroll(Unroller *u, const Loop *loop, LoopCount count) {
    Block *header = loop->header, *entry = loop_entry(loop), *latch = loop_latch(loop);
    remove_bounds(loop);
    FOR_EACH (Block *, block, loop->blocks)
        block->frequency /= (float)count.trips;
    for (int trip = 1; trip < count.trips; trip++) {
        copy_blocks(&u->copier, &loop->blocks, header);
        note_copies(&u->repairs, &u->copier, &loop->blocks, u->escapes);
        enter_copy(header, ir_pred_index(header, entry), u->copier.blocks[header->id]);
        entry = u->copier.blocks[latch->id];
    }
    copier_forget(&u->copier, &loop->blocks);
    keep_successor(count.test, ir_loop_contains(loop, count.test->succs.items[0]));
}

bool unroll_loops(Optimizer *opt, Function *function, float rate) {
    Unroller u = {.opt = opt, .repairs = {.arena = &opt->scratch}};
    bool *holds_choice = NEW_ARRAY(&opt->scratch, bool, function->blocks.count);
    Range *known = NEW_ARRAY(&opt->scratch, Range, function->value_count);
    LoopCount *counts = NEW_ARRAY(&opt->scratch, LoopCount, function->loops.count);
    bool changed = false;
    for (int i = function->loops.count - 1; i >= 0; i--) {
        const Loop *loop = function->loops.items[i];
        LoopCount count = holds_choice[loop->header->id] || loop_waits(loop) ? (LoopCount){0} : count_loop(loop);
        if (!count.trips || !repays(opt, loop, count, rate, known))
            continue;
        counts[i] = count;
        changed = true;
        for (const Loop *outer = loop->parent; outer; outer = outer->parent)
            holds_choice[outer->header->id] = true;
    }
    if (changed)
        find_escapes(&u, function);
    FOR_EACH (Loop *, loop, function->loops)
        if (counts[loop_at].trips)
            unroll(&u, loop, counts[loop_at]);
    repair_uses(&u.repairs, function);
    return changed;
}

/* A short loop whose trips are not known runs two of them between tests, after one more if their number is odd. */

static Value *odd_trips(Builder *builder, const Loop *loop, const int *uses) {
    const Value *test = loop->header->last->args[0];
    Counter counter;
    Value *trips = find_counter(loop, uses, &counter) ? build_trips(builder, &counter) : NULL;
    FOR_EACH_PHI (phi, loop->header) {
        bool is_unit = phi_step(loop, phi) == 1 || phi_step(loop, phi) == 255;
        if (is_unit && phi_after_turn(loop, phi) == test && loop->header->succs.items[0] == loop->header)
            trips = phi_start(loop, phi);
    }
    return trips ? build_op(builder, OP_AND, trips, build_const(builder, 1), NULL) : NULL;
}

static void double_up(Unroller *u, const Loop *loop, Value *is_odd) {
    Block *header = loop->header, *entry = loop_entry(loop);
    Block *detour = ir_split_edge(entry, header);
    if (!ir_is(is_odd, 0)) {
        /* The copy is entered from a block of its own, with the arguments that the loop starts with. */
        Block *odd_entry = ir_new_block(header->function);
        Builder builder = {header->function, odd_entry, NULL, header->last->origin};
        build_jump(&builder, header);
        FOR_EACH_PHI (phi, header)
            phi->args[phi->arg_count - 1] = phi->args[ir_pred_index(header, detour)];
        copy_blocks(&u->copier, &loop->blocks, header);
        note_copies(&u->repairs, &u->copier, &loop->blocks, u->escapes);
        enter_copy(header, ir_pred_index(header, odd_entry), u->copier.blocks[header->id]);
        detour->preds.count = 0;
        builder = reopen(entry);
        build_branch(&builder, is_odd, odd_entry, detour, CHANCE_UNKNOWN);
    }
    copy_blocks(&u->copier, &loop->blocks, header);
    note_copies(&u->repairs, &u->copier, &loop->blocks, u->escapes);
    Block *second = u->copier.blocks[header->id];
    copier_forget(&u->copier, &loop->blocks);
    enter_copy(header, ir_pred_index(header, header), second);
    keep_successor(header, ir_succ_index(header, second));
}

bool double_loops(Optimizer *opt, Function *function) {
    enum { MAX_BODY_BYTES = 20 };
    if (!function->loops.count || function->in_nmi || opt->budget <= 0)
        return false;
    const int *uses = ir_count_uses(function, &opt->scratch);
    Value **parities = NEW_ARRAY(&opt->scratch, Value *, function->loops.count);
    bool changed = false;
    FOR_EACH (Loop *, loop, function->loops) {
        int bytes = blocks_size(&loop->blocks);
        if (loop->blocks.count > 1 || loop->header->last->op != OP_BRANCH || bytes > MAX_BODY_BYTES ||
            loop->header->frequency < COLD_FREQUENCY)
            continue;
        Builder builder = builder_before(loop_entry(loop)->last);
        Value *is_odd = odd_trips(&builder, loop, uses);
        float saved = 1.5F * loop->header->frequency - 6 * builder.block->frequency;
        if (is_odd && buy(opt, saved, 2 * bytes, LOWEST_RATE))
            parities[loop_at] = is_odd;
        changed |= is_odd != NULL;
    }
    Unroller u = {.opt = opt, .repairs = {.arena = &opt->scratch}};
    if (changed)
        find_escapes(&u, function);
    FOR_EACH (Loop *, loop, function->loops)
        if (parities[loop_at])
            double_up(&u, loop, parities[loop_at]);
    repair_uses(&u.repairs, function);
    return changed;
}
