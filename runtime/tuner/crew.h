/* Others who compile and try points for a search, each on a GPU like the tuner's own. */
#pragma once
#include "core/obstacle.h"

struct crew;

struct crew_operations {
    /* Comes first. A model should choose as late as it can, so it gets less room than a walk. */
    void (*set_room)(struct crew *crew, bool has_model);
    bool (*has_room)(const struct crew *crew);
    /* `best_us` lets a clear loser be dropped early. A point that is pending is not ordered again. */
    bool (*order)(struct crew *crew, size_t point, double best_us, struct obstacle *obstacle);
    /* The next report (see report.h), for json_decref. Null if none came in time, or with an obstacle. */
    json_t *(*collect)(struct crew *crew, double timeout_s, struct obstacle *obstacle);
    /* Drops what is pending, and frees the GPUs. */
    void (*dismiss)(struct crew *crew);
};

/* The first member of each crew. */
struct crew {
    const struct crew_operations *operations;
    size_t pending; /* points that have been ordered and not reported */
};
