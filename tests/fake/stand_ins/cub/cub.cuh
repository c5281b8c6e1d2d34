// The three algorithms of CUB that the sparse library calls, on the CPU. Without scratch memory they only ask for it.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

template <class T> struct DoubleBuffer {
    T *current, *alternate;

    DoubleBuffer(T *first, T *second) : current(first), alternate(second) {}
    T *Current() {
        return current;
    }
    T *Alternate() {
        return alternate;
    }
};

template <class Work> cudaError_t ask_or_work(void *scratch, size_t &bytes, Work work) {
    bytes = 1;
    if (scratch)
        work();
    return cudaSuccess;
}

struct DeviceScan {
    template <class T> static cudaError_t ExclusiveSum(void *scratch, size_t &bytes, T *from, T *to, int count) {
        return ask_or_work(scratch, bytes, [&] { std::exclusive_scan(from, from + count, to, T()); });
    }
};

// Passes of eight bits, so that the result lies now in one buffer and now in the other.
struct DeviceRadixSort {
    template <class T> static void reorder(DoubleBuffer<T> &buffers, const std::vector<int> &order) {
        for (size_t rank = 0; rank < order.size(); rank++)
            buffers.alternate[rank] = buffers.current[order[rank]];
        std::swap(buffers.current, buffers.alternate);
    }

    template <class Key, class Item>
    static cudaError_t SortPairs(void *scratch, size_t &bytes, DoubleBuffer<Key> &keys, DoubleBuffer<Item> &items,
                                 int count, int first_bit, int end_bit) {
        return ask_or_work(scratch, bytes, [&] {
            std::vector<int> order(count);
            for (int bit = first_bit; bit < end_bit; bit += 8) {
                auto digit = [&](int index) { return keys.current[index] % (Key(1) << end_bit) >> bit & 0xff; };
                std::iota(order.begin(), order.end(), 0);
                std::stable_sort(order.begin(), order.end(),
                                 [&](int left, int right) { return digit(left) < digit(right); });
                reorder(keys, order);
                reorder(items, order);
            }
        });
    }
};

struct DeviceSelect {
    template <class Key, class Items>
    static cudaError_t UniqueByKey(void *scratch, size_t &bytes, Key *keys, Items items, Key *kept_keys,
                                   int *kept_items, int *kept, int count) {
        return ask_or_work(scratch, bytes, [&] {
            *kept = 0;
            for (int index = 0; index < count; index++) {
                if (index == 0 || keys[index] != keys[index - 1]) {
                    kept_keys[*kept] = keys[index];
                    kept_items[(*kept)++] = items[index];
                }
            }
        });
    }
};

} // namespace cub
