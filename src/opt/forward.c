/* Replaces a load with the value that is known to be in memory, and drops a store of the value that is there already.
 * Each block keeps a short list of what it knows, so the pass is linear and no value is carried very far. */
#include <string.h>

#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_KNOWN = 40, MAX_PREDS = 40, MAX_PHI_ARGS = 8, MAX_PHI_DEPTH = 2 };

/* A value, or a phi that is made only if a load wants it. */
typedef struct Content {
    Value *value;
    Block *join;
    struct Content **parts; /* by predecessor of `join` */
    int depth;              /* of the phis that making it would make */
} Content;

typedef struct {
    const Value *access; /* gives the address */
    Content *content;
    int key; /* differs for most other addresses */
} Known;

typedef struct {
    Known *items;
    int count;
} State;

typedef struct {
    Arena *arena;
    State *exits;   /* by block */
    int *last_load; /* by object: the id of its last load, in block order */
    bool changed;
} Forwarder;

static Value *content_value(Content *content) {
    if (!content->value) {
        Value *phi = content->value = new_phi(content->join);
        for (int i = 0; i < phi->arg_count; i++)
            phi->args[i] = content_value(content->parts[i]);
    }
    return content->value;
}

static int key_of(const Value *access) { return access->object->id * 509 + access->number; }

static Content *find(const State *state, const Value *access) {
    for (int i = state->count - 1, key = key_of(access); i >= 0; i--)
        if (state->items[i].key == key && same_address(state->items[i].access, access))
            return state->items[i].content;
    return NULL;
}

static void learn(const Forwarder *f, State *state, const Value *access, Value *value) {
    if (f->last_load[access->object->id] <= access->id)
        return;
    if (state->count == MAX_KNOWN)
        memmove(state->items, state->items + 1, --state->count * sizeof(Known));
    Content *content = NEW(f->arena, Content);
    content->value = value;
    state->items[state->count++] = (Known){access, content, key_of(access)};
}

static void forget_changed(const Forwarder *f, State *state, const Value *effect) {
    if (effect->object && !f->last_load[effect->object->id])
        return;
    int kept = 0;
    FOR_EACH (Known, known, *state) {
        /* An element is cheaper to load again than to keep through a call. */
        bool is_dear = effect->op == OP_CALL && ir_index(known.access) &&
                       !(known.content->value && ir_is_const(known.content->value));
        if (!is_dear && !may_change(effect, known.access))
            state->items[kept++] = known;
    }
    state->count = kept;
}

static Content *join_contents(const Forwarder *f, Block *block, Known known, int position) {
    Content *parts[MAX_PREDS];
    bool agree = true;
    int depth = 0;
    FOR_EACH (Block *, pred, block->preds) {
        const State *exit = &f->exits[pred->id];
        bool is_in_step = position < exit->count && exit->items[position].access == known.access;
        Content *part = parts[pred_at] = is_in_step ? exit->items[position].content : find(exit, known.access);
        if (!part)
            return NULL;
        depth = MAX(depth, part->value ? 0 : part->depth);
        agree &= part == known.content || (part->value && part->value == known.content->value);
    }
    if (agree)
        return known.content->value ? known.content : NULL;
    /* Memory is as quick as a phi, which pays only by what it lets fold, and that happens close to the join. */
    if (ir_index(known.access) || depth == MAX_PHI_DEPTH || block->preds.count > MAX_PHI_ARGS)
        return NULL;
    Content *content = NEW(f->arena, Content);
    *content = (Content){NULL, block, arena_copy(f->arena, parts, block->preds.count * sizeof(Content *)), depth + 1};
    return content;
}

static void enter_block(const Forwarder *f, Block *block, State *state) {
    const Loop *loop = ir_is_header(block) ? block->loop : NULL;
    const Block *first = loop ? loop_entry(loop) : block->id ? block->preds.items[0] : NULL;
    state->count = 0;
    if (!first || block->preds.count > MAX_PREDS || (loop && loop_waits(loop)))
        return;
    FOR_EACH (Known, known, f->exits[first->id]) {
        if (!loop && block->preds.count > 1)
            known.content = join_contents(f, block, known, known_at);
        if (known.content)
            state->items[state->count++] = known;
    }
    if (loop && state->count) {
        ValueList effects = loop_effects(loop, f->arena);
        FOR_EACH (Value *, effect, effects)
            forget_changed(f, state, effect);
    }
}

static void forward_access(Forwarder *f, State *state, Value *access) {
    if (access->object->kind == OBJECT_ROM || access->object->sharing == SHARED_VOLATILE)
        return;
    Content *content = find(state, access);
    if (access->op == OP_LOAD && content) {
        ir_replace(access, content_value(content));
        f->changed = true;
    } else if (access->op == OP_LOAD) {
        learn(f, state, access, access);
    } else if (content && content->value == access->args[0]) {
        ir_remove(access);
        f->changed = true;
    } else {
        forget_changed(f, state, access);
        learn(f, state, access, access->args[0]);
    }
}

bool forward_memory(Optimizer *opt, Function *function) {
    Forwarder f = {.arena = &opt->scratch};
    f.exits = NEW_ARRAY(f.arena, State, function->blocks.count);
    f.last_load = NEW_ARRAY(f.arena, int, opt->module->objects.count);
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            if (value->op == OP_LOAD)
                f.last_load[value->object->id] = value->id;
    Known items[MAX_KNOWN];
    State state = {items, 0};
    FOR_EACH (Block *, block, function->blocks) {
        enter_block(&f, block, &state);
        FOR_EACH_VALUE (value, block) {
            if (value->op != OP_PHI)
                ir_resolve_args(value);
            if (ir_is_access(value))
                forward_access(&f, &state, value);
            else if (value->op >= OP_FORGET && value->op <= OP_ASM)
                forget_changed(&f, &state, value);
        }
        State *exit = &f.exits[block->id];
        exit->items = NEW_ARRAY(f.arena, Known, state.count);
        FOR_EACH (Known, known, state)
            if (f.last_load[known.access->object->id] > block->last->id)
                exit->items[exit->count++] = known;
    }
    return f.changed;
}
