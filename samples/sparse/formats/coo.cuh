// COO: a row with each entry, in rising order. Warps take equal runs of entries and add them up by rows.
#pragma once
#include "formats/formats.cuh"

namespace sparse {

template <class T> struct coo {
    int count;
    const int *rows, *columns;
    const T *values;
};

const int *rows_of_entries(storage &owner, pattern matrix);

// Returns the way to add alpha A x to y.
template <class T> multiplier<T> coo_adder(storage &owner, coo<T> matrix, int rows);

} // namespace sparse
