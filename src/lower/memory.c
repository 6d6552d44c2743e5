/* Lays variables out as objects. With a plane for each byte of an element, `Actors[I].X` is one indexed load. */
#include "front/front.h"
#include "lower/lowering.h"

static const Type *innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

int plane_count(Lowering *lower, const Type *type) {
    type = innermost(type);
    if (type->kind != TYPE_RECORD)
        return type->size;
    int *count = table_get(&lower->plane_counts, &type, sizeof type);
    if (!count) {
        count = NEW(lower->arena, int);
        FOR_EACH (Field, field, type->fields)
            *count += plane_count(lower, field.type);
        table_put(lower->arena, &lower->plane_counts, arena_copy(lower->arena, &type, sizeof type), sizeof type, count);
    }
    return *count;
}

/* The field that holds a plane, which is renumbered within it. */
static const Field *field_of_plane(Lowering *lower, const Type *record, int *plane) {
    const Field *field = record->fields.items;
    for (; *plane >= plane_count(lower, field->type); field++)
        *plane -= plane_count(lower, field->type);
    return field;
}

/* The type, with the real length when it is the outermost array. */
static Type real_type(const Memory *memory) {
    Type type = *memory->type;
    if (memory->length) {
        type.high = type.low + memory->length - 1;
        type.size = memory->length * type.element->size;
    }
    return type;
}

static uint8_t *gather(Lowering *lower, const Type *type, int plane, const uint8_t *data, uint8_t *out) {
    if (type->kind == TYPE_RECORD) {
        const Field *field = field_of_plane(lower, type, &plane);
        return gather(lower, field->type, plane, data + field->offset, out);
    }
    if (type->kind != TYPE_ARRAY) {
        *out = data[plane];
        return out + 1;
    }
    for (int i = 0; i < array_length(type); i++)
        out = gather(lower, type->element, plane, data + i * type->element->size, out);
    return out;
}

const uint8_t *plane_data(Lowering *lower, const Memory *memory, int plane) {
    if (memory->is_packed)
        return memory->data;
    uint8_t *data = NEW_ARRAY(lower->arena, uint8_t, memory->objects[plane]->size);
    Type type = real_type(memory);
    gather(lower, type.kind == TYPE_ARRAY ? &type : memory->type, plane, memory->data, data);
    return data;
}

static Object *new_plane(Lowering *lower, const Memory *memory, int plane) {
    const char *name = memory->name;
    int entries = 1;
    const Type *type = memory->type;
    while (!is_scalar(type)) {
        if (type->kind == TYPE_ARRAY) {
            entries *= type == memory->type && memory->length ? memory->length : array_length(type);
            type = type->element;
        } else {
            const Field *field = field_of_plane(lower, type, &plane);
            name = arena_format(lower->arena, "%s.%s", name, field->name);
            type = field->type;
        }
    }
    if (type->size == 2)
        name = arena_format(lower->arena, "%s.%s", name, plane ? "hi" : "lo");
    return ir_new_object(lower->module, name, memory->kind, entries);
}

static void describe(const Lowering *lower, Object *object, const Memory *memory) {
    const Variable *variable = memory->variable;
    const Attribute *align = find_attribute(&variable->attributes, "align");
    object->span = variable->span;
    object->alignment = align ? (int)strtol(align->arguments.items[0], NULL, 10) : 0;
    object->needs_zero_page = find_attribute(&variable->attributes, "zero_page") != NULL;
    object->is_pinned = is_exposed(variable);
    if (memory->kind == OBJECT_PORT) {
        object->address = variable->address;
        object->sharing = SHARED_VOLATILE;
    }
    if (memory->kind == OBJECT_GLOBAL && !is_runtime_variable(variable)) {
        object->is_kept = variable->is_assigned;
        bool starts_as_zero =
            variable->initial && !variable->initial[0] && !variable->initial[variable->type->size - 1];
        object->is_set_before_use =
            !starts_as_zero && is_scalar(variable->type) && !is_exposed(variable) && !lower->options.foreign;
    }
}

Object *memory_object(Lowering *lower, Memory *memory, int plane) {
    if (memory->objects[plane])
        return memory->objects[plane];
    Object *object = memory->is_packed
                         ? ir_new_object(lower->module, memory->name, memory->kind, real_type(memory).size)
                         : new_plane(lower, memory, plane);
    memory->objects[plane] = object;
    if (memory->variable)
        describe(lower, object, memory);
    if (memory->kind == OBJECT_ROM) {
        object->data = plane_data(lower, memory, plane);
        object->lowest_address = memory->lowest_address;
    }
    return object;
}

static void mark_handles(const Type *type, uint8_t *data) {
    if (is_handle(type))
        *data |= HANDLE_MARK;
    for (int i = 0; type->kind == TYPE_ARRAY && i < array_length(type); i++)
        mark_handles(type->element, data + i * type->element->size);
    FOR_EACH (Field, field, type->fields)
        mark_handles(field.type, data + field.offset);
}

static Memory *lay_out(Lowering *lower, Memory description) {
    Memory *memory = arena_copy(lower->arena, &description, sizeof description);
    const Type *type = memory->type;
    memory->is_packed |= type->kind != TYPE_ARRAY && plane_count(lower, type) == type->size;
    memory->object_count = memory->is_packed ? 1 : plane_count(lower, type);
    memory->objects = NEW_ARRAY(lower->arena, Object *, memory->object_count);
    if (memory->marks_handles && memory->data) {
        uint8_t *marked = arena_copy(lower->arena, memory->data, type->size);
        mark_handles(type, marked);
        memory->data = marked;
    }
    for (int i = 0; memory->kind != OBJECT_ROM && i < memory->object_count; i++)
        memory_object(lower, memory, i);
    if (memory->kind == OBJECT_GLOBAL && memory->data)
        PUSH(lower->arena, lower->initialised, memory);
    return memory;
}

Memory *new_memory(Lowering *lower, const char *name, const Type *type, ObjectKind kind, const uint8_t *data) {
    bool marks_handles = lower->options.debug && !is_scalar(type);
    return lay_out(lower,
                   (Memory){.name = name, .type = type, .kind = kind, .marks_handles = marks_handles, .data = data});
}

const Supplied *supplied_constant(Lowering *lower, const Variable *variable) {
    VariableFacts *facts = variable_facts(lower, variable);
    if (!facts->is_supplied) {
        facts->is_supplied = true;
        if (!supply_constant(&lower->supply, variable, &facts->supplied))
            runtime_fault(lower, variable->span, variable->name);
    }
    return &facts->supplied;
}

static void take_supplied(Lowering *lower, Memory *memory) {
    const Supplied *supplied = supplied_constant(lower, memory->variable);
    const Type *type = memory->type;
    bool is_empty = !supplied->data || (type->kind == TYPE_ARRAY && !supplied->count);
    memory->length = type->kind == TYPE_ARRAY ? MAX(supplied->count, 1) : 0;
    memory->data = is_empty ? NEW_ARRAY(lower->arena, uint8_t, real_type(memory).size) : supplied->data;
    memory->lowest_address = supplied->lowest_address;
}

static int supplied_length(Lowering *lower, const Variable *variable) {
    const Attribute *length = find_attribute(&variable->attributes, "length");
    if (!length)
        return 0;
    const Variable *count = find_runtime_variable(lower->program, length->arguments.items[0]);
    if (!count) {
        runtime_fault(lower, variable->span, length->arguments.items[0]);
        return 0;
    }
    int number = supplied_constant(lower, count)->value;
    return MAX(number, 1);
}

static ObjectKind object_kind(const Variable *variable) {
    switch (variable->storage) {
    case STORAGE_CONSTANT:
    case STORAGE_SUPPLIED: return OBJECT_ROM;
    case STORAGE_ABSOLUTE: return OBJECT_PORT;
    case STORAGE_REFERENCE: return OBJECT_LOCAL;
    case STORAGE_GLOBAL:
    case STORAGE_LOCAL: break;
    }
    /* The runtime is checked a routine at a time, so what assigns its globals is not known yet. */
    bool is_known = variable->storage == STORAGE_LOCAL || !is_runtime_variable(variable);
    if (is_known && variable->initial && !variable->is_assigned && !is_exposed(variable))
        return OBJECT_ROM;
    return variable->storage == STORAGE_LOCAL ? OBJECT_LOCAL : OBJECT_GLOBAL;
}

Memory *variable_memory(Lowering *lower, const Variable *variable, bool in_nmi) {
    ObjectKind kind = object_kind(variable);
    Memory **cached = &variable_facts(lower, variable)->memory[in_nmi && kind == OBJECT_LOCAL];
    if (*cached)
        return *cached;
    bool is_packed = kind == OBJECT_PORT || is_exposed(variable);
    Memory memory = {.variable = variable,
                     .name = variable->name,
                     .type = variable->type,
                     .kind = kind,
                     .is_packed = is_packed,
                     .marks_handles = lower->options.debug && !is_packed && !is_scalar(variable->type) &&
                                      !is_runtime_variable(variable),
                     .length = supplied_length(lower, variable),
                     .data = variable->initial};
    if (variable->owner)
        memory.name = arena_format(lower->arena, "%s.%s", variable->owner->name, variable->name);
    if (variable->storage == STORAGE_SUPPLIED)
        take_supplied(lower, &memory);
    return *cached = lay_out(lower, memory);
}

void forget_memory(Lowering *lower, const Memory *memory) {
    for (int i = 0; memory->kind == OBJECT_LOCAL && i < memory->object_count; i++)
        build_value(&lower->builder, OP_FORGET, 0)->object = memory->objects[i];
}

typedef struct {
    int plane, entry;
    const Type *scalar;
} Position;

static Position find_position(Lowering *lower, const Memory *memory, int packed_offset) {
    Position position = {.scalar = memory->type};
    int offset = packed_offset;
    while (!is_scalar(position.scalar)) {
        const Type *type = position.scalar;
        if (type->kind == TYPE_ARRAY) {
            position.entry = position.entry * array_length(type) + offset / type->element->size;
            offset %= type->element->size;
            position.scalar = type->element;
            continue;
        }
        const Field *field = type->fields.items;
        for (; offset >= field->offset + field->type->size; field++)
            position.plane += plane_count(lower, field->type);
        offset -= field->offset;
        position.scalar = field->type;
    }
    position.plane += offset;
    return memory->is_packed ? (Position){0, packed_offset, position.scalar} : position;
}

ByteLocation locate_byte(const Lowered *lowered, const Variable *variable, int packed_offset) {
    Lowering *lower = lowered->lowering;
    ByteLocation location = {.mask = 0xFF, .constant = variable->initial ? variable->initial[packed_offset] : 0};
    const Memory *memory = variable_facts(lower, variable)->memory[0];
    if (!memory || memory->kind == OBJECT_ROM)
        return location;
    Position position = find_position(lower, memory, packed_offset);
    location.object = memory->objects[position.plane];
    location.offset = position.entry;
    if (memory->marks_handles && is_handle(position.scalar))
        location.mask = (uint8_t)~HANDLE_MARK;
    return location;
}

Address runtime_address(Supply *supply, const char *name, int packed_offset) {
    Lowering *lower = supply->lowering;
    const Variable *variable = find_runtime_variable(lower->program, name);
    assert(variable);
    Memory *memory = variable_memory(lower, variable, false);
    Position position = find_position(lower, memory, packed_offset);
    return (Address){.object = memory_object(lower, memory, position.plane), .offset = position.entry};
}
