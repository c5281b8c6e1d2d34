/* A site's model: from its lessons, the time of each variant in one situation. It does no I/O. */
#pragma once
#include "predict/estimate.h"
#include "predict/layout.h"

/* Sorts the lessons, which must outlast it. Null for lack of memory, or of a lesson with a time. */
struct predictor *predictor_create(const struct space *space, lesson_list *lessons, const struct situation *asked);
void predictor_destroy(struct predictor *predictor);
const struct layout *predictor_layout(const struct predictor *predictor);

/* False for a point that no lesson says anything of, which is taken to be slow. */
bool predictor_knows(const struct predictor *predictor, size_t point);
/* Against the best variant there. POINT_ORIGINAL is asked about like any point. */
struct estimate predictor_slowdown(struct predictor *predictor, size_t point);
/* With an interval that holds nine times in ten. */
struct foresight predictor_foresee(struct predictor *predictor, size_t point);
/* The points that some lesson has timed, from the most promising on. False past the last. */
bool predictor_ranked(const struct predictor *predictor, size_t rank, size_t *point);
