#include "search/walk.h"

#include "search/random.h"

enum { SHUFFLE_ROUNDS = 4 };

/* A Feistel network permutes the numbers of 2 * half_bits bits. */
static uint64_t permute(uint64_t number, unsigned half_bits, uint64_t key) {
    uint64_t mask = (1ULL << half_bits) - 1, left = number >> half_bits, right = number & mask;
    for (uint64_t round = 0; round < SHUFFLE_ROUNDS; round++) {
        uint64_t next = left ^ (random_scramble(key + (round << 32) + right) & mask);
        left = right;
        right = next;
    }
    return left << half_bits | right;
}

bool walk_is_over(const struct walk *walk) {
    return walk->visited == walk->size;
}

size_t walk_next(struct walk *walk) {
    size_t point = walk->visited++;
    if (!walk->is_shuffled)
        return point;
    unsigned half_bits = (65 - __builtin_clzll(walk->size)) / 2;
    uint64_t key = random_scramble(walk->seed + 1);
    do
        point = permute(point, half_bits, key);
    while (point >= walk->size);
    return point;
}
