/* Seeded random numbers. Any value will do as the first `state`. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Each bit of the result depends on every bit of the number. */
uint64_t random_scramble(uint64_t number);
/* From 0 up to `limit`, which is above 0. */
size_t random_index(uint64_t *state, size_t limit);
/* Between 0 and 1, and never either. */
double random_fraction(uint64_t *state);
double random_normal(uint64_t *state);
