#include <string.h>

#include "evaluator.h"

enum { BLACK = 0x0F };
enum { MOST_WAITS = 24, ENOUGH_STEPS = 12000, MOST_STEPS = 400000 };

typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_EXIT } Flow;

static int evaluate(Evaluator *e, const Expr *expr);
static Flow run_list(Evaluator *e, const StmtList *list);

void give_up(Evaluator *e, Span span, const char *reason) {
    e->trace.undefined = reason;
    e->trace.undefined_at = span;
    longjmp(e->finish, 1);
}

void cut_short(Evaluator *e, Span span, const char *reason) { give_up(e, span, e->waits < 2 ? reason : NULL); }

void take_step(Evaluator *e, Span span) {
    if (++e->trace.steps > MOST_STEPS)
        give_up(e, span, "the program runs too long");
}

static bool is_port(const Variable *variable) {
    return variable->storage == STORAGE_ABSOLUTE && variable->address >= FIRST_PORT && variable->address <= LAST_PORT;
}

/* Small and extreme values are likelier than chance, so that tests for them sometimes pass. */
static uint8_t next_input(Dice *dice) {
    static const uint8_t edges[] = {0, 0, 1, 2, 3, 127, 128, 254, 255};
    return dice_chance(dice, 25) ? DICE_PICK(dice, edges) : (uint8_t)dice_bits(dice);
}

static uint8_t *byte_of(Evaluator *e, const Variable *variable, int offset, Span span) {
    if (offset < 0 || offset >= variable->type->size)
        give_up(e, span, "an address is outside its variable");
    return e->storage[variable->id] + offset;
}

uint8_t read_byte(Evaluator *e, const Variable *variable, int offset, Span span) {
    if (!is_port(variable))
        return *byte_of(e, variable, offset, span);
    uint8_t value =
        variable->address == SMALL_INPUT_PORT ? (uint8_t)dice_roll(&e->input, -2, 7) : next_input(&e->input);
    PUSH(e->arena, e->trace.events, (Event){EVENT_READ, variable->address + offset, value, .span = span});
    return value;
}

void write_byte(Evaluator *e, const Variable *variable, int offset, uint8_t value, Span span) {
    if (is_port(variable))
        PUSH(e->arena, e->trace.events, (Event){EVENT_WRITE, variable->address + offset, value, .span = span});
    else
        *byte_of(e, variable, offset, span) = value;
}

static int wrap(const Type *type, int64_t value) {
    if (type->size == 1)
        return type->is_signed ? (int8_t)value : (uint8_t)value;
    return type->is_signed ? (int16_t)value : (uint16_t)value;
}

static bool is_place(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_ELEMENT || expr->kind == EXPR_FIELD;
}

static uint8_t *locate(Evaluator *e, const Expr *place) {
    if (place->kind == EXPR_VARIABLE)
        return e->storage[place->variable->id];
    const Type *outer = place->left->type;
    uint8_t *base = locate(e, place->left);
    if (place->kind == EXPR_FIELD)
        return base + outer->fields.items[place->value].offset;
    int index = evaluate(e, place->right);
    if (index < outer->low || index > outer->high)
        give_up(e, place->span, "an index is out of range");
    return base + (index - outer->low) * outer->element->size;
}

static int load(Evaluator *e, const Expr *place, const uint8_t *bytes) {
    if (place->kind == EXPR_VARIABLE && is_port(place->variable))
        return wrap(place->type, read_byte(e, place->variable, 0, place->span));
    return wrap(place->type, place->type->size == 1 ? bytes[0] : bytes[0] + 256 * bytes[1]);
}

static void store(Evaluator *e, const Expr *place, uint8_t *bytes, int value) {
    if (place->kind == EXPR_VARIABLE && is_port(place->variable))
        write_byte(e, place->variable, 0, (uint8_t)value, place->span);
    for (int i = 0; i < place->type->size; i++)
        bytes[i] = (uint8_t)((unsigned)value >> 8 * i);
}

static void wait_for_frame(Evaluator *e, Span span) {
    Bytes globals = {0};
    FOR_EACH (Variable *, variable, e->trace.globals)
        bytes_append(e->arena, &globals, e->storage[variable->id], (size_t)variable->type->size);
    if (!draw_scene(e->scene, &e->picture))
        cut_short(e, span, "more sprites are drawn than fit");
    e->shown = arena_copy(e->arena, &e->picture, sizeof e->picture);
    e->queued = 0;
    PUSH(e->arena, e->trace.events,
         (Event){.kind = EVENT_WAIT, .span = span, .globals = globals.items, .picture = e->shown});
    if (++e->waits == MOST_WAITS || (e->waits > 2 && e->trace.steps > ENOUGH_STEPS))
        longjmp(e->finish, 1);
    if (e->program->vblank)
        run_routine(e, e->program->vblank);
    tick_animations(e->scene);
}

static void initialise(Evaluator *e, const Variable *variable) {
    if (variable->initial)
        memcpy(e->storage[variable->id], variable->initial, (size_t)variable->type->size);
    else
        memset(e->storage[variable->id], 0, (size_t)variable->type->size);
}

static bool is_parameter(const Routine *routine, const Variable *variable) {
    FOR_EACH (Variable *, parameter, routine->parameters)
        if (parameter == variable)
            return true;
    return false;
}

void run_routine(Evaluator *e, const Routine *routine) {
    FOR_EACH (Variable *, local, routine->locals)
        if (local->storage == STORAGE_LOCAL && !is_parameter(routine, local))
            initialise(e, local);
    run_list(e, &routine->body);
}

/* The place itself for a reference, and otherwise a copy, since a later argument may call the same routine. */
static uint8_t *pass_argument(Evaluator *e, const Variable *parameter, const Expr *argument) {
    if (parameter->storage == STORAGE_REFERENCE && is_place(argument)) {
        if (argument->kind == EXPR_VARIABLE && is_port(argument->variable))
            give_up(e, argument->span, "a port is passed by reference");
        return locate(e, argument);
    }
    if (parameter->type->kind == TYPE_ARRAY || parameter->type->kind == TYPE_RECORD)
        return arena_copy(e->arena, locate(e, argument), (size_t)parameter->type->size);
    unsigned value = (unsigned)evaluate(e, argument);
    return arena_copy(e->arena, (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8)}, 2);
}

static int call(Evaluator *e, const Expr *expr) {
    const Routine *routine = expr->routine;
    uint8_t **arguments = NEW_ARRAY(e->arena, uint8_t *, expr->arguments.count);
    bool takes_handle_last = routine->is_runtime && strstr(routine->name, "sprite_set_");
    for (int i = 0; i < expr->arguments.count; i++) {
        int at = (i + takes_handle_last) % expr->arguments.count;
        arguments[at] = pass_argument(e, routine->parameters.items[at], expr->arguments.items[at]);
    }
    if (routine->is_runtime && !strcmp(routine->name, "wait_frame"))
        wait_for_frame(e, expr->span);
    if (routine->is_runtime)
        return run_builtin(e, expr, arguments);
    FOR_EACH (Variable *, parameter, routine->parameters)
        e->storage[parameter->id] = arguments[parameter_at];
    run_routine(e, routine);
    return routine->result ? load(e, expr, e->storage[routine->result->id]) : 0;
}

static bool contains(const Intervals *ranges, int value) {
    FOR_EACH (Interval, range, *ranges)
        if (value >= range.low && value <= range.high)
            return true;
    return false;
}

static int64_t combine(const Expr *expr, int64_t left, int64_t right) {
    int64_t count = MIN(right & (expr->right->type->size == 1 ? 0xFF : 0xFFFF), 16);
    switch (expr->kind) {
    case EXPR_ADD: return left + right;
    case EXPR_SUBTRACT: return left - right;
    case EXPR_MULTIPLY: return left * right;
    case EXPR_DIVIDE: return right ? left / right : -1;
    case EXPR_MODULO: return right ? left % right : left;
    case EXPR_SHIFT_LEFT: return left * (1 << count);
    case EXPR_SHIFT_RIGHT: return left < 0 ? ~(~left >> count) : left >> count;
    case EXPR_AND: return left & right;
    case EXPR_OR: return left | right;
    case EXPR_XOR: return left ^ right;
    case EXPR_EQUAL: return left == right;
    case EXPR_NOT_EQUAL: return left != right;
    case EXPR_LESS: return left < right;
    case EXPR_LESS_EQUAL: return left <= right;
    case EXPR_GREATER: return left > right;
    case EXPR_GREATER_EQUAL: return left >= right;
    default: UNREACHABLE();
    }
}

static int character(Evaluator *e, const Expr *expr) {
    const uint8_t *text = e->program->strings.items + evaluate(e, expr->left);
    int index = evaluate(e, expr->right);
    if (index < 1 || index > text[0])
        give_up(e, expr->span, "an index is outside its string");
    return text[index];
}

static int evaluate(Evaluator *e, const Expr *expr) {
    take_step(e, expr->span);
    switch (expr->kind) {
    case EXPR_CONSTANT: return expr->value;
    case EXPR_VARIABLE:
    case EXPR_ELEMENT:
    case EXPR_FIELD: return load(e, expr, locate(e, expr));
    case EXPR_CONVERT: return wrap(expr->type, evaluate(e, expr->left));
    case EXPR_CALL: return call(e, expr);
    case EXPR_NEGATE: return wrap(expr->type, -evaluate(e, expr->left));
    case EXPR_NOT:
        return expr->type->kind == TYPE_BOOLEAN ? !evaluate(e, expr->left) : wrap(expr->type, ~evaluate(e, expr->left));
    case EXPR_ABS: return wrap(expr->type, abs(evaluate(e, expr->left)));
    case EXPR_MIN:
    case EXPR_MAX: {
        int left = evaluate(e, expr->left), right = evaluate(e, expr->right);
        return expr->kind == EXPR_MIN ? MIN(left, right) : MAX(left, right);
    }
    case EXPR_IN: return contains(&expr->ranges, evaluate(e, expr->left));
    case EXPR_AND_THEN: return evaluate(e, expr->left) && evaluate(e, expr->right);
    case EXPR_OR_ELSE: return evaluate(e, expr->left) || evaluate(e, expr->right);
    case EXPR_STRING_LENGTH: return e->program->strings.items[evaluate(e, expr->left)];
    case EXPR_STRING_CHARACTER: return character(e, expr);
    case EXPR_CREATE: return created_handle(e->scene, expr->value, 0);
    default: {
        int right = evaluate(e, expr->right);
        int64_t exact = combine(expr, evaluate(e, expr->left), right);
        e->trace.traps |= expr->traps_on_carry && exact > expr->type->high;
        e->trace.traps |= !right && (expr->kind == EXPR_DIVIDE || expr->kind == EXPR_MODULO);
        return wrap(expr->type, exact);
    }
    }
}

static void assign(Evaluator *e, const Stmt *stmt) {
    const Expr *target = stmt->target;
    uint8_t *bytes = locate(e, target);
    if (target->type->kind == TYPE_ARRAY || target->type->kind == TYPE_RECORD) {
        memmove(bytes, locate(e, stmt->value), (size_t)target->type->size);
        e->trace.steps += target->type->size;
        return;
    }
    int value = evaluate(e, stmt->value);
    if (stmt->kind != STMT_ASSIGN)
        value = load(e, target, bytes) + (stmt->kind == STMT_INCREMENT ? value : -value);
    store(e, target, bytes, value);
}

/* Runs a loop's body once. False when that ends the loop, with `flow` set to what the loop passes on. */
static bool run_round(Evaluator *e, const Stmt *loop, Flow *flow) {
    take_step(e, loop->span);
    Flow inner = run_list(e, &loop->body);
    *flow = inner == FLOW_EXIT ? FLOW_EXIT : FLOW_NEXT;
    return inner == FLOW_NEXT || inner == FLOW_CONTINUE;
}

static Flow run_for(Evaluator *e, const Stmt *stmt) {
    const Expr *counter = stmt->target;
    uint8_t *bytes = locate(e, counter);
    store(e, counter, bytes, evaluate(e, stmt->value));
    int limit = evaluate(e, stmt->limit), step = stmt->counts_down ? -1 : 1;
    Flow flow = FLOW_NEXT;
    while (load(e, counter, bytes) * step <= limit * step && run_round(e, stmt, &flow) &&
           load(e, counter, bytes) != limit)
        store(e, counter, bytes, load(e, counter, bytes) + step);
    return flow;
}

static Flow run_case(Evaluator *e, const Stmt *stmt) {
    int value = evaluate(e, stmt->value);
    FOR_EACH (CaseArm, arm, stmt->arms)
        if (contains(&arm.ranges, value))
            return run_list(e, &arm.body);
    return run_list(e, &stmt->otherwise);
}

static void create_all(Evaluator *e, const Stmt *stmt) {
    uint8_t *handles = locate(e, stmt->target);
    for (int i = 0; i < stmt->target->type->size; i++)
        handles[i] = (uint8_t)created_handle(e->scene, stmt->site, i);
}

static Flow run(Evaluator *e, const Stmt *stmt) {
    Flow flow = FLOW_NEXT;
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_INCREMENT:
    case STMT_DECREMENT: assign(e, stmt); break;
    case STMT_CALL: evaluate(e, stmt->value); break;
    case STMT_IF: return run_list(e, evaluate(e, stmt->value) ? &stmt->body : &stmt->otherwise);
    case STMT_WHILE:
        while (evaluate(e, stmt->value) && run_round(e, stmt, &flow)) {
        }
        break;
    case STMT_REPEAT:
        while (run_round(e, stmt, &flow) && !evaluate(e, stmt->value)) {
        }
        break;
    case STMT_FOR: return run_for(e, stmt);
    case STMT_CASE: return run_case(e, stmt);
    case STMT_WITH: e->storage[stmt->variable->id] = locate(e, stmt->target); return run_list(e, &stmt->body);
    case STMT_BREAK: return FLOW_BREAK;
    case STMT_CONTINUE: return FLOW_CONTINUE;
    case STMT_EXIT: return FLOW_EXIT;
    case STMT_ASSERT: break;
    case STMT_ASM: run_assembly(e, stmt); break;
    case STMT_CREATE_ALL: create_all(e, stmt); break;
    }
    return flow;
}

static Flow run_list(Evaluator *e, const StmtList *list) {
    Flow flow = FLOW_NEXT;
    for (int i = 0; i < list->count && flow == FLOW_NEXT; i++)
        flow = run(e, list->items[i]);
    return flow;
}

Trace evaluate_program(Arena *arena, const Program *program) {
    Evaluator *e = NEW(arena, Evaluator);
    e->arena = arena;
    e->program = program;
    e->storage = NEW_ARRAY(arena, uint8_t *, program->variables.count);
    FOR_EACH (Variable *, variable, program->variables) {
        if (variable->span.source && variable->span.source->is_runtime)
            continue;
        e->storage[variable->id] = arena_alloc(arena, (size_t)variable->type->size);
        initialise(e, variable);
        if (variable->storage == STORAGE_GLOBAL && variable->is_assigned)
            PUSH(arena, e->trace.globals, variable);
    }
    e->shown = NEW(arena, Picture);
    memset(e->picture.palette, BLACK, sizeof e->picture.palette);
    e->scene = new_scene(arena, program);
    if (!setjmp(e->finish)) {
        if (!e->scene)
            give_up(e, program->main->span, "the sprite slots run out");
        run_routine(e, program->main);
        for (;;) {
            wait_for_frame(e, program->main->span);
            if (program->update)
                run_routine(e, program->update);
        }
    }
    return e->trace;
}
