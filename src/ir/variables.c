/* Builds SSA on demand: a read walks back to the writes that reach it, and leaves phis where paths meet. */
#include "ir/builder.h"

typedef struct {
    const Block *block;
    int variable;
    Value *value;
} Definition;

typedef struct {
    int variable;
    Value *phi;
} Pending;

typedef struct {
    const Block *block;
    VEC(Pending) pending; /* phis that wait for the block to be sealed */
} OpenBlock;

struct Variables {
    Arena *arena;
    Function *function;
    Definition *definitions; /* open addressing */
    int count, capacity;
    VEC(OpenBlock) open; /* few at a time */
};

Variables *variables_new(Arena *scratch, Function *function) {
    Variables *variables = NEW(scratch, Variables);
    *variables = (Variables){scratch, function, NEW_ARRAY(scratch, Definition, 32), .capacity = 32};
    return variables;
}

static Definition *find(const Variables *variables, const Block *block, int variable) {
    uint32_t hash = (uint32_t)block->id * 0x9E3779B1U + (uint32_t)variable * 0x85EBCA77U;
    for (uint32_t at = hash ^ hash >> 16;; at++) {
        Definition *entry = &variables->definitions[at & (uint32_t)(variables->capacity - 1)];
        if (!entry->block || (entry->block == block && entry->variable == variable))
            return entry;
    }
}

void variables_write(Variables *variables, Block *block, int variable, Value *value) {
    if (variables->count * 2 >= variables->capacity) {
        Variables old = *variables;
        variables->capacity *= 4;
        variables->definitions = NEW_ARRAY(variables->arena, Definition, variables->capacity);
        for (int i = 0; i < old.capacity; i++)
            if (old.definitions[i].block)
                *find(variables, old.definitions[i].block, old.definitions[i].variable) = old.definitions[i];
    }
    Definition *entry = find(variables, block, variable);
    variables->count += !entry->block;
    *entry = (Definition){block, variable, value};
}

static OpenBlock *find_open(const Variables *variables, const Block *block) {
    for (int i = variables->open.count - 1; i >= 0; i--)
        if (variables->open.items[i].block == block)
            return &variables->open.items[i];
    return NULL;
}

void variables_open(Variables *variables, Block *block) {
    PUSH(variables->arena, variables->open, (OpenBlock){.block = block});
}

static Value *complete_phi(Variables *variables, Value *phi, int variable) {
    Block *block = phi->block;
    for (int i = 0; i < block->preds.count; i++)
        phi->args[i] = variables_read(variables, block->preds.items[i], variable);
    Value *only = NULL;
    for (int i = 0; i < phi->arg_count; i++) {
        Value *arg = ir_resolve(phi->args[i]);
        if (arg != phi && only && arg != only)
            return phi;
        if (arg != phi)
            only = arg;
    }
    ir_replace(phi, only ? only : ir_const(variables->function->module, 0));
    return phi->replacement;
}

void variables_seal(Variables *variables, Block *block) {
    OpenBlock *open = find_open(variables, block);
    if (!open)
        return;
    OpenBlock state = *open;
    *open = POP(variables->open);
    FOR_EACH (Pending, pending, state.pending)
        complete_phi(variables, pending.phi, pending.variable);
}

static Value *read_at_join(Variables *variables, Block *block, int variable) {
    Value *phi = ir_new_value(variables->function, OP_PHI, block->preds.count, NULL);
    ir_insert(block, block->first, phi);
    variables_write(variables, block, variable, phi);
    OpenBlock *open = find_open(variables, block);
    if (!open)
        return complete_phi(variables, phi, variable);
    PUSH(variables->arena, open->pending, (Pending){variable, phi});
    return phi;
}

Value *variables_read(Variables *variables, Block *block, int variable) {
    Block *at = block;
    Value *value = find(variables, at, variable)->value;
    /* The count ends the walk in an unreachable cycle. */
    for (int steps = variables->function->blocks.count; !value && at->preds.count == 1 && !find_open(variables, at);) {
        at = at->preds.items[0];
        value = steps-- ? find(variables, at, variable)->value : ir_const(variables->function->module, 0);
    }
    if (!value)
        value = read_at_join(variables, at, variable);
    if (at != block)
        variables_write(variables, block, variable, value);
    return ir_resolve(value);
}
