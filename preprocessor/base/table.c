#include "base/table.h"

#include <string.h>
#include <xxhash.h>

struct table_entry {
    const void *key;
    size_t length;
    void *value;
};

static struct table_entry *probe(const struct table *table, const void *key, size_t length) {
    for (size_t index = XXH3_64bits(key, length);; index++) {
        struct table_entry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0))
            return entry;
    }
}

static void grow(struct table *table) {
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 64;
    table->entries = arena_allocate(table->arena, table->capacity * sizeof *table->entries);
    for (size_t index = 0; index < old.capacity; index++)
        if (old.entries[index].key)
            *probe(table, old.entries[index].key, old.entries[index].length) = old.entries[index];
}

void **table_slot(struct table *table, const void *key, size_t length) {
    if (2 * table->count >= table->capacity)
        grow(table);
    struct table_entry *entry = probe(table, key, length);
    if (!entry->key) {
        *entry = (struct table_entry){arena_copy_text(table->arena, key, length), length, NULL};
        table->count++;
    }
    return &entry->value;
}

void *table_find(const struct table *table, const void *key, size_t length) {
    return table->capacity ? probe(table, key, length)->value : NULL;
}
