#include "opt/loops.h"

#include "ir/range.h"
#include "opt/edit.h"

static Block *only_pred(const Loop *loop, bool inside) {
    Block *found = NULL;
    FOR_EACH (Block *, pred, loop->header->preds) {
        if (ir_loop_contains(loop, pred) != inside)
            continue;
        if (found)
            return NULL;
        found = pred;
    }
    return found;
}

Block *loop_entry(const Loop *loop) { return only_pred(loop, false); }
Block *loop_latch(const Loop *loop) { return only_pred(loop, true); }

Value *phi_start(const Loop *loop, const Value *phi) {
    return ir_resolve(phi->args[ir_loop_contains(loop, loop->header->preds.items[0])]);
}

Value *phi_after_turn(const Loop *loop, const Value *phi) {
    return ir_resolve(phi->args[!ir_loop_contains(loop, loop->header->preds.items[0])]);
}

int phi_step(const Loop *loop, const Value *phi) {
    Value *next = phi_after_turn(loop, phi);
    ir_resolve_args(next);
    return adds_constant(next) && next->args[0] == phi ? next->args[1]->number : 0;
}

ValueList loop_effects(const Loop *loop, Arena *arena) {
    ValueList effects = {0};
    FOR_EACH (Block *, block, loop->blocks)
        for (Value *value = block->first; value; value = value->next)
            if (value->op >= OP_STORE && value->op <= OP_SYNC)
                PUSH(arena, effects, value);
    return effects;
}

bool block_waits(const Block *block) {
    for (const Value *value = block->first; value; value = value->next)
        if (value->op == OP_SYNC || (value->op == OP_CALL && value->callee->usually_waits))
            return true;
    return false;
}

bool loop_waits(const Loop *loop) {
    if (!loop->header->function->waits)
        return false;
    for (const Block *block = loop_latch(loop); block && ir_loop_contains(loop, block); block = block->dominator)
        if (block_waits(block))
            return true;
    return false;
}

/* A loop is counted by running the part of it that depends on nothing but constants. */

enum { MAX_STEPS = 24, MAX_TRIPS = 256 };

typedef struct {
    Value *value;
    int operands[3]; /* steps; for a phi, the step that gives its next value */
    int number;
    Range seen;
} Step;

typedef struct {
    const Loop *loop;
    Step steps[MAX_STEPS];
    int count;
} Model;

static int add_step(Model *model, Value *value, int depth) {
    for (int i = 0; i < model->count; i++)
        if (model->steps[i].value == value)
            return i;
    Step step = {.value = value, .number = value->number, .seen = RANGE_NONE};
    if (value->op == OP_PHI) {
        if (value->block != model->loop->header || !ir_is_const(phi_start(model->loop, value)))
            return -1;
        step.number = phi_start(model->loop, value)->number;
    } else if (!ir_is_const(value)) {
        if (!ir_is_pure(value->op) || ir_is_address(value->op) || depth == MAX_STEPS)
            return -1;
        for (int i = 0; i < value->arg_count; i++) {
            step.operands[i] = add_step(model, ir_resolve(value->args[i]), depth + 1);
            if (step.operands[i] < 0)
                return -1;
        }
    }
    if (model->count == MAX_STEPS)
        return -1;
    model->steps[model->count] = step;
    return model->count++;
}

/* Adds a value with all that it depends on, or leaves the model as it was and gives -1. */
static int follow(Model *model, Value *value) {
    int first = model->count, result = add_step(model, value, 0);
    for (int i = first; result >= 0 && i < model->count; i++) {
        Step *step = &model->steps[i];
        if (step->value->op != OP_PHI)
            continue;
        step->operands[0] = add_step(model, phi_after_turn(model->loop, step->value), 0);
        if (step->operands[0] < 0)
            result = -1;
    }
    if (result < 0)
        model->count = first;
    return result;
}

static int run_model(Model *model, int condition, bool leaves_on) {
    Step *steps = model->steps;
    for (int trips = 1; trips <= MAX_TRIPS; trips++) {
        for (Step *step = steps; step < steps + model->count; step++) {
            if (step->value->op == OP_PHI)
                step->seen = range_union(step->seen, (Range){step->number, step->number, step->number});
            else if (!ir_is_const(step->value))
                step->number = ir_evaluate(step->value->op, steps[step->operands[0]].number,
                                           steps[step->operands[1]].number, steps[step->operands[2]].number);
        }
        if ((steps[condition].number != 0) == leaves_on)
            return trips;
        int next[MAX_STEPS];
        for (int i = 0; i < model->count; i++)
            next[i] = steps[steps[i].value->op == OP_PHI ? steps[i].operands[0] : i].number;
        for (int i = 0; i < model->count; i++)
            steps[i].number = next[i];
    }
    return 0;
}

static int count_to_test(const Loop *loop, const Block *test) {
    bool leaves_on = !ir_loop_contains(loop, test->succs.items[0]);
    if (leaves_on != ir_loop_contains(loop, test->succs.items[1]))
        return 0;
    Model model;
    model.loop = loop;
    model.count = 0;
    int condition = follow(&model, ir_resolve(test->last->args[0]));
    if (condition < 0)
        return 0;
    FOR_EACH_PHI (phi, loop->header)
        follow(&model, phi);
    int trips = run_model(&model, condition, leaves_on);
    for (const Step *step = model.steps; trips && step < model.steps + model.count; step++)
        narrow_value(step->value, step->seen);
    return trips;
}

/* Takes a constant off the value, and returns it. */
static int strip_constant(Value **value) {
    ir_resolve_args(*value);
    if (!adds_constant(*value))
        return 0;
    int number = (*value)->args[1]->number;
    *value = (*value)->args[0];
    return number;
}

/* `for X := Left + 1 to Left + 8` */
static int count_by_distance(const Loop *loop, const Block *test) {
    Value *condition = ir_resolve(test->last->args[0]);
    if (condition->op != OP_EQ || ir_loop_contains(loop, test->succs.items[0]) ||
        !ir_loop_contains(loop, test->succs.items[1]))
        return 0;
    Value *phi = ir_resolve(condition->args[0]), *bound = ir_resolve(condition->args[1]);
    int ahead = strip_constant(&phi);
    if (phi->op != OP_PHI || phi->block != loop->header)
        return 0;
    Value *start = phi_start(loop, phi);
    int step = phi_step(loop, phi), distance = strip_constant(&bound) - strip_constant(&start) - ahead;
    if (start != bound || (step != 1 && step != 255))
        return 0;
    return ((step == 1 ? distance : -distance) & 255) + 1;
}

LoopCount count_loop(const Loop *loop) {
    if (loop->header->preds.count != 2)
        return (LoopCount){0};
    for (Block *block = loop_latch(loop); block && ir_loop_contains(loop, block); block = block->dominator) {
        if (block->loop != loop || block->last->op != OP_BRANCH)
            continue;
        int trips = count_to_test(loop, block);
        trips = trips ? trips : count_by_distance(loop, block);
        if (trips)
            return (LoopCount){trips, block};
    }
    return (LoopCount){0};
}

bool was_counted(const Loop *loop) {
    const Block *latch = loop_latch(loop);
    return latch && latch->last->op == OP_BRANCH && latch->last->number != CHANCE_UNKNOWN;
}

int loop_exit_count(const Loop *loop) {
    int exits = 0;
    FOR_EACH (Block *, block, loop->blocks)
        FOR_EACH (Block *, succ, block->succs)
            exits += !ir_loop_contains(loop, succ);
    return exits;
}

bool find_counter(const Loop *loop, const int *uses, Counter *counter) {
    const Block *latch = loop_latch(loop);
    Value *test = latch->last->op == OP_BRANCH ? latch->last->args[0] : NULL;
    if (!test || test->op != OP_EQ || uses[test->id] != 1 || ir_loop_contains(loop, latch->succs.items[0]))
        return false;
    FOR_EACH_PHI (phi, loop->header)
        for (int i = 0; i < 2; i++) {
            *counter = (Counter){loop, phi, test->args[i], test, test->args[1 - i], phi_step(loop, phi)};
            if (phi_after_turn(loop, phi) == counter->next && uses[counter->next->id] == 2 &&
                (counter->step == 1 || counter->step == 255) && !ir_loop_contains(loop, counter->bound->block))
                return true;
        }
    return false;
}

Value *build_trips(Builder *builder, const Counter *counter) {
    Value *start = phi_start(counter->loop, counter->phi);
    return counter->step == 1 ? build_sub(builder, counter->bound, start) : build_sub(builder, start, counter->bound);
}

void remove_bounds(const Loop *loop) {
    FOR_EACH (Block *, block, loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (value->op == OP_BOUND && block->loop == loop)
                ir_remove(value);
}
