/* What trials need in a context on the GPU: one stream, two events, and the kernels of kernels.cu. */
#pragma once
#include "gpu/driver.h"

struct gpu {
    CUdevice device;
    CUmodule module;
    CUstream stream;
    CUevent began, ended;
    CUfunction summarize, spoil, halve, keep_overwritten, gate;
    int multiprocessors, cache_bytes;
    uint64_t flush_bytes; /* reading this much leaves nothing else in the cache */
};

/* In the calling thread's context. Close it even after a failure. */
CUresult gpu_open(struct gpu *gpu);
void gpu_close(struct gpu *gpu);
/* Starts one of its kernels, with threads enough for `items`. */
CUresult gpu_launch(const struct gpu *gpu, CUfunction kernel, uint64_t items, void **arguments);
