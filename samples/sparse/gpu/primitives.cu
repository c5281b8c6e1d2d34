#include "gpu/primitives.cuh"

#include <cub/cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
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

// CUB is called once for the size of its scratch memory, and once to work. Unlike Thrust, it does not wait for the GPU.
template <class Call> static void with_scratch(storage &temporary, Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    check(call(temporary.allocate<char>(bytes), bytes));
}

void scan(storage &temporary, long long *numbers, int count) {
    with_scratch(temporary, [&](void *memory, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(memory, bytes, numbers, numbers, count);
    });
}

static void sort_items(storage &temporary, cub::DoubleBuffer<uint64_t> &keys, cub::DoubleBuffer<uint64_t> &items,
                       int count, int key_bits) {
    with_scratch(temporary, [&](void *memory, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, items, count, 0, key_bits);
    });
}

groups group_by_key(storage &owner, storage &temporary, uint64_t *keys, uint64_t *items, int count, int key_bits) {
    if (!count)
        return {0, keys, filled(owner, 1, 0)};
    cub::DoubleBuffer<uint64_t> both_keys(keys, temporary.allocate<uint64_t>(count));
    cub::DoubleBuffer<uint64_t> both_items(items, temporary.allocate<uint64_t>(count));
    sort_items(temporary, both_keys, both_items, count, key_bits);
    if (both_items.Current() != items)
        check(cudaMemcpy(items, both_items.Current(), count * sizeof *items, cudaMemcpyDeviceToDevice));
    int *firsts = temporary.allocate<int>(count), *found = temporary.allocate<int>(1);
    with_scratch(temporary, [&](void *memory, size_t &bytes) {
        return cub::DeviceSelect::UniqueByKey(memory, bytes, both_keys.Current(), thrust::counting_iterator<int>(0),
                                              both_keys.Alternate(), firsts, found, count);
    });
    int group_count = to_host(found), *starts = owner.allocate<int>(group_count + 1);
    each_index(group_count + 1,
               [=] __device__(int group) { starts[group] = group < group_count ? firsts[group] : count; });
    return {group_count, both_keys.Alternate(), starts};
}

const int *row_offsets(storage &owner, int rows, place_code code, groups places) {
    int *offsets = owner.allocate<int>(rows + 1);
    each_index(rows + 1, [=] __device__(int row) {
        offsets[row] = first_index(places.count, [=](int place) { return places.keys[place] >= code.key(row, 0); });
    });
    return offsets;
}

} // namespace sparse
