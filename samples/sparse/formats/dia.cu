// DIA stores whole diagonals, and so no columns at all.
#include "formats/formats.cuh"
#include "formats/padding.cuh"
#include "gpu/primitives.cuh"

namespace sparse {

template <class T> struct diagonals {
    int rows, columns, count, pitch;
    const int *shifts; // column minus row
    const T *values;
};

template <class T>
__global__ static void __launch_bounds__(block_size) multiply_dia(diagonals<T> matrix, operands<T> vectors) {
    constexpr int batch = 4;
    int row = int(thread_number());
    if (row >= matrix.rows)
        return;
    T sum = 0;
#pragma unroll 1
    for (int first = 0; first < matrix.count; first += batch) {
        T values[batch], elements[batch];
#pragma unroll
        for (int item = 0; item < batch; item++)
            values[item] =
                first + item < matrix.count ? __ldcs(matrix.values + (first + item) * matrix.pitch + row) : padding<T>;
#pragma unroll
        for (int item = 0; item < batch; item++) {
            int column = row + __ldg(matrix.shifts + min(first + item, matrix.count - 1));
            elements[item] = __ldg(vectors.x + min(max(column, 0), matrix.columns - 1));
        }
#pragma unroll
        for (int item = 0; item < batch; item++)
            sum += term_unless_padding(values[item], elements[item]);
    }
    vectors.store(row, sum);
}

// For each shift from -rows on, how many lower ones have an entry.
static ranges rank_diagonals(storage &owner, pattern matrix) {
    char *is_used = filled<char>(owner, matrix.rows + matrix.columns, 0);
    each_index(matrix.entries,
               [=] __device__(int entry) { is_used[matrix.indices[entry] - matrix.row_of(entry) + matrix.rows] = 1; });
    return lay_out(owner, matrix.rows + matrix.columns,
                   [=] __device__(int diagonal) -> long long { return is_used[diagonal]; });
}

template <class T> static diagonals<T> find_diagonals(storage &owner, csr<T> matrix) {
    storage temporary;
    ranges ranks = rank_diagonals(temporary, matrix);
    int count = int(ranks.total), pitch = int(pieces(matrix.rows, warp_size) * warp_size);
    check_padding(matrix, double(count) * pitch, sizeof(T));
    int *shifts = owner.allocate<int>(count);
    T *values = filled(owner, count * pitch, padding<T>);
    each_index(count, [=] __device__(int rank) {
        shifts[rank] = range_holding(ranks.offsets, matrix.rows + matrix.columns, rank) - matrix.rows;
    });
    each_index(matrix.entries, [=] __device__(int entry) {
        int row = matrix.row_of(entry), rank = ranks.offsets[matrix.indices[entry] - row + matrix.rows];
        place(values + rank * pitch + row, matrix.values[entry]);
    });
    return {matrix.rows, matrix.columns, count, pitch, shifts, values};
}

template <class T> multiplier<T> convert_to_dia(storage &owner, const csr<T> &matrix, sparse_plan) {
    return [found = find_diagonals(owner, matrix)](operands<T> vectors, cudaStream_t stream) {
        launch(multiply_dia<T>, found.rows, stream, found, vectors);
    };
}

INSTANTIATE_CONVERSION(convert_to_dia);

} // namespace sparse
