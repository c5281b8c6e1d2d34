/* Visits each point of a space once, in order or shuffled, without a table. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many points one call of the search may visit: about 70 ms of asking whether they are allowed. */
enum { LONGEST_STRETCH = 1 << 17 };

struct walk {
    size_t size, visited;
    bool is_shuffled;
    uint64_t seed;
};

bool walk_is_over(const struct walk *walk);
/* The walk must not be over. */
size_t walk_next(struct walk *walk);
