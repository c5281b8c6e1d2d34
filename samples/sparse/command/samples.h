/* Repeated timings of one thing. */
#pragma once
#include <stdbool.h>

enum { MOST_SAMPLES = 21 };

struct samples {
    int count;
    double us[MOST_SAMPLES]; /* in rising order */
};

void samples_add(struct samples *samples, double time_us);
/* Infinite if there are none. */
double samples_median_us(const struct samples *samples);
/* Half of the range of the middle 80%, as a share of the median. */
double samples_noise(const struct samples *samples);
bool samples_differ(const struct samples *first, const struct samples *second);
