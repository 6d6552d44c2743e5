/* Random expressions. Every operation is in parentheses, which are the shrinker's handles. */
#include <string.h>

#include "generator.h"

static bool is_integer(const Shape *shape) { return shape->kind == SHAPE_INTEGER; }
static bool is_small_integer(const Shape *shape) { return is_integer(shape) && shape->size == 1; }
static bool is_array(const Shape *shape) { return shape->kind == SHAPE_ARRAY && !shape->index; }

static const char *argument(Generator *g, Parameter parameter, int depth) {
    bool needs_place = parameter.passing == PASS_VAR || (parameter.passing == PASS_CONST && chance(g, 70));
    Wanted wanted = {.shape = parameter.shape, .is_writable = parameter.passing == PASS_VAR};
    Place place;
    if (needs_place && find_place(g, wanted, depth, &place))
        return place.text;
    const char *value = parameter.passing == PASS_VAR ? NULL : value_of(g, parameter.shape, depth);
    return value && parameter.passing == PASS_CONST && !strcmp(value, "Input") ? "(Input + 1)" : value;
}

const char *call_of(Generator *g, Callee *callee, int depth) {
    int cost = callee->cost * g->repeats;
    if ((callee->counters & g->held_counters) || g->routine->cost + cost > g->cost_limit ||
        (g->in_vblank && callee->is_unbounded) || (g->is_isolated && !callee->is_isolated) ||
        (callee->waits && !g->may_wait))
        return NULL;
    g->routine->cost += cost;
    Text text = {0};
    text_format(g->arena, &text, "%s(", callee->name);
    FOR_EACH (Parameter, parameter, callee->parameters) {
        const char *value = argument(g, parameter, depth - 1);
        if (!value)
            return NULL;
        text_format(g->arena, &text, "%s%s", parameter_at ? ", " : "", value);
    }
    g->routine->counters |= callee->counters;
    g->routine->is_unbounded |= callee->is_unbounded;
    g->routine->waits |= callee->waits;
    callee->is_called = true;
    return FORMAT(g, "%s)", text.items);
}

/* A call of a function with this result, or else with any integer result of up to `size` bytes. */
static const char *function_call(Generator *g, const Shape *result, int size, int depth) {
    Callee *chosen = NULL;
    int seen = 0;
    FOR_EACH (Callee *, callee, g->callees) {
        const Shape *gives = callee->result;
        bool fits = gives && (result ? gives == result : is_integer(gives) && gives->size <= size);
        if (fits && roll(g, 0, seen++) == 0)
            chosen = callee;
    }
    return chosen && depth >= 0 ? call_of(g, chosen, depth) : NULL;
}

static const char *integer_leaf(Generator *g, int size, int depth) {
    const char *call = chance(g, 15) ? function_call(g, NULL, size, depth) : NULL;
    if (!call && depth >= 0 && chance(g, 10))
        call = builtin_byte(g, depth - 1);
    if (call)
        return call;
    Place place;
    Wanted wanted = {.accepts = size == 1 ? is_small_integer : is_integer};
    if ((g->has[FEATURE_INPUT] && chance(g, 12)) || !find_place(g, wanted, depth + 1, &place))
        return "Input";
    return place.text;
}

static const char *number(Generator *g, int size, bool may_be_zero) {
    Place array;
    if (chance(g, 3) && find_place(g, (Wanted){.accepts = is_array, .is_plain = true}, 0, &array) &&
        array.shape->size < 256)
        return FORMAT(g, "%s(%s)", chance(g, 50) ? "length" : "sizeof", array.text);
    const Shape *shape = integer_shape(g);
    if (shape->size > size)
        shape = g->byte;
    int value = edgy_number(g, shape->low, shape->high);
    if (value < 0)
        return FORMAT(g, "(%d)", value);
    return spell(g, shape, value || may_be_zero ? value : 3);
}

static const char *binary(Generator *g, const char *operator, int size, int depth) {
    bool is_divisor = operator[0] == 'd' || operator[0] == 'm';
    const char *left = integer_expression(g, size, depth - 1);
    if (chance(g, 55) == is_divisor && chance(g, 85))
        return FORMAT(g, "(%s %s %s)", left, operator, integer_expression(g, size, depth - 1));
    const char *right = number(g, size, !is_divisor);
    return chance(g, 15) ? FORMAT(g, "(%s %s %s)", right, operator, left)
                         : FORMAT(g, "(%s %s %s)", left, operator, right);
}

static const char *shift(Generator *g, int size, int depth) {
    const char *operator= chance(g, 50) ? "shl" : "shr";
    const char *left = integer_expression(g, size, depth - 1);
    if (chance(g, 75) || g->in_vblank)
        return FORMAT(g, "(%s %s %d)", left, operator, roll(g, 0, size * 8));
    g->routine->is_unbounded = true;
    const char *count = chance(g, 75) ? in_range(g, 0, size * 8 + 1, depth - 1) : integer_expression(g, 2, depth - 1);
    return FORMAT(g, "(%s %s %s)", left, operator, count);
}

static const char *string_operation(Generator *g, int depth) {
    Place place;
    if (!find_place(g, (Wanted){.shape = g->string}, depth, &place))
        return NULL;
    if (chance(g, 30))
        return FORMAT(g, "length(%s)", place.text);
    if (place.is_plain && chance(g, 30))
        return FORMAT(g, "%s[length(%s)]", place.text, place.text);
    return FORMAT(g, "%s[%s]", place.text, in_range(g, 1, STRING_LEAST_LENGTH, depth - 1));
}

static const char *standard_function(Generator *g, int size, int depth) {
    Place place;
    switch (roll(g, 0, 6)) {
    case 0: {
        const char *name = chance(g, 50) ? "min" : "max";
        const char *left = integer_expression(g, size, depth - 1);
        return FORMAT(g, "%s(%s, %s)", name, left,
                      chance(g, 50) ? number(g, size, true) : integer_expression(g, size, depth - 1));
    }
    case 1: return FORMAT(g, "abs(%s)", integer_expression(g, size, depth - 1));
    case 2: {
        const char *name = chance(g, 70) ? "hi" : "lo";
        return g->has[FEATURE_WORDS] ? FORMAT(g, "%s(%s)", name, integer_expression(g, 2, depth - 1)) : NULL;
    }
    case 3: return FORMAT(g, "ord(%s)", condition(g, depth - 1));
    case 4:
        if (!g->enums.count || !find_place(g, (Wanted){.shape = g->enums.items[0]}, depth, &place))
            return NULL;
        return FORMAT(g, "ord(%s)", place.text);
    case 5: {
        const Shape *shape = integer_shape(g);
        if (shape->size > size)
            shape = g->byte;
        return FORMAT(g, "%s(%s)", shape->name, integer_expression(g, g->has[FEATURE_WORDS] ? 2 : 1, depth - 1));
    }
    default: return FORMAT(g, "(-%s)", integer_expression(g, size, depth - 1));
    }
}

static const char *operation(Generator *g, int size, int depth) {
    static const char *const products[] = {"*", "*", "div", "mod"}, *const logic[] = {"and", "and", "or", "xor"};
    switch (roll(g, 0, 11)) {
    case 0:
    case 1: return g->has[FEATURE_MULTIPLY] ? binary(g, PICK(g, products), size, depth) : NULL;
    case 2:
    case 3: return g->has[FEATURE_BITS] ? binary(g, PICK(g, logic), size, depth) : NULL;
    case 4:
        if (!g->has[FEATURE_BITS])
            return NULL;
        return chance(g, 20) ? FORMAT(g, "(not %s)", integer_expression(g, size, depth - 1)) : shift(g, size, depth);
    case 5:
    case 6: return standard_function(g, size, depth);
    case 7: return g->has[FEATURE_STRINGS] ? string_operation(g, depth) : NULL;
    case 8:
    case 9: return binary(g, "-", size, depth);
    default: return binary(g, "+", size, depth);
    }
}

const char *integer_expression(Generator *g, int size, int depth) {
    while (depth > 0 && chance(g, 75)) {
        const char *text = operation(g, size, depth);
        if (text)
            return text;
    }
    return integer_leaf(g, size, depth);
}

static const char *membership(Generator *g, const char *value, const Shape *shape) {
    Text set = {0};
    for (int count = roll(g, 1, 4); count > 0; count--) {
        int low = edgy_number(g, shape->low, shape->high);
        text_format(g->arena, &set, "%s", spell(g, shape, low));
        if (chance(g, 50))
            text_format(g->arena, &set, "..%s", spell(g, shape, edgy_number(g, low, shape->high)));
        text_format(g->arena, &set, "%s", count > 1 ? ", " : "");
    }
    return FORMAT(g, "(%s in [%s])", value, set.items);
}

static bool is_ordinal(const Shape *shape) { return shape->kind == SHAPE_INTEGER || shape->kind == SHAPE_ENUM; }

static const char *comparison(Generator *g, int depth) {
    static const char *const relations[] = {"=", "<>", "<", "<=", ">", ">=", "<", ">"};
    const char *relation = PICK(g, relations);
    Place place;
    if (chance(g, 45) && find_place(g, (Wanted){.accepts = is_ordinal}, depth + 1, &place)) {
        if (g->has[FEATURE_CASE] && chance(g, 20))
            return membership(g, place.text, place.shape);
        return FORMAT(g, "(%s %s %s)", place.text, relation,
                      chance(g, 65) ? constant(g, place.shape) : value_of(g, place.shape, depth));
    }
    int size = g->has[FEATURE_WORDS] ? 2 : 1;
    const char *left = integer_expression(g, size, depth);
    if (chance(g, 3))
        return FORMAT(g, "boolean(%s)", in_range(g, 0, 1, depth));
    if (g->has[FEATURE_BITS] && chance(g, 25))
        return chance(g, 20) ? FORMAT(g, "odd(%s)", left)
                             : FORMAT(g, "((%s and %d) <> 0)", left, 1 << roll(g, 0, size * 8 - 1));
    return FORMAT(g, "(%s %s %s)", left, relation,
                  chance(g, 40) ? number(g, size, true) : integer_expression(g, size, depth));
}

const char *condition(Generator *g, int depth) {
    static const char *const connectives[] = {"and", "and", "and", "or", "or", "or", "xor", "=", "<>"};
    if (depth > 0 && chance(g, 35)) {
        const char *left = condition(g, depth - 1);
        if (chance(g, 20))
            return FORMAT(g, "(not %s)", left);
        const char *right = condition(g, depth - 1);
        return FORMAT(g, "(%s %s %s)", left, PICK(g, connectives), right);
    }
    const char *call = chance(g, 30) ? function_call(g, g->boolean, 0, depth) : NULL;
    if (!call && depth >= 0 && chance(g, 50))
        call = builtin_condition(g, depth - 1);
    if (call)
        return call;
    Place place;
    if (chance(g, 30) && find_place(g, (Wanted){.shape = g->boolean}, depth + 1, &place))
        return place.text;
    return comparison(g, depth - 1);
}

const char *value_of(Generator *g, const Shape *shape, int depth) {
    if (!is_aggregate(shape) && (depth < -1 || chance(g, 15)))
        return constant(g, shape);
    if (shape->kind == SHAPE_BOOLEAN)
        return condition(g, depth);
    if (is_full_integer(shape))
        return integer_expression(g, shape->size, depth);
    const char *call = chance(g, 30) ? function_call(g, shape, 0, depth) : NULL;
    if (call)
        return call;
    if (shape->is_narrow)
        return in_range(g, shape->low, shape->high, depth);
    if (shape->kind == SHAPE_ENUM && chance(g, 35))
        return FORMAT(g, "%s(%s)", shape->name, in_range(g, 0, shape->high, depth));
    Place place;
    if ((is_aggregate(shape) || chance(g, 60)) && find_place(g, (Wanted){.shape = shape}, depth, &place))
        return place.text;
    return is_aggregate(shape) ? NULL : constant(g, shape);
}
