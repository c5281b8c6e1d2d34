/* The hardware counters of one kernel that can be run again and again. A tuned program leaves this to the worker. */
#pragma once
#include "core/metrics.h"
#include "gpu/driver.h"

/* The counters need several passes, so the work runs several times, each time after `prepare`. */
struct counted_work {
    CUresult (*prepare)(void *context), (*run)(void *context);
    void *context;
    /* Null, or launches one kernel that displaces what starting a pass has written to L2. It is not counted. */
    CUresult (*flush)(void *context);
};

/* Begins to set up for the set in another thread. True once reading would not have to wait for any such thread. */
bool counters_prepare(const struct metric_set *set);
/* Gives NaN for a metric that the chip lacks. */
bool counters_read(const struct metric_set *set, const struct counted_work *work, double values[METRIC_COUNT],
                   struct phrase *failure);
/* Turning the profiler on and off costs far more than a reading, so it stays on until this. Left on, it would slow the
 * launches that are timed. */
void counters_stop(void);
