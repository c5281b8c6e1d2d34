#include "tuner/steering.h"

#include "core/metrics.h"
#include "search/bottleneck.h"
#include "system/clock.h"
#include "tuner/final.h"
#include <stdlib.h>

/* Turning the profiler on costs as much as many readings, so the best few that lack counters are read together. */
enum { BURST_SIZE = 8 };
/* Counters get at most this share of the search's time. */
static const double counting_share = 0.1;
/* Setting counters up holds the trials back for half a second, which a search that has not lasted this long would feel.
 */
static const double earliest_counting_s = 2;

static json_t *counters_of(const struct steering *steering, const struct result *result,
                           const struct candidate *candidate) {
    if (!steering->uses_counters)
        return NULL;
    json_t *counters = result->counters ? json_copy(result->counters) : json_object();
    metrics_add_static(counters, candidate->resources, candidate->blocks, candidate->threads,
                       candidate->dynamic_shared_bytes);
    return counters;
}

static void tell(struct steering *steering, size_t point, const struct result *result,
                 const struct candidate *candidate) {
    json_t *counters = counters_of(steering, result, candidate);
    search_tell(steering->search, point, progress_cost(steering->progress, result), counters);
    json_decref(counters);
}

static void count_if_recorded(struct steering *steering, struct result *result) {
    const struct tuning *tuning = steering->progress->tuning;
    if (steering->uses_counters && tuning->runner->is_recorded && result->status == STATUS_OK && !result->counters)
        progress_count(steering->progress, result, steering_metrics);
}

void steering_tell(struct steering *steering, size_t point, const struct assessment *assessment) {
    struct record *record = steering->progress->tuning->record;
    struct result *result = record_find(record, assessment->candidate.is_original ? POINT_ORIGINAL : assessment->twin);
    size_t *untold = result == &record->original && result->time_us <= 0 ? LIST_ADD(steering->untold) : NULL;
    if (untold || !result) {
        search_reserve(steering->search, point);
    } else {
        count_if_recorded(steering, result);
        tell(steering, point, result, &assessment->candidate);
    }
    if (untold)
        *untold = point;
    for (; steering->untold.count && record->original.time_us > 0; steering->untold.count--) {
        count_if_recorded(steering, &record->original);
        tell(steering, steering->untold.items[steering->untold.count - 1], &record->original, &(struct candidate){0});
    }
}

static struct result *best_uncounted(const struct steering *steering) {
    const struct progress *progress = steering->progress;
    struct result *best = NULL;
    size_t unused;
    LIST_EACH (result, progress->tuning->record->results)
        if (result->was_launched && progress_cost(progress, result) >= 0 &&
            (!best || progress_cost(progress, result) < progress_cost(progress, best)) &&
            !index_find(&steering->counted, result->point, &unused))
            best = result;
    return best;
}

bool steering_prepare_counters(const struct steering *steering) {
    const struct tuning *tuning = steering->progress->tuning;
    struct runner *runner = tuning->runner;
    if (!tuning->reads_counters || !steering->progress->has_started || !runner->operations->prepare_counting ||
        *tuning->record->counters_note.text ||
        (steering->uses_counters && clock_now_s() - steering->began_s < earliest_counting_s))
        return false;
    bool is_ready = !steering->uses_counters || runner->operations->prepare_counting(runner, steering_metrics);
    return final_prepare_counters(steering->progress) && is_ready;
}

static void count_burst(struct steering *steering) {
    const struct tuning *tuning = steering->progress->tuning;
    struct result *result;
    for (size_t count = 0; count < BURST_SIZE && (result = best_uncounted(steering)); count++) {
        if (!index_set(&steering->counted, result->point, 0) ||
            !progress_count(steering->progress, result, steering_metrics))
            break;
        tell(steering, result->point, result, &(struct candidate){0});
    }
    tuning->runner->operations->stop_counting(tuning->runner);
}

bool steering_read_counters(struct steering *steering) {
    const struct tuning *tuning = steering->progress->tuning;
    double began_s = clock_now_s(), elapsed_s = began_s - steering->began_s;
    if (!steering->uses_counters || steering->counting_s > counting_share * elapsed_s ||
        tuning->record->spent.trials < steering->trials_at_last_burst + BURST_SIZE ||
        !steering_prepare_counters(steering))
        return false;
    count_burst(steering);
    steering->trials_at_last_burst = tuning->record->spent.trials;
    steering->counting_s += clock_now_s() - began_s;
    return true;
}

void steering_destroy(struct steering *steering) {
    search_destroy(steering->search);
    free(steering->untold.items);
    index_clear(&steering->counted);
}
