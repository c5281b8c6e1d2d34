#include "runners/replay.h"

static const struct recorded_row *row_of(const struct runner *runner, size_t point) {
    const struct replay *replay = (const struct replay *)runner;
    return recording_row(replay->recording, point == POINT_ORIGINAL ? replay->original : point);
}

/* Whether a row failed is learned only by trying it, as on a GPU. */
static struct candidate examine(struct runner *runner, size_t point) {
    return (struct candidate){.is_absent = !row_of(runner, point),
                              .is_original = point == ((struct replay *)runner)->original,
                              .identity = point,
                              .signature = 1};
}

static bool allows(struct runner *runner, size_t point) {
    return row_of(runner, point);
}

static bool start(struct runner *runner) {
    const struct recorded_row *original = row_of(runner, POINT_ORIGINAL);
    return (original && original->status == STATUS_OK) ||
           obstruct(&runner->obstacle, OBSTACLE_MACHINE, "the recording has no time for the original");
}

static bool validate(struct runner *runner, struct result *result) {
    enum status status = row_of(runner, result->point)->status;
    result_set(result, status, status == STATUS_OK ? "" : "so it was recorded");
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

static void do_nothing(struct runner *runner) {
    (void)runner;
}

struct replay replay_create(const struct recording *recording, size_t original) {
    static const struct runner_operations operations = {.examine = examine,
                                                        .allows = allows,
                                                        .start = start,
                                                        .validate = validate,
                                                        .time = take_time,
                                                        .count = count,
                                                        .stop_counting = do_nothing,
                                                        .destroy = do_nothing};
    return (struct replay){{.operations = &operations, .is_recorded = true}, recording, original};
}
