// Reading values and their columns, for every format that stores a column with each value.
#pragma once
#include "formats/columns.cuh"

namespace sparse {

template <class T, class Columns> struct entries {
    const T *values;
    Columns columns;

    // Value times x at `first` and the next positions `stride` apart, and 0 from `end` on. Each stage's loads are all
    // issued before any is used, since bandwidth is only reached with many in flight.
    template <int Count>
    __device__ void load_terms(T (&terms)[Count], const T *x, unsigned first, unsigned stride, unsigned end) const {
        typename Columns::code codes[Count];
#pragma unroll
        for (int item = 0; item < Count; item++) {
            unsigned position = first + item * stride;
            codes[item] = position < end ? columns.fetch(position) : Columns::nothing();
            terms[item] = position < end ? __ldcs(values + position) : T(0);
        }
        int found[Count];
#pragma unroll
        for (int item = 0; item < Count; item++)
            found[item] = columns.decode(codes[item], first + item * stride);
        T elements[Count];
#pragma unroll
        for (int item = 0; item < Count; item++)
            elements[item] = found[item] == no_column ? T(0) : columns.gather(x, found[item]);
#pragma unroll
        for (int item = 0; item < Count; item++)
            terms[item] *= elements[item];
    }

    __device__ T sum_terms(const T *x, unsigned first, unsigned stride, unsigned end) const {
        constexpr int batch = Columns::batch;
        T sum = 0;
#pragma unroll 1
        for (; first < end; first += batch * stride) {
            T terms[batch];
            load_terms(terms, x, first, stride, end);
#pragma unroll
            for (int item = 0; item < batch; item++)
                sum += terms[item];
        }
        return sum;
    }

    // The whole block puts the terms from `first` up to `end` side by side.
    template <int Count> __device__ void stage_terms(T *staged, const T *x, unsigned first, unsigned end) const {
        T terms[Count];
        load_terms(terms, x, first + threadIdx.x, block_size, end);
#pragma unroll
        for (int item = 0; item < Count; item++)
            staged[threadIdx.x + item * block_size] = terms[item];
    }
};

template <class T, class Columns> entries<T, Columns> entries_of(const T *values, Columns columns) {
    return {values, columns};
}

// Each group of `lanes`, a power of two, gets its total in its first lane. The whole warp calls it.
template <class T> __device__ T sum_lanes(T sum, int lanes) {
    for (int distance = lanes / 2; distance; distance /= 2)
        sum += __shfl_down_sync(whole_warp, sum, distance);
    return sum;
}

// Stores the total of the `lanes` that share `row`. The whole warp calls it, also lanes whose row is past the last.
template <class T>
__device__ void store_from_lanes(const operands<T> &vectors, int row, int end_row, T sum, int lanes) {
    sum = sum_lanes(sum, lanes);
    if (row < end_row && (threadIdx.x & (lanes - 1)) == 0)
        vectors.store(row, sum);
}

} // namespace sparse
