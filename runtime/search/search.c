/* Proposals come from a model of the trials so far, or from a plain walk: when that is the strategy, when the space is
 * small, and when memory runs out. */
#include "search/search.h"

#include "search/shortlist.h"
#include "search/stop.h"

#include <stdlib.h>

/* One more trial changes little after hundreds, so a shortlist serves one more proposal for each so many. */
enum { TRIALS_PER_EXTRA_PROPOSAL = 128 };

struct search {
    struct search_terms terms;
    struct history history;
    size_t taken; /* allowed points that have been proposed, reserved or told */
    struct walk walk;
    struct pool pool;
    bool has_proposed;
    struct model *model; /* null for a plain walk */
    struct shortlist shortlist;
    size_t next_on_shortlist;
    uint64_t random;
};

struct search *search_create(struct search_terms terms) {
    struct search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    size_t size = space_size(terms.space);
    bool wants_model = terms.strategy == STRATEGY_AUTO && size > LARGEST_SMALL_SPACE;
    search->terms = terms;
    search->walk = (struct walk){size, 0, wants_model || terms.strategy == STRATEGY_RANDOM, terms.seed};
    search->pool.walk = (struct walk){size, 0, true, terms.seed};
    search->model = wants_model ? model_create(terms.space, terms.precedent) : NULL;
    search->random = terms.seed;
    return search;
}

void search_destroy(struct search *search) {
    if (!search)
        return;
    model_destroy(search->model);
    pool_clear(&search->pool);
    history_clear(&search->history);
    free(search);
}

static bool is_allowed(const struct search *search, size_t point) {
    return search->terms.allows(search->terms.context, point);
}

/* Null for the original, which is no point of the space, and for lack of memory. */
static struct attempt *note(struct search *search, size_t point) {
    if (point >= search->walk.size)
        return NULL;
    size_t before = search->history.attempts.count;
    struct attempt *attempt = history_note(&search->history, point);
    search->taken += search->history.attempts.count > before && is_allowed(search, point);
    return attempt;
}

/* The first stretch is walked only once, so that asking for a count does not change the proposals. */
static size_t count_allowed(struct search *search) {
    if (!search->pool.walk.visited)
        pool_gather(&search->pool, &search->terms);
    return pool_allowed(&search->pool);
}

static enum proposal propose_by_walk(struct search *search, size_t *point) {
    for (size_t step = 0; step < LONGEST_STRETCH && !walk_is_over(&search->walk); step++) {
        *point = walk_next(&search->walk);
        if (is_allowed(search, *point) && !history_has(&search->history, *point)) {
            /* The walk will not come here again, noted or not. */
            search->taken += !note(search, *point);
            return PROPOSAL_POINT;
        }
    }
    return walk_is_over(&search->walk) ? PROPOSAL_NONE : PROPOSAL_LATER;
}

static bool take_from_shortlist(struct search *search, size_t *point) {
    while (search->next_on_shortlist < search->shortlist.count) {
        *point = search->shortlist.items[search->next_on_shortlist++].point;
        if (!history_has(&search->history, *point))
            return true;
    }
    return false;
}

/* False for lack of memory. */
static bool renew_shortlist(struct search *search) {
    if (search->has_proposed || !search->pool.walk.visited)
        pool_gather(&search->pool, &search->terms);
    search->has_proposed = true;
    struct shortlist_sources sources = {&search->terms, &search->history, search->model, &search->pool,
                                        &search->random};
    if (search->pool.has_lost_points || !model_fit(search->model, &search->history, &search->random) ||
        !shortlist_build(&search->shortlist, sources))
        return false;
    size_t uses = 1 + search->history.told / TRIALS_PER_EXTRA_PROPOSAL;
    if (search->shortlist.count > uses)
        search->shortlist.count = uses;
    search->next_on_shortlist = 0;
    return true;
}

enum proposal search_propose(struct search *search, size_t *point) {
    if (!search->model)
        return propose_by_walk(search, point);
    bool has_memory = true;
    if (!take_from_shortlist(search, point)) {
        has_memory = renew_shortlist(search);
        if (has_memory && !take_from_shortlist(search, point))
            return walk_is_over(&search->pool.walk) ? PROPOSAL_NONE : PROPOSAL_LATER;
    }
    if (has_memory && note(search, *point))
        return PROPOSAL_POINT;
    model_destroy(search->model);
    search->model = NULL;
    return propose_by_walk(search, point);
}

void search_reserve(struct search *search, size_t point) {
    note(search, point);
}

void search_tell(struct search *search, size_t point, double cost, const json_t *counters) {
    struct attempt *attempt = note(search, point);
    if (attempt)
        history_settle(&search->history, attempt, cost, counters);
}

size_t search_remaining(struct search *search) {
    if (walk_is_over(&search->walk))
        return 0;
    size_t allowed = count_allowed(search);
    /* An estimate that has been overtaken must not pass for the end. */
    return allowed > search->taken ? allowed - search->taken : !walk_is_over(&search->pool.walk);
}

bool search_is_done(struct search *search, struct phrase *reason) {
    if (!search->model)
        return false;
    size_t allowed = count_allowed(search);
    /* An estimate does not prove that the space allows more than a few points. */
    if (search->pool.found <= LARGEST_SMALL_SPACE && search->taken <= LARGEST_SMALL_SPACE)
        return false;
    return stop_is_due(&search->history, allowed, reason);
}
