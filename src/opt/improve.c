/* The order of the passes that work on one function. */
#include "opt/cost.h"
#include "opt/passes.h"

bool run_pass(Optimizer *opt, Function *function, FunctionPass *pass) {
    bool changed = pass(opt, function);
    if (changed)
        ir_analyze(function, &opt->scratch);
    arena_reset(&opt->scratch);
    return changed;
}

bool run_local(Optimizer *opt, Function *function, FunctionPass *pass) {
    bool changed = pass(opt, function);
    if (changed)
        ir_renumber(function);
    arena_reset(&opt->scratch);
    return changed;
}

bool is_left_plain(const Optimizer *opt, const Function *function) {
    return opt->options->level == OPTIMIZE_LEAST && !function->is_runtime;
}

bool clean(Optimizer *opt, Function *function) {
    bool changed = run_pass(opt, function, simplify);
    run_local(opt, function, remove_dead_code);
    return run_pass(opt, function, tidy_flow) || changed;
}

static bool promote_in_loops(Optimizer *opt, Function *function) {
    enum { MAX_DEPTH = 3 };
    int depth = 0;
    for (; depth < MAX_DEPTH && run_pass(opt, function, promote_cells); depth++)
        run_pass(opt, function, shape_loops);
    return depth > 0;
}

void improve(Optimizer *opt, Function *function) {
    enum { MAX_ROUNDS = 6, LOOP_ROUNDS = 2 };
    clean(opt, function);
    bool changed = !is_left_plain(opt, function);
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        run_pass(opt, function, shape_loops);
        changed = run_local(opt, function, forward_memory);
        if (round < LOOP_ROUNDS)
            changed |= promote_in_loops(opt, function);
        if (round == 0)
            find_block_frequencies(opt, function);
        if (round < LOOP_ROUNDS)
            changed |= run_local(opt, function, hoist_invariants);
        changed |= run_local(opt, function, merge_heads);
        if (changed)
            clean(opt, function);
        if (run_pass(opt, function, thread_jumps)) {
            clean(opt, function);
            changed = true;
        }
    }
    if (!is_left_plain(opt, function) && run_local(opt, function, remove_dead_stores)) {
        run_local(opt, function, remove_dead_code);
        run_pass(opt, function, tidy_flow);
    }
}

/* These shape the code for the 6502, in ways that would hide things from the passes before them. */
static void shape_for_machine(Optimizer *opt, Function *function) {
    run_pass(opt, function, merge_tails);
    run_pass(opt, function, order_tests);
    run_local(opt, function, turn_differences);
    run_pass(opt, function, shape_loops);
    run_local(opt, function, carry_loads);
    if (run_local(opt, function, use_pointers))
        run_local(opt, function, remove_dead_code);
    run_local(opt, function, keep_pages);
    run_pass(opt, function, count_down);
    clean(opt, function);
    if (run_pass(opt, function, gather_switches))
        clean(opt, function);
    if (run_pass(opt, function, expand_switches))
        clean(opt, function);
    run_pass(opt, function, shape_loops);
    find_block_frequencies(opt, function);
    if (run_pass(opt, function, double_loops)) {
        run_local(opt, function, remove_dead_code);
        run_pass(opt, function, tidy_flow);
        find_block_frequencies(opt, function);
    }
    if (run_local(opt, function, repeat_look_ups))
        run_local(opt, function, remove_dead_code);
    run_local(opt, function, sink_values);
    run_local(opt, function, chain_sums);
}

void finish(Optimizer *opt, Function *function) {
    if (function->in_nmi) {
        run_pass(opt, function, shape_loops);
        run_pass(opt, function, bound_loops);
    }
    if (is_left_plain(opt, function))
        run_pass(opt, function, expand_switches);
    else
        shape_for_machine(opt, function);
    run_pass(opt, function, tidy_flow_and_loops);
    run_local(opt, function, pair_carries);
}
