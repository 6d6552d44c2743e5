/* Small edits and questions that several passes share. */
#pragma once
#include "ir/builder.h"

/* Removes successor `index` from a branch or switch; what went there now goes to successor `instead`. */
void drop_successor(Block *block, int index, int instead);
/* Makes the block's ending a jump to successor `index`. */
void keep_successor(Block *block, int index);
/* Exchanges a branch's successors. */
void swap_successors(Block *block);
/* Leads some of a block's predecessors through a new block, which it returns. */
Block *gather_preds(Block *block, const BlockList *preds);

Builder builder_before(Value *value);
/* Takes away a block's ending and successors, whose own lists are left to the caller. */
Builder reopen(Block *block);
/* Moves an instruction to the end of a block that dominates it. */
void lift_value(Value *value, Block *block);
Value *new_phi(Block *block);
Value *first_non_phi(const Block *block);

/* The same instruction of the same arguments. */
bool same_operation(const Value *a, const Value *b);
/* A comparison for its block's branch, which is as quick to make there as to load from elsewhere. */
bool only_decides(const Value *value);
/* x + k, with no carry in. */
bool adds_constant(const Value *value);
