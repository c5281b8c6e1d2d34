#include "search/stop.h"

#include <math.h>

/* A limit needs this many variants whose work agrees, and a few more trials to use up what is left below the peak. */
enum { FEWEST_COUNTED = 6, PATIENCE_AT_LIMIT = 12 };
static const double work_tolerance = 0.05;

/* How many trials without a gain end a search, for the square root of the allowed points. On recorded spaces, half as
 * many leave one run in 25 more than 2% from the optimum, and these one in 200. */
static const double patience_per_root = 2;
enum { MOST_PATIENCE = 150 };
/* Beyond this share of a space, what is left is what the model likes least. */
static const double largest_share = 0.45;

/* In a measure that suits only comparing one unit's work between variants. */
static double work_of(const struct attempt *attempt, enum unit unit, bool is_in_bytes) {
    const float *quantities = attempt->profile.quantities;
    return is_in_bytes ? quantities[QUANTITY_DRAM_READ] + quantities[QUANTITY_DRAM_WRITTEN]
                       : attempt->profile.use[unit] * attempt->cost;
}

/* How many variants show the unit's work, or 0 if it differs between them. */
static size_t count_same_work(const struct history *history, const struct attempt *best, enum unit unit) {
    bool is_in_bytes = unit == UNIT_DRAM && !isnan(work_of(best, unit, true));
    double expected = work_of(best, unit, is_in_bytes);
    size_t count = 0;
    LIST_EACH (attempt, history->attempts) {
        double work = work_of(attempt, unit, is_in_bytes);
        if (attempt->outcome != OUTCOME_MEASURED || isnan(work))
            continue;
        if (fabs(work - expected) > work_tolerance * expected)
            return 0;
        count++;
    }
    return count;
}

/* Not every trial is counted. The best can be no further from a limit than a slower variant that was. */
static const struct attempt *best_counted(const struct history *history, enum unit unit) {
    const struct attempt *best = NULL;
    LIST_EACH (attempt, history->attempts)
        if (attempt->outcome == OUTCOME_MEASURED && !isnan(attempt->profile.use[unit]) &&
            (!best || attempt->cost < best->cost))
            best = attempt;
    return best && best->cost <= (1 + work_tolerance) * history->attempts.items[history->best].cost ? best : NULL;
}

static bool is_at_limit(const struct history *history, struct phrase *reason) {
    if (history_stall(history) < PATIENCE_AT_LIMIT)
        return false;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        const struct attempt *best = best_counted(history, unit);
        size_t count = best && unit_is_saturated(&best->profile, unit) ? count_same_work(history, best, unit) : 0;
        if (count < FEWEST_COUNTED)
            continue;
        *reason = phrase_format("the best variant is limited by %s, at %.0f%% of the hardware's peak, and all %zu "
                                "variants that were counted need as much of it",
                                unit_name(unit), 100 * best->profile.use[unit], count);
        return true;
    }
    return false;
}

static bool has_stalled(const struct history *history, size_t allowed, struct phrase *reason) {
    if (history->told < LARGEST_SMALL_SPACE)
        return false;
    size_t stall = history_stall(history);
    if ((double)stall >= fmin(patience_per_root * sqrt((double)allowed), MOST_PATIENCE)) {
        *reason = phrase_format("the last %zu of %zu trials gained less than 1%%", stall, history->told);
        return true;
    }
    if ((double)history->told >= largest_share * (double)allowed) {
        *reason = phrase_format("the most promising %zu of %zu variants have been tried", history->told, allowed);
        return true;
    }
    return false;
}

bool stop_is_due(const struct history *history, size_t allowed, struct phrase *reason) {
    if (allowed <= LARGEST_SMALL_SPACE || !history->measured)
        return false;
    return is_at_limit(history, reason) || has_stalled(history, allowed, reason);
}
