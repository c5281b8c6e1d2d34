#include "core/index.h"

#include <stdlib.h>

struct index_slot {
    uint64_t key;
    size_t position_plus_one;
};

static struct index_slot *slot_for(const struct index *index, uint64_t key) {
    size_t at = (key * 0x9e3779b97f4a7c15ULL >> 32) % index->capacity;
    while (index->slots[at].position_plus_one && index->slots[at].key != key)
        at = (at + 1) % index->capacity;
    return &index->slots[at];
}

static bool grow(struct index *index) {
    struct index larger = {.count = index->count, .capacity = index->capacity ? 2 * index->capacity : 32};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t at = 0; at < index->capacity; at++)
        if (index->slots[at].position_plus_one)
            *slot_for(&larger, index->slots[at].key) = index->slots[at];
    free(index->slots);
    *index = larger;
    return true;
}

bool index_find(const struct index *index, uint64_t key, size_t *position) {
    size_t found = index->capacity ? slot_for(index, key)->position_plus_one : 0;
    if (found)
        *position = found - 1;
    return found;
}

bool index_set(struct index *index, uint64_t key, size_t position) {
    if (2 * index->count >= index->capacity && !grow(index))
        return false;
    struct index_slot *slot = slot_for(index, key);
    index->count += !slot->position_plus_one;
    *slot = (struct index_slot){key, position + 1};
    return true;
}

void index_clear(struct index *index) {
    free(index->slots);
    *index = (struct index){0};
}
