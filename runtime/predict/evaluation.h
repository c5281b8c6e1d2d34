/* Cross-validation: each lesson is predicted from others, by the model and by the nearest of them alone. */
#pragma once
#include "predict/lesson.h"

enum left_out {
    LEFT_OUT_SIZE,   /* on every GPU */
    LEFT_OUT_DEVICE, /* at every size */
    LEFT_OUT_COUNT,
};

struct tally {
    LIST(double) errors; /* of each timed variant, as parts of its time */
    double losses;       /* the sum of the logarithms of the choice's time over the best */
    size_t choices;
};

struct evaluation {
    struct tally model, nearest;
    struct tally confident; /* without errors: the model's choices that would have replaced a search */
    size_t held;            /* times that lay in the model's interval */
};

/* Adds the lessons that can be predicted, on the GPU of this name unless that is null. False for lack of memory. */
bool evaluation_add(struct evaluation *evaluation, const struct space *space, const lesson_list *lessons,
                    enum left_out left_out, const char *device);
void evaluation_destroy(struct evaluation *evaluation);
/* Adds all of `part`. False for lack of memory. */
bool evaluation_merge(struct evaluation *evaluation, const struct evaluation *part);

/* These give NaN for an empty tally. The first sorts it. */
double tally_median_error(struct tally *tally);
/* By how much the choices are slower than the best, in the geometric mean. */
double tally_loss(const struct tally *tally);
