/* Spends ROM on inlining and unrolling wherever a byte saves at least `rate` cycles a frame. Callees go first, so a
 * routine is improved once before it is copied. */
#include "opt/cost.h"
#include "opt/inline.h"

enum { MAX_ROUNDS = 5, MAX_FUNCTION_BYTES = 12000 };

typedef struct {
    Optimizer *opt;
    float rate;
    int *references; /* by function */
    int *sizes;
} Grower;

static Cost estimate_call(const Grower *g, const Value *call) {
    const Function *callee = call->callee;
    bool has_constant = false;
    for (int i = 0; i < call->arg_count; i++)
        has_constant |= ir_is_const(call->args[i]);
    if (!has_constant)
        return (Cost){g->sizes[callee->id], 0};
    Range *known = NEW_ARRAY(&g->opt->scratch, Range, callee->value_count);
    FOR_EACH_VALUE (param, callee->blocks.items[0])
        if (param->op == OP_PARAM)
            known[param->id] = ir_resolve(call->args[param->number])->range;
    return estimate_copy(g->opt, &callee->blocks, known);
}

static bool wants_inline(const Grower *g, const Value *call, int *caller_bytes) {
    const Function *callee = call->callee;
    if (callee->inlining == INLINE_NEVER || is_left_plain(g->opt, callee))
        return false;
    float frequency = call->block->frequency;
    Cost call_cost = value_cost(call), copy = estimate_call(g, call);
    int growth = copy.bytes - 1 - call_cost.bytes;
    if (growth > 0 && *caller_bytes + growth > MAX_FUNCTION_BYTES)
        return false;
    float saved = frequency * (call_cost.cycles + copy.cycles);
    if (callee->inlining == INLINE_ALWAYS && frequency >= COLD_FREQUENCY)
        saved = MAX(saved, (float)growth);
    /* The callee itself goes once all of its calls have. */
    bool is_rare = frequency < 0.15F * call->block->function->frequency && growth > 24;
    int share = is_rare ? 0 : g->sizes[callee->id] / MAX(g->references[callee->id], 1);
    if (g->references[callee->id] > 2 && g->opt->options->level != OPTIMIZE_SPEED)
        share /= 2;
    if (g->references[callee->id] == 1 && growth > 200)
        share = 0;
    if (!buy(g->opt, saved, growth - share, g->rate))
        return false;
    *caller_bytes += growth;
    return true;
}

static bool inline_calls(const Grower *g, Function *function) {
    ValueList chosen = {0};
    int bytes = g->sizes[function->id];
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next)
            if (value->op == OP_CALL && wants_inline(g, value, &bytes))
                PUSH(&g->opt->scratch, chosen, value);
    while (chosen.count) {
        Value *call = POP(chosen);
        const Function *callee = call->callee;
        inline_call(g->opt, call);
        if (--g->references[callee->id])
            FOR_EACH (Block *, block, callee->blocks)
                for (const Value *value = block->first; value; value = value->next)
                    if (value->op == OP_CALL)
                        g->references[value->callee->id]++;
    }
    return chosen.capacity > 0;
}

static void grow_function(const Grower *g, Function *function) {
    Optimizer *opt = g->opt;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        run_pass(opt, function, shape_loops);
        find_block_frequencies(opt, function);
        g->sizes[function->id] = blocks_size(&function->blocks);
        if (!inline_calls(g, function) && !unroll_loops(opt, function, g->rate))
            return;
        ir_analyze(function, &opt->scratch);
        improve(opt, function);
    }
    g->sizes[function->id] = blocks_size(&function->blocks);
}

void grow(Optimizer *opt, float rate) {
    Arena arena = {0};
    Grower g = {opt, rate, count_references(opt->module, &arena), NEW_ARRAY(&arena, int, opt->module->functions.count)};
    FOR_EACH (Function *, function, opt->module->functions)
        if (!is_left_plain(opt, function) && g.references[function->id] > 0)
            grow_function(&g, function);
    arena_free(&arena);
}
