#include "tuner/tuner.h"

#include "log/console.h"
#include "tuner/final.h"
#include "tuner/screening.h"
#include "tuner/shortcut.h"
#include <math.h>

static void adopt(struct record *record, const struct stored_decision *stored) {
    record->winner = stored->winner;
    record->reason = stored->reason;
    if (stored->is_of_this_space || !*record->counters_note.text)
        record->counters_note = stored->counters_note;
    record->search_note = stored->search_note;
    record->was_predicted = stored->was_predicted;
    record->decision = *stored->reason.text ? DECISION_ORIGINAL : DECISION_CACHED;
}

static bool lacks_code(const struct tuning *tuning, size_t point) {
    return point != POINT_ORIGINAL && tuning->runner->operations->examine(tuning->runner, point).lacks_code;
}

static void give_way(const struct tuning *tuning, const struct stored_decision *stored) {
    struct record *record = tuning->record;
    const struct obstacle *obstacle = &tuning->runner->obstacle;
    bool is_lasting = obstacle->kind == OBSTACLE_PROGRAM;
    bool has_winner = !is_lasting && stored->has_winner && record_find(record, stored->winner)->status == STATUS_OK;
    bool has_lost_code = has_winner && lacks_code(tuning, stored->winner);
    if (has_winner && !has_lost_code)
        adopt(record, stored);
    if (has_lost_code && tuning->settings->mode == MODE_USE)
        record->reason = phrase_format("GPUTUNE_MODE is use, and the cache lacks the stored winner's code; run once in "
                                       "tune mode, or merge the whole cache that has it");
    else if (record->decision == DECISION_ORIGINAL)
        record->reason = obstacle->reason;
    /* A stored decision that needed no more work would not have come this far. */
    record->is_complete = obstacle->kind != OBSTACLE_BUSY && obstacle->kind != OBSTACLE_COMPILER &&
                          obstacle->kind != OBSTACLE_TRIAL && record->decision != DECISION_CACHED;
    if (is_lasting)
        store_save_decision(tuning->store, &tuning->keys, record);
    else if (obstacle->kind == OBSTACLE_TRIAL || obstacle->kind == OBSTACLE_COMPILER)
        store_save_results(tuning->store, &tuning->keys, record);
}

/* True where the space has changed without bringing anything that could beat the stored winner. */
static bool still_stands(const struct record *record, const struct stored_decision *stored) {
    const struct result *winner = record_find(record, stored->winner);
    if (record->spent.trials || !stored->has_winner || !stored->is_complete || *stored->reason.text ||
        winner->status != STATUS_OK)
        return false;
    LIST_EACH (result, record->results)
        if (is_contender(result) && result->time_us < 0.97 * winner->time_us)
            return false;
    return true;
}

/* Host variables outside the shape can change what a requirement allows, and what launch a point gives. */
static bool has_same_choices(const struct tuning *tuning, size_t winner) {
    LIST_EACH (result, tuning->record->results) {
        if (result->point != winner && result->status != STATUS_INFEASIBLE)
            continue;
        struct candidate candidate = tuning->runner->operations->examine(tuning->runner, result->point);
        bool is_as_tried = candidate.status == STATUS_OK && candidate.signature == result->signature;
        if (!is_as_tried && (result->point == winner || candidate.status == STATUS_OK))
            return false;
    }
    return true;
}

static bool has_anything_to_compare(const struct record *record) {
    LIST_EACH (result, record->results)
        if (is_contender(result))
            return true;
    return record->spent.trials;
}

/* For lack of memory or a failure of the driver, neither of which is a verdict. */
static bool has_put_off_a_trial(const struct record *record) {
    LIST_EACH (result, record->results)
        if (result->was_put_off)
            return true;
    return false;
}

static bool search_and_decide(struct progress *progress, const struct stored_decision *stored) {
    struct record *record = progress->tuning->record;
    if (!screen_space(progress, stored->has_winner && !stored->is_of_this_space))
        return false;
    struct phrase search_note = record->search_note;
    if (!progress->metric && still_stands(record, stored) && !lacks_code(progress->tuning, stored->winner))
        adopt(record, stored);
    else if (!has_anything_to_compare(record))
        record->reason =
            phrase_format("there is no variant to try that differs from the original, compiles and can run");
    else if (hold_final(progress, progress->tuning->reads_counters))
        record->decision = DECISION_TUNED;
    else
        return false;
    record->search_note = search_note;
    record->was_predicted = false;
    record->is_complete = !progress->was_cut_short && !has_put_off_a_trial(record);
    return true;
}

static bool predict_or_search(struct progress *progress, const struct stored_decision *stored) {
    struct record *record = progress->tuning->record;
    progress->advice = advice_gather(progress->tuning);
    if (!shortcut_try(progress, stored->was_predicted))
        return false;
    if (record->decision != DECISION_PREDICTED)
        return search_and_decide(progress, stored);
    record->is_complete = !has_put_off_a_trial(record);
    return true;
}

static void count_saved_trials(struct record *record) {
    LIST_EACH (result, record->results)
        record->saved.trials +=
            !result->was_launched && (result->signature || result->is_original || result->status == STATUS_DUPLICATE);
}

static bool is_settled(const struct tuning *tuning, const struct stored_decision *stored, bool is_obstructed) {
    /* A model may have ended its search early, and another strategy is meant to go on from there. */
    bool has_more = (*stored->search_note.text && tuning->settings->strategy != STRATEGY_AUTO) ||
                    (stored->was_predicted && tuning->must_search);
    return stored->has_winner && (stored->is_complete || tuning->was_decided_meanwhile) && stored->is_of_this_space &&
           !lacks_code(tuning, stored->winner) &&
           (is_obstructed || (!has_more && has_same_choices(tuning, stored->winner)));
}

void tuner_decide(const struct tuning *tuning) {
    struct record *record = tuning->record;
    struct progress progress = {.tuning = tuning, .metric = tuning->metric, .best_us = INFINITY};
    struct stored_decision stored = {.winner = POINT_ORIGINAL};
    bool is_obstructed = tuning->runner->obstacle.kind != OBSTACLE_NONE;
    if (tuning->settings->mode != MODE_RETUNE || is_obstructed || tuning->was_decided_meanwhile)
        stored = store_load(tuning->store, &tuning->keys, record);
    if (is_settled(tuning, &stored, is_obstructed)) {
        adopt(record, &stored);
        record->is_complete = stored.is_complete;
    } else if (!is_obstructed && predict_or_search(&progress, &stored)) {
        store_save_decision(tuning->store, &tuning->keys, record);
    } else {
        give_way(tuning, &stored);
    }
    if (progress.has_started || tuning->crew)
        console_clear_progress(tuning->settings->verbosity);
    if (progress.metric && progress_cost(&progress, record_find(record, record->winner)) >= 0)
        record->metric = progress.metric;
    count_saved_trials(record);
    advice_destroy(&progress.advice);
    index_clear(&progress.by_identity);
}
