/* CUPTI's range profiler, which is loaded at the first use. One thread at a time may be in here. */
#pragma once
#include "core/metrics.h"
#include "gpu/driver.h"
#include <cupti_range_profiler.h>

struct image {
    uint8_t *bytes;
    size_t size;
};

/* What reading one set of metrics on one GPU needs. Making it takes a large part of a second, so it is never freed. */
struct profiler_setup {
    struct metric_set set;
    CUdevice device;
    bool is_made;
    struct phrase failure;
    struct CUpti_Profiler_Host_Object *host;
    struct image configuration;
    const char *names[METRIC_COUNT + 1]; /* those of the set that the chip has */
    size_t name_count;
    struct profiler_setup *next;
};

/* The profiler in one context. While it is on, launches there are slower. */
struct profiler {
    CUpti_RangeProfiler_Object *object; /* null while it is off */
    struct profiler_setup *setup;
    CUpti_ProfilerRange range;
    unsigned ignored_ranges; /* at the start of each pass */
    struct image data;
};

/* For the current context's GPU; null for lack of memory. This alone may run beside the rest, in one thread. */
struct profiler_setup *profiler_setup_of(const struct metric_set *set, bool *is_new);
/* Only the first call does anything. False with the setup's failure. */
bool profiler_setup_make(struct profiler_setup *setup);

/* Turns it on in the current context, if need be, and starts a reading. An automatic range is one kernel alone, and a
 * user range all between the start of a pass and its stop. */
CUptiResult profiler_begin(struct profiler *profiler, struct profiler_setup *setup, CUpti_ProfilerRange range,
                           unsigned ignored_ranges);
CUptiResult profiler_start_pass(struct profiler *profiler);
CUptiResult profiler_stop_pass(struct profiler *profiler, bool *was_last);
/* Gives NaN for a metric that the chip lacks. */
CUptiResult profiler_evaluate(struct profiler *profiler, double values[METRIC_COUNT]);
void profiler_turn_off(struct profiler *profiler);

struct phrase profiler_explain(CUptiResult code);
/* Whether a call has failed for want of permission. */
bool profiler_was_denied(void);
