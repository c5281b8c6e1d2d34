#include "gpu/counters.h"

#include "core/list.h"
#include "system/paths.h"
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#define CUPTI_CALLS(CALL)                                                                                              \
    CALL(cuptiGetResultString)                                                                                         \
    CALL(cuptiProfilerInitialize)                                                                                      \
    CALL(cuptiDeviceGetChipName)                                                                                       \
    CALL(cuptiProfilerGetCounterAvailability)                                                                          \
    CALL(cuptiProfilerHostInitialize)                                                                                  \
    CALL(cuptiProfilerHostGetMetricProperties)                                                                         \
    CALL(cuptiProfilerHostConfigAddMetrics)                                                                            \
    CALL(cuptiProfilerHostGetConfigImageSize)                                                                          \
    CALL(cuptiProfilerHostGetConfigImage)                                                                              \
    CALL(cuptiProfilerHostEvaluateToGpuValues)                                                                         \
    CALL(cuptiRangeProfilerEnable)                                                                                     \
    CALL(cuptiRangeProfilerDisable)                                                                                    \
    CALL(cuptiRangeProfilerGetCounterDataSize)                                                                         \
    CALL(cuptiRangeProfilerCounterDataImageInitialize)                                                                 \
    CALL(cuptiRangeProfilerSetConfig)                                                                                  \
    CALL(cuptiRangeProfilerStart)                                                                                      \
    CALL(cuptiRangeProfilerStop)                                                                                       \
    CALL(cuptiRangeProfilerDecodeData)

/* Each call takes one struct, which begins with its own size. */
#define PARAMETERS(call, name, ...)                                                                                    \
    CUpti_##call##_Params name = {.structSize = CUpti_##call##_Params_STRUCT_SIZE, __VA_ARGS__}

enum { MOST_PASSES = 64 };

struct image {
    uint8_t *bytes;
    size_t size;
};

static struct { CUPTI_CALLS(ENTRY_POINT_MEMBER) } cupti;

/* Making this takes most of a second, so it lasts as long as the worker. */
static struct {
    bool is_made;
    struct phrase failure;
    CUcontext context;
    CUpti_Profiler_Host_Object *host;
    struct image availability, configuration;
    const char *names[METRIC_COUNT];
    size_t name_count;
} setup;

static bool load_cupti(void) {
    static const char *const folders[] = {"", CUDA_HOME "/lib64/", CUDA_HOME "/extras/CUPTI/lib64/",
                                          "/usr/local/cuda/lib64/", "/usr/local/cuda/extras/CUPTI/lib64/"};
    void *library = NULL;
    for (size_t index = 0; !library && index < COUNT_OF(folders); index++)
        library = dlopen(path_format("%slibcupti.so.%d", folders[index], CUDA_VERSION / 1000).text, RTLD_NOW);
    bool is_whole = library;
#define FIND(name) is_whole = is_whole && (cupti.name = dlsym(library, TEXT_OF(name)));
    CUPTI_CALLS(FIND)
    if (!is_whole)
        setup.failure = phrase_format(library ? "this libcupti.so.%d has no range profiler"
                                              : "libcupti.so.%d was not found; add its folder to LD_LIBRARY_PATH",
                                      CUDA_VERSION / 1000);
    return is_whole;
}

static struct phrase explain(CUptiResult code) {
    const char *name = "an unknown error";
    if (code == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
        return phrase_format("the driver allows counters only to administrators (ERR_NVGPUCTRPERM); its option "
                             "NVreg_RestrictProfilingToAdminUsers=0 opens them to all");
    (void)cupti.cuptiGetResultString(code, &name);
    return phrase_format("CUPTI failed with %s; another profiler or a monitor such as DCGM may hold the counters",
                         name);
}

static CUptiResult allocate(struct image *image, size_t size) {
    *image = (struct image){calloc(1, size), size};
    return image->bytes ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;
}

static CUptiResult create_host(CUdevice device) {
    PARAMETERS(Profiler_Initialize, initialize);
    PARAMETERS(Device_GetChipName, chip, .deviceIndex = device);
    PARAMETERS(Profiler_GetCounterAvailability, available, .ctx = setup.context);
    CUptiResult code = cupti.cuptiProfilerInitialize(&initialize);
    code = code ?: cupti.cuptiDeviceGetChipName(&chip);
    code = code ?: cupti.cuptiProfilerGetCounterAvailability(&available);
    code = code ?: allocate(&setup.availability, available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = setup.availability.bytes;
    code = code ?: cupti.cuptiProfilerGetCounterAvailability(&available);
    PARAMETERS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
               .pChipName = chip.pChipName, .pCounterAvailabilityImage = setup.availability.bytes);
    code = code ?: cupti.cuptiProfilerHostInitialize(&host);
    setup.host = host.pHostObject;
    return code;
}

static CUptiResult configure(void) {
    for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
        PARAMETERS(Profiler_Host_GetMetricProperties, properties, .pHostObject = setup.host,
                   .pMetricName = metric_names[metric]);
        if (cupti.cuptiProfilerHostGetMetricProperties(&properties) == CUPTI_SUCCESS)
            setup.names[setup.name_count++] = metric_names[metric];
    }
    PARAMETERS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = setup.host, .ppMetricNames = setup.names,
               .numMetrics = setup.name_count);
    PARAMETERS(Profiler_Host_GetConfigImageSize, size, .pHostObject = setup.host);
    CUptiResult code = cupti.cuptiProfilerHostConfigAddMetrics(&add);
    code = code ?: cupti.cuptiProfilerHostGetConfigImageSize(&size);
    code = code ?: allocate(&setup.configuration, size.configImageSize);
    PARAMETERS(Profiler_Host_GetConfigImage, image, .pHostObject = setup.host,
               .configImageSize = setup.configuration.size, .pConfigImage = setup.configuration.bytes);
    return code ?: cupti.cuptiProfilerHostGetConfigImage(&image);
}

static void make_setup(void) {
    CUdevice device = 0;
    setup.is_made = true;
    (void)driver.cuCtxGetCurrent(&setup.context);
    (void)driver.cuCtxGetDevice(&device);
    if (!load_cupti())
        return;
    CUptiResult code = create_host(device) ?: configure();
    if (code)
        setup.failure = explain(code);
}

/* An automatic range is the kernel alone. One set by hand would include the launch, and so dilute every rate. */
static CUptiResult prepare_data(CUpti_RangeProfiler_Object *profiler, struct image *data) {
    PARAMETERS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = profiler, .pMetricNames = setup.names,
               .numMetrics = setup.name_count, .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    CUptiResult code = cupti.cuptiRangeProfilerGetCounterDataSize(&size);
    code = code ?: allocate(data, size.counterDataSize);
    PARAMETERS(RangeProfiler_CounterDataImage_Initialize, clear, .pRangeProfilerObject = profiler,
               .counterDataSize = data->size, .pCounterData = data->bytes);
    PARAMETERS(RangeProfiler_SetConfig, set, .pRangeProfilerObject = profiler, .configSize = setup.configuration.size,
               .pConfig = setup.configuration.bytes, .counterDataImageSize = data->size,
               .pCounterDataImage = data->bytes, .range = CUPTI_AutoRange, .replayMode = CUPTI_UserReplay,
               .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    code = code ?: cupti.cuptiRangeProfilerCounterDataImageInitialize(&clear);
    return code ?: cupti.cuptiRangeProfilerSetConfig(&set);
}

static CUptiResult run_pass(CUpti_RangeProfiler_Object *profiler, const struct counted_work *work, bool *is_last) {
    PARAMETERS(RangeProfiler_Start, start, .pRangeProfilerObject = profiler);
    PARAMETERS(RangeProfiler_Stop, stop, .pRangeProfilerObject = profiler);
    CUptiResult code = work->prepare(work->context) ? CUPTI_ERROR_UNKNOWN : cupti.cuptiRangeProfilerStart(&start);
    if (!code && work->run(work->context))
        code = CUPTI_ERROR_UNKNOWN;
    code = code ?: cupti.cuptiRangeProfilerStop(&stop);
    *is_last = stop.isAllPassSubmitted;
    return code;
}

static CUptiResult evaluate(const struct image *data, double values[METRIC_COUNT]) {
    double found[METRIC_COUNT] = {0};
    PARAMETERS(Profiler_Host_EvaluateToGpuValues, evaluation, .pHostObject = setup.host,
               .pCounterDataImage = data->bytes, .counterDataImageSize = data->size, .ppMetricNames = setup.names,
               .numMetrics = setup.name_count, .pMetricValues = found);
    CUptiResult code = cupti.cuptiProfilerHostEvaluateToGpuValues(&evaluation);
    for (size_t metric = 0, next = 0; metric < METRIC_COUNT; metric++)
        values[metric] = setup.names[next] == metric_names[metric] ? found[next++] : NAN;
    return code;
}

static CUptiResult profile(const struct counted_work *work, double values[METRIC_COUNT]) {
    PARAMETERS(RangeProfiler_Enable, enable, .ctx = setup.context);
    CUptiResult code = cupti.cuptiRangeProfilerEnable(&enable);
    if (code)
        return code;
    PARAMETERS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = enable.pRangeProfilerObject);
    PARAMETERS(RangeProfiler_Disable, disable, .pRangeProfilerObject = enable.pRangeProfilerObject);
    struct image data = {0};
    bool is_last = false;
    code = prepare_data(enable.pRangeProfilerObject, &data);
    for (int pass = 0; !code && !is_last && pass < MOST_PASSES; pass++)
        code = run_pass(enable.pRangeProfilerObject, work, &is_last);
    code = code ?: cupti.cuptiRangeProfilerDecodeData(&decode);
    code = code ?: evaluate(&data, values);
    /* Left on, it would slow the launches that are timed later. */
    CUptiResult disabling = cupti.cuptiRangeProfilerDisable(&disable);
    free(data.bytes);
    return code ?: disabling;
}

bool counters_read(const struct counted_work *work, double values[METRIC_COUNT], struct phrase *failure) {
    if (!setup.is_made)
        make_setup();
    CUptiResult code = *setup.failure.text ? CUPTI_SUCCESS : profile(work, values);
    *failure = code ? explain(code) : setup.failure;
    return !*failure->text;
}
