#include "gpu/device.h"

#include "core/list.h"
#include <sys/mman.h>
#include <unistd.h>

/* The driver maps nothing below 4 GiB. Stacks and most heaps lie far higher, where two ints seldom spell an address. */
static const uint64_t lowest_device_address = 1ULL << 32, lowest_host_address = 1ULL << 46, address_limit = 1ULL << 48;

CUresult device_read(CUdevice handle, struct device *device) {
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->multiprocessors},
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
    device->is_known = !code;
    return code;
}

struct digest device_kind(const struct device *device) {
    struct digest kind = {0};
    digest_add_text(&kind, device->name);
    digest_add_number(&kind, device->multiprocessors);
    digest_add_number(&kind, device->driver_version);
    return kind;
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

CUresult function_allow_shared(CUfunction function, size_t dynamic_bytes) {
    int allowed = 0;
    CUresult code = driver.cuFuncGetAttribute(&allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
    if (code || dynamic_bytes <= (size_t)allowed)
        return code;
    return driver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)dynamic_bytes);
}

/* This query, unlike its singular form, does not fail on an unknown address, which tools would report. */
static bool find_allocation(uint64_t address, struct extent *allocation) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned memory_type = 0;
    void *answer = &memory_type;
    CUdeviceptr begin = 0;
    size_t size = 0;
    if (driver.cuPointerGetAttributes(1, &attribute, &answer, address) || !memory_type ||
        driver.cuMemGetAddressRange(&begin, &size, address))
        return false;
    *allocation = (struct extent){begin, size};
    return true;
}

static bool is_mapped_on_host(uint64_t address) {
    uint64_t page_size = sysconf(_SC_PAGESIZE);
    unsigned char is_resident;
    return mincore((void *)(uintptr_t)(address / page_size * page_size), 1, &is_resident) == 0;
}

enum address_kind address_locate(uint64_t address, struct extent *allocation) {
    if (address < lowest_device_address || address >= address_limit)
        return ADDRESS_NONE;
    /* The second is for a pointer just past the end. */
    if (find_allocation(address, allocation) || find_allocation(address - 1, allocation))
        return ADDRESS_DEVICE;
    return address >= lowest_host_address && is_mapped_on_host(address) ? ADDRESS_HOST : ADDRESS_NONE;
}
