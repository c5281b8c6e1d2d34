#include "search/features.h"

#include <math.h>
#include <stdlib.h>

enum { WARP_THREADS = 32, LARGEST_ENUMERATION = 8 };

/* The weights that the model starts from. A switch has two values, and a choice more, but in no order. */
static const float switch_weight = 0.1F;
static const float choice_weight = 0.15F;
static const float enumeration_size_weight = 0.05F;
static const float size_weight = 0.45F;
static const float identity_weight = 0.02F;

/* Round numbers divide data and hardware evenly. That counts for more in a param large enough to be a block's side. */
static const float power_weight = 0.05F;
static const float power_promise = 0.5F;
static const float small_power_weight = 0.03F;
static const float small_power_promise = 0.18F;
static const float warp_weight = 0.02F;
static const float warp_promise = 0.3F;

struct range {
    long long least, most;
    unsigned numbers, powers, whole_warps; /* how many of the values are such */
};

static bool is_power_of_two(long long number) {
    return number > 0 && !(number & (number - 1));
}

static bool fills_warps(long long number) {
    return number > 0 && number % WARP_THREADS == 0;
}

static struct range range_of(const struct gputune_param *param) {
    struct range range = {0};
    for (const struct gputune_value *value = param->values; value < param->values + param->value_count; value++) {
        if (value->kind != GPUTUNE_NUMBER)
            continue;
        range.least = range.numbers && range.least < value->number ? range.least : value->number;
        range.most = range.numbers && range.most > value->number ? range.most : value->number;
        range.numbers++;
        range.powers += is_power_of_two(value->number);
        range.whole_warps += fills_warps(value->number);
    }
    return range;
}

static float *add_feature(struct features *features, unsigned param, float weight, float promise) {
    float *coordinates = calloc(features->space->params[param].value_count, sizeof *coordinates);
    if (coordinates)
        features->items[features->count++] = (struct feature){param, coordinates, weight, promise};
    return coordinates;
}

static bool add_identity(struct features *features, unsigned param, float weight) {
    float *coordinates = add_feature(features, param, weight, 0);
    for (unsigned digit = 0; coordinates && digit < features->space->params[param].value_count; digit++)
        coordinates[digit] = (float)digit;
    return coordinates;
}

/* Halfway between a value's rank and its logarithm: ratios matter to a GPU, but so does each step that a user lists. */
static bool add_size(struct features *features, unsigned param, struct range range, float weight) {
    const struct gputune_value *values = features->space->params[param].values;
    unsigned count = features->space->params[param].value_count;
    float *coordinates = add_feature(features, param, weight, 0);
    double span = range.least > 0 ? log((double)range.most / (double)range.least) : 0;
    for (unsigned digit = 0; coordinates && digit < count; digit++) {
        if (values[digit].kind != GPUTUNE_NUMBER)
            continue;
        unsigned smaller = 0;
        for (unsigned other = 0; other < count; other++)
            smaller += values[other].kind == GPUTUNE_NUMBER && values[other].number < values[digit].number;
        double rank = (double)smaller / (range.numbers - 1);
        double logarithm = span > 0 ? log((double)values[digit].number / (double)range.least) / span : rank;
        coordinates[digit] = (float)(rank + logarithm) / 2;
    }
    return coordinates;
}

static bool add_trait(struct features *features, unsigned param, bool (*has_trait)(long long), float weight,
                      float promise) {
    const struct gputune_value *values = features->space->params[param].values;
    float *coordinates = add_feature(features, param, weight, promise);
    for (unsigned digit = 0; coordinates && digit < features->space->params[param].value_count; digit++)
        coordinates[digit] = values[digit].kind == GPUTUNE_NUMBER && has_trait(values[digit].number);
    return coordinates;
}

static bool add_param(struct features *features, unsigned param) {
    unsigned count = features->space->params[param].value_count;
    struct range range = range_of(&features->space->params[param]);
    if (count <= 2)
        return count < 2 || add_identity(features, param, switch_weight);
    if (range.numbers <= 2)
        return add_identity(features, param, choice_weight);
    /* 0, 1, 2 and so on more often name methods than measure anything. */
    if (range.least == 0 && range.most == count - 1 && count <= LARGEST_ENUMERATION)
        return add_identity(features, param, choice_weight) &&
               add_size(features, param, range, enumeration_size_weight);
    if (!add_identity(features, param, identity_weight) || !add_size(features, param, range, size_weight))
        return false;
    if (range.powers + (range.least == 0) == range.numbers)
        return true;
    bool may_count_threads = range.most > WARP_THREADS;
    if (range.powers &&
        !add_trait(features, param, is_power_of_two, may_count_threads ? power_weight : small_power_weight,
                   may_count_threads ? power_promise : small_power_promise))
        return false;
    return !range.whole_warps || range.whole_warps == range.numbers ||
           add_trait(features, param, fills_warps, warp_weight, warp_promise);
}

bool features_build(struct features *features, const struct space *space) {
    *features = (struct features){.space = space};
    for (unsigned param = 0; param < space->param_count; param++)
        if (!add_param(features, param))
            return false;
    return true;
}

void features_clear(struct features *features) {
    while (features->count)
        free(features->items[--features->count].coordinates);
}

float features_locate(const struct features *features, size_t point, float *coordinates) {
    unsigned digits[GPUTUNE_MOST_PARAMS];
    for (unsigned param = features->space->param_count; param--;) {
        digits[param] = point % features->space->params[param].value_count;
        point /= features->space->params[param].value_count;
    }
    float promise = 0;
    for (unsigned index = 0; index < features->count; index++) {
        const struct feature *feature = &features->items[index];
        coordinates[index] = feature->coordinates[digits[feature->param]];
        promise += feature->promise * coordinates[index];
    }
    return promise;
}
