/* What the models say of a shape before its first trial: the site's own if the store has lessons for it, and otherwise
 * the model of blocks. A zeroed one says nothing. */
#pragma once
#include "predict/predictor.h"
#include "tuner/tuner.h"

enum { MOST_OPENINGS = 4 };

struct advice {
    lesson_list lessons;                           /* of other shapes */
    struct predictor *predictor;                   /* null without lessons */
    size_t openings[MOST_OPENINGS], opening_count; /* points to try first */
};

/* Fills in the record's situation too, and its foresight if the model of blocks has a say. */
struct advice advice_gather(const struct tuning *tuning);
void advice_destroy(struct advice *advice);
struct precedent advice_precedent(const struct advice *advice);
