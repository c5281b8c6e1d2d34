#include "gpu/storage.cuh"

#include <cstdint>

namespace sparse {

pool::pool() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    size_t free_bytes = 0;
    uint64_t kept_bytes = UINT64_MAX;
    check(cudaGetDevice(&properties.location.id));
    check(cudaMemGetInfo(&free_bytes, &capacity));
    check(cudaMemPoolCreate(&handle, &properties));
    check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
}

pool::~pool() {
    cudaMemPoolDestroy(handle);
}

// What can never fit leaves no CUDA error, so gputune does not try that plan again in every run.
void *pool::take(size_t bytes) {
    void *array = nullptr;
    double needed_gb = 1e-9 * (double(used) + double(bytes));
    if (bytes > capacity - used)
        throw failure(sparse_fail(SPARSE_NO_MEMORY, "the product needs at least %.3g GB, and the GPU has %.3g",
                                  needed_gb, 1e-9 * double(capacity)));
    cudaError_t error = cudaMallocFromPoolAsync(&array, bytes, handle, nullptr);
    if (error == cudaErrorMemoryAllocation)
        throw failure(sparse_fail(
            SPARSE_NO_MEMORY, "the product needs at least %.3g GB, and less of the GPU's memory is free", needed_gb));
    check(error);
    used += bytes;
    most_used = std::max(most_used, used);
    return array;
}

void pool::give_back(void *array, size_t bytes) {
    cudaFreeAsync(array, nullptr);
    used -= bytes;
}

size_t pool::room() const {
    size_t free_bytes = 0, all_bytes = 0;
    uint64_t held = 0;
    check(cudaMemGetInfo(&free_bytes, &all_bytes));
    check(cudaMemPoolGetAttribute(handle, cudaMemPoolAttrReservedMemCurrent, &held));
    return free_bytes + (std::max<size_t>(held, used) - used);
}

void pool::trim() {
    cudaStreamSynchronize(nullptr);
    cudaMemPoolTrimTo(handle, 0);
}

} // namespace sparse
