/* A tuning space as someone measured it: a sheet with a column for each param, then time_ms and status, and in any
 * order role, detail and counter:NAME. */
#pragma once
#include "core/record.h"

#define RECORDING_COUNTER_PREFIX "counter:"
/* For a param whose name is that of another column. */
#define RECORDING_PARAM_PREFIX "param:"

struct recorded_row {
    size_t point, line;
    enum status status;
    double time_us;
    json_t *counters;
    const char *detail; /* null if the file has no such column */
};

/* The point that has a role, if `line` is not zero. */
struct recorded_role {
    size_t point, line;
};

struct recording {
    struct gputune_param params[GPUTUNE_MOST_PARAMS];
    LIST(struct gputune_value) values[GPUTUNE_MOST_PARAMS];
    unsigned param_count;
    LIST(struct recorded_row) rows;
    struct index by_point;
    /* An original that is none of the variants. Its point is POINT_ORIGINAL. */
    struct recorded_row baseline;
    struct gputune_value baseline_values[GPUTUNE_MOST_PARAMS];
    struct recorded_role original, winner;
    json_t *texts; /* holds the names */
};

/* On failure, writes the error to `errors`. Destroy the recording either way. */
bool recording_read(struct recording *recording, const char *path, FILE *errors);
void recording_destroy(struct recording *recording);
/* Null if the point was not measured. */
const struct recorded_row *recording_row(const struct recording *recording, size_t point);
/* As the column `status` spells it. */
const char *recording_status_name(enum status status);
