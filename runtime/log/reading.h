/* Reading a log, whose fields may be missing or of any type. */
#pragma once
#include "core/metrics.h"
#include <jansson.h>
#include <stdbool.h>

/* Empty, and zero, if there is no such field. */
const char *field_text(const json_t *object, const char *name);
double field_number(const json_t *object, const char *name);

/* `role` is "original" or "best". */
double entry_time_us(const json_t *entry, const char *role);
json_t *entry_best_config(const json_t *entry);

/* A counter of the original, the best or a variant; NaN if it is missing. */
double reading(const json_t *measured, enum metric metric);
double reading_named(const json_t *measured, const char *name);
/* In this run or an earlier one. */
bool entry_was_predicted(const json_t *entry);
/* Such a decision comes without times. */
bool entry_is_built_in(const json_t *entry);
/* Whether a variant, and not the original, is the entry's best. */
bool entry_has_winner(const json_t *entry);
