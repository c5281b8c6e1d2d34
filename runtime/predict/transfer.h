/* From one GPU to another, by their parameters alone. */
#pragma once
#include "predict/lesson.h"

/* What the sample, which has a time, would take on `to`. Between GPUs of unknown parameters that is its own time. */
double transfer_time_us(const struct sample *sample, const struct situation *from, const struct hardware *to);
/* How unlike two GPUs are for a tuner, on the scale of the logarithm of a size. Zero for the same. */
double transfer_distance(const struct hardware *left, const struct hardware *right);
