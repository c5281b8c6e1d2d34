// ELL pads every row to one width and stores the matrix column by column. HYB makes that width one that a third of the
// rows fill, and keeps the rest of the longer ones as COO.
#include "formats/coo.cuh"
#include "formats/entries.cuh"
#include "formats/padding.cuh"
#include "gpu/primitives.cuh"

namespace sparse {

template <class T, class Columns>
__global__ static void __launch_bounds__(block_size)
    multiply_ell(entries<T, Columns> all, int rows, int pitch, int slots, operands<T> vectors) {
    int row = int(thread_number());
    if (row < rows)
        vectors.store(row, all.sum_terms(vectors.x, row, pitch, slots));
}

// Rank 0 is the shortest row.
static int length_at_rank(pattern matrix, int rank) {
    storage temporary;
    long long *lengths = temporary.allocate<long long>(matrix.rows);
    each_index(matrix.rows, [=] __device__(int row) { lengths[row] = matrix.length(row); });
    sort(lengths, matrix.rows);
    return int(to_host(lengths + rank));
}

template <class T> static void fill_ell(csr<T> matrix, int pitch, int slots, int *columns, T *values) {
    each_index(slots, [=] __device__(int slot) {
        int row = slot % pitch, place = slot / pitch;
        bool is_entry = row < matrix.rows && place < matrix.length(row);
        columns[slot] = is_entry ? matrix.indices[matrix.offsets[row] + place] : no_column;
        values[slot] = is_entry ? matrix.values[matrix.offsets[row] + place] : T(0);
    });
}

template <class T> static coo<T> entries_beyond(storage &owner, csr<T> matrix, int width) {
    storage temporary;
    ranges rest = lay_out(temporary, matrix.rows,
                          [=] __device__(int row) -> long long { return max(matrix.length(row) - width, 0); });
    int *rows = owner.allocate<int>(rest.total), *columns = owner.allocate<int>(rest.total);
    T *values = owner.allocate<T>(rest.total);
    each_index(rest.total, [=] __device__(int index) {
        int row = range_holding(rest.offsets, matrix.rows, index);
        int entry = matrix.offsets[row] + width + (index - rest.offsets[row]);
        rows[index] = row;
        columns[index] = matrix.indices[entry];
        values[index] = matrix.values[entry];
    });
    return {int(rest.total), rows, columns, values};
}

template <class T> multiplier<T> convert_to_ell(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    int width = length_at_rank(matrix, plan.format == SPARSE_HYB ? 2 * matrix.rows / 3 : matrix.rows - 1);
    int pitch = int(pieces(matrix.rows, warp_size) * warp_size);
    check_padding(matrix, double(pitch) * width, sizeof(int) + sizeof(T));
    int slots = pitch * width, *columns = owner.allocate<int>(slots);
    T *values = owner.allocate<T>(slots);
    fill_ell(matrix, pitch, slots, columns, values);
    multiplier<T> add_rest;
    if (plan.format == SPARSE_HYB)
        add_rest = coo_adder(owner, entries_beyond(owner, matrix, width), matrix.rows);
    return with_indexing(owner, plan, [&](auto encode) -> multiplier<T> {
        auto all = entries_of<T>(values, encode(columns, slots));
        return [=, rows = matrix.rows](operands<T> vectors, cudaStream_t stream) {
            launch(multiply_ell<T, decltype(all.columns)>, rows, stream, all, rows, pitch, slots, vectors);
            if (add_rest)
                add_rest(vectors, stream);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_ell);

} // namespace sparse
