#include "core/search.h"

#include "core/digest.h"

/* A larger space may outlast the budget, and then a sample from all over it serves better than its first corner. */
enum { LARGEST_ORDERED_SPACE = 64, SHUFFLE_ROUNDS = 4 };

struct search search_begin(enum strategy strategy, size_t size, uint64_t seed) {
    bool is_shuffled = strategy == STRATEGY_RANDOM || (strategy == STRATEGY_AUTO && size > LARGEST_ORDERED_SPACE);
    return (struct search){.size = size, .is_shuffled = is_shuffled, .seed = seed};
}

/* A Feistel network permutes the numbers of 2 * half_bits bits without a table. */
static uint64_t permute(uint64_t number, unsigned half_bits, uint64_t seed) {
    uint64_t mask = (1ULL << half_bits) - 1, left = number >> half_bits, right = number & mask;
    for (unsigned round = 0; round < SHUFFLE_ROUNDS; round++) {
        struct digest mixed = {seed, round};
        digest_add_number(&mixed, right);
        uint64_t next = left ^ (mixed.low & mask);
        left = right;
        right = next;
    }
    return left << half_bits | right;
}

bool search_next(struct search *search, size_t *point) {
    if (search->proposed == search->size)
        return false;
    *point = search->proposed++;
    if (!search->is_shuffled)
        return true;
    unsigned half_bits = (65 - __builtin_clzll(search->size)) / 2;
    do
        *point = permute(*point, half_bits, search->seed);
    while (*point >= search->size);
    return true;
}
