// Thrust's algorithms on device arrays, in one file because they are slow to compile.
#pragma once
#include "gpu/device.cuh"

namespace sparse {

void sort(long long *keys, int count);
// Keeps the order of equal keys.
void sort_by_key(long long *keys, int *values, int count);
// Moves the distinct ones of sorted keys to the front, and counts them.
int keep_distinct(long long *keys, int count);
// Replaces each number by the sum of those before it.
void scan(long long *numbers, int count);

// Ranges that lie end to end. The offsets are of no use if the total exceeds an int.
struct ranges {
    const int *offsets; // one more than the ranges
    long long total;
};

template <class Length> ranges lay_out(storage &owner, int count, Length length_of) {
    storage temporary;
    long long *sums = temporary.allocate<long long>(count + 1);
    int *offsets = owner.allocate<int>(count + 1);
    each_index(count + 1, [=] __device__(int index) { sums[index] = index < count ? length_of(index) : 0; });
    scan(sums, count + 1);
    each_index(count + 1, [=] __device__(int index) { offsets[index] = int(sums[index]); });
    return {offsets, to_host(sums + count)};
}

} // namespace sparse
