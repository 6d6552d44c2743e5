/* Questions about loops. */
#pragma once
#include "ir/analysis.h"
#include "ir/builder.h"

/* The one block that enters the loop, or the one that goes round again; NULL when there are several. */
Block *loop_entry(const Loop *loop);
Block *loop_latch(const Loop *loop);
/* A header phi's arguments, in a loop that has one of each. */
Value *phi_start(const Loop *loop, const Value *phi);
Value *phi_after_turn(const Loop *loop, const Value *phi);
/* What a header phi gains on each turn, from 1 to 255, or 0 if that is not a constant. */
int phi_step(const Loop *loop, const Value *phi);

typedef struct {
    int trips;   /* runs of the header, unless another exit comes first; 0 when unknown */
    Block *test; /* the branch that ends the last of them */
} LoopCount;

/* Also narrows the ranges of the counters that it follows. */
LoopCount count_loop(const Loop *loop);
/* Whether an earlier count seems to have set the chance of going round again. */
bool was_counted(const Loop *loop);

/* A byte that moves by one on each turn, until the latch finds it equal to a bound. */
typedef struct {
    const Loop *loop;
    Value *phi, *next, *test, *bound;
    int step;
} Counter;

/* Only a counter whose next value serves nothing else. */
bool find_counter(const Loop *loop, const int *uses, Counter *counter);
/* Modulo 256. */
Value *build_trips(Builder *builder, const Counter *counter);

/* For a loop that is one no more: its OP_BOUND would be taken for that of the loop around it. */
void remove_bounds(const Loop *loop);

int loop_exit_count(const Loop *loop);
/* The stores, calls, assembly and waits in a loop. */
ValueList loop_effects(const Loop *loop, Arena *arena);
bool block_waits(const Block *block);
/* The loop's turns are frames. */
bool loop_waits(const Loop *loop);
