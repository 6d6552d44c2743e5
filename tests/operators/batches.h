/* What the operator tests compute. A batch is one program, which stores each of its terms for each pair of values. */
#pragma once
#include "model.h"

typedef enum {
    GROUP_BYTE_PAIRS,
    GROUP_BYTE_CONSTANTS,
    GROUP_WORD_EDGES,
    GROUP_WORD_CONSTANTS,
    GROUP_COMPOUNDS,
    GROUP_COUNT
} Group;

typedef struct {
    Kind variables[2], destination;
    IntList values[2];
    VEC(const Term *) terms;
} Batch;
typedef VEC(Batch) BatchList;

BatchList make_batches(Arena *arena, Group group);

static inline int pair_count(const Batch *batch) { return batch->values[0].count * batch->values[1].count; }

static inline void pair_values(const Batch *batch, int pair, int values[2]) {
    values[0] = batch->values[0].items[pair / batch->values[1].count];
    values[1] = batch->values[1].items[pair % batch->values[1].count];
}
