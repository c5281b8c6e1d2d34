/* Turns a point into the coordinates by which the model compares it with others.
 *
 * A param has up to four features: which value it has, how large that is, whether it is a power of two, and whether it
 * fills whole warps. Two coordinates that differ by 1 or more are as unlike as can be. */
#pragma once
#include "core/space.h"

enum { FEATURES_PER_PARAM = 4, MOST_FEATURES = FEATURES_PER_PARAM * GPUTUNE_MOST_PARAMS };

struct feature {
    unsigned param;
    float *coordinates; /* of each of the param's values */
    float weight;       /* how much a difference is expected to matter */
    float promise;      /* how much better a coordinate of 1 is expected to be than 0, in standard deviations */
};

struct features {
    const struct space *space;
    struct feature items[MOST_FEATURES];
    unsigned count;
};

/* False for lack of memory. Clear the features either way. */
bool features_build(struct features *features, const struct space *space);
void features_clear(struct features *features);
/* Writes one coordinate for each feature, and returns the point's promise. */
float features_locate(const struct features *features, size_t point, float *coordinates);
