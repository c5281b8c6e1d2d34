/* A map from 64-bit keys to positions in some list. A zeroed one is empty. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index {
    struct index_slot *slots;
    size_t count, capacity;
};

bool index_find(const struct index *index, uint64_t key, size_t *position);
/* False for lack of memory. */
bool index_set(struct index *index, uint64_t key, size_t position);
void index_clear(struct index *index);
