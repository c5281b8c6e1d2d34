/* Counters around a stretch of the program's own GPU work, in the program's own process. gputune.h gives the contract.
 * Nothing is replayed: metrics that need several passes need the program to repeat the stretch. */
#pragma once
#include "gputune.h"

int stretch_begin(const char *const *metrics, int count);
enum gputune_counting stretch_end(double *values);
void stretch_cancel(void);
const char *stretch_error(void);
