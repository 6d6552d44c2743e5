/* Finds the part of a variable that an expression names, and reads or writes a scalar there. */
#include "lower/lowering.h"

Place whole_place(Memory *memory) { return (Place){.memory = memory, .type = memory->type, .entries = 1}; }

Place field_place(Lowering *lower, Place record, int field) {
    const Field *fields = record.type->fields.items;
    record.type = fields[field].type;
    if (record.memory->is_packed) {
        record.offset += fields[field].offset;
        return record;
    }
    for (int i = 0; i < field; i++)
        record.plane += plane_count(lower, fields[i].type);
    return record;
}

static Scalar scale(Lowering *lower, Scalar value, int factor, int size) {
    if (!value.low)
        return scalar_constant(lower, 0, size);
    return multiply(lower, resize(lower, value, false, size), scalar_constant(lower, factor, size));
}

Place indexed_place(Lowering *lower, Place place) {
    int size = place.entries > 256 ? 2 : 1;
    place.index = add(lower, scale(lower, place.index, 1, size), scalar_constant(lower, place.offset, size));
    place.offset = 0;
    place.max_index = place.entries - 1;
    return place;
}

Place element_place(Lowering *lower, Place array, const Type *element, int length, Subscript subscript) {
    bool is_packed = array.memory->is_packed;
    int outer_step = is_packed ? 1 : length, inner_step = is_packed ? element->size : 1;
    bool is_paged = !is_packed && array.index.low && array.max_index * length > 255;
    if (is_paged && !subscript.value.low)
        subscript = (Subscript){0, scalar_constant(lower, subscript.constant, 2), subscript.constant};
    Place place = array;
    place.type = element;
    place.entries *= length;
    place.offset = array.offset * outer_step + subscript.constant * inner_step;
    if (!array.index.low && !subscript.value.low)
        return place;

    int inner_max = subscript.value.low ? subscript.max * inner_step : 0;
    place.max_index = array.max_index * outer_step + inner_max;
    /* With a negative offset the index alone may need two bytes though the sum needs one. */
    bool takes_offset = !is_packed && place.max_index > 255 && place.entries <= 256;
    int size = place.max_index > 255 && !takes_offset ? 2 : 1;
    Scalar outer = scale(lower, array.index, outer_step, size);
    Scalar inner = scale(lower, subscript.value, inner_step, size);
    bool fills_low_bits = size == 2 && ir_is_const(inner.low) && inner_max < outer_step && 256 % outer_step == 0;
    place.index = fills_low_bits ? combine(lower, OP_OR, outer, inner) : add(lower, outer, inner);
    return takes_offset ? indexed_place(lower, place) : place;
}

/* Moves the constant of `I + 1` or `I - 1` out of a subscript, when every index within `bounds` stays right. */
static void take_constant(Subscript *subscript, Interval bounds) {
    Value *sum = subscript->value.low;
    if (sum->op != OP_ADD || !ir_is_const(sum->args[1]) || !ir_is(sum->args[2], 0))
        return;
    Value *rest = ir_resolve(sum->args[0]);
    int number = sum->args[1]->number;
    if (rest->range.low + number > bounds.high)
        number -= 256;
    else if (rest->range.high + number > 255 && rest->range.high + number - 256 >= bounds.low)
        return;
    subscript->constant += number;
    subscript->value.low = rest;
    subscript->max = MIN(rest->range.high, bounds.high - number);
}

/* A byte plus a constant cannot wrap in a word, so the byte serves as the index, within shifted bounds. */
static Scalar lower_index(Lowering *lower, const Expr *expr, Interval *bounds) {
    enum { FAR_FROM_WRAPPING = 0x4000 };
    bool is_sum = expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT;
    if (!is_sum || expr->type->size == 1 || checks_enabled(lower) || bounds->high > FAR_FROM_WRAPPING)
        return lower_value(lower, expr);
    bool is_swapped = expr->kind == EXPR_ADD && expr->left->kind == EXPR_CONSTANT;
    const Expr *fixed = is_swapped ? expr->left : expr->right;
    if (fixed->kind != EXPR_CONSTANT || abs(fixed->value) > FAR_FROM_WRAPPING)
        return lower_value(lower, expr);
    int number = expr->kind == EXPR_ADD ? fixed->value : -fixed->value;
    Scalar value = lower_value(lower, is_swapped ? expr->right : expr->left);
    if (!fits_byte(value))
        return add(lower, value, scalar_constant(lower, number, 2));
    *bounds = (Interval){bounds->low - number, bounds->high - number};
    return value;
}

/* An offset is free beside a one-byte index, but takes a two-byte sum beside a longer one. */
static bool has_free_offset(const Place *array, int length) {
    int entries = array->entries * length;
    const Type *element = array->type->element;
    if (!array->index.low && element->kind != TYPE_ARRAY)
        return true;
    for (; element->kind == TYPE_ARRAY; element = element->element)
        entries *= array_length(element);
    return entries <= 256;
}

static Subscript lower_subscript(Lowering *lower, const Expr *expr, Interval bounds, bool uses_offset) {
    Scalar value = uses_offset ? lower_index(lower, expr, &bounds) : lower_value(lower, expr);
    trap_unless_within(lower, value, expr->type, bounds, expr->span);
    Interval known = scalar_interval(value, expr->type->is_signed);
    int last = bounds.high - bounds.low;
    if (known.low == known.high || last == 0)
        return (Subscript){.constant = MAX(0, MIN(known.low - bounds.low, last))};

    int max = MIN(known.high, bounds.high);
    if (MAX(bounds.low, known.low) < 0 || ((max > 255 || !uses_offset) && bounds.low > 0)) {
        int size = last > 255 ? 2 : 1;
        value = resize(lower, value, expr->type->is_signed, size);
        return (Subscript){0, subtract(lower, value, scalar_constant(lower, bounds.low, size)), last};
    }
    if (max < MAX(bounds.low, 0))
        return (Subscript){0};
    Subscript subscript = {-bounds.low, resize(lower, value, false, max > 255 ? 2 : 1), max};
    while (expr->kind == EXPR_CONVERT)
        expr = expr->left;
    if (uses_offset && max <= 255 && (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT))
        take_constant(&subscript, (Interval){bounds.low, max});
    return subscript;
}

Place lower_place(Lowering *lower, const Expr *expr) {
    if (expr->kind == EXPR_FIELD)
        return field_place(lower, lower_place(lower, expr->left), expr->value);
    if (expr->kind == EXPR_ELEMENT) {
        Place array = lower_place(lower, expr->left);
        const Type *type = expr->left->type;
        const Memory *memory = array.memory;
        int length = memory->length && array.type == memory->type ? memory->length : array_length(type);
        Interval bounds = {type->low, type->low + length - 1};
        Subscript subscript = lower_subscript(lower, expr->right, bounds, has_free_offset(&array, length));
        return element_place(lower, array, type->element, length, subscript);
    }
    assert(expr->kind == EXPR_VARIABLE);
    const Binding *binding = &variable_facts(lower, expr->variable)->binding;
    if (binding->kind == BOUND_PLACE)
        return binding->place;
    return whole_place(variable_memory(lower, expr->variable, lower->builder.function->in_nmi));
}

static Address address_of(Lowering *lower, Place place, int byte) {
    bool is_packed = place.memory->is_packed;
    Object *object = memory_object(lower, place.memory, is_packed ? 0 : place.plane + byte);
    return (Address){object, place.offset + (is_packed ? byte : 0), place.index.low, place.index.high};
}

static bool is_marked(Place place) { return place.memory->marks_handles && is_handle(place.type); }

Scalar load_stored(Lowering *lower, Place place) {
    Value *low = build_load(&lower->builder, address_of(lower, place, 0));
    return (Scalar){low, place.type->size == 2 ? build_load(&lower->builder, address_of(lower, place, 1)) : NULL};
}

void store_stored(Lowering *lower, Place place, Scalar value) {
    build_store(&lower->builder, address_of(lower, place, 0), value.low);
    if (value.high)
        build_store(&lower->builder, address_of(lower, place, 1), value.high);
}

/* Hardware, assembly and C take any value but zero for true. */
static bool is_written_outside(const Memory *memory) {
    return memory->is_packed && memory->objects[0] && (memory->kind == OBJECT_PORT || memory->objects[0]->is_pinned);
}

Scalar load_place(Lowering *lower, Place place) {
    Scalar value = load_stored(lower, place);
    if (is_marked(place)) {
        if (checks_enabled(lower))
            trap_if(lower, build_not(&lower->builder, is_negative(lower, value)), TRAP_HANDLE,
                    lower->builder.origin->span);
        return combine(lower, OP_AND, value, scalar_constant(lower, ~HANDLE_MARK, 1));
    }
    if (place.type->kind == TYPE_BOOLEAN && is_written_outside(place.memory))
        value.low = build_not(&lower->builder, is_zero(lower, value));
    return value;
}

void store_place(Lowering *lower, Place place, Scalar value) {
    if (is_marked(place))
        value = combine(lower, OP_OR, value, scalar_constant(lower, HANDLE_MARK, 1));
    store_stored(lower, place, value);
}

Binding lower_target(Lowering *lower, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE) {
        const Binding *binding = &variable_facts(lower, expr->variable)->binding;
        if (binding->kind != BOUND_NOT)
            return *binding;
    }
    return (Binding){.kind = BOUND_PLACE, .place = lower_place(lower, expr)};
}

Scalar read_binding(Lowering *lower, const Binding *binding, const Type *type) {
    if (binding->kind == BOUND_VALUE)
        return binding->value;
    return binding->kind == BOUND_SLOT ? read_slot(lower, binding->slot, type->size)
                                       : load_place(lower, binding->place);
}

void write_binding(Lowering *lower, const Binding *binding, Scalar value) {
    assert(binding->kind == BOUND_SLOT || binding->kind == BOUND_PLACE);
    if (binding->kind == BOUND_SLOT)
        write_slot(lower, binding->slot, value);
    else
        store_place(lower, binding->place, value);
}
