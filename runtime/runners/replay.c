#include "runners/replay.h"

#include <math.h>
#include <time.h>

static const struct recorded_row *row_of(const struct runner *runner, size_t point) {
    const struct replay *replay = (const struct replay *)runner;
    return recording_row(replay->recording, point == POINT_ORIGINAL ? replay->original : point);
}

/* Whether a row failed is learned only by trying it, as on a GPU. */
static bool needs_trial(const struct recorded_row *row) {
    return row->status != STATUS_INFEASIBLE && row->status != STATUS_DUPLICATE && row->status != STATUS_SKIPPED;
}

static const char *detail_of(const struct recorded_row *row) {
    return row->detail ?: row->status == STATUS_OK ? "" : "so it was recorded";
}

static struct candidate examine(struct runner *runner, size_t point) {
    const struct recorded_row *row = row_of(runner, point);
    if (row && !needs_trial(row))
        return (struct candidate){.status = row->status, .detail = phrase_format("%s", detail_of(row))};
    return (struct candidate){.is_absent = !row,
                              .is_original = point == ((struct replay *)runner)->original,
                              .identity = point,
                              .signature = 1};
}

static bool allows(struct runner *runner, size_t point) {
    const struct recorded_row *row = row_of(runner, point);
    return row && row->status != STATUS_INFEASIBLE;
}

static bool start(struct runner *runner) {
    const struct recorded_row *original = row_of(runner, POINT_ORIGINAL);
    return (original && original->status == STATUS_OK) ||
           obstruct(&runner->obstacle, OBSTACLE_MACHINE, "the recording has no time for the original");
}

static bool validate(struct runner *runner, struct result *result) {
    const struct recorded_row *row = row_of(runner, result->point);
    double trial_s = ((struct replay *)runner)->trial_s;
    if (trial_s > 0)
        nanosleep(&(struct timespec){(time_t)trial_s, (long)(1e9 * fmod(trial_s, 1))}, NULL);
    result_set(result, row->status, detail_of(row));
    return true;
}

static bool take_time(struct runner *runner, struct result *result, double *time_us) {
    *time_us = row_of(runner, result->point)->time_us;
    return true;
}

static json_t *count(struct runner *runner, size_t point, const char *const *names, struct phrase *note) {
    json_t *counters = row_of(runner, point)->counters;
    (void)names;
    if (!counters)
        *note = phrase_format("the recording has none");
    return json_deep_copy(counters);
}

static void situate(struct runner *runner, struct situation *situation) {
    *situation = (struct situation){0};
    snprintf(situation->hardware.name, sizeof situation->hardware.name, "%s", ((struct replay *)runner)->device ?: "");
}

static void do_nothing(struct runner *runner) {
    (void)runner;
}

struct replay replay_create(const struct recording *recording, size_t original) {
    static const struct runner_operations operations = {.examine = examine,
                                                        .allows = allows,
                                                        .situate = situate,
                                                        .start = start,
                                                        .validate = validate,
                                                        .time = take_time,
                                                        .count = count,
                                                        .stop_counting = do_nothing,
                                                        .destroy = do_nothing};
    return (struct replay){{.operations = &operations, .is_recorded = true}, recording, original, NULL, 0};
}

void replay_add_refusals(const struct replay *replay, struct record *record) {
    LIST_EACH (row, replay->recording->rows) {
        struct result *result = row->status == STATUS_INFEASIBLE ? record_add(record, row->point) : NULL;
        if (result)
            result_set(result, row->status, detail_of(row));
    }
}

void replay_add_counters(const struct replay *replay, struct record *record) {
    LIST_EACH (result, record->results)
        if (!result->counters && !result->is_original)
            result->counters = json_deep_copy(row_of(&replay->runner, result->point)->counters);
    if (!record->original.counters)
        record->original.counters = json_deep_copy(row_of(&replay->runner, POINT_ORIGINAL)->counters);
}

bool replay_restore_winner(const struct replay *replay, struct record *record) {
    const struct recording *recording = replay->recording;
    size_t point = recording->winner.point == replay->original ? POINT_ORIGINAL : recording->winner.point;
    const struct result *winner = record_find(record, point);
    if (!recording->winner.line || !recording->original.line || recording->original.point != replay->original ||
        !winner || winner->status != STATUS_OK || point == record->winner)
        return false;
    record->winner = point;
    return true;
}
