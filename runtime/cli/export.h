/* The parts of `gputune export`. Those that fail have printed why. */
#pragma once
#include "core/record.h"

/* A variant, or the original. Its JSON is the log's, but for the config. */
struct export_row {
    json_t *config; /* in the params' order: integers and strings, and for the baseline nulls */
    enum status status;
    double time_ms;    /* above zero if the status is ok, and zero otherwise */
    double tried_at_s; /* or zero */
    const char *detail;
    json_t *counters; /* null unless the status is ok; may hold what is no number */
    bool is_original, is_winner;
};

/* One entry of a log, checked. */
struct export_table {
    const json_t *entry;
    json_t *params; /* names and their lists of values */
    LIST(struct export_row) rows;
    struct export_row baseline; /* a timed original that is none of the rows; else its config is null */
    const char *problem_size;   /* as the user gave it, or null */
};

/* Destroy the table either way. */
bool export_table_read(struct export_table *table, const json_t *entry);
void export_table_destroy(struct export_table *table);
/* Whether the row has a verdict of its own, which is all that T4 and Kernel Tuner can hold. */
bool export_row_has_verdict(const struct export_row *row);
/* Tells the user of the other rows. False if there are only such. */
bool export_table_has_verdicts(const struct export_table *table);
/* What those two formats have no place for: the site, its original and its winner. */
json_t *export_table_origin(const struct export_table *table);
/* Adds when the row was tried, if that is known. */
void export_add_timestamp(json_t *object, const struct export_row *row);
const char *export_objective(const struct export_table *table);

/* Up to three numbers from 1 up, as in "640x480" or "640,480", in an array. Null, without a message, for other text. */
json_t *export_parse_size(const char *text);

/* A run's entries, and those of them that the user asked for. Each has a "label", which is what to type for just it:
 * NAME, or NAME/2 where several have the name. */
struct export_choice {
    const json_t *log;
    json_t *all, *chosen;
};

/* For output_write(). The first three take a table, and the last a choice. */
bool export_csv(FILE *out, const void *context);
bool export_t4(FILE *out, const void *context);
bool export_kernel_tuner(FILE *out, const void *context);
bool export_defines(FILE *out, const void *context);
/* Reads the store, and no log. The context is a site's name, or null for all. */
bool export_decisions(FILE *out, const void *site);

void export_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
