#include "tuner/screening.h"

#include "core/statistics.h"
#include "log/console.h"
#include "system/clock.h"
#include <math.h>

enum { MOST_NEIGHBOURS = 3 };

static bool sample_briefly(struct progress *progress, struct result *result) {
    struct runner *runner = progress->tuning->runner;
    struct samples samples = {0};
    while (result->status == STATUS_OK && !screening_is_done(&samples, progress->best_us)) {
        double time_us = 0;
        if (!runner->operations->time(runner, result, &time_us))
            return false;
        samples_add(&samples, time_us);
    }
    if (result->status == STATUS_OK) {
        result->time_us = samples_median(&samples);
        result->is_unsaved = true;
        progress->best_us = fmin(progress->best_us, result->time_us);
    }
    return true;
}

bool progress_start_runner(struct progress *progress) {
    const struct tuning *tuning = progress->tuning;
    if (progress->has_started)
        return true;
    if (!tuning->runner->operations->start(tuning->runner) || !sample_briefly(progress, &tuning->record->original))
        return false;
    /* Not sooner: a retune that cannot begin should lose nothing. */
    if (tuning->settings->mode == MODE_RETUNE)
        store_forget(tuning->store, &tuning->keys);
    progress->has_started = true;
    return true;
}

bool progress_validate(struct progress *progress, struct result *result) {
    const struct tuning *tuning = progress->tuning;
    tuning->record->spent.trials += !result->was_launched;
    result->was_launched = true;
    return tuning->runner->operations->validate(tuning->runner, result);
}

static bool is_out_of_budget(const struct tuning *tuning) {
    size_t trials = tuning->record->spent.trials;
    return (trials && clock_now_s() >= tuning->deadline_s) || (tuning->most_trials && trials >= tuning->most_trials);
}

static struct result *begin_result(struct progress *progress, size_t point) {
    struct result *result = record_add(progress->tuning->record, point);
    if (!result) {
        obstruct_no_memory(&progress->tuning->runner->obstacle);
        return NULL;
    }
    json_decref(result->counters);
    *result = (struct result){.point = point, .status = STATUS_SKIPPED, .detail = result->detail};
    return result;
}

static bool note_without_trial(struct progress *progress, size_t point, const struct candidate *candidate) {
    const struct tuning *tuning = progress->tuning;
    struct result *result = begin_result(progress, point);
    if (!result)
        return false;
    result_set(result, candidate->status, candidate->detail.text);
    result->is_original = candidate->is_original;
    if (tuning->settings->verbosity == VERBOSITY_TRIALS)
        console_trial(VERBOSITY_TRIALS, tuning->record, result);
    return true;
}

static bool run_trial(struct progress *progress, size_t point, const struct candidate *candidate) {
    const struct tuning *tuning = progress->tuning;
    struct result *result = progress_start_runner(progress) ? begin_result(progress, point) : NULL;
    if (!result)
        return false;
    if (!progress_validate(progress, result) || !sample_briefly(progress, result)) {
        result_set(result, STATUS_SKIPPED, tuning->runner->obstacle.reason.text);
        return false;
    }
    result->signature = candidate->signature;
    store_save_results(tuning->store, &tuning->keys, tuning->record);
    console_trial(tuning->settings->verbosity, tuning->record, result);
    return true;
}

static void spot_duplicate(struct progress *progress, size_t point, struct candidate *candidate) {
    size_t first = point;
    if (!index_find(&progress->by_identity, candidate->identity, &first))
        (void)index_set(&progress->by_identity, candidate->identity, point); /* at worst, one more trial */
    if (first != point) {
        candidate->status = STATUS_DUPLICATE;
        candidate->detail =
            phrase_format("the same launch as %s", space_label(&progress->tuning->record->space, first).text);
    }
}

static bool screen_point(struct progress *progress, size_t point) {
    const struct tuning *tuning = progress->tuning;
    struct candidate candidate = tuning->runner->operations->examine(tuning->runner, point);
    const struct result *known = record_find(tuning->record, point);
    if (candidate.is_absent)
        return true;
    if (candidate.status == STATUS_OK && candidate.is_original)
        candidate.detail = phrase_format("the same as the original");
    else if (candidate.status == STATUS_OK)
        spot_duplicate(progress, point, &candidate);
    if (candidate.status != STATUS_OK || candidate.is_original)
        return note_without_trial(progress, point, &candidate);
    if (known && known->signature == candidate.signature && known->status != STATUS_SKIPPED)
        return true;
    progress->was_cut_short = is_out_of_budget(tuning);
    return progress->was_cut_short || run_trial(progress, point, &candidate);
}

bool screen_space(struct progress *progress) {
    const struct tuning *tuning = progress->tuning;
    const struct space *space = &tuning->record->space;
    size_t neighbours[MOST_NEIGHBOURS], point;
    size_t neighbour_count = store_neighbours(tuning->store, &tuning->keys, space, neighbours, MOST_NEIGHBOURS);
    struct search search = search_begin(tuning->settings->strategy, space_size(space), tuning->seed);
    progress->best_us = INFINITY;
    LIST_EACH (result, tuning->record->results)
        if (result->time_us > 0)
            progress->best_us = fmin(progress->best_us, result->time_us);
    for (size_t index = 0; index < neighbour_count && !progress->was_cut_short; index++)
        if (!screen_point(progress, neighbours[index]))
            return false;
    while (!progress->was_cut_short && search_next(&search, &point))
        if (!screen_point(progress, point))
            return false;
    return true;
}
