/* Copies blocks, and afterwards points the users of copied values at whichever copy reaches them. */
#pragma once
#include "ir/builder.h"

typedef struct {
    Arena *arena;
    Function *target;
    Value **values; /* the latest copy of each value of the source, by id, or NULL */
    Block **blocks; /* likewise */
    int value_count, block_count;
} Copier;

Copier copier_new(Arena *scratch, const Function *source, Function *target);
/* Copies the blocks with the edges between them. An edge that leaves them goes to the same block as before, whose phis
 * gain the copied arguments. Edges into them from elsewhere, and from them to `start`, are not copied: the copy of
 * `start` has no predecessors, its phis have no arguments, and the copied back edges lead to `start` itself. */
void copy_blocks(Copier *copier, const BlockList *blocks, const Block *start);
Value *copy_of(const Copier *copier, Value *value);
/* Sends a predecessor of `block` to its copy instead. */
void enter_copy(Block *block, int pred_index, Block *copy);
/* Readies the copier for other blocks. */
void copier_forget(Copier *copier, const BlockList *blocks);

typedef struct {
    Value *original, *copy;
} Twin;

typedef struct {
    Arena *arena;
    VEC(Twin) twins;
} Repairs;

/* Notes the latest copies of the blocks' values that have users in `escapes`, by id. */
void note_copies(Repairs *repairs, const Copier *copier, const BlockList *blocks, const bool *escapes);
void repair_uses(Repairs *repairs, Function *function);
