/* What taking an edge tells about values. */
#pragma once
#include "ir/range.h"

enum { MAX_FACTS = 16 };

typedef struct {
    Value *value;
    Range range;
} Fact;

typedef struct {
    Fact items[MAX_FACTS];
    int count;
} Facts;

/* Adds to `facts`, as far as there is room. */
void add_edge_facts(Facts *facts, const Block *from, const Block *to);
/* The same, and of the last few edges that every way to `from` takes. */
void add_path_facts(Facts *facts, const Block *from, const Block *to);
/* The value's own range, narrowed by the facts. */
Range range_given(const Facts *facts, const Value *value);
/* The successor that a block's ending takes when its argument lies in `range`, or -1 if that is not enough to say. */
int decided_successor(const Value *ending, Range range);
