#include "tuner/trial.h"

#include "log/console.h"
#include "system/clock.h"
#include <string.h>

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
    const struct result *known = record_find(tuning->record, point);
    /* A refusal that the code gave rise to is held to the launch, like a trial's. */
    uint64_t signature =
        candidate->status == STATUS_OK || candidate->status == STATUS_DUPLICATE ? 0 : candidate->signature;
    if (known && known->status == candidate->status && known->is_original == candidate->is_original &&
        known->signature == signature && !strcmp(json_string_value(known->detail) ?: "", candidate->detail.text))
        return true;
    struct result *result = begin_result(progress, point);
    if (!result)
        return false;
    result_set(result, candidate->status, candidate->detail.text);
    result->is_original = candidate->is_original;
    result->signature = signature;
    if (tuning->settings->verbosity == VERBOSITY_TRIALS)
        console_trial(VERBOSITY_TRIALS, tuning->record, result);
    return true;
}

bool trial_run(struct progress *progress, size_t point, const struct candidate *candidate) {
    const struct tuning *tuning = progress->tuning;
    struct result *result = progress_start_runner(progress) ? begin_result(progress, point) : NULL;
    if (!result)
        return false;
    if (!progress_validate(progress, result) || !progress_sample_briefly(progress, result)) {
        result_set(result, STATUS_SKIPPED, tuning->runner->obstacle.reason.text);
        return false;
    }
    progress_read_metric(progress, result);
    progress_read_traits(progress, result);
    result->signature = candidate->signature;
    result->tried_at_s = tuning->runner->is_recorded ? 0 : clock_date_s();
    store_save_results(tuning->store, &tuning->keys, tuning->record);
    console_trial(tuning->settings->verbosity, tuning->record, result);
    return true;
}

/* Returns the first point with the same code and launch. */
static size_t spot_duplicate(struct progress *progress, size_t point, struct candidate *candidate) {
    size_t first = point;
    if (!index_find(&progress->by_identity, candidate->identity, &first))
        (void)index_set(&progress->by_identity, candidate->identity, point); /* at worst, one more trial */
    if (first != point) {
        candidate->status = STATUS_DUPLICATE;
        candidate->detail =
            phrase_format("the same launch as %s", space_label(&progress->tuning->record->space, first).text);
    }
    return first;
}

static bool is_still_known(const struct progress *progress, size_t point, const struct candidate *candidate) {
    const struct result *known = record_find(progress->tuning->record, point);
    return known && known->signature == candidate->signature && known->status != STATUS_SKIPPED &&
           (known->status != STATUS_OK || progress_cost(progress, known) >= 0);
}

bool trial_assess(struct progress *progress, size_t point, struct assessment *assessment) {
    struct runner *runner = progress->tuning->runner;
    struct candidate *candidate = &assessment->candidate;
    *assessment = (struct assessment){STANDING_REFUSED, runner->operations->examine(runner, point), point};
    if (candidate->is_absent || candidate->status != STATUS_OK)
        return candidate->is_absent || note_without_trial(progress, point, candidate);
    assessment->standing = STANDING_SETTLED;
    if (!candidate->is_original && !candidate->lacks_code && runner->operations->inspect)
        runner->operations->inspect(runner, point, candidate);
    if (candidate->status == STATUS_OK && candidate->is_original)
        candidate->detail = phrase_format("the same as the original");
    else if (candidate->status == STATUS_OK && !candidate->lacks_code)
        assessment->twin = spot_duplicate(progress, point, candidate);
    if (candidate->status != STATUS_OK || candidate->is_original)
        return note_without_trial(progress, point, candidate);
    if (!is_still_known(progress, point, candidate))
        assessment->standing = candidate->lacks_code ? STANDING_NEEDS_CODE : STANDING_NEEDS_TRIAL;
    return true;
}
