/* A libcupti that needs three passes, lacks one metric, and counts 1, 2, 3 and so on. */
#include "fake.h"

#include "../faults/faults.h"
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdbool.h>
#include <string.h>

#define SUCCEEDS(call, parameters)                                                                                     \
    CUptiResult call(CUpti_##parameters##_Params *given) {                                                             \
        return !FAULT_OF_DRIVER() && given->structSize == CUpti_##parameters##_Params_STRUCT_SIZE                      \
                   ? CUPTI_SUCCESS                                                                                     \
                   : CUPTI_ERROR_INVALID_PARAMETER;                                                                    \
    }

static unsigned passes;

SUCCEEDS(cuptiProfilerInitialize, Profiler_Initialize)
SUCCEEDS(cuptiDeviceGetChipName, Device_GetChipName)
SUCCEEDS(cuptiProfilerHostInitialize, Profiler_Host_Initialize)
SUCCEEDS(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics)
SUCCEEDS(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize)
SUCCEEDS(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage)
SUCCEEDS(cuptiRangeProfilerDisable, RangeProfiler_Disable)
SUCCEEDS(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize)
SUCCEEDS(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize)
SUCCEEDS(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig)
SUCCEEDS(cuptiRangeProfilerPushRange, RangeProfiler_PushRange)
SUCCEEDS(cuptiRangeProfilerPopRange, RangeProfiler_PopRange)
SUCCEEDS(cuptiRangeProfilerStart, RangeProfiler_Start)

CUptiResult cuptiGetResultString(CUptiResult code, const char **text) {
    *text = "CUPTI_ERROR_FAKE";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *given) {
    return fake_setting("CUDA_FAKE_DENIES_COUNTERS", 0) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetMetricProperties(CUpti_Profiler_Host_GetMetricProperties_Params *given) {
    bool is_lacking = strstr(given->pMetricName, "fp64") && !strstr(given->pMetricName, "tensor");
    return is_lacking ? CUPTI_ERROR_INVALID_METRIC_NAME : CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *given) {
    passes = 0;
    given->pRangeProfilerObject = (CUpti_RangeProfiler_Object *)&passes;
    return FAULT_OF_DRIVER() ? CUPTI_ERROR_INVALID_PARAMETER : CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *given) {
    given->isAllPassSubmitted = ++passes % 3 == 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *given) {
    return passes % 3 ? CUPTI_ERROR_INVALID_OPERATION : CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *given) {
    for (size_t index = 0; index < given->numMetrics; index++)
        given->pMetricValues[index] = (double)index + 1;
    return CUPTI_SUCCESS;
}
