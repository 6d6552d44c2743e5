/* Bounds the loops of NMI code from what the whole program shows: `while` and `repeat` loops on a counter, and `for`
 * loops whose limit is a variable with a known range. It tries the exit test on every value that can reach it. */
#include "opt/conditions.h"
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/passes.h"

enum { MAX_DEPTH = 6, MAX_TURNS = 256, MAX_CASES = 1024, UNKNOWN = -1, IMPOSSIBLE = -2 };

/* The test must depend on one counter, and on at most one other value. */
typedef struct {
    const Loop *loop;
    Facts on_entry;
    Value *counter, *limit;
    int counter_now, limit_now;
} Trial;

static int varying_arguments(const Value *value) {
    int count = 0;
    for (int i = 0; i < value->arg_count; i++)
        count += !ir_is_const(ir_resolve(value->args[i]));
    return count;
}

static int take_input(Value **input, Value *value, int number) {
    if (!*input)
        *input = value;
    return *input == value ? number : UNKNOWN;
}

static int evaluate(Trial *trial, Value *value, int depth) {
    value = ir_resolve(value);
    if (ir_is_const(value))
        return value->number;
    if (value->op == OP_PHI && value->block == trial->loop->header)
        return take_input(&trial->counter, value, trial->counter_now);
    bool is_inside = ir_loop_contains(trial->loop, value->block);
    bool is_operation = ir_is_pure(value->op) && !ir_is_address(value->op) && depth < MAX_DEPTH;
    int result = UNKNOWN;
    if (is_operation && (is_inside || varying_arguments(value) == 1)) {
        int args[3] = {0};
        for (int i = 0; i < value->arg_count; i++) {
            args[i] = evaluate(trial, value->args[i], depth + 1);
            if (args[i] < 0)
                return args[i];
        }
        result = ir_evaluate(value->op, args[0], args[1], args[2]);
    } else {
        result = take_input(&trial->limit, value, trial->limit_now);
    }
    bool is_ruled_out =
        result >= 0 && (!is_inside || !is_operation) && !range_allows(range_given(&trial->on_entry, value), result);
    return is_ruled_out ? IMPOSSIBLE : result;
}

static bool limit_varies(const Trial *trial) {
    return trial->limit && ir_loop_contains(trial->loop, trial->limit->block);
}

/* 1 if the test may go round again, and 0 if not. A limit that the loop reads anew may be anything each time. */
static int may_stay(Trial *trial, const Block *test) {
    bool stays_on = ir_loop_contains(trial->loop, test->succs.items[0]);
    int condition = evaluate(trial, test->last->args[0], 0);
    if (!limit_varies(trial))
        return condition < 0 ? condition : (condition != 0) == stays_on;
    int stays = 0;
    for (trial->limit_now = 0; !stays && trial->limit_now < 256; trial->limit_now++) {
        condition = evaluate(trial, test->last->args[0], 0);
        stays = condition == UNKNOWN ? UNKNOWN : condition != IMPOSSIBLE && (condition != 0) == stays_on;
    }
    /* The counter's step must not depend on it. */
    trial->limit_now = UNKNOWN;
    return stays;
}

/* Runs of the header until the test leaves the loop. */
static int count_turns(Trial *trial, const Block *test, int start) {
    trial->counter_now = start;
    for (int turns = 1; turns <= MAX_TURNS; turns++) {
        int stays = may_stay(trial, test);
        if (stays <= 0)
            return stays < 0 ? stays : turns;
        int next = evaluate(trial, phi_after_turn(trial->loop, trial->counter), 0);
        if (next < 0 || (limit_varies(trial) && trial->limit_now != UNKNOWN))
            return limit_varies(trial) ? UNKNOWN : next;
        trial->counter_now = next;
    }
    return UNKNOWN;
}

static Value *find_counter_of(const Loop *loop, Value *value, int depth) {
    value = ir_resolve(value);
    if (value->op == OP_PHI)
        return value->block == loop->header ? value : NULL;
    Value *counter = NULL;
    for (int i = 0; !counter && ir_is_pure(value->op) && depth < MAX_DEPTH && i < value->arg_count; i++)
        counter = find_counter_of(loop, value->args[i], depth + 1);
    return counter;
}

static int most_turns(const Loop *loop, const Block *test) {
    Trial trial = {.loop = loop, .counter = find_counter_of(loop, test->last->args[0], 0)};
    if (!trial.counter)
        return UNKNOWN;
    add_edge_facts(&trial.on_entry, loop_entry(loop), loop->header);
    for (const Block *block = loop_entry(loop); block->preds.count; block = block->dominator)
        if (block->preds.count == 1)
            add_edge_facts(&trial.on_entry, block->preds.items[0], block);
    Range starts = range_given(&trial.on_entry, phi_start(loop, trial.counter));
    int most = 0, cases = 0;
    for (int start = starts.low; start <= starts.high; start++) {
        for (trial.limit_now = 0; range_allows(starts, start) && trial.limit_now < 256; trial.limit_now++) {
            int turns = count_turns(&trial, test, start);
            cases += turns != IMPOSSIBLE;
            if (turns == UNKNOWN || cases > MAX_CASES)
                return UNKNOWN;
            most = MAX(most, turns);
            if (!trial.limit || limit_varies(&trial))
                break;
        }
    }
    return most ? most : UNKNOWN;
}

static bool is_exit_test(const Loop *loop, const Block *block) {
    return block->loop == loop && block->last->op == OP_BRANCH &&
           ir_loop_contains(loop, block->succs.items[0]) != ir_loop_contains(loop, block->succs.items[1]);
}

bool bound_loops(Optimizer *opt, Function *function) {
    (void)opt;
    bool changed = false;
    FOR_EACH (Loop *, loop, function->loops) {
        const Block *test = loop_entry(loop) ? loop_latch(loop) : NULL;
        for (; test && ir_loop_contains(loop, test); test = test->dominator) {
            int turns = is_exit_test(loop, test) ? most_turns(loop, test) : UNKNOWN;
            if (turns == UNKNOWN)
                continue;
            Builder builder = builder_before(first_non_phi(loop->header));
            build_value(&builder, OP_BOUND, 0)->number = turns;
            changed = true;
        }
    }
    return changed;
}
