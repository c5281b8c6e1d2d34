/* The fake's memory. As on a GPU, small allocations lie side by side, and what is not mapped faults. */
#include "fake.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ALLOCATIONS = 1024, ALIGNMENT = 512, HEAP_BYTES = 1 << 30 };
static const uintptr_t heap_address = 0x200000000000;

static struct allocation { uintptr_t begin, size; } allocations[MOST_ALLOCATIONS];
static size_t allocation_count, heap_used;

static void *map(uintptr_t address, size_t size, int protection, int flags) {
    void *memory = mmap((void *)address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

cudaError_t cudaMalloc(void **address, size_t size) {
    if (allocation_count == MOST_ALLOCATIONS || size > HEAP_BYTES - heap_used ||
        (!allocation_count && !map(heap_address, HEAP_BYTES, PROT_READ | PROT_WRITE, MAP_FIXED_NOREPLACE)))
        return cudaErrorMemoryAllocation;
    *address = (void *)(heap_address + heap_used);
    allocations[allocation_count++] = (struct allocation){heap_address + heap_used, size};
    heap_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return cudaSuccess;
}

cudaError_t cudaFree(void *address) {
    for (struct allocation *each = allocations; each < allocations + allocation_count; each++)
        if (each->begin == (uintptr_t)address)
            each->size = 0;
    return cudaSuccess;
}

CUresult cuMemGetAddressRange(CUdeviceptr *begin, size_t *size, CUdeviceptr address) {
    for (const struct allocation *each = allocations; each < allocations + allocation_count; each++) {
        if (address - each->begin < each->size) {
            *begin = each->begin;
            *size = each->size;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers, CUdeviceptr address) {
    CUdeviceptr begin;
    size_t size;
    *(unsigned *)answers[0] = cuMemGetAddressRange(&begin, &size, address) ? 0 : CU_MEMORYTYPE_DEVICE;
    return count == 1 && *attributes == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *address) {
    attributes->type =
        (uintptr_t)address - heap_address < heap_used ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    return cudaSuccess;
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    *free_bytes = fake_setting("CUDA_FAKE_FREE_BYTES", HEAP_BYTES);
    *all_bytes = HEAP_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    *address = (uintptr_t)aligned_alloc(ALIGNMENT, (size / ALIGNMENT + 1) * ALIGNMENT);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr address) {
    free((void *)(uintptr_t)address);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    *address = malloc(size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* The address is taken once for each time that the file CUDA_FAKE_CLASH names is found, which uses it up. */
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wish,
                             unsigned long long flags) {
    const char *clash = getenv("CUDA_FAKE_CLASH");
    *address = (uintptr_t)map(clash && unlink(clash) == 0 ? 0 : wish, size, PROT_NONE, 0);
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
