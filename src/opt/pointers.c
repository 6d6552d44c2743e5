/* Loops that step a word index through a large array. Runs late, since nothing else understands what it makes. Needs
 * shape_loops. */
#include "opt/conditions.h"
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/passes.h"

enum { MAX_WALKS = 4 };

/* A word that gains one on each turn. */
typedef struct {
    Value *low, *high, *next_low, *next_high, *carry;
} Walk;

static bool match_walk(const Loop *loop, Value *high, Walk *walk) {
    Value *next = phi_after_turn(loop, high);
    if (next->op != OP_ADD || next->args[0] != high || !ir_is(next->args[1], 0))
        return false;
    Value *carry = next->args[2];
    if (carry->op != OP_GE || !ir_is(carry->args[1], 255) || !ir_is(carry->args[2], 1))
        return false;
    Value *low = carry->args[0];
    if (low->op != OP_PHI || low->block != loop->header || phi_step(loop, low) != 1)
        return false;
    *walk = (Walk){low, high, phi_after_turn(loop, low), next, carry};
    return true;
}

static bool is_page_of(const Value *value, const Value *high) {
    return value && value->op == OP_PAGE && value->number == 1 && value->args[0] == high;
}

static bool follows(const Value *access, const Walk *walk) {
    return ir_is_access(access) && ir_index(access) == walk->low && is_page_of(ir_page(access), walk->high);
}

/* In the loop the word is only an index, and only its final value leaves. */
static bool is_only_index(const Loop *loop, const Walk *walk, const int *uses) {
    int accesses = 0, pages = 0, page_uses = 0, next_uses = 0;
    FOR_EACH (Block *, block, loop->blocks)
        for (const Value *value = block->first; value; value = value->next) {
            accesses += follows(value, walk);
            pages += is_page_of(value, walk->high);
            page_uses += is_page_of(value, walk->high) ? uses[value->id] : 0;
            for (int i = 0; i < value->arg_count; i++)
                next_uses += value->args[i] == walk->next_low || value->args[i] == walk->next_high;
        }
    return accesses && page_uses == accesses && uses[walk->low->id] == accesses + 2 &&
           uses[walk->high->id] == pages + 1 && next_uses == 2;
}

static Value *build_pointer(Builder *builder, Object *object, int offset, Value *low, Value *high) {
    Value *pointer = build_value(builder, OP_POINTER, 2);
    pointer->object = object;
    pointer->number = offset;
    pointer->args[0] = low;
    pointer->args[1] = high;
    return pointer;
}

/* Each access goes through a pointer to 256 bytes before the walk's end, with one index that climbs to zero. */
static void point_at_end(const Loop *loop, const Walk *walk, Builder *entry, Value *trips, Value *index) {
    Value *start = phi_start(loop, walk->low), *zero = build_const(entry, 0);
    /* No trips at all stands for 256. */
    Facts facts = {.count = 0};
    if (entry->block->preds.count == 1)
        add_path_facts(&facts, entry->block->preds.items[0], entry->block);
    bool may_be_zero = range_given(&facts, trips).low == 0;
    if (may_be_zero && adds_constant(trips))
        may_be_zero = range_allows(range_given(&facts, trips->args[0]), 256 - trips->args[1]->number);
    Value *carry = build_const(entry, may_be_zero);
    Value *added = !may_be_zero ? trips : build_add(entry, trips, build_const(entry, 255));
    Value *low = build_op(entry, OP_ADD, start, added, carry);
    Value *high =
        build_op(entry, OP_ADD, phi_start(loop, walk->high), zero, build_op(entry, OP_CARRY, start, added, carry));
    Value *pointer = NULL;
    FOR_EACH (Block *, block, loop->blocks)
        for (Value *access = block->first; access; access = access->next) {
            if (!follows(access, walk))
                continue;
            if (!pointer || pointer->object != access->object)
                pointer = build_pointer(entry, access->object, -256, low, high);
            access->args[access->arg_count - 2] = index;
            access->args[access->arg_count - 1] = pointer;
        }
    ir_replace(walk->next_low, low);
    ir_replace(walk->next_high, high);
}

static bool walk_by_counter(const Loop *loop, const int *uses) {
    Counter counter;
    if (loop_exit_count(loop) != 1 || !find_counter(loop, uses, &counter))
        return false;
    Walk walks[MAX_WALKS];
    int count = 0;
    FOR_EACH_PHI (phi, loop->header)
        if (count < MAX_WALKS && match_walk(loop, phi, &walks[count]) && is_only_index(loop, &walks[count], uses))
            count++;
    if (!count)
        return false;
    Block *latch = loop_latch(loop);
    Builder entry = builder_before(loop_entry(loop)->last), again = builder_before(latch->last);
    Value *trips = build_trips(&entry, &counter), *index = new_phi(loop->header);
    Value *next = build_add(&again, index, build_const(&again, 1));
    index->args[ir_pred_index(loop->header, entry.block)] = build_sub(&entry, build_const(&entry, 0), trips);
    index->args[ir_pred_index(loop->header, latch)] = next;
    latch->last->args[0] = next;
    swap_successors(latch);
    for (int i = 0; i < count; i++)
        point_at_end(loop, &walks[i], &entry, trips, index);
    return true;
}

/* `Data[Base + I]`, where only the byte I changes, is a pointer made before the loop and the index I. */
static bool point_at_base(const Loop *loop, Value *access) {
    ir_resolve_args(access);
    ir_resolve_args(ir_index(access));
    ir_resolve_args(ir_page(access));
    const Value *sum = ir_index(access), *page = ir_page(access);
    if (page->op != OP_PAGE || page->number != 1 || sum->op != OP_ADD || !ir_is(sum->args[2], 0))
        return false;
    Value *high = ir_const(loop->header->function->module, 0), *carry = page->args[0];
    ir_resolve_args(carry);
    if (carry->op == OP_ADD && ir_is(carry->args[1], 0)) {
        high = carry->args[0];
        carry = carry->args[2];
    }
    ir_resolve_args(carry);
    int varying = ir_loop_contains(loop, sum->args[1]->block);
    Value *index = sum->args[varying], *low = sum->args[!varying];
    Value same = *carry;
    same.op = OP_ADD;
    if (carry->op != OP_CARRY || !same_operation(&same, sum) || ir_loop_contains(loop, low->block) ||
        ir_loop_contains(loop, high->block))
        return false;
    Builder entry = builder_before(loop_entry(loop)->last);
    access->args[access->arg_count - 2] = index;
    access->args[access->arg_count - 1] = build_pointer(&entry, access->object, 0, low, high);
    return true;
}

static bool rewrite_loop(Optimizer *opt, const Loop *loop, const int *uses) {
    bool is_paged = false, changed = false;
    FOR_EACH (Block *, block, loop->blocks)
        for (Value *value = block->first; value && block->loop == loop; value = value->next)
            if (ir_is_access(value) && ir_page(value)) {
                is_paged = true;
                changed |= point_at_base(loop, value);
            }
    if (!is_paged)
        return false;
    bool wants_speed = opt->options->level == OPTIMIZE_SPEED && loop->header->frequency >= COLD_FREQUENCY;
    return (wants_speed && walk_by_counter(loop, uses)) || changed;
}

/* Outer loops go first, so a rewrite never changes the counts that a later one relies on. */
bool use_pointers(Optimizer *opt, Function *function) {
    const int *uses = function->loops.count ? ir_count_uses(function, &opt->scratch) : NULL;
    bool changed = false;
    FOR_EACH (Loop *, loop, function->loops)
        changed |= !loop_waits(loop) && rewrite_loop(opt, loop, uses);
    return changed;
}
