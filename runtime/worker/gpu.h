/* The worker's context on the GPU: one stream, and its own kernels. */
#pragma once
#include "gpu/driver.h"

struct gpu {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUevent began, ended;
    CUfunction summarize, spoil, keep_overwritten, gate;
    volatile int *gate_is_open;
    int multiprocessors, cache_bytes;
    uint64_t flush_bytes; /* reading this much leaves nothing else in the cache */
};

/* Does nothing if it is open already. */
CUresult gpu_open(struct gpu *gpu, const unsigned char uuid[16]);
/* Starts one of the worker's kernels, with threads enough for `items`. */
CUresult gpu_launch(const struct gpu *gpu, CUfunction kernel, uint64_t items, void **arguments);
