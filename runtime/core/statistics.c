#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { SCREENING_SAMPLES = 5, FEWEST_ROUNDS = 3, FEWEST_UNHURRIED_ROUNDS = 7 };
static const double final_s = 0.3;
/* More samples shrink the noise but not a bias, such as from where a kernel's code lies, so a gain has a floor too. */
static const double least_gain = 0.015;
/* Events tick in steps of 32 ns, and a few such steps are most of the spread of an empty kernel. */
static const double least_gain_us = 0.1;

void samples_add(struct samples *samples, double time_us) {
    if (samples->count < MOST_SAMPLES)
        samples->times_us[samples->count++] = time_us;
}

static int ascending(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

void numbers_sort(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, ascending);
}

double median_of(double *numbers, size_t count) {
    numbers_sort(numbers, count);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

double samples_median(const struct samples *samples) {
    struct samples copy = *samples;
    return copy.count ? median_of(copy.times_us, copy.count) : 0;
}

/* The standard error of the median, from the median absolute deviation, which one stray sample cannot inflate. */
static double samples_error(const struct samples *samples) {
    struct samples deviations = {0};
    double median = samples_median(samples);
    for (size_t index = 0; index < samples->count; index++)
        samples_add(&deviations, fabs(samples->times_us[index] - median));
    /* For normal noise, sigma is 1.483 deviations, and a median's error is 1.253 times a mean's. */
    return samples->count ? 1.483 * 1.253 * samples_median(&deviations) / sqrt((double)samples->count) : 0;
}

bool screening_is_done(const struct samples *samples, double best_us) {
    double fastest_us = INFINITY;
    for (size_t index = 0; index < samples->count; index++)
        fastest_us = fmin(fastest_us, samples->times_us[index]);
    /* Noise only adds time, so one sample must be far behind to count, and two less so. */
    bool is_clear_loser = samples->count && fastest_us > best_us * (samples->count == 1 ? 3 : 1.25);
    bool is_long = samples->count && fastest_us > 100e3;
    return is_clear_loser || is_long || samples->count >= SCREENING_SAMPLES;
}

bool final_is_done(size_t rounds, double round_s, bool is_past_budget) {
    if (rounds < FEWEST_ROUNDS || rounds >= MOST_SAMPLES)
        return rounds >= MOST_SAMPLES;
    bool has_taken_long = (double)rounds * round_s > final_s;
    return has_taken_long && (is_past_budget || rounds >= FEWEST_UNHURRIED_ROUNDS);
}

bool is_clearly_faster(const struct samples *challenger, const struct samples *holder) {
    double holder_us = samples_median(holder), gain_us = holder_us - samples_median(challenger);
    double noise_us = 3 * hypot(samples_error(challenger), samples_error(holder));
    return gain_us > noise_us && gain_us > least_gain * holder_us && gain_us > least_gain_us;
}
