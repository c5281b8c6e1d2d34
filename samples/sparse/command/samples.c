#include "command/samples.h"

#include <math.h>

/* Where a plan's arrays happen to lie moves all its samples alike, which their spread does not show. */
static const double least_difference = 0.01;

void samples_add(struct samples *samples, double time_us) {
    int place = samples->count++;
    for (; place && samples->us[place - 1] > time_us; place--)
        samples->us[place] = samples->us[place - 1];
    samples->us[place] = time_us;
}

static double low_us(const struct samples *samples) {
    return samples->us[samples->count / 10];
}

static double high_us(const struct samples *samples) {
    return samples->us[samples->count - 1 - samples->count / 10];
}

double samples_median_us(const struct samples *samples) {
    return samples->count ? samples->us[samples->count / 2] : INFINITY;
}

double samples_noise(const struct samples *samples) {
    return samples_median_us(samples) > 0 ? (high_us(samples) - low_us(samples)) / 2 / samples_median_us(samples) : 0;
}

bool samples_differ(const struct samples *first, const struct samples *second) {
    bool are_apart = high_us(first) < low_us(second) || high_us(second) < low_us(first);
    return are_apart && fabs(log(samples_median_us(first) / samples_median_us(second))) > least_difference;
}
