#include "gpu/primitives.cuh"

#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

namespace sparse {

// Thrust's own clears CUDA's error, which is how gputune tells a lack of memory from a plan that never works.
struct scratch_allocator {
    using value_type = char;

    char *allocate(std::ptrdiff_t bytes) {
        void *memory = nullptr;
        check(cudaMalloc(&memory, bytes));
        return static_cast<char *>(memory);
    }
    void deallocate(char *memory, size_t) {
        cudaFree(memory);
    }
};

static scratch_allocator scratch;

void sort(long long *keys, int count) {
    thrust::sort(thrust::device(scratch), keys, keys + count);
}

void sort_by_key(long long *keys, int *values, int count) {
    thrust::stable_sort_by_key(thrust::device(scratch), keys, keys + count, values);
}

int keep_distinct(long long *keys, int count) {
    return int(thrust::unique(thrust::device(scratch), keys, keys + count) - keys);
}

void scan(long long *numbers, int count) {
    thrust::exclusive_scan(thrust::device(scratch), numbers, numbers + count, numbers);
}

} // namespace sparse
