#include "worker/context.h"

#include <string.h>

static CUresult find_device(CUdevice *device, const unsigned char uuid[16]) {
    int count = 0;
    CUresult code = driver.cuDeviceGetCount(&count);
    for (int ordinal = 0; !code && ordinal < count; ordinal++) {
        CUuuid found;
        code = driver.cuDeviceGet(device, ordinal) ?: driver.cuDeviceGetUuid(&found, *device);
        if (!code && memcmp(found.bytes, uuid, sizeof found.bytes) == 0)
            return CUDA_SUCCESS;
    }
    return code ?: CUDA_ERROR_NO_DEVICE;
}

CUresult context_open(struct context *context, const unsigned char uuid[16]) {
    if (context->handle)
        return memcmp(context->device_uuid, uuid, sizeof context->device_uuid) ? CUDA_ERROR_ALREADY_MAPPED
                                                                               : CUDA_SUCCESS;
    CUdevice device = 0;
    CUresult code = find_device(&device, uuid);
    memcpy(context->device_uuid, uuid, sizeof context->device_uuid);
    code = code ?: driver.cuDevicePrimaryCtxRetain(&context->handle, device);
    code = code ?: driver.cuCtxSetCurrent(context->handle);
    code = code ?: driver.cuMemHostAlloc((void **)&context->gate_is_open, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP);
    return code ?: gpu_open(&context->gpu);
}
