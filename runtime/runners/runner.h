/* What the tuner needs of a way to run variants. A function that returns false has set the runner's obstacle. */
#pragma once
#include "core/obstacle.h"
#include "core/record.h"
#include "core/resources.h"

/* What can be said of a point without running it. */
struct candidate {
    bool is_absent;     /* from a recorded space; it gets no result */
    enum status status; /* STATUS_OK if it can be tried */
    struct phrase detail;
    bool is_original;
    bool is_on_demand, lacks_code; /* it is not compiled in; and must be ordered before more can be said */
    struct resources resources;
    size_t blocks, threads, dynamic_shared_bytes; /* zero unless it is a launch */
    uint64_t identity;                            /* equal for points that are the same launch */
    uint64_t signature; /* of its geometry and arguments, lasting from run to run; never zero */
};

struct runner;

struct runner_operations {
    struct candidate (*examine)(struct runner *runner, size_t point);
    /* Whether examining would pass it, as far as that shows at little cost. Null if it would pass any. */
    bool (*allows)(struct runner *runner, size_t point);
    /* Adds what the code of a candidate tells, which costs more. May be null. */
    void (*inspect)(struct runner *runner, size_t point, struct candidate *candidate);
    /* For the models, and may be null. The first needs the point's code, and takes the original too. */
    struct traits (*read_traits)(struct runner *runner, size_t point);
    void (*situate)(struct runner *runner, struct situation *situation);

    /* These three are for points that lack code. Compiling goes on while the tuner works, as long as it waits now and
     * then, if only for no time. */
    bool (*order)(struct runner *runner, size_t point);
    bool (*await_code)(struct runner *runner, double timeout_s);
    bool (*is_compiling)(struct runner *runner, size_t point);

    /* Comes before the five below, and only if a trial is needed. Finds out what the right result is. */
    bool (*start)(struct runner *runner);
    /* Sets the result's status. */
    bool (*validate)(struct runner *runner, struct result *result);
    /* One sample. Changes the result's status instead, if the variant fails now. */
    bool (*time)(struct runner *runner, struct result *result, double *time_us);
    /* Null, with a `note` of why, if there are no counters. `names` ends with null. */
    json_t *(*count)(struct runner *runner, size_t point, const char *const *names, struct phrase *note);
    /* Ends a run of counts, which share much of their cost. It must come before the next trial. */
    void (*stop_counting)(struct runner *runner);
    /* Sets up for them in the background. True once counting would not have to wait. */
    bool (*prepare_counting)(struct runner *runner, const char *const *names);
    /* Lets others use the GPU until the next `validate`. May be null. */
    void (*rest)(struct runner *runner);
    void (*destroy)(struct runner *runner);
};

/* The first member of each runner. */
struct runner {
    const struct runner_operations *operations;
    struct obstacle obstacle;
    bool is_recorded; /* so its trials and counters take no time, and the clock says nothing of what they cost */
};
