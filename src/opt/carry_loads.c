/* A loop that tests an element at its foot, and reads the same element at its head, hands it round instead. Needs
 * shape_loops. */
#include "opt/edit.h"
#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_LOOKED_AT = 12 };

/* A recent load that `load` would repeat if it ran at the end of `block` with another index. */
static Value *recent_load(const Value *load, Value *index, const Block *block) {
    Value wanted = *load, stepped = *load, *args[3] = {index};
    wanted.args = stepped.args = args;
    if (adds_constant(index) && index->carry_out >= 0) {
        stepped.args = index->args;
        stepped.number += index->args[1]->number - 256 * index->carry_out;
    }
    for (int looked = 0; block; block = block->preds.count == 1 ? block->preds.items[0] : NULL)
        for (Value *value = block->last; value; value = value->previous) {
            if (value->op == OP_LOAD && (same_address(value, &wanted) || same_address(value, &stepped)))
                return value;
            if (looked++ == MAX_LOOKED_AT || may_change(value, &wanted))
                return NULL;
        }
    return NULL;
}

static bool carry_round(Value *load) {
    Block *header = load->block;
    const Value *index = ir_index(load);
    if (!index || ir_page(load) || load->object->sharing || index->op != OP_PHI || index->block != header)
        return false;
    Value *earlier[2];
    for (int i = 0; i < 2; i++) {
        earlier[i] = recent_load(load, index->args[i], header->preds.items[i]);
        if (!earlier[i])
            return false;
    }
    Value *phi = new_phi(header);
    phi->args[0] = earlier[0];
    phi->args[1] = earlier[1];
    ir_replace(load, phi);
    return true;
}

bool carry_loads(Optimizer *opt, Function *function) {
    (void)opt;
    bool changed = false;
    FOR_EACH (Loop *, loop, function->loops)
        FOR_EACH_VALUE (value, loop->header) {
            if (value->op > OP_LOAD)
                break;
            changed |= value->op == OP_LOAD && carry_round(value);
        }
    return changed;
}
