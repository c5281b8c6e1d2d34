/* The fake's streams, captures and events. All work is done by the time its call returns. */
#include "fake.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

struct CUstream_st {
    int unused;
};

struct CUevent_st {
    double time_us;
};

static struct CUstream_st blocking, non_blocking, drivers_own;
static _Atomic(CUstream) captured;
static _Atomic int is_ruined;
static __thread CUstreamCaptureMode thread_mode;

unsigned fake_disturb_capture(int is_allowed_if_relaxed) {
    if (!captured || (is_allowed_if_relaxed && thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED))
        return CUDA_SUCCESS;
    is_ruined = 1;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUstreamCaptureMode earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = &drivers_own;
    return CUDA_SUCCESS;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    *stream = flags ? &non_blocking : &blocking;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

CUresult cuStreamDestroy(CUstream stream) {
    return CUDA_SUCCESS;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    is_ruined = 0;
    captured = stream;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    captured = NULL;
    return is_ruined ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = stream && stream == captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return (!stream || stream == CU_STREAM_LEGACY) && captured == &blocking ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                                                                            : CUDA_SUCCESS;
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
    return cuStreamQuery(NULL);
}

CUresult cuStreamQuery(CUstream stream) {
    return fake_setting("CUDA_FAKE_STUCK_STREAM", 0) ? CUDA_ERROR_NOT_READY : fake_disturb_capture(1);
}

CUresult cuEventElapsedTime(float *elapsed_ms, CUevent began, CUevent ended) {
    *elapsed_ms = (float)((ended->time_us - began->time_us) / 1e3);
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
    return fake_disturb_capture(0) ?: cuEventRecord(event, NULL);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return (cudaError_t)cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return (cudaError_t)cuEventCreate(event, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return (cudaError_t)cuEventDestroy(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return (cudaError_t)cuEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return cudaStreamSynchronize(NULL);
}

cudaError_t cudaEventElapsedTime(float *elapsed_ms, cudaEvent_t began, cudaEvent_t ended) {
    return (cudaError_t)cuEventElapsedTime(elapsed_ms, began, ended);
}

/* A graph's work was done when it was captured. */
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags) {
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return cudaSuccess;
}
