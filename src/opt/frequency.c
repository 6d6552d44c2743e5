/* How often each block runs in a frame. A loop that waits for a frame on each turn, or never ends, runs once a frame;
 * one that holds such loops runs once a scene; code outside all such loops is start-up. */
#include "opt/cost.h"
#include "opt/loops.h"

#define START_UP_FREQUENCY 0.0001F
#define SCENE_FREQUENCY 0.03F
#define LEAST_FREQUENCY 1e-9F
#define MOST_FREQUENCY 2000.0F
#define MOST_TURNS 200.0F

typedef struct {
    float turns;      /* for each entry */
    float frequency;  /* of a loop whose turns take frames; otherwise 0 */
    float exit_scale; /* brings a frame loop's exits back to the frequency of its entry */
} LoopRate;

static float edge_flow(const LoopRate *rates, const Block *from, const Block *to) {
    float flow = from->frequency;
    if (from->succs.count > 1)
        flow *= ir_edge_chance(from, from->succs.items[0] != to);
    for (const Loop *loop = from->loop; loop && !ir_loop_contains(loop, to); loop = loop->parent)
        flow *= rates[loop->header->id].exit_scale;
    return flow;
}

static void spread(LoopRate *rates, const BlockList *blocks, float start, bool in_frames) {
    blocks->items[0]->frequency = start;
    for (int i = 1; i < blocks->count; i++) {
        Block *block = blocks->items[i];
        float flow = 0;
        FOR_EACH (Block *, pred, block->preds)
            if (pred->id < block->id)
                flow += edge_flow(rates, pred, block);
        if (ir_is_header(block)) {
            LoopRate *rate = &rates[block->id];
            float natural = flow * rate->turns;
            flow = in_frames && rate->frequency > 0 ? rate->frequency : natural;
            rate->exit_scale = flow > 0 ? natural / flow : 1;
        }
        block->frequency = MAX(MIN(flow, MOST_FREQUENCY), LEAST_FREQUENCY);
    }
}

/* A scene is a loop that waits for frames and does more in them than count, or watch a button. */
static bool is_scene(const Loop *loop) {
    enum { LEAST_WORK = 16 };
    int work = 0;
    for (int i = 0; i < loop->blocks.count && work < LEAST_WORK; i++)
        for (const Value *value = loop->blocks.items[i]->first; value; value = value->next) {
            const Source *source = value->origin ? value->origin->span.source : NULL;
            work += value->op == OP_CALL && !value->callee->is_runtime ? LEAST_WORK : source && !source->is_runtime;
        }
    return work >= LEAST_WORK && loop_waits(loop);
}

/* The block is in `loop`, or in one inside it. */
static Lingering block_lingers(const Block *block, const Loop *loop) {
    if (block->loop != loop)
        return ir_is_header(block) && is_scene(block->loop) ? LINGERS_ALWAYS : LINGERS_NEVER;
    Lingering most = LINGERS_NEVER;
    for (const Value *value = block->first; value; value = value->next)
        if (value->op == OP_CALL)
            most = MAX(most, value->callee->lingers);
    return most;
}

/* Of a run of the blocks that ends at `last`. One that has an ordinary wait beside its scenes is taken for a frame. */
static Lingering lingers(const BlockList *blocks, const Loop *loop, const Block *last) {
    bool has_scene = false, has_wait = false;
    for (int i = 0; i < blocks->count && blocks->items[0]->function->waits; i++) {
        const Block *block = blocks->items[i];
        Lingering here = block_lingers(block, loop);
        if (here == LINGERS_ALWAYS && last && ir_dominates(block, last))
            return LINGERS_ALWAYS;
        has_scene |= here != LINGERS_NEVER;
        has_wait |= here == LINGERS_NEVER && block->loop == loop && block_waits(block);
    }
    return has_scene && !has_wait ? LINGERS_SOMETIMES : LINGERS_NEVER;
}

static void rate_loop(LoopRate *rates, const Loop *loop) {
    LoopCount count = was_counted(loop) ? (LoopCount){0} : count_loop(loop);
    if (count.trips) {
        int stays = MAX(1, MIN(99, 100 - (100 + count.trips / 2) / count.trips));
        count.test->last->number = ir_loop_contains(loop, count.test->succs.items[0]) ? stays : 100 - stays;
    }
    spread(rates, &loop->blocks, 1, false);
    float again = 0;
    FOR_EACH (Block *, pred, loop->header->preds)
        if (pred->id >= loop->header->id)
            again += edge_flow(rates, pred, loop->header);
    bool has_exit = false;
    FOR_EACH (Block *, block, loop->blocks)
        FOR_EACH (Block *, succ, block->succs)
            has_exit |= !ir_loop_contains(loop, succ) && succ->last->op != OP_HALT;
    float turns = 1 / MAX(1 - again, 1 / MOST_TURNS);
    bool takes_frames = !has_exit || loop_waits(loop);
    float frequency = !takes_frames ? 0 : lingers(&loop->blocks, loop, loop_latch(loop)) ? SCENE_FREQUENCY : 1;
    rates[loop->header->id] = (LoopRate){turns, frequency, 1};
}

void find_block_frequencies(Optimizer *opt, Function *function) {
    LoopRate *rates = NEW_ARRAY(&opt->scratch, LoopRate, function->blocks.count);
    for (int i = function->loops.count - 1; i >= 0; i--)
        rate_loop(rates, function->loops.items[i]);
    spread(rates, &function->blocks, MAX(function->frequency, LEAST_FREQUENCY), !function->is_cold);
}

static bool holds_rare_call(const Block *block) {
    for (const Value *value = block->first; value; value = value->next)
        if (value->op == OP_CALL && value->callee->is_rare)
            return true;
    return false;
}

/* The last block that every return passes, or NULL. */
static Block *before_returns(const Function *function) {
    Block *last = NULL;
    FOR_EACH (Block *, block, function->blocks)
        if (block->last->op == OP_RETURN)
            last = last ? ir_common_dominator(last, block) : block;
    return last;
}

static bool always(const Function *function, bool (*holds)(const Block *block)) {
    for (const Block *block = before_returns(function); block; block = block->dominator)
        if (holds(block))
            return true;
    return false;
}

static bool is_chosen(const Block *block) {
    FOR_EACH (Block *, pred, block->preds)
        if (pred->last->op != OP_BRANCH || pred->id >= block->id || pred->loop != block->loop)
            return false;
    return block->preds.count > 0;
}

/* Marks the nearest choice that leads to the block, in the same loop, as rarely taken. */
static void make_rare(const Block *block) {
    const Loop *loop = block->loop;
    while (block && !is_chosen(block))
        block = loop && block == loop->header ? NULL : block->dominator;
    for (int i = 0; block && block->loop == loop && i < block->preds.count; i++) {
        const Block *pred = block->preds.items[i];
        if (pred->last->number == CHANCE_UNKNOWN)
            pred->last->number = pred->succs.items[0] == block ? CHANCE_RARE : CHANCE_USUAL;
    }
}

void find_rare_paths(Module *module) {
    FOR_EACH (Function *, function, module->functions) {
        function->is_rare |= always(function, holds_rare_call);
        FOR_EACH (Block *, block, function->blocks)
            if (holds_rare_call(block))
                make_rare(block);
    }
}

static void charge(Function *callee, float frequency) {
    callee->frequency = MIN(callee->frequency + frequency, callee->is_cold ? COLD_FREQUENCY / 2 : MOST_FREQUENCY);
}

void find_frequencies(Optimizer *opt) {
    Module *module = opt->module;
    FOR_EACH (Function *, function, module->functions) {
        function->frequency = function == module->nmi ? 1 : function == module->reset ? START_UP_FREQUENCY : 0;
        function->usually_waits = function->waits && always(function, block_waits);
        function->lingers = lingers(&function->blocks, NULL, before_returns(function));
    }
    for (int i = module->functions.count - 1; i >= 0; i--) {
        Function *function = module->functions.items[i];
        find_block_frequencies(opt, function);
        FOR_EACH (Block *, block, function->blocks)
            for (const Value *value = block->first; value; value = value->next) {
                if (value->op == OP_CALL)
                    charge(value->callee, block->frequency);
                else if (value->op == OP_ASM)
                    FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
                        if (symbol.function)
                            charge(symbol.function, block->frequency);
            }
    }
}
