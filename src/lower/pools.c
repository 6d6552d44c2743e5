/* Constants of one type that are passed by reference become the elements of one table, so that a routine which takes
 * any of twenty levels is compiled once, and not twenty times. */
#include "lower/lowering.h"

enum { LEAST_MEMBERS = 3, LEAST_PAGED_MEMBERS_FOR_SPEED = 6, MAX_POOL_BYTES = 0x8000 };

static bool may_join(const Variable *variable) {
    return variable->storage == STORAGE_CONSTANT && variable->is_referenced && !is_scalar(variable->type) &&
           !is_exposed(variable) && !is_runtime_variable(variable);
}

static int longest_plane(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return array_length(type) * longest_plane(type->element);
    int longest = 1;
    FOR_EACH (Field, field, type->fields) {
        int length = longest_plane(field.type);
        longest = MAX(longest, length);
    }
    return longest;
}

static bool is_worth_pooling(const Lowering *lower, const VariableList *members) {
    const Type *type = members->items[0]->type;
    if (members->count < LEAST_MEMBERS || (long)members->count * type->size > MAX_POOL_BYTES)
        return false;
    bool is_paged = members->count * longest_plane(type) > 256;
    return !is_paged || !wants_speed(lower) || members->count >= LEAST_PAGED_MEMBERS_FOR_SPEED;
}

static void make_pool(Lowering *lower, const VariableList *members) {
    const Variable *first = members->items[0];
    Bytes data = {0};
    FOR_EACH (Variable *, member, *members)
        bytes_append(lower->arena, &data, member->initial, member->type->size);
    Type *type = NEW(lower->arena, Type);
    *type = (Type){.kind = TYPE_ARRAY, .size = data.count, .high = members->count - 1, .element = first->type};
    const char *name = arena_format(lower->arena, "%s..%s", first->name, LAST(*members)->name);
    Place pool = whole_place(new_memory(lower, name, type, OBJECT_ROM, data.items));
    FOR_EACH (Variable *, member, *members) {
        Place place = element_place(lower, pool, first->type, members->count, (Subscript){.constant = member_at});
        variable_facts(lower, member)->binding = (Binding){.kind = BOUND_PLACE, .place = place};
    }
}

void pool_constants(Lowering *lower) {
    Table by_type = {0};
    VEC(VariableList *) groups = {0};
    FOR_EACH (Variable *, variable, lower->program->variables) {
        if (!may_join(variable))
            continue;
        VariableList *group = table_get(&by_type, &variable->type, sizeof variable->type);
        if (!group) {
            group = NEW(&lower->scratch, VariableList);
            table_put(&lower->scratch, &by_type, &variable->type, sizeof variable->type, group);
            PUSH(&lower->scratch, groups, group);
        }
        PUSH(&lower->scratch, *group, variable);
    }
    FOR_EACH (VariableList *, group, groups)
        if (is_worth_pooling(lower, group))
            make_pool(lower, group);
}
