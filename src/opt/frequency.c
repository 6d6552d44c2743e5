/* How often each block runs in a frame. A loop that waits for a frame on each turn, or never ends, runs once a frame;
 * code outside all such loops is start-up. */
#include "opt/cost.h"
#include "opt/loops.h"

#define START_UP_FREQUENCY 0.0001F
#define LEAST_FREQUENCY 1e-9F
#define MOST_FREQUENCY 2000.0F
#define MOST_TURNS 200.0F

typedef struct {
    float turns; /* for each entry */
    bool is_frame_loop;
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
        if (block->loop && block->loop->header == block) {
            LoopRate *rate = &rates[block->id];
            float natural = flow * rate->turns;
            flow = in_frames && rate->is_frame_loop ? 1 : natural;
            rate->exit_scale = flow > 0 ? natural / flow : 1;
        }
        block->frequency = MAX(MIN(flow, MOST_FREQUENCY), LEAST_FREQUENCY);
    }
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
    rates[loop->header->id] = (LoopRate){turns, !has_exit || loop_waits(loop), 1};
}

void find_block_frequencies(Optimizer *opt, Function *function) {
    LoopRate *rates = NEW_ARRAY(&opt->scratch, LoopRate, function->blocks.count);
    for (int i = function->loops.count - 1; i >= 0; i--)
        rate_loop(rates, function->loops.items[i]);
    spread(rates, &function->blocks, MAX(function->frequency, LEAST_FREQUENCY), !function->is_cold);
}

/* Some block that every return passes waits. */
static bool usually_waits(const Function *function) {
    Block *last = NULL;
    FOR_EACH (Block *, block, function->blocks)
        if (block->last->op == OP_RETURN)
            last = last ? ir_common_dominator(last, block) : block;
    for (; last; last = last->dominator)
        if (block_waits(last))
            return true;
    return false;
}

static void charge(Function *callee, float frequency) {
    callee->frequency = MIN(callee->frequency + frequency, callee->is_cold ? COLD_FREQUENCY / 2 : MOST_FREQUENCY);
}

void find_frequencies(Optimizer *opt) {
    Module *module = opt->module;
    FOR_EACH (Function *, function, module->functions) {
        function->frequency = function == module->nmi ? 1 : function == module->reset ? START_UP_FREQUENCY : 0;
        function->usually_waits = function->waits && usually_waits(function);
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
