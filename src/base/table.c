#include "base/table.h"

#include <string.h>

struct TableEntry {
    const void *key;
    void *value;
    uint32_t key_size, hash;
};

static uint32_t hash_bytes(const uint8_t *bytes, size_t size) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 16777619U;
    return hash ^ hash >> 15;
}

static TableEntry *find_entry(const Table *table, const void *key, size_t key_size, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        TableEntry *entry = &table->entries[at & (uint32_t)(table->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->key_size == key_size && !memcmp(entry->key, key, key_size)))
            return entry;
    }
}

void *table_get(const Table *table, const void *key, size_t key_size) {
    return table->count ? find_entry(table, key, key_size, hash_bytes(key, key_size))->value : NULL;
}

void table_put(Arena *arena, Table *table, const void *key, size_t key_size, void *value) {
    if (table->count * 2 >= table->capacity) {
        Table old = *table;
        table->capacity = MAX(8, old.capacity * 2);
        table->entries = NEW_ARRAY(arena, TableEntry, table->capacity);
        for (int i = 0; i < old.capacity; i++) {
            TableEntry entry = old.entries[i];
            if (entry.key)
                *find_entry(table, entry.key, entry.key_size, entry.hash) = entry;
        }
    }
    uint32_t hash = hash_bytes(key, key_size);
    TableEntry *entry = find_entry(table, key, key_size, hash);
    table->count += !entry->key;
    *entry = (TableEntry){key, value, (uint32_t)key_size, hash};
}
