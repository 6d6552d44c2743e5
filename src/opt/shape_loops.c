/* Gives each loop one entry, a block that leads nowhere else, and one latch. */
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/passes.h"

static void funnel(Optimizer *opt, const Loop *loop, bool inside) {
    BlockList preds = {0};
    FOR_EACH (Block *, pred, loop->header->preds)
        if (ir_loop_contains(loop, pred) == inside)
            PUSH(&opt->scratch, preds, pred);
    gather_preds(loop->header, &preds)->loop = inside ? loop->header->loop : loop->parent;
}

bool shape_loops(Optimizer *opt, Function *function) {
    int count = function->blocks.count;
    FOR_EACH (Loop *, loop, function->loops) {
        if (!loop_entry(loop) || loop_entry(loop)->succs.count > 1)
            funnel(opt, loop, false);
        if (!loop_latch(loop))
            funnel(opt, loop, true);
    }
    return function->blocks.count > count;
}
