/* What can be known of a variant without timing it: its geometry, what it takes of a multiprocessor, and how many
 * instructions of each kind its machine code has. A zeroed one is unknown. */
#pragma once
#include "core/resources.h"
#include <jansson.h>

/* The store keeps them in this order, so a new one goes last. */
enum trait {
    TRAIT_BLOCKS,
    TRAIT_THREADS, /* in a block */
    TRAIT_REGISTERS,
    TRAIT_SHARED_BYTES, /* static and dynamic */
    TRAIT_LOCAL_BYTES,
    TRAIT_INSTRUCTIONS, /* zero if the machine code cannot be read, like the rest */
    TRAIT_SINGLES,
    TRAIT_DOUBLES,
    TRAIT_SPECIALS,
    TRAIT_TENSORS,
    TRAIT_LOADS,
    TRAIT_STORES,
    TRAIT_ATOMICS,
    TRAIT_SHARED_ACCESSES,
    TRAIT_BARRIERS,
    TRAIT_LOOPS,
    TRAIT_COUNT,
};

struct traits {
    float of[TRAIT_COUNT];
};

extern const char *const trait_names[TRAIT_COUNT];

void traits_set_resources(struct traits *traits, struct resources resources);
/* The part of its instructions that are of this kind. */
double traits_share(const struct traits *traits, enum trait kind);
/* How many of its blocks a multiprocessor holds at once, and what part of the warps that is. Zero if unknown. */
double traits_resident_blocks(const struct traits *traits, struct capacity capacity);
double traits_occupancy(const struct traits *traits, struct capacity capacity);

/* A list of numbers. */
json_t *traits_to_json(const struct traits *traits);
struct traits traits_from_json(const json_t *list);
