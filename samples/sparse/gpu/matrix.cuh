// A matrix on the GPU: CSR arrays, from which every other format is made.
#pragma once
#include "gpu/device.cuh"
#include <cstdint>
#include <memory>

namespace sparse {

struct pattern {
    int rows, columns, entries;
    const int *offsets, *indices;
    bool is_tidy = true; // the columns rise in each row

    __device__ int length(int row) const {
        return offsets[row + 1] - offsets[row];
    }
    __device__ int row_of(int entry) const {
        return range_holding(offsets, rows, entry);
    }
};

template <class T> struct csr : pattern { const T *values; };

} // namespace sparse

struct sparse_matrix {
    sparse_precision precision;
    sparse::pattern pattern;
    const void *values;
    int longest_row;
    uint64_t structure;                      // a hash of the pattern
    std::shared_ptr<sparse::storage> arrays; // shared with its products

    template <class T> sparse::csr<T> as_csr() const {
        return {pattern, static_cast<const T *>(values)};
    }
};
