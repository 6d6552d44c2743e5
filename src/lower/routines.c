/* Routines as functions. A reference has no address at run time: the routine is compiled for each variable that it
 * points into, and takes only the index within that variable. */
#include "front/front.h"
#include "lower/codes.h"
#include "lower/lowering.h"

/* Far more copied code than any cartridge holds, in nodes of the tree. */
enum { MAX_COPIED_WEIGHT = 400000, WEIGHT_OF_A_COPY = 20 };

typedef struct {
    uintptr_t *words;
    size_t size;
} Key;

static Key make_key(Arena *arena, const Routine *routine, bool in_nmi, const Place *references) {
    enum { WORDS_EACH = 7 };
    uintptr_t *words = NEW_ARRAY(arena, uintptr_t, 1 + WORDS_EACH * routine->parameters.count), *next = words;
    *next++ = (uintptr_t)routine->id * 2 + in_nmi;
    for (int i = 0; references && i < routine->parameters.count; i++) {
        const Place *place = &references[i];
        uintptr_t parts[WORDS_EACH] = {i,
                                       (uintptr_t)place->memory,
                                       place->plane,
                                       place->entries,
                                       place->offset,
                                       place->max_index,
                                       index_size(place)};
        for (int part = 0; place->memory && part < WORDS_EACH; part++)
            *next++ = parts[part];
    }
    return (Key){words, (size_t)(next - words) * sizeof *words};
}

Instance *find_instance(Lowering *lower, const Routine *routine, bool in_nmi, const Place *references) {
    Key key = make_key(&lower->scratch, routine, in_nmi, references);
    return table_get(&lower->instances, key.words, key.size);
}

static void count_copy(Lowering *lower, Routine *routine, bool in_nmi) {
    if (!routine_facts(lower, routine)->copies[in_nmi]++ || lower->copied_weight > MAX_COPIED_WEIGHT)
        return;
    lower->copied_weight += routine_weight(lower, routine) + WEIGHT_OF_A_COPY;
    if (lower->copied_weight <= MAX_COPIED_WEIGHT)
        return;
    diag_error(lower->diag, routine->span, E_TOO_MANY_COPIES,
               "'%s' and the routines around it are called with too many combinations of variables as `var` or "
               "`const` arguments",
               routine->name);
    diag_fix(lower->diag, "put those variables in one array and pass its elements, or pass them by value");
}

static Function *new_function(Lowering *lower, const Routine *routine, bool in_nmi, const Place *references) {
    Function *function = ir_new_function(lower->module, routine->name);
    function->span = routine->span;
    function->in_nmi = in_nmi;
    function->is_runtime = routine->is_runtime;
    function->has_result = routine->result != NULL;
    function->is_rare = find_attribute(&routine->attributes, "rare") != NULL;
    function->is_cold = find_attribute(&routine->attributes, "cold") != NULL;
    function->inlining = find_attribute(&routine->attributes, "inline")     ? INLINE_ALWAYS
                         : find_attribute(&routine->attributes, "noinline") ? INLINE_NEVER
                                                                            : INLINE_BY_COST;
    for (int i = 0; i < routine->parameters.count; i++)
        function->param_count +=
            references[i].memory ? index_size(&references[i]) : routine->parameters.items[i]->type->size;
    return function;
}

Instance *need_instance(Lowering *lower, Routine *routine, bool in_nmi, const Place *references) {
    Instance *instance = find_instance(lower, routine, in_nmi, references);
    if (instance)
        return instance;
    size_t size = sizeof(Place) * (size_t)routine->parameters.count;
    instance = NEW(lower->arena, Instance);
    instance->routine = routine;
    instance->references =
        references && size ? arena_copy(lower->arena, references, size) : arena_alloc(lower->arena, size + 1);
    instance->function = new_function(lower, routine, in_nmi, instance->references);
    Key key = make_key(lower->arena, routine, in_nmi, references);
    table_put(lower->arena, &lower->instances, key.words, key.size, instance);
    PUSH(lower->arena, lower->queue, instance);
    count_copy(lower, routine, in_nmi);
    return instance;
}

Routine *runtime_routine(const Lowering *lower, const char *name) {
    Routine *routine = find_runtime_routine(lower->program, name);
    assert(routine);
    return routine;
}

Function *runtime_function(Lowering *lower, const char *name, bool in_nmi) {
    return need_instance(lower, runtime_routine(lower, name), in_nmi, NULL)->function;
}

Object *result_high(Lowering *lower, const Routine *routine, bool in_nmi) {
    Object **object = &routine_facts(lower, routine)->result_high[in_nmi];
    if (!*object) {
        *object = ir_new_object(lower->module, arena_format(lower->arena, "%s.hi", routine->name), OBJECT_LOCAL, 1);
        (*object)->span = routine->span;
    }
    return *object;
}

static Binding *set_binding(Lowering *lower, const Variable *variable, Binding binding) {
    Binding *bound = &variable_facts(lower, variable)->binding;
    *bound = binding;
    return bound;
}

static Binding *bind_local(Lowering *lower, const Variable *variable) {
    if (is_scalar(variable->type) && !variable->is_referenced && !is_exposed(variable))
        return set_binding(lower, variable, (Binding){.kind = BOUND_SLOT, .slot = new_slot(lower)});
    Memory *memory = variable_memory(lower, variable, lower->builder.function->in_nmi);
    return set_binding(lower, variable, (Binding){.kind = BOUND_PLACE, .place = whole_place(memory)});
}

static void bind_parameter(Lowering *lower, const Variable *parameter, const Binding *argument) {
    bool needs_home = parameter->is_assigned || parameter->is_referenced || is_exposed(parameter);
    if (argument->kind == BOUND_VALUE && needs_home)
        write_binding(lower, bind_local(lower, parameter), argument->value);
    else
        set_binding(lower, parameter, *argument);
}

static void start_local(Lowering *lower, const Variable *local) {
    const Binding *binding = bind_local(lower, local);
    const uint8_t *initial = local->initial;
    const Type *type = local->type;
    if (binding->kind == BOUND_PLACE && binding->place.memory->kind == OBJECT_ROM)
        return;
    if (is_scalar(type)) {
        if (initial)
            write_binding(lower, binding,
                          scalar_constant(lower, initial[0] + initial[type->size - 1] * 256, type->size));
    } else if (initial) {
        Memory **table = &variable_facts(lower, local)->initial;
        if (!*table)
            *table = new_memory(lower, arena_format(lower->arena, "%s.initial", binding->place.memory->name), type,
                                OBJECT_ROM, initial);
        copy_place(lower, binding->place, whole_place(*table));
    } else if (!is_runtime_variable(local)) {
        clear_place(lower, binding->place);
    }
}

/* The copy that stands in for a reference belongs to the caller. */
static void end_local(Lowering *lower, const Variable *variable, const Binding *argument) {
    Binding *binding = &variable_facts(lower, variable)->binding;
    bool is_borrowed = argument && argument->kind == BOUND_PLACE &&
                       (variable->storage == STORAGE_REFERENCE || argument->place.memory->variable != variable);
    if (lower->builder.block && binding->kind == BOUND_PLACE && !is_borrowed)
        forget_memory(lower, binding->place.memory);
    binding->kind = BOUND_NOT;
}

Scalar lower_body(Lowering *lower, Routine *routine, const Binding *arguments, const Origin *inlined_at) {
    const StmtList *body = routine_body(lower->program, routine);
    Activation activation = {.routine = routine, .inlined_at = inlined_at}, *caller = lower->activation;
    lower->activation = &activation;
    const Origin *outer = set_origin(lower, routine->span);
    for (int i = 0; i < routine->parameters.count; i++)
        bind_parameter(lower, routine->parameters.items[i], &arguments[i]);
    FOR_EACH (Variable *, local, routine->locals)
        start_local(lower, local);
    if (routine->result)
        start_local(lower, routine->result);

    if (routine->is_external)
        lower_external(lower, routine);
    else if (lower->diag->error_count == lower->old_error_count)
        lower_statements(lower, body);
    if (activation.exit) {
        leave_to(lower, activation.exit);
        enter(lower, activation.exit);
    }

    Scalar result = {0};
    if (routine->result) {
        const Type *type = routine->result->type;
        result = lower->builder.block ? read_binding(lower, &variable_facts(lower, routine->result)->binding, type)
                                      : scalar_constant(lower, 0, type->size);
        end_local(lower, routine->result, NULL);
    }
    for (int i = 0; i < routine->parameters.count; i++)
        end_local(lower, routine->parameters.items[i], &arguments[i]);
    FOR_EACH (Variable *, local, routine->locals)
        end_local(lower, local, NULL);
    lower->activation = caller;
    if (outer)
        lower->builder.origin = outer;
    return result;
}

static Scalar take_parameter(Lowering *lower, int *count, int size) {
    Value *bytes[2] = {0};
    for (int i = 0; i < size; i++) {
        bytes[i] = build_value(&lower->builder, OP_PARAM, 0);
        bytes[i]->number = (*count)++;
    }
    return (Scalar){bytes[0], bytes[1]};
}

void lower_instance(Lowering *lower, const Instance *instance) {
    Routine *routine = instance->routine;
    Binding *arguments = NEW_ARRAY(&lower->scratch, Binding, routine->parameters.count);
    for (int i = 0, count = 0; i < routine->parameters.count; i++) {
        Place place = instance->references[i];
        if (place.memory) {
            place.index = take_parameter(lower, &count, index_size(&place));
            arguments[i] = (Binding){.kind = BOUND_PLACE, .place = place};
        } else {
            Scalar value = take_parameter(lower, &count, routine->parameters.items[i]->type->size);
            arguments[i] = (Binding){.kind = BOUND_VALUE, .value = value};
        }
    }
    Scalar result = lower_body(lower, routine, arguments, NULL);
    Builder *builder = &lower->builder;
    if (!builder->block)
        return;
    if (result.high)
        build_store(builder, (Address){.object = result_high(lower, routine, builder->function->in_nmi)}, result.high);
    if (builder->function == lower->module->reset)
        build_value(builder, OP_HALT, 0);
    else
        build_return(builder, result.low);
}
