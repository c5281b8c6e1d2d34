/* The worker's one context, on the GPU that its first capture came from. */
#pragma once
#include "bench/gpu.h"

struct context {
    CUcontext handle;
    unsigned char device_uuid[16];
    struct gpu gpu;
    volatile int *gate_is_open;
};

/* CUDA_ERROR_ALREADY_MAPPED if it is open on another GPU, which like a clash of addresses calls for a new worker. */
CUresult context_open(struct context *context, const unsigned char uuid[16]);
