/* One attempt at tuning while it lasts, and the steps that both of its rounds take. */
#pragma once
#include "tuner/advice.h"

struct progress {
    const struct tuning *tuning;
    const char *metric; /* to minimize; null for time, and once the metric has proved unreadable */
    struct advice advice;
    struct index by_identity;
    double best_us;
    bool has_started, was_cut_short, has_counted_ahead, has_forgotten;
};

/* Call it with the first result at hand: a retune that cannot begin should lose nothing. */
void progress_forget_if_retuning(struct progress *progress);
/* Those that return false have met an obstacle. */
bool progress_start_runner(struct progress *progress);
/* Orders the point's code, and waits for it. */
bool progress_compile(struct progress *progress, size_t point);
/* Counts the variant as a trial, the first time. */
bool progress_validate(struct progress *progress, struct result *result);
bool progress_sample_briefly(struct progress *progress, struct result *result);
/* Adds these counters to the result's. False with a note in the record. */
bool progress_count(struct progress *progress, struct result *result, const char *const *names);
/* Reads the metric to minimize, if there is one. */
void progress_read_metric(struct progress *progress, struct result *result);

void progress_read_traits(const struct progress *progress, struct result *result);

/* The result's time or metric; below zero if it has none. */
double progress_cost(const struct progress *progress, const struct result *result);
