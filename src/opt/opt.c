/* The order of the whole-program stages, and the ROM budget that they share. */
#include "opt/cost.h"
#include "opt/passes.h"

bool buy(Optimizer *opt, float cycles_saved, int bytes, float rate) {
    if (bytes > 0 && (bytes > opt->budget || cycles_saved < rate * (float)bytes))
        return false;
    opt->budget -= MAX(bytes, 0);
    opt->spent += MAX(bytes, 0);
    return true;
}

/* Stages work on the whole program. Each marks the functions that it changed, which are then improved. */

static void survey(Optimizer *opt) {
    ir_order_functions(opt->module, &opt->scratch);
    ir_find_effects(opt->module);
    find_frequencies(opt);
    arena_reset(&opt->scratch);
}

static void first_look(Optimizer *opt) {
    FOR_EACH (Function *, function, opt->module->functions)
        clean(opt, function);
    find_rare_paths(opt->module);
}

static void look_up_functions(Optimizer *opt) {
    FOR_EACH (Function *, function, opt->module->functions)
        opt->changed[function->id] = run_pass(opt, function, memoize);
}

static void join_routines(Optimizer *opt) {
    inline_single_calls(opt, false);
    FOR_EACH (Function *, function, opt->module->functions)
        opt->changed[function->id] = true;
}

static void join_the_rest(Optimizer *opt) { inline_single_calls(opt, true); }

static void share_facts(Optimizer *opt) {
    find_contents(opt);
    apply_contents(opt);
    narrow_signatures(opt);
}

static void set_budget(Optimizer *opt) {
    int room = opt->options->rom_size - module_size(opt->module, &opt->scratch);
    int total = MAX(0, MIN(opt->budget, room));
    opt->reserve = total / 4;
    opt->budget = total - opt->reserve;
}

static void grow_hottest(Optimizer *opt) { grow(opt, 0.5F); }

static void grow_hot(Optimizer *opt) { grow(opt, HOT_RATE); }

static void grow_warm(Optimizer *opt) { grow(opt, LOWEST_RATE); }

static void make_tables(Optimizer *opt) {
    opt->budget += opt->reserve;
    if (opt->budget <= 0)
        return;
    tabulate(opt);
    FOR_EACH (Function *, function, opt->module->functions)
        opt->changed[function->id] = run_local(opt, function, remove_dead_code);
}

static void finish_all(Optimizer *opt) {
    FOR_EACH (Function *, function, opt->module->functions)
        finish(opt, function);
}

typedef enum {
    STAGE_REWRITES,
    STAGE_SPENDS,  /* skipped when no budget is left */
    STAGE_NARROWS, /* what it changes matters only if simplification then finds something */
} StageKind;

typedef struct {
    const char *name;
    void (*run)(Optimizer *opt);
    StageKind kind;
} Stage;

// clang-format off
static const Stage stages[] = {
    {"clean",      first_look,        STAGE_REWRITES},
    {"facts",      share_facts,       STAGE_NARROWS},
    {"budget",     set_budget,        STAGE_SPENDS},
    {"memoize",    look_up_functions, STAGE_SPENDS},
    {"join",       join_routines,     STAGE_REWRITES},
    {"facts",      share_facts,       STAGE_NARROWS},
    {"grow",       grow_hottest,      STAGE_REWRITES},
    {"facts",      share_facts,       STAGE_NARROWS},
    {"grow",       grow_hot,          STAGE_SPENDS},
    {"facts",      share_facts,       STAGE_NARROWS},
    {"tables",     make_tables,       STAGE_NARROWS},
    {"arithmetic", expand_arithmetic, STAGE_REWRITES},
    {"grow",       grow_warm,         STAGE_SPENDS},
    {"join",       join_the_rest,     STAGE_REWRITES},
    {"facts",      share_facts,       STAGE_NARROWS},
    {"finish",     finish_all,        STAGE_REWRITES},
};
// clang-format on

static void run_stage(Optimizer *opt, const Stage *stage) {
    Module *module = opt->module;
    FunctionList before = module->functions;
    before.items = arena_copy(module->arena, before.items, before.count * sizeof(Function *));
    opt->changed = NEW_ARRAY(module->arena, bool, before.count);
    stage->run(opt);
    ir_order_functions(module, &opt->scratch);
    ir_find_effects(module);
    FOR_EACH (Function *, function, before) {
        bool is_in_use = function->id < module->functions.count && module->functions.items[function->id] == function;
        if (opt->changed[function_at] && is_in_use) {
            ir_analyze(function, &opt->scratch);
            if (stage->kind != STAGE_NARROWS || clean(opt, function))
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
        if (stage->kind == STAGE_SPENDS && opt.budget <= 0)
            continue;
        run_stage(&opt, stage);
        if (options->after_pass)
            options->after_pass(options->context, module, stage->name);
    }
    arena_free(&opt.scratch);
    return opt.spent;
}
