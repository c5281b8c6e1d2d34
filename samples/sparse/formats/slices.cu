#include "formats/slices.cuh"

#include "formats/entries.cuh"
#include "formats/padding.cuh"
#include "gpu/primitives.cuh"
#include <climits>

namespace sparse {

struct ranking {
    pattern matrix;
    const int *order;

    __device__ int row_at(int rank) const {
        return rank >= matrix.rows ? -1 : order ? order[rank] : rank;
    }
    __device__ int length_at(int rank) const {
        int row = row_at(rank);
        return row < 0 ? 0 : matrix.length(row);
    }
};

static const int *order_rows(storage &owner, pattern matrix, slicing shape) {
    storage temporary;
    int *order = owner.allocate<int>(matrix.rows);
    long long *keys = temporary.allocate<long long>(matrix.rows);
    each_index(matrix.rows, [=] __device__(int row) {
        bool is_left_out = matrix.length(row) > shape.longest;
        order[row] = is_left_out ? -1 : row;
        keys[row] = (long long)(row / shape.sigma) << 32 | (INT_MAX - (is_left_out ? 0 : matrix.length(row)));
    });
    if (shape.sigma > 1)
        sort_by_key(keys, order, matrix.rows);
    return order;
}

static ranges lay_out_slices(storage &owner, ranking ranks, slicing shape, int count) {
    return lay_out(owner, count, [=] __device__(int index) -> long long {
        int width = 0;
        for (int rank = index * shape.height; rank < (index + 1) * shape.height; rank++)
            width = max(width, ranks.length_at(rank));
        return pieces(width, shape.lanes) * shape.lanes * shape.height;
    });
}

template <class T> slices<T> slice(storage &owner, csr<T> matrix, slicing shape, bool leaves_rows_out) {
    ranking ranks = {matrix, shape.sigma > 1 || leaves_rows_out ? order_rows(owner, matrix, shape) : nullptr};
    int count = int(pieces(matrix.rows, shape.height));
    ranges layout = lay_out_slices(owner, ranks, shape, count);
    check_padding(matrix, double(layout.total), sizeof(int) + sizeof(T));
    int *columns = owner.allocate<int>(layout.total);
    T *values = owner.allocate<T>(layout.total);
    each_index(layout.total, [=] __device__(int slot) {
        int index = range_holding(layout.offsets, count, slot), within = slot - layout.offsets[index];
        int rank = index * shape.height + within / shape.lanes % shape.height;
        int place = within / (shape.lanes * shape.height) * shape.lanes + within % shape.lanes;
        int entry = place < ranks.length_at(rank) ? matrix.offsets[ranks.row_at(rank)] + place : -1;
        columns[slot] = entry < 0 ? no_column : matrix.indices[entry];
        values[slot] = entry < 0 ? T(0) : matrix.values[entry];
    });
    return {count, int(layout.total), layout.offsets, columns, values, ranks.order};
}

template slices<float> slice(storage &, csr<float>, slicing, bool);
template slices<double> slice(storage &, csr<double>, slicing, bool);

} // namespace sparse
