/* The order of the passes. */
#include "opt/cost.h"
#include "opt/passes.h"

bool run_pass(Optimizer *opt, Function *function, FunctionPass *pass) {
    bool changed = pass(opt, function);
    if (changed)
        ir_analyze(function, &opt->scratch);
    arena_reset(&opt->scratch);
    return changed;
}

/* For a pass that leaves every edge as it was. */
static bool run_local(Optimizer *opt, Function *function, FunctionPass *pass) {
    bool changed = pass(opt, function);
    if (changed)
        ir_renumber(function);
    arena_reset(&opt->scratch);
    return changed;
}

bool is_left_plain(const Optimizer *opt, const Function *function) {
    return opt->options->level == OPTIMIZE_LEAST && !function->is_runtime;
}

bool buy(Optimizer *opt, float cycles_saved, int bytes, float rate) {
    if (bytes > 0 && (bytes > opt->budget || cycles_saved < rate * (float)bytes))
        return false;
    opt->budget -= MAX(bytes, 0);
    opt->spent += MAX(bytes, 0);
    return true;
}

static bool clean(Optimizer *opt, Function *function) {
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

/* Stages work on the whole program. Each marks the functions that it changed, which are then improved. */

static void survey(Optimizer *opt) {
    ir_order_functions(opt->module, &opt->scratch);
    ir_find_effects(opt->module);
    find_frequencies(opt);
    arena_reset(&opt->scratch);
}

static void first_look(Optimizer *opt, bool *changed) {
    (void)changed;
    FOR_EACH (Function *, function, opt->module->functions)
        clean(opt, function);
    find_rare_paths(opt->module);
}

static void look_up_functions(Optimizer *opt, bool *changed) {
    FOR_EACH (Function *, function, opt->module->functions)
        changed[function->id] = run_pass(opt, function, memoize);
}

static void join_routines(Optimizer *opt, bool *changed) {
    inline_single_calls(opt, changed, false);
    FOR_EACH (Function *, function, opt->module->functions)
        changed[function->id] = true;
}

static void join_the_rest(Optimizer *opt, bool *changed) { inline_single_calls(opt, changed, true); }

static void share_facts(Optimizer *opt, bool *changed) {
    find_contents(opt);
    apply_contents(opt, changed);
    narrow_signatures(opt, changed);
}

static void set_budget(Optimizer *opt, bool *changed) {
    (void)changed;
    int room = opt->options->rom_size - module_size(opt->module, &opt->scratch);
    int total = MAX(0, MIN(opt->budget, room));
    opt->reserve = total / 4;
    opt->budget = total - opt->reserve;
}

static void grow_hottest(Optimizer *opt, bool *changed) {
    (void)changed;
    grow(opt, 0.5F);
}

static void grow_hot(Optimizer *opt, bool *changed) {
    (void)changed;
    grow(opt, HOT_RATE);
}

static void grow_warm(Optimizer *opt, bool *changed) {
    (void)changed;
    grow(opt, LOWEST_RATE);
}

static void make_tables(Optimizer *opt, bool *changed) {
    opt->budget += opt->reserve;
    if (opt->budget <= 0)
        return;
    tabulate(opt);
    FOR_EACH (Function *, function, opt->module->functions)
        changed[function->id] = run_local(opt, function, remove_dead_code);
}

/* These shape the code for the 6502, in ways that would hide things from the passes before them. */
static void finish_function(Optimizer *opt, Function *function) {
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

static void finish(Optimizer *opt, bool *changed) {
    (void)changed;
    FOR_EACH (Function *, function, opt->module->functions) {
        if (function->in_nmi) {
            run_pass(opt, function, shape_loops);
            run_pass(opt, function, bound_loops);
        }
        if (is_left_plain(opt, function))
            run_pass(opt, function, expand_switches);
        else
            finish_function(opt, function);
        run_pass(opt, function, tidy_flow_and_loops);
        run_local(opt, function, pair_carries);
    }
}

typedef struct {
    const char *name;
    void (*run)(Optimizer *opt, bool *changed);
    bool needs_budget;
    bool only_narrows; /* what it changes matters only if simplification then finds something */
} Stage;

static const Stage stages[] = {
    {"clean", first_look, false, false},   {"facts", share_facts, false, true},
    {"budget", set_budget, true, false},   {"memoize", look_up_functions, true, false},
    {"join", join_routines, false, false}, {"facts", share_facts, false, true},
    {"grow", grow_hottest, false, false},  {"facts", share_facts, false, true},
    {"grow", grow_hot, true, false},       {"facts", share_facts, false, true},
    {"tables", make_tables, false, true},  {"arithmetic", expand_arithmetic, false, false},
    {"grow", grow_warm, true, false},      {"join", join_the_rest, false, false},
    {"facts", share_facts, false, true},   {"finish", finish, false, false},
};

static void run_stage(Optimizer *opt, const Stage *stage) {
    Module *module = opt->module;
    FunctionList before = module->functions;
    before.items = arena_copy(module->arena, before.items, before.count * sizeof(Function *));
    bool *changed = NEW_ARRAY(module->arena, bool, before.count);
    stage->run(opt, changed);
    ir_order_functions(module, &opt->scratch);
    ir_find_effects(module);
    FOR_EACH (Function *, function, before) {
        bool is_in_use = function->id < module->functions.count && module->functions.items[function->id] == function;
        if (changed[function_at] && is_in_use) {
            ir_analyze(function, &opt->scratch);
            if (!stage->only_narrows || clean(opt, function))
                improve(opt, function);
        }
    }
    survey(opt);
}

int optimize(Module *module, const OptimizeOptions *options) {
    Optimizer opt = {.module = module, .options = options};
    opt.budget = options->level == OPTIMIZE_SPEED ? options->rom_budget : 0;
    FOR_EACH (Function *, function, module->functions)
        ir_analyze(function, &opt.scratch);
    survey(&opt);
    for (const Stage *stage = stages; stage < stages + COUNT_OF(stages); stage++) {
        if (stage->needs_budget && opt.budget <= 0)
            continue;
        run_stage(&opt, stage);
        if (options->after_pass)
            options->after_pass(options->context, module, stage->name);
    }
    arena_free(&opt.scratch);
    return opt.spent;
}
