/* Small questions about steps and variables, and the live ranges of SSA values. */
#include "m6502/plan.h"

#include <string.h>

int add_variable(Plan *plan, VariableKind kind) {
    PUSH(plan->arena, plan->variables,
         (Variable){.kind = kind,
                    .in_zero_page = kind == VARIABLE_TEMPORARY,
                    .range = {0, 255, 255},
                    .index = NONE,
                    .page = NONE,
                    .bit = NONE});
    return plan->variables.count - 1;
}

int new_address_byte(Plan *plan, const Object *object, int offset, AsmPart part) {
    int number = add_variable(plan, VARIABLE_CONSTANT);
    Variable *constant = variable_at(plan, number);
    constant->symbol = object_symbol(plan->machine, object);
    constant->offset = offset;
    constant->part = part;
    return number;
}

int add_pointer_home(Plan *plan, int page) {
    int low = add_variable(plan, VARIABLE_PLACE);
    variable_at(plan, page)->symbol = variable_at(plan, low)->symbol = new_temporary(plan->graph, 2);
    variable_at(plan, page)->offset = 1;
    variable_at(plan, low)->in_zero_page = true;
    return low;
}

Step new_step(StepKind kind, int result, int a, int b, const Value *value) {
    return (Step){.kind = kind,
                  .carry_in = CARRY_UNKNOWN,
                  .carry_out = CARRY_UNKNOWN,
                  .result = result,
                  .operands = {a, b, NONE},
                  .value = value};
}

void insert_step(Plan *plan, StepBlock *block, int at, Step step) {
    PUSH(plan->arena, block->steps, step);
    Step *steps = block->steps.items;
    memmove(&steps[at + 1], &steps[at], sizeof(Step) * (size_t)(block->steps.count - 1 - at));
    steps[at] = step;
}

static int add_address_uses(const Plan *plan, int number, int *uses, int count) {
    for (const Variable *place = variable_at(plan, number); place->index != NONE;
         place = variable_at(plan, place->index)) {
        uses[count++] = place->index;
        if (place->page != NONE)
            uses[count++] = place->page;
    }
    return count;
}

int step_uses(const Plan *plan, const Step *step, int uses[MAX_STEP_USES]) {
    int count = 0;
    for (int i = 0; i < REG_COUNT; i++)
        if (step->operands[i] != NONE) {
            uses[count++] = step->operands[i];
            count = add_address_uses(plan, step->operands[i], uses, count);
        }
    return step->kind == STEP_STORE ? add_address_uses(plan, step->result, uses, count) : count;
}

bool same_address(const Variable *a, const Variable *b) {
    return a->symbol == b->symbol && a->offset == b->offset && a->index == b->index && a->page == b->page;
}

bool may_overlap(const Variable *a, const Variable *b) {
    if (a->symbol != b->symbol)
        return false;
    if (a->page != NONE || b->page != NONE)
        return true;
    if (a->index == b->index)
        return a->offset == b->offset;
    return a->offset + a->first_index <= b->offset + b->last_index &&
           b->offset + b->first_index <= a->offset + a->last_index;
}

bool step_needs_cell(const Plan *plan, const Step *step, const Variable *cell) {
    if (step->meets_cells)
        return may_overlap(variable_at(plan, step->kind == STEP_STORE ? step->result : step->operands[0]), cell);
    if (step->kind == STEP_RETURN || step->kind == STEP_HALT)
        return cell->symbol->function != plan->function;
    /* Assembly may return from the function by itself. */
    const Object *object = cell->symbol->object;
    return step->kind == STEP_ASM || ir_may_read(step->value, object) || ir_may_write(step->value, object);
}

bool step_changes_cell(const Plan *plan, const Step *step, const Variable *cell) {
    if (step->meets_cells)
        return step->kind == STEP_STORE && step_needs_cell(plan, step, cell);
    return ir_may_write(step->value, cell->symbol->object);
}

float edge_frequency(const StepBlock *from, int succ_index) {
    if (!is_test(LAST(from->steps).kind))
        return from->frequency / (float)from->succs.count;
    return from->frequency * (succ_index ? 1 - from->chance : from->chance);
}

Segment *segment_after(const Segments *segments, int position) {
    int low = 0, high = segments->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (segments->items[middle].to > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low < segments->count ? &segments->items[low] : NULL;
}

typedef struct Use {
    StepBlock *block;
    int until;
    struct Use *next;
} Use;

typedef struct {
    StepBlock *block;
    int position;
    Use *uses;
} Life;

static void note_use(Plan *plan, Life *life, StepBlock *block, int until) {
    if (life->uses && life->uses->block == block) {
        life->uses->until = MAX(life->uses->until, until);
        return;
    }
    Use *use = NEW(plan->arena, Use);
    *use = (Use){block, until, life->uses};
    life->uses = use;
}

static void note_block(Plan *plan, Life *lives, StepBlock *block) {
    FOR_EACH_PHI (phi, block->source) {
        lives[phi->id].block = block;
        lives[phi->id].position = block->start;
        FOR_EACH (StepBlock *, pred, block->preds)
            note_use(plan, &lives[phi->args[pred_at]->id], pred, pred->end);
    }
    for (int i = 0; i < block->steps.count; i++) {
        const Step *step = &block->steps.items[i];
        int uses[MAX_STEP_USES], count = step_uses(plan, step, uses), position = step_position(block, i);
        for (int use = 0; use < count; use++)
            if (variable_at(plan, uses[use])->kind == VARIABLE_TEMPORARY)
                note_use(plan, &lives[uses[use]], block, position + 1);
        if (step->result != NONE) {
            lives[step->result].block = block;
            lives[step->result].position = position + 1;
        }
    }
}

/* Walks up from each use to the definition. `until` is zero for every block, before and after. */
static void trace_life(Plan *plan, int number, const Life *life, int *until, IntList *touched) {
    int first = life->block->id, last = first;
    until[first] = life->position + 1;
    touched->count = 0;
    for (const Use *use = life->uses; use; use = use->next) {
        if (!until[use->block->id])
            PUSH(plan->arena, *touched, use->block->id);
        until[use->block->id] = MAX(until[use->block->id], use->until);
    }
    FOR_EACH (int, id, *touched) {
        last = MAX(last, id);
        FOR_EACH (StepBlock *, pred, plan->blocks.items[id]->preds) {
            if (!until[pred->id])
                PUSH(plan->arena, *touched, pred->id);
            until[pred->id] = pred->end;
        }
    }
    for (int id = first; id <= last; id++)
        if (until[id]) {
            int from = id == first ? life->position : plan->blocks.items[id]->start;
            add_segment(plan->arena, &variable_at(plan, number)->segments, (Segment){from, until[id], number});
            until[id] = 0;
        }
}

void find_segments(Plan *plan) {
    int position = 0;
    FOR_EACH (StepBlock *, block, plan->blocks) {
        block->start = position;
        block->end = position = step_position(block, block->steps.count);
    }
    Life *lives = NEW_ARRAY(plan->arena, Life, plan->variables.count);
    for (int i = 0; i < plan->function->param_count; i++)
        if (plan->parameters[i] != NONE)
            lives[plan->parameters[i]].block = plan->blocks.items[0];
    FOR_EACH (StepBlock *, block, plan->blocks)
        note_block(plan, lives, block);
    int *until = NEW_ARRAY(plan->arena, int, plan->blocks.count);
    IntList touched = {0};
    for (int number = CONSTANT_COUNT; number < plan->variables.count; number++)
        if (lives[number].block && variable_at(plan, number)->kind == VARIABLE_TEMPORARY)
            trace_life(plan, number, &lives[number], until, &touched);
}
