/* What each byte of RAM can ever hold: everything stored to it, and its zero from reset if a read can come first. This
 * is how a flag that nothing sets becomes false, and a handle that is assigned once becomes a constant. */
#include "opt/passes.h"

typedef struct {
    int low, high;
} Extent;

static Extent extent_of(const Value *access, Range index) {
    int last = access->object->size - 1;
    if (ir_page(access))
        return (Extent){0, last};
    return (Extent){MAX(access->number + index.low, 0), MIN(access->number + index.high, last)};
}

static Extent access_extent(const Value *access) { return extent_of(access, index_range(access)); }

static Range *contents_of(const Optimizer *opt, const Object *object) {
    return object->id < opt->contents.count ? opt->contents.items[object->id] : NULL;
}

static Range held_range(const Optimizer *opt, const Value *load, Range index) {
    const Range *contents = contents_of(opt, load->object);
    Extent extent = extent_of(load, index);
    Range range = contents ? RANGE_NONE : RANGE_ANY;
    for (int at = extent.low; at <= extent.high && !range_same(range, RANGE_ANY); at++)
        range = range_union(range, contents[at]);
    return range;
}

Range loaded_range(const Optimizer *opt, const Value *load, Range index) {
    if (load->object->kind == OBJECT_ROM)
        return load->object->data ? range_of_rom(load->object, load->number, index, ir_page(load) != NULL) : RANGE_ANY;
    Range range = held_range(opt, load, index);
    return range_is_empty(range) ? RANGE_ANY : range;
}

void allow_early_read(Optimizer *opt, Object *object, int offset) {
    Range *contents = contents_of(opt, object);
    object->is_set_before_use = false;
    if (contents && offset >= 0 && offset < object->size)
        contents[offset].low = 0;
}

/* Start-up is followed from reset, to find the bytes that are certainly stored before anything reads them. */

typedef enum { UNTOUCHED, SET_FIRST, READ_FIRST } FirstUse;

typedef struct {
    Optimizer *opt;
    uint8_t **first_use; /* by object, then byte */
    bool *is_all_read;   /* by object */
    bool *is_followed;   /* by function */
} StartUp;

static void note_first_use(const StartUp *s, const Value *access, bool is_certain) {
    uint8_t *first_use = s->first_use[access->object->id];
    bool is_load = access->op == OP_LOAD;
    if (!first_use || s->is_all_read[access->object->id] || (!is_load && (!is_certain || ir_index(access))))
        return;
    Extent extent = access_extent(access);
    for (int at = extent.low; at <= extent.high; at++)
        if (first_use[at] == UNTOUCHED)
            first_use[at] = is_load ? READ_FIRST : SET_FIRST;
}

static void follow(const StartUp *s, const Function *function, int depth);

static void follow_call(const StartUp *s, const Function *callee, bool is_certain, int depth) {
    if (is_certain && !s->is_followed[callee->id] && depth < 8) {
        follow(s, callee, depth + 1);
        return;
    }
    FOR_EACH_BIT (object, callee->reads, s->opt->module->effect_words)
        s->is_all_read[object] = true;
}

static void follow(const StartUp *s, const Function *function, int depth) {
    s->is_followed[function->id] = true;
    bool may_have_returned = false;
    FOR_EACH (Block *, block, function->blocks) {
        int dominated = block->dominator_leave - block->dominator_enter;
        bool is_certain = !may_have_returned && dominated == function->blocks.count - 1 - block->id;
        for (const Value *value = block->first; value; value = value->next) {
            if (ir_is_access(value))
                note_first_use(s, value, is_certain);
            else if (value->op == OP_CALL)
                follow_call(s, value->callee, is_certain, depth);
            else if (value->op == OP_ASM) /* reset's own assembly ends by jumping to the one routine that it names */
                FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
                    if (symbol.function)
                        follow_call(s, symbol.function, depth == 0, depth);
        }
        may_have_returned |= block->last->op == OP_RETURN;
    }
}

static void start_contents(Optimizer *opt) {
    Module *module = opt->module;
    StartUp s = {opt, NEW_ARRAY(&opt->scratch, uint8_t *, module->objects.count),
                 NEW_ARRAY(&opt->scratch, bool, module->objects.count),
                 NEW_ARRAY(&opt->scratch, bool, module->functions.count)};
    for (int id = opt->contents.count; id < module->objects.count; id++) {
        const Object *object = module->objects.items[id];
        bool is_known = (object->kind == OBJECT_GLOBAL || object->kind == OBJECT_LOCAL) && !object->is_pinned;
        PUSH(module->arena, opt->contents, is_known ? NEW_ARRAY(module->arena, Range, object->size) : NULL);
    }
    FOR_EACH (Object *, object, module->objects)
        if (contents_of(opt, object) && !object->sharing)
            s.first_use[object->id] = NEW_ARRAY(&opt->scratch, uint8_t, object->size);
    if (module->nmi)
        follow_call(&s, module->nmi, false, 0);
    follow(&s, module->reset, 0);
    FOR_EACH (Object *, object, module->objects) {
        Range *contents = contents_of(opt, object);
        const uint8_t *first_use = s.first_use[object->id];
        bool hides_zero = object->kind == OBJECT_LOCAL || object->is_set_before_use;
        for (int at = 0; contents && at < object->size; at++)
            contents[at] = hides_zero || (first_use && first_use[at] == SET_FIRST) ? RANGE_NONE : (Range){0, 0, 0};
    }
}

/* Contents grow from nothing until no store adds to them, so bytes that are only copied among themselves stay narrow.
 * A store that keeps growing, as a counter's does, jumps to the bound that its own range gives on that side. */

enum { MAX_DEPTH = 3, PATIENT_ROUNDS = 2, MAX_ROUNDS = 8 };

static Range range_so_far(const Optimizer *opt, const Value *value, int depth) {
    Range range = RANGE_NONE, args[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (value->op == OP_LOAD && value->object->kind == OBJECT_GLOBAL) {
        range = held_range(opt, value, index_range(value));
    } else if (depth < MAX_DEPTH && value->op == OP_PHI && value->arg_count <= 4) {
        for (int i = 0; i < value->arg_count; i++)
            range = range_union(range, range_so_far(opt, value->args[i], depth + 1));
    } else if (depth < MAX_DEPTH && ir_is_pure(value->op)) {
        for (int i = 0; i < value->arg_count; i++)
            args[i] = range_so_far(opt, value->args[i], depth + 1);
        range = range_of_op(value->op, args[0], args[1], args[2]);
    } else {
        return value->range;
    }
    return range_intersect(range, value->range);
}

typedef struct {
    const Value *store;
    Range added;
} Writer;

static bool add_store(const Optimizer *opt, Writer *writer, int round) {
    const Value *stored = writer->store->args[0];
    Range bound = stored->range, old = writer->added;
    if (range_same(old, bound))
        return false;
    Range range = round < MAX_ROUNDS ? range_union(old, range_so_far(opt, stored, 0)) : bound;
    if (range_same(range, old))
        return false;
    if (round >= PATIENT_ROUNDS && !range_is_empty(old))
        range = (Range){range.low < old.low ? bound.low : old.low, range.high > old.high ? bound.high : old.high,
                        bound.ones};
    writer->added = range;
    Range *contents = contents_of(opt, writer->store->object);
    Extent extent = access_extent(writer->store);
    for (int at = extent.low; at <= extent.high; at++)
        contents[at] = range_union(contents[at], range);
    return true;
}

void find_contents(Optimizer *opt) {
    start_contents(opt);
    VEC(Writer) writers = {0};
    FOR_EACH (Function *, function, opt->module->functions)
        FOR_EACH (Block *, block, function->blocks)
            for (const Value *value = block->first; value; value = value->next)
                if (value->op == OP_STORE && contents_of(opt, value->object))
                    PUSH(&opt->scratch, writers, (Writer){value, RANGE_NONE});
    bool grew = true;
    for (int round = 0; grew; round++) {
        grew = false;
        for (int i = 0; i < writers.count; i++)
            grew |= add_store(opt, &writers.items[i], round);
    }
}

/* A store is idle when no load can reach its bytes, and nobody outside the program looks at them. */
static bool is_idle(const Optimizer *opt, const Value *value, Bits *const *loaded) {
    const Object *object = value->object;
    const Range *contents = contents_of(opt, object);
    if (!contents || object->is_kept)
        return false;
    if (!loaded[object->id])
        return true;
    Extent extent = value->op == OP_STORE ? access_extent(value) : (Extent){0, object->size - 1};
    for (int at = extent.low; at <= extent.high; at++)
        if (bits_has(loaded[object->id], at))
            return false;
    return true;
}

void apply_contents(Optimizer *opt) {
    Bits **loaded = NEW_ARRAY(&opt->scratch, Bits *, opt->module->objects.count);
    FOR_EACH (Function *, function, opt->module->functions)
        FOR_EACH (Block *, block, function->blocks)
            for (Value *value = block->first; value; value = value->next) {
                if (value->op != OP_LOAD || !contents_of(opt, value->object))
                    continue;
                opt->changed[function->id] |= narrow_value(value, loaded_range(opt, value, index_range(value)));
                Bits **bits = &loaded[value->object->id];
                *bits = *bits ? *bits : bits_new(&opt->scratch, value->object->size);
                Extent extent = access_extent(value);
                for (int at = extent.low; at <= extent.high; at++)
                    bits_add(*bits, at);
            }
    FOR_EACH (Function *, function, opt->module->functions)
        FOR_EACH (Block *, block, function->blocks)
            FOR_EACH_VALUE (value, block)
                if ((value->op == OP_STORE || value->op == OP_FORGET) && is_idle(opt, value, loaded)) {
                    ir_remove(value);
                    opt->changed[function->id] |= value->op == OP_STORE;
                }
}
