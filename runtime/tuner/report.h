/* What came of one point, as one tuner tells it to another. */
#pragma once
#include "tuner/trial.h"

/* It also tells the effort since the previous report, and so clears the record's. */
json_t *report_make(struct progress *progress, size_t point, const struct assessment *assessment);
size_t report_point(const json_t *report);
bool report_is_of_trial(const json_t *report);
/* Takes the result as if this tuner had found it. False with an obstacle. */
bool report_adopt(struct progress *progress, const json_t *report, struct assessment *assessment);
