/* The logarithm of a time is the sum of the best variant's (level.c) and the variant's slowdown. Both are taken from
 * the lessons after their transfer to the GPU asked about. A slowdown varies smoothly from lesson to lesson around a
 * mean of its own, and the more the larger it is. Where a lesson lacks it, its surface fills in. */
#include "predict/predictor.h"

#include "predict/level.h"
#include "predict/surface.h"
#include "predict/transfer.h"
#include "search/stop.h"
#include <math.h>
#include <stdlib.h>

/* Surfaces cost most of the time, so only the nearest lessons get one. */
enum { MOST_SURFACES = 4 };
/* How smooth slowdowns are is learned from the nearest lesson's fastest variants. */
enum { PROBING_POINTS = 12 };
static const double reaches[] = {3, 1.5, 6, 12};
/* As in level.c, but these are variances, like the next. */
static const struct noise { double quirks, scatter; } noises[] = {{0.1, 0}, {0.02, 0}, {0.4, 0}, {0, 0.4}};
/* Beside a variance of 1 for a slowdown's changes. */
static const double mean_variance = 100;
/* Before the lessons say more, a slowdown is expected to change by this much, plus this part of itself; that counts as
 * so many lessons. */
static const double least_change = 0.03, relative_change = 0.4, prior_lessons = 2;
static const double timing_noise = 0.007;
static const double deviations_in_interval = 1.645;

struct rated {
    size_t point;
    struct estimate slowdown;
};

struct predictor {
    struct layout layout;
    struct hardware hardware;
    double best_us[MOST_LESSONS]; /* after the transfer */
    struct surface *surfaces[MOST_SURFACES];
    double correlations[MOST_LESSONS + 1][MOST_LESSONS + 1];
    struct estimate level;
    LIST(struct rated) rated; /* the ranked points, then others that were asked about */
    size_t ranked_count;
    struct index by_point;
};

/* What the lessons tell of one point. */
struct testimony {
    size_t count, places[MOST_LESSONS + 1];
    struct estimate slowdowns[MOST_LESSONS];
};

static double transferred_us(const struct predictor *predictor, size_t place, const struct sample *sample) {
    return transfer_time_us(sample, &predictor->layout.lessons[place]->situation, &predictor->hardware);
}

static struct testimony testimony_of(const struct predictor *predictor, size_t point) {
    struct testimony testimony = {0};
    for (size_t place = 0; place < predictor->layout.count; place++) {
        const struct lesson *lesson = predictor->layout.lessons[place];
        const struct sample *sample = lesson_sample(lesson, point == POINT_ORIGINAL ? lesson->original : point);
        struct estimate *slowdown = &testimony.slowdowns[testimony.count];
        if (sample && sample->status == STATUS_OK)
            slowdown->mean = log(transferred_us(predictor, place, sample) / predictor->best_us[place]);
        else if (place < MOST_SURFACES && predictor->surfaces[place] && point != POINT_ORIGINAL)
            *slowdown = surface_slowdown(predictor->surfaces[place], point);
        else
            continue;
        testimony.places[testimony.count++] = place;
    }
    testimony.places[testimony.count] = predictor->layout.count;
    return testimony;
}

/* Also gives -2 times the testimony's log likelihood, but for a constant. */
static struct estimate weigh(const struct predictor *predictor, const struct testimony *testimony, double *surprise) {
    struct kriging kriging = {.count = testimony->count};
    double average = 0;
    for (size_t row = 0; row < testimony->count; row++)
        average += testimony->slowdowns[row].mean / (double)testimony->count;
    double change = least_change + relative_change * average;
    for (size_t row = 0; row <= testimony->count; row++) {
        for (size_t column = 0; column <= row; column++)
            kriging.covariances[row][column] =
                mean_variance + predictor->correlations[testimony->places[row]][testimony->places[column]];
        kriging.covariances[row][row] += pow(timing_noise / change, 2);
        if (row == testimony->count)
            break;
        kriging.covariances[row][row] += pow(testimony->slowdowns[row].deviation / change, 2);
        kriging.values[row] = (testimony->slowdowns[row].mean - average) / change;
    }
    struct kriged kriged = krige(&kriging);
    double freedom = prior_lessons + fmax((double)testimony->count - 1, 0),
           scale = (kriged.misfit + prior_lessons) / freedom;
    *surprise = freedom * log(scale) + kriged.log_determinant;
    return (struct estimate){average + change * kriged.mean, change * sqrt(scale * kriged.variance)};
}

static void assume(struct predictor *predictor, double reach, struct noise noise) {
    for (size_t row = 0; row <= predictor->layout.count; row++)
        for (size_t column = 0; column <= row; column++)
            predictor->correlations[row][column] =
                kriging_correlation(layout_distance(&predictor->layout, row, column) / reach) +
                noise.quirks * layout_quirk_correlation(&predictor->layout, row, column) +
                (row == column ? noise.scatter : 0);
}

/* Later options need evidence to displace the first. */
static void learn_smoothness(struct predictor *predictor) {
    const struct lesson *nearest = predictor->layout.lessons[0];
    struct testimony probes[PROBING_POINTS];
    size_t count = 0, chosen = 0;
    double least = INFINITY;
    for (; count < PROBING_POINTS && count < nearest->samples.count; count++)
        probes[count] = testimony_of(predictor, nearest->samples.items[count].point);
    for (size_t option = 0; option < COUNT_OF(reaches) * COUNT_OF(noises); option++) {
        double total = option ? (double)count : 0, surprise;
        assume(predictor, reaches[option / COUNT_OF(noises)], noises[option % COUNT_OF(noises)]);
        for (size_t probe = 0; probe < count; probe++) {
            weigh(predictor, &probes[probe], &surprise);
            total += surprise;
        }
        chosen = total < least ? option : chosen;
        least = fmin(least, total);
    }
    assume(predictor, reaches[chosen / COUNT_OF(noises)], noises[chosen % COUNT_OF(noises)]);
}

bool predictor_knows(const struct predictor *predictor, size_t point) {
    return testimony_of(predictor, point).count;
}

struct estimate predictor_slowdown(struct predictor *predictor, size_t point) {
    const struct estimate unknown = {1, 1};
    size_t position;
    double surprise;
    if (index_find(&predictor->by_point, point, &position))
        return predictor->rated.items[position].slowdown;
    struct testimony testimony = testimony_of(predictor, point);
    struct estimate slowdown = testimony.count ? weigh(predictor, &testimony, &surprise) : unknown;
    struct rated *kept = LIST_ADD(predictor->rated);
    if (kept)
        *kept = (struct rated){point, slowdown};
    if (kept && !index_set(&predictor->by_point, point, predictor->rated.count - 1))
        predictor->rated.count--;
    return slowdown;
}

/* No variant beats the best, so a slowdown's doubt can only cost. */
static double expected_loss(const struct rated *rated) {
    double score = rated->slowdown.mean / rated->slowdown.deviation;
    return rated->slowdown.deviation *
           (score * erfc(-score * M_SQRT1_2) / 2 + exp(-score * score / 2) / sqrt(2 * M_PI));
}

static int more_promising(const void *left_address, const void *right_address) {
    const struct rated *left = left_address, *right = right_address;
    if (expected_loss(left) != expected_loss(right))
        return expected_loss(left) < expected_loss(right) ? -1 : 1;
    return left->point < right->point ? -1 : 1;
}

static void rank_timed_points(struct predictor *predictor) {
    const size_t most_from_each = 128;
    for (size_t place = 0; place < predictor->layout.count; place++) {
        const struct lesson *lesson = predictor->layout.lessons[place];
        for (size_t at = 0; at < lesson->samples.count && at < most_from_each / (1 + place / MOST_SURFACES); at++)
            if (lesson->samples.items[at].status == STATUS_OK)
                predictor_slowdown(predictor, lesson->samples.items[at].point);
    }
    predictor->ranked_count = predictor->rated.count;
    if (predictor->ranked_count)
        qsort(predictor->rated.items, predictor->ranked_count, sizeof(struct rated), more_promising);
    index_clear(&predictor->by_point);
    for (size_t rank = 0; rank < predictor->ranked_count; rank++)
        (void)index_set(&predictor->by_point, predictor->rated.items[rank].point, rank); /* at worst, rated again */
}

static double best_transferred_us(const struct predictor *predictor, size_t place) {
    double best_us = INFINITY;
    LIST_EACH (sample, predictor->layout.lessons[place]->samples)
        if (sample->status == STATUS_OK)
            best_us = fmin(best_us, transferred_us(predictor, place, sample));
    return best_us;
}

/* A small space is searched to its end, so what a whole lesson lacks there could not run. */
static bool has_gaps(const struct space *space, const struct lesson *lesson) {
    return !lesson->is_complete || space_size(space) > LARGEST_SMALL_SPACE;
}

struct predictor *predictor_create(const struct space *space, lesson_list *lessons, const struct situation *asked) {
    struct predictor *predictor = lessons_sort(lessons, asked) ? calloc(1, sizeof *predictor) : NULL;
    if (predictor)
        layout_build(&predictor->layout, lessons, asked);
    if (!predictor || !predictor->layout.count) {
        free(predictor);
        return NULL;
    }
    predictor->hardware = asked->hardware;
    for (size_t place = 0; place < predictor->layout.count; place++) {
        predictor->best_us[place] = best_transferred_us(predictor, place);
        if (place < MOST_SURFACES && has_gaps(space, predictor->layout.lessons[place]))
            predictor->surfaces[place] = surface_create(space, predictor->layout.lessons[place], lessons);
    }
    predictor->level = level_estimate(&predictor->layout, predictor->best_us);
    learn_smoothness(predictor);
    rank_timed_points(predictor);
    return predictor;
}

void predictor_destroy(struct predictor *predictor) {
    if (!predictor)
        return;
    for (size_t place = 0; place < MOST_SURFACES; place++)
        surface_destroy(predictor->surfaces[place]);
    free(predictor->rated.items);
    index_clear(&predictor->by_point);
    free(predictor);
}

const struct layout *predictor_layout(const struct predictor *predictor) {
    return &predictor->layout;
}

struct foresight predictor_foresee(struct predictor *predictor, size_t point) {
    struct estimate slowdown = predictor_slowdown(predictor, point);
    double time_us = exp(predictor->level.mean + fmax(slowdown.mean, 0));
    double margin = exp(deviations_in_interval * hypot(predictor->level.deviation, slowdown.deviation));
    return (struct foresight){
        .point = point, .time_us = time_us, .lowest_us = time_us / margin, .highest_us = time_us * margin};
}

bool predictor_ranked(const struct predictor *predictor, size_t rank, size_t *point) {
    if (rank < predictor->ranked_count)
        *point = predictor->rated.items[rank].point;
    return rank < predictor->ranked_count;
}
