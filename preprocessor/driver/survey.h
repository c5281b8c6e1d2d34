/* Most of a project's files have no directive, and should cost no more than under nvcc. Scanning all of their headers
 * to tokens would, so this first searches the bytes. */
#pragma once
#include "syntax/unit.h"

/* False only if unit_load would find no directive in the source or in its headers. */
bool survey_may_find_directive(struct arena *arena, const char *path, const struct unit_options *options);
/* False only if it does not include gputune.h. What has no chance of a directive has none of this either. */
bool survey_may_find_api(struct arena *arena, const char *path, const struct unit_options *options);
