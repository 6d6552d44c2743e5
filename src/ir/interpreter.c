#include "ir/interpreter.h"

#include "ir/range.h"

#include <string.h>

enum { GARBAGE = 0xA5 };

struct Interpreter {
    Arena *arena;
    const Module *module;
    InterpreterHooks hooks;
    long steps_left;
    RunResult state; /* RUN_RETURNED while all is well */
    const char *fault;
    uint8_t **objects; /* by id */
    uint8_t **frames;  /* by function: its values by id, then as many again for phis */
};

Interpreter *interpreter_new(Arena *arena, const Module *module, const InterpreterHooks *hooks, long max_steps) {
    Interpreter *interpreter = NEW(arena, Interpreter);
    *interpreter = (Interpreter){.arena = arena, .module = module, .hooks = *hooks, .steps_left = max_steps};
    interpreter->objects = NEW_ARRAY(arena, uint8_t *, module->objects.count);
    interpreter->frames = NEW_ARRAY(arena, uint8_t *, module->functions.count);
    return interpreter;
}

uint8_t *interpreter_bytes(Interpreter *interpreter, const Object *object) {
    uint8_t **bytes = &interpreter->objects[object->id];
    if (!*bytes) {
        *bytes = NEW_ARRAY(interpreter->arena, uint8_t, object->size);
        memset(*bytes, object->kind == OBJECT_LOCAL ? GARBAGE : 0, object->size);
    }
    return *bytes;
}

const char *interpreter_fault(const Interpreter *interpreter) { return interpreter->fault; }

static void end_run(Interpreter *interpreter, RunResult result) {
    if (interpreter->state == RUN_RETURNED)
        interpreter->state = result;
}

void interpreter_stop(Interpreter *interpreter) { end_run(interpreter, RUN_STOPPED); }

static void fail(Interpreter *interpreter, const Value *value, const char *cause) {
    if (interpreter->state == RUN_RETURNED)
        interpreter->fault = arena_format(interpreter->arena, "%s, block %d, value %d: %s",
                                          value->block->function->name, value->block->id, value->id, cause);
    end_run(interpreter, RUN_FAULT);
}

static int get(const uint8_t *frame, Value *value) {
    if (!value)
        return 0;
    value = ir_resolve(value);
    return ir_is_const(value) ? value->number : frame[value->id];
}

static int argument(const uint8_t *frame, const Value *value, int index) {
    return index < value->arg_count ? get(frame, value->args[index]) : 0;
}

static int page_offset(const uint8_t *frame, Value *page) {
    const Value *pointer = page ? ir_resolve(page) : NULL;
    if (!pointer || pointer->op != OP_POINTER)
        return 256 * get(frame, page);
    return (int16_t)(pointer->number + argument(frame, pointer, 0) + 256 * argument(frame, pointer, 1));
}

static int access_memory(Interpreter *interpreter, const uint8_t *frame, const Value *access) {
    const InterpreterHooks *hooks = &interpreter->hooks;
    const Object *object = access->object;
    int at = access->number + get(frame, ir_index(access)) + page_offset(frame, ir_page(access));
    if (at < 0 || at >= object->size) {
        fail(interpreter, access, arena_format(interpreter->arena, "byte %d is outside %s", at, object->name));
        return 0;
    }
    if (object->kind == OBJECT_PORT && access->op == OP_LOAD && hooks->read_port)
        return hooks->read_port(hooks->context, object->address + at);
    if (object->kind == OBJECT_PORT && access->op == OP_STORE && hooks->write_port)
        hooks->write_port(hooks->context, object->address + at, argument(frame, access, 0));
    if (access->op == OP_STORE)
        return interpreter_bytes(interpreter, object)[at] = argument(frame, access, 0);
    if (object->kind == OBJECT_ROM)
        return object->data[at];
    if (object->sharing == SHARED_VOLATILE && hooks->on_shared_load && !access->block->function->in_nmi)
        hooks->on_shared_load(hooks->context, interpreter, object);
    return interpreter_bytes(interpreter, object)[at];
}

static int run_function(Interpreter *interpreter, const Function *function, const Value *call, const uint8_t *caller);

static void run_assembly(Interpreter *interpreter, const Assembly *assembly) {
    if (interpreter->hooks.on_assembly) {
        interpreter->hooks.on_assembly(interpreter->hooks.context, interpreter, assembly);
        return;
    }
    FOR_EACH (AsmLine, line, assembly->code->lines) {
        bool calls = line.mnemonic && (!strcmp(line.mnemonic, "jsr") || !strcmp(line.mnemonic, "jmp"));
        if (calls && line.symbol >= 0 && assembly->symbols.items[line.symbol].function)
            interpret(interpreter, assembly->symbols.items[line.symbol].function);
    }
}

/* Any instruction but a parameter, a phi or a terminator. */
static int execute(Interpreter *interpreter, const uint8_t *frame, const Value *value) {
    const InterpreterHooks *hooks = &interpreter->hooks;
    switch (value->op) {
    case OP_PAGE: return argument(frame, value, 0);
    case OP_LOAD:
    case OP_STORE: return access_memory(interpreter, frame, value);
    case OP_FORGET: memset(interpreter_bytes(interpreter, value->object), GARBAGE, value->object->size); return 0;
    case OP_CALL: return run_function(interpreter, value->callee, value, frame);
    case OP_ASM: run_assembly(interpreter, value->assembly); return 0;
    case OP_SYNC:
        if (hooks->on_sync && !hooks->on_sync(hooks->context, interpreter))
            interpreter_stop(interpreter);
        return 0;
    case OP_POINTER:
    case OP_BOUND: return 0;
    default:
        return ir_evaluate(value->op, argument(frame, value, 0), argument(frame, value, 1), argument(frame, value, 2));
    }
}

static const Block *take_edge(uint8_t *frame, const Block *from, int successor) {
    const Block *to = from->succs.items[successor];
    uint8_t *incoming = frame + from->function->value_count;
    int pred = ir_pred_index(to, from);
    FOR_EACH_PHI (phi, to)
        incoming[phi->id] = get(frame, phi->args[pred]);
    FOR_EACH_PHI (phi, to)
        frame[phi->id] = incoming[phi->id];
    return to;
}

/* Nothing is recursive, and no function serves both threads, so each needs only one frame. */
static int run_function(Interpreter *interpreter, const Function *function, const Value *call, const uint8_t *caller) {
    uint8_t **slot = &interpreter->frames[function->id];
    uint8_t *frame = *slot ? *slot : (*slot = NEW_ARRAY(interpreter->arena, uint8_t, 2 * function->value_count));
    for (const Value *value = function->blocks.items[0]->first; interpreter->state == RUN_RETURNED;) {
        if (interpreter->steps_left-- <= 0)
            end_run(interpreter, RUN_OUT_OF_STEPS);
        int first = ir_is_terminator(value->op) ? argument(frame, value, 0) : 0;
        switch (value->op) {
        case OP_JUMP: value = take_edge(frame, value->block, 0)->first; continue;
        case OP_BRANCH: value = take_edge(frame, value->block, !first)->first; continue;
        case OP_SWITCH: value = take_edge(frame, value->block, value->cases[first])->first; continue;
        case OP_RETURN: return first;
        case OP_HALT: fail(interpreter, value, "reached a halt"); return 0;
        case OP_PHI: break;
        case OP_PARAM: frame[value->id] = call ? argument(caller, call, value->number) : 0; break;
        default: frame[value->id] = execute(interpreter, frame, value);
        }
        bool has_range = value->op <= OP_LOAD && !ir_is_address(value->op);
        if (has_range && interpreter->hooks.checks_ranges && !range_allows(value->range, frame[value->id]))
            fail(interpreter, value, arena_format(interpreter->arena, "%d is outside its range", frame[value->id]));
        value = value->next;
    }
    return 0;
}

RunResult interpret(Interpreter *interpreter, const Function *function) {
    run_function(interpreter, function, NULL, NULL);
    return interpreter->state;
}
