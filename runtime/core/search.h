/* The order in which a space's points are tried. Every strategy reaches each point once. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum strategy { STRATEGY_AUTO, STRATEGY_EXHAUSTIVE, STRATEGY_RANDOM };

struct search {
    size_t size, proposed;
    bool is_shuffled;
    uint64_t seed;
};

struct search search_begin(enum strategy strategy, size_t size, uint64_t seed);
bool search_next(struct search *search, size_t *point);
