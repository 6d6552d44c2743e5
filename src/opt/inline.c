#include "opt/inline.h"

#include "base/table.h"
#include "opt/copy.h"
#include "opt/cost.h"
#include "opt/edit.h"

/* Past this depth an origin names only the outermost call, which keeps long chains of calls linear. */
enum { MAX_ORIGIN_DEPTH = 12 };

typedef struct {
    Arena *arena, *scratch;
    const Origin *call;
    Table moved;
} Origins;

static const Origin *origin_in_call(Origins *origins, const Origin *origin, int depth) {
    if (!origin || depth == MAX_ORIGIN_DEPTH)
        return origins->call;
    Origin *moved = table_get(&origins->moved, &origin, sizeof origin);
    if (!moved) {
        moved = NEW(origins->arena, Origin);
        *moved = (Origin){origin->span, origin->routine, origin_in_call(origins, origin->inlined_at, depth + 1)};
        table_put(origins->scratch, &origins->moved, arena_copy(origins->scratch, &origin, sizeof origin),
                  sizeof origin, moved);
    }
    return moved;
}

void inline_call(Optimizer *opt, Value *call) {
    Function *caller = call->block->function, *callee = call->callee;
    Block *head = call->block, *tail = ir_split_block(call->next);
    Copier copier = copier_new(&opt->scratch, callee, caller);
    copy_blocks(&copier, &callee->blocks, NULL);
    Value *result = new_phi(tail);
    result->range = call->range;
    Origins origins = {opt->module->arena, &opt->scratch, call->origin, {0}};
    const Origin *last_seen = NULL, *last_moved = call->origin;
    float scale = head->frequency / MAX(callee->blocks.items[0]->frequency, 1e-9F);
    FOR_EACH (Block *, original, callee->blocks) {
        Block *block = copier.blocks[original->id];
        block->frequency *= scale;
        FOR_EACH_VALUE (value, block) {
            if (value->origin != last_seen)
                last_moved = origin_in_call(&origins, last_seen = value->origin, 0);
            value->origin = last_moved;
            if (value->op == OP_PARAM)
                ir_replace(value, call->args[value->number]);
        }
        if (block->last->op == OP_RETURN) {
            ir_add_edge(block, tail);
            result->args[result->arg_count - 1] = callee->has_result ? block->last->args[0] : ir_const(opt->module, 0);
            block->last->op = OP_JUMP;
            block->last->arg_count = 0;
        }
    }
    Builder builder = {caller, head, NULL, call->origin};
    ir_replace(call, result);
    if (!callee->has_result)
        ir_remove(result);
    build_jump(&builder, copier.blocks[0]);
}

int *count_references(const Module *module, Arena *arena) {
    int *references = NEW_ARRAY(arena, int, module->functions.count);
    FOR_EACH (Function *, function, module->functions) {
        references[function->id] += function->is_pinned || function == module->reset || function == module->nmi;
        FOR_EACH (Block *, block, function->blocks)
            for (const Value *value = block->first; value; value = value->next)
                if (value->op == OP_CALL || (ir_is_hard(value->op) && value->callee))
                    references[value->callee->id]++;
    }
    return references;
}

/* Functions with one call are inlined from the top down, so that each is copied once. */

/* Several passes take more than linear time in a function's size, and all run again when any part of it changes. */
enum { MAX_JOINED_BYTES = 1500, MAX_BYTES_WITH_SMALL = 8000, SMALL_BYTES = 24, MAX_FRAME_BODY_BYTES = 400 };

static bool belongs_inline(const Optimizer *opt, const Value *call, int callee_bytes, bool also_rare) {
    const Function *caller = call->block->function, *callee = call->callee;
    if (callee->inlining == INLINE_NEVER && !also_rare)
        return false;
    if (opt->options->level != OPTIMIZE_SPEED || also_rare || callee_bytes <= SMALL_BYTES)
        return true;
    if (caller->frequency < COLD_FREQUENCY)
        return call->block->frequency < COLD_FREQUENCY || callee_bytes < MAX_FRAME_BODY_BYTES;
    /* A rare path stays out of the way while its caller may still be copied. */
    return !callee->is_cold && call->block->frequency > 0.15F * caller->frequency;
}

static void find_calls(ValueList *calls, const Function *function, int first_block, Arena *arena) {
    for (int i = first_block; i < function->blocks.count; i++)
        FOR_EACH_VALUE_BACKWARD (value, function->blocks.items[i])
            if (value->op == OP_CALL)
                PUSH(arena, *calls, value);
}

void inline_single_calls(Optimizer *opt, bool also_rare) {
    int *references = count_references(opt->module, &opt->scratch);
    for (int i = opt->module->functions.count - 1; i >= 0; i--) {
        Function *function = opt->module->functions.items[i];
        if (!references[i] || is_left_plain(opt, function))
            continue;
        ValueList calls = {0};
        find_calls(&calls, function, 0, &opt->scratch);
        int bytes = blocks_size(&function->blocks), block_count = function->blocks.count;
        FOR_EACH (Value *, call, calls) {
            Function *callee = call->callee;
            if (references[callee->id] != 1 || is_left_plain(opt, callee))
                continue;
            int callee_bytes = blocks_size(&callee->blocks), first_copy = function->blocks.count + 1;
            int most = callee_bytes < MAX_FRAME_BODY_BYTES / 2 ? MAX_BYTES_WITH_SMALL : MAX_JOINED_BYTES;
            if (bytes + callee_bytes > most || !belongs_inline(opt, call, callee_bytes, also_rare))
                continue;
            inline_call(opt, call);
            find_calls(&calls, function, first_copy, &opt->scratch);
            references[callee->id] = 0;
            bytes += callee_bytes;
        }
        if (function->blocks.count > block_count) {
            ir_analyze(function, &opt->scratch);
            opt->changed[i] = true;
        }
    }
}
