/* Whether a prediction may stand in place of a search. */
#pragma once
#include "predict/predictor.h"

/* Why the point should not simply be taken for the best; empty if it may. `lessons` are the predictor's. */
struct phrase confidence_doubt(struct predictor *predictor, const lesson_list *lessons, const struct situation *asked,
                               size_t point);
/* How the situation lies outside all that the lessons have seen; empty if it does not. */
struct phrase confidence_extrapolation(const lesson_list *lessons, const struct situation *asked);
/* Whether a time is so far from the foreseen one that the model has misread the situation. */
bool confidence_is_refuted(struct foresight foresight, double time_us);
