/* The counters that are shown to people, in the terminal and on the report's page: their order, titles and forms. */
#pragma once
#include "core/metrics.h"
#include "core/phrase.h"
#include <stdbool.h>

enum form { FORM_BYTES, FORM_COUNT, FORM_WHOLE, FORM_PERCENT, FORM_RATIO };

struct counter_row {
    const char *group, *title;
    enum form form;
    enum metric metric;
    enum metric other; /* a ratio's divisor, or the rest of a percentage's whole; METRIC_COUNT for none */
    const char *key;   /* in place of a metric, for what is known of a launch without profiling it */
};

/* Ends with a row that has no title. */
extern const struct counter_row counter_rows[];

/* Its name in a log. */
const char *counter_name(const struct counter_row *row);
/* Of the original, the best or a variant. NaN if it is missing. */
double counter_value(const struct counter_row *row, const json_t *measured);
/* "12.6 MB", or "-" for NaN */
struct phrase counter_text(const struct counter_row *row, double value);
/* Whether the entry's original or best has a value other than zero. */
bool counter_tells(const struct counter_row *row, const json_t *entry);
