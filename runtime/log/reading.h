/* The numbers of one measured launch in a log: the original, the best or a variant. NaN stands for a missing one. */
#pragma once
#include "core/metrics.h"
#include <jansson.h>
#include <stdbool.h>

double reading(const json_t *measured, enum metric metric);
double reading_named(const json_t *measured, const char *name);
/* Whether a variant, and not the original, is the entry's best. */
bool entry_has_winner(const json_t *entry);
