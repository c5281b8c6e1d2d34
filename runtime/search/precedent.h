/* What searches at other sizes and on other GPUs suggest. A zeroed one suggests nothing. */
#pragma once
#include <stddef.h>

struct precedent {
    /* The logarithm of the point's expected time over the best one's. */
    double (*slowdown)(void *context, size_t point);
    void *context;
};
