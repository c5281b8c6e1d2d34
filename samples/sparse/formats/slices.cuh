// The SELL-C-sigma layout. Rows are sorted by length within windows of sigma, and cut into slices that are each padded
// to their longest row and stored column by column.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

struct slicing {
    int height, sigma;
    int lanes;   // this many entries of a row lie side by side
    int longest; // a longer row is left out
};

template <class T> struct slices {
    int count, slots;
    const int *offsets, *columns;
    const T *values;
    const int *order; // the row at each rank, or -1 for one that is left out; null if every row is at its own
};

template <class T> slices<T> slice(storage &owner, csr<T> matrix, slicing shape, bool leaves_rows_out);

} // namespace sparse
