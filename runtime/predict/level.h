/* The time of the best variant, in the situation asked about. */
#pragma once
#include "predict/estimate.h"
#include "predict/layout.h"

/* From each lesson's best time, as it would be on the GPU asked about. The layout has a lesson. */
struct estimate level_estimate(const struct layout *layout, const double *best_us);
