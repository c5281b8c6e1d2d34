#include "library/stretch.h"

#include "gpu/profiler.h"
#include "library/pause.h"
#include "library/process.h"
#include <stdarg.h>
#include <unistd.h>

_Static_assert((int)GPUTUNE_MOST_METRICS <= (int)METRIC_COUNT, "a set must hold all that the program may ask for");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct profiler profiler; /* on from the first pass to the last */
    CUcontext context;
    unsigned long long context_id;
    pthread_t owner; /* while the profiler is on */
    bool is_open;    /* a pass has begun and not ended */
} stretch;

static __thread struct phrase error;
static __thread bool owns_stretch;

__attribute__((format(printf, 1, 2))) static bool fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    return false;
}

static bool driver_succeeds(CUresult code) {
    return !code || fail("the CUDA driver failed: %s", driver_error(code));
}

static bool cupti_succeeds(CUptiResult code) {
    return !code || fail("%s", profiler_explain(code).text);
}

static bool may_count(const struct process *process) {
    if (is_choosing)
        return fail("this is a trial, and not the program's own run");
    if (process->is_forked_child)
        return fail("a forked child cannot use its parent's GPU");
    if (process->settings.mode == MODE_OFF || !process->settings.reads_counters)
        return fail("%s is off", process->settings.mode == MODE_OFF ? "GPUTUNE_MODE" : "GPUTUNE_COUNTERS");
    if (process_is_under_tool())
        return fail("a profiler or sanitizer is attached");
    return !*process->driver_failure.text || fail("%s", process->driver_failure.text);
}

static bool read_names(const char *const *metrics, int count, struct metric_set *set) {
    if (!metrics || count < 1 || count > GPUTUNE_MOST_METRICS)
        return fail("expected from 1 to %d metrics", GPUTUNE_MOST_METRICS);
    const char *names[GPUTUNE_MOST_METRICS + 1] = {0};
    for (int index = 0; index < count; index++) {
        names[index] = metrics[index];
        if (!names[index] || strlen(names[index]) >= LONGEST_METRIC_NAME)
            return fail("metrics[%d] is no metric's name", index);
    }
    *set = metric_set_of(names);
    return true;
}

/* If this is the thread's first use of CUDA, it gets the context that the runtime would give it. */
static CUresult find_context(CUcontext *context) {
    CUresult code = driver.cuInit(0) ?: driver.cuCtxGetCurrent(context);
    return code || *context ? code : driver.cuDevicePrimaryCtxRetain(context, 0) ?: driver.cuCtxSetCurrent(*context);
}

static bool context_lives(void) {
    unsigned long long id;
    return driver.cuCtxGetId(stretch.context, &id) == CUDA_SUCCESS && id == stretch.context_id;
}

static void finish(void) {
    if (stretch.profiler.object && !context_lives())
        stretch.profiler.object = NULL; /* it went with the context */
    profiler_turn_off(&stretch.profiler);
}

static bool has_each_metric(const struct profiler_setup *setup) {
    for (size_t index = 0; index < setup->set.count; index++)
        if (setup->names[index] != setup->set.names[index])
            return fail("%s: %s", setup->set.names[index], profiler_explain(CUPTI_ERROR_INVALID_METRIC_NAME).text);
    return true;
}

/* Another thread's trials would be counted, or would hold the counters. A region's may be waiting for this thread. */
static bool await_trials(struct process *process) {
    while (pthread_mutex_trylock(&process->work_mutex) != 0) {
        if (process->is_trying_region)
            return fail("a region's trials are running");
        usleep(1000);
    }
    pthread_mutex_unlock(&process->work_mutex);
    return true;
}

static bool start_count(struct profiler_setup *setup, CUcontext context) {
    finish();
    stretch.owner = pthread_self();
    stretch.context = context;
    return driver_succeeds(driver.cuCtxGetId(context, &stretch.context_id)) &&
           (profiler_setup_make(setup) || fail("%s", setup->failure.text)) && has_each_metric(setup) &&
           cupti_succeeds(profiler_begin(&stretch.profiler, setup, CUPTI_UserRange, 0));
}

static bool open_stretch(struct process *process, const struct metric_set *set) {
    CUcontext context = NULL;
    bool is_new;
    if (!await_trials(process) || !driver_succeeds(find_context(&context) ?: driver.cuCtxSynchronize()))
        return false;
    struct profiler_setup *setup = profiler_setup_of(set, &is_new);
    if (!setup)
        return fail("the host is out of memory");
    bool is_next_pass = stretch.profiler.setup == setup && stretch.context == context && context_lives();
    return (is_next_pass || start_count(setup, context)) && cupti_succeeds(profiler_start_pass(&stretch.profiler));
}

static void begin_alone(struct process *process, const struct metric_set *set) {
    pthread_mutex_lock(&mutex);
    if (stretch.is_open || (stretch.profiler.object && !pthread_equal(stretch.owner, pthread_self()))) {
        fail("another thread is counting");
    } else {
        pause_for_counters(true);
        stretch.is_open = owns_stretch = open_stretch(process, set);
        pause_for_counters(owns_stretch);
        if (!owns_stretch)
            finish();
    }
    pthread_mutex_unlock(&mutex);
}

static enum gputune_counting close_in_its_context(double *values) {
    double found[METRIC_COUNT];
    bool was_last = false;
    if (!driver_succeeds(driver.cuCtxSynchronize()) ||
        !cupti_succeeds(profiler_stop_pass(&stretch.profiler, &was_last)))
        return GPUTUNE_NOT_COUNTED;
    if (!was_last) {
        fail("these metrics need another pass over the same work, or gputune_counters_cancel()");
        return GPUTUNE_COUNT_AGAIN;
    }
    if (!cupti_succeeds(profiler_evaluate(&stretch.profiler, found)))
        return GPUTUNE_NOT_COUNTED;
    if (values)
        memcpy(values, found, stretch.profiler.setup->set.count * sizeof *values);
    return GPUTUNE_COUNTED;
}

/* The stretch may have changed the thread's device. */
static enum gputune_counting end_own(double *values, bool may_repeat) {
    CUcontext current = NULL;
    pthread_mutex_lock(&mutex);
    bool has_switched = (context_lives() || fail("the CUDA context ended during the count")) &&
                        driver_succeeds(driver.cuCtxGetCurrent(&current) ?: driver.cuCtxSetCurrent(stretch.context));
    enum gputune_counting outcome = has_switched ? close_in_its_context(values) : GPUTUNE_NOT_COUNTED;
    stretch.is_open = owns_stretch = false;
    pause_for_counters(false);
    if (outcome != GPUTUNE_COUNT_AGAIN || !may_repeat)
        finish();
    if (has_switched)
        (void)driver.cuCtxSetCurrent(current);
    pthread_mutex_unlock(&mutex);
    return outcome;
}

int stretch_begin(const char *const *metrics, int count) {
    int program_errno = errno;
    struct process *process = process_get();
    struct metric_set set;
    *error.text = 0;
    bool may_begin = may_count(process);
    if (may_begin && owns_stretch) {
        /* Or the inner end would get the outer's values, for which it may have no room. */
        end_own(NULL, false);
        fail("a count began inside another, which ends both");
    } else if (may_begin && read_names(metrics, count, &set)) {
        begin_alone(process, &set);
    }
    errno = program_errno;
    return owns_stretch;
}

enum gputune_counting stretch_end(double *values) {
    int program_errno = errno;
    enum gputune_counting outcome = GPUTUNE_NOT_COUNTED;
    if (owns_stretch && may_count(process_get()))
        outcome = end_own(values, true);
    else if (!*error.text) /* a failed begin's cause says more */
        fail("this thread has begun no count");
    errno = program_errno;
    return outcome;
}

void stretch_cancel(void) {
    int program_errno = errno;
    struct phrase cause = error;
    bool may_cancel = may_count(process_get());
    if (may_cancel && owns_stretch) {
        end_own(NULL, false);
    } else if (may_cancel) {
        pthread_mutex_lock(&mutex);
        if (!stretch.is_open)
            finish();
        pthread_mutex_unlock(&mutex);
    }
    error = cause;
    errno = program_errno;
}

const char *stretch_error(void) {
    return error.text;
}
