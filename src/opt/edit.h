/* Changes to control flow that several passes make. */
#pragma once
#include "ir/builder.h"

/* Removes successor `index` from a branch or switch; what went there now goes to successor `instead`. */
void drop_successor(Block *block, int index, int instead);
/* Makes the block's ending a jump to successor `index`. */
void keep_successor(Block *block, int index);
/* Exchanges a branch's successors. */
void swap_successors(Block *block);

Builder builder_before(Value *value);
Value *new_phi(Block *block);
Value *first_non_phi(const Block *block);
