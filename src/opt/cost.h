/* Guesses at what code will cost and how often it will run. They steer choices, and never decide what is legal. */
#pragma once
#include "opt/passes.h"

typedef struct {
    int bytes;
    float cycles;
} Cost;

Cost value_cost(const Value *value);
int blocks_size(const BlockList *blocks);
/* Code and the tables that it reads. */
int module_size(const Module *module, Arena *scratch);
/* For each run of the first. */
float blocks_cycles(const BlockList *blocks);

/* A copy of the blocks in which the parameters, or the first block's phis, have the ranges in `known` (by value id,
 * which this fills in further): its bytes, and the cycles it saves on each run of the first block. */
Cost estimate_copy(const Optimizer *opt, const BlockList *blocks, Range *known);

/* Sets the chances of the branches that lead to rare functions, while their calls can still be seen. */
void find_rare_paths(Module *module);
/* Sets the frequency of every function and block. */
void find_frequencies(Optimizer *opt);
/* Sets the frequency of one function's blocks from its own. */
void find_block_frequencies(Optimizer *opt, Function *function);
