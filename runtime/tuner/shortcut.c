#include "tuner/shortcut.h"

#include "predict/confidence.h"
#include "search/stop.h"
#include "system/clock.h"
#include "tuner/final.h"
#include "tuner/trial.h"
#include <math.h>

enum { MOST_CHOICES = 3 };
/* A choice that the original beats by more than this shows that the model has missed something. */
static const double most_lag = 1.05;

static bool next_choice(const struct progress *progress, size_t *rank, size_t *point) {
    struct runner *runner = progress->tuning->runner;
    while (predictor_ranked(progress->advice.predictor, (*rank)++, point))
        if (*point == POINT_ORIGINAL || runner->operations->examine(runner, *point).status == STATUS_OK)
            return true;
    return false;
}

/* If so, that becomes the doubt. As in a search, the first trial is made whatever the budget. */
static bool is_beyond_budget(const struct progress *progress, const struct assessment *assessment) {
    const struct tuning *tuning = progress->tuning;
    bool is_beyond =
        assessment->standing >= STANDING_NEEDS_CODE && progress->has_started && clock_now_s() >= tuning->deadline_s;
    if (is_beyond)
        tuning->record->doubt = phrase_format("the budget was spent");
    return is_beyond;
}

/* `time_us` stays zero unless the point has passed. */
static bool try_choice(struct progress *progress, size_t point, double *time_us) {
    struct assessment assessment = {.standing = STANDING_SETTLED, .twin = point};
    if (point != POINT_ORIGINAL && !trial_assess(progress, point, &assessment))
        return false;
    if (is_beyond_budget(progress, &assessment))
        return true;
    if (assessment.standing == STANDING_NEEDS_CODE &&
        !(progress_compile(progress, point) && trial_assess(progress, point, &assessment)))
        return false;
    if (!progress_start_runner(progress) ||
        (assessment.standing == STANDING_NEEDS_TRIAL && !trial_run(progress, point, &assessment.candidate)))
        return false;
    const struct result *result = record_find(progress->tuning->record, assessment.twin);
    *time_us = result ? fmax(progress_cost(progress, result), 0) : 0;
    if (!*time_us)
        progress->tuning->record->doubt = phrase_format("its choice failed");
    return true;
}

/* Leaves the record without a doubt only if a choice has passed, in the time foreseen. */
static bool try_choices(struct progress *progress) {
    struct record *record = progress->tuning->record;
    const struct advice *advice = &progress->advice;
    double time_us = 0;
    record->doubt = phrase_format("no variant that it knows can run here");
    for (size_t rank = 0, tries = 0, point; !time_us && tries < MOST_CHOICES && next_choice(progress, &rank, &point);
         tries++) {
        record->foresight = predictor_foresee(advice->predictor, point);
        record->doubt = confidence_doubt(advice->predictor, &advice->lessons, &record->situation, point);
        if (*record->doubt.text)
            return true;
        if (!try_choice(progress, point, &time_us))
            return false;
    }
    if (time_us && confidence_is_refuted(record->foresight, time_us))
        record->doubt = phrase_format("its choice took another time than it foresaw");
    else if (time_us > most_lag * record->original.time_us)
        record->doubt = phrase_format("its choice was slower than the original");
    return true;
}

/* A bit for each that the point has had in some lesson. */
static unsigned past_statuses(const struct advice *advice, size_t point) {
    unsigned statuses = 0;
    LIST_EACH (lesson, advice->lessons) {
        const struct sample *sample = lesson_sample(lesson, point);
        statuses |= sample ? 1U << sample->status : 0;
    }
    return statuses;
}

/* A variant that was wrong, infeasible or a duplicate at every searched size may be the best at this one. One that
 * crashed or hung would cost too much to ask again. */
static bool is_stranger(const struct advice *advice, size_t point) {
    return !(past_statuses(advice, point) & ~(1U << STATUS_WRONG | 1U << STATUS_DUPLICATE));
}

/* A stranger shows as a duplicate only once its twin has been assessed. */
static bool assess_twins(struct progress *progress, size_t size) {
    struct assessment assessment;
    bool has_duplicates = false;
    for (size_t point = 0; point < size; point++)
        has_duplicates |= past_statuses(&progress->advice, point) == 1U << STATUS_DUPLICATE;
    for (size_t point = 0; has_duplicates && point < size; point++)
        if (!is_stranger(&progress->advice, point) && !trial_assess(progress, point, &assessment))
            return false;
    return true;
}

/* Compiling is left to the search, which does it in parallel. */
static bool try_stranger(struct progress *progress, size_t point) {
    struct assessment assessment;
    if (!trial_assess(progress, point, &assessment))
        return false;
    if (assessment.standing == STANDING_NEEDS_CODE)
        progress->tuning->record->doubt = phrase_format("it knows nothing of a variant that has yet to be compiled");
    return assessment.standing != STANDING_NEEDS_TRIAL || is_beyond_budget(progress, &assessment) ||
           trial_run(progress, point, &assessment.candidate);
}

static bool try_strangers(struct progress *progress) {
    const struct record *record = progress->tuning->record;
    size_t size = space_size(&record->space);
    if (*record->doubt.text || size > LARGEST_SMALL_SPACE)
        return true;
    bool goes_on = assess_twins(progress, size);
    for (size_t point = 0; goes_on && point < size && !*record->doubt.text; point++)
        goes_on = !is_stranger(&progress->advice, point) || try_stranger(progress, point);
    return goes_on;
}

static struct phrase why_not_wanted(const struct progress *progress, bool was_predicted) {
    const struct tuning *tuning = progress->tuning;
    const struct settings *settings = tuning->settings;
    return phrase_format("%s", settings->mode == MODE_RETUNE                     ? "GPUTUNE_MODE is retune"
                               : settings->strategy != STRATEGY_AUTO             ? "GPUTUNE_SEARCH is not auto"
                               : tuning->runner->is_recorded                     ? "this is a replay"
                               : tuning->must_search                             ? "a capture is always searched"
                               : tuning->record->results.count && !was_predicted ? "a search had begun"
                                                                                 : "");
}

/* The search can make do without a compiler. */
static bool outlast_compiler(struct progress *progress) {
    struct obstacle *obstacle = &progress->tuning->runner->obstacle;
    if (obstacle->kind != OBSTACLE_COMPILER)
        return false;
    progress->tuning->record->doubt = obstacle->reason;
    obstacle->kind = OBSTACLE_NONE;
    return true;
}

static bool settle(struct progress *progress) {
    struct record *record = progress->tuning->record;
    size_t lesson_count = predictor_layout(progress->advice.predictor)->count;
    if (!hold_final(progress, false))
        return false;
    if (record_find(record, record->foresight.point)->status != STATUS_OK && record->winner == POINT_ORIGINAL) {
        record->doubt = phrase_format("its choice failed");
        return true;
    }
    record->decision = DECISION_PREDICTED;
    record->was_predicted = true;
    record->search_note =
        phrase_format("there was none: a model chose what to try, from %zu earlier searches", lesson_count);
    record->counters_note = phrase_format("they are not read for a predicted choice");
    return true;
}

bool shortcut_try(struct progress *progress, bool was_predicted) {
    struct record *record = progress->tuning->record;
    size_t rank = 0, point;
    if (!progress->advice.predictor)
        return true;
    record->doubt = why_not_wanted(progress, was_predicted);
    if (*record->doubt.text) {
        if (next_choice(progress, &rank, &point))
            record->foresight = predictor_foresee(progress->advice.predictor, point);
        return true;
    }
    if (!try_choices(progress) || !try_strangers(progress))
        return outlast_compiler(progress);
    return *record->doubt.text || settle(progress);
}
