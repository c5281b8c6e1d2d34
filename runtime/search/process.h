/* A Gaussian process: from targets at a few places, a mean and a deviation at any other. It sees only numbers. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { MOST_PLACES = 256, MOST_AXES = 80 };

struct axis {
    float coordinates[MOST_PLACES];
    float expected_weight;
    float surprise; /* the logarithm of the weight over the expected one; it carries over from fit to fit */
    float weight;
};

/* The caller fills in the axes' coordinates and expected weights, the targets, the hunches and the counts. */
struct process {
    struct axis axes[MOST_AXES];
    unsigned axis_count;
    float targets[MOST_PLACES]; /* of about unit variance */
    float hunches[MOST_PLACES]; /* what each target was expected to be; the process learns how far to trust that */
    size_t known;               /* places with a target, which come first */
    size_t count;               /* with those whose target is awaited; they lower the deviation but leave the mean */

    float distances[MOST_PLACES][MOST_PLACES];
    float factor[MOST_PLACES][MOST_PLACES]; /* Cholesky's, of the covariances, with its diagonal inverted */
    float whitened[MOST_PLACES];            /* the targets, divided by the factor */
    float scale;
};

struct belief {
    float mean, deviation;
};

/* Gives the targets a mean of 0 and a variance of 1, and returns what they had. */
struct belief process_standardize(struct process *process);
/* Moves the axes' weights towards those that explain the targets, in `steps` random steps, and prepares to predict. */
void process_fit(struct process *process, unsigned steps, uint64_t *random);
struct belief process_predict(const struct process *process, const float *coordinates, float hunch);
