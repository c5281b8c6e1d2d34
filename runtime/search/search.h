/* Chooses which points of a space to try, from what the trials so far have shown. It does no I/O and reads no clock, so
 * the same seed and the same answers give the same proposals. */
#pragma once
#include "core/space.h"
#include "search/precedent.h"

enum strategy { STRATEGY_AUTO, STRATEGY_EXHAUSTIVE, STRATEGY_RANDOM };

struct search_terms {
    const struct space *space;
    enum strategy strategy;
    uint64_t seed;
    /* Whether a point is worth proposing at all, as far as that shows without compiling or running it. */
    bool (*allows)(void *context, size_t point);
    void *context;
    struct precedent precedent;
};

enum proposal {
    PROPOSAL_POINT,
    PROPOSAL_LATER, /* a long stretch of the space allowed nothing; look at the clock and ask again */
    PROPOSAL_NONE,  /* every point that is allowed has been proposed or told */
};

/* Null for lack of memory. */
struct search *search_create(struct search_terms terms);
void search_destroy(struct search *search);

/* No point comes twice. Any number may be awaiting their outcome, and a proposal takes those into account. */
enum proposal search_propose(struct search *search, size_t *point);
/* A point that is being tried without having been proposed. */
void search_reserve(struct search *search, size_t point);
/* A point's outcome, whether or not it was proposed. `cost` is below zero for a failure. `counters` is an object from
 * CUPTI's names and static.* to numbers, or null. A point may be told again, when more of its counters are known. */
void search_tell(struct search *search, size_t point, double cost, const json_t *counters);

/* How many allowed points are neither proposed nor told; an estimate in a space too large to list. */
size_t search_remaining(struct search *search);
/* Whether more trials are unlikely to pay, with a `reason` for the log. Only STRATEGY_AUTO ever says so. */
bool search_is_done(struct search *search, struct phrase *reason);
