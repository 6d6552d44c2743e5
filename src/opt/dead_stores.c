/* Removes a store when every path overwrites or forgets the byte before anything can read it. Bytes at constant
 * addresses are followed through the function; elements only within a block. */
#include <string.h>

#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_COVERS = 8 };

/* The bytes low..high of one object, which hold every constant address stored to, are bits from `first_bit` on. */
typedef struct {
    Object *object;
    int low, high, first_bit;
} Window;

typedef struct {
    Arena *arena;
    Window **window_of; /* by object */
    VEC(Window *) windows;
    int words;
    Bits *live_in; /* by block */
    Bits **reads;  /* by value: what a call, wait or assembly may read */
} Liveness;

static bool is_removable(const Value *value) { return value->op == OP_STORE && !value->object->sharing; }

static void find_windows(Liveness *l, const Function *function) {
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next) {
            if (!is_removable(value) || ir_index(value) || value->number < 0 || value->number >= value->object->size)
                continue;
            Window **window = &l->window_of[value->object->id];
            if (!*window) {
                *window = NEW(l->arena, Window);
                **window = (Window){value->object, value->number, value->number, 0};
                PUSH(l->arena, l->windows, *window);
            }
            (*window)->low = MIN((*window)->low, value->number);
            (*window)->high = MAX((*window)->high, value->number);
        }
    int bits = 0;
    FOR_EACH (Window *, window, l->windows) {
        window->first_bit = bits;
        bits += window->high - window->low + 1;
    }
    l->words = bits_words(bits);
}

static void mark(Bits *live, const Window *window, int low, int high, bool is_live) {
    for (int at = MAX(low, window->low); at <= MIN(high, window->high); at++)
        (is_live ? bits_add : bits_remove)(live, window->first_bit + at - window->low);
}

static const Bits *reads_of(const Liveness *l, const Value *value) {
    Bits **reads = &l->reads[value->id];
    if (!*reads) {
        *reads = NEW_ARRAY(l->arena, Bits, l->words);
        FOR_EACH (Window *, window, l->windows)
            if (ir_may_read(value, window->object))
                mark(*reads, window, window->low, window->high, true);
    }
    return *reads;
}

/* Steps back over an instruction, and says whether it is a dead store. */
static bool step_back(const Liveness *l, Bits *live, const Value *value) {
    if (value->op >= OP_CALL && value->op <= OP_SYNC)
        bits_unite(live, reads_of(l, value), l->words);
    else if (value->op == OP_RETURN)
        memset(live, 0xFF, l->words * sizeof(Bits));
    const Window *window = value->op >= OP_LOAD && value->op <= OP_FORGET ? l->window_of[value->object->id] : NULL;
    if (!window)
        return false;
    if (value->op == OP_FORGET || (value->op == OP_LOAD && ir_page(value))) {
        mark(live, window, window->low, window->high, value->op == OP_LOAD);
    } else if (value->op == OP_LOAD) {
        Range index = index_range(value);
        mark(live, window, value->number + index.low, value->number + index.high, true);
    } else if (!ir_index(value) && value->number >= window->low && value->number <= window->high) {
        int bit = window->first_bit + value->number - window->low;
        bool is_dead = !bits_has(live, bit);
        bits_remove(live, bit);
        return is_dead;
    }
    return false;
}

static bool walk_block(const Liveness *l, Block *block, Bits *live, bool removes) {
    bool changed = false;
    memset(live, 0, l->words * sizeof(Bits));
    FOR_EACH (Block *, succ, block->succs)
        bits_unite(live, &l->live_in[succ->id * l->words], l->words);
    FOR_EACH_VALUE_BACKWARD (value, block)
        if (step_back(l, live, value) && removes) {
            ir_remove(value);
            changed = true;
        }
    return changed;
}

static bool remove_dead_cells(Optimizer *opt, Function *function) {
    Liveness l = {.arena = &opt->scratch, .window_of = NEW_ARRAY(&opt->scratch, Window *, opt->module->objects.count)};
    find_windows(&l, function);
    if (!l.words)
        return false;
    l.live_in = NEW_ARRAY(l.arena, Bits, function->blocks.count * l.words);
    l.reads = NEW_ARRAY(l.arena, Bits *, function->value_count);
    Bits *live = NEW_ARRAY(l.arena, Bits, l.words);
    bool changed = false;
    for (bool is_settled = !function->loops.count, is_last = false; !is_last;) {
        is_last = is_settled;
        is_settled = true;
        for (int i = function->blocks.count - 1; i >= 0; i--) {
            Block *block = function->blocks.items[i];
            changed |= walk_block(&l, block, live, is_last);
            if (bits_unite(&l.live_in[i * l.words], live, l.words) && ir_is_header(block))
                is_settled = false;
        }
    }
    return changed;
}

static bool remove_covered_elements(Block *block) {
    const Value *covers[MAX_COVERS];
    int count = 0;
    bool changed = false;
    FOR_EACH_VALUE_BACKWARD (value, block) {
        if (is_removable(value) && ir_index(value)) {
            int at = 0;
            while (at < count && !same_address(covers[at], value))
                at++;
            if (at < count) {
                ir_remove(value);
                changed = true;
            } else if (count < MAX_COVERS) {
                covers[count++] = value;
            }
        } else if (value->op >= OP_LOAD) {
            for (int at = count - 1; at >= 0; at--)
                if (value->op == OP_LOAD ? may_overlap(value, covers[at]) : ir_may_read(value, covers[at]->object))
                    covers[at] = covers[--count];
        }
    }
    return changed;
}

bool remove_dead_stores(Optimizer *opt, Function *function) {
    bool changed = remove_dead_cells(opt, function);
    FOR_EACH (Block *, block, function->blocks)
        changed |= remove_covered_elements(block);
    return changed;
}
