/* Statements. Code that nothing leads to is not lowered. */
#include "lower/lowering.h"

static void lower_assignment(Lowering *lower, const Stmt *stmt) {
    if (!is_scalar(stmt->target->type)) {
        Place target = lower_place(lower, stmt->target);
        copy_place(lower, target, lower_place(lower, stmt->value));
        return;
    }
    Binding target = lower_target(lower, stmt->target);
    Scalar value = lower_value(lower, stmt->value);
    if (stmt->kind != STMT_ASSIGN) {
        Scalar old = read_binding(lower, &target, stmt->target->type);
        value = stmt->kind == STMT_INCREMENT ? add(lower, old, value) : subtract(lower, old, value);
    }
    write_binding(lower, &target, value);
}

/* A chain of `else if` shares one join, and is walked without recursion. */
static void lower_if(Lowering *lower, const Stmt *stmt) {
    Block *join = new_block(lower);
    for (;;) {
        const StmtList *otherwise = &stmt->otherwise;
        Fork fork = {new_block(lower), otherwise->count ? new_block(lower) : join, CHANCE_UNKNOWN};
        lower_condition(lower, stmt->value, fork);
        if (enter(lower, fork.if_true))
            lower_statements(lower, &stmt->body);
        leave_to(lower, join);
        if (!otherwise->count || !enter(lower, fork.if_false))
            break;
        if (otherwise->count > 1 || otherwise->items[0]->kind != STMT_IF) {
            lower_statements(lower, otherwise);
            leave_to(lower, join);
            break;
        }
        stmt = otherwise->items[0];
        set_origin(lower, stmt->span);
    }
    enter(lower, join);
}

static void lower_case(Lowering *lower, const Stmt *stmt) {
    Scalar selector = lower_value(lower, stmt->value);
    int count = stmt->arms.count;
    Choice *choices = NEW_ARRAY(&lower->scratch, Choice, count);
    for (int i = 0; i < count; i++)
        choices[i] = (Choice){&stmt->arms.items[i].ranges, new_block(lower)};
    Block *otherwise = new_block(lower), *join = new_block(lower);
    branch_on_ranges(lower, selector, stmt->value->type, choices, count, otherwise);
    for (int i = 0; i <= count; i++) {
        if (enter(lower, i < count ? choices[i].target : otherwise))
            lower_statements(lower, i < count ? &stmt->arms.items[i].body : &stmt->otherwise);
        leave_to(lower, join);
    }
    enter(lower, join);
}

static void lower_assert(Lowering *lower, const Stmt *stmt) {
    if (!lower->options.debug)
        return;
    Fork fork = new_fork(lower, CHANCE_USUAL);
    lower_condition(lower, stmt->value, fork);
    build_trap(lower, fork.if_false, TRAP_ASSERT, stmt->span);
    enter(lower, fork.if_true);
}

static void lower_create_all(Lowering *lower, const Stmt *stmt) {
    const Type *type = stmt->target->type;
    uint8_t *handles = NEW_ARRAY(lower->arena, uint8_t, type->size);
    for (int i = 0; i < type->size; i++)
        handles[i] = supply_handle(&lower->supply, stmt->site, i);
    store_handles(lower, lower_place(lower, stmt->target), handles);
}

static void lower_statement(Lowering *lower, const Stmt *stmt) {
    Activation *activation = lower->activation;
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_INCREMENT:
    case STMT_DECREMENT: lower_assignment(lower, stmt); break;
    case STMT_CALL:
        if (stmt->value->kind == EXPR_CALL)
            lower_call(lower, stmt->value);
        else
            lower_value(lower, stmt->value);
        break;
    case STMT_IF: lower_if(lower, stmt); break;
    case STMT_WHILE: lower_while(lower, stmt); break;
    case STMT_REPEAT: lower_repeat(lower, stmt); break;
    case STMT_FOR: lower_for(lower, stmt); break;
    case STMT_CASE: lower_case(lower, stmt); break;
    case STMT_WITH: {
        Place place = lower_place(lower, stmt->target);
        variable_facts(lower, stmt->variable)->binding = (Binding){.kind = BOUND_PLACE, .place = place};
        lower_statements(lower, &stmt->body);
        break;
    }
    case STMT_BREAK: leave_to(lower, activation->loop.leave); break;
    case STMT_CONTINUE: leave_to(lower, activation->loop.again); break;
    case STMT_EXIT:
        if (!activation->exit)
            activation->exit = new_block(lower);
        leave_to(lower, activation->exit);
        break;
    case STMT_ASSERT: lower_assert(lower, stmt); break;
    case STMT_ASM: lower_assembly(lower, stmt); break;
    case STMT_CREATE_ALL: lower_create_all(lower, stmt); break;
    }
}

void lower_statements(Lowering *lower, const StmtList *list) {
    const Origin *outer = lower->builder.origin;
    for (int i = 0; i < list->count && lower->builder.block; i++) {
        set_origin(lower, list->items[i]->span);
        lower_statement(lower, list->items[i]);
    }
    lower->builder.origin = outer;
}
