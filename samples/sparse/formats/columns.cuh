// The ways to store an array of columns. Each fetches a position's code, decodes it, and gathers that element of x.
#pragma once
#include "formats/formats.cuh"

namespace sparse {

constexpr int no_column = -1; // padding, as cuSPARSE marks it too

// The matrix is read once, so its loads are streaming ones and leave the caches to x.
struct wide_columns {
    static constexpr int batch = 4; // loads that a thread has in flight; more would cost occupancy
    const int *columns;

    using code = int;
    __device__ static code nothing() {
        return no_column;
    }
    __device__ code fetch(unsigned position) const {
        return __ldcs(columns + position);
    }
    __device__ int decode(code column, unsigned) const {
        return column;
    }
    template <class T> __device__ T gather(const T *x, int column) const {
        return __ldg(x + column);
    }
};

// 16 bits for each column, from a base that 32 consecutive positions share. A column out of that reach escapes to the
// full array, of which nothing else is read.
struct narrow_columns {
    static constexpr int batch = 4;
    static constexpr unsigned group = warp_size, escape = 0xfffe, absent = 0xffff;
    const unsigned short *distances;
    const int *bases, *columns;

    struct code {
        unsigned distance;
        int base;
    };
    __device__ static code nothing() {
        return {absent, 0};
    }
    __device__ code fetch(unsigned position) const {
        return {__ldcs(distances + position), __ldg(bases + position / group)};
    }
    __device__ int decode(code found, unsigned position) const {
        int column = found.distance == absent ? no_column : found.base + int(found.distance);
        if (found.distance == escape)
            column = __ldcs(columns + position);
        return column;
    }
    template <class T> __device__ T gather(const T *x, int column) const {
        return __ldg(x + column);
    }
};

narrow_columns narrow(storage &owner, const int *columns, int count);

// Calls `use` with a function that puts an array of columns in the plan's form.
template <class Use> auto with_indexing(storage &owner, sparse_plan plan, Use use) {
    if (plan.indexing == SPARSE_16_BIT)
        return use([&](const int *columns, int count) { return narrow(owner, columns, count); });
    return use([](const int *columns, int) { return wide_columns{columns}; });
}

} // namespace sparse
