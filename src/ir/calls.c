/* The call graph, and what each function may read and write. */
#include "ir/analysis.h"

static void add_callees(const Function *function, FunctionList *callees, Arena *scratch) {
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next) {
            if (value->op == OP_CALL || (ir_is_hard(value->op) && value->callee))
                PUSH(scratch, *callees, value->callee);
            else if (value->op == OP_ASM)
                FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
                    if (symbol.function)
                        PUSH(scratch, *callees, symbol.function);
        }
}

typedef struct {
    Function *function;
    int first_callee; /* where its callees start in the shared stack */
} Visit;

void ir_order_functions(Module *module, Arena *scratch) {
    bool *seen = NEW_ARRAY(scratch, bool, module->functions.count);
    FunctionList order = {0}, callees = {0};
    VEC(Visit) path = {0};
    PUSH(scratch, callees, module->reset);
    if (module->nmi)
        PUSH(scratch, callees, module->nmi);
    while (callees.count || path.count) {
        if (path.count && callees.count == LAST(path).first_callee) {
            PUSH(scratch, order, POP(path).function);
            continue;
        }
        Function *function = POP(callees);
        if (seen[function->id])
            continue;
        seen[function->id] = true;
        PUSH(scratch, path, (Visit){function, callees.count});
        add_callees(function, &callees, scratch);
    }
    module->functions.count = order.count;
    for (int i = 0; i < order.count; i++) {
        module->functions.items[i] = order.items[i];
        order.items[i]->id = i;
    }
}

static void add_callee_effects(Function *function, const Function *callee) {
    int words = function->module->effect_words;
    bits_unite(function->reads, callee->reads, words);
    bits_unite(function->writes, callee->writes, words);
    function->has_side_effects |= callee->has_side_effects;
    function->waits |= callee->waits;
}

static void add_effects(Function *function, const Value *value) {
    if (value->op == OP_CALL) {
        add_callee_effects(function, value->callee);
    } else if (value->op == OP_ASM) {
        function->has_side_effects = true;
        bits_unite(function->reads, function->module->pinned, function->module->effect_words);
        bits_unite(function->writes, function->module->pinned, function->module->effect_words);
        FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
            if (symbol.function)
                add_callee_effects(function, symbol.function);
    } else if (value->op == OP_SYNC) {
        function->has_side_effects = function->waits = true;
    } else if (value->op == OP_FORGET) {
        bits_add(function->writes, value->object->id);
    } else if (ir_is_access(value) && value->object->kind != OBJECT_ROM) {
        bits_add(value->op == OP_LOAD ? function->reads : function->writes, value->object->id);
        function->has_side_effects |= ir_is_ordered(value);
    }
}

void ir_find_effects(Module *module) {
    module->effect_words = bits_words(module->objects.count);
    module->pinned = bits_new(module->arena, module->objects.count);
    FOR_EACH (Object *, object, module->objects)
        if (object->is_pinned)
            bits_add(module->pinned, object->id);
    FOR_EACH (Function *, function, module->functions) {
        function->reads = bits_new(module->arena, module->objects.count);
        function->writes = bits_new(module->arena, module->objects.count);
    }
    FOR_EACH (Function *, function, module->functions) {
        function->has_side_effects = function->waits = false;
        FOR_EACH (Block *, block, function->blocks)
            for (const Value *value = block->first; value; value = value->next)
                add_effects(function, value);
    }
}

static bool function_touches(const Function *function, const Object *object, bool writing) {
    if (!writing && function->waits && object->is_kept)
        return true;
    return bits_has(writing ? function->writes : function->reads, object->id);
}

static bool may_touch(const Value *value, const Object *object, bool writing) {
    if (object->kind == OBJECT_ROM)
        return false;
    if (value->op == OP_CALL)
        return function_touches(value->callee, object, writing);
    if (value->op == OP_SYNC)
        return !writing && object->is_kept;
    if (value->op != OP_ASM)
        return false;
    FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
        if (symbol.function && function_touches(symbol.function, object, writing))
            return true;
    return object->is_pinned;
}

bool ir_may_read(const Value *value, const Object *object) { return may_touch(value, object, false); }
bool ir_may_write(const Value *value, const Object *object) { return may_touch(value, object, true); }
