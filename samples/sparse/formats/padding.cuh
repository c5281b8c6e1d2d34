// What the padded formats share: the limit on padding, and its mark where there is no index to carry one.
#pragma once
#include "gpu/matrix.cuh"
#include <algorithm>

namespace sparse {

// Before the padded arrays are allocated. With four slots for each entry a format moves more than twice the bytes of
// CSR; the slack lets every format take a small matrix.
inline void check_padding(const pattern &matrix, double slots, size_t bytes_per_slot) {
    constexpr double slots_per_entry = 4, slack = 1 << 16;
    if (slots > std::min<double>(slots_per_entry * matrix.entries + slack, SPARSE_MOST_ENTRIES))
        throw failure(sparse_fail(SPARSE_REFUSED, "padding would make %.0f slots of %d entries (%.3g GB)", slots,
                                  matrix.entries, 1e-9 * slots * double(bytes_per_slot)));
}

// Padding must not be multiplied, or an infinity in x would spoil rows that have no entry in its column. It is marked
// as minus zero, which no entry leaves behind when it is placed.
template <class T> constexpr T padding = T(-0.0);

__device__ inline bool is_padding(float value) {
    return __float_as_int(value) == __float_as_int(padding<float>);
}

__device__ inline bool is_padding(double value) {
    return __double_as_longlong(value) == __double_as_longlong(padding<double>);
}

template <class T> __device__ T term_unless_padding(T value, T element) {
    return is_padding(value) ? T(0) : value * element;
}

// By adding, since a row may list a column twice.
template <class T> __device__ void place(T *slot, T value) {
    atomicAdd(slot, value == 0 ? T(0) : value);
}

} // namespace sparse
