/* What the trials so far suggest about the points not yet tried. */
#pragma once
#include "core/space.h"
#include "search/history.h"
#include "search/precedent.h"

/* Null for lack of memory. */
struct model *model_create(const struct space *space, struct precedent precedent);
void model_destroy(struct model *model);

/* False for lack of memory. */
bool model_fit(struct model *model, const struct history *history, uint64_t *random);
/* How much trying the point is expected to gain, on a scale that suits only comparing points. */
float model_merit(const struct model *model, size_t point);
/* The measured points from the best down. False past the last that the model holds. */
bool model_leader(const struct model *model, size_t rank, size_t *point);
