/* Where a site was met, in numbers that a model can compare: the GPU, and the sizes of the launch. */
#pragma once
#include "core/resources.h"
#include <jansson.h>
#include <stdbool.h>

/* All but the name are zero for a recording. */
struct hardware {
    char name[128];
    struct capacity capacity;
    int architecture; /* 90 for compute capability 9.0 */
    int double_cost;  /* how many times slower than single precision */
    double clock_hz, bytes_per_s, cache_bytes;
};

enum { MOST_SIZES = 16 };

/* Sizes that the launch implies; the others are its integer arguments, by name. */
#define SIZE_THREADS "launch.threads"
#define SIZE_BYTES "launch.bytes" /* of the allocations that its arguments point into */

struct size {
    char name[64];
    double value;
};

struct situation {
    struct hardware hardware;
    struct size sizes[MOST_SIZES];
    unsigned size_count;
};

/* Past MOST_SIZES, and for a name that is there already, it does nothing. */
void situation_add_size(struct situation *situation, const char *name, double value);
/* Null if it has none of that name. */
const struct size *situation_size(const struct situation *situation, const char *name);
/* Zero if it has none. */
double situation_value(const struct situation *situation, const char *name);
bool hardware_is_same(const struct hardware *left, const struct hardware *right);

json_t *hardware_to_json(const struct hardware *hardware);
json_t *situation_to_json(const struct situation *situation);
bool situation_from_json(const json_t *object, struct situation *situation);
