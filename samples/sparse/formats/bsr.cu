// Sliced BSR: one column for each dense block. Slices of 32 block rows are padded to one width and interleaved, so that
// a thread takes one row of the matrix and a warp reads consecutive values.
#include "formats/blocks.cuh"
#include "formats/formats.cuh"
#include "formats/padding.cuh"
#include "gpu/primitives.cuh"

namespace sparse {

constexpr int slice_height = 32;

template <class T> struct sliced_blocks {
    int rows, columns;
    const int *offsets; // of each slice, in layers: a layer has one block for each block row
    const int *first_columns;
    const T *values;
};

__device__ static int value_slot(int edge, int layer, int row, int column_in_block) {
    return (layer * edge + column_in_block) * slice_height * edge + row % (slice_height * edge);
}

template <int Edge, class T>
__global__ static void __launch_bounds__(block_size) multiply_bsr(sliced_blocks<T> matrix, operands<T> vectors) {
    constexpr int batch = Edge == 6 ? 1 : Edge == 2 ? 3 : 2;
    int row = int(thread_number()), block_row = row / Edge, slice = block_row / slice_height;
    if (row >= matrix.rows)
        return;
    T sum = 0;
#pragma unroll 1
    for (int layer = __ldg(matrix.offsets + slice), end = __ldg(matrix.offsets + slice + 1); layer < end;
         layer += batch) {
        int first_columns[batch];
        T values[batch * Edge], elements[batch * Edge];
#pragma unroll
        for (int item = 0; item < batch; item++)
            first_columns[item] =
                __ldg(matrix.first_columns + min(layer + item, end - 1) * slice_height + block_row % slice_height);
#pragma unroll
        for (int item = 0; item < batch * Edge; item++)
            values[item] =
                layer + item / Edge < end ? __ldcs(matrix.values + value_slot(Edge, layer, row, item)) : padding<T>;
#pragma unroll
        for (int item = 0; item < batch * Edge; item++)
            elements[item] = __ldg(vectors.x + min(first_columns[item / Edge] + item % Edge, matrix.columns - 1));
#pragma unroll
        for (int item = 0; item < batch * Edge; item++)
            sum += term_unless_padding(values[item], elements[item]);
    }
    vectors.store(row, sum);
}

static ranges lay_out_layers(storage &owner, block_pattern blocks) {
    return lay_out(owner, int(pieces(blocks.rows, slice_height)), [=] __device__(int slice) -> long long {
        int width = 0;
        for (int row = slice * slice_height; row < min((slice + 1) * slice_height, blocks.rows); row++)
            width = max(width, blocks.length(row));
        return width;
    });
}

template <class T> static sliced_blocks<T> slice_blocks(storage &owner, csr<T> matrix, int edge) {
    storage temporary;
    block_pattern blocks = find_blocks(temporary, matrix, edge);
    ranges layers = lay_out_layers(owner, blocks);
    check_padding(matrix, double(layers.total) * slice_height * edge * edge, sizeof(T));
    int *first_columns = filled(owner, layers.total * slice_height, 0);
    T *values = filled(owner, layers.total * slice_height * edge * edge, padding<T>);
    each_index(matrix.entries, [=] __device__(int entry) {
        int row = matrix.row_of(entry), column = matrix.indices[entry], block_row = row / edge;
        int layer = layers.offsets[block_row / slice_height] + blocks.find(block_row, column / edge) -
                    blocks.offsets[block_row];
        first_columns[layer * slice_height + block_row % slice_height] = column - column % edge;
        place(values + value_slot(edge, layer, row, column % edge), matrix.values[entry]);
    });
    return {matrix.rows, matrix.columns, layers.offsets, first_columns, values};
}

template <class T> multiplier<T> convert_to_bsr(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    auto kernel = plan.size == 2   ? multiply_bsr<2, T>
                  : plan.size == 3 ? multiply_bsr<3, T>
                  : plan.size == 4 ? multiply_bsr<4, T>
                                   : multiply_bsr<6, T>;
    return [kernel, sliced = slice_blocks(owner, matrix, plan.size)](operands<T> vectors, cudaStream_t stream) {
        launch(kernel, sliced.rows, stream, sliced, vectors);
    };
}

INSTANTIATE_CONVERSION(convert_to_bsr);

} // namespace sparse
