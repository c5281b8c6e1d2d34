#include "search/model.h"

#include "search/features.h"
#include "search/process.h"
#include "search/random.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PENDING = 48, MOST_KNOWN = MOST_PLACES - MOST_PENDING };

static const float warp_quantile = 0.5F;
static const float warp_width = 1.0F;
static const float failure_quantile = 0.7F;
static const float exploration = 1.0F;
static const float fit_steps = 20.0F;
static const float pending_lie = 0.0F;
static const float rank_share = 0.0F;

struct model {
    struct features features;
    struct process process;
    struct attempt known[MOST_KNOWN]; /* from the best down, with failures last */
    size_t measured;
    float goal;
};

struct model *model_create(const struct space *space) {
    struct model *model = calloc(1, sizeof *model);
    if (!model || !features_build(&model->features, space)) {
        model_destroy(model);
        return NULL;
    }
    model->process.axis_count = model->features.count;
    for (unsigned axis = 0; axis < model->features.count; axis++)
        model->process.axes[axis].expected_weight = model->features.items[axis].weight;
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
        if (rank >= MOST_KNOWN / 4 && random_index(random, count - rank) >= MOST_KNOWN - known)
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

static void standardize(float *values, size_t count) {
    float mean = 0, variance = 0;
    for (size_t at = 0; at < count; at++)
        mean += values[at] / (float)count;
    for (size_t at = 0; at < count; at++)
        variance += (values[at] - mean) * (values[at] - mean) / (float)count;
    for (size_t at = 0; at < count; at++)
        values[at] = variance > 1e-10F ? (values[at] - mean) / sqrtf(variance) : 0;
}

static void warp_costs(struct model *model) {
    float *targets = model->process.targets;
    size_t measured = model->measured;
    double offset = 0;
    for (size_t at = 0; at < measured && model->known[0].cost == 0 && offset == 0; at++)
        offset = model->known[at].cost;
    for (size_t at = 0; at < measured; at++)
        targets[at] = model->known[at].cost > 0
                          ? (float)(log(model->known[at].cost + offset) - log(model->known[0].cost + offset))
                          : 0;
    float width = measured ? warp_width * quantile(targets, measured, warp_quantile) + 0.01F : 1;
    for (size_t at = 0; at < measured; at++)
        targets[at] = tanhf(targets[at] / width) + rank_share * sqrtf((float)at / measured);
    float failure = measured > 2 ? quantile(targets, measured, failure_quantile) : 1;
    for (size_t at = measured; at < model->process.known; at++)
        targets[at] = failure;
    standardize(targets, model->process.known);
}

static float add_place(struct model *model, size_t point) {
    float coordinates[MOST_AXES], promise = features_locate(&model->features, point, coordinates);
    for (unsigned axis = 0; axis < model->process.axis_count; axis++)
        model->process.axes[axis].coordinates[model->process.count] = coordinates[axis];
    model->process.count++;
    return promise;
}

static struct belief predict(const struct model *model, size_t point) {
    float coordinates[MOST_AXES], promise = features_locate(&model->features, point, coordinates);
    struct belief belief = process_predict(&model->process, coordinates);
    belief.mean -= promise;
    return belief;
}

bool model_fit(struct model *model, const struct history *history, uint64_t *random) {
    struct process *process = &model->process;
    if (!choose_known(model, history, random))
        return false;
    warp_costs(model);
    model->goal = process->known ? process->targets[0] : 0;
    process->count = 0;
    for (size_t at = 0; at < process->known; at++)
        process->targets[at] += add_place(model, model->known[at].point);
    size_t pending[MOST_PENDING], count = 0;
    for (size_t at = history->attempts.count; at-- && count < MOST_PENDING;)
        if (history->attempts.items[at].outcome == OUTCOME_PENDING)
            add_place(model, pending[count++] = history->attempts.items[at].point);
    float crowd = (float)process->known / 50;
    process_fit(process, (unsigned)(2 + fit_steps / (1 + crowd * crowd)), random);
    for (size_t at = 0; at < count; at++)
        model->goal = fminf(model->goal, predict(model, pending[at]).mean);
    if (count)
        model->goal -= pending_lie;
    return true;
}

float model_merit(const struct model *model, size_t point) {
    struct belief belief = predict(model, point);
    double deviation = exploration * belief.deviation + 1e-4, score = (model->goal - belief.mean) / deviation;
    if (score < -6)
        return (float)(log(deviation) - score * score / 2 - 2 * log(-score) - 0.92);
    return (float)log(deviation * (score * erfc(-score * M_SQRT1_2) / 2 + exp(-score * score / 2) / sqrt(2 * M_PI)));
}

bool model_leader(const struct model *model, size_t rank, size_t *point) {
    if (rank < model->measured)
        *point = model->known[rank].point;
    return rank < model->measured;
}
