/* Facts about control flow and calls. */
#pragma once
#include "base/bitset.h"
#include "ir/ir.h"

/* Drops unreachable blocks, puts the rest in reverse postorder, resolves replaced values, numbers blocks and values
 * densely, and finds dominators and loops. Control flow is always reducible. */
void ir_analyze(Function *function, Arena *scratch);
/* The part of that which is enough when no edge has changed. */
void ir_renumber(Function *function);

static inline bool ir_dominates(const Block *a, const Block *b) {
    return a->dominator_enter <= b->dominator_enter && b->dominator_leave <= a->dominator_leave;
}

Block *ir_common_dominator(Block *a, Block *b);

static inline bool ir_is_header(const Block *block) { return block->loop && block->loop->header == block; }

static inline bool ir_loop_contains(const Loop *loop, const Block *block) {
    const Loop *inner = block ? block->loop : NULL;
    while (inner && inner->depth > loop->depth)
        inner = inner->parent;
    return inner == loop;
}

/* How many arguments name each value, by id. */
int *ir_count_uses(const Function *function, Arena *arena);

/* The share of a block's runs that go to its successor `index`. */
float ir_edge_chance(const Block *block, int index);

/* Drops functions that reset and the NMI cannot reach, and orders the rest with callees first. */
void ir_order_functions(Module *module, Arena *scratch);

/* Sets each function's reads, writes, has_side_effects and waits. Needs ir_order_functions. Objects made later must be
 * ROM, which the sets leave out. */
void ir_find_effects(Module *module);
/* Whether an OP_CALL, OP_ASM or OP_SYNC may read, or write, the object. False for any other instruction. */
bool ir_may_read(const Value *value, const Object *object);
bool ir_may_write(const Value *value, const Object *object);

/* NULL, or what is wrong with the function. */
const char *ir_verify(Function *function, Arena *scratch);

void ir_print_function(Arena *arena, Text *text, const Function *function);
void ir_print_module(Arena *arena, Text *text, const Module *module);
