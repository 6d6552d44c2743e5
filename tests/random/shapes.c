/* Random types, and constants of them. */
#include "generator.h"

static Shape *new_shape(Generator *g, Shape shape) { return arena_copy(g->arena, &shape, sizeof shape); }

static Shape *new_scalar(Generator *g, ShapeKind kind, const char *name, int low, int high) {
    return new_shape(g,
                     (Shape){.kind = kind, .name = name, .size = high - low > 255 ? 2 : 1, .low = low, .high = high});
}

const char *fresh_name(Generator *g, const char *stem) { return FORMAT(g, "%s%d", stem, ++g->serial); }

const char *field_name(Generator *g, const Shape *record, int field) {
    static const char *const rect_fields[] = {"X", "Y", "Width", "Height"};
    return record == g->rect ? rect_fields[field] : FORMAT(g, "%c%s", 'A' + field, record->name);
}

const Shape *narrow_shape(Generator *g, int low, int high) {
    const Shape *plain =
        low >= 0 ? (high <= 255 ? g->byte : g->word) : (low >= -128 && high <= 127 ? g->shortint : g->integer);
    Shape *shape = new_shape(g, *plain);
    shape->low = low;
    shape->high = high;
    shape->is_narrow = true;
    return shape;
}

const Shape *integer_shape(Generator *g) {
    bool is_wide = g->has[FEATURE_WORDS] && chance(g, 40);
    if (g->has[FEATURE_SIGNED] && chance(g, 40))
        return is_wide ? g->integer : g->shortint;
    return is_wide ? g->word : g->byte;
}

const Shape *scalar_shape(Generator *g) {
    if (g->narrows.count && chance(g, 20))
        return PICK_ITEM(g, g->narrows);
    if (g->enums.count && chance(g, 20))
        return PICK_ITEM(g, g->enums);
    if (g->has[FEATURE_STRINGS] && chance(g, 20))
        return g->string;
    return chance(g, 12) ? g->boolean : integer_shape(g);
}

int edgy_number(Generator *g, int low, int high) {
    int value = 0;
    switch (g->has[FEATURE_SMALL_VALUES] && chance(g, 75) ? 5 : roll(g, 0, 9)) {
    case 0: value = low + roll(g, 0, 1); break;
    case 1: value = high - roll(g, 0, 1); break;
    case 2:
    case 3: value = 1 << roll(g, 0, high > 255 ? 15 : 7); break;
    case 4: value = (1 << roll(g, 1, high > 255 ? 15 : 8)) - 1; break;
    case 5:
    case 6: value = roll(g, 0, 10); break;
    default: return roll(g, low, high);
    }
    if (low < 0 && chance(g, 35))
        value = -value;
    return value >= low && value <= high ? value : roll(g, low, high);
}

const char *spell(Generator *g, const Shape *shape, int value) {
    if (shape->kind == SHAPE_BOOLEAN)
        return value ? "true" : "false";
    if (shape->kind == SHAPE_ENUM)
        return FORMAT(g, "%s_%d", shape->name, value);
    return FORMAT(g, value >= 0 && shape->low >= 0 && chance(g, 15) ? "$%02X" : "%d", value);
}

static const char *aggregate_constant(Generator *g, const Shape *shape) {
    Text text = {0};
    FOR_EACH (const Shape *, field, shape->fields)
        text_format(g->arena, &text, "%s%s: %s", field_at ? "; " : "", field_name(g, shape, field_at),
                    constant(g, field));
    for (int i = shape->low; shape->element && i <= shape->high; i++)
        text_format(g->arena, &text, "%s%s", i > shape->low ? ", " : "", constant(g, shape->element));
    return FORMAT(g, "(%s)", text.items);
}

const char *constant(Generator *g, const Shape *shape) {
    static const char *const strings[] = {"'abc'", "'GAME OVER'", "'it''s'", "'0123456789'", "'  x  '"};
    if (is_aggregate(shape))
        return aggregate_constant(g, shape);
    if (shape->kind == SHAPE_HANDLE)
        return handle_constant(g, shape);
    if (shape->kind == SHAPE_STRING)
        return PICK(g, strings);
    return spell(g, shape, edgy_number(g, shape->low, shape->high));
}

static void declare_enum(Generator *g) {
    const char *name = fresh_name(g, "E");
    Shape *shape = new_scalar(g, SHAPE_ENUM, name, 0, roll(g, 1, 8));
    text_format(g->arena, &g->declarations, "type %s = (", name);
    for (int i = 0; i <= shape->high; i++)
        text_format(g->arena, &g->declarations, "%s%s", spell(g, shape, i), i < shape->high ? ", " : ");\n");
    PUSH(g->arena, g->enums, shape);
}

/* Strings stay out of aggregates that could be left as zeros, so that every string has some characters. */
static const Shape *member_shape(Generator *g, int nesting_chance) {
    if (g->aggregates.count && chance(g, nesting_chance)) {
        const Shape *shape = PICK_ITEM(g, g->aggregates);
        if (shape->size <= 40)
            return shape;
    }
    const Shape *shape = chance(g, 35) ? g->byte : scalar_shape(g);
    return shape == g->string ? g->byte : shape;
}

static const Shape *declare_record(Generator *g) {
    Shape *shape = new_shape(g, (Shape){.kind = SHAPE_RECORD, .name = fresh_name(g, "R")});
    text_format(g->arena, &g->declarations, "type %s = record\n", shape->name);
    for (int i = 0, count = roll(g, 1, 5); i < count; i++) {
        const Shape *field = member_shape(g, 15);
        text_format(g->arena, &g->declarations, "  %s: %s;\n", field_name(g, shape, i), field->name);
        PUSH(g->arena, shape->fields, field);
        shape->size += field->size;
    }
    text_format(g->arena, &g->declarations, "end;\n");
    PUSH(g->arena, g->aggregates, shape);
    return shape;
}

static int array_length(Generator *g, const Shape *element) {
    static const int large[] = {64, 100, 128, 129, 255, 256, 256, 257, 300, 512, 520};
    int length = chance(g, 60) ? g->actor_count : roll(g, 2, 17);
    if (g->has[FEATURE_LARGE] && chance(g, 45))
        length = PICK(g, large);
    return MAX(2, MIN(length, 600 / element->size));
}

static const Shape *declare_array_of(Generator *g, const Shape *element, int length) {
    static const int odd_bounds[] = {1, 1, 1, 2, 10, 120, 250, 1000};
    Shape *shape = new_shape(g, (Shape){.kind = SHAPE_ARRAY, .name = fresh_name(g, "T"), .element = element});
    if (g->enums.count && element->size <= 40 && chance(g, 20)) {
        shape->index = PICK_ITEM(g, g->enums);
        length = shape->index->high + 1;
    } else if (chance(g, 20)) {
        shape->low = g->has[FEATURE_SIGNED] && chance(g, 50) ? -roll(g, 1, length + 2) : PICK(g, odd_bounds);
    }
    shape->high = shape->low + length - 1;
    shape->size = length * element->size;
    const char *bounds = shape->index ? shape->index->name : FORMAT(g, "%d..%d", shape->low, shape->high);
    text_format(g->arena, &g->declarations, "type %s = array[%s] of %s;\n", shape->name, bounds, element->name);
    PUSH(g->arena, g->aggregates, shape);
    return shape;
}

static const Shape *declare_array(Generator *g, const Shape *element) {
    return declare_array_of(g, element, array_length(g, element));
}

static void declare_rect(Generator *g) {
    Shape *rect = new_shape(g, (Shape){.kind = SHAPE_RECORD, .name = "nes_rect", .size = 4});
    for (int i = 0; i < rect->size; i++)
        PUSH(g->arena, rect->fields, g->byte);
    g->rect = rect;
    PUSH(g->arena, g->aggregates, rect);
    if (chance(g, 50))
        declare_array(g, rect);
}

void declare_types(Generator *g) {
    static const int actor_counts[] = {2, 3, 4, 4, 5, 6, 8, 8, 10, 16, 20, 32, 48};
    g->byte = new_scalar(g, SHAPE_INTEGER, "byte", 0, 255);
    g->shortint = new_scalar(g, SHAPE_INTEGER, "shortint", -128, 127);
    g->word = new_scalar(g, SHAPE_INTEGER, "word", 0, 65535);
    g->integer = new_scalar(g, SHAPE_INTEGER, "integer", -32768, 32767);
    g->boolean = new_scalar(g, SHAPE_BOOLEAN, "boolean", 0, 1);
    g->string = new_shape(g, (Shape){.kind = SHAPE_STRING, .name = "string", .size = 2});
    g->actor_count = PICK(g, actor_counts);

    if (g->has[FEATURE_NARROW]) {
        PUSH(g->arena, g->narrows, narrow_shape(g, 0, g->actor_count - 1));
        if (chance(g, 50))
            PUSH(g->arena, g->narrows, narrow_shape(g, 0, edgy_number(g, 1, g->has[FEATURE_WORDS] ? 400 : 254)));
    }
    if (g->has[FEATURE_ENUMS])
        declare_enum(g);
    if (chance(g, 80))
        declare_array(g, g->byte);
    if (chance(g, 50))
        declare_array(g, member_shape(g, 0));
    for (int count = g->has[FEATURE_RECORDS] ? roll(g, 1, 2) : 0; count > 0; count--) {
        const Shape *record = declare_record(g);
        if (chance(g, 75))
            declare_array(g, record);
    }
    if (g->has[FEATURE_LARGE] && g->has[FEATURE_IDIOMS])
        declare_array_of(g, g->byte, roll(g, 257, 540));
    for (int count = g->has[FEATURE_CROWDED] ? 2 : 0; count > 0; count--)
        declare_array_of(g, g->byte, roll(g, 16, 40));
    if (g->has[FEATURE_MATRICES])
        declare_array(g, declare_array(g, member_shape(g, 25)));
    if (g->has[FEATURE_SPRITES] || g->has[FEATURE_METASPRITES] || g->has[FEATURE_COLLISION])
        declare_rect(g);
}
