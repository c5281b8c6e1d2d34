// What the test programs share. They compile for a real GPU and for the fake one.
#pragma once
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Lets a test say which variant is the fastest. Call it from one thread.
inline __device__ void spend_us(int microseconds) {
#ifdef FAKE_GPU
    fake_clock_us += microseconds;
#else
    for (long long began = clock64(); clock64() - began < 1500LL * microseconds;)
        continue;
#endif
}

// Differs from launch to launch.
inline __device__ unsigned noise() {
#ifdef FAKE_GPU
    return unsigned(fake_clock_us);
#else
    return unsigned(clock64());
#endif
}

inline __device__ int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

inline void require_success(cudaError_t error) {
    if (error) {
        printf("CUDA error %d\n", error);
        exit(1);
    }
}

template <class T> T *to_device(const std::vector<T> &values) {
    T *copy = nullptr;
    require_success(cudaMalloc(&copy, values.size() * sizeof(T)));
    if (!values.empty())
        require_success(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

template <class T> std::vector<T> to_host(const T *data, size_t count) {
    std::vector<T> values(count);
    require_success(cudaDeviceSynchronize());
    require_success(cudaGetLastError());
    require_success(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

// first, first + 1, ...
template <class T> std::vector<T> counting(size_t count, int first = 1) {
    std::vector<T> values(count);
    for (size_t index = 0; index < count; index++)
        values[index] = T(first + int(index));
    return values;
}

inline int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? int(strtol(value, nullptr, 10)) : otherwise;
}
