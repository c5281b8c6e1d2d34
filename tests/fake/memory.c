/* The fake's memory. As on a GPU, small allocations lie side by side, and what is not mapped faults. */
#include "fake.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ALLOCATIONS = 1 << 14, ALIGNMENT = 512, HEAP_BYTES = 1 << 30 };
static const size_t heap_span = 4UL * HEAP_BYTES;   /* no address is used twice */
static const uintptr_t heap_address = 0x4000000000; /* where ThreadSanitizer allows a program's memory */

/* A free one has no size. */
typedef struct {
    struct range {
        uintptr_t begin, size;
        int device;
    } all[MOST_ALLOCATIONS];
    _Atomic size_t count;
} range_list;

static range_list allocations, reservations;
static size_t heap_used;
static _Atomic size_t bytes_in_use;

static void add_range(range_list *list, uintptr_t begin, size_t size) {
    list->all[list->count] = (struct range){begin, size, fake_device};
    list->count++;
}

static struct range *find_range(range_list *list, uintptr_t address) {
    for (struct range *each = list->all; each < list->all + list->count; each++)
        if (address - each->begin < each->size)
            return each;
    return NULL;
}

static size_t drop_range(range_list *list, uintptr_t address) {
    struct range *range = find_range(list, address);
    size_t size = range ? range->size : 0;
    if (range)
        range->size = 0;
    return size;
}

static size_t free_bytes_left(void) {
    return fake_setting("CUDA_FAKE_CAPACITY", HEAP_BYTES) - bytes_in_use;
}

static void *map(uintptr_t address, size_t size, int protection, int flags) {
    void *memory = mmap((void *)address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

cudaError_t cudaMalloc(void **address, size_t size) {
    fake_lock();
    bool has_room = allocations.count < MOST_ALLOCATIONS && size <= heap_span - heap_used &&
                    size <= free_bytes_left() &&
                    (heap_used || !size || map(heap_address, heap_span, PROT_READ | PROT_WRITE, MAP_FIXED_NOREPLACE));
    if (has_room) {
        *address = (void *)(heap_address + heap_used);
        add_range(&allocations, heap_address + heap_used, size);
        heap_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        bytes_in_use += size;
    }
    fake_unlock();
    return has_room ? cudaSuccess : fake_note_error(cudaErrorMemoryAllocation);
}

cudaError_t cudaFree(void *address) {
    bytes_in_use -= drop_range(&allocations, (uintptr_t)address);
    return cudaSuccess;
}

CUresult cuMemGetAddressRange(CUdeviceptr *begin, size_t *size, CUdeviceptr address) {
    const struct range *allocation = find_range(&allocations, address);
    if (!allocation)
        return CUDA_ERROR_NOT_FOUND;
    *begin = allocation->begin;
    *size = allocation->size;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers, CUdeviceptr address) {
    const struct range *allocation = find_range(&allocations, address);
    const struct range *range = find_range(&reservations, address) ?: allocation ?: &(struct range){0};
    for (unsigned index = 0; index < count; index++) {
        if (attributes[index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)answers[index] = allocation ? CU_MEMORYTYPE_DEVICE : 0;
        else if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)answers[index] = range->begin;
        else if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)answers[index] = range->size;
        else if (attributes[index] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)answers[index] = range->device;
        else if (attributes[index] != CU_POINTER_ATTRIBUTE_IS_MANAGED)
            return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *address) {
    attributes->type =
        (uintptr_t)address - heap_address < heap_used ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    return cudaSuccess;
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    *free_bytes = fake_setting("CUDA_FAKE_FREE_BYTES", (long long)free_bytes_left());
    *all_bytes = HEAP_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    size_t *header = size <= free_bytes_left() ? aligned_alloc(ALIGNMENT, (size / ALIGNMENT + 2) * ALIGNMENT) : NULL;
    if (!header)
        return CUDA_ERROR_OUT_OF_MEMORY;
    bytes_in_use += *header = size;
    *address = (uintptr_t)header + ALIGNMENT;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    size_t *header = (size_t *)(uintptr_t)(address - ALIGNMENT);
    bytes_in_use -= *header;
    free(header);
    return CUDA_SUCCESS;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    *(uint64_t *)value = 0; /* it holds nothing back */
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return cudaSuccess;
}

/* A pool's memory is what earlier arrays left behind, and never zero. */
cudaError_t cudaMallocFromPoolAsync(void **address, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    CUdeviceptr memory = 0;
    if (cuMemAlloc(&memory, size))
        return fake_note_error(cudaErrorMemoryAllocation);
    *address = memset((void *)(uintptr_t)memory, 0x7f, size);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream) {
    memset(address, 0x7f, *(size_t *)((char *)address - ALIGNMENT));
    return (cudaError_t)cuMemFree((uintptr_t)address);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    return (cudaError_t)cuMemGetInfo(free_bytes, all_bytes);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    *address = malloc(size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* The address is taken once for each time that the file CUDA_FAKE_CLASH names is found, which uses it up. */
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wish,
                             unsigned long long flags) {
    const char *clash = getenv("CUDA_FAKE_CLASH");
    *address = (uintptr_t)map(clash && unlink(clash) == 0 ? 0 : wish ?: heap_address + heap_span, size, PROT_NONE, 0);
    if (!wish) /* it is the program's own, and not the worker's */
        add_range(&reservations, *address, size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    return munmap((void *)(uintptr_t)address, size) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *memory, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    *memory = size;
    return fake_setting("CUDA_FAKE_WORKER_HAS_NO_MEMORY", 0) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle memory) {
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory,
                  unsigned long long flags) {
    if (find_range(&reservations, address))
        add_range(&allocations, address, size);
    return size == memory && (address | size) % (2 << 20) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count) {
    return mprotect((void *)(uintptr_t)address, size, PROT_READ | PROT_WRITE) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    return map(address, size, PROT_NONE, MAP_FIXED) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    memcpy(to, from, size);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
    memset(to, value, size);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset(to, value, size);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    return cudaMemcpy((char *)symbol + offset, from, size, kind);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return (CUresult)cudaMemcpy((void *)(uintptr_t)to, (const void *)(uintptr_t)from, size, cudaMemcpyDefault);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return cuMemcpyAsync(to, (uintptr_t)from, size, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return cuMemcpyAsync((uintptr_t)to, from, size, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
    memset((void *)(uintptr_t)to, value, size);
    return CUDA_SUCCESS;
}
