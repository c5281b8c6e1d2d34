/* The fake's devices and contexts. */
#include "fake.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUctx_st {
    unsigned long long resets;
};

double fake_clock_us;
__thread int fake_device;
static struct CUctx_st contexts[2];
static size_t limits[CU_LIMIT_MAX];
static atomic_flag is_locked;

void fake_lock(void) {
    while (atomic_flag_test_and_set(&is_locked))
        sched_yield();
}

void fake_unlock(void) {
    atomic_flag_clear(&is_locked);
}

long long fake_setting(const char *name, long long otherwise) {
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 0) : otherwise;
}

CUresult cuInit(unsigned flags) {
    return fake_setting("CUDA_FAKE_DEVICES", 1) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    *version = (int)fake_setting("CUDA_FAKE_DRIVER", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char **text) {
    *text = code == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
            : code == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
                                               : "a fake error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = (int)fake_setting("CUDA_FAKE_DEVICES", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, size, "Fake GPU %lld", fake_setting("CUDA_FAKE_MODEL", 1) + device);
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    return (cudaError_t)cuDeviceGetName(properties->name, sizeof properties->name, device);
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    long long parts[] = {fake_setting("CUDA_FAKE_SERIAL", 7), device};
    memcpy(uuid, parts, sizeof *uuid);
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
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
        return fake_setting("CUDA_FAKE_MEMORY_KHZ", 1 << 20);
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
        return fake_setting("CUDA_FAKE_BUS_BITS", 1 << 20);
    default:
        return 1 << 20;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = (int)attribute_value(attribute);
    return CUDA_SUCCESS;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return (cudaError_t)cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = &contexts[fake_device];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    fake_device = (int)(context - contexts);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return cuDeviceGet(device, fake_device);
}

cudaError_t cudaGetDeviceCount(int *count) {
    cuDeviceGetCount(count);
    return (cudaError_t)cuInit(0);
}

cudaError_t cudaGetDevice(int *device) {
    return (cudaError_t)cuCtxGetDevice(device);
}

cudaError_t cudaSetDevice(int device) {
    fake_device = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    contexts[fake_device].resets++;
    fake_forget_attributes();
    return cudaSuccess;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    context = context ?: &contexts[fake_device];
    *id = 2 * context->resets + (context - contexts);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    *value = limits[limit];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    limits[limit] = value;
    return CUDA_SUCCESS;
}

const char *cudaGetErrorString(cudaError_t code) {
    const char *text;
    cuGetErrorString((CUresult)code, &text);
    return text;
}
