/* Definite assignment: no scalar is read on a path that has not assigned it.
 *
 * The walk keeps the set of assigned variables; where no path leads, the set is full. Each routine is walked once,
 * after those that it calls, and is summed up by what it requires on entry and what it provides on return. Both cover
 * globals and `var` parameters.
 *
 * A few rules accept a variable as assigned without proof. If any was used, a second, strict walk goes without them,
 * and gives an initial zero to each variable that it would have reported. That keeps the promise that tree.h makes. */
#include <string.h>

#include "front/checker.h"

enum { UNTRACKED = -1 };

typedef struct {
    Bits *required, *provided;
} Summary;

typedef struct {
    Checker *c;
    bool is_strict, has_assumed;
    int *slot;            /* by variable: its bit */
    bool *is_reported;    /* by variable */
    Summary *summaries;   /* by routine */
    VariableList by_slot; /* globals, padded to whole words, then the current routine's own */
    int global_words, words;
    Bits *set_by_routines; /* the globals that some routine provides */
    VEC(Bits *) spare;
    int spare_words;

    const Routine *routine;
    Bits *required;
    Bits *now, *at_exit, *at_break, *at_continue;
} Flow;

/* ---- Sets ---- */

static Bits *copy_of(Flow *f, const Bits *set) {
    Bits *copy = f->spare.count ? POP(f->spare) : NEW_ARRAY(f->c->arena, Bits, f->spare_words);
    return memcpy(copy, set, f->words * sizeof(Bits));
}

static void release(Flow *f, Bits *set) { PUSH(f->c->arena, f->spare, set); }
static void make_full(const Flow *f, Bits *set) { memset(set, 0xFF, f->words * sizeof(Bits)); }

static Bits *full_set(Flow *f) {
    Bits *set = copy_of(f, f->now);
    make_full(f, set);
    return set;
}

static void intersect(const Flow *f, Bits *set, const Bits *other) {
    for (int i = 0; i < f->words; i++)
        set[i] &= other[i];
}

/* Another path joins this one. */
static void join(Flow *f, Bits *other) {
    intersect(f, f->now, other);
    release(f, other);
}

/* Goes on along another path, and gives the set of the one that it leaves. */
static Bits *switch_to(Flow *f, Bits *other) {
    Bits *left = f->now;
    f->now = other;
    return left;
}

static void jump(Flow *f, Bits *target) {
    intersect(f, target, f->now);
    make_full(f, f->now);
}

/* ---- Reads and writes ---- */

static int slot_of(const Flow *f, const Variable *variable) { return variable ? f->slot[variable->id] : UNTRACKED; }
static Variable *whole_variable(const Expr *expr) { return expr->kind == EXPR_VARIABLE ? expr->variable : NULL; }

static void assign(Flow *f, const Variable *variable) {
    if (slot_of(f, variable) != UNTRACKED)
        bits_add(f->now, slot_of(f, variable));
}

/* These two count variables as assigned without proof. */
static void assume(Flow *f, const Variable *variable) {
    f->has_assumed |= slot_of(f, variable) != UNTRACKED;
    if (!f->is_strict)
        assign(f, variable);
}

static void assume_all(Flow *f, const Bits *set, int words) {
    if (!f->is_strict)
        f->has_assumed |= bits_unite(f->now, set, words);
}

static void start_at_zero(Variable *variable) {
    static const uint8_t zeros[2] = {0};
    variable->initial = zeros;
}

/* For a routine that assembly or linked code may call at any time. */
static void zero_requirements(const Flow *f, const Bits *required) {
    FOR_EACH_BIT (slot, required, f->global_words)
        start_at_zero(f->by_slot.items[slot]);
}

/* Deals with a variable that is needed but may be unassigned. True when that is an error worth showing. */
static bool should_report(Flow *f, Variable *variable) {
    if (f->is_strict) {
        start_at_zero(variable);
        return false;
    }
    Checker *c = f->c;
    bool is_result = variable == f->routine->result;
    bool is_noise = f->is_reported[variable->id] || intern_string(&c->names, variable->name)->is_doubted ||
                    (is_result && intern_string(&c->names, f->routine->name)->is_doubted);
    f->is_reported[variable->id] = true;
    return !is_noise;
}

/* `reader` is the routine that does the reading, or NULL when it happens right at `span`. */
static void read_variable(Flow *f, Variable *variable, Span span, const Routine *reader) {
    Checker *c = f->c;
    int slot = slot_of(f, variable);
    if (slot == UNTRACKED || bits_has(f->now, slot))
        return;
    bits_add(f->now, slot);
    if (variable->storage != STORAGE_LOCAL && f->routine != c->program->main) {
        bits_add(f->required, slot);
        return;
    }
    if (!should_report(f, variable))
        return;
    if (variable == f->routine->result)
        reject(c, span, E_NO_RESULT, say(c, "the result of '%s' may be read before it is assigned", f->routine->name),
               "assign it first");
    else
        reject(c, span, E_UNASSIGNED,
               reader ? say(c, "'%s' may read '%s' before it is assigned", reader->name, variable->name)
                      : say(c, "'%s' may be read before it is assigned", variable->name),
               say(c, "assign it on every path that leads here, or give it a value where it is declared, on line %d",
                   span_line(variable->span)));
}

static void require_globals(Flow *f, const Routine *routine, Span span) {
    const Bits *required = routine ? f->summaries[routine->id].required : NULL;
    for (int word = 0; required && word < f->global_words; word++) {
        if (f->routine != f->c->program->main) {
            f->required[word] |= required[word] & ~f->now[word];
            f->now[word] |= required[word];
        }
        for (Bits rest = required[word] & ~f->now[word]; rest; rest &= rest - 1)
            read_variable(f, f->by_slot.items[word * 64 + bits_next(&rest, 1, 0)], span, routine);
    }
}

/* ---- Expressions ---- */

static void walk(Flow *f, const Expr *expr);

static void walk_indexes(Flow *f, const Expr *place) {
    if (place->kind != EXPR_VARIABLE)
        walk(f, place);
}

/* Goes on where the condition is true, and gives the set where it is false. */
static Bits *walk_condition(Flow *f, const Expr *expr) {
    if (expr->kind == EXPR_NOT)
        return switch_to(f, walk_condition(f, expr->left));
    if (expr->kind == EXPR_CONSTANT && !is_poison(expr))
        return expr->value ? full_set(f) : switch_to(f, full_set(f));
    if (expr->kind == EXPR_AND_THEN) {
        Bits *first = walk_condition(f, expr->left), *second = walk_condition(f, expr->right);
        intersect(f, first, second);
        release(f, second);
        return first;
    }
    if (expr->kind == EXPR_OR_ELSE) {
        Bits *first_true = switch_to(f, walk_condition(f, expr->left));
        Bits *both_false = walk_condition(f, expr->right);
        join(f, first_true);
        return both_false;
    }
    walk(f, expr);
    return copy_of(f, f->now);
}

static void walk_failed_call(Flow *f, const Expr *call) {
    FOR_EACH (const Expr *, argument, call->arguments) {
        assign(f, whole_variable(argument));
        walk(f, argument);
    }
    bits_unite(f->now, f->set_by_routines, f->global_words);
}

static void walk_arguments(Flow *f, const Expr *call) {
    int count = call->arguments.count, first = find_attribute(&call->routine->attributes, "handle_last") != NULL;
    for (int step = 0; step < count; step++) {
        int i = (first + step) % count;
        bool is_reference = call->routine->parameters.items[i]->storage == STORAGE_REFERENCE;
        (is_reference ? walk_indexes : walk)(f, call->arguments.items[i]);
    }
}

/* Without a summary, a builtin reads and writes its `var` arguments, and linked code is trusted with them. */
static void walk_call(Flow *f, const Expr *call) {
    const Routine *routine = call->routine;
    Summary summary = f->summaries[routine->id];
    walk_arguments(f, call);
    FOR_EACH (const Variable *, parameter, routine->parameters) {
        const Expr *argument = call->arguments.items[parameter_at];
        int slot = slot_of(f, parameter);
        bool is_read = parameter->is_read_only || routine->is_runtime ||
                       (summary.required && slot != UNTRACKED && bits_has(summary.required, slot));
        if (parameter->storage == STORAGE_REFERENCE && is_read)
            read_variable(f, whole_variable(argument), argument->span, routine);
    }
    require_globals(f, routine, call->span);
    FOR_EACH (const Variable *, parameter, routine->parameters) {
        Variable *variable = whole_variable(call->arguments.items[parameter_at]);
        int slot = slot_of(f, parameter);
        if (parameter->storage != STORAGE_REFERENCE || parameter->is_read_only)
            continue;
        if (!summary.provided || slot == UNTRACKED)
            assume(f, variable);
        else if (bits_has(summary.provided, slot))
            assign(f, variable);
    }
    if (summary.provided)
        bits_unite(f->now, summary.provided, f->global_words);
    if (call->span.offset == f->c->run.offset && call->span.source == f->c->run.source)
        require_globals(f, f->c->program->vblank, f->c->vblank_name);
}

static void walk(Flow *f, const Expr *expr) {
    if (!expr)
        return;
    if (expr->kind == EXPR_VARIABLE) {
        read_variable(f, expr->variable, expr->span, NULL);
    } else if (expr->kind == EXPR_CALL) {
        (expr->routine ? walk_call : walk_failed_call)(f, expr);
    } else if (expr->kind == EXPR_AND_THEN || expr->kind == EXPR_OR_ELSE) {
        join(f, walk_condition(f, expr));
    } else {
        bool is_left_first = expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MIN || expr->kind == EXPR_MAX ||
                             expr->kind == EXPR_STRING_CHARACTER || is_poison(expr);
        walk(f, is_left_first ? expr->left : expr->right);
        walk(f, is_left_first ? expr->right : expr->left);
    }
}

/* ---- Statements ---- */

static void walk_block(Flow *f, const StmtList *block);

/* NES Pascal 0.5.13 keeps what an `until` condition assigns, even when a `break` skips it. */
static void assume_condition(Flow *f, const Expr *expr) {
    if (!expr)
        return;
    if (expr->kind == EXPR_CALL && expr->routine && f->summaries[expr->routine->id].provided)
        assume_all(f, f->summaries[expr->routine->id].provided, f->global_words);
    FOR_EACH (const Expr *, argument, expr->arguments)
        assume_condition(f, argument);
    assume_condition(f, expr->left);
    if (expr->kind != EXPR_AND_THEN && expr->kind != EXPR_OR_ELSE)
        assume_condition(f, expr->right);
}

/* One pass is enough, since a second would start with no fewer variables assigned. */
static void walk_loop(Flow *f, const Stmt *loop) {
    Bits *outer_break = f->at_break, *outer_continue = f->at_continue;
    if (loop->kind == STMT_FOR) {
        walk(f, loop->value);
        assign(f, whole_variable(loop->target));
        walk(f, loop->limit);
    }
    f->at_break = loop->kind == STMT_WHILE ? walk_condition(f, loop->value)
                  : loop->kind == STMT_FOR ? copy_of(f, f->now)
                                           : full_set(f);
    f->at_continue = full_set(f);
    walk_block(f, &loop->body);
    join(f, f->at_continue);
    if (loop->kind == STMT_REPEAT) {
        release(f, walk_condition(f, loop->value));
        join(f, f->at_break);
        assume_condition(f, loop->value);
    } else {
        release(f, switch_to(f, f->at_break));
    }
    f->at_break = outer_break;
    f->at_continue = outer_continue;
}

static bool lists_every_value(const Stmt *statement) {
    int listed = 0;
    FOR_EACH (CaseArm, arm, statement->arms)
        FOR_EACH (Interval, range, arm.ranges)
            listed += range.high - range.low + 1;
    return listed > statement->value->type->high - statement->value->type->low;
}

static void walk_case(Flow *f, const Stmt *statement) {
    walk(f, statement->value);
    Bits *after_arms = full_set(f);
    FOR_EACH (CaseArm, arm, statement->arms) {
        Bits *before = copy_of(f, f->now);
        walk_block(f, &arm.body);
        intersect(f, after_arms, f->now);
        release(f, switch_to(f, before));
    }
    walk_block(f, &statement->otherwise);
    /* A cast can still make a value that no arm lists. */
    if (is_poison(statement->value) || lists_every_value(statement))
        assume_all(f, after_arms, f->words);
    join(f, after_arms);
}

static void walk_assembly(Flow *f, const Stmt *statement) {
    FOR_EACH (AsmName, name, statement->symbols)
        assign(f, name.variable);
    FOR_EACH (AsmName, name, statement->symbols) {
        Summary summary = name.routine ? f->summaries[name.routine->id] : (Summary){0};
        if (summary.required) {
            zero_requirements(f, summary.required);
            assume_all(f, summary.provided, f->global_words);
        }
    }
}

static void walk_statement(Flow *f, const Stmt *statement) {
    Bits *other;
    switch (statement->kind) {
    case STMT_ASSIGN:
        walk_indexes(f, statement->target);
        walk(f, statement->value);
        assign(f, whole_variable(statement->target));
        break;
    case STMT_INCREMENT:
    case STMT_DECREMENT:
        walk_indexes(f, statement->target);
        walk(f, statement->value);
        read_variable(f, whole_variable(statement->target), statement->target->span, NULL);
        break;
    case STMT_CALL: walk(f, statement->value); break;
    case STMT_IF:
        other = walk_condition(f, statement->value);
        walk_block(f, &statement->body);
        other = switch_to(f, other);
        walk_block(f, &statement->otherwise);
        join(f, other);
        break;
    case STMT_WHILE:
    case STMT_REPEAT:
    case STMT_FOR: walk_loop(f, statement); break;
    case STMT_CASE: walk_case(f, statement); break;
    case STMT_WITH:
    case STMT_CREATE_ALL:
        walk_indexes(f, statement->target);
        walk_block(f, &statement->body);
        break;
    case STMT_BREAK: jump(f, f->at_break); break;
    case STMT_CONTINUE: jump(f, f->at_continue); break;
    case STMT_EXIT: jump(f, f->at_exit); break;
    case STMT_ASSERT:
        other = copy_of(f, f->now);
        walk(f, statement->value);
        join(f, other);
        break;
    case STMT_ASM: walk_assembly(f, statement); break;
    }
}

static void walk_block(Flow *f, const StmtList *block) {
    FOR_EACH (const Stmt *, statement, *block)
        walk_statement(f, statement);
}

/* ---- Routines ---- */

static void track(Flow *f, Variable *variable) {
    if (variable->initial || variable->is_read_only || is_aggregate(variable->type) ||
        variable->type->kind == TYPE_POISON)
        return;
    f->slot[variable->id] = f->by_slot.count;
    PUSH(f->c->arena, f->by_slot, variable);
}

static void start_routine(Flow *f, const Routine *routine) {
    f->routine = routine;
    f->by_slot.count = f->global_words * 64;
    FOR_EACH (Variable *, parameter, routine->parameters)
        if (parameter->storage == STORAGE_REFERENCE)
            track(f, parameter);
    FOR_EACH (Variable *, local, routine->locals)
        track(f, local);
    if (routine->result)
        track(f, routine->result);
    f->words = bits_words(f->by_slot.count);
    if (f->words > f->spare_words) {
        f->spare.count = 0;
        f->spare_words = f->words + 4;
    }
    f->required = NEW_ARRAY(f->c->arena, Bits, f->words);
    f->now = copy_of(f, f->required);
    f->at_exit = full_set(f);
}

static void walk_routine(Flow *f, const Routine *routine) {
    Checker *c = f->c;
    start_routine(f, routine);
    walk_block(f, &routine->body);
    join(f, f->at_exit);
    int result = slot_of(f, routine->result);
    if (result != UNTRACKED && !bits_has(f->now, result) && should_report(f, routine->result))
        reject(c, routine->span, E_NO_RESULT, say(c, "'%s' may return without a result", routine->name),
               "assign 'Result' on every path, or give it a value first");
    if (routine == c->program->main) {
        require_globals(f, c->program->update, c->update_name);
    } else {
        bits_unite(f->now, f->required, f->words);
        bits_unite(f->set_by_routines, f->now, f->global_words);
        f->summaries[routine->id] = (Summary){f->required, arena_copy(c->arena, f->now, f->words * sizeof(Bits))};
    }
    if (routine->is_public)
        zero_requirements(f, f->required);
    release(f, f->now);
}

/* Nothing calls the main block, which comes last because it needs the callbacks' summaries too. */
static void walk_program(Flow *f, const RoutineList *callees_first) {
    FOR_EACH (const Routine *, routine, *callees_first) {
        const Declaration *declaration = f->c->notes.items[routine->id]->declaration;
        if (routine != f->c->program->main && (!declaration || declaration->body))
            walk_routine(f, routine);
    }
    walk_routine(f, f->c->program->main);
}

void check_definite_assignment(Checker *c, const RoutineList *callees_first) {
    const VariableList *variables = &c->program->variables;
    Flow f = {.c = c};
    f.slot = NEW_ARRAY(c->arena, int, variables->count);
    f.is_reported = NEW_ARRAY(c->arena, bool, variables->count);
    f.summaries = NEW_ARRAY(c->arena, Summary, c->notes.count);
    FOR_EACH (Variable *, variable, *variables) {
        f.slot[variable->id] = UNTRACKED;
        if (variable->storage == STORAGE_GLOBAL && !in_runtime(variable->span) && !variable->is_public)
            track(&f, variable);
    }
    do
        PUSH(c->arena, f.by_slot, NULL);
    while (f.by_slot.count % 64);
    f.global_words = bits_words(f.by_slot.count);
    f.set_by_routines = NEW_ARRAY(c->arena, Bits, f.global_words);
    walk_program(&f, callees_first);
    f.is_strict = f.has_assumed && !c->diag->error_count;
    if (f.is_strict)
        walk_program(&f, callees_first);
}
