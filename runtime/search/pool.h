/* Allowed points to draw from: all of them in a space small enough to list, otherwise a sample that is topped up. */
#pragma once
#include "search/history.h"
#include "search/search.h"
#include "search/walk.h"

struct pool {
    struct walk walk; /* shuffled, so that any stretch of it is a fair sample */
    LIST(size_t) points;
    size_t found;
    bool has_lost_points; /* for lack of memory */
};

/* Walks one more stretch, if the pool is short of points. */
void pool_gather(struct pool *pool, const struct search_terms *terms);
/* How many points the space allows; an estimate until the walk is over. */
size_t pool_allowed(const struct pool *pool);
/* A random point that is not in the history. It stays in the pool. False if there is none. */
bool pool_draw(struct pool *pool, const struct history *history, uint64_t *random, size_t *point);
void pool_clear(struct pool *pool);
