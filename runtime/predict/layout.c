#include "predict/layout.h"

#include "predict/transfer.h"
#include <math.h>
#include <stdlib.h>

struct axes {
    const struct size *asked[MOST_SIZES];
    unsigned count;
};

struct place {
    double offsets[MOST_SIZES];
};

static double scaled(double value) {
    return copysign(log1p(fabs(value)), value);
}

struct size_range lessons_range(const lesson_list *lessons, const char *name) {
    struct size_range range = {INFINITY, -INFINITY};
    LIST_EACH (lesson, *lessons) {
        const struct size *size = situation_size(&lesson->situation, name);
        if (size)
            range = (struct size_range){fmin(range.least, size->value), fmax(range.most, size->value)};
    }
    return range;
}

double size_range_excess(struct size_range range, double value) {
    double beyond = fmax(scaled(range.least) - scaled(value), scaled(value) - scaled(range.most));
    return beyond <= 0 ? 0 : range.most > range.least ? beyond / (scaled(range.most) - scaled(range.least)) : INFINITY;
}

static struct axes axes_of(const lesson_list *lessons, const struct situation *asked) {
    struct axes axes = {0};
    for (const struct size *size = asked->sizes; size < asked->sizes + asked->size_count; size++) {
        struct size_range range = lessons_range(lessons, size->name);
        if (range.least < size->value || range.most > size->value)
            axes.asked[axes.count++] = size;
    }
    return axes;
}

/* Sizes mostly grow together, and a distance should not depend on how many do. */
static struct place place_of(const struct axes *axes, const struct situation *situation) {
    struct place place = {0};
    for (unsigned axis = 0; axis < axes->count; axis++)
        place.offsets[axis] =
            (scaled(situation_value(situation, axes->asked[axis]->name)) - scaled(axes->asked[axis]->value)) /
            sqrt(axes->count);
    return place;
}

static double product_of(const struct place *left, const struct place *right) {
    double sum = 0;
    for (unsigned axis = 0; axis < MOST_SIZES; axis++)
        sum += left->offsets[axis] * right->offsets[axis];
    return sum;
}

struct ranked_lesson {
    double distance;
    size_t position;
    struct lesson lesson;
};

static int nearer(const void *left_address, const void *right_address) {
    const struct ranked_lesson *left = left_address, *right = right_address;
    if (left->distance != right->distance)
        return left->distance < right->distance ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

bool lessons_sort(lesson_list *lessons, const struct situation *asked) {
    struct ranked_lesson *ranking = calloc(lessons->count + 1, sizeof *ranking);
    struct axes axes = axes_of(lessons, asked);
    if (!ranking)
        return false;
    for (size_t at = 0; at < lessons->count; at++) {
        const struct situation *situation = &lessons->items[at].situation;
        struct place place = place_of(&axes, situation);
        double distance =
            hypot(sqrt(product_of(&place, &place)), transfer_distance(&situation->hardware, &asked->hardware));
        ranking[at] = (struct ranked_lesson){distance, at, lessons->items[at]};
    }
    qsort(ranking, lessons->count, sizeof *ranking, nearer);
    for (size_t at = 0; at < lessons->count; at++)
        lessons->items[at] = ranking[at].lesson;
    free(ranking);
    return true;
}

void layout_build(struct layout *layout, const lesson_list *lessons, const struct situation *asked) {
    struct axes axes = axes_of(lessons, asked);
    struct place places[MOST_LESSONS + 1];
    const struct situation *situations[MOST_LESSONS + 1];
    layout->count = 0;
    LIST_EACH (lesson, *lessons)
        if (lesson->best_us && layout->count < MOST_LESSONS)
            layout->lessons[layout->count++] = lesson;
    for (size_t row = 0; row <= layout->count; row++) {
        situations[row] = row < layout->count ? &layout->lessons[row]->situation : asked;
        places[row] = place_of(&axes, situations[row]);
        layout->products[row][row] = product_of(&places[row], &places[row]);
        for (size_t column = 0; column <= row; column++) {
            double product = product_of(&places[row], &places[column]);
            double square = layout->products[row][row] + layout->products[column][column] - 2 * product;
            layout->products[row][column] = product;
            layout->size_distances[row][column] = sqrt(fmax(square, 0));
            layout->device_distances[row][column] =
                transfer_distance(&situations[row]->hardware, &situations[column]->hardware);
        }
    }
}

double layout_distance(const struct layout *layout, size_t later, size_t earlier) {
    return hypot(layout->size_distances[later][earlier], layout->device_distances[later][earlier]);
}

double layout_quirk_correlation(const struct layout *layout, size_t later, size_t earlier) {
    const double size_reach = 0.01, device_reach = 4;
    return exp(-layout->size_distances[later][earlier] / size_reach -
               layout->device_distances[later][earlier] / device_reach);
}
