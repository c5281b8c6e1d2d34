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

/* `time_us` stays zero unless the point has passed. */
static bool try_point(struct progress *progress, size_t point, double *time_us) {
    struct assessment assessment = {.standing = STANDING_SETTLED, .twin = point};
    if (point != POINT_ORIGINAL && !trial_assess(progress, point, &assessment))
        return false;
    if (assessment.standing == STANDING_NEEDS_CODE &&
        !(progress_compile(progress, point) && trial_assess(progress, point, &assessment)))
        return false;
    if (!progress_start_runner(progress) ||
        (assessment.standing == STANDING_NEEDS_TRIAL && !trial_run(progress, point, &assessment.candidate)))
        return false;
    const struct result *result = record_find(progress->tuning->record, assessment.twin);
    *time_us = result ? fmax(progress_cost(progress, result), 0) : 0;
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
        if (!try_point(progress, point, &time_us))
            return false;
        if (!time_us)
            record->doubt = phrase_format("its choice failed");
    }
    if (time_us && confidence_is_refuted(record->foresight, time_us))
        record->doubt = phrase_format("its choice took another time than it foresaw");
    else if (time_us > most_lag * record->original.time_us)
        record->doubt = phrase_format("its choice was slower than the original");
    return true;
}

/* A variant that was wrong or infeasible at every searched size may be the best at this one, which its step divides.
 * One that crashed or hung would cost too much to ask again. */
static bool is_stranger(const struct advice *advice, size_t point) {
    LIST_EACH (lesson, advice->lessons) {
        const struct sample *sample = lesson_sample(lesson, point);
        if (sample && sample->status != STATUS_WRONG)
            return false;
    }
    return true;
}

static bool try_strangers(struct progress *progress) {
    const struct tuning *tuning = progress->tuning;
    size_t size = space_size(&tuning->record->space);
    double time_us;
    for (size_t point = 0; size <= LARGEST_SMALL_SPACE && point < size && !*tuning->record->doubt.text; point++) {
        if (!is_stranger(&progress->advice, point))
            continue;
        if (clock_now_s() >= tuning->deadline_s)
            tuning->record->doubt = phrase_format("the budget was spent");
        else if (!try_point(progress, point, &time_us))
            return false;
    }
    return true;
}

static struct phrase why_not_wanted(const struct tuning *tuning) {
    const struct settings *settings = tuning->settings;
    return phrase_format("%s", settings->mode == MODE_RETUNE         ? "GPUTUNE_MODE is retune"
                               : settings->strategy != STRATEGY_AUTO ? "GPUTUNE_SEARCH is not auto"
                               : tuning->runner->is_recorded         ? "this is a replay"
                               : tuning->record->results.count       ? "a search had begun"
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
    record->search_note =
        phrase_format("there was none: the choice was predicted from %zu earlier searches", lesson_count);
    record->counters_note = phrase_format("they are not read for a predicted choice");
    return true;
}

bool shortcut_try(struct progress *progress) {
    struct record *record = progress->tuning->record;
    size_t rank = 0, point;
    if (!progress->advice.predictor)
        return true;
    record->doubt = why_not_wanted(progress->tuning);
    if (*record->doubt.text) {
        if (next_choice(progress, &rank, &point))
            record->foresight = predictor_foresee(progress->advice.predictor, point);
        return true;
    }
    if (!try_choices(progress) || !try_strangers(progress))
        return outlast_compiler(progress);
    return *record->doubt.text || settle(progress);
}
