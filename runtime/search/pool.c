#include "search/pool.h"

#include "search/random.h"

#include <stdlib.h>

/* Where few points are allowed, a full sample takes seconds. Past a scant one, it grows by a few ms at a time. */
enum { FULL_SAMPLE = 1 << 13, SCANT_SAMPLE = 64, SHORT_STRETCH = 1 << 13 };

void pool_gather(struct pool *pool, const struct search_terms *terms) {
    size_t wanted = pool->walk.size <= LONGEST_STRETCH ? SIZE_MAX : FULL_SAMPLE;
    size_t stretch = pool->points.count < SCANT_SAMPLE ? LONGEST_STRETCH : SHORT_STRETCH;
    for (size_t step = 0; step < stretch && pool->points.count < wanted && !walk_is_over(&pool->walk); step++) {
        size_t point = walk_next(&pool->walk);
        if (!terms->allows(terms->context, point))
            continue;
        pool->found++;
        size_t *kept = pool->has_lost_points ? NULL : LIST_ADD(pool->points);
        if (kept)
            *kept = point;
        else
            pool->has_lost_points = true;
    }
}

size_t pool_allowed(const struct pool *pool) {
    if (walk_is_over(&pool->walk))
        return pool->found;
    /* Having found none so far does not show that there are none. */
    double share = (pool->found ? (double)pool->found : 0.5) / (double)(pool->walk.visited ?: 1);
    return pool->found + 1 + (size_t)(share * (double)(pool->walk.size - pool->walk.visited - 1));
}

bool pool_draw(struct pool *pool, const struct history *history, uint64_t *random, size_t *point) {
    while (pool->points.count) {
        size_t *drawn = &pool->points.items[random_index(random, pool->points.count)];
        *point = *drawn;
        if (!history_has(history, *point))
            return true;
        *drawn = pool->points.items[--pool->points.count];
    }
    return false;
}

void pool_clear(struct pool *pool) {
    free(pool->points.items);
    *pool = (struct pool){0};
}
