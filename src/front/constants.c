/* Values that must be known at build time: initial values, tables, bounds, labels and sets. */
#include <string.h>

#include "front/checker.h"

Expr *new_constant(Checker *c, Span span, const Type *type, int value) {
    Expr *expr = new_expr(c, EXPR_CONSTANT, span, type, NULL, NULL);
    expr->value = value;
    return expr;
}

bool place_offset(const Expr *place, int *offset) {
    for (*offset = 0; place->kind != EXPR_VARIABLE; place = place->left) {
        if (place->kind == EXPR_FIELD)
            *offset += place->left->type->fields.items[place->value].offset;
        else if (place->kind == EXPR_ELEMENT && place->right->kind == EXPR_CONSTANT && !is_poison(place->right))
            *offset += (place->right->value - place->left->type->low) * place->type->size;
        else
            return false;
    }
    return true;
}

const uint8_t *constant_bytes(const Expr *place) {
    const Variable *variable = root_variable(place);
    int offset;
    return variable && variable->storage == STORAGE_CONSTANT && place_offset(place, &offset)
               ? variable->initial + offset
               : NULL;
}

int read_scalar(const uint8_t *bytes, const Type *type) {
    return low_bits_as(type, type->size == 2 ? bytes[0] | bytes[1] << 8 : bytes[0]);
}

Expr *require_constant(Checker *c, Expr *expr, const char *what) {
    if (expr->type == c->loose.pending)
        expr = settle(c, expr, NULL);
    if (is_poison(expr))
        return poison(c, expr->span);
    if (expr->kind == EXPR_CONSTANT || constant_bytes(expr))
        return expr;
    return reject(c, expr->span, E_NOT_CONSTANT, say(c, "%s must be known when the program is built", what),
                  "use only literals and constants here");
}

bool check_number(Checker *c, Node *node, const char *what, int *value) {
    Expr *expr = require_constant(c, character_as_number(c, check_operand(c, node, NULL)), what);
    if (expr->type->kind != TYPE_INTEGER)
        expr = reject_type(c, expr, "a number", E_MISMATCH, "write a whole number here");
    *value = expr->value;
    return !is_poison(expr);
}

/* ---- Initial values. Each rule fills `bytes`, and is false after an error. ---- */

static bool fill(Checker *c, Node *node, const Type *type, uint8_t *bytes);

static bool reject_count(Checker *c, const Node *node, const Type *type, int count, const char *noun) {
    int length = type->high - type->low + 1;
    reject(c, node->span, E_INITIAL_VALUE,
           say(c, "%s needs %d %s%s, but this has %d", type->name, length, noun, length == 1 ? "" : "s", count),
           type->index->kind == TYPE_INTEGER && count
               ? say(c, "give each element a value, or make the bounds %d..%d", type->low, type->low + count - 1)
               : "give each element one value");
    return false;
}

static bool fill_array(Checker *c, const Node *tuple, const Type *type, uint8_t *bytes) {
    int length = type->high - type->low + 1;
    if (tuple->list.count && tuple->list.items[0]->kind == NODE_FIELD) {
        reject(c, tuple->span, E_INITIAL_VALUE, "an array's value has no field names",
               "put each element's fields in parentheses of their own");
        return false;
    }
    if (tuple->list.count != length)
        return reject_count(c, tuple, type, tuple->list.count, "value");
    bool is_good = true;
    for (int i = 0; i < length; i++)
        is_good &= fill(c, tuple->list.items[i], type->element, bytes + i * type->element->size);
    return is_good;
}

/* Fields that are left out are zero. */
static bool fill_record(Checker *c, const Node *tuple, const Type *type, uint8_t *bytes) {
    if (tuple->list.count && tuple->list.items[0]->kind != NODE_FIELD) {
        reject(c, tuple->span, E_INITIAL_VALUE, "a record's value names its fields",
               say(c, "write it like '(%s: ...; ...)'", type->fields.items[0].name));
        return false;
    }
    bool is_good = true;
    Bits *given = bits_new(c->arena, type->fields.count);
    FOR_EACH (const Node *, item, tuple->list) {
        int index = find_field(c, type, item->name);
        if (index < 0) {
            reject_field(c, type, item, E_UNKNOWN_FIELD);
        } else if (bits_has(given, index)) {
            reject(c, item->span, E_DUPLICATE_FIELD, say(c, "'%s' is given twice", quote(c->arena, item->span)),
                   "remove one of them");
        } else {
            bits_add(given, index);
            if (fill(c, item->left, type->fields.items[index].type, bytes + type->fields.items[index].offset))
                continue;
        }
        is_good = false;
    }
    return is_good;
}

static bool fill(Checker *c, Node *node, const Type *type, uint8_t *bytes) {
    if (type->kind == TYPE_POISON)
        return false;
    if (node->kind == NODE_TUPLE && is_aggregate(type)) {
        if (!enter_level(c, node->span))
            return false;
        bool is_good = (type->kind == TYPE_ARRAY ? fill_array : fill_record)(c, node, type, bytes);
        c->depth--;
        return is_good;
    }
    node = sole_item(node);
    if (node->kind == NODE_TUPLE) {
        reject(c, node->span, E_INITIAL_VALUE, say(c, "%s takes one value, not a list", describe(c, type)),
               "remove the parentheses, or declare an array");
        return false;
    }
    Expr *value = check_operand(c, node, type);
    Bytes text;
    if (type->kind == TYPE_ARRAY && type->element == c->types.byte && constant_text(c, value, &text)) {
        if (text.count != type->size)
            return reject_count(c, node, type, text.count, "character");
        memcpy(bytes, text.items, text.count);
        return true;
    }
    value = require_constant(c, coerce(c, value, type, E_MISMATCH), "an initial value");
    if (is_poison(value))
        return false;
    uint8_t scalar[] = {(uint8_t)value->value, (uint8_t)((unsigned)value->value >> 8)};
    memcpy(bytes, is_aggregate(type) ? constant_bytes(value) : scalar, type->size);
    return true;
}

bool reserve_constant_bytes(Checker *c, Span span, int size) {
    if (c->constant_bytes > MAX_CONSTANT_BYTES)
        return false;
    c->constant_bytes += size;
    if (c->constant_bytes > MAX_CONSTANT_BYTES)
        reject(c, span, E_LIMIT, say(c, "constant data has passed the limit of %d MiB", MAX_CONSTANT_BYTES >> 20),
               "make the tables smaller; a cartridge holds 32 KiB");
    return c->constant_bytes <= MAX_CONSTANT_BYTES;
}

const uint8_t *check_initial_value(Checker *c, Node *node, const Type *type) {
    /* `A, B: T = V` gives both the same node. */
    if (node != c->last_initial.node) {
        uint8_t *bytes = reserve_constant_bytes(c, node->span, type->size) ? arena_alloc(c->arena, type->size) : NULL;
        c->last_initial.bytes = bytes && fill(c, node, type, bytes) ? bytes : NULL;
        c->last_initial.node = node;
    }
    return c->last_initial.bytes;
}

/* ---- Labels, bounds and sets ---- */

static bool check_bound(Checker *c, Node *node, const Type **type, int *value) {
    Expr *expr = character_as_number(c, check_operand(c, node, *type));
    if (*type && (*type)->kind == TYPE_INTEGER && expr->type == c->loose.pending)
        expr = settle(c, expr, *type);
    else if (!*type && node->kind == NODE_UNARY && expr->type == c->loose.pending && expr->kind == EXPR_NEGATE)
        expr = settle(c, expr, c->types.integer);
    expr = require_constant(c, expr, "this value");
    if (is_poison(expr))
        return false;
    if (!*type && (is_aggregate(expr->type) || expr->type->kind == TYPE_STRING || expr->type == c->loose.set))
        expr = reject_type(c, expr, "a number or a member of an enumeration", E_MISMATCH, "write one such value");
    else if (!*type)
        *type = expr->type->kind == TYPE_INTEGER ? c->loose.exact : expr->type;
    else if ((*type)->kind != TYPE_INTEGER || expr->type->kind != TYPE_INTEGER)
        expr = coerce_to_compare(c, expr, *type);
    *value = expr->value;
    return !is_poison(expr);
}

bool check_interval(Checker *c, Node *node, const Type **type, Interval *interval) {
    if (node->kind != NODE_RANGE) {
        bool is_good = check_bound(c, node, type, &interval->low);
        interval->high = interval->low;
        return is_good;
    }
    bool has_low = check_bound(c, node->left, type, &interval->low);
    if (!check_bound(c, node->right, type, &interval->high) || !has_low)
        return false;
    if (interval->low > interval->high)
        reject(c, node_extent(node), E_BOUNDS, say(c, "the range '%s' runs backwards", quote_node(c, node)),
               "put the lower bound first");
    return interval->low <= interval->high;
}

static int compare_intervals(const void *a, const void *b) {
    int left = ((const Interval *)a)->low, right = ((const Interval *)b)->low;
    return (left > right) - (left < right);
}

void normalise_intervals(Intervals *intervals) {
    if (intervals->count < 2)
        return;
    qsort(intervals->items, intervals->count, sizeof(Interval), compare_intervals);
    int last = 0;
    FOR_EACH (Interval, next, *intervals) {
        if (next.low - (int64_t)1 > intervals->items[last].high)
            intervals->items[++last] = next;
        else
            intervals->items[last].high = MAX(intervals->items[last].high, next.high);
    }
    intervals->count = last + 1;
}

Expr *check_set(Checker *c, const Node *node, const Type *element) {
    Expr *set = new_constant(c, node->span, c->loose.set, 0);
    bool is_good = true;
    FOR_EACH (Node *, item, node->list) {
        Interval interval;
        is_good &= check_interval(c, item, &element, &interval);
        if (is_good)
            PUSH(c->arena, set->ranges, interval);
    }
    normalise_intervals(&set->ranges);
    set->left = element ? new_constant(c, node->span, element, 0) : NULL;
    return is_good ? set : poison(c, node->span);
}
