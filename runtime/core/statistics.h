/* When to stop timing, and when a difference is real. These rules see only numbers. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { MOST_SAMPLES = 21 };

struct samples {
    double times_us[MOST_SAMPLES];
    size_t count;
};

void numbers_sort(double *numbers, size_t count);
/* Sorts the numbers, of which there is at least one. */
double median_of(double *numbers, size_t count);

void samples_add(struct samples *samples, double time_us);
double samples_median(const struct samples *samples);

bool screening_is_done(const struct samples *samples, double best_us);
/* `round_s` is how long one sample of every finalist takes. */
bool final_is_done(size_t rounds, double round_s, bool is_past_budget);
bool is_clearly_faster(const struct samples *challenger, const struct samples *holder);
