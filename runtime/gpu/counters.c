#include "gpu/counters.h"

#include "gpu/profiler.h"
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_PASSES = 64 };

/* Whoever holds the mutex may call CUPTI. Only the main thread adds setups. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct profiler profiler;
static _Atomic(CUcontext) main_context;
static atomic_int busy_threads;

static void *make_in_background(void *setup) {
    (void)driver.cuCtxSetCurrent(main_context);
    pthread_mutex_lock(&mutex);
    profiler_setup_make(setup);
    pthread_mutex_unlock(&mutex);
    busy_threads--;
    return NULL;
}

bool counters_prepare(const struct metric_set *set) {
    bool is_new;
    pthread_t thread;
    CUcontext context = NULL;
    (void)driver.cuCtxGetCurrent(&context);
    main_context = context;
    struct profiler_setup *setup = profiler_setup_of(set, &is_new);
    busy_threads += is_new;
    if (is_new && pthread_create(&thread, NULL, make_in_background, setup) == 0)
        pthread_detach(thread);
    else
        busy_threads -= is_new;
    return !busy_threads;
}

static CUptiResult run_pass(const struct counted_work *work, bool *was_last) {
    CUptiResult code = work->prepare(work->context) ? CUPTI_ERROR_UNKNOWN : profiler_start_pass(&profiler);
    if (!code && ((work->flush && work->flush(work->context)) || work->run(work->context)))
        code = CUPTI_ERROR_UNKNOWN;
    return code ?: profiler_stop_pass(&profiler, was_last);
}

/* A user range would include the launch, and so dilute every rate. */
static CUptiResult profile(struct profiler_setup *setup, const struct counted_work *work, double values[METRIC_COUNT]) {
    bool was_last = false;
    CUptiResult code = profiler_begin(&profiler, setup, CUPTI_AutoRange, work->flush != NULL);
    for (int pass = 0; !code && !was_last && pass < MOST_PASSES; pass++)
        code = run_pass(work, &was_last);
    return code ?: was_last ? profiler_evaluate(&profiler, values) : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

bool counters_read(const struct metric_set *set, const struct counted_work *work, double values[METRIC_COUNT],
                   struct phrase *failure) {
    bool is_new;
    struct profiler_setup *setup = profiler_setup_of(set, &is_new);
    *failure = phrase_format("the host is out of memory");
    if (!setup)
        return false;
    pthread_mutex_lock(&mutex);
    CUptiResult code = profiler_setup_make(setup) ? profile(setup, work, values) : CUPTI_SUCCESS;
    *failure = code ? profiler_explain(code) : setup->failure;
    pthread_mutex_unlock(&mutex);
    return !*failure->text;
}

void counters_stop(void) {
    if (!profiler.object)
        return;
    pthread_mutex_lock(&mutex);
    profiler_turn_off(&profiler);
    pthread_mutex_unlock(&mutex);
}
