#include "batches.h"

#include "support/dice.h"

enum { TERMS_IN_A_BATCH = 32, COMPOUND_BATCHES = 160 };

static const Term *new_term(Arena *arena, Term term) { return arena_copy(arena, &term, sizeof term); }

static const Term *variable(Arena *arena, const Batch *batch, int which) {
    return new_term(arena, (Term){.is = VARIABLE, .kind = batch->variables[which], .value = which});
}

static IntList every_value(Arena *arena, Kind kind) {
    IntList values = {0};
    for (int value = kinds[kind].low; value <= kinds[kind].high; value++)
        PUSH(arena, values, value);
    return values;
}

static void add_value(Arena *arena, IntList *values, int value) {
    FOR_EACH (int, other, *values)
        if (other == value)
            return;
    PUSH(arena, *values, value);
}

/* Around each power of two and its negative, with a few that games use and a few at random. */
static IntList edge_values(Arena *arena, Kind kind, int bit_step) {
    static const int usual[] = {3, 5, 6, 7, 10, 12, 24, 30, 40, 60, 100, 240, 1000, 10000, -10, 0x5555, 0xAAAA, 0xFF00};
    IntList values = {0};
    Dice dice = {kind};
    for (int bit = 0; bit < 16; bit += bit == 7 ? 1 : bit_step) {
        for (int i = 0; i < 6; i++)
            add_value(arena, &values, wrap_to(kind, (i < 3 ? 1 : -1) * (1 << bit) + i % 3 - 1));
        add_value(arena, &values, wrap_to(kind, dice_bits(&dice)));
    }
    for (int i = 0; i < COUNT_OF(usual); i += bit_step)
        add_value(arena, &values, wrap_to(kind, usual[i]));
    return values;
}

static void add_pairs(Arena *arena, BatchList *batches, Batch batch) {
    const Term *a = variable(arena, &batch, 0), *b = variable(arena, &batch, 1);
    for (int i = 0; i < 2; i++) {
        Kind kind = batch.variables[i];
        batch.values[i] = kinds[kind].size == 1 ? every_value(arena, kind) : edge_values(arena, kind, 1);
    }
    for (Operator is = 0; is <= ABS; is++)
        if (is != CAST)
            PUSH(arena, batch.terms,
                 new_term(arena, (Term){.is = is, .left = a, .right = is < BINARY_COUNT ? b : NULL}));
    const Term *difference = new_term(arena, (Term){.is = MINUS, .left = a, .right = b});
    PUSH(arena, batch.terms, new_term(arena, (Term){.is = ABS, .left = difference}));
    PUSH(arena, *batches, batch);
}

static void add_variable_batches(Arena *arena, BatchList *batches, int size) {
    for (Kind a = BYTE; a < KIND_COUNT; a++)
        for (Kind b = BYTE; b < KIND_COUNT; b++)
            for (Kind destination = size == 1 ? BYTE : WORD; destination < KIND_COUNT; destination++)
                if (MAX(kinds[a].size, kinds[b].size) == size)
                    add_pairs(arena, batches, (Batch){.variables = {a, b}, .destination = destination});
}

/* The optimiser spends ROM on tables for the first few operations only, so batches are kept short. */
static void add_constant_batches(Arena *arena, BatchList *batches, Batch shape, Operator is, const IntList *constants) {
    const Term *a = variable(arena, &shape, 0);
    for (int side = 0; side < 2; side++) {
        Batch batch = shape;
        FOR_EACH (int, constant, *constants) {
            const Term *number = new_term(arena, (Term){.is = NUMBER, .value = constant});
            bool is_error =
                !side && (((is == DIV || is == MOD) && !constant) || ((is == SHL || is == SHR) && constant < 0));
            if (!is_error)
                PUSH(arena, batch.terms,
                     new_term(arena, (Term){.is = is, .left = side ? number : a, .right = side ? a : number}));
            if (batch.terms.count == TERMS_IN_A_BATCH || (batch.terms.count && constant_at == constants->count - 1)) {
                PUSH(arena, *batches, batch);
                batch = shape;
            }
        }
    }
}

static void add_constants(Arena *arena, BatchList *batches, Kind kind, Kind destination) {
    Batch shape = {.variables = {kind, BYTE}, .destination = destination};
    IntList constants = kinds[kind].size == 1 ? every_value(arena, kind) : edge_values(arena, kind, 1);
    shape.values[0] = constants;
    PUSH(arena, shape.values[1], 0);
    if (kinds[kind].size == 2) {
        shape.values[0] = edge_values(arena, kind, 1);
        for (int value = kinds[kind].low; value <= kinds[kind].high; value += 47)
            PUSH(arena, shape.values[0], value);
    }
    for (Operator is = 0; is < (kind == destination ? BINARY_COUNT : EQUAL); is++)
        add_constant_batches(arena, batches, shape, is, &constants);
}

typedef struct {
    Arena *arena;
    Dice dice;
    const Batch *batch;
} Composer;

/* No operand is wider than `size`. Numbers are such as every type holds. */
static const Term *compound(Composer *c, int size, int depth) {
    int which = dice_roll(&c->dice, 0, 1);
    bool is_too_wide = kinds[c->batch->variables[which]].size > size;
    if (depth <= 0 && !is_too_wide)
        return variable(c->arena, c->batch, which);
    if (depth <= 0 || dice_chance(&c->dice, 15)) {
        Kind kind = dice_roll(&c->dice, BYTE, size == 1 ? SHORTINT : INTEGER);
        return new_term(c->arena, (Term){.is = CAST, .kind = kind, .left = compound(c, 2, depth - 1)});
    }
    Term term = {.is = dice_chance(&c->dice, 10) ? dice_roll(&c->dice, NEGATE, NOT)
                                                 : dice_roll(&c->dice, PLUS, GREATEST)};
    term.left = compound(c, size, depth - dice_roll(&c->dice, 1, 2));
    bool is_shift = term.is == SHL || term.is == SHR;
    if (term.is < BINARY_COUNT && (is_shift || dice_chance(&c->dice, 30)))
        term.right = new_term(c->arena, (Term){.is = NUMBER, .value = dice_roll(&c->dice, 1, is_shift ? 9 : 127)});
    else if (term.is < BINARY_COUNT)
        term.right = compound(c, size, depth - dice_roll(&c->dice, 1, 2));
    return new_term(c->arena, term);
}

static void add_compounds(Arena *arena, BatchList *batches, int seed) {
    Batch batch = {.variables = {seed % 4, seed / 4 % 4}, .destination = seed / 16 % 4};
    Composer composer = {arena, {seed}, &batch};
    for (int i = 0; i < 2; i++)
        batch.values[i] = edge_values(arena, batch.variables[i], 7);
    while (batch.terms.count < TERMS_IN_A_BATCH / 2) {
        const Term *term = compound(&composer, kinds[batch.destination].size, dice_roll(&composer.dice, 1, 3));
        if (dice_chance(&composer.dice, 25)) {
            Operator relation = dice_roll(&composer.dice, EQUAL, AT_LEAST);
            term = new_term(arena, (Term){.is = relation, .left = term, .right = variable(arena, &batch, 1)});
        }
        PUSH(arena, batch.terms, term);
    }
    PUSH(arena, *batches, batch);
}

BatchList make_batches(Arena *arena, Group group) {
    BatchList batches = {0};
    switch (group) {
    case GROUP_BYTE_PAIRS: add_variable_batches(arena, &batches, 1); break;
    case GROUP_WORD_EDGES: add_variable_batches(arena, &batches, 2); break;
    case GROUP_BYTE_CONSTANTS:
        add_constants(arena, &batches, BYTE, BYTE);
        add_constants(arena, &batches, BYTE, WORD);
        add_constants(arena, &batches, SHORTINT, SHORTINT);
        add_constants(arena, &batches, SHORTINT, INTEGER);
        break;
    case GROUP_WORD_CONSTANTS:
        add_constants(arena, &batches, WORD, WORD);
        add_constants(arena, &batches, INTEGER, INTEGER);
        break;
    case GROUP_COMPOUNDS:
        for (int seed = 0; seed < COMPOUND_BATCHES; seed++)
            add_compounds(arena, &batches, seed);
        break;
    case GROUP_COUNT: UNREACHABLE();
    }
    return batches;
}
