/* The covariance of two places is rational quadratic in a weighted sum of their differences along each axis. For small
 * weights that is nearly a sum of one effect per axis, with weaker interactions. The weights are drawn from their
 * posterior by Metropolis steps: a few dozen trials cannot pin them down, and the best fit would be too sure. */
#include "search/process.h"

#include "search/random.h"

#include <math.h>
#include <string.h>

/* How much of a difference counts as it is and not squared, which lets neighbouring values differ abruptly. */
static const float roughness = 0.15F;

/* Beside a variance of 1 for the differences between places. */
static const float noise_variance = 0.005F;
static const float offset_variance = 1.0F;
static const float trust_variance = 0.12F; /* of the factor by which the hunches are right */

/* The overall variance starts out as if so many places had shown it. */
static const float prior_variance = 2.0F;
static const float prior_places = 3.0F;

/* Of the prior and of a step. A temperature below 1 keeps the weights nearer to the best fit. */
static const float surprise_deviation = 0.85F;
static const float temperature = 0.7F;

/* Four floats at a time, whatever the compiler and its options. Arrays of places have room for a last, partial four. */
enum { LANES = 4 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t lane_bits __attribute__((vector_size(LANES * sizeof(float))));

static float dot(const float *left, const float *right, size_t count) {
    lanes even = {0}, odd = {0};
    size_t at = 0;
    for (; at + 2 * LANES <= count; at += 2 * LANES) {
        even += *(const lanes *)&left[at] * *(const lanes *)&right[at];
        odd += *(const lanes *)&left[at + LANES] * *(const lanes *)&right[at + LANES];
    }
    even += odd;
    float sum = (even[0] + even[1]) + (even[2] + even[3]);
    for (; at < count; at++)
        sum += left[at] * right[at];
    return sum;
}

static void add_distances(float *distances, const struct axis *axis, float coordinate, float weight, size_t count) {
    const lanes one = {1, 1, 1, 1};
    float linear = weight * roughness, square = weight - linear;
    for (size_t at = 0; at < count; at += LANES) {
        lanes gap = (lanes)((lane_bits)(*(const lanes *)&axis->coordinates[at] - coordinate) & INT32_MAX);
        lane_bits is_near = gap < one;
        gap = (lanes)(((lane_bits)gap & is_near) | ((lane_bits)one & ~is_near));
        *(lanes *)&distances[at] += gap * (linear + square * gap);
    }
}

static void distances_to_covariances(const struct process *process, float *values, float hunch, size_t count) {
    for (size_t at = 0; at < count; at += LANES) {
        lanes base = 1 + *(lanes *)&values[at];
        *(lanes *)&values[at] =
            offset_variance + trust_variance * hunch * *(const lanes *)&process->hunches[at] + 1 / (base * base);
    }
}

static void whiten(const struct process *process, float *values, size_t count) {
    for (size_t row = 0; row < count; row++)
        values[row] = (values[row] - dot(process->factor[row], values, row)) * process->factor[row][row];
}

static float unexplained_variance(const float *whitened, float hunch, size_t count) {
    return fmaxf(offset_variance + trust_variance * hunch * hunch + 1 - dot(whitened, whitened, count), 0);
}

/* With the weight of one axis changed by `change`. */
static void factorize(struct process *process, size_t count, const struct axis *axis, float change) {
    for (size_t row = 0; row < count; row++) {
        float *values = process->factor[row];
        memcpy(values, process->distances[row], (row + LANES - 1) / LANES * sizeof(lanes));
        add_distances(values, axis, axis->coordinates[row], change, row);
        distances_to_covariances(process, values, process->hunches[row], row);
        whiten(process, values, row);
        values[row] = 1 / sqrtf(unexplained_variance(values, process->hunches[row], row) + noise_variance);
    }
    for (size_t row = 0; row < process->known; row++)
        process->whitened[row] = process->targets[row] - process->hunches[row];
    whiten(process, process->whitened, process->known);
    float squares = dot(process->whitened, process->whitened, process->known);
    process->scale = sqrtf((squares + prior_places * prior_variance) / ((float)process->known + prior_places));
}

static float log_likelihood(struct process *process, const struct axis *axis, float change) {
    factorize(process, process->known, axis, change);
    float sum = -((float)process->known + prior_places) * logf(process->scale);
    for (size_t row = 0; row < process->known; row++)
        sum += logf(process->factor[row][row]);
    return sum;
}

static void reweigh(struct process *process, struct axis *axis, float surprise) {
    float weight = axis->expected_weight * expf(surprise);
    for (size_t row = 0; row < process->count; row++)
        add_distances(process->distances[row], axis, axis->coordinates[row], weight - axis->weight, row);
    axis->surprise = surprise;
    axis->weight = weight;
}

static void learn_weights(struct process *process, unsigned steps, uint64_t *random) {
    float likelihood = log_likelihood(process, process->axes, 0);
    size_t first = random_index(random, process->axis_count);
    for (unsigned step = 0; step < steps; step++) {
        struct axis *axis = &process->axes[(first + step) % process->axis_count];
        float surprise = axis->surprise + surprise_deviation * (float)random_normal(random);
        float changed = log_likelihood(process, axis, axis->expected_weight * expf(surprise) - axis->weight);
        float prior_gain =
            (axis->surprise * axis->surprise - surprise * surprise) / (2 * surprise_deviation * surprise_deviation);
        if (changed - likelihood + prior_gain > temperature * log(random_fraction(random))) {
            reweigh(process, axis, surprise);
            likelihood = changed;
        }
    }
}

struct belief process_standardize(struct process *process) {
    float *targets = process->targets, count = (float)process->known, mean = 0, variance = 0;
    for (size_t at = 0; at < process->known; at++)
        mean += targets[at] / count;
    for (size_t at = 0; at < process->known; at++)
        variance += (targets[at] - mean) * (targets[at] - mean) / count;
    for (size_t at = 0; at < process->known; at++)
        targets[at] = variance > 1e-10F ? (targets[at] - mean) / sqrtf(variance) : 0;
    return (struct belief){mean, sqrtf(variance)};
}

void process_fit(struct process *process, unsigned steps, uint64_t *random) {
    memset(process->distances, 0, process->count * sizeof *process->distances);
    for (struct axis *axis = process->axes; axis < process->axes + process->axis_count; axis++) {
        axis->weight = 0;
        reweigh(process, axis, axis->surprise);
    }
    if (steps && process->axis_count)
        learn_weights(process, steps, random);
    factorize(process, process->count, process->axes, 0);
}

struct belief process_predict(const struct process *process, const float *coordinates, float hunch) {
    float values[MOST_PLACES] = {0};
    for (unsigned axis = 0; axis < process->axis_count; axis++)
        add_distances(values, &process->axes[axis], coordinates[axis], process->axes[axis].weight, process->count);
    distances_to_covariances(process, values, hunch, process->count);
    whiten(process, values, process->count);
    return (struct belief){hunch + dot(values, process->whitened, process->known),
                           process->scale * sqrtf(unexplained_variance(values, hunch, process->count))};
}
