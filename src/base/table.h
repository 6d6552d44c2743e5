/* A hash table from byte strings to pointers. A zeroed Table is empty. Keys are not copied. */
#pragma once
#include "base/arena.h"

typedef struct TableEntry TableEntry;
typedef struct {
    TableEntry *entries;
    int count, capacity;
} Table;

/* NULL when the key is absent. */
void *table_get(const Table *table, const void *key, size_t key_size);
void table_put(Arena *arena, Table *table, const void *key, size_t key_size, void *value);
