/* What code may read and write, as the tree shows it. The runtime cannot name the user's globals, so it is not read. */
#include "front/front.h"
#include "lower/lowering.h"

#include <strings.h>

typedef struct {
    Lowering *lower;
    Effects *effects; /* may be NULL */
    const Variable *watched;
    bool writes_watched;
    bool writes_reference;
    bool calls;
    int weight;
    RoutineList callees; /* the user's */
} Scan;

static void scan_expr(Scan *scan, const Expr *expr);

static void note_write(Scan *scan, const Variable *variable) {
    scan->writes_watched |= variable == scan->watched;
    scan->writes_reference |= variable->storage == STORAGE_REFERENCE;
    if (scan->effects && variable->id < scan->lower->effect_bits)
        bits_add(scan->effects->writes, variable->id);
}

static void scan_written(Scan *scan, const Expr *place) {
    while (place->kind == EXPR_ELEMENT || place->kind == EXPR_FIELD)
        place = place->left;
    if (place->kind == EXPR_VARIABLE)
        note_write(scan, place->variable);
}

static void note_call(Scan *scan, Routine *routine) {
    scan->calls = true;
    if (!routine->is_runtime)
        PUSH(&scan->lower->scratch, scan->callees, routine);
    else if (scan->effects && !strcasecmp(routine->name, "wait_frame"))
        scan->effects->waits = true;
}

static void scan_call(Scan *scan, const Expr *call) {
    note_call(scan, call->routine);
    for (int i = 0; i < call->arguments.count; i++) {
        const Variable *parameter = call->routine->parameters.items[i];
        scan_expr(scan, call->arguments.items[i]);
        if (parameter->storage == STORAGE_REFERENCE && !parameter->is_read_only)
            scan_written(scan, call->arguments.items[i]);
    }
}

static void scan_expr(Scan *scan, const Expr *expr) {
    for (; expr; expr = expr->left) {
        scan->weight++;
        if (expr->kind == EXPR_VARIABLE && scan->effects && expr->variable->id < scan->lower->effect_bits)
            bits_add(scan->effects->reads, expr->variable->id);
        if (expr->kind == EXPR_CALL)
            scan_call(scan, expr);
        scan_expr(scan, expr->right);
    }
}

static void scan_statements(Scan *scan, const StmtList *list) {
    FOR_EACH (Stmt *, stmt, *list) {
        scan->weight++;
        scan_expr(scan, stmt->target);
        scan_expr(scan, stmt->value);
        scan_expr(scan, stmt->limit);
        if (stmt->target)
            scan_written(scan, stmt->target);
        FOR_EACH (AsmName, name, stmt->symbols) {
            if (name.variable)
                note_write(scan, name.variable);
            else
                note_call(scan, name.routine);
        }
        for (int i = 0; i < stmt->arms.count; i++)
            scan_statements(scan, &stmt->arms.items[i].body);
        scan_statements(scan, &stmt->body);
        scan_statements(scan, &stmt->otherwise);
    }
}

typedef struct {
    Effects *effects;
    RoutineList callees;
    int next;
} Visit;

static Visit begin_visit(Lowering *lower, Routine *routine) {
    RoutineFacts *facts = routine_facts(lower, routine);
    facts->effects.reads = bits_new(lower->arena, lower->effect_bits);
    facts->effects.writes = bits_new(lower->arena, lower->effect_bits);
    Scan scan = {.lower = lower, .effects = &facts->effects};
    facts->effects.waits = facts->effects.calls_external = routine->is_external;
    for (int id = 0; routine->is_external && id < lower->effect_bits; id++)
        bits_add(facts->effects.writes, id);
    scan_statements(&scan, routine_body(lower->program, routine));
    return (Visit){&facts->effects, scan.callees, 0};
}

const Effects *routine_effects(Lowering *lower, Routine *routine) {
    const Effects *result = &routine_facts(lower, routine)->effects;
    if (result->reads)
        return result;
    VEC(Visit) stack = {0};
    PUSH(&lower->scratch, stack, begin_visit(lower, routine));
    while (stack.count) {
        Visit *visit = &LAST(stack);
        if (visit->next == visit->callees.count) {
            stack.count--;
            continue;
        }
        Routine *callee = visit->callees.items[visit->next];
        const Effects *inner = &routine_facts(lower, callee)->effects;
        if (!inner->reads) {
            PUSH(&lower->scratch, stack, begin_visit(lower, callee));
            continue;
        }
        bits_unite(visit->effects->reads, inner->reads, bits_words(lower->effect_bits));
        bits_unite(visit->effects->writes, inner->writes, bits_words(lower->effect_bits));
        visit->effects->waits |= inner->waits;
        visit->effects->calls_external |= inner->calls_external;
        visit->next++;
    }
    return result;
}

static bool may_write(Lowering *lower, Routine *routine, const Variable *global) {
    return routine && bits_has(routine_effects(lower, routine)->writes, global->id);
}

bool may_write_counter(Lowering *lower, const Stmt *loop) {
    const Variable *counter = loop->target->variable;
    bool is_global = counter->storage == STORAGE_GLOBAL && !is_runtime_variable(counter);
    if (is_exposed(counter) || !(is_global || counter->storage == STORAGE_LOCAL))
        return true;
    if (!is_global && !counter->is_referenced)
        return false;
    Scan scan = {.lower = lower, .watched = counter};
    scan_expr(&scan, loop->limit);
    scan_statements(&scan, &loop->body);
    if (scan.writes_watched || !is_global)
        return scan.writes_watched;
    if (scan.writes_reference && counter->is_referenced)
        return true;
    FOR_EACH (Routine *, callee, scan.callees)
        if (may_write(lower, callee, counter))
            return true;
    return !lower->builder.function->in_nmi && may_write(lower, lower->program->vblank, counter);
}

int routine_weight(Lowering *lower, Routine *routine) {
    RoutineFacts *facts = routine_facts(lower, routine);
    if (!facts->weight) {
        Scan scan = {.lower = lower, .weight = 1};
        scan_statements(&scan, routine_body(lower->program, routine));
        facts->weight = scan.weight;
    }
    return facts->weight;
}

ExprFacts expr_facts(Lowering *lower, const Expr *expr) {
    Scan scan = {.lower = lower};
    scan_expr(&scan, expr);
    return (ExprFacts){scan.weight, scan.calls, scan.callees.count > 0};
}
