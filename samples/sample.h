// What every sample needs around its kernel: test data, copies, and a check of the result. Nothing here is gputune's.
#pragma once
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

// From 0 up to `limit`.
template <class T> std::vector<T> random_values(size_t count, double limit, unsigned seed) {
    std::vector<T> values(count);
    for (T &value : values) {
        seed = seed * 1664525U + 1013904223U;
        value = T(limit * (seed >> 8) / (1 << 24));
    }
    return values;
}

template <class T> T *to_device(const std::vector<T> &values) {
    T *copy = nullptr;
    check(cudaMalloc(&copy, values.size() * sizeof(T)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

// Prints PASS or the first difference, and returns the exit status.
template <class T> int report(const T *result_on_device, const std::vector<T> &expected, double tolerance) {
    std::vector<T> result(expected.size());
    check(cudaGetLastError());
    check(cudaMemcpy(result.data(), result_on_device, result.size() * sizeof(T), cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < result.size(); i++) {
        if (!(std::fabs(double(result[i]) - double(expected[i])) <= tolerance * std::fabs(double(expected[i])))) {
            printf("FAIL: element %zu is %g, not %g\n", i, double(result[i]), double(expected[i]));
            return 1;
        }
    }
    puts("PASS");
    return 0;
}
