#include "bench/gpu.h"

__asm__(".pushsection .rodata\n.balign 16\nbench_kernels: .incbin \"" BUILD_FOLDER
        "/runtime/bench/kernels.fatbin\"\n.popsection");
extern const unsigned char bench_kernels[] __attribute__((visibility("hidden")));

enum { BLOCK_THREADS = 256, ITEMS_PER_THREAD = 16, BLOCKS_PER_MULTIPROCESSOR = 4 };

static CUresult load_kernels(struct gpu *gpu) {
    CUresult code = driver.cuModuleLoadData(&gpu->module, bench_kernels);
    code = code ?: driver.cuModuleGetFunction(&gpu->summarize, gpu->module, "summarize");
    code = code ?: driver.cuModuleGetFunction(&gpu->spoil, gpu->module, "spoil");
    code = code ?: driver.cuModuleGetFunction(&gpu->halve, gpu->module, "halve");
    code = code ?: driver.cuModuleGetFunction(&gpu->keep_overwritten, gpu->module, "keep_overwritten");
    return code ?: driver.cuModuleGetFunction(&gpu->gate, gpu->module, "gate");
}

static CUresult read_attribute(const struct gpu *gpu, CUdevice_attribute attribute, int *value) {
    return driver.cuDeviceGetAttribute(value, attribute, gpu->device);
}

CUresult gpu_open(struct gpu *gpu) {
    CUresult code = driver.cuCtxGetDevice(&gpu->device);
    code = code ?: read_attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors);
    code = code ?: read_attribute(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &gpu->cache_bytes);
    gpu->flush_bytes = 2ULL * gpu->cache_bytes;
    code = code ?: driver.cuStreamCreate(&gpu->stream, CU_STREAM_NON_BLOCKING);
    code = code ?: driver.cuEventCreate(&gpu->began, CU_EVENT_DEFAULT);
    code = code ?: driver.cuEventCreate(&gpu->ended, CU_EVENT_DEFAULT);
    return code ?: load_kernels(gpu);
}

void gpu_close(struct gpu *gpu) {
    if (gpu->module)
        (void)driver.cuModuleUnload(gpu->module);
    if (gpu->began)
        (void)driver.cuEventDestroy(gpu->began);
    if (gpu->ended)
        (void)driver.cuEventDestroy(gpu->ended);
    if (gpu->stream)
        (void)driver.cuStreamDestroy(gpu->stream);
    *gpu = (struct gpu){0};
}

CUresult gpu_launch(const struct gpu *gpu, CUfunction kernel, uint64_t items, void **arguments) {
    uint64_t wanted = items / BLOCK_THREADS / ITEMS_PER_THREAD + 1,
             most = (uint64_t)gpu->multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    return driver.cuLaunchKernel(kernel, wanted < most ? wanted : most, 1, 1, BLOCK_THREADS, 1, 1, 0, gpu->stream,
                                 arguments, NULL);
}
