/* Fills the gaps of one lesson: how much slower than its best a variant that it did not try would have been. */
#pragma once
#include "predict/estimate.h"
#include "predict/lesson.h"

/* `others` tell the traits of variants that this lesson lacks. The space and the lessons must outlast it. Null for lack
 * of memory. */
struct surface *surface_create(const struct space *space, const struct lesson *lesson, const lesson_list *others);
void surface_destroy(struct surface *surface);
struct estimate surface_slowdown(const struct surface *surface, size_t point);
