/* The SplitMix64 generator: a counter, scrambled. */
#include "search/random.h"

#include <math.h>

uint64_t random_scramble(uint64_t number) {
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9ULL;
    number = (number ^ number >> 27) * 0x94d049bb133111ebULL;
    return number ^ number >> 31;
}

static uint64_t random_bits(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15ULL;
    return random_scramble(*state);
}

size_t random_index(uint64_t *state, size_t limit) {
    return random_bits(state) % limit;
}

double random_fraction(uint64_t *state) {
    return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-52;
}

double random_normal(uint64_t *state) {
    double radius = sqrt(-2 * log(random_fraction(state)));
    return radius * cos(2 * M_PI * random_fraction(state));
}
