/* The values of `first..last`, `first..last by step` and `first..last by *factor`. */
#pragma once
#include "base/arithmetic.h"
#include "syntax/directive.h"

struct range {
    struct constant next, last, step;
    bool multiplies;
    struct span whole;
};

/* False after an error. */
bool range_read(struct unit *unit, struct argument argument, struct range *range);
/* False once there is no value left. */
bool range_take(struct range *range, long long *number);
