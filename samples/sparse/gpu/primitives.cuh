// Thrust's and CUB's algorithms on device arrays, in one file because they are slow to compile.
#pragma once
#include "gpu/device.cuh"
#include <cstdint>

namespace sparse {

void sort(long long *keys, int count);
// Keeps the order of equal keys.
void sort_by_key(long long *keys, int *values, int count);
// Moves the distinct ones of sorted keys to the front, and counts them.
int keep_distinct(long long *keys, int count);
// Replaces each number by the sum of those before it.
void scan(storage &temporary, long long *numbers, int count);

// Ranges of items that have one key. Within each, the items keep their order.
struct groups {
    int count;
    const uint64_t *keys; // rising, and in `temporary`
    const int *starts;    // one more than the groups
};

// The keys have `key_bits` bits, and are overwritten. The items are sorted where they are.
groups group_by_key(storage &owner, storage &temporary, uint64_t *keys, uint64_t *items, int count, int key_bits);

// A place in a matrix as a key, in as few bits as will do, since the time of a sort grows with them.
struct place_code {
    int column_bits, bits;

    place_code(int rows, int columns) : column_bits(bits_below(columns)), bits(column_bits + bits_below(rows)) {}
    static int bits_below(int limit) {
        return limit > 1 ? 32 - __builtin_clz(limit - 1) : 1;
    }
    __device__ uint64_t key(int row, int column) const {
        return uint64_t(row) << column_bits | column;
    }
    __device__ int column(uint64_t key) const {
        return int(key & ((1U << column_bits) - 1));
    }
};

// Where each row's places begin, and where the last row's end.
const int *row_offsets(storage &owner, int rows, place_code code, groups places);

// Ranges that lie end to end. The offsets are of no use if the total exceeds an int.
struct ranges {
    const int *offsets; // one more than the ranges
    long long total;
};

template <class Length> ranges lay_out(storage &owner, int count, Length length_of) {
    storage temporary(owner.source);
    long long *sums = temporary.allocate<long long>(count + 1);
    int *offsets = owner.allocate<int>(count + 1);
    each_index(count + 1, [=] __device__(int index) { sums[index] = index < count ? length_of(index) : 0; });
    scan(temporary, sums, count + 1);
    each_index(count + 1, [=] __device__(int index) { offsets[index] = int(sums[index]); });
    return {offsets, to_host(sums + count)};
}

} // namespace sparse
