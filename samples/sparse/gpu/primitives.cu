#include "gpu/primitives.cuh"

#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

namespace sparse {

void sort(long long *keys, int count) {
    thrust::sort(thrust::device, keys, keys + count);
}

void sort_by_key(long long *keys, int *values, int count) {
    thrust::stable_sort_by_key(thrust::device, keys, keys + count, values);
}

int keep_distinct(long long *keys, int count) {
    return int(thrust::unique(thrust::device, keys, keys + count) - keys);
}

void scan(long long *numbers, int count) {
    thrust::exclusive_scan(thrust::device, numbers, numbers + count, numbers);
}

} // namespace sparse
