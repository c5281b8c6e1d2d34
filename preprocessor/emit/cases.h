/* The switch with a case for each combination, in which its params have their values and its locals are recomputed. */
#pragma once
#include "emit/render.h"

/* What the lambda around the switch must take. */
#define CASE_PARAMETERS "int gputune_combination_index, const long long *gputune_numbers"

/* `index` is the site's, if its combinations are to be tagged; otherwise null. */
void cases_emit(struct rendering rendering, const size_t *index, void (*emit_variant)(struct rendering rendering));
