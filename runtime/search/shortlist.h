/* Finds the untried points of most merit without looking at the whole space. */
#pragma once
#include "search/model.h"
#include "search/pool.h"

enum { LONGEST_SHORTLIST = 64 };

struct candidate {
    size_t point;
    float merit;
    bool is_expanded; /* its neighbours have been looked at */
};

struct shortlist {
    struct candidate items[LONGEST_SHORTLIST]; /* from the best down */
    size_t count;
};

struct shortlist_sources {
    const struct search_terms *terms;
    const struct history *history;
    const struct model *model;
    struct pool *pool;
    uint64_t *random;
};

/* False for lack of memory. The list is empty only if the pool is. */
bool shortlist_build(struct shortlist *shortlist, struct shortlist_sources sources);
