/* The predeclared types, and those that a program writes. */
#include "front/checker.h"

static Type *scalar_type(Checker *c, TypeKind kind, const char *name, int low, int high) {
    Type *type = NEW(c->arena, Type);
    *type = (Type){kind, name, high - low > UINT8_MAX ? 2 : 1, .is_signed = low < 0, .low = low, .high = high};
    return type;
}

static const Type *basic_type(Checker *c, TypeKind kind, const char *name, int low, int high) {
    const Type *type = scalar_type(c, kind, name, low, high);
    add_symbol(c, c->predeclared, intern_string(&c->names, name), SYMBOL_TYPE)->type = type;
    return type;
}

void declare_basic_types(Checker *c) {
    BasicTypes *types = &c->types;
    types->poison = scalar_type(c, TYPE_POISON, "value", 0, 0);
    types->byte = basic_type(c, TYPE_INTEGER, "byte", 0, UINT8_MAX);
    types->shortint = basic_type(c, TYPE_INTEGER, "shortint", INT8_MIN, INT8_MAX);
    types->word = basic_type(c, TYPE_INTEGER, "word", 0, UINT16_MAX);
    types->integer = basic_type(c, TYPE_INTEGER, "integer", INT16_MIN, INT16_MAX);
    types->boolean = basic_type(c, TYPE_BOOLEAN, "boolean", 0, 1);
    types->color = basic_type(c, TYPE_COLOR, "nes_color", 0, 63);
    types->sprite = basic_type(c, TYPE_SPRITE, "sprite", 0, 63);
    types->metasprite = basic_type(c, TYPE_METASPRITE, "metasprite", 0, UINT8_MAX);
    types->string = basic_type(c, TYPE_STRING, "string", 0, UINT16_MAX);
    types->frame = basic_type(c, TYPE_ASSET, "nes_frame", 0, UINT8_MAX);
    types->animation = basic_type(c, TYPE_ASSET, "nes_animation", 0, UINT8_MAX);
    types->screen = basic_type(c, TYPE_ASSET, "nes_screen", 0, UINT8_MAX);
    types->map = basic_type(c, TYPE_ASSET, "nes_map", 0, UINT8_MAX);
    types->song = basic_type(c, TYPE_ASSET, "nes_song", 0, UINT8_MAX);
    types->effect = basic_type(c, TYPE_ASSET, "nes_effect", 0, UINT8_MAX);

    c->loose.exact = scalar_type(c, TYPE_INTEGER, "number", 0, 0);
    c->loose.mask = scalar_type(c, TYPE_INTEGER, "number", 0, 0);
    c->loose.hex = scalar_type(c, TYPE_INTEGER, "number", 0, UINT8_MAX);
    c->loose.pending = scalar_type(c, TYPE_INTEGER, "number", 0, 0);
    c->loose.text = scalar_type(c, TYPE_STRING, "string", 0, 0);
    c->loose.set = scalar_type(c, TYPE_ASSET, "set", 0, 0);
}

static const char *bound_name(Arena *arena, const Type *index, int bound) {
    if (index->kind == TYPE_ENUM)
        return index->members.items[bound];
    return index->kind == TYPE_BOOLEAN ? (bound ? "true" : "false") : arena_format(arena, "%d", bound);
}

static Type *new_array(Arena *arena, const Type *index, int low, int high, const Type *element, const char *name) {
    if (!name)
        name = arena_format(arena, "array[%.40s..%.40s] of %.80s", bound_name(arena, index, low),
                            bound_name(arena, index, high), element->name);
    Type *type = NEW(arena, Type);
    *type = (Type){TYPE_ARRAY, name, (high - low + 1) * element->size, element->depth + 1, .low = low, .high = high};
    type->element = element;
    type->index = index;
    return type;
}

const Type *array_type(Arena *arena, const Type *index, int low, int high, const Type *element) {
    return new_array(arena, index, low, high, element, NULL);
}

bool same_type(const Type *a, const Type *b) {
    for (; a != b; a = a->element, b = b->element) {
        if (a->kind != TYPE_ARRAY || b->kind != TYPE_ARRAY || a->low != b->low || a->high != b->high)
            return false;
        if (a->index != b->index && (a->index->kind != TYPE_INTEGER || b->index->kind != TYPE_INTEGER))
            return false;
    }
    return true;
}

typedef struct {
    uintptr_t record, name;
} FieldKey;

typedef struct {
    FieldKey key;
    int index;
} FieldEntry;

int find_field(const Checker *c, const Type *record, const Name *name) {
    FieldKey key = {(uintptr_t)record, (uintptr_t)name};
    const FieldEntry *entry = record->kind == TYPE_RECORD ? table_get(&c->fields, &key, sizeof key) : NULL;
    return entry ? entry->index : -1;
}

Expr *reject_field(Checker *c, const Type *record, const Node *name, int code) {
    if (c->diag->error_count > MAX_ERRORS)
        return poison(c, name->span);
    Suggestion suggestion = {.wrong = name->name->text};
    Text fields = {0};
    FOR_EACH (Field, field, record->fields) {
        offer_spelling(&suggestion, field.name);
        if (field_at <= 12)
            text_format(c->arena, &fields, field_at ? ", %s" : "its fields are %s", field_at < 12 ? field.name : "...");
    }
    return reject(c, name->span, code, say(c, "%s has no field '%s'", record->name, quote(c->arena, name->span)),
                  suggestion_or(c->arena, &suggestion, fields.items));
}

static const Type *reject_size(Checker *c, const Node *node) {
    return reject(c, node->span, E_TYPE_SIZE, say(c, "this type takes more than %d bytes", MAX_TYPE_BYTES),
                  "make it smaller; the machine has 2 KiB of RAM and 32 KiB of ROM")
        ->type;
}

static const Type *limit_depth(Checker *c, const Node *node, const Type *type) {
    if (type->depth <= MAX_NESTING)
        return type;
    return reject(c, node->span, E_LIMIT, say(c, "this type is nested too deeply; the limit is %d", MAX_NESTING),
                  "use fewer levels of arrays and records")
        ->type;
}

/* The type of an array's index, with its bounds. */
static const Type *resolve_bounds(Checker *c, Node *node, Interval *bounds) {
    const Type *index = NULL;
    if (node->kind == NODE_RANGE) {
        if (!check_interval(c, node, &index, bounds))
            return c->types.poison;
    } else if (node->kind == NODE_NAME || node->kind == NODE_DOT) {
        Symbol *value = lookup_type(c, node) ? NULL : lookup_node(c, node);
        if (!value || value->kind != SYMBOL_CONSTANT) {
            index = resolve_type(c, node, E_UNKNOWN_TYPE);
            *bounds = (Interval){index->low, index->high};
        }
    }
    if (!index)
        return reject(c, node->span, E_BOUNDS, "an array's bounds are a range, not a size",
                      say(c, "write 'array[0..%s - 1]'", quote_node(c, node)))
            ->type;
    if (index->kind == TYPE_INTEGER)
        index = smallest_type(c, bounds->low, bounds->high);
    if (!index)
        return reject(c, node->span, E_BOUNDS, "no integer type holds both of these bounds",
                      "keep them within 0..65535 or -32768..32767")
            ->type;
    if (index->kind != TYPE_POISON && !is_ordinal(index))
        return reject(c, node->span, E_BOUNDS, say(c, "an array cannot be indexed by %s", describe(c, index)),
                      "use a range of numbers or an enumeration")
            ->type;
    return index;
}

static const Type *resolve_array(Checker *c, Node *node, int unknown_code) {
    Interval bounds = {0};
    const Type *index = resolve_bounds(c, node->left, &bounds);
    const Type *element = resolve_type(c, node->right, unknown_code);
    if (index->kind == TYPE_POISON || element->kind == TYPE_POISON)
        return c->types.poison;
    if ((int64_t)(bounds.high - bounds.low + 1) * element->size > MAX_TYPE_BYTES)
        return reject_size(c, node);
    const char *name = node->is_named ? span_text(c->arena, node->span) : NULL;
    return limit_depth(c, node, new_array(c->arena, index, bounds.low, bounds.high, element, name));
}

static const Type *resolve_record(Checker *c, const Node *node) {
    Type *type = NEW(c->arena, Type);
    *type = (Type){.kind = TYPE_RECORD, .name = node->is_named ? span_text(c->arena, node->span) : "record"};
    if (!node->list.count)
        return reject(c, node->span, E_TYPE_SIZE, "this record has no fields", "give it one, like 'X: byte;'")->type;
    FOR_EACH (const Node *, field, node->list) {
        const Type *field_type = resolve_type(c, field->left, E_UNKNOWN_FIELD_TYPE);
        if (find_field(c, type, field->name) >= 0) {
            reject(c, field->span, E_DUPLICATE_FIELD,
                   say(c, "%s already has a field '%s'", type->name, quote(c->arena, field->span)),
                   "rename one of them; case does not tell names apart");
            continue;
        }
        FieldEntry *entry = NEW(c->arena, FieldEntry);
        *entry = (FieldEntry){{(uintptr_t)type, (uintptr_t)field->name}, type->fields.count};
        table_put(c->arena, &c->fields, &entry->key, sizeof entry->key, entry);
        PUSH(c->arena, type->fields, (Field){span_text(c->arena, field->span), field_type, type->size});
        type->size += field_type->size;
        type->depth = MAX(type->depth, field_type->depth + 1);
        if (type->size > MAX_TYPE_BYTES)
            return reject_size(c, node);
    }
    return limit_depth(c, node, type);
}

static const Type *resolve_enumeration(Checker *c, const Node *node) {
    if (node->list.count > UINT8_MAX + 1)
        return reject(c, node->span, E_MANY_MEMBERS,
                      say(c, "this enumeration has %d members, and 256 is the most", node->list.count),
                      "split it, or use word constants")
            ->type;
    const char *name = node->is_named ? span_text(c->arena, node->span) : quote_node(c, node);
    Type *type = scalar_type(c, TYPE_ENUM, name, 0, node->list.count - 1);
    FOR_EACH (const Node *, member, node->list)
        PUSH(c->arena, type->members, span_text(c->arena, member->span));
    return type;
}

static const Type *resolve_named(Checker *c, const Node *node, int unknown_code) {
    const Symbol *symbol = lookup_type(c, node);
    if (symbol)
        return symbol->kind == SYMBOL_TYPE ? symbol->type : c->types.poison;
    static const char *const absent[][2] = {
        {"char", "use byte; 'A' is a number too"},
        {"real", "use an integer that counts 256ths, with nes.fixed"},
        {"longint", "use word or integer, the widest types; nes_score counts to 999999"},
        {"smallint", "use integer, which has 16 bits"},
        {"set", "use the bits of a byte, or an array of boolean"},
    };
    for (int i = 0; i < COUNT_OF(absent); i++)
        if (node->name == intern_string(&c->names, absent[i][0]))
            return reject(c, node->span, unknown_code, say(c, "there is no type '%s'", absent[i][0]), absent[i][1])
                ->type;
    return reject_unknown(c, node, unknown_code, "type", 1 << SYMBOL_TYPE)->type;
}

const Type *resolve_type(Checker *c, Node *node, int unknown_code) {
    if (node->type)
        return node->type;
    if (!enter_level(c, node->span))
        return c->types.poison;
    node->type = node->kind == NODE_ARRAY         ? resolve_array(c, node, unknown_code)
                 : node->kind == NODE_RECORD      ? resolve_record(c, node)
                 : node->kind == NODE_ENUMERATION ? resolve_enumeration(c, node)
                                                  : resolve_named(c, node, unknown_code);
    c->depth--;
    return node->type;
}
