/* The runner for launches: trials run in the worker process, on a copy of the program's memory. */
#pragma once
#include "runners/connection.h"
#include "runners/variant.h"
#include "store/store.h"

struct worker_setting {
    const struct meeting *meeting;
    struct connection *connection;
    struct store *store;
    struct record *record;
    const char *folder;
    double deadline_s;
};

/* Cheap until it is started. Null for lack of memory. */
struct runner *worker_runner_create(struct worker_setting setting);
