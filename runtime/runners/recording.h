/* A tuning space as someone measured it: a CSV file, gzip'd or not, with a column for each param, then time_ms, status,
 * and any number of counter:NAME. */
#pragma once
#include "core/record.h"

struct recorded_row {
    size_t point, line;
    enum status status;
    double time_us;
    json_t *counters;
};

struct recording {
    struct gputune_param params[GPUTUNE_MOST_PARAMS];
    LIST(struct gputune_value) values[GPUTUNE_MOST_PARAMS];
    unsigned param_count;
    LIST(struct recorded_row) rows;
    struct index by_point;
    json_t *texts; /* holds the names */
};

/* On failure, writes the error to `errors`. Destroy the recording either way. */
bool recording_read(struct recording *recording, const char *path, FILE *errors);
void recording_destroy(struct recording *recording);
/* Null if the point was not measured. */
const struct recorded_row *recording_row(const struct recording *recording, size_t point);
