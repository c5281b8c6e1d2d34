/* What the tuner needs of a way to run variants. A function that returns false has set the runner's obstacle. */
#pragma once
#include "core/obstacle.h"
#include "core/record.h"

/* What can be said of a point without running it. */
struct candidate {
    bool is_absent;     /* from a recorded space; it gets no result */
    enum status status; /* STATUS_OK if it can be tried */
    struct phrase detail;
    bool is_original;
    uint64_t identity;  /* equal for points that are the same launch */
    uint64_t signature; /* of its geometry and arguments, lasting from run to run; never zero */
};

struct runner;

struct runner_operations {
    struct candidate (*examine)(struct runner *runner, size_t point);
    /* Comes before the three below, and only if a trial is needed. Finds out what the right result is. */
    bool (*start)(struct runner *runner);
    /* Sets the result's status. */
    bool (*validate)(struct runner *runner, struct result *result);
    /* One sample. Changes the result's status instead, if the variant fails now. */
    bool (*time)(struct runner *runner, struct result *result, double *time_us);
    /* Null, with a `note` of why, if there are no counters. */
    json_t *(*count)(struct runner *runner, size_t point, struct phrase *note);
    void (*destroy)(struct runner *runner);
};

/* The first member of each runner. */
struct runner {
    const struct runner_operations *operations;
    struct obstacle obstacle;
};
