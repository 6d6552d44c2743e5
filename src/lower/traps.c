/* The checks that --debug adds. Each calls the runtime's Trap with its own number. */
#include "front/front.h"
#include "lower/lowering.h"

const char *trap_message(TrapCause cause) {
    switch (cause) {
    case TRAP_INDEX: return "index out of range";
    case TRAP_ZERO_DIVISOR: return "division by zero";
    case TRAP_ASSERT: return "assertion failed";
    case TRAP_CARRY: return "addition carried out";
    case TRAP_HANDLE: return "sprite was never assigned";
    }
    UNREACHABLE();
}

bool checks_enabled(const Lowering *lower) { return lower->options.debug && !lower->activation->routine->is_runtime; }

/* Trap shows the table of all traps, so it is lowered after everything else. */
static void postpone_trap_routine(Lowering *lower, Routine *trap, bool in_nmi) {
    if (find_instance(lower, trap, in_nmi, NULL))
        return;
    need_instance(lower, trap, in_nmi, NULL);
    PUSH(lower->arena, lower->postponed, POP(lower->queue));
    Memory *cell = variable_memory(lower, find_runtime_variable(lower->program, "TrapNumber"), false);
    lower->result->trap_cell = cell->objects[0];
    lower->result->trap_cell->sharing = SHARED_VOLATILE;
    lower->result->trap_cell->is_kept = true;
}

/* Copies of a routine share their traps. */
static int trap_number(Lowering *lower, TrapCause cause, Span span) {
    uintptr_t key[] = {cause, (uintptr_t)span.source, span.offset};
    int *number = table_get(&lower->trap_numbers, key, sizeof key);
    if (!number) {
        PUSH(lower->arena, lower->result->traps, (Trap){cause, span});
        number = arena_copy(lower->arena, &lower->result->traps.count, sizeof *number);
        table_put(lower->arena, &lower->trap_numbers, arena_copy(lower->arena, key, sizeof key), sizeof key, number);
    }
    return *number;
}

void build_trap(Lowering *lower, Block *failed, TrapCause cause, Span span) {
    if (!failed->preds.count)
        return;
    Builder builder = lower->builder;
    builder.block = failed;
    Routine *trap = runtime_routine(lower, "Trap");
    postpone_trap_routine(lower, trap, builder.function->in_nmi);
    Scalar number = scalar_constant(lower, trap_number(lower, cause, span), 2);
    call_with_values(lower, &builder, trap, &number);
    build_value(&builder, OP_HALT, 0);
}

void trap_if(Lowering *lower, Value *condition, TrapCause cause, Span span) {
    Fork fork = new_fork(lower, CHANCE_RARE);
    build_branch(&lower->builder, condition, fork.if_true, fork.if_false, fork.chance);
    build_trap(lower, fork.if_true, cause, span);
    lower->builder.block = fork.if_false;
}

void trap_unless_within(Lowering *lower, Scalar index, const Type *type, Interval bounds, Span span) {
    Interval known = scalar_interval(index, type->is_signed);
    if (!checks_enabled(lower) || (known.low >= bounds.low && known.high <= bounds.high))
        return;
    int low = MAX(known.low, bounds.low), high = MIN(known.high, bounds.high), size = scalar_size(index);
    Fork inside = new_fork(lower, CHANCE_USUAL);
    if (low > high) {
        leave_to(lower, inside.if_false);
    } else {
        Scalar from_low = subtract(lower, index, scalar_constant(lower, low, size));
        branch_on_at_least(lower, scalar_constant(lower, high - low, size), from_low, false, inside);
    }
    build_trap(lower, inside.if_false, TRAP_INDEX, span);
    lower->builder.block = inside.if_true;
}
