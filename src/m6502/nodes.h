/* One block's steps before they have an order, with what each depends on. */
#pragma once
#include "m6502/plan.h"

/* A node this deep goes in its turn, which bounds the scheduler's recursion. */
enum { MAX_DEPTH = 100 };

typedef struct Node Node;
typedef VEC(Node *) NodeList;
struct Node {
    Step step;
    int position;  /* the id of the value that it stands at */
    int last_user; /* a position; INT_MAX when a phi or another block uses it */
    IntList inputs;
    NodeList users;
    Node *carry_from, *carry_to;
    const Value *carry; /* what carry_from stands for */
    bool feeds_phi;
    int depth; /* the longest run of inputs behind it, since the last that does not wait to be demanded */

    /* For the scheduler. */
    bool is_done, is_busy, chain_is_open, carry_is_lost;
    int8_t lateness; /* 0 until known, then 1 if it depends on the carry of the block's test, else -1 */
    int carry_byte;
    Node *earlier_access, *later_access; /* to the same object, and not yet done */
    Node *earlier_ordered;
};

typedef struct {
    Plan *plan;
    StepBlock *block;
    NodeList nodes;    /* of this block, by position */
    NodeList by_value; /* for each variable, the node of this block that defines it, or NULL */
    bool *is_needed, *feeds_phi;
    int *use_counts;
    const Value **sums, **next_sum; /* by operand: this block's additions and shifts, whose carries are free */
} Nodes;

void nodes_begin(Nodes *nodes, Plan *plan);
/* Blocks must come last to first, since uses decide what is needed. */
void nodes_build(Nodes *nodes, StepBlock *block);
/* A step that leaves the value in the carry flag and has no result. Its own carry-in is left to the caller, unless
 * that is constant. */
Step carry_step(const Value *carry);

static inline Node *node_of(const Nodes *nodes, int variable) {
    return variable >= 0 && variable < nodes->by_value.count ? nodes->by_value.items[variable] : NULL;
}
