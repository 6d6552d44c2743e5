/* Calls. Where another copy of a routine would cost too much room and no alias could show the difference, a small
 * reference argument is copied in and out instead. */
#include "lower/lowering.h"

/* In nodes of the tree: how much code the copies of one routine may add up to, and those of all routines, before
 * arguments are copied instead. */
enum {
    COPIES_WEIGHT_FOR_SPEED = 900,
    COPIES_WEIGHT_FOR_SIZE = 40,
    ALL_COPIES_WEIGHT_FOR_SPEED = 4000,
    LEAST_WEIGHT = 30
};
enum { MAX_COPIED_BYTES = 32 };

typedef struct {
    Routine *routine;
    bool in_nmi;
    int count;
    Binding *arguments;
    Place *references; /* as in Instance, but with indexes */
    Place *originals;  /* `memory` is set where the argument is a copy of this */
} Call;

static const Variable *parameter_of(const Call *call, int i) { return call->routine->parameters.items[i]; }

static bool is_place(const Expr *expr) {
    return (expr->kind == EXPR_VARIABLE && (expr->variable->storage != STORAGE_SUPPLIED || !is_scalar(expr->type))) ||
           expr->kind == EXPR_ELEMENT || expr->kind == EXPR_FIELD;
}

static Place copy_into(Lowering *lower, Memory *memory, Place from) {
    copy_place(lower, whole_place(memory), from);
    return whole_place(memory);
}

static Binding evaluate_argument(Lowering *lower, const Expr *call, int i) {
    const Variable *parameter = call->routine->parameters.items[i];
    const Expr *expr = call->arguments.items[i];
    bool is_reference = parameter->storage == STORAGE_REFERENCE;
    if (is_scalar(parameter->type)) {
        if (!is_reference || !is_place(expr))
            return (Binding){.kind = BOUND_VALUE, .value = lower_value(lower, expr)};
        Binding binding = lower_target(lower, expr);
        if (binding.kind != BOUND_PLACE)
            binding = (Binding){.kind = BOUND_VALUE, .value = read_binding(lower, &binding, expr->type)};
        return binding;
    }
    Place place = lower_place(lower, expr);
    /* A later argument could change the value, or call this same routine. */
    for (int later = i + 1; !is_reference && later < call->arguments.count; later++) {
        if (place.memory->kind != OBJECT_ROM && expr_facts(lower, call->arguments.items[later]).calls) {
            place = copy_into(lower, new_memory(lower, parameter->name, expr->type, OBJECT_LOCAL, NULL), place);
            break;
        }
    }
    return (Binding){.kind = BOUND_PLACE, .place = place};
}

static bool may_overlap(Lowering *lower, const Place *a, const Place *b) {
    if (a->memory != b->memory)
        return false;
    if (!a->memory->is_packed)
        return a->plane < b->plane + plane_count(lower, b->type) && b->plane < a->plane + plane_count(lower, a->type);
    return a->index.low || b->index.low ||
           (a->offset < b->offset + b->type->size && b->offset < a->offset + a->type->size);
}

static bool may_notice(Lowering *lower, Routine *routine, const Variable *global, bool is_written) {
    if (!routine || routine->is_runtime)
        return false;
    const Effects *effects = routine_effects(lower, routine);
    return bits_has(effects->writes, global->id) ||
           (is_written && (effects->waits || bits_has(effects->reads, global->id)));
}

static bool is_var(const Variable *parameter) {
    return parameter->storage == STORAGE_REFERENCE && !parameter->is_read_only;
}

/* Whether nothing can tell a copy of argument `i`, which is a place, from the place itself. */
static bool is_unaliased(Lowering *lower, const Call *call, int i) {
    const Place *place = &call->arguments[i].place;
    bool is_written = is_var(parameter_of(call, i));
    for (int other = 0; other < call->count; other++)
        if (other != i && call->arguments[other].kind == BOUND_PLACE &&
            (is_written || is_var(parameter_of(call, other))) &&
            may_overlap(lower, place, &call->arguments[other].place))
            return false;
    const Variable *root = place->memory->variable;
    if (place->memory->kind == OBJECT_ROM || !root)
        return true;
    if (place->memory->kind == OBJECT_PORT || is_exposed(root))
        return false;
    if (place->memory->kind == OBJECT_LOCAL)
        return true;
    return !is_runtime_variable(root) && !may_notice(lower, call->routine, root, is_written) &&
           !may_notice(lower, lower->program->vblank, root, is_written);
}

static bool can_copy(Lowering *lower, const Call *call, int i) {
    const Variable *parameter = parameter_of(call, i);
    const Place *place = &call->arguments[i].place;
    if (call->arguments[i].kind != BOUND_PLACE || parameter->storage != STORAGE_REFERENCE)
        return false;
    if (parameter->type->size > MAX_COPIED_BYTES || place->memory->length)
        return false;
    if (place->memory->marks_handles && (is_handle(place->type) || call->routine->is_runtime))
        return false;
    return is_unaliased(lower, call, i);
}

/* A large value that the routine only reads can stay where it is. */
static bool can_borrow(Lowering *lower, const Call *call, int i) {
    const Variable *parameter = parameter_of(call, i);
    const Memory *memory = call->arguments[i].place.memory;
    bool is_temporary = memory->kind == OBJECT_LOCAL && !memory->variable;
    return parameter->type->size > MAX_COPIED_BYTES && !parameter->is_assigned && !is_exposed(parameter) &&
           !is_temporary && is_unaliased(lower, call, i);
}

static void copy_value_arguments(Lowering *lower, const Call *call) {
    for (int i = 0; i < call->count; i++) {
        Binding *argument = &call->arguments[i];
        if (argument->kind != BOUND_PLACE || parameter_of(call, i)->storage == STORAGE_REFERENCE ||
            can_borrow(lower, call, i))
            continue;
        Place value = argument->place;
        argument->place = copy_into(lower, variable_memory(lower, parameter_of(call, i), call->in_nmi), value);
        if (!value.memory->variable)
            forget_memory(lower, value.memory);
    }
}

static void describe_references(Lowering *lower, Call *call) {
    for (int i = 0; i < call->count; i++) {
        Place place = call->arguments[i].kind == BOUND_PLACE ? call->arguments[i].place : (Place){0};
        bool is_entry = place.memory && !place.memory->is_packed && place.entries > 1;
        call->references[i] = is_entry ? indexed_place(lower, place) : place;
    }
}

static bool has_enough_copies(Lowering *lower, const Call *call) {
    int copies = routine_facts(lower, call->routine)->copies[call->in_nmi];
    if (!copies || find_instance(lower, call->routine, call->in_nmi, call->references))
        return false;
    int weight = routine_weight(lower, call->routine);
    bool has_room = wants_speed(lower) && lower->copied_weight < ALL_COPIES_WEIGHT_FOR_SPEED;
    return (long)copies * MAX(weight, LEAST_WEIGHT) > (has_room ? COPIES_WEIGHT_FOR_SPEED : COPIES_WEIGHT_FOR_SIZE);
}

/* A `const` scalar goes by value whenever it can. */
static void choose_copies(Lowering *lower, Call *call) {
    for (int i = 0; i < call->count; i++) {
        const Variable *parameter = parameter_of(call, i);
        if (parameter->is_read_only && is_scalar(parameter->type) && can_copy(lower, call, i))
            call->arguments[i] = (Binding){.kind = BOUND_VALUE, .value = load_place(lower, call->arguments[i].place)};
    }
    describe_references(lower, call);
    if (!has_enough_copies(lower, call))
        return;
    for (int i = 0; i < call->count; i++) {
        if (!can_copy(lower, call, i))
            continue;
        call->originals[i] = call->arguments[i].place;
        Memory *copy = variable_memory(lower, parameter_of(call, i), call->in_nmi);
        call->references[i] = copy_into(lower, copy, call->originals[i]);
    }
}

static Scalar emit_call(Lowering *lower, Builder *builder, const Instance *instance, const Scalar *arguments) {
    const Routine *routine = instance->routine;
    Value **bytes = NEW_ARRAY(&lower->scratch, Value *, 2 * routine->parameters.count);
    for (int i = 0, count = 0; i < routine->parameters.count; i++) {
        if (arguments[i].low)
            bytes[count++] = arguments[i].low;
        if (arguments[i].high)
            bytes[count++] = arguments[i].high;
    }
    Scalar result = {build_call(builder, instance->function, bytes), NULL};
    if (routine->result && routine->result->type->size == 2) {
        Object *high = result_high(lower, routine, builder->function->in_nmi);
        result.high = build_load(builder, (Address){.object = high});
        build_value(builder, OP_FORGET, 0)->object = high;
    }
    return result;
}

static Scalar *argument_values(Lowering *lower, const Call *call) {
    Scalar *values = NEW_ARRAY(&lower->scratch, Scalar, call->count);
    for (int i = 0; i < call->count; i++)
        values[i] = call->arguments[i].kind == BOUND_VALUE ? call->arguments[i].value : call->references[i].index;
    return values;
}

Scalar call_with_bindings(Lowering *lower, Routine *routine, Binding *arguments) {
    int count = routine->parameters.count;
    Call call = {routine,   lower->builder.function->in_nmi,          count,
                 arguments, NEW_ARRAY(&lower->scratch, Place, count), NEW_ARRAY(&lower->scratch, Place, count)};
    copy_value_arguments(lower, &call);
    if (find_attribute(&routine->attributes, "intrinsic"))
        return lower_intrinsic(lower, routine, argument_values(lower, &call));
    if (find_attribute(&routine->attributes, "inline"))
        return lower_body(lower, routine, call.arguments, lower->builder.origin);

    choose_copies(lower, &call);
    const Instance *instance = need_instance(lower, routine, call.in_nmi, call.references);
    Scalar result = emit_call(lower, &lower->builder, instance, argument_values(lower, &call));
    for (int i = 0; i < call.count; i++) {
        if (!call.originals[i].memory)
            continue;
        if (!parameter_of(&call, i)->is_read_only)
            copy_place(lower, call.originals[i], call.references[i]);
        forget_memory(lower, call.references[i].memory);
    }
    return result;
}

Scalar lower_call(Lowering *lower, const Expr *call) {
    int count = call->arguments.count, first = find_attribute(&call->routine->attributes, "handle_last") != NULL;
    Binding *arguments = NEW_ARRAY(&lower->scratch, Binding, count);
    for (int i = 0; i < count; i++)
        arguments[(first + i) % count] = evaluate_argument(lower, call, (first + i) % count);
    return call_with_bindings(lower, call->routine, arguments);
}

Scalar call_with_values(Lowering *lower, Builder *builder, Routine *routine, const Scalar *arguments) {
    return emit_call(lower, builder, need_instance(lower, routine, builder->function->in_nmi, NULL), arguments);
}

Scalar call_runtime(Lowering *lower, const char *name, Scalar a, Scalar b) {
    return call_with_values(lower, &lower->builder, runtime_routine(lower, name), (Scalar[]){a, b});
}

Scalar runtime_call(Supply *supply, Builder *builder, const char *name, const Scalar *arguments) {
    return call_with_values(supply->lowering, builder, runtime_routine(supply->lowering, name), arguments);
}
