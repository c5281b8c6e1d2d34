/* The runner that tries variants on the GPU: a launch's in the worker process, and a region's in the program itself. */
#pragma once
#include "runners/connection.h"
#include "runners/saving.h"
#include "store/store.h"
#include "system/settings.h"

struct gpu_setting {
    const struct meeting *meeting;
    struct connection *connection;
    struct store *store;
    struct record *record;
    const struct settings *settings;
    struct digest context; /* the store's key for the site and shape */
    double deadline_s;
    bool *has_run; /* set at the end, if a region's trial stands as the program's own run */
    const char *builder_program;
    double known_decision; /* store_newest_decision, before the store was asked for results */
};

/* Cheap until it is started. Null for lack of memory. */
struct runner *gpu_runner_create(struct gpu_setting setting);
/* In place of tuning, saves the launch as a capture. If `is_tested`, the original first shows in the worker that the
 * launch could be tuned; that is cleared where the GPU lacks the memory. False with an obstacle. */
bool gpu_runner_save(struct runner *runner, const struct saving *saving, bool *is_tested);
