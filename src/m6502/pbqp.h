/* Picks one option at each node of a graph so that the costs of the options, and of each pair that an edge joins, add
 * up to little: a partitioned Boolean quadratic problem. Exact for series-parallel graphs, and greedy beyond them. */
#pragma once
#include "base/vec.h"

typedef struct Problem Problem;

Problem *problem_new(Arena *arena, int node_count);
/* Returns the costs of the node's options, all zero, for the caller to fill. Greedy picks go by priority. */
double *problem_add_node(Problem *problem, int node, int option_count, float priority);
/* `costs` has a row for each option of `a`, and passes to the problem. */
void problem_add_edge(Problem *problem, int a, int b, double *costs);
/* The option of each node. */
int *problem_solve(Problem *problem);
