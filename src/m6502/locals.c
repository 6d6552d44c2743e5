/* Decides how long each local object must keep its bytes. One lives for a whole call of the function that dominates all
 * of its users. Inlining brings the locals of many routines into one function, so when RAM is short, large locals are
 * followed block by block: those never live together become one, and each makes way for the calls that it is dead in.
 */
#include "m6502/machine.h"

#include <string.h>

enum { AMPLE_RAM = 1300, LARGE_LOCAL = 16 };

typedef struct {
    int owner;       /* a function's id; the count of functions when both threads use it; NONE when nothing does */
    bool has_guests; /* other functions use it too */
} Usage;

/* The nearest function through which every call of both goes; callers have the larger ids. */
static int common_caller(const int *dominators, int a, int b) {
    while (a != NONE && a != b) {
        if (a < b)
            a = dominators[a];
        else
            b = dominators[b];
    }
    return b;
}

static void note_user(int *dominators, Usage *usages, AsmSymbol used, int user) {
    if (used.function) {
        dominators[used.function->id] = common_caller(dominators, dominators[used.function->id], user);
        return;
    }
    Usage *usage = &usages[used.object->id];
    usage->has_guests |= usage->owner != NONE && usage->owner != user;
    usage->owner = common_caller(dominators, usage->owner, user);
}

static Usage *find_usages(Machine *machine) {
    const Module *module = machine->module;
    int root = module->functions.count, *dominators = NEW_ARRAY(machine->scratch, int, root + 1);
    Usage *usages = NEW_ARRAY(machine->scratch, Usage, module->objects.count);
    memset(dominators, NONE, sizeof(int) * (size_t)(root + 1));
    for (int id = 0; id < module->objects.count; id++)
        usages[id].owner = NONE;
    for (int id = root - 1; id >= 0; id--) {
        if (dominators[id] == NONE)
            dominators[id] = root;
        FOR_EACH (Block *, block, module->functions.items[id]->blocks)
            FOR_EACH_VALUE (value, block) {
                if (value->op == OP_CALL || value->object)
                    note_user(dominators, usages,
                              (AsmSymbol){value->object, value->op == OP_CALL ? value->callee : NULL}, id);
                else if (value->op == OP_ASM)
                    FOR_EACH (AsmSymbol, named, value->assembly->symbols)
                        note_user(dominators, usages, named, id);
            }
    }
    return usages;
}

/* The ids of the values of its function at which a local is live: from any use until it is forgotten. */
static Bits *find_life(Machine *machine, const Function *function, const Object *local) {
    Bits *life = bits_new(machine->scratch, function->value_count);
    bool *live_in = NEW_ARRAY(machine->scratch, bool, function->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (Block *, block, function->blocks) {
            bool live = live_in[block->id];
            FOR_EACH_VALUE (value, block) {
                live |= value->object == local;
                if (live)
                    bits_add(life, value->id);
                live &= value->object != local || value->op != OP_FORGET;
            }
            FOR_EACH (Block *, succ, block->succs) {
                changed |= live && !live_in[succ->id];
                live_in[succ->id] |= live;
            }
        }
    }
    return life;
}

static bool lives_meet(const Function *function, const Bits *a, const Bits *b) {
    for (int word = 0; word < bits_words(function->value_count); word++)
        if (a[word] & b[word])
            return true;
    return false;
}

static bool is_call(const Value *value) { return value->op == OP_CALL || value->op == OP_ASM; }

/* Such a local would keep the callee out of all of a larger one that it joined. */
static bool holds_call(const Function *function, const Bits *life) {
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_call(value) && bits_has(life, value->id))
                return true;
    return false;
}

static void move_in(const Function *function, const Object *guest, Object *host) {
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value->object == guest)
                value->object = host;
}

static void find_spans(Machine *machine, Symbol *symbol, const Bits *life) {
    Bits *spans = NEW_ARRAY(machine->arena, Bits, machine->function_words);
    bits_add(spans, symbol->function->id);
    FOR_EACH (Block *, block, symbol->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (bits_has(life, value->id) && is_call(value)) {
                const Function *callee = value->op == OP_CALL ? value->callee : symbol->function;
                bits_unite(spans, compiled_of(machine, callee)->reach, machine->function_words);
            }
    symbol->needs.spans = spans;
    symbol->needs.is_lent = true;
}

static int larger_first(const void *left, const void *right) {
    const Object *a = *(Object *const *)left, *b = *(Object *const *)right;
    return a->size != b->size ? b->size - a->size : a->id - b->id;
}

static void overlay(Machine *machine, ObjectList *large) {
    qsort(large->items, (size_t)large->count, sizeof(Object *), larger_first);
    Bits **lives = NEW_ARRAY(machine->scratch, Bits *, large->count);
    FOR_EACH (Object *, local, *large) {
        const Function *function = object_symbol(machine, local)->function;
        lives[local_at] = find_life(machine, function, local);
        for (int i = 0; i < local_at && lives[local_at]; i++)
            if (lives[i] && object_symbol(machine, large->items[i])->function == function &&
                !lives_meet(function, lives[i], lives[local_at]) &&
                (2 * local->size > large->items[i]->size || !holds_call(function, lives[local_at]))) {
                move_in(function, local, large->items[i]);
                bits_unite(lives[i], lives[local_at], bits_words(function->value_count));
                lives[local_at] = NULL;
            }
    }
    FOR_EACH (Object *, local, *large)
        if (lives[local_at])
            find_spans(machine, object_symbol(machine, local), lives[local_at]);
}

void find_local_owners(Machine *machine) {
    const Module *module = machine->module;
    const Usage *usages = find_usages(machine);
    ObjectList large = {0};
    int64_t total = 0;
    FOR_EACH (Object *, object, module->objects) {
        Symbol *symbol = object_symbol(machine, object);
        int owner = usages[object->id].owner;
        total += owner != NONE && object->kind != OBJECT_ROM ? object->size : 0;
        if (object->kind != OBJECT_LOCAL || object->sharing != SHARED_NOT || owner == NONE ||
            owner == module->functions.count)
            continue;
        symbol->kind = SYMBOL_FRAME;
        symbol->function = module->functions.items[owner];
        symbol->needs.spans = machine->compiled[owner].reach;
        if (object->size >= LARGE_LOCAL && !usages[object->id].has_guests && !object->is_pinned && !object->alignment &&
            !object->needs_zero_page)
            PUSH(machine->scratch, large, object);
    }
    if (total > AMPLE_RAM && large.count)
        overlay(machine, &large);
}
