/* The GPUTUNE_ variables of the environment. */
#pragma once
#include "core/phrase.h"
#include "search/search.h"
#include "system/paths.h"

enum { MOST_JOBS = 256 };

enum mode { MODE_TUNE, MODE_USE, MODE_RETUNE, MODE_OFF, MODE_CAPTURE };
enum verbosity { VERBOSITY_SUMMARY, VERBOSITY_QUIET, VERBOSITY_TRIALS };

struct settings {
    enum mode mode;
    enum strategy strategy;
    enum verbosity verbosity;
    bool reads_counters, predicts;
    bool shares_turns; /* with tuners that have another folder */
    double budget_s, compile_timeout_s, cache_bytes, capture_bytes;
    unsigned jobs;
    uint64_t seed;
    struct path nvcc;           /* empty for the one that built the program */
    struct path folder;         /* absolute; empty if nothing names one */
    struct path capture_folder; /* likewise */
    struct phrase complaint;    /* about values that make no sense, for which the default stands */
};

struct settings settings_read(void);
/* Whether the user has given the variable a value. */
bool settings_have(const char *name);
