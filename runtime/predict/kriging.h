/* Gaussian-process regression over a few places, from covariances that the caller works out. It sees only numbers. */
#pragma once
#include <stddef.h>

enum { MOST_LESSONS = 32 };

/* The caller fills in `count` values, and the lower half of the covariances. The row after theirs is the place asked
 * about. */
struct kriging {
    size_t count;
    double values[MOST_LESSONS];
    double covariances[MOST_LESSONS + 1][MOST_LESSONS + 1];
};

struct kriged {
    double mean, variance;
    double misfit, log_determinant; /* their sum is -2 times the log likelihood of the values, but for a constant */
};

/* Uses up the kriging. */
struct kriged krige(struct kriging *kriging);
/* Matérn's, of order 3/2, for a distance in units of its reach. */
double kriging_correlation(double distance);
/* Likewise, of order 5/2. */
double kriging_smooth_correlation(double distance);
