#include "search/history.h"

#include <math.h>
#include <stdlib.h>

/* Less than this is within the noise of timing. */
static const double least_gain = 0.01;

bool history_has(const struct history *history, size_t point) {
    size_t position;
    return index_find(&history->by_point, point, &position);
}

struct attempt *history_note(struct history *history, size_t point) {
    size_t position;
    if (index_find(&history->by_point, point, &position))
        return &history->attempts.items[position];
    struct attempt *attempt = LIST_ADD(history->attempts);
    if (!attempt)
        return NULL;
    if (!index_set(&history->by_point, point, history->attempts.count - 1)) {
        history->attempts.count--;
        return NULL;
    }
    *attempt = (struct attempt){.point = point, .profile = profile_unknown()};
    return attempt;
}

static void find_best(struct history *history) {
    const struct attempt *best = NULL;
    LIST_EACH (attempt, history->attempts)
        if (attempt->outcome == OUTCOME_MEASURED && (!best || attempt->cost < best->cost))
            best = attempt;
    history->best = best ? best - history->attempts.items : 0;
    history->cost_at_gain = best ? best->cost : 0;
}

void history_settle(struct history *history, struct attempt *attempt, double cost, const json_t *counters) {
    const struct attempt *best = history->measured ? &history->attempts.items[history->best] : NULL;
    bool is_measured = cost >= 0 && isfinite(cost);
    bool demotes_best = best && attempt == best && (!is_measured || cost > attempt->cost);
    history->told += attempt->outcome == OUTCOME_PENDING;
    history->measured -= attempt->outcome == OUTCOME_MEASURED;
    history->measured += is_measured;
    attempt->outcome = is_measured ? OUTCOME_MEASURED : OUTCOME_FAILED;
    attempt->cost = cost;
    profile_read(&attempt->profile, counters);
    if (demotes_best) {
        find_best(history);
    } else if (is_measured && (!best || cost <= best->cost)) {
        history->best = attempt - history->attempts.items;
        if (!best || cost < (1 - least_gain) * history->cost_at_gain) {
            history->told_at_gain = history->told;
            history->cost_at_gain = cost;
        }
    }
}

size_t history_stall(const struct history *history) {
    return history->told - history->told_at_gain;
}

void history_clear(struct history *history) {
    free(history->attempts.items);
    index_clear(&history->by_point);
    *history = (struct history){0};
}
