#include "worker/gpu.h"

#include <string.h>

__asm__(".pushsection .rodata\n.balign 16\nworker_kernels: .incbin \"" BUILD_FOLDER
        "/runtime/worker/kernels.fatbin\"\n.popsection");
extern const unsigned char worker_kernels[] __attribute__((visibility("hidden")));

enum { BLOCK_THREADS = 256, ITEMS_PER_THREAD = 16, BLOCKS_PER_MULTIPROCESSOR = 4 };

static CUresult find_device(struct gpu *gpu, const unsigned char uuid[16]) {
    int count = 0;
    CUresult code = driver.cuDeviceGetCount(&count);
    for (int ordinal = 0; !code && ordinal < count; ordinal++) {
        CUuuid found;
        code = driver.cuDeviceGet(&gpu->device, ordinal) ?: driver.cuDeviceGetUuid(&found, gpu->device);
        if (!code && memcmp(found.bytes, uuid, sizeof found.bytes) == 0)
            return CUDA_SUCCESS;
    }
    return code ?: CUDA_ERROR_NO_DEVICE;
}

static CUresult load_kernels(struct gpu *gpu) {
    CUmodule module;
    CUresult code = driver.cuModuleLoadData(&module, worker_kernels);
    code = code ?: driver.cuModuleGetFunction(&gpu->summarize, module, "summarize");
    code = code ?: driver.cuModuleGetFunction(&gpu->spoil, module, "spoil");
    code = code ?: driver.cuModuleGetFunction(&gpu->keep_overwritten, module, "keep_overwritten");
    return code ?: driver.cuModuleGetFunction(&gpu->gate, module, "gate");
}

CUresult gpu_open(struct gpu *gpu, const unsigned char uuid[16]) {
    if (gpu->context)
        return CUDA_SUCCESS;
    CUresult code = find_device(gpu, uuid);
    code = code ?: driver.cuDevicePrimaryCtxRetain(&gpu->context, gpu->device);
    code = code ?: driver.cuCtxSetCurrent(gpu->context);
    code = code
               ?: driver.cuDeviceGetAttribute(&gpu->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                              gpu->device);
    code = code ?: driver.cuDeviceGetAttribute(&gpu->cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, gpu->device);
    gpu->flush_bytes = 2ULL * gpu->cache_bytes;
    code = code ?: driver.cuStreamCreate(&gpu->stream, CU_STREAM_NON_BLOCKING);
    code = code ?: driver.cuEventCreate(&gpu->began, CU_EVENT_DEFAULT);
    code = code ?: driver.cuEventCreate(&gpu->ended, CU_EVENT_DEFAULT);
    code = code ?: driver.cuMemHostAlloc((void **)&gpu->gate_is_open, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP);
    return code ?: load_kernels(gpu);
}

CUresult gpu_launch(const struct gpu *gpu, CUfunction kernel, uint64_t items, void **arguments) {
    uint64_t wanted = items / BLOCK_THREADS / ITEMS_PER_THREAD + 1,
             most = (uint64_t)gpu->multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    return driver.cuLaunchKernel(kernel, wanted < most ? wanted : most, 1, 1, BLOCK_THREADS, 1, 1, 0, gpu->stream,
                                 arguments, NULL);
}
