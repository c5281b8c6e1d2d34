// What all GPU code here stands on: failures, memory and launches.
#pragma once
#include "host/error.h"
#include <cuda_runtime.h>
#include <new>
#include <stdexcept>
#include <vector>

namespace sparse {

constexpr int warp_size = 32, block_size = 256, warps_per_block = block_size / warp_size;
constexpr unsigned whole_warp = ~0U;

struct failure : std::runtime_error {
    sparse_status status;
    // Takes its text from sparse_error(): throw failure(sparse_fail(...)).
    explicit failure(sparse_status cause) : std::runtime_error(sparse_error()), status(cause) {}
};

inline void check(sparse_status status) {
    if (status)
        throw failure(status);
}

inline void check(cudaError_t error) {
    if (error)
        throw failure(sparse_fail(error == cudaErrorMemoryAllocation ? SPARSE_NO_MEMORY : SPARSE_SYSTEM_FAILED,
                                  "CUDA failed: %s", cudaGetErrorString(error)));
}

// Where exceptions end and the C interface begins. A failure is reported here, and not again by cudaGetLastError.
template <class Work> sparse_status report(Work work) {
    sparse_status status = SPARSE_OK;
    try {
        work();
    } catch (const failure &cause) {
        status = sparse_fail(cause.status, "%s", cause.what());
    } catch (const std::bad_alloc &) {
        status = sparse_fail(SPARSE_NO_MEMORY, "the host or the GPU is out of memory");
    } catch (const std::exception &cause) {
        status = sparse_fail(SPARSE_SYSTEM_FAILED, "%s", cause.what());
    }
    if (status == SPARSE_NO_MEMORY)
        (void)cudaGetLastError();
    return status;
}

// GPU arrays that are freed together.
class storage {
  public:
    storage() = default;
    storage(const storage &) = delete;
    storage &operator=(const storage &) = delete;
    ~storage() {
        for (void *array : arrays)
            cudaFree(array);
    }

    // Never null, which cuSPARSE refuses even for an empty array.
    template <class T> T *allocate(size_t count) {
        size_t size = (count ? count : 1) * sizeof(T);
        void *array = nullptr;
        arrays.reserve(arrays.size() + 1);
        check(cudaMalloc(&array, size));
        arrays.push_back(array);
        total_bytes += size;
        return static_cast<T *>(array);
    }

    template <class T> T *copy(const T *from, size_t count) {
        T *array = allocate<T>(count);
        if (count)
            check(cudaMemcpy(array, from, count * sizeof(T), cudaMemcpyDefault));
        return array;
    }

    size_t bytes() const {
        return total_bytes;
    }

  private:
    std::vector<void *> arrays;
    size_t total_bytes = 0;
};

template <class T> T to_host(const T *element) {
    T copy;
    check(cudaMemcpy(&copy, element, sizeof copy, cudaMemcpyDeviceToHost));
    return copy;
}

__host__ __device__ constexpr long long pieces(long long count, long long piece) {
    return (count + piece - 1) / piece;
}

__device__ inline long long thread_number() {
    return (long long)blockIdx.x * block_size + threadIdx.x;
}

__device__ inline int warp_number() {
    return blockIdx.x * warps_per_block + threadIdx.x / warp_size;
}

// By the call that returns its own error, so that one which the program left pending is neither blamed nor cleared.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), long long threads, cudaStream_t stream, Arguments... arguments) {
    cudaLaunchConfig_t config = {dim3(unsigned(pieces(threads, block_size))), dim3(block_size), 0, stream, nullptr, 0};
    if (threads)
        check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class Work> __global__ void each_index_kernel(int count, Work work) {
    if (thread_number() < count)
        work(int(thread_number()));
}

template <class Work> void each_index(long long count, Work work, cudaStream_t stream = nullptr) {
    launch(each_index_kernel<Work>, count, stream, int(count), work);
}

template <class T> T *filled(storage &owner, long long count, T value) {
    T *array = owner.allocate<T>(count);
    each_index(count, [=] __device__(int index) { array[index] = value; });
    return array;
}

// The first index below `count` that passes a test which all later ones pass too; `count` if none does.
template <class Test> __device__ int first_index(int count, Test test) {
    int low = 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (test(middle))
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Which of `count` ranges holds the position.
__device__ inline int range_holding(const int *offsets, int count, int position) {
    return first_index(count, [=](int range) { return offsets[range + 1] > position; });
}

} // namespace sparse
