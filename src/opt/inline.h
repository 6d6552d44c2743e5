/* Inlining and unrolling: the two ways in which the optimiser copies code on a large scale. */
#pragma once
#include "opt/passes.h"

/* Replaces a call with a copy of its callee. The copy is the caller's newest blocks. */
void inline_call(Optimizer *opt, Value *call);
/* How many calls, and other references, each function has, by id. */
int *count_references(const Module *module, Arena *arena);

/* Unrolls, whole, the innermost counted loops that repay their bytes at `rate`. */
bool unroll_loops(Optimizer *opt, Function *function, float rate);
