/* Leaves a value in the array element or table that it was loaded from or has just been stored to, when that stays
 * unchanged and within reach for as long as the value is wanted. Such a value needs no home, and is read as an
 * operand. Selection relies on one limit: an index may be an element, but that element's index may not. */
#include "m6502/plan.h"

enum { MAX_STEPS_CHECKED = 400 };

typedef struct {
    int count;
    float frequency;
    bool needs_home;      /* a phi or a cell takes it, or it is a page */
    bool goes_to_callee;  /* in a register */
    int place, stored_at; /* after that position, uses read that place */
} Uses;

typedef struct {
    Plan *plan;
    Uses *uses;
    const Step **step_at; /* by position that a step reads at */
} Placer;

static void count_uses(Placer *p) {
    Plan *plan = p->plan;
    FOR_EACH (StepBlock *, block, plan->blocks) {
        FOR_EACH_PHI (phi, block->source)
            for (int i = 0; i < phi->arg_count; i++)
                p->uses[phi->args[i]->id].needs_home = true;
        for (int i = 0; i < block->steps.count; i++) {
            const Step *step = p->step_at[step_position(block, i)] = &block->steps.items[i];
            int used[MAX_STEP_USES];
            for (int at = step_uses(plan, step, used) - 1; at >= 0; at--) {
                Uses *uses = &p->uses[used[at]];
                uses->count++;
                uses->frequency += block->frequency;
                uses->goes_to_callee |= step->kind == STEP_CALL;
                uses->needs_home |= variable_at(plan, used[at])->points_to ||
                                    (step->kind == STEP_COPY && variable_at(plan, step->result)->kind == VARIABLE_CELL);
            }
        }
    }
}

static bool may_change(const Placer *p, const Step *step, const Variable *place) {
    const Object *object = place->symbol->object;
    if (step->kind == STEP_STORE)
        return may_overlap(variable_at(p->plan, step->result), place);
    if (step->kind == STEP_KILL)
        return step->result == NONE && step->value->object == object;
    return is_barrier(step->kind) && ir_may_write(step->value, object);
}

/* The index that a load or store needs in a register, or NONE. */
static int index_needed(const Step *step) {
    const Value *index = step->kind <= STEP_KILL && ir_is_access(step->value) ? ir_index(step->value) : NULL;
    return index ? index->id : NONE;
}

/* Whether the place keeps its contents through the segments from `from` on, with its index likely in a register. */
static bool stays_usable(const Placer *p, const Variable *place, const Segments *segments, int from) {
    const Object *object = place->symbol->object;
    if (place->index == NONE && !object->is_pinned && !bits_has(p->plan->function->writes, object->id) &&
        place->symbol->kind == SYMBOL_RAM)
        return true;
    int budget = MAX_STEPS_CHECKED, other_index = NONE;
    FOR_EACH (Segment, segment, *segments)
        for (int position = MAX(from, segment.from); position + 1 < segment.to; position++) {
            const Step *step = p->step_at[position];
            if (!step)
                continue;
            if (!budget-- || may_change(p, step, place))
                return false;
            int index = index_needed(step);
            if (place->index == NONE || index == place->index)
                continue;
            if (step->kind == STEP_CALL || step->kind == STEP_ASM ||
                (index != NONE && other_index != NONE && index != other_index))
                return false;
            if (index != NONE)
                other_index = index;
        }
    return true;
}

/* Whether a variable that dies at `from` could as well live until `to`, in the same block. */
static bool can_linger(const Placer *p, int variable, int from, int to) {
    for (int position = from; position < to; position += 2) {
        const Step *step = p->step_at[position - 1];
        if (!step || step->kind == STEP_STORE || step->kind >= STEP_CALL ||
            (step->operands[0] == variable && step->result != NONE))
            return false;
    }
    return p->step_at[to - 1] != NULL;
}

/* Whether the variables of the address are live through the segments, or can be. With `extend`, makes them so. */
static bool address_lives(const Placer *p, int variable, const Segments *segments, int from, bool extend) {
    if (variable < CONSTANT_COUNT)
        return true;
    const Variable *part = variable_at(p->plan, variable);
    FOR_EACH (Segment, segment, *segments) {
        if (segment.to <= from)
            continue;
        /* The address was read just before `from`. */
        int start = segment.from <= from ? from - 1 : segment.from;
        Segment *own = segment_after(&part->segments, start);
        if (!own || own->from > start)
            return false;
        if (own->to >= segment.to)
            continue;
        bool from_store = own->to == from && p->step_at[from - 1]->kind == STEP_STORE && part->kind != VARIABLE_PLACE;
        if (!can_linger(p, variable, own->to + (from_store ? 2 : 0), segment.to))
            return false;
        if (extend)
            own->to = segment.to;
    }
    return address_lives(p, part->index, segments, from, extend);
}

static bool try_place(const Placer *p, int number, const Variable *place, int from) {
    const Variable *value = variable_at(p->plan, number);
    const Uses *uses = &p->uses[number];
    if (uses->needs_home || !uses->count || place->symbol->kind == SYMBOL_PORT)
        return false;
    if (place->index != NONE) {
        bool is_nested = place->page != NONE || variable_at(p->plan, place->index)->index != NONE;
        if (uses->goes_to_callee || (is_nested && value->is_index) || (place->page != NONE && uses->count > 1))
            return false;
    }
    const Segments *segments = &value->segments;
    if (!stays_usable(p, place, segments, from) || !address_lives(p, place->index, segments, from, false) ||
        !address_lives(p, place->page, segments, from, false))
        return false;
    address_lives(p, place->index, segments, from, true);
    address_lives(p, place->page, segments, from, true);
    return true;
}

/* A load or store of an address that dearer reads would soon pay for. */
static bool is_used_too_often(const Uses *uses, const Variable *place, const StepBlock *block) {
    return (place->index != NONE || !place->in_zero_page) && uses->frequency > 5 * block->frequency;
}

static void try_load(Placer *p, StepBlock *block, int at) {
    Step *step = &block->steps.items[at];
    Variable *value = variable_at(p->plan, step->result);
    const Variable *place = variable_at(p->plan, step->operands[0]);
    int from = step_position(block, at) + 1;
    if (is_volatile_place(place)) {
        /* It must be read exactly once, in its turn. */
        const Step *next = step + 1;
        bool is_next_operand = next->operands[0] == step->result || next->operands[1] == step->result;
        if (p->uses[step->result].count != 1 || !is_next_operand || next->kind == STEP_CALL)
            return;
    }
    if (is_used_too_often(&p->uses[step->result], place, block) || !try_place(p, step->result, place, from))
        return;
    Variable own = *value;
    *value = *place;
    value->segments = own.segments;
    value->range = own.range;
    value->is_index = own.is_index;
    *step = new_step(STEP_KILL, step->result, NONE, NONE, step->value);
}

static void try_store(Placer *p, const StepBlock *block, int at) {
    const Step *step = &block->steps.items[at];
    int number = step->operands[0], from = step_position(block, at) + 1;
    const Variable *value = variable_at(p->plan, number), *place = variable_at(p->plan, step->result);
    Uses *uses = &p->uses[number];
    if (value->kind != VARIABLE_TEMPORARY || value->is_index || uses->stored_at || !place->symbol->object ||
        is_volatile_place(place) || value->segments.items[0].from < block->start || LAST(value->segments).to <= from)
        return;
    if (!is_used_too_often(uses, place, block) && try_place(p, number, place, from)) {
        uses->place = step->result;
        uses->stored_at = from;
    }
}

static void redirect_uses(const Placer *p, StepBlock *block) {
    for (int at = 0; at < block->steps.count; at++) {
        Step *step = &block->steps.items[at];
        for (int i = 0; i < REG_COUNT; i++) {
            const Uses *uses = step->operands[i] == NONE ? NULL : &p->uses[step->operands[i]];
            if (uses && uses->stored_at && step_position(block, at) > uses->stored_at)
                step->operands[i] = uses->place;
        }
    }
    for (int at = 0; at + 1 < block->steps.count; at++) {
        Step *step = &block->steps.items[at], *next = step + 1;
        if (step->kind < STEP_ADD || step->kind > STEP_ROR || next->kind != STEP_STORE ||
            next->operands[0] != step->result)
            continue;
        const Variable *from = variable_at(p->plan, step->operands[0]);
        step->updates_place = from->kind == VARIABLE_PLACE && from->page == NONE &&
                              same_address(from, variable_at(p->plan, next->result));
    }
}

void leave_in_places(Plan *plan) {
    Placer p = {plan, NEW_ARRAY(plan->arena, Uses, plan->variables.count),
                NEW_ARRAY(plan->arena, const Step *, LAST(plan->blocks)->end)};
    count_uses(&p);
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (int i = 0; i < block->steps.count; i++) {
            const Step *step = &block->steps.items[i];
            if (step->meets_cells)
                continue;
            if (step->kind == STEP_STORE)
                try_store(&p, block, i);
            else if (step->kind == STEP_COPY && step->value->op == OP_LOAD &&
                     variable_at(plan, step->operands[0])->kind == VARIABLE_PLACE)
                try_load(&p, block, i);
        }
    FOR_EACH (StepBlock *, block, plan->blocks)
        redirect_uses(&p, block);
    for (int number = CONSTANT_COUNT; number < plan->variables.count; number++)
        if (p.uses[number].stored_at) {
            Variable *value = variable_at(plan, number);
            value->segments.count = 1;
            value->segments.items[0].to = p.uses[number].stored_at;
            variable_at(plan, p.uses[number].place)->range = value->range;
        }
}
