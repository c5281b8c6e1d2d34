#include "tuner/report.h"

#include "log/console.h"
#include <math.h>

static json_t *result_to_json(const struct result *result) {
    return json_pack("{ss sO* sf sO* sI sb sb sf so}", "status", status_name(result->status), "detail", result->detail,
                     "time_us", result->time_us, "counters", result->counters, "signature",
                     (json_int_t)result->signature, "is_original", result->is_original, "was_launched",
                     result->was_launched, "tried_at_s", result->tried_at_s, "traits", traits_to_json(&result->traits));
}

static void result_from_json(struct result *result, const json_t *json) {
    result_set(result, status_named(json_string_value(json_object_get(json, "status"))),
               json_string_value(json_object_get(json, "detail")));
    json_decref(result->counters);
    result->counters = json_incref(json_object_get(json, "counters"));
    result->time_us = json_number_value(json_object_get(json, "time_us"));
    result->signature = json_integer_value(json_object_get(json, "signature"));
    result->is_original = json_is_true(json_object_get(json, "is_original"));
    result->was_launched = json_is_true(json_object_get(json, "was_launched"));
    result->tried_at_s = json_number_value(json_object_get(json, "tried_at_s"));
    result->traits = traits_from_json(json_object_get(json, "traits"));
}

json_t *report_make(struct progress *progress, size_t point, const struct assessment *assessment) {
    struct record *record = progress->tuning->record;
    struct effort spent = record->spent;
    const struct result *result = record_find(record, point);
    record->spent = (struct effort){0};
    return json_pack("{sI sI so* so* so* sI sI sI}", "point", (json_int_t)point, "twin", (json_int_t)assessment->twin,
                     "result", result ? result_to_json(result) : NULL, "original",
                     progress->has_started ? result_to_json(&record->original) : NULL, "metric_note",
                     progress->metric == progress->tuning->metric ? NULL : json_from_bytes(record->counters_note.text),
                     "compiles", (json_int_t)spent.compiles, "comparisons", (json_int_t)spent.comparisons, "bytes",
                     (json_int_t)spent.bytes);
}

static size_t count_in(const json_t *report, const char *name) {
    return json_integer_value(json_object_get(report, name));
}

size_t report_point(const json_t *report) {
    return count_in(report, "point");
}

bool report_is_of_trial(const json_t *report) {
    return json_is_true(json_object_get(json_object_get(report, "result"), "was_launched"));
}

static void adopt_circumstances(struct progress *progress, const json_t *report) {
    struct record *record = progress->tuning->record;
    const json_t *original = json_object_get(report, "original");
    const char *metric_note = json_string_value(json_object_get(report, "metric_note"));
    if (original && record->original.time_us <= 0) {
        result_from_json(&record->original, original);
        progress->best_us = fmin(progress->best_us, record->original.time_us);
    }
    if (metric_note) {
        record->counters_note = phrase_format("%s", metric_note);
        progress->metric = NULL;
    }
    record->spent.trials += report_is_of_trial(report);
    record->spent.compiles += count_in(report, "compiles");
    record->spent.comparisons += count_in(report, "comparisons");
    record->spent.bytes += count_in(report, "bytes");
}

bool report_adopt(struct progress *progress, const json_t *report, struct assessment *assessment) {
    const struct tuning *tuning = progress->tuning;
    struct result *result = record_add(tuning->record, report_point(report));
    if (!result)
        return obstruct_no_memory(&tuning->runner->obstacle);
    progress_forget_if_retuning(progress);
    adopt_circumstances(progress, report);
    result_from_json(result, json_object_get(report, "result"));
    if (result->time_us > 0)
        progress->best_us = fmin(progress->best_us, result->time_us);
    *assessment = (struct assessment){STANDING_SETTLED, {.is_original = result->is_original}, count_in(report, "twin")};
    console_trial(tuning->settings->verbosity, tuning->record, result);
    return true;
}
