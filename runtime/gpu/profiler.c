#include "gpu/profiler.h"

#include "core/list.h"
#include "system/paths.h"
#include <cupti_profiler_host.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    CALL(cuptiRangeProfilerPushRange)                                                                                  \
    CALL(cuptiRangeProfilerPopRange)                                                                                   \
    CALL(cuptiRangeProfilerStop)                                                                                       \
    CALL(cuptiRangeProfilerDecodeData)

/* Each call takes one struct, which begins with its own size. */
#define PARAMETERS(call, name, ...)                                                                                    \
    CUpti_##call##_Params name = {.structSize = CUpti_##call##_Params_STRUCT_SIZE, __VA_ARGS__}

enum { MOST_CHIPS = 64 };

static struct { CUPTI_CALLS(ENTRY_POINT_MEMBER) } cupti;
static bool was_denied;

struct chip {
    bool was_tried;
    struct phrase failure;
    const char *name;
    struct image availability;
};

static bool load_cupti(struct phrase *failure) {
    static const char *const folders[] = {"", CUDA_HOME "/lib64/", CUDA_HOME "/extras/CUPTI/lib64/",
                                          "/usr/local/cuda/lib64/", "/usr/local/cuda/extras/CUPTI/lib64/"};
    void *library = NULL;
    for (size_t index = 0; !library && index < COUNT_OF(folders); index++)
        library = dlopen(path_format("%slibcupti.so.%d", folders[index], CUDA_VERSION / 1000).text, RTLD_NOW);
    bool is_whole = library;
#define FIND(name) is_whole = is_whole && (cupti.name = dlsym(library, TEXT_OF(name)));
    CUPTI_CALLS(FIND)
    if (!is_whole)
        *failure = phrase_format(library ? "this libcupti.so.%d has no range profiler"
                                         : "libcupti.so.%d was not found; add its folder to LD_LIBRARY_PATH",
                                 CUDA_VERSION / 1000);
    return is_whole;
}

struct phrase profiler_explain(CUptiResult code) {
    const char *name = "an unknown error";
    was_denied |= code == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    if (code == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
        return phrase_format("the driver allows counters only to administrators (ERR_NVGPUCTRPERM); its option "
                             "NVreg_RestrictProfilingToAdminUsers=0 opens them to all");
    if (code == CUPTI_ERROR_INVALID_METRIC_NAME)
        return phrase_format("this GPU has no such metric; ncu --query-metrics-mode all lists them");
    (void)cupti.cuptiGetResultString(code, &name);
    return phrase_format("CUPTI failed with %s; another profiler or a monitor such as DCGM may hold the counters",
                         name);
}

static CUptiResult allocate(struct image *image, size_t size) {
    *image = (struct image){calloc(1, size), size};
    return image->bytes ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;
}

static CUptiResult read_chip(struct chip *chip, CUdevice device) {
    CUcontext context = NULL;
    (void)driver.cuCtxGetCurrent(&context);
    PARAMETERS(Profiler_Initialize, initialize);
    PARAMETERS(Device_GetChipName, name, .deviceIndex = device);
    PARAMETERS(Profiler_GetCounterAvailability, available, .ctx = context);
    CUptiResult code = cupti.cuptiProfilerInitialize(&initialize);
    code = code ?: cupti.cuptiDeviceGetChipName(&name);
    chip->name = name.pChipName;
    code = code ?: cupti.cuptiProfilerGetCounterAvailability(&available);
    code = code ?: allocate(&chip->availability, available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = chip->availability.bytes;
    return code ?: cupti.cuptiProfilerGetCounterAvailability(&available);
}

static CUptiResult create_host(struct profiler_setup *setup, const struct chip *chip) {
    PARAMETERS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
               .pChipName = chip->name, .pCounterAvailabilityImage = chip->availability.bytes);
    CUptiResult code = cupti.cuptiProfilerHostInitialize(&host);
    setup->host = host.pHostObject;
    for (size_t metric = 0; !code && metric < setup->set.count; metric++) {
        PARAMETERS(Profiler_Host_GetMetricProperties, properties, .pHostObject = setup->host,
                   .pMetricName = setup->set.names[metric]);
        if (cupti.cuptiProfilerHostGetMetricProperties(&properties) == CUPTI_SUCCESS)
            setup->names[setup->name_count++] = setup->set.names[metric];
    }
    return code ?: setup->name_count ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_METRIC_NAME;
}

static CUptiResult configure(struct profiler_setup *setup) {
    PARAMETERS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = setup->host, .ppMetricNames = setup->names,
               .numMetrics = setup->name_count);
    PARAMETERS(Profiler_Host_GetConfigImageSize, size, .pHostObject = setup->host);
    CUptiResult code = cupti.cuptiProfilerHostConfigAddMetrics(&add);
    code = code ?: cupti.cuptiProfilerHostGetConfigImageSize(&size);
    code = code ?: allocate(&setup->configuration, size.configImageSize);
    PARAMETERS(Profiler_Host_GetConfigImage, image, .pHostObject = setup->host,
               .configImageSize = setup->configuration.size, .pConfigImage = setup->configuration.bytes);
    return code ?: cupti.cuptiProfilerHostGetConfigImage(&image);
}

bool profiler_setup_make(struct profiler_setup *setup) {
    static struct chip chips[MOST_CHIPS];
    struct chip *chip = &chips[setup->device % MOST_CHIPS];
    if (setup->is_made)
        return !*setup->failure.text;
    CUptiResult code = !chip->was_tried && load_cupti(&chip->failure) ? read_chip(chip, setup->device) : CUPTI_SUCCESS;
    chip->was_tried = setup->is_made = true;
    if (code)
        chip->failure = profiler_explain(code);
    code = *chip->failure.text ? CUPTI_SUCCESS : create_host(setup, chip) ?: configure(setup);
    setup->failure = code ? profiler_explain(code) : chip->failure;
    return !*setup->failure.text;
}

struct profiler_setup *profiler_setup_of(const struct metric_set *set, bool *is_new) {
    static struct profiler_setup *setups;
    struct profiler_setup *setup = setups;
    CUdevice device = 0;
    (void)driver.cuCtxGetDevice(&device);
    while (setup && (setup->device != device || memcmp(&setup->set, set, sizeof *set) != 0))
        setup = setup->next;
    *is_new = !setup && (setup = malloc(sizeof *setup));
    if (*is_new) {
        *setup = (struct profiler_setup){.set = *set, .device = device, .next = setups};
        setups = setup;
    }
    return setup;
}

static CUptiResult turn_on(struct profiler *profiler) {
    PARAMETERS(RangeProfiler_Enable, enabling);
    (void)driver.cuCtxGetCurrent(&enabling.ctx);
    CUptiResult code = cupti.cuptiRangeProfilerEnable(&enabling);
    profiler->object = code ? NULL : enabling.pRangeProfilerObject;
    return code;
}

static CUptiResult prepare_data(struct profiler *profiler) {
    struct profiler_setup *setup = profiler->setup;
    struct image *data = &profiler->data;
    unsigned ranges = profiler->ignored_ranges + 1;
    PARAMETERS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = profiler->object,
               .pMetricNames = setup->names, .numMetrics = setup->name_count, .maxNumOfRanges = ranges,
               .maxNumRangeTreeNodes = ranges);
    CUptiResult code = cupti.cuptiRangeProfilerGetCounterDataSize(&size);
    code = code ?: allocate(data, size.counterDataSize);
    PARAMETERS(RangeProfiler_CounterDataImage_Initialize, clear, .pRangeProfilerObject = profiler->object,
               .counterDataSize = data->size, .pCounterData = data->bytes);
    PARAMETERS(RangeProfiler_SetConfig, set, .pRangeProfilerObject = profiler->object,
               .configSize = setup->configuration.size, .pConfig = setup->configuration.bytes,
               .counterDataImageSize = data->size, .pCounterDataImage = data->bytes, .range = profiler->range,
               .replayMode = CUPTI_UserReplay, .maxRangesPerPass = ranges, .numNestingLevels = 1, .minNestingLevel = 1,
               .targetNestingLevel = 1);
    code = code ?: cupti.cuptiRangeProfilerCounterDataImageInitialize(&clear);
    return code ?: cupti.cuptiRangeProfilerSetConfig(&set);
}

CUptiResult profiler_begin(struct profiler *profiler, struct profiler_setup *setup, CUpti_ProfilerRange range,
                           unsigned ignored_ranges) {
    /* A profiler that has read hardware counters gives no values for instrumented ones. */
    if (profiler->setup != setup)
        profiler_turn_off(profiler);
    else
        free(profiler->data.bytes);
    *profiler =
        (struct profiler){.object = profiler->object, .setup = setup, .range = range, .ignored_ranges = ignored_ranges};
    return (profiler->object ? CUPTI_SUCCESS : turn_on(profiler)) ?: prepare_data(profiler);
}

CUptiResult profiler_start_pass(struct profiler *profiler) {
    PARAMETERS(RangeProfiler_Start, start, .pRangeProfilerObject = profiler->object);
    PARAMETERS(RangeProfiler_PushRange, push, .pRangeProfilerObject = profiler->object, .pRangeName = "gputune");
    CUptiResult code = cupti.cuptiRangeProfilerStart(&start);
    return code || profiler->range == CUPTI_AutoRange ? code : cupti.cuptiRangeProfilerPushRange(&push);
}

CUptiResult profiler_stop_pass(struct profiler *profiler, bool *was_last) {
    PARAMETERS(RangeProfiler_PopRange, pop, .pRangeProfilerObject = profiler->object);
    PARAMETERS(RangeProfiler_Stop, stop, .pRangeProfilerObject = profiler->object);
    CUptiResult code = profiler->range == CUPTI_AutoRange ? CUPTI_SUCCESS : cupti.cuptiRangeProfilerPopRange(&pop);
    code = code ?: cupti.cuptiRangeProfilerStop(&stop);
    *was_last = stop.isAllPassSubmitted;
    return code;
}

CUptiResult profiler_evaluate(struct profiler *profiler, double values[METRIC_COUNT]) {
    struct profiler_setup *setup = profiler->setup;
    double found[METRIC_COUNT] = {0};
    PARAMETERS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = profiler->object);
    PARAMETERS(Profiler_Host_EvaluateToGpuValues, evaluation, .pHostObject = setup->host,
               .pCounterDataImage = profiler->data.bytes, .counterDataImageSize = profiler->data.size,
               .rangeIndex = profiler->ignored_ranges, .ppMetricNames = setup->names, .numMetrics = setup->name_count,
               .pMetricValues = found);
    CUptiResult code = cupti.cuptiRangeProfilerDecodeData(&decode);
    code = code ?: cupti.cuptiProfilerHostEvaluateToGpuValues(&evaluation);
    for (size_t metric = 0, next = 0; metric < METRIC_COUNT; metric++)
        values[metric] = setup->names[next] == setup->set.names[metric] ? found[next++] : NAN;
    return code;
}

void profiler_turn_off(struct profiler *profiler) {
    PARAMETERS(RangeProfiler_Disable, disable, .pRangeProfilerObject = profiler->object);
    if (profiler->object)
        (void)cupti.cuptiRangeProfilerDisable(&disable);
    free(profiler->data.bytes);
    *profiler = (struct profiler){0};
}

bool profiler_was_denied(void) {
    return was_denied;
}
