/* One point's way to a result: from what is known already if that is enough, and otherwise by a trial. */
#pragma once
#include "tuner/progress.h"

enum standing {
    STANDING_REFUSED, /* it is no variant of this launch */
    STANDING_SETTLED,
    STANDING_NEEDS_CODE,
    STANDING_NEEDS_TRIAL,
};

struct assessment {
    enum standing standing;
    struct candidate candidate;
    size_t twin; /* the point whose result stands for it; often itself */
};

/* Records any result that needs no trial. These return false with an obstacle. */
bool trial_assess(struct progress *progress, size_t point, struct assessment *assessment);
bool trial_run(struct progress *progress, size_t point, const struct candidate *candidate);
