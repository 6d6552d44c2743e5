/* The optimiser's passes. Each finds functions as ir_analyze leaves them. */
#pragma once
#include "ir/analysis.h"
#include "ir/builder.h"
#include "ir/range.h"
#include "opt/opt.h"

typedef struct {
    Module *module;
    const OptimizeOptions *options;
    Arena scratch; /* reset after each pass */
    int budget;    /* bytes of ROM left to spend */
    int reserve;   /* more, held back from inlining and unrolling for tables, which repay better */
    int spent;
    bool *changed;         /* by function: the stage under way changed it */
    VEC(Range *) contents; /* by object: what each of its bytes can hold, or NULL */
} Optimizer;

/* Returns whether it changed the function, which run_pass then analyses again. */
typedef bool FunctionPass(Optimizer *opt, Function *function);

bool run_pass(Optimizer *opt, Function *function, FunctionPass *pass);
/* For a pass that leaves every edge as it was. */
bool run_local(Optimizer *opt, Function *function, FunctionPass *pass);
/* Simplifies and tidies once, and says whether that found anything. */
bool clean(Optimizer *opt, Function *function);
/* Runs the passes that cost little or no ROM until they find little more. */
void improve(Optimizer *opt, Function *function);
/* Leaves the function ready for selection. */
void finish(Optimizer *opt, Function *function);
/* -O0 leaves the user's own code much as it was written. */
bool is_left_plain(const Optimizer *opt, const Function *function);
/* Takes `bytes` from the budget if they save at least `rate` cycles a frame each. */
bool buy(Optimizer *opt, float cycles_saved, int bytes, float rate);

/* The least that a byte of ROM must save, in cycles a frame. */
#define LOWEST_RATE 0.04F
#define HOT_RATE 0.16F
/* Code that runs less often than this in a frame is compiled for size. */
#define COLD_FREQUENCY 0.01F

FunctionPass simplify;
FunctionPass remove_dead_code;
FunctionPass tidy_flow;
FunctionPass tidy_flow_and_loops;
FunctionPass forward_memory;
FunctionPass remove_dead_stores;
FunctionPass thread_jumps;
FunctionPass shape_loops;
FunctionPass promote_cells;
FunctionPass hoist_invariants;
FunctionPass use_pointers;
FunctionPass keep_pages;
FunctionPass bound_loops;
FunctionPass carry_loads;
FunctionPass count_down;
FunctionPass double_loops;
FunctionPass gather_switches;
FunctionPass expand_switches;
FunctionPass repeat_look_ups;
FunctionPass sink_values;
FunctionPass memoize;
FunctionPass order_tests;
FunctionPass turn_differences;
FunctionPass merge_heads;
FunctionPass merge_tails;
FunctionPass chain_sums;
FunctionPass pair_carries;

/* Whole-program passes. */
void find_contents(Optimizer *opt);
void apply_contents(Optimizer *opt);
void narrow_signatures(Optimizer *opt);
void inline_single_calls(Optimizer *opt, bool also_rare);
void grow(Optimizer *opt, float rate);
void tabulate(Optimizer *opt);
void expand_arithmetic(Optimizer *opt);

/* What a load can give when its index lies in `index`. */
Range loaded_range(const Optimizer *opt, const Value *load, Range index);
/* A new load may read this byte before the program sets it. */
void allow_early_read(Optimizer *opt, Object *object, int offset);
