/* Gives each loop one entry, a block that leads nowhere else, and one latch. */
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/passes.h"

static void funnel(Optimizer *opt, const Loop *loop, bool inside) {
    Block *header = loop->header, *mouth = ir_new_block(header->function);
    mouth->loop = inside ? header->loop : loop->parent;
    mouth->frequency = header->frequency;
    ValueList merged = {0};
    FOR_EACH_PHI (phi, header) {
        Value *part = new_phi(mouth);
        PUSH(&opt->scratch, merged, part);
    }
    for (int i = header->preds.count - 1; i >= 0; i--) {
        Block *pred = header->preds.items[i];
        if (ir_loop_contains(loop, pred) != inside)
            continue;
        ir_add_edge(pred, mouth);
        int at = 0;
        FOR_EACH_PHI (phi, header)
            merged.items[at++]->args[mouth->preds.count - 1] = phi->args[i];
        pred->succs.count--;
        pred->succs.items[ir_succ_index(pred, header)] = mouth;
        ir_remove_pred(header, i);
    }
    Builder builder = {header->function, mouth, NULL, header->last->origin};
    build_jump(&builder, header);
    int at = 0;
    FOR_EACH_PHI (phi, header) {
        Value *part = merged.items[at++];
        phi->args[phi->arg_count - 1] = part;
        if (mouth->preds.count == 1)
            ir_replace(part, part->args[0]);
    }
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
