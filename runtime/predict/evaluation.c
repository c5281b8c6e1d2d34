#include "predict/evaluation.h"

#include "core/statistics.h"
#include "predict/confidence.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of more lessons, so many are left out, at even steps. */
enum { MOST_LEFT_OUT = 64 };

static bool has_same_sizes(const struct situation *left, const struct situation *right) {
    for (const struct size *size = left->sizes; size < left->sizes + left->size_count; size++)
        if (situation_value(right, size->name) != size->value)
            return false;
    return true;
}

static bool may_learn(const struct lesson *lesson, const struct lesson *hidden, enum left_out left_out) {
    return left_out == LEFT_OUT_SIZE ? !has_same_sizes(&lesson->situation, &hidden->situation)
                                     : !hardware_is_same(&lesson->situation.hardware, &hidden->situation.hardware);
}

static bool add_error(struct tally *tally, double error) {
    double *added = LIST_ADD(tally->errors);
    if (added)
        *added = error;
    return added;
}

static bool add_errors(struct evaluation *evaluation, struct predictor *predictor, const struct lesson *hidden) {
    const struct lesson *nearest = predictor_layout(predictor)->lessons[0];
    LIST_EACH (sample, hidden->samples) {
        double nearest_us = lesson_time_us(nearest, sample->point);
        if (sample->status != STATUS_OK)
            continue;
        struct foresight foresight = predictor_foresee(predictor, sample->point);
        evaluation->held += sample->time_us >= foresight.lowest_us && sample->time_us <= foresight.highest_us;
        if (!add_error(&evaluation->model, fabs(foresight.time_us / sample->time_us - 1)) ||
            (nearest_us && !add_error(&evaluation->nearest, fabs(nearest_us / sample->time_us - 1))))
            return false;
    }
    return true;
}

static void add_choice(struct tally *tally, const struct lesson *hidden, size_t point) {
    tally->losses += log(lesson_time_us(hidden, point) / hidden->best_us);
    tally->choices++;
}

/* Each side takes its best among the variants that the hidden lesson has timed, or else the original. */
static void add_choices(struct evaluation *evaluation, struct predictor *predictor, const lesson_list *known,
                        const struct lesson *hidden) {
    const struct lesson *nearest = predictor_layout(predictor)->lessons[0];
    size_t chosen = hidden->original, copied = hidden->original;
    double least_us = INFINITY;
    for (size_t rank = 0, point; isinf(least_us) && predictor_ranked(predictor, rank, &point); rank++) {
        chosen = lesson_time_us(hidden, point) ? point : chosen;
        least_us = lesson_time_us(hidden, point) ?: least_us;
    }
    least_us = INFINITY;
    LIST_EACH (sample, nearest->samples) {
        if (sample->status == STATUS_OK && sample->time_us < least_us && lesson_time_us(hidden, sample->point)) {
            copied = sample->point;
            least_us = sample->time_us;
        }
    }
    add_choice(&evaluation->model, hidden, chosen);
    add_choice(&evaluation->nearest, hidden, copied);
    if (!*confidence_doubt(predictor, known, &hidden->situation, chosen).text &&
        !confidence_is_refuted(predictor_foresee(predictor, chosen), lesson_time_us(hidden, chosen)))
        add_choice(&evaluation->confident, hidden, chosen);
}

static bool leave_out(struct evaluation *evaluation, const struct space *space, const lesson_list *lessons,
                      const struct lesson *hidden, enum left_out left_out) {
    lesson_list known = {.items = calloc(lessons->count, sizeof *known.items)}; /* which borrow their samples */
    if (!known.items)
        return false;
    LIST_EACH (lesson, *lessons)
        if (lesson->best_us && may_learn(lesson, hidden, left_out))
            known.items[known.count++] = *lesson;
    struct predictor *predictor = known.count ? predictor_create(space, &known, &hidden->situation) : NULL;
    bool has_memory = !known.count || (predictor && add_errors(evaluation, predictor, hidden));
    if (predictor)
        add_choices(evaluation, predictor, &known, hidden);
    predictor_destroy(predictor);
    free(known.items);
    return has_memory;
}

bool evaluation_add(struct evaluation *evaluation, const struct space *space, const lesson_list *lessons,
                    enum left_out left_out, const char *device) {
    for (size_t at = 0; at < lessons->count; at += 1 + (lessons->count - 1) / MOST_LEFT_OUT) {
        const struct lesson *hidden = &lessons->items[at];
        bool is_wanted =
            lesson_time_us(hidden, hidden->original) && (!device || !strcmp(device, hidden->situation.hardware.name));
        if (is_wanted && !leave_out(evaluation, space, lessons, hidden, left_out))
            return false;
    }
    return true;
}

static bool merge_tally(struct tally *tally, const struct tally *part) {
    tally->losses += part->losses;
    tally->choices += part->choices;
    LIST_EACH (error, part->errors)
        if (!add_error(tally, *error))
            return false;
    return true;
}

bool evaluation_merge(struct evaluation *evaluation, const struct evaluation *part) {
    evaluation->held += part->held;
    return merge_tally(&evaluation->model, &part->model) && merge_tally(&evaluation->nearest, &part->nearest) &&
           merge_tally(&evaluation->confident, &part->confident);
}

void evaluation_destroy(struct evaluation *evaluation) {
    free(evaluation->model.errors.items);
    free(evaluation->nearest.errors.items);
}

double tally_median_error(struct tally *tally) {
    return tally->errors.count ? median_of(tally->errors.items, tally->errors.count) : NAN;
}

double tally_loss(const struct tally *tally) {
    return tally->choices ? expm1(tally->losses / (double)tally->choices) : NAN;
}
