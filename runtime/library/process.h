/* What the library keeps for the whole process. */
#pragma once
#include "gpu/device.h"
#include "log/log.h"
#include "runners/connection.h"
#include "system/settings.h"
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_DEVICES = 64 };

struct process {
    /* These are set once. */
    struct settings settings;
    struct phrase driver_failure;
    struct path builder_program;
    bool is_forked_child;

    /* Held briefly. It covers the log, the devices, and every site's state. */
    pthread_mutex_t state_mutex;
    struct log log;
    struct device devices[MOST_DEVICES];

    /* Held while deciding, which may take seconds. It covers the worker and the store. */
    pthread_mutex_t work_mutex;
    struct connection connection;
    atomic_bool is_trying_region;
};

/* Whether this thread is inside the library, from where a reference or a trial may reach a site or gputune.h. */
extern __thread bool is_choosing;

struct process *process_get(void);
/* Whether a profiler or a sanitizer is attached. It would count trials as the program's, and hold the counters. */
bool process_is_under_tool(void);
/* The calling thread's GPU; null with an obstacle. */
const struct device *process_device(struct process *process, const struct gputune_call *call,
                                    struct obstacle *obstacle);
/* The caller holds the state mutex. */
void process_write_log_if_due(struct process *process);
/* Says something about the whole run, once, on stderr and in the log. An empty note is none. */
void process_note(struct process *process, const char *note);
