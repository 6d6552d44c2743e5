/* Copies and clears whole arrays and records, and gives globals their initial values. */
#include "lower/lowering.h"

/* Arrays of up to this many bytes take less room as separate stores than as a loop. */
enum { MAX_UNROLLED_BYTES = 4 };
/* For speed, constants are stored one by one, so that the optimiser knows what each element holds. */
enum { MAX_SHOWN_BYTES = 64, MAX_SHOWN_IN_ALL = 256 };

static bool shows_each_byte(Lowering *lower, int count) {
    if (!wants_speed(lower) || count > MAX_SHOWN_BYTES || lower->shown_bytes + count > MAX_SHOWN_IN_ALL)
        return false;
    lower->shown_bytes += count;
    return true;
}

static const Type byte_type = {.kind = TYPE_INTEGER, .name = "byte", .size = 1, .high = 255};

/* Throughout, a source with no memory stands for zeros. */
static void copy_element(Lowering *lower, Place to, Place from, const Type *element, int length, Subscript subscript) {
    to = element_place(lower, to, element, length, subscript);
    copy_place(lower, to, from.memory ? element_place(lower, from, element, length, subscript) : from);
}

/* One loop on a byte walks each page-sized part of a long array at once. */
static void copy_elements(Lowering *lower, Place to, Place from, const Type *element, int length) {
    int done = 0;
    if (length > 1 && length * element->size > MAX_UNROLLED_BYTES) {
        int parts = (length + 255) / 256, part_length = length / parts;
        Scalar last = scalar_constant(lower, part_length - 1, 1);
        CountedLoop loop = begin_counting(lower, scalar_constant(lower, 0, 1), last, false, false);
        for (int part = 0; part < parts; part++, done += part_length)
            copy_element(lower, to, from, element, length, (Subscript){done, loop.counter, part_length - 1});
        end_counting(lower, &loop);
    }
    for (; done < length; done++)
        copy_element(lower, to, from, element, length, (Subscript){.constant = done});
}

void copy_place(Lowering *lower, Place to, Place from) {
    const Type *type = to.type;
    if (type->kind == TYPE_ARRAY) {
        int length = 1;
        for (; type->kind == TYPE_ARRAY; type = type->element)
            length *= array_length(type);
        copy_elements(lower, to, from, type, length);
    } else if (type->kind == TYPE_RECORD) {
        for (int i = 0; i < type->fields.count; i++)
            copy_place(lower, field_place(lower, to, i), from.memory ? field_place(lower, from, i) : from);
    } else if (!from.memory) {
        store_stored(lower, to, scalar_constant(lower, 0, type->size));
    } else if (from.memory->marks_handles == to.memory->marks_handles) {
        store_stored(lower, to, load_stored(lower, from));
    } else {
        Scalar value = load_stored(lower, from);
        store_place(lower, to,
                    is_handle(type) ? combine(lower, OP_AND, value, scalar_constant(lower, ~HANDLE_MARK, 1)) : value);
    }
}

void clear_place(Lowering *lower, Place place) { copy_place(lower, place, (Place){0}); }

void store_handles(Lowering *lower, Place array, const uint8_t *handles) {
    const Type *type = array.type, *handle = type;
    while (handle->kind == TYPE_ARRAY)
        handle = handle->element;
    if (!wants_speed(lower)) {
        const char *name = arena_format(lower->arena, "%s.handles", array.memory->name);
        copy_place(lower, array, whole_place(new_memory(lower, name, type, OBJECT_ROM, handles)));
        return;
    }
    for (int i = 0; i < type->size; i++)
        store_place(lower, element_place(lower, array, handle, type->size, (Subscript){.constant = i}),
                    scalar_constant(lower, handles[i], 1));
}

static Place object_place(Lowering *lower, Object *object, int offset) {
    Memory *memory = NEW(&lower->scratch, Memory);
    *memory = (Memory){.is_packed = true, .kind = object->kind, .objects = NEW(&lower->scratch, Object *)};
    memory->objects[0] = object;
    return (Place){.memory = memory, .offset = offset, .entries = 1};
}

/* RAM is already zero, but an object that is set before use must be seen to be set. */
static void initialise_object(Lowering *lower, Object *object, const uint8_t *data) {
    int first = object->size, last = -1, count = 0;
    for (int i = 0; i < object->size; i++) {
        if (data[i] || object->is_set_before_use) {
            first = MIN(first, i);
            last = i;
            count++;
        }
    }
    int length = last - first + 1;
    enum { STORE_BYTES = 5, LOOP_BYTES = 11 };
    if (count * STORE_BYTES <= LOOP_BYTES + length || count == 0 || shows_each_byte(lower, count)) {
        for (int i = first; i <= last; i++)
            if (data[i] || object->is_set_before_use)
                build_store(&lower->builder, (Address){.object = object, .offset = i}, constant(lower, data[i]));
        return;
    }
    Object *table =
        ir_new_object(lower->module, arena_format(lower->arena, "%s.initial", object->name), OBJECT_ROM, length);
    table->data = data + first;
    table->span = object->span;
    copy_elements(lower, object_place(lower, object, first), object_place(lower, table, 0), &byte_type, length);
}

void initialise_globals(Lowering *lower) {
    FOR_EACH (Memory *, memory, lower->initialised)
        for (int i = 0; i < memory->object_count; i++)
            initialise_object(lower, memory->objects[i], plane_data(lower, memory, i));
}
