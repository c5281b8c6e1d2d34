/* What gputune tune works on: a capture or a recording. Each rank opens its own. */
#pragma once
#include "tuner/tuner.h"

struct subject {
    struct tuning tuning;
    const char *path;
    uint64_t seal;        /* the same for ranks that have the same file */
    unsigned code_params; /* a bit for each param of the code that is compiled on demand */
};

struct subjects {
    /* `job` is its place on the command line. Null with an obstacle. The thread that opens it must use and close it. */
    struct subject *(*open)(const struct subjects *subjects, size_t job, const struct settings *settings,
                            struct store *store, struct obstacle *obstacle);
    void (*close)(struct subject *subject);
    size_t count;
};
