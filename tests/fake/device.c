/* The fake's device, context, streams and events. All work is done by the time its call returns. */
#include "fake.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUevent_st {
    double time_us;
};

double fake_clock_us;
static int is_capturing;

long long fake_setting(const char *name, long long otherwise) {
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 0) : otherwise;
}

CUresult cuInit(unsigned flags) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = (int)fake_setting("CUDA_FAKE_DRIVER", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char **text) {
    *text = code == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered" : "a fake error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, size, "Fake GPU %lld", fake_setting("CUDA_FAKE_MODEL", 1));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    memset(uuid, 7, sizeof *uuid);
    return CUDA_SUCCESS;
}

static long long attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
        return fake_setting("CUDA_FAKE_COMPUTE_MODE", CU_COMPUTEMODE_DEFAULT);
    case CU_DEVICE_ATTRIBUTE_MPS_ENABLED:
        return fake_setting("CUDA_FAKE_MPS", 0);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
        return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
        return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
        return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
        return 65535;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return 100 << 10;
    default:
        return 1 << 20;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = (int)attribute_value(attribute);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = (CUcontext)&fake_clock_us;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return cuCtxGetCurrent(context);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return cuDeviceGet(device, 0);
}

cudaError_t cudaGetDevice(int *device) {
    return (cudaError_t)cuCtxGetDevice(device);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = (CUstream)&is_capturing;
    return CUDA_SUCCESS;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return (cudaError_t)cuStreamCreate(stream, 0);
}

CUresult cuStreamDestroy(CUstream stream) {
    return CUDA_SUCCESS;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    is_capturing = 1;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    is_capturing = 0;
    return cudaSuccess;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    *event = calloc(1, sizeof **event);
    return *event ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuEventDestroy(CUevent event) {
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    event->time_us = fake_clock_us;
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    return fake_setting("CUDA_FAKE_STUCK_STREAM", 0) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *elapsed_ms, CUevent began, CUevent ended) {
    *elapsed_ms = (float)((ended->time_us - began->time_us) / 1e3);
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
    return is_capturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : cuEventRecord(event, NULL);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return (cudaError_t)cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status);
}

const char *cudaGetErrorString(cudaError_t code) {
    const char *text;
    cuGetErrorString((CUresult)code, &text);
    return text;
}
