/* Random places, and the indexes that keep them inside their arrays. */
#include <string.h>

#include "generator.h"

static bool matches(const Shape *shape, Wanted wanted) {
    return wanted.shape ? shape == wanted.shape : wanted.accepts(shape);
}

static bool holds(const Shape *shape, Wanted wanted) {
    if (matches(shape, wanted))
        return true;
    FOR_EACH (const Shape *, field, shape->fields)
        if (holds(field, wanted))
            return true;
    return shape->element && holds(shape->element, wanted);
}

static bool offers(Place name, Wanted wanted) {
    if (wanted.is_writable && !name.is_writable)
        return false;
    return wanted.is_plain ? name.is_plain && matches(name.shape, wanted) : holds(name.shape, wanted);
}

static Place step_inside(Generator *g, Place place, Wanted wanted, int depth) {
    const Shape *outer = place.shape;
    place.is_plain = false;
    if (outer->kind == SHAPE_RECORD) {
        int field = roll(g, 0, outer->fields.count - 1);
        while (!holds(outer->fields.items[field], wanted))
            field = (field + 1) % outer->fields.count;
        place.text = FORMAT(g, "%s.%s", place.text, field_name(g, outer, field));
        place.shape = outer->fields.items[field];
        return place;
    }
    const char *index =
        outer->index ? value_of(g, outer->index, depth - 1) : in_range(g, outer->low, outer->high, depth - 1);
    int length = (int)strlen(place.text);
    if (place.text[length - 1] == ']' && chance(g, 50))
        place.text = FORMAT(g, "%.*s, %s]", length - 1, place.text, index);
    else
        place.text = FORMAT(g, "%s[%s]", place.text, index);
    place.shape = outer->element;
    return place;
}

bool find_place(Generator *g, Wanted wanted, int depth, Place *found) {
    int seen = 0;
    FOR_EACH (Place, name, g->scope) {
        /* The innermost names are the counters, temporaries and parameters that real code uses most. */
        int weight = name_at >= g->scope.count - 3 ? 2 : 1;
        if (offers(name, wanted) && roll(g, 1, seen += weight) <= weight)
            *found = name;
    }
    if (!seen)
        return false;
    while (!matches(found->shape, wanted))
        *found = step_inside(g, *found, wanted, depth);
    while (!wanted.is_plain && found->shape->element && holds(found->shape->element, wanted) && chance(g, 60))
        do
            *found = step_inside(g, *found, wanted, depth);
        while (!matches(found->shape, wanted));
    return true;
}

static const char *plus(Generator *g, const char *text, int offset) {
    return offset ? FORMAT(g, "(%s %c %d)", text, offset < 0 ? '-' : '+', abs(offset)) : text;
}

static bool is_narrow(const Shape *shape) { return shape->is_narrow; }

/* Moves a value known to lie in 0..span, or in from..from + span, into the range. */
static const char *shift_into(Generator *g, const char *text, int from, int span, int low, int high) {
    if (from >= low && from + span <= high && chance(g, 65))
        return text;
    return plus(g, text, edgy_number(g, low, high - span) - from);
}

static const char *from_narrow(Generator *g, int low, int high, int depth) {
    Place place;
    if (!find_place(g, (Wanted){.accepts = is_narrow}, depth, &place))
        return NULL;
    const Shape *shape = place.shape;
    int span = shape->high - shape->low, room = high - low;
    bool fits_byte = low >= -128 && high <= (low < 0 ? 127 : 255);
    if (shape->low < 0 && !fits_byte)
        place.text = FORMAT(g, "integer(%s)", place.text);
    const char *text = NULL;
    if (shape->low == 0 && span * 2 <= room && low >= 0 && chance(g, 20)) {
        int scale = roll(g, 2, MIN(room / MAX(span, 1), 16) + (room < 2 ? 2 - room : 0));
        text = shift_into(g, FORMAT(g, "(%s * %d)", place.text, scale), 0, span * scale, low, high);
    } else if (span <= room && shape->low >= 0 && chance(g, 12)) {
        text = shift_into(g, FORMAT(g, "(%d - %s)", shape->high, place.text), 0, span, low, high);
    } else if (span <= room) {
        text = shift_into(g, place.text, shape->low, span, low, high);
    } else if (shape->low == 0 && span / 4 <= room) {
        text = shift_into(g, FORMAT(g, "(%s shr 2)", place.text), 0, span / 4, low, high);
    }
    bool is_wider = shape->size > 1 || abs(shape->low - low) > 127;
    return text && fits_byte && is_wider ? FORMAT(g, "%s(%s)", low < 0 ? "shortint" : "byte", text) : text;
}

static const char *from_any(Generator *g, int low, int high, int depth) {
    int room = high - low;
    const Shape *shape = room > 255 && chance(g, 70) ? g->word : g->byte;
    Place place;
    const char *any = chance(g, 50) && find_place(g, (Wanted){.shape = shape}, depth, &place)
                          ? place.text
                          : FORMAT(g, "%s(%s)", shape->name, integer_expression(g, shape->size, depth));
    if (shape == g->word && low < 0)
        return plus(g, FORMAT(g, "integer(%s mod %d)", any, room + 1), low);
    if (room >= shape->high)
        return low == 0 && chance(g, 40) && room == shape->high ? plus(g, any, roll(g, -3, 3))
                                                                : shift_into(g, any, 0, shape->high, low, high);
    if (g->has[FEATURE_MULTIPLY] && chance(g, 25))
        return plus(g, FORMAT(g, "(%s mod %d)", any, room + 1), low);
    if (chance(g, 15))
        return plus(g, FORMAT(g, "min(%s, %d)", any, room), low);
    int bits = 0;
    while ((2 << bits) - 1 <= room)
        bits++;
    const char *text = chance(g, 20) ? FORMAT(g, "(%s shr %d)", any, shape->size * 8 - bits)
                                     : FORMAT(g, "(%s and %d)", any, (1 << bits) - 1);
    return shift_into(g, text, 0, (1 << bits) - 1, low, high);
}

const char *in_range(Generator *g, int low, int high, int depth) {
    const char *text = depth >= -1 && chance(g, 75) ? from_narrow(g, low, high, depth) : NULL;
    if (text)
        return text;
    if (depth >= 0 && low < high && chance(g, 60))
        return from_any(g, low, high, depth);
    return FORMAT(g, "%d", edgy_number(g, low, high));
}
