/* Gives the Gaussian process a target for each trial, and rates a point by its expected improvement on the best. */
#include "search/model.h"

#include "search/features.h"
#include "search/process.h"
#include "search/random.h"
#include "search/steering.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PENDING = 48, MOST_KNOWN = MOST_PLACES - MOST_PENDING, ALWAYS_KNOWN = MOST_KNOWN / 4 };
_Static_assert(MOST_FEATURES + 1 + FORECAST_COUNT <= MOST_AXES, "each feature, precedent and forecast needs an axis");

/* Targets level off at this many times the median's slowdown, and never within the noise of timing. */
static const float warp_width = 1.4F;
static const float least_warp_width = 0.01F;
static const float rank_share = 0.5F;
/* A failure counts as a variant that is slower than this share of the others. */
static const float failure_quantile = 0.9F;

/* Time has cliffs that a smooth model does not expect, so its deviations are widened. */
static const float exploration = 1.25F;
/* In standard deviations: one of the pending trials will probably beat its prediction. */
static const float pending_gain = 0.4F;

/* A precedent levels off like a target. It is an axis too, so that trials can show where it misleads. */
static const float precedent_width = 0.3F, precedent_weight = 0.3F, precedent_promise = 2;

/* Later trials change the weights less, and make each step dearer. */
enum { FEWEST_FIT_STEPS = 2, EXTRA_FIT_STEPS = 20, PLACES_THAT_HALVE_STEPS = 50 };

struct model {
    struct features features;
    struct steering steering;
    struct precedent precedent;
    struct process process;
    struct attempt known[MOST_KNOWN]; /* from the best down, with failures last */
    size_t measured;
    float goal; /* the target to beat */
};

/* The axes are the features, then the precedent if there is one, then the forecasts. */
static unsigned first_forecast(const struct model *model) {
    return model->features.count + (model->precedent.slowdown != NULL);
}

struct model *model_create(const struct space *space, struct precedent precedent) {
    struct model *model = calloc(1, sizeof *model);
    if (!model || !features_build(&model->features, space)) {
        model_destroy(model);
        return NULL;
    }
    model->precedent = precedent;
    for (unsigned axis = 0; axis < model->features.count; axis++)
        model->process.axes[axis].expected_weight = model->features.items[axis].weight;
    for (unsigned axis = 0; axis < FORECAST_COUNT; axis++)
        model->process.axes[first_forecast(model) + axis].expected_weight = steering_weight(axis);
    if (precedent.slowdown)
        model->process.axes[model->features.count].expected_weight = precedent_weight;
    return model;
}

void model_destroy(struct model *model) {
    if (model)
        features_clear(&model->features);
    free(model);
}

struct ranked {
    double cost;
    size_t position;
};

static int compare_ranked(const void *left_address, const void *right_address) {
    const struct ranked *left = left_address, *right = right_address;
    if (left->cost != right->cost)
        return left->cost < right->cost ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

/* Of more trials than fit: the best, and a fresh sample of the rest. */
static bool choose_known(struct model *model, const struct history *history, uint64_t *random) {
    struct ranked *ranking = calloc(history->told + 1, sizeof *ranking);
    if (!ranking)
        return false;
    size_t count = 0, known = 0;
    LIST_EACH (attempt, history->attempts)
        if (attempt->outcome != OUTCOME_PENDING)
            ranking[count++] = (struct ranked){attempt->outcome == OUTCOME_MEASURED ? attempt->cost : INFINITY,
                                               attempt - history->attempts.items};
    qsort(ranking, count, sizeof *ranking, compare_ranked);
    model->measured = 0;
    for (size_t rank = 0; rank < count; rank++) {
        if (rank >= ALWAYS_KNOWN && random_index(random, count - rank) >= MOST_KNOWN - known)
            continue;
        model->known[known++] = history->attempts.items[ranking[rank].position];
        model->measured += isfinite(ranking[rank].cost) != 0;
    }
    model->process.known = known;
    free(ranking);
    return true;
}

static float quantile(const float *sorted, size_t count, float share) {
    float position = share * (float)(count - 1);
    size_t below = (size_t)position;
    return below + 1 < count ? sorted[below] + (position - (float)below) * (sorted[below + 1] - sorted[below])
                             : sorted[count - 1];
}

/* The logarithm of each cost over the best. If that is 0, all are first raised by the least that is not. */
static void measure_slowdowns(const struct attempt *ranked, size_t count, float *slowdowns) {
    double offset = 0;
    for (size_t rank = 0; rank < count && ranked->cost == 0 && offset == 0; rank++)
        offset = ranked[rank].cost;
    for (size_t rank = 0; rank < count; rank++)
        slowdowns[rank] =
            ranked[rank].cost > 0 ? (float)(log(ranked[rank].cost + offset) - log(ranked->cost + offset)) : 0;
}

/* How slow a slow variant is matters little, and would swamp the differences between fast ones. So slowdowns level off,
 * and a share of the rank spreads out the fastest. */
static void set_targets(struct model *model) {
    float *targets = model->process.targets, failure = 1;
    size_t count = model->measured;
    if (count) {
        measure_slowdowns(model->known, count, targets);
        float width = warp_width * quantile(targets, count, 0.5F) + least_warp_width;
        for (size_t rank = 0; rank < count; rank++) {
            bool is_tied = rank && model->known[rank].cost == model->known[rank - 1].cost;
            targets[rank] = is_tied ? targets[rank - 1]
                                    : tanhf(targets[rank] / width) + rank_share * sqrtf((float)rank / (float)count);
        }
        failure = fmaxf(failure, quantile(targets, count, failure_quantile));
    }
    for (size_t rank = count; rank < model->process.known; rank++)
        targets[rank] = failure;
    process_standardize(&model->process);
}

/* Writes the point's coordinates, and returns the hunch about its target. */
static float locate(const struct model *model, size_t point, float *coordinates) {
    float promise = features_locate(&model->features, point, coordinates);
    if (model->steering.is_active)
        promise += steering_locate(&model->steering, model->features.space, point, coordinates + first_forecast(model));
    if (model->precedent.slowdown) {
        float slowness = tanhf((float)model->precedent.slowdown(model->precedent.context, point) / precedent_width);
        coordinates[model->features.count] = slowness;
        promise -= precedent_promise * slowness;
    }
    return -promise;
}

static void add_place(struct model *model, size_t point) {
    struct process *process = &model->process;
    float coordinates[MOST_AXES];
    process->hunches[process->count] = locate(model, point, coordinates);
    for (unsigned axis = 0; axis < process->axis_count; axis++)
        process->axes[axis].coordinates[process->count] = coordinates[axis];
    process->count++;
}

static struct belief predict(const struct model *model, size_t point) {
    float coordinates[MOST_AXES], hunch = locate(model, point, coordinates);
    return process_predict(&model->process, coordinates, hunch);
}

bool model_fit(struct model *model, const struct history *history, uint64_t *random) {
    struct process *process = &model->process;
    if (!choose_known(model, history, random))
        return false;
    set_targets(model);
    steering_fit(&model->steering, model->features.space, model->known, model->measured);
    process->axis_count = first_forecast(model) + (model->steering.is_active ? FORECAST_COUNT : 0);
    process->count = 0;
    for (size_t rank = 0; rank < process->known; rank++)
        add_place(model, model->known[rank].point);
    size_t pending[MOST_PENDING], pending_count = 0;
    for (size_t at = history->attempts.count; at-- && pending_count < MOST_PENDING;)
        if (history->attempts.items[at].outcome == OUTCOME_PENDING)
            pending[pending_count++] = history->attempts.items[at].point;
    for (size_t at = 0; at < pending_count; at++)
        add_place(model, pending[at]);

    double crowding = pow((double)process->known / PLACES_THAT_HALVE_STEPS, 2);
    process_fit(process, FEWEST_FIT_STEPS + (unsigned)(EXTRA_FIT_STEPS / (1 + crowding)), random);

    /* What pending trials promise is taken as won, or every proposal would go after the same gain. */
    model->goal = process->known ? process->targets[0] : 0;
    for (size_t at = 0; at < pending_count; at++)
        model->goal = fminf(model->goal, predict(model, pending[at]).mean);
    model->goal -= pending_count ? pending_gain : 0;
    return true;
}

/* The logarithm of how far a standard normal variable is expected to fall short of `score`. */
static double log_expected_shortfall(double score) {
    const double start_of_tail = -6; /* from here on the exact terms cancel, and then underflow */
    double log_density = -(score * score + log(2 * M_PI)) / 2;
    if (score < start_of_tail)
        return log_density - 2 * log(-score);
    return log(score * erfc(-score * M_SQRT1_2) / 2 + exp(log_density));
}

float model_merit(const struct model *model, size_t point) {
    const double least_deviation = 1e-4;
    struct belief belief = predict(model, point);
    double deviation = exploration * belief.deviation + least_deviation;
    return (float)(log(deviation) + log_expected_shortfall((model->goal - belief.mean) / deviation));
}

bool model_leader(const struct model *model, size_t rank, size_t *point) {
    if (rank < model->measured)
        *point = model->known[rank].point;
    return rank < model->measured;
}
