/* The GPUTUNE_ variables of the environment. */
#pragma once
#include "core/phrase.h"
#include "core/search.h"
#include "system/paths.h"

enum mode { MODE_TUNE, MODE_USE, MODE_RETUNE, MODE_OFF };
enum verbosity { VERBOSITY_SUMMARY, VERBOSITY_QUIET, VERBOSITY_TRIALS };

struct settings {
    enum mode mode;
    enum strategy strategy;
    enum verbosity verbosity;
    bool reads_counters;
    double budget_s;
    struct path folder;      /* absolute; empty if nothing names one */
    struct phrase complaint; /* about values that make no sense, for which the default stands */
};

struct settings settings_read(void);
