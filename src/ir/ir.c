#include "ir/ir.h"

#include <string.h>

Module *ir_new_module(Arena *arena) {
    Module *module = NEW(arena, Module);
    module->arena = arena;
    module->constants = NEW_ARRAY(arena, Value, CONSTANT_COUNT);
    for (int i = 0; i < CONSTANT_COUNT; i++)
        module->constants[i] = (Value){.op = OP_CONST, .id = i, .number = i, .range = {i, i, i}, .carry_out = -1};
    return module;
}

Object *ir_new_object(Module *module, const char *name, ObjectKind kind, int size) {
    Object *object = NEW(module->arena, Object);
    *object = (Object){.id = module->objects.count, .name = name, .kind = kind, .size = size};
    if (kind == OBJECT_PORT)
        object->sharing = SHARED_VOLATILE;
    PUSH(module->arena, module->objects, object);
    return object;
}

Function *ir_new_function(Module *module, const char *name) {
    Function *function = NEW(module->arena, Function);
    *function =
        (Function){.id = module->functions.count, .name = name, .module = module, .value_count = CONSTANT_COUNT};
    PUSH(module->arena, module->functions, function);
    ir_new_block(function);
    return function;
}

Block *ir_new_block(Function *function) {
    Block *block = NEW(function->module->arena, Block);
    block->id = function->blocks.count;
    block->function = function;
    PUSH(function->module->arena, function->blocks, block);
    return block;
}

/* Any instruction can become one of three arguments in place, and a phi grows by doubling. */
static int argument_room(int count) {
    if (count <= 3)
        return 3;
    int room = 4;
    while (room < count)
        room *= 2;
    return room;
}

Value *ir_new_value(Function *function, Op op, int arg_count, const Origin *origin) {
    Value *value = arena_alloc(function->module->arena, sizeof(Value) + argument_room(arg_count) * sizeof(Value *));
    value->op = op;
    value->id = function->value_count++;
    value->arg_count = arg_count;
    value->args = (Value **)(value + 1);
    value->range = (Range){0, 255, 255};
    value->carry_out = -1;
    value->origin = origin;
    return value;
}

void ir_insert(Block *block, Value *before, Value *value) {
    value->block = block;
    value->next = before;
    value->previous = before ? before->previous : block->last;
    *(value->previous ? &value->previous->next : &block->first) = value;
    *(before ? &before->previous : &block->last) = value;
}

void ir_remove(Value *value) {
    *(value->previous ? &value->previous->next : &value->block->first) = value->next;
    *(value->next ? &value->next->previous : &value->block->last) = value->previous;
    value->block = NULL;
}

void ir_replace(Value *value, Value *replacement) {
    assert(ir_resolve(replacement) != value);
    ir_remove(value);
    value->replacement = replacement;
}

void ir_resolve_all(Function *function) {
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next)
            ir_resolve_args(value);
}

void ir_add_edge(Block *from, Block *to) {
    Arena *arena = to->function->module->arena;
    PUSH(arena, from->succs, to);
    PUSH(arena, to->preds, from);
    FOR_EACH_PHI (phi, to) {
        if (phi->arg_count == argument_room(phi->arg_count)) {
            Value **args = NEW_ARRAY(arena, Value *, argument_room(phi->arg_count + 1));
            phi->args = memcpy(args, phi->args, phi->arg_count * sizeof(Value *));
        }
        phi->args[phi->arg_count++] = NULL;
    }
}

void ir_remove_pred(Block *block, int index) {
    Block *moved = POP(block->preds);
    block->preds.items[index] = moved;
    FOR_EACH_PHI (phi, block)
        phi->args[index] = phi->args[--phi->arg_count];
}

static int index_in(const BlockList *list, const Block *block) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == block)
            return i;
    return -1;
}

int ir_pred_index(const Block *block, const Block *pred) { return index_in(&block->preds, pred); }
int ir_succ_index(const Block *block, const Block *succ) { return index_in(&block->succs, succ); }

Block *ir_split_edge(Block *from, Block *to) {
    Function *function = from->function;
    Block *middle = ir_new_block(function);
    middle->frequency = MIN(from->frequency, to->frequency);
    ir_insert(middle, NULL, ir_new_value(function, OP_JUMP, 0, from->last->origin));
    from->succs.items[ir_succ_index(from, to)] = middle;
    to->preds.items[ir_pred_index(to, from)] = middle;
    PUSH(function->module->arena, middle->preds, from);
    PUSH(function->module->arena, middle->succs, to);
    return middle;
}

Block *ir_split_block(Value *first) {
    Block *head = first->block, *tail = ir_new_block(head->function);
    tail->frequency = head->frequency;
    tail->first = first;
    tail->last = head->last;
    head->last = first->previous;
    *(head->last ? &head->last->next : &head->first) = NULL;
    first->previous = NULL;
    for (Value *value = first; value; value = value->next)
        value->block = tail;
    tail->succs = head->succs;
    head->succs = (BlockList){0};
    FOR_EACH (Block *, succ, tail->succs)
        succ->preds.items[ir_pred_index(succ, head)] = tail;
    return tail;
}

int ir_evaluate(Op op, int a, int b, int c) {
    switch (op) {
    case OP_ADD: return (a + b + c) & 255;
    case OP_CARRY: return a + b + c > 255;
    case OP_SUB: return (a - b - 1 + c) & 255;
    case OP_GE: return a - b - 1 + c >= 0;
    case OP_EQ: return a == b;
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_ROL: return (a * 2 + b) & 255;
    case OP_ROR: return a / 2 + b * 128;
    case OP_SIGN: return a >= 128 ? 255 : 0;
    case OP_MUL: return (a * b) & 255;
    case OP_MUL_HIGH: return a * b / 256;
    case OP_DIV: return b ? a / b : 255;
    case OP_MOD: return b ? a % b : a;
    default: UNREACHABLE();
    }
}
