/* Calls into linked code, and the functions through which it calls back. */
#include "ir/analysis.h"
#include "lower/codes.h"
#include "lower/lowering.h"

/* Room for the return addresses of about thirty nested C calls. */
enum { FOREIGN_STACK_BYTES = 64 };

static ForeignRoutine *find_foreign(const Lowering *lower, const Routine *routine) {
    FOR_EACH (ForeignRoutine *, linked, lower->options.foreign->routines)
        if (linked->routine == routine)
            return linked;
    UNREACHABLE();
}

void start_foreign(Lowering *lower) {
    static const char *const names[] = {"linked code", "linked variables and stack", "linked zero page"};
    Foreign *foreign = lower->options.foreign;
    for (ForeignArea area = 0; area < FOREIGN_AREA_COUNT; area++) {
        ObjectKind kind = area == FOREIGN_ROM ? OBJECT_ROM : OBJECT_GLOBAL;
        foreign->areas[area] = ir_new_object(lower->module, names[area], kind, MAX(foreign->sizes[area], 1));
        foreign->areas[area]->is_pinned = true;
    }
    foreign->areas[FOREIGN_ROM]->data = foreign->code;
    foreign->areas[FOREIGN_ZERO_PAGE]->needs_zero_page = true;
    FOR_EACH (ForeignRoutine *, linked, foreign->routines)
        linked->function = NULL;
    foreign->variable_objects = NEW_ARRAY(lower->arena, Object *, foreign->variables.count);
    FOR_EACH (Variable *, variable, foreign->variables)
        foreign->variable_objects[variable_at] = memory_object(lower, variable_memory(lower, variable, false), 0);
    lower->foreign_ram = NEW(lower->arena, Memory);
    *lower->foreign_ram =
        (Memory){.kind = OBJECT_GLOBAL, .is_packed = true, .object_count = 1, .objects = &foreign->areas[FOREIGN_RAM]};
}

static Place shared_place(const Lowering *lower, int offset, const Type *type) {
    return (Place){.memory = lower->foreign_ram, .type = type, .entries = 1, .offset = offset};
}

static Function *need_callback(Lowering *lower, ForeignRoutine *linked) {
    if (!linked->function) {
        Instance *instance = NEW(lower->arena, Instance);
        *instance = (Instance){linked->routine, ir_new_function(lower->module, linked->routine->name), NULL};
        linked->function = instance->function;
        linked->function->span = linked->routine->span;
        linked->function->is_pinned = true;
        PUSH(lower->arena, lower->queue, instance);
    }
    return linked->function;
}

/* C can hand a routine's address to another file, so any is assumed to be called unless that could look recursive. */
static bool may_call_back(Lowering *lower, const Routine *external, const ForeignRoutine *linked) {
    if (!external || !linked->is_imported)
        return false;
    FOR_EACH (Routine *, importer, linked->importers)
        if (importer == external)
            return true;
    return !routine_effects(lower, linked->routine)->calls_external;
}

static void call_stub(Lowering *lower, int entry, const Routine *external) {
    const Foreign *foreign = lower->options.foreign;
    Assembly *assembly = NEW(lower->arena, Assembly);
    for (ForeignArea area = 0; area < FOREIGN_AREA_COUNT; area++)
        PUSH(lower->arena, assembly->symbols, (AsmSymbol){.object = foreign->areas[area]});
    for (int i = 0; i < foreign->variables.count; i++)
        PUSH(lower->arena, assembly->symbols, (AsmSymbol){.object = foreign->variable_objects[i]});
    FOR_EACH (ForeignRoutine *, linked, foreign->routines)
        if (may_call_back(lower, external, linked))
            PUSH(lower->arena, assembly->symbols, (AsmSymbol){.function = need_callback(lower, linked)});
    AsmCode *code = NEW(lower->arena, AsmCode);
    PUSH(lower->arena, code->lines,
         (AsmLine){lower->builder.origin->span, -1, "jsr", SYNTAX_DIRECT, PART_WHOLE, entry, -1, FOREIGN_ROM});
    assembly->code = code;
    assembly->stack_bytes = FOREIGN_STACK_BYTES;
    build_value(&lower->builder, OP_ASM, 0)->assembly = assembly;
}

void initialise_foreign(Lowering *lower) { call_stub(lower, lower->options.foreign->start_entry, NULL); }

void lower_external(Lowering *lower, const Routine *routine) {
    if (lower->builder.function->in_nmi) {
        diag_error(lower->diag, routine->span, E_EXTERNAL_IN_VBLANK,
                   "the VBlank callback reaches '%s', whose time cannot be bounded because it is external",
                   routine->name);
        diag_fix(lower->diag, "call it from the update callback instead");
        return;
    }
    const ForeignRoutine *linked = find_foreign(lower, routine);
    FOR_EACH (Variable *, parameter, routine->parameters) {
        const Binding *argument = &variable_facts(lower, parameter)->binding;
        Place place = shared_place(lower, linked->offsets.items[parameter_at], parameter->type);
        if (is_scalar(parameter->type))
            store_place(lower, place, read_binding(lower, argument, parameter->type));
        else
            copy_place(lower, place, argument->place);
    }
    call_stub(lower, linked->entry, routine);
    FOR_EACH (Variable *, parameter, routine->parameters)
        if (parameter->storage == STORAGE_REFERENCE && !parameter->is_read_only)
            copy_place(lower, variable_facts(lower, parameter)->binding.place,
                       shared_place(lower, linked->offsets.items[parameter_at], parameter->type));
    if (routine->result)
        write_binding(lower, &variable_facts(lower, routine->result)->binding,
                      load_place(lower, shared_place(lower, linked->result_offset, routine->result->type)));
}

void lower_callback(Lowering *lower, Routine *routine) {
    const ForeignRoutine *linked = find_foreign(lower, routine);
    Activation activation = {.routine = routine};
    lower->activation = &activation;
    set_origin(lower, routine->span);
    Binding *arguments = NEW_ARRAY(&lower->scratch, Binding, routine->parameters.count);
    FOR_EACH (Variable *, parameter, routine->parameters) {
        Place place = shared_place(lower, linked->offsets.items[parameter_at], parameter->type);
        arguments[parameter_at] = parameter->storage == STORAGE_REFERENCE
                                      ? (Binding){.kind = BOUND_PLACE, .place = place}
                                      : (Binding){.kind = BOUND_VALUE, .value = load_place(lower, place)};
    }
    Scalar result = call_with_bindings(lower, routine, arguments);
    if (routine->result)
        store_place(lower, shared_place(lower, linked->result_offset, routine->result->type), result);
    build_return(&lower->builder, NULL);
    lower->activation = NULL;
}

static const Function *callee_not_before(const Value *value, const Function *caller) {
    if (value->op == OP_CALL && value->callee->id >= caller->id)
        return value->callee;
    for (int i = 0; value->op == OP_ASM && i < value->assembly->symbols.count; i++) {
        const Function *callee = value->assembly->symbols.items[i].function;
        if (callee && callee->id >= caller->id)
            return callee;
    }
    return NULL;
}

void check_foreign_recursion(Lowering *lower) {
    ir_order_functions(lower->module, &lower->scratch);
    FOR_EACH (Function *, function, lower->module->functions)
        FOR_EACH (Block *, block, function->blocks)
            FOR_EACH_VALUE (value, block) {
                const Function *callee = callee_not_before(value, function);
                if (!callee)
                    continue;
                diag_error(lower->diag, callee->span, E_LINKED_RECURSION,
                           "'%s' could call itself through linked code, by way of '%s'", callee->name, function->name);
                diag_fix(lower->diag, "move what the public routine calls to a linked file that does not call it back");
                return;
            }
}
