#include "opt/cost.h"

#include "opt/conditions.h"

Cost value_cost(const Value *value) {
    switch (value->op) {
    case OP_CONST:
    case OP_PARAM:
    case OP_FORGET:
    case OP_SYNC:
    case OP_BOUND:
    case OP_CARRY:
    case OP_HALT: return (Cost){0, 0};
    case OP_PHI:
    case OP_JUMP:
    case OP_RETURN: return (Cost){1, 1};
    case OP_ROL:
    case OP_ROR: return (Cost){1, 2};
    case OP_GE:
    case OP_EQ:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_BRANCH: return (Cost){2, 2.5F};
    case OP_ADD:
    case OP_SUB:
    case OP_PAGE: return (Cost){3, 4};
    case OP_POINTER:
    case OP_SIGN: return (Cost){6, 8};
    case OP_MUL:
    case OP_MUL_HIGH:
    case OP_DIV:
    case OP_MOD: return ir_is_const(value->args[1]) ? (Cost){6, 16} : (Cost){20, 35};
    case OP_LOAD: return ir_index(value) ? (Cost){3, 4} : (Cost){2, 3};
    case OP_STORE: return ir_index(value) ? (Cost){4, 5} : (Cost){3, 4};
    case OP_CALL: return (Cost){3 + 3 * value->arg_count, 14 + 4 * (float)value->arg_count};
    case OP_ASM: return (Cost){2 * value->assembly->code->lines.count, 3 * (float)value->assembly->code->lines.count};
    case OP_SWITCH: return (Cost){4 + 3 * value->block->succs.count, 14};
    }
    UNREACHABLE();
}

int blocks_size(const BlockList *blocks) {
    int bytes = 0;
    FOR_EACH (Block *, block, *blocks)
        for (const Value *value = block->first; value; value = value->next)
            bytes += value_cost(value).bytes;
    return bytes;
}

int module_size(const Module *module, Arena *scratch) {
    bool *is_counted = NEW_ARRAY(scratch, bool, module->objects.count);
    int bytes = 0;
    FOR_EACH (Function *, function, module->functions) {
        bytes += blocks_size(&function->blocks);
        FOR_EACH (Block *, block, function->blocks)
            for (const Value *value = block->first; value; value = value->next)
                if (value->object && value->object->kind == OBJECT_ROM && !is_counted[value->object->id]) {
                    is_counted[value->object->id] = true;
                    bytes += value->object->size;
                }
    }
    return bytes;
}

float blocks_cycles(const BlockList *blocks) {
    float cycles = 0;
    FOR_EACH (Block *, block, *blocks)
        for (const Value *value = block->first; value; value = value->next)
            cycles += block->frequency * value_cost(value).cycles;
    return cycles / blocks->items[0]->frequency;
}

typedef struct {
    const Optimizer *opt;
    const BlockList *blocks;
    Range *known;
    bool *is_inside, *is_reached; /* by block */
} Estimator;

static Range known_range(const Estimator *e, const Value *value) {
    return value->block && e->is_inside[value->block->id] ? e->known[value->id] : value->range;
}

static bool became_const(const Estimator *e, const Value *value) {
    return !ir_is_const(value) && range_is_const(known_range(e, value));
}

static Range estimate_range(const Estimator *e, const Value *value) {
    Range args[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (value->op == OP_PARAM || (value->op == OP_PHI && value->block == e->blocks->items[0]))
        return e->known[value->id];
    if (value->op == OP_PHI) {
        Range range = RANGE_NONE;
        FOR_EACH (Block *, pred, value->block->preds) {
            if (pred->id >= value->block->id)
                return value->range;
            if (e->is_reached[pred->id])
                range = range_union(range, known_range(e, value->args[pred_at]));
        }
        return range;
    }
    if (!ir_is_pure(value->op) && value->op != OP_LOAD)
        return value->range;
    for (int i = 0; i < value->arg_count; i++)
        args[i] = known_range(e, value->args[i]);
    if (value->op != OP_LOAD)
        return range_of_op(value->op, args[0], args[1], args[2]);
    return ir_index(value) && became_const(e, ir_index(value)) ? loaded_range(e->opt, value, args[0]) : value->range;
}

/* What an instruction that stays gains from constant operands. */
static float cycles_gained(const Estimator *e, const Value *value) {
    if (ir_is_access(value) && ir_index(value) && became_const(e, ir_index(value)))
        return 2;
    float gain = 0;
    for (int i = 0; i < value->arg_count; i++)
        if (became_const(e, value->args[i]))
            gain += ir_is_hard(value->op) ? 20.0F : value->op == OP_CALL ? 8.0F : 1.0F;
    return gain;
}

Cost estimate_copy(const Optimizer *opt, const BlockList *blocks, Range *known) {
    const Block *first = blocks->items[0];
    Arena arena = {0};
    int count = first->function->blocks.count;
    Estimator e = {opt, blocks, known, NEW_ARRAY(&arena, bool, count), NEW_ARRAY(&arena, bool, count)};
    Cost total = {0, 0};
    e.is_reached[first->id] = true;
    FOR_EACH (Block *, block, *blocks) {
        e.is_inside[block->id] = true;
        if (!e.is_reached[block->id])
            continue;
        float weight = block->frequency / first->frequency;
        int decided = -1;
        for (const Value *value = block->first; value; value = value->next) {
            known[value->id] = range_intersect(estimate_range(&e, value), value->range);
            if (value->op == OP_BRANCH || value->op == OP_SWITCH)
                decided = decided_successor(value, known_range(&e, value->args[0]));
            Cost cost = value_cost(value);
            if (decided >= 0 || (value->op <= OP_LOAD && range_is_const(known[value->id]))) {
                total.cycles += weight * cost.cycles;
            } else {
                total.bytes += cost.bytes;
                total.cycles += weight * cycles_gained(&e, value);
            }
        }
        FOR_EACH (Block *, succ, block->succs)
            e.is_reached[succ->id] |= decided < 0 || decided == succ_at;
    }
    arena_free(&arena);
    return total;
}
