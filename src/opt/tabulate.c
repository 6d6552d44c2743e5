/* Replaces a slow chain of operations on one byte with a table of its results, where the code is hot. */
#include <string.h>

#include "base/table.h"
#include "opt/cost.h"
#include "opt/edit.h"

/* A table may run this far past its ends, so that f(x + k) is read at x even when the sum wraps. */
enum { MAX_MARGIN = 16, MAX_CHAIN = 24 };
#define LOOKUP_CYCLES 6.0F

typedef struct {
    Value *root; /* the one byte that the value depends on; itself when it is no chain */
    float cycles;
    int length;
    bool is_wanted; /* something other than a longer chain uses it */
} Chain;

typedef struct {
    Value *value, *index;
    int offset;
} Lookup;

typedef struct {
    uint8_t results[256];
    VEC(Lookup) lookups;
    int low, high; /* the entries needed; outside 0..255 they repeat */
    float saved;
} Candidate;

typedef struct {
    Optimizer *opt;
    Arena arena;
    Table by_results;
    VEC(Candidate *) candidates;
} Tabulator;

static Chain chain_of(const Chain *chains, Value *value) {
    Chain alone = {.root = value}, chain = {.cycles = value_cost(value).cycles, .length = 1};
    bool reads_table = value->op == OP_LOAD && value->object->kind == OBJECT_ROM && value->object->data &&
                       ir_index(value) && !ir_page(value);
    if (!reads_table && (!ir_is_pure(value->op) || ir_is_address(value->op)))
        return alone;
    for (int i = 0; i < value->arg_count; i++) {
        const Chain *part = &chains[value->args[i]->id];
        if (ir_is_const(value->args[i]))
            continue;
        if (chain.root && chain.root != part->root)
            return alone;
        chain.root = part->root;
        chain.cycles += part->cycles;
        chain.length += part->length;
    }
    chain.cycles += reads_table ? 2.0F : 0;
    bool only_moves_root = adds_constant(value) && value->args[0] == chain.root;
    return !chain.root || chain.length > MAX_CHAIN || only_moves_root ? alone : chain;
}

static void evaluate(const Value *value, const Value *root, uint8_t *results) {
    uint8_t args[3][256] = {{0}};
    for (int i = 0; i < value->arg_count && value != root; i++)
        evaluate(value->args[i], root, args[i]);
    for (int x = 0; x < 256; x++) {
        int at = value->number + args[0][x];
        if (value == root || ir_is_const(value))
            results[x] = value == root ? x : value->number;
        else if (value->op == OP_LOAD)
            results[x] = at >= 0 && at < value->object->size ? value->object->data[at] : 0;
        else
            results[x] = ir_evaluate(value->op, args[0][x], args[1][x], args[2][x]);
    }
}

static void propose(Tabulator *t, Value *value, Chain chain) {
    Candidate fresh = {.low = 255}, *candidate;
    evaluate(value, chain.root, fresh.results);
    candidate = table_get(&t->by_results, fresh.results, 256);
    if (!candidate) {
        candidate = arena_copy(&t->arena, &fresh, sizeof fresh);
        table_put(&t->arena, &t->by_results, candidate->results, 256, candidate);
        PUSH(&t->arena, t->candidates, candidate);
    }
    Lookup lookup = {value, chain.root, 0};
    if (adds_constant(chain.root) && abs((int8_t)chain.root->args[1]->number) <= MAX_MARGIN)
        lookup = (Lookup){value, chain.root->args[0], (int8_t)chain.root->args[1]->number};
    PUSH(&t->arena, candidate->lookups, lookup);
    candidate->low = MIN(candidate->low, lookup.index->range.low + lookup.offset);
    candidate->high = MAX(candidate->high, lookup.index->range.high + lookup.offset);
    candidate->saved += value->block->frequency * (chain.cycles - LOOKUP_CYCLES + (lookup.offset ? 4.0F : 0));
}

static void search(Tabulator *t, Function *function) {
    Chain *chains = NEW_ARRAY(&t->opt->scratch, Chain, function->value_count);
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value; value = value->next)
            chains[value->id] = chain_of(chains, value);
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = 0; i < value->arg_count; i++)
                chains[value->args[i]->id].is_wanted |= chains[value->id].root == value;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value && block->frequency >= COLD_FREQUENCY; value = value->next) {
            Chain chain = chains[value->id];
            /* A truth value comes out of its chain in the flags, where a table cannot put it. */
            float least = value->range.high <= 1 ? LOOKUP_CYCLES + 8 : LOOKUP_CYCLES + 1;
            if (chain.is_wanted && chain.cycles > least)
                propose(t, value, chain);
        }
    arena_reset(&t->opt->scratch);
}

static void make_table(Optimizer *opt, const Candidate *candidate, int number) {
    Arena *arena = opt->module->arena;
    int size = candidate->high - candidate->low + 1;
    uint8_t *data = NEW_ARRAY(arena, uint8_t, size);
    for (int i = 0; i < size; i++)
        data[i] = candidate->results[(candidate->low + i) & 255];
    Object *table = ir_new_object(opt->module, arena_format(arena, "table_%d", number), OBJECT_ROM, size);
    table->data = data;
    FOR_EACH (Lookup, lookup, candidate->lookups) {
        Value *load = lookup.value;
        load->op = OP_LOAD;
        load->object = table;
        load->callee = NULL;
        load->number = lookup.offset - candidate->low;
        load->arg_count = 1;
        load->args[0] = lookup.index;
        load->carry_out = -1;
    }
}

void tabulate(Optimizer *opt) {
    Tabulator t = {.opt = opt};
    FOR_EACH (Function *, function, opt->module->functions)
        search(&t, function);
    FOR_EACH (Candidate *, candidate, t.candidates)
        if (buy(opt, candidate->saved, candidate->high - candidate->low + 1, LOWEST_RATE))
            make_table(opt, candidate, opt->module->objects.count);
    arena_free(&t.arena);
}
