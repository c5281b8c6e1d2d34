/* A hash table from byte strings to pointers, in an arena. Keys are copied. */
#pragma once
#include "base/arena.h"

struct table {
    struct arena *arena;
    struct table_entry *entries;
    size_t count, capacity;
};

/* Where the key's value is kept: a null pointer for a new key. Valid until the next call. */
void **table_slot(struct table *table, const void *key, size_t length);
void *table_find(const struct table *table, const void *key, size_t length);
