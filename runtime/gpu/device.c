#include "gpu/device.h"

#include "core/list.h"

CUresult device_read(CUdevice handle, struct device *device) {
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->capacity.multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &device->capacity.threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &device->capacity.blocks},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &device->capacity.registers},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &device->capacity.shared_bytes},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &device->major_version},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &device->minor_version},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, &device->compute_mode},
        {CU_DEVICE_ATTRIBUTE_MPS_ENABLED, &device->uses_mps},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &device->most_threads},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->most_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &device->largest_block[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &device->largest_block[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &device->largest_block[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &device->largest_grid[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &device->largest_grid[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &device->largest_grid[2]},
    };
    CUresult code = driver.cuDeviceGetName(device->name, sizeof device->name, handle);
    code = code ?: driver.cuDeviceGetUuid(&device->uuid, handle);
    code = code ?: driver.cuDriverGetVersion(&device->driver_version);
    for (size_t index = 0; index < COUNT_OF(wanted); index++)
        code = code ?: driver.cuDeviceGetAttribute(wanted[index].value, wanted[index].attribute, handle);
    device->handle = handle;
    device->is_known = !code;
    return code;
}

struct digest device_kind(const struct device *device) {
    struct digest kind = {0};
    digest_add_text(&kind, device->name);
    digest_add_number(&kind, device->capacity.multiprocessors);
    digest_add_number(&kind, device->driver_version);
    return kind;
}

static int device_attribute(const struct device *device, CUdevice_attribute attribute) {
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, device->handle) == CUDA_SUCCESS ? value : 0;
}

/* Apart from device_read, since the driver is slow to tell the clocks, and a stored decision does not need them. */
struct hardware device_hardware(const struct device *device) {
    double transfers_per_s = 2e3 * device_attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    struct hardware hardware = {
        .capacity = device->capacity,
        .architecture = 10 * device->major_version + device->minor_version,
        .double_cost = device_attribute(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
        .clock_hz = 1e3 * device_attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
        .bytes_per_s = transfers_per_s * device_attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8,
        .cache_bytes = device_attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)};
    snprintf(hardware.name, sizeof hardware.name, "%s", device->name);
    return hardware;
}

static struct phrase geometry_refusal(const struct device *device, const struct gputune_launch *launch) {
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!launch->grid[axis] || !launch->block[axis])
            return phrase_format("its %s is empty", launch->grid[axis] ? "block" : "grid");
        if (launch->block[axis] > (unsigned)device->largest_block[axis])
            return phrase_format("block.%c is %u, and the device allows %d", (char)('x' + axis), launch->block[axis],
                                 device->largest_block[axis]);
        if (launch->grid[axis] > (unsigned)device->largest_grid[axis])
            return phrase_format("grid.%c is %u, and the device allows %d", (char)('x' + axis), launch->grid[axis],
                                 device->largest_grid[axis]);
    }
    return (struct phrase){""};
}

int function_attribute(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    return function && driver.cuFuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? value : 0;
}

CUresult function_module(CUfunction function, CUmodule *module) {
    return function ? driver.cuFuncGetModule(module, function) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult module_load_marked(CUmodule *module, const void *image, const char *marker) {
    CUfunction function;
    CUresult code = driver.cuModuleLoadData(module, image);
    if (!code && (code = driver.cuModuleGetFunction(&function, *module, marker)))
        (void)driver.cuModuleUnload(*module);
    if (code)
        *module = NULL;
    return code;
}

struct resources function_resources(CUfunction function) {
    return (struct resources){function_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                              function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                              function_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                              function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
}

struct phrase device_refusal(const struct device *device, struct resources resources,
                             const struct gputune_launch *launch) {
    struct phrase refusal = geometry_refusal(device, launch);
    unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
    int most_threads = resources.most_threads ?: device->most_threads, static_bytes = resources.shared_bytes;
    if (*refusal.text)
        return refusal;
    if (threads > (unsigned)device->most_threads)
        return phrase_format("%u threads in a block, and the device allows %d", threads, device->most_threads);
    if (threads > (unsigned)most_threads)
        return phrase_format("%u threads in a block, and its registers or launch bounds allow %d", threads,
                             most_threads);
    if (launch->shared_bytes > (size_t)(device->most_shared_bytes - static_bytes))
        return phrase_format("%zu bytes of shared memory, and the device allows %d",
                             launch->shared_bytes + static_bytes, device->most_shared_bytes);
    return refusal;
}
