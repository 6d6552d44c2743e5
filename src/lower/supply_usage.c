/* Follows calls through the user's code from the main block and the callbacks. */
#include "lower/supply_usage.h"
#include <string.h>

enum { PPU_FIRST_ADDRESS = 0x2000, PPU_LAST_ADDRESS = 0x3FFF, OAM_DMA_ADDRESS = 0x4014 };
enum { WHEN_LATE = WHEN_FREE | WHEN_UPDATE | WHEN_VBLANK, WHEN_EVER = WHEN_EARLY | WHEN_LATE };

typedef struct {
    Arena *arena;
    Usage *usage;
    RoutineList pending; /* those whose times have grown since their bodies were walked */
    int times;           /* of the code being walked */
} Walk;

static void reach(Walk *walk, Routine *routine) {
    uint8_t *known = &walk->usage->routine_times[routine->id];
    int times = routine->is_runtime ? walk->times : walk->times & ~WHEN_OPENING;
    if ((*known | times) == *known)
        return;
    *known |= times;
    if (!routine->is_runtime)
        PUSH(walk->arena, walk->pending, routine);
}

static bool is_ppu_register(const Variable *variable) {
    int first = variable->address, last = first + variable->type->size - 1;
    return variable->storage == STORAGE_ABSOLUTE && ((last >= PPU_FIRST_ADDRESS && first <= PPU_LAST_ADDRESS) ||
                                                     (last >= OAM_DMA_ADDRESS && first <= OAM_DMA_ADDRESS));
}

static void walk_expression(Walk *walk, const Expr *expr) {
    for (; expr; expr = expr->left) {
        if (expr->kind == EXPR_CALL)
            reach(walk, expr->routine);
        if (expr->kind == EXPR_VARIABLE && is_ppu_register(expr->variable))
            walk->usage->hardware_times |= walk->times;
        FOR_EACH (const Expr *, argument, expr->arguments)
            walk_expression(walk, argument);
        walk_expression(walk, expr->right);
    }
}

static void walk_statements(Walk *walk, const StmtList *list);

static void walk_statement(Walk *walk, const Stmt *stmt) {
    walk_expression(walk, stmt->target);
    walk_expression(walk, stmt->value);
    walk_expression(walk, stmt->limit);
    walk_statements(walk, &stmt->body);
    walk_statements(walk, &stmt->otherwise);
    FOR_EACH (CaseArm, arm, stmt->arms)
        walk_statements(walk, &arm.body);
    if (stmt->kind == STMT_ASM)
        walk->usage->hardware_times |= walk->times;
    FOR_EACH (AsmName, name, stmt->symbols)
        if (name.routine)
            reach(walk, name.routine);
}

static void walk_statements(Walk *walk, const StmtList *list) {
    FOR_EACH (const Stmt *, stmt, *list)
        walk_statement(walk, stmt);
}

static void walk_linked_code(Walk *walk) {
    walk->usage->hardware_times |= walk->times;
    FOR_EACH (Routine *, routine, walk->usage->program->routines)
        if (routine->is_public && !routine->is_runtime)
            reach(walk, routine);
}

static void reach_at(Walk *walk, Routine *routine, int times) {
    walk->times = times;
    if (routine)
        reach(walk, routine);
}

Usage find_usage(Arena *arena, const Program *program) {
    Usage usage = {program, NEW_ARRAY(arena, uint8_t, program->routines.count), 0};
    Walk walk = {.arena = arena, .usage = &usage, .times = WHEN_EARLY | WHEN_OPENING};
    const Routine *run = find_builtin(program, "run");
    FOR_EACH (const Stmt *, stmt, program->main->body) {
        walk_statement(&walk, stmt);
        if (usage.routine_times[run->id])
            walk.times = WHEN_FREE;
    }
    reach_at(&walk, program->update, WHEN_UPDATE);
    reach_at(&walk, program->vblank, WHEN_VBLANK);
    while (walk.pending.count) {
        const Routine *routine = POP(walk.pending);
        walk.times = usage.routine_times[routine->id];
        walk_statements(&walk, &routine->body);
        if (routine->is_external)
            walk_linked_code(&walk);
    }
    return usage;
}

const Routine *find_builtin(const Program *program, const char *name) {
    FOR_EACH (const Routine *, routine, program->routines)
        if (routine->is_runtime && !strcmp(routine->name, name))
            return routine;
    UNREACHABLE();
}

static int parse_times(const char *when) {
    static const struct {
        const char *name;
        int times;
    } names[] = {{"early", WHEN_EARLY},   {"opening", WHEN_OPENING}, {"free", WHEN_FREE}, {"update", WHEN_UPDATE},
                 {"vblank", WHEN_VBLANK}, {"late", WHEN_LATE},       {"ever", WHEN_EVER}};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(names[i].name, when))
            return names[i].times;
    UNREACHABLE();
}

bool usage_calls(const Usage *usage, const char *when, const char *builtin) {
    if (!strcmp(builtin, "hardware"))
        return usage->hardware_times & parse_times(when);
    const Routine *routine = find_builtin(usage->program, builtin);
    return strcmp(when, "named") ? usage->routine_times[routine->id] & parse_times(when) : routine->is_used;
}
