/* The first round: each point that the store does not know is checked once and timed briefly. */
#pragma once
#include "tuner/tuner.h"

struct progress {
    const struct tuning *tuning;
    struct index by_identity;
    double best_us;
    bool has_started, was_cut_short;
};

/* False if an obstacle ended it. */
bool screen_space(struct progress *progress);

bool progress_start_runner(struct progress *progress);
/* Counts the variant as a trial, the first time. */
bool progress_validate(struct progress *progress, struct result *result);
