/* The candidates are a sample of the pool and the neighbours of the best trials; a neighbour differs in one param. The
 * best candidates' neighbours are then added in turn, which climbs the model's merit. */
#include "search/shortlist.h"

#include "search/random.h"

enum { SAMPLE_SIZE = 200, LEADERS = 2, CLIMBING_STEPS = 8, MOST_NEIGHBOURS_PER_PARAM = 32 };
/* With nothing to go on, the greatest merit is in the corners of the space. The best of a few draws is more typical. */
enum { OPENING_TRIALS = 3, OPENING_SAMPLE_SIZE = 32 };

/* When trials stop gaining, a share of the proposals differ from the best point in most params, if any candidate does.
 */
enum { STALL_BEFORE_ESCAPE = 8 };
static const float escape_share = 0.3F;
static const float escape_penalty = 1000.0F;

struct builder {
    struct shortlist *shortlist;
    struct shortlist_sources sources;
    struct index seen;
    bool lacks_memory;
    bool is_escaping; /* from the best point, which may be only a local optimum */
};

static bool is_new(struct builder *builder, size_t point) {
    size_t before = builder->seen.count;
    builder->lacks_memory |= !index_set(&builder->seen, point, 0);
    return builder->seen.count > before && !history_has(builder->sources.history, point);
}

static bool is_near_best(const struct shortlist_sources *sources, size_t point) {
    const struct space *space = sources->terms->space;
    size_t best = sources->history->attempts.items[sources->history->best].point;
    int agreement = 0;
    for (unsigned param = space->param_count; param--;) {
        size_t count = space->params[param].value_count;
        agreement += count == 1 ? 0 : point % count == best % count ? 1 : -1;
        point /= count;
        best /= count;
    }
    return agreement >= 0;
}

static void rate(struct builder *builder, size_t point) {
    struct shortlist *shortlist = builder->shortlist;
    struct candidate candidate = {point, model_merit(builder->sources.model, point), false};
    if (builder->is_escaping && is_near_best(&builder->sources, point))
        candidate.merit -= escape_penalty;
    if (shortlist->count == LONGEST_SHORTLIST && candidate.merit <= shortlist->items[LONGEST_SHORTLIST - 1].merit)
        return;
    shortlist->count += shortlist->count < LONGEST_SHORTLIST;
    size_t at = shortlist->count - 1;
    for (; at && shortlist->items[at - 1].merit < candidate.merit; at--)
        shortlist->items[at] = shortlist->items[at - 1];
    shortlist->items[at] = candidate;
}

static void rate_sample(struct builder *builder, size_t size) {
    struct shortlist_sources *sources = &builder->sources;
    for (size_t drawn = 0, point; drawn < size; drawn++)
        if (pool_draw(sources->pool, sources->history, sources->random, &point) && is_new(builder, point))
            rate(builder, point);
}

/* In a long list of values: as often one within 1 or 2 places as one within 1,000 or 2,000. */
static size_t digit_around(size_t digit, size_t count, uint64_t *random) {
    size_t reach = 2ULL << random_index(random, 63 - __builtin_clzll(count));
    return (digit + count - reach + random_index(random, 2 * reach + 1)) % count;
}

static void rate_neighbours(struct builder *builder, size_t point) {
    const struct search_terms *terms = builder->sources.terms;
    size_t stride = 1;
    for (unsigned param = terms->space->param_count; param--; stride *= terms->space->params[param].value_count) {
        size_t count = terms->space->params[param].value_count, digit = point / stride % count;
        for (size_t turn = 0; turn < count && turn < MOST_NEIGHBOURS_PER_PARAM; turn++) {
            size_t other =
                count > MOST_NEIGHBOURS_PER_PARAM ? digit_around(digit, count, builder->sources.random) : turn;
            size_t neighbour = point - digit * stride + other * stride;
            if (is_new(builder, neighbour) && terms->allows(terms->context, neighbour))
                rate(builder, neighbour);
        }
    }
}

static void climb(struct builder *builder) {
    struct shortlist *shortlist = builder->shortlist;
    for (size_t at = 0; at < shortlist->count; at++) {
        if (!shortlist->items[at].is_expanded) {
            shortlist->items[at].is_expanded = true;
            rate_neighbours(builder, shortlist->items[at].point);
            return;
        }
    }
}

bool shortlist_build(struct shortlist *shortlist, struct shortlist_sources sources) {
    struct builder builder = {.shortlist = shortlist, .sources = sources};
    shortlist->count = 0;
    if (sources.history->attempts.count < OPENING_TRIALS) {
        rate_sample(&builder, OPENING_SAMPLE_SIZE);
    } else {
        builder.is_escaping = sources.history->measured && history_stall(sources.history) >= STALL_BEFORE_ESCAPE &&
                              random_fraction(sources.random) < escape_share;
        rate_sample(&builder, SAMPLE_SIZE);
        for (size_t rank = 0, point; rank < LEADERS && model_leader(sources.model, rank, &point); rank++)
            rate_neighbours(&builder, point);
        for (unsigned step = 0; step < CLIMBING_STEPS; step++)
            climb(&builder);
    }
    index_clear(&builder.seen);
    return !builder.lacks_memory;
}
