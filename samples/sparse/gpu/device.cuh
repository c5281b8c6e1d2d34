// What all GPU code here stands on: launches, and the arithmetic of threads and ranges.
#pragma once
#include "gpu/storage.cuh"

namespace sparse {

constexpr int warp_size = 32, block_size = 256, warps_per_block = block_size / warp_size;
constexpr unsigned whole_warp = ~0U;

// To the host, from the device's memory or its own.
template <class T> void fetch(T *to, const void *from, size_t count) {
    if (count)
        check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
}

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

__device__ inline int lane_number() {
    return threadIdx.x % warp_size;
}

// By the call that returns its own error, so that one which the program left pending is neither blamed nor cleared.
template <class... Parameters, class... Arguments>
void launch_blocks(void (*kernel)(Parameters...), long long blocks, int threads, cudaStream_t stream,
                   Arguments... arguments) {
    cudaLaunchConfig_t config = {dim3(unsigned(blocks)), dim3(threads), 0, stream, nullptr, 0};
    if (blocks)
        check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), long long threads, cudaStream_t stream, Arguments... arguments) {
    launch_blocks(kernel, pieces(threads, block_size), block_size, stream, arguments...);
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
