/* Decides for one site and shape: from the store if it can, else by testing a prediction, else by a search. */
#pragma once
#include "runners/runner.h"
#include "store/store.h"
#include "system/settings.h"
#include "tuner/crew.h"

enum { MOST_FAVOURITES = 24 };

struct tuning {
    struct record *record;
    struct runner *runner;
    struct crew *crew; /* may be null; otherwise it makes all trials but those of the final */
    struct store *store;
    struct store_keys keys;
    const struct settings *settings;

    double deadline_s;  /* on the clock; no new variant is tried past it, except the first */
    size_t most_trials; /* zero for no limit */
    bool reads_counters;
    bool tries_all;     /* a model may order the trials, but not end them */
    bool must_search;   /* a prediction is not enough */
    const char *metric; /* to minimize; null for time */
    uint64_t seed;
    bool was_decided_meanwhile; /* by another process; that stands for this run, even if it is incomplete */
    size_t favourites[MOST_FAVOURITES], favourite_count; /* points to try first */
};

/* Fills in the record's results and decision. A runner that comes with an obstacle is not used, and then only the
 * store decides. */
void tuner_decide(const struct tuning *tuning);
