/* The IR as text, for people who work on the compiler. */
#include "ir/analysis.h"

static const char *const op_names[] = {
    [OP_CONST] = "const", [OP_PARAM] = "param",   [OP_PHI] = "phi",       [OP_ADD] = "add",
    [OP_CARRY] = "carry", [OP_SUB] = "sub",       [OP_GE] = "ge",         [OP_EQ] = "eq",
    [OP_AND] = "and",     [OP_OR] = "or",         [OP_XOR] = "xor",       [OP_ROL] = "rol",
    [OP_ROR] = "ror",     [OP_SIGN] = "sign",     [OP_PAGE] = "page",     [OP_MUL] = "mul",
    [OP_DIV] = "div",     [OP_MOD] = "mod",       [OP_LOAD] = "load",     [OP_MUL_HIGH] = "mul_high",
    [OP_STORE] = "store", [OP_FORGET] = "forget", [OP_CALL] = "call",     [OP_ASM] = "asm",
    [OP_SYNC] = "sync",   [OP_BOUND] = "bound",   [OP_JUMP] = "jump",     [OP_BRANCH] = "branch",
    [OP_HALT] = "halt",   [OP_SWITCH] = "switch", [OP_RETURN] = "return", [OP_POINTER] = "pointer",
};

static void print_value(Arena *arena, Text *text, const Value *value) {
    text_format(arena, text, "    ");
    if (value->op <= OP_LOAD || value->op == OP_CALL)
        text_format(arena, text, "v%d = ", value->id);
    text_format(arena, text, "%s", op_names[value->op]);
    if (value->object)
        text_format(arena, text, " %s", value->object->name);
    if (value->op == OP_CALL)
        text_format(arena, text, " %s", value->callee->name);
    if (value->number || value->op == OP_PARAM)
        text_format(arena, text, "%+d", value->number);
    for (int i = 0; i < value->arg_count; i++) {
        const Value *arg = ir_resolve(value->args[i]);
        text_format(arena, text, ir_is_const(arg) ? " %d" : " v%d", arg->id);
    }
    if (ir_is_terminator(value->op))
        FOR_EACH (Block *, succ, value->block->succs)
            text_format(arena, text, " b%d", succ->id);
    if (value->range.low || value->range.high != 255)
        text_format(arena, text, "  [%d..%d]", value->range.low, value->range.high);
    text_format(arena, text, "\n");
}

void ir_print_function(Arena *arena, Text *text, const Function *function) {
    text_format(arena, text, "function %s\n", function->name);
    FOR_EACH (Block *, block, function->blocks) {
        text_format(arena, text, "  b%d: (%.3g)", block->id, (double)block->frequency);
        FOR_EACH (Block *, pred, block->preds)
            text_format(arena, text, "%s b%d", pred_at ? "" : " from", pred->id);
        text_format(arena, text, "\n");
        for (const Value *value = block->first; value; value = value->next)
            print_value(arena, text, value);
    }
}

void ir_print_module(Arena *arena, Text *text, const Module *module) {
    FOR_EACH (Function *, function, module->functions)
        ir_print_function(arena, text, function);
}
