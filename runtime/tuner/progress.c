#include "tuner/progress.h"

#include "core/statistics.h"
#include <math.h>

static const double compile_wait_s = 1;

bool progress_sample_briefly(struct progress *progress, struct result *result) {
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

void progress_forget_if_retuning(struct progress *progress) {
    if (progress->tuning->settings->mode == MODE_RETUNE && !progress->has_forgotten)
        store_forget(progress->tuning->store, &progress->tuning->keys);
    progress->has_forgotten = true;
}

bool progress_start_runner(struct progress *progress) {
    const struct tuning *tuning = progress->tuning;
    if (progress->has_started)
        return true;
    if (!tuning->runner->operations->start(tuning->runner) ||
        !progress_sample_briefly(progress, &tuning->record->original))
        return false;
    progress_read_metric(progress, &tuning->record->original);
    progress_read_traits(progress, &tuning->record->original);
    progress_forget_if_retuning(progress);
    progress->has_started = true;
    return true;
}

bool progress_compile(struct progress *progress, size_t point) {
    struct runner *runner = progress->tuning->runner;
    bool goes_on = runner->operations->order(runner, point);
    while (goes_on && runner->operations->is_compiling(runner, point))
        goes_on = runner->operations->await_code(runner, compile_wait_s);
    return goes_on;
}

bool progress_validate(struct progress *progress, struct result *result) {
    const struct tuning *tuning = progress->tuning;
    tuning->record->spent.trials += !result->was_launched;
    result->was_launched = true;
    return tuning->runner->operations->validate(tuning->runner, result);
}

bool progress_count(struct progress *progress, struct result *result, const char *const *names) {
    const struct tuning *tuning = progress->tuning;
    json_t *counters =
        tuning->runner->operations->count(tuning->runner, result->point, names, &tuning->record->counters_note);
    if (!counters)
        return false;
    if (result->counters)
        json_object_update_new(result->counters, counters);
    else
        result->counters = counters;
    result->is_unsaved = true;
    return true;
}

void progress_read_metric(struct progress *progress, struct result *result) {
    struct phrase *note = &progress->tuning->record->counters_note;
    if (!progress->metric || result->status != STATUS_OK)
        return;
    progress_count(progress, result, (const char *const[]){progress->metric, NULL});
    progress->tuning->runner->operations->stop_counting(progress->tuning->runner);
    if (progress_cost(progress, result) >= 0)
        return;
    *note = phrase_format("time was minimized, because %.100s cannot be read: %.240s", progress->metric,
                          *note->text ? note->text : "it has no value");
    progress->metric = NULL;
}

void progress_read_traits(const struct progress *progress, struct result *result) {
    struct runner *runner = progress->tuning->runner;
    if (runner->operations->read_traits && result->status == STATUS_OK)
        result->traits = runner->operations->read_traits(runner, result->point);
}

double progress_cost(const struct progress *progress, const struct result *result) {
    result = result->is_original ? &progress->tuning->record->original : result;
    if (result->status != STATUS_OK || result->time_us <= 0)
        return -1;
    const json_t *value = progress->metric ? json_object_get(result->counters, progress->metric) : NULL;
    return !progress->metric ? result->time_us : value ? json_number_value(value) : -1;
}
