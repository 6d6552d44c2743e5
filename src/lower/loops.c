/* Loops, with their test at the bottom. */
#include "ir/range.h"
#include "lower/lowering.h"

/* The largest condition that a `while` evaluates in two places. */
enum { MAX_REPEATED_WEIGHT = 32 };

/* Starts a block that later jumps come back to. */
static Block *begin_loop(Lowering *lower) {
    Block *header = new_block(lower);
    variables_open(lower->variables, header);
    build_jump(&lower->builder, header);
    enter(lower, header);
    return header;
}

/* Leaves the builder where `continue` goes, and says whether anything gets there. */
static bool lower_loop_body(Lowering *lower, const Stmt *stmt, Block *leave) {
    LoopExits outer = lower->activation->loop;
    Block *again = new_block(lower);
    lower->activation->loop = (LoopExits){leave, again};
    lower_statements(lower, &stmt->body);
    lower->activation->loop = outer;
    if (again->preds.count) {
        leave_to(lower, again);
        enter(lower, again);
    }
    return lower->builder.block != NULL;
}

Value *bound_loop(Lowering *lower, int runs) {
    if (!lower->builder.function->in_nmi)
        return NULL;
    Value *bound = build_value(&lower->builder, OP_BOUND, 0);
    bound->number = runs;
    return bound;
}

void lower_while(Lowering *lower, const Stmt *stmt) {
    ExprFacts facts = expr_facts(lower, stmt->value);
    bool tests_twice = wants_speed(lower) && facts.weight <= MAX_REPEATED_WEIGHT && !facts.calls_user;
    Block *header = tests_twice ? NULL : begin_loop(lower);
    Fork fork = new_fork(lower, CHANCE_UNKNOWN);
    lower_condition(lower, stmt->value, fork);
    if (enter(lower, fork.if_true)) {
        if (tests_twice)
            header = begin_loop(lower);
        if (lower_loop_body(lower, stmt, fork.if_false) && tests_twice)
            lower_condition(lower, stmt->value, (Fork){header, fork.if_false, CHANCE_UNKNOWN});
        leave_to(lower, header);
    }
    if (header)
        variables_seal(lower->variables, header);
    enter(lower, fork.if_false);
}

void lower_repeat(Lowering *lower, const Stmt *stmt) {
    Block *header = begin_loop(lower), *leave = new_block(lower);
    if (lower_loop_body(lower, stmt, leave)) {
        set_origin(lower, stmt->value->span);
        lower_condition(lower, stmt->value, (Fork){leave, header, CHANCE_UNKNOWN});
    }
    variables_seal(lower->variables, header);
    enter(lower, leave);
}

static Scalar step(Lowering *lower, Scalar value, bool counts_down) {
    Scalar one = scalar_constant(lower, 1, scalar_size(value));
    return counts_down ? subtract(lower, value, one) : add(lower, value, one);
}

/* The high byte gets a loop of its own, so that the inner one counts a byte and the page of `A[I]` is hoisted. */
static void begin_pages(Lowering *lower, CountedLoop *loop, Scalar first) {
    write_slot(lower, loop->slot, first);
    loop->page_header = begin_loop(lower);
    loop->counter.high = read_slot(lower, loop->slot, 2).high;
    int stop = new_slot(lower);
    write_slot(lower, stop, scalar_constant(lower, loop->counts_down ? -1 : 0, 1));
    Fork is_last = new_fork(lower, CHANCE_UNKNOWN);
    branch_on_equal(lower, (Scalar){loop->counter.high, NULL}, (Scalar){loop->last_page, NULL}, is_last);
    if (enter(lower, is_last.if_true))
        write_slot(lower, stop, loop->stop);
    leave_to(lower, is_last.if_false);
    enter(lower, is_last.if_false);
    loop->stop = read_slot(lower, stop, 1);
    loop->header = begin_loop(lower);
    loop->counter.low = read_slot(lower, loop->slot, 1).low;
}

static void end_pages(Lowering *lower, const CountedLoop *loop) {
    Scalar page = {loop->counter.high, NULL};
    Block *done = new_block(lower);
    if (lower->builder.block) {
        Scalar next = step(lower, page, loop->counts_down);
        Scalar stop = step(lower, (Scalar){loop->last_page, NULL}, loop->counts_down);
        write_slot(lower, loop->slot, (Scalar){constant(lower, loop->counts_down ? -1 : 0), next.low});
        branch_on_equal(lower, next, stop, (Fork){done, loop->page_header, CHANCE_UNKNOWN});
    }
    variables_seal(lower->variables, loop->page_header);
    enter(lower, done);
}

CountedLoop begin_counting(Lowering *lower, Scalar first, Scalar last, bool is_signed, bool counts_down) {
    Interval values = {scalar_interval(counts_down ? last : first, is_signed).low,
                       scalar_interval(counts_down ? first : last, is_signed).high};
    bool is_small = values.low >= 0 && values.high <= 255;
    bool has_pages = first.high && !is_small && wants_speed(lower) && !lower->builder.function->in_nmi;
    int size = is_small || has_pages ? 1 : scalar_size(first);
    CountedLoop loop = {.slot = new_slot(lower), .last_page = last.high, .counts_down = counts_down};
    loop.stop = step(lower, resize(lower, last, false, size), counts_down);
    if (has_pages) {
        begin_pages(lower, &loop, first);
        return loop;
    }
    write_slot(lower, loop.slot, resize(lower, first, false, size));
    loop.header = begin_loop(lower);
    loop.counter = read_slot(lower, loop.slot, size);
    if (is_small && values.low <= values.high)
        loop.counter.low->range = range_make(values.low, values.high, 0xFF);
    loop.counter = resize(lower, loop.counter, false, scalar_size(first));
    loop.bound = bound_loop(lower, MAX(values.high - values.low + 1, 1));
    return loop;
}

void end_counting(Lowering *lower, const CountedLoop *loop) {
    Block *done = new_block(lower);
    if (lower->builder.block) {
        Scalar next = step(lower, resize(lower, loop->counter, false, scalar_size(loop->stop)), loop->counts_down);
        write_slot(lower, loop->slot, next);
        branch_on_equal(lower, next, loop->stop, (Fork){done, loop->header, CHANCE_UNKNOWN});
    }
    /* If it never goes round, its bound would be taken for that of the loop around it. */
    if (loop->bound && loop->header->preds.count == 1)
        ir_remove(loop->bound);
    variables_seal(lower->variables, loop->header);
    enter(lower, done);
    if (loop->page_header)
        end_pages(lower, loop);
}

/* Goes on when the loop has not passed its limit. */
static bool test_range(Lowering *lower, const Stmt *stmt, Scalar value, Scalar limit, Block *leave) {
    Fork fork = {new_block(lower), leave, CHANCE_UNKNOWN};
    bool down = stmt->counts_down;
    branch_on_at_least(lower, down ? value : limit, down ? limit : value, stmt->target->type->is_signed, fork);
    return enter(lower, fork.if_true);
}

/* The variable is read again at each step, since something else may have changed it. */
static void lower_disturbed_for(Lowering *lower, const Stmt *stmt, const Binding *target, Scalar limit, Block *leave) {
    const Type *type = stmt->target->type;
    Block *header = begin_loop(lower);
    if (test_range(lower, stmt, read_binding(lower, target, type), limit, leave) &&
        lower_loop_body(lower, stmt, leave)) {
        Scalar value = read_binding(lower, target, type);
        Fork done = {leave, new_block(lower), CHANCE_UNKNOWN};
        branch_on_equal(lower, value, limit, done);
        if (enter(lower, done.if_false))
            write_binding(lower, target, step(lower, value, stmt->counts_down));
        leave_to(lower, header);
    }
    variables_seal(lower->variables, header);
}

static void lower_counted_for(Lowering *lower, const Stmt *stmt, const Binding *target, Scalar first, Scalar limit,
                              Block *leave) {
    if (!test_range(lower, stmt, first, limit, leave))
        return;
    CountedLoop loop = begin_counting(lower, first, limit, stmt->target->type->is_signed, stmt->counts_down);
    write_binding(lower, target, loop.counter);
    Binding *binding = &variable_facts(lower, stmt->target->variable)->binding;
    Binding outside = *binding;
    /* A `const` parameter may need the variable's place. */
    if (!stmt->target->variable->is_referenced)
        *binding = (Binding){.kind = BOUND_VALUE, .value = loop.counter};
    lower_loop_body(lower, stmt, leave);
    *binding = outside;
    end_counting(lower, &loop);
    if (lower->builder.block)
        write_binding(lower, target, limit);
    leave_to(lower, leave);
}

void lower_for(Lowering *lower, const Stmt *stmt) {
    Binding target = lower_target(lower, stmt->target);
    Scalar first = lower_value(lower, stmt->value);
    write_binding(lower, &target, first);
    Scalar limit = lower_value(lower, stmt->limit);
    Block *leave = new_block(lower);
    if (may_write_counter(lower, stmt))
        lower_disturbed_for(lower, stmt, &target, limit, leave);
    else
        lower_counted_for(lower, stmt, &target, first, limit, leave);
    enter(lower, leave);
}
