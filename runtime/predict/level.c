/* The logarithm of the time is a power law in the sizes, plus a smooth bend, plus what the transfer from each other GPU
 * got wrong. How much it bends, over what reach, and its noise are unknown, so the estimate is the average over a grid
 * of those, each weighted by how well it explains the lessons. */
#include "predict/level.h"

#include <math.h>

static const double constant_variance = 100, slope_variance = 2;
/* Of the transfer's error, between GPUs that are quite unlike; and the distance that makes them so. */
static const double transfer_variance = 0.1, transfer_reach = 4;

struct option {
    double value, weight;
};

static const struct option bends[] = {{0.05, 0.1}, {0.15, 0.2}, {0.4, 0.3}, {1, 0.3}, {2.5, 0.1}};
/* A bend is rough if it has steps, as where data outgrow a cache. */
static const struct reach {
    double value, weight;
    bool is_rough;
} reaches[] = {{1, 0.05, true}, {2.5, 0.2, true},   {6, 0.25, true},
               {15, 0.1, true}, {2.5, 0.15, false}, {6, 0.25, false}};
/* A size's quirks repeat on a like GPU. Scatter does not repeat at all, as when a size that matters was not given. */
static const struct noise {
    double quirks, scatter, weight;
} noises[] = {{0.015, 0.01, 0.4}, {0.05, 0.01, 0.35}, {0.15, 0.01, 0.1}, {0, 0.1, 0.1}, {0, 0.6, 0.05}};

struct assumption {
    double bend;
    struct reach reach;
    struct noise noise;
};

static double device_correlation(const struct layout *layout, size_t row, size_t column) {
    return exp(-layout->device_distances[row][column] / transfer_reach);
}

/* A transfer's error is a difference from the GPU asked about, and so none for that GPU's own lessons. */
static double covariance(const struct layout *layout, struct assumption assumed, size_t row, size_t column) {
    double distance = layout->size_distances[row][column];
    double shared_error = transfer_variance * (1 + device_correlation(layout, row, column) -
                                               device_correlation(layout, layout->count, row) -
                                               device_correlation(layout, layout->count, column));
    return constant_variance + slope_variance * layout->products[row][column] +
           assumed.bend * assumed.bend *
               (assumed.reach.is_rough ? kriging_correlation
                                       : kriging_smooth_correlation)(distance / assumed.reach.value) +
           shared_error * (1 + kriging_correlation(distance / transfer_reach)) / 2 +
           pow(assumed.noise.quirks, 2) * layout_quirk_correlation(layout, row, column) +
           (row == column ? pow(assumed.noise.scatter, 2) : 0);
}

static struct kriged krige_under(const struct layout *layout, const double *best_us, struct assumption assumed) {
    struct kriging kriging = {.count = layout->count};
    for (size_t row = 0; row <= layout->count; row++) {
        for (size_t column = 0; column <= row; column++)
            kriging.covariances[row][column] = covariance(layout, assumed, row, column);
        if (row < layout->count)
            kriging.values[row] = log(best_us[row] / best_us[0]);
    }
    return krige(&kriging);
}

struct estimate level_estimate(const struct layout *layout, const double *best_us) {
    enum { ASSUMPTIONS = COUNT_OF(bends) * COUNT_OF(reaches) * COUNT_OF(noises) };
    struct kriged results[ASSUMPTIONS];
    double scores[ASSUMPTIONS], top_score = -INFINITY, total = 0, mean = 0, square = 0;
    for (size_t at = 0; at < ASSUMPTIONS; at++) {
        struct option bend = bends[at % COUNT_OF(bends)];
        struct reach reach = reaches[at / COUNT_OF(bends) % COUNT_OF(reaches)];
        struct noise noise = noises[at / COUNT_OF(bends) / COUNT_OF(reaches)];
        results[at] = krige_under(layout, best_us, (struct assumption){bend.value, reach, noise});
        scores[at] =
            log(bend.weight * reach.weight * noise.weight) - (results[at].misfit + results[at].log_determinant) / 2;
        top_score = fmax(top_score, scores[at]);
    }
    for (size_t at = 0; at < ASSUMPTIONS; at++) {
        double weight = exp(scores[at] - top_score);
        total += weight;
        mean += weight * results[at].mean;
        square += weight * (results[at].variance + results[at].mean * results[at].mean);
    }
    mean /= total;
    return (struct estimate){log(best_us[0]) + mean, sqrt(fmax(square / total - mean * mean, 0))};
}
