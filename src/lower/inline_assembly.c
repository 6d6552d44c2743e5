/* `asm` blocks: turns the names in them into objects, functions and numbers. */
#include "lower/codes.h"
#include "lower/lowering.h"

/* What a name adds to an operand. Neither part of `symbol` is set for a plain number. */
typedef struct {
    AsmSymbol symbol;
    int number;
} Operand;

static Operand name_routine(Lowering *lower, Routine *routine, Span span) {
    if (routine->parameters.count) {
        diag_error(lower->diag, span, E_ASM_ROUTINE, "assembly cannot call '%s', which has parameters", routine->name);
        diag_fix(lower->diag, "call a procedure without parameters that takes its values from variables");
        return (Operand){0};
    }
    Function *function = need_instance(lower, routine, lower->builder.function->in_nmi, NULL)->function;
    function->is_pinned = true;
    return (Operand){.symbol.function = function};
}

static Operand name_variable(Lowering *lower, Variable *variable) {
    if (variable->storage == STORAGE_SUPPLIED && is_scalar(variable->type))
        return (Operand){.number = supplied_constant(lower, variable)->value};
    Place place = lower_place(lower, &(Expr){.kind = EXPR_VARIABLE, .variable = variable});
    assert(!place.index.low && place.memory->object_count == 1);
    Object *object = memory_object(lower, place.memory, 0);
    object->is_pinned = true;
    object->is_set_before_use = false;
    return (Operand){.symbol.object = object, .number = place.offset};
}

void lower_assembly(Lowering *lower, const Stmt *stmt) {
    Assembly *assembly = NEW(lower->arena, Assembly);
    AsmCode *code = NEW(lower->arena, AsmCode);
    code->label_count = stmt->assembly->label_count;
    FOR_EACH (AsmLine, line, stmt->assembly->lines) {
        if (line.mnemonic && line.symbol >= 0) {
            AsmName name = stmt->symbols.items[line.symbol];
            Operand operand =
                name.routine ? name_routine(lower, name.routine, line.span) : name_variable(lower, name.variable);
            line.number += operand.number;
            line.symbol = -1;
            if (operand.symbol.object || operand.symbol.function) {
                line.symbol = assembly->symbols.count;
                PUSH(lower->arena, assembly->symbols, operand.symbol);
            }
        }
        PUSH(lower->arena, code->lines, line);
    }
    assembly->code = code;
    build_value(&lower->builder, OP_ASM, 0)->assembly = assembly;
}
