#include "tuner/screening.h"

#include "system/clock.h"
#include "system/guard.h"
#include "tuner/final.h"
#include "tuner/screening_state.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NEIGHBOURS = 3, TRIALS_AFTER_A_CHANGE = 8 };
/* A space this small is tried in full and in order, with its refusals in their places. */
enum { LARGEST_ORDERED_SPACE = 64 };
/* In a larger one, refusals would drown the log and the store. */
enum { LARGEST_SPACE_WITH_REFUSALS = 1024 };
/* A walk knows its next points, so each core can be given a full batch. A model should choose as late as it can. */
enum { WALK_POINTS_PER_JOB = 12 };
static const double cheap_rest_s = 1, first_round_grace = 0.5;

bool screening_is_past_deadline(const struct screening *screening) {
    return clock_now_s() >= screening->progress->tuning->deadline_s;
}

/* Each run learns something, however small its budget. */
static bool is_out_of_budget(const struct screening *screening) {
    const struct tuning *tuning = screening->progress->tuning;
    const struct effort *spent = &tuning->record->spent;
    size_t pending = screening->crew ? screening->crew->pending : 0;
    return ((spent->trials || screening->has_news) && screening_is_past_deadline(screening)) ||
           (tuning->most_trials && spent->trials + pending >= tuning->most_trials);
}

static bool allows(void *context, size_t point) {
    struct screening *screening = context;
    struct assessment assessment;
    if (screening->space_size <= LARGEST_ORDERED_SPACE || !screening->runner->operations->allows ||
        screening->runner->operations->allows(screening->runner, point))
        return true;
    if (screening->space_size <= LARGEST_SPACE_WITH_REFUSALS)
        trial_assess(screening->progress, point, &assessment);
    return false;
}

static bool order_code(struct screening *screening, size_t point) {
    if (!screening->runner->operations->order(screening->runner, point))
        return false;
    size_t *added = LIST_ADD(screening->compiling);
    if (added)
        *added = point;
    search_reserve(screening->steering.search, point);
    return added || obstruct_no_memory(&screening->runner->obstacle);
}

static bool consider(struct screening *screening, size_t point) {
    struct progress *progress = screening->progress;
    struct assessment assessment;
    if (!trial_assess(progress, point, &assessment))
        return false;
    if (assessment.standing >= STANDING_NEEDS_CODE && is_out_of_budget(screening)) {
        progress->was_cut_short = true;
        return true;
    }
    if (assessment.standing >= STANDING_NEEDS_CODE && screening->crew) {
        search_reserve(screening->steering.search, point);
        return screening->crew->operations->order(screening->crew, point, progress->best_us,
                                                  &screening->runner->obstacle);
    }
    if (assessment.standing == STANDING_NEEDS_CODE)
        return order_code(screening, point);
    if (assessment.standing == STANDING_NEEDS_TRIAL && !trial_run(progress, point, &assessment.candidate))
        return false;
    steering_tell(&screening->steering, point, &assessment);
    if (assessment.standing == STANDING_NEEDS_TRIAL && !screening->compiling.count)
        steering_read_counters(&screening->steering);
    return true;
}

static bool recall_results(struct screening *screening) {
    struct progress *progress = screening->progress;
    const struct record *record = progress->tuning->record;
    progress->best_us = INFINITY;
    for (size_t index = 0; index < record->results.count; index++) {
        struct assessment assessment;
        size_t point = record->results.items[index].point;
        if (!trial_assess(progress, point, &assessment))
            return false;
        if (assessment.standing != STANDING_SETTLED)
            continue;
        steering_tell(&screening->steering, point, &assessment);
        if (record->results.items[index].time_us > 0)
            progress->best_us = fmin(progress->best_us, record->results.items[index].time_us);
    }
    return true;
}

static bool is_compiling(const struct screening *screening, size_t point) {
    LIST_EACH (each, screening->compiling)
        if (*each == point)
            return true;
    return false;
}

/* The original's own point, the models' choices, the winners that are compiled in, and those of other shapes. */
bool screening_consider_favourites(struct screening *screening) {
    const struct tuning *tuning = screening->progress->tuning;
    const struct space *space = &tuning->record->space;
    const struct advice *advice = &screening->progress->advice;
    size_t points[1 + MOST_OPENINGS + MOST_FAVOURITES + MOST_NEIGHBOURS];
    json_t *original = space_config(space, POINT_ORIGINAL);
    bool wants_original = screening->space_size > LARGEST_ORDERED_SPACE || screening->runner->is_recorded;
    size_t count = wants_original && space_find(space, original, points);
    json_decref(original);
    memcpy(points + count, advice->openings, advice->opening_count * sizeof *points);
    count += advice->opening_count;
    memcpy(points + count, tuning->favourites, tuning->favourite_count * sizeof *points);
    count += tuning->favourite_count;
    count += store_neighbours(tuning->store, &tuning->keys, space, points + count, MOST_NEIGHBOURS);
    for (size_t index = 0; index < count && !screening->progress->was_cut_short; index++)
        if (!is_compiling(screening, points[index]) && !consider(screening, points[index]))
            return false;
    return true;
}

static bool is_rest_cheap(struct screening *screening) {
    size_t trials = screening->progress->tuning->record->spent.trials;
    double elapsed_s = clock_now_s() - screening->steering.began_s;
    return !screening->runner->is_recorded &&
           (double)search_remaining(screening->steering.search) * elapsed_s < cheap_rest_s * (double)trials;
}

bool screening_wants_more(struct screening *screening) {
    const struct tuning *tuning = screening->progress->tuning;
    struct phrase *note = &tuning->record->search_note;
    bool may_stop = screening->has_model && !tuning->tries_all && !tuning->most_trials &&
                    tuning->record->spent.trials >= screening->fewest_trials;
    bool is_done = !screening->is_exhausted && may_stop && search_is_done(screening->steering.search, note) &&
                   !is_rest_cheap(screening);
    if (!is_done)
        *note->text = 0;
    return !screening->is_exhausted && !is_done;
}

bool screening_propose(struct screening *screening) {
    size_t point;
    guard_hold();
    enum proposal proposal = search_propose(screening->steering.search, &point);
    guard_release();
    screening->is_exhausted = proposal == PROPOSAL_NONE;
    /* In a large space, even points that need no trial could go on for hours. */
    bool is_late = screening->space_size > LARGEST_SPACE_WITH_REFUSALS && screening_is_past_deadline(screening);
    if (is_late && (proposal == PROPOSAL_LATER || (proposal == PROPOSAL_POINT && is_out_of_budget(screening))))
        screening->progress->was_cut_short = true;
    else if (proposal == PROPOSAL_POINT)
        return consider(screening, point);
    return !screening->runner->obstacle.kind;
}

static bool take_compiled(struct screening *screening, size_t *point) {
    LIST_EACH (each, screening->compiling) {
        if (screening->runner->operations->is_compiling(screening->runner, *each))
            continue;
        *point = *each;
        memmove(each, each + 1, (screening->compiling.items + --screening->compiling.count - each) * sizeof *each);
        return true;
    }
    return false;
}

/* The GPU has nothing to do until more code comes. */
static bool use_wait(struct screening *screening) {
    struct progress *progress = screening->progress;
    if (!progress->has_started)
        return progress_start_runner(progress);
    if (!progress->has_counted_ahead && steering_prepare_counters(&screening->steering) &&
        screening->compiling.count <= 2 * (size_t)progress->tuning->settings->jobs && screening->has_news &&
        !screening_wants_more(screening)) {
        final_count_ahead(progress);
        return true;
    }
    return (screening_wants_more(screening) && steering_read_counters(&screening->steering)) ||
           screening->runner->operations->await_code(screening->runner, idle_wait_s);
}

static bool serve_compiled(struct screening *screening) {
    size_t point;
    if (!screening->runner->operations->await_code(screening->runner, 0))
        return false;
    if (take_compiled(screening, &point)) {
        bool goes_on = consider(screening, point);
        screening->has_news = true;
        return goes_on;
    }
    screening->progress->was_cut_short = is_out_of_budget(screening);
    return screening->progress->was_cut_short || use_wait(screening);
}

static bool follow_search(struct screening *screening) {
    size_t window = screening->progress->tuning->settings->jobs * (screening->has_model ? 1 : WALK_POINTS_PER_JOB);
    bool goes_on = true;
    while (goes_on && !screening->progress->was_cut_short) {
        size_t count = screening->compiling.count;
        if ((!count || count < window) && screening_wants_more(screening))
            goes_on = screening_propose(screening) && (!count || screening->compiling.count > count ||
                                                       screening->runner->operations->await_code(screening->runner, 0));
        else if (count)
            goes_on = serve_compiled(screening);
        else
            break;
    }
    return goes_on;
}

/* Where compiling takes longer than the budget, the first round would be thrown away in every run, almost finished. */
static bool let_first_round_end(struct screening *screening) {
    const struct tuning *tuning = screening->progress->tuning;
    double until_s = clock_now_s() + first_round_grace * (clock_now_s() - screening->steering.began_s);
    for (size_t point; screening->compiling.count && tuning->record->spent.compiles < tuning->settings->jobs &&
                       clock_now_s() < until_s;)
        if (!take_compiled(screening, &point) &&
            !screening->runner->operations->await_code(screening->runner, idle_wait_s))
            return false;
    return true;
}

/* Without a compiler, the variants that were at hand can still have their final. */
static bool make_do(struct screening *screening) {
    struct record *record = screening->progress->tuning->record;
    struct obstacle *obstacle = &screening->runner->obstacle;
    if (obstacle->kind != OBSTACLE_COMPILER || !record->spent.trials)
        return false;
    record->search_note = obstacle->reason;
    obstacle->kind = OBSTACLE_NONE;
    screening->progress->was_cut_short = true;
    return true;
}

static bool search_alone(struct screening *screening) {
    return screening_consider_favourites(screening) && follow_search(screening) && let_first_round_end(screening);
}

bool screen_space(struct progress *progress, bool space_has_changed) {
    const struct tuning *tuning = progress->tuning;
    struct screening screening = {.progress = progress,
                                  .runner = tuning->runner,
                                  .crew = tuning->crew,
                                  .space_size = space_size(&tuning->record->space),
                                  .fewest_trials = space_has_changed ? TRIALS_AFTER_A_CHANGE : 0};
    screening.has_model = tuning->settings->strategy == STRATEGY_AUTO && screening.space_size > LARGEST_ORDERED_SPACE;
    screening.steering = (struct steering){
        .progress = progress,
        .search = search_create((struct search_terms){&tuning->record->space, tuning->settings->strategy, tuning->seed,
                                                      allows, &screening, advice_precedent(&progress->advice)}),
        .uses_counters = screening.has_model && tuning->reads_counters,
        .began_s = clock_now_s()};
    bool is_whole = screening.steering.search
                        ? recall_results(&screening) && (screening.crew ? screening_share : search_alone)(&screening)
                        : obstruct_no_memory(&tuning->runner->obstacle);
    steering_destroy(&screening.steering);
    free(screening.compiling.items);
    return is_whole || make_do(&screening);
}
