/* Moves work down to the paths that need it. Needs frequencies. */
#include "opt/edit.h"
#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_LOOKED_AT = 48 };

static bool takes_carry(const Value *value) {
    bool can = value->op == OP_ROL || value->op == OP_ROR || (ir_is_pure(value->op) && value->arg_count == 3);
    return can && !ir_is_const(value->args[value->arg_count - 1]);
}

/* One instruction gives a result and its carry, so the two stay together. */
static bool has_sibling(const Value *value) {
    if (takes_carry(value) || value->op == OP_CARRY)
        return true;
    const Value *near[] = {value->previous, value->next, value->next->next};
    for (int i = 0; i < COUNT_OF(near); i++)
        if (near[i] && ir_is_pure(near[i]->op) && near[i]->args[0] == value->args[0] && near[i]->range.high <= 1 &&
            near[i] != value->block->last->args[0])
            return true;
    return false;
}

static bool unchanged_until(const Value *load, const Block *target) {
    int looked = 0;
    for (const Block *block = target; block != load->block;) {
        if (block->preds.count != 1)
            return false;
        block = block->preds.items[0];
        for (const Value *value = block->last; value && value != load; value = value->previous)
            if (may_change(value, load) || looked++ > MAX_LOOKED_AT)
                return false;
    }
    return true;
}

static bool can_sink(const Value *value, const Block *target) {
    /* Its pointer is usually stepped next, in place. */
    if (value->op == OP_LOAD && ir_page(value))
        return false;
    if (value->op == OP_LOAD)
        return value->object->kind == OBJECT_ROM ||
               (value->object->sharing != SHARED_VOLATILE && unchanged_until(value, target));
    return !has_sibling(value);
}

static Block *best_block(const Value *value, Block *latest) {
    Block *best = value->block;
    /* A load is best next to its use. A sum that moves keeps its operands alive instead, so it must gain more. */
    float wanted = value->block->frequency * (value->op == OP_LOAD ? 1.01F : 0.75F);
    for (Block *block = latest; block != value->block; block = block->dominator) {
        bool enters_loop = block->loop && !ir_loop_contains(block->loop, value->block);
        if (!enters_loop && block->frequency < wanted && can_sink(value, block)) {
            best = block;
            wanted = block->frequency * 0.99F;
        }
    }
    return best;
}

static void note_use(Block **latest, const Value *arg, Block *user) {
    latest[arg->id] = latest[arg->id] ? ir_common_dominator(latest[arg->id], user) : user;
}

/* A table is quicker to read again than to save an entry of, if only a few blocks want that entry. */
bool repeat_look_ups(Optimizer *opt, Function *function) {
    enum { MAX_USES = 3 };
    const int *uses = ir_count_uses(function, &opt->scratch);
    int first_new = function->value_count;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *user = first_non_phi(block); user; user = user->next)
            for (int i = 0; i < user->arg_count && ir_is_pure(user->op); i++) {
                const Value *load = user->args[i];
                if (load->op != OP_LOAD || load->object->kind != OBJECT_ROM || load->arg_count != 1 ||
                    load->block == block || load->block->loop != block->loop || uses[load->id] > MAX_USES ||
                    block->frequency < COLD_FREQUENCY)
                    continue;
                Builder builder = builder_before(user);
                user->args[i] = build_load(&builder, (Address){load->object, load->number, load->args[0], NULL});
            }
    return function->value_count > first_new;
}

bool sink_values(Optimizer *opt, Function *function) {
    Block **latest = NEW_ARRAY(&opt->scratch, Block *, function->value_count);
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_PHI (phi, block)
            for (int i = 0; i < phi->arg_count; i++)
                if (!ir_is_const(phi->args[i]))
                    note_use(latest, phi->args[i], block->preds.items[i]);
    bool changed = false;
    for (int at = function->blocks.count - 1; at >= 0; at--) {
        Block *block = function->blocks.items[at];
        FOR_EACH_VALUE_BACKWARD (value, block) {
            bool is_movable = (ir_is_pure(value->op) || value->op == OP_LOAD) && latest[value->id];
            Block *target = is_movable ? best_block(value, latest[value->id]) : block;
            if (target != block) {
                ir_remove(value);
                ir_insert(target, first_non_phi(target), value);
                changed = true;
            }
            for (int i = 0; i < value->arg_count && value->op != OP_PHI; i++)
                if (!ir_is_const(value->args[i]))
                    note_use(latest, value->args[i], target);
        }
    }
    return changed;
}
