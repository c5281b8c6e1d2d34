/* A prediction for one subject, as JSON and for people. */
#pragma once
#include "cli/predict/course.h"
#include "predict/predictor.h"

json_t *answer_of(const struct subject *subject, struct course *course, struct predictor *predictor,
                  const struct situation *asked, size_t point);
void answer_show(const json_t *answer);
