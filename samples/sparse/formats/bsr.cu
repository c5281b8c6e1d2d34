// Sliced BSR: one column for each dense block. Slices of 32 block rows are padded to one width and interleaved, so that
// a warp reads consecutive values. The lanes of a row share the columns of each block.
#include "formats/blocks.cuh"
#include "formats/entries.cuh"
#include "formats/formats.cuh"
#include "formats/padding.cuh"
#include "gpu/primitives.cuh"

namespace sparse {

constexpr int slice_height = 32;

template <class T> struct sliced_blocks {
    int rows, columns;
    const int *offsets; // of each slice, in layers: a layer has one block for each block row
    const int *ends;    // of each block row, so that the blocks which only fill its slice are never fetched
    const int *first_columns;
    const T *values;
};

// With a thread for each element, a 4 by 4 block lies in one piece, and one that is skipped saves whole cache lines.
// Blocks of 2 and 6 are slower when two lanes share them.
__host__ __device__ constexpr int lanes_of(int edge) {
    return edge == 4 ? 4 : 1;
}

// How many blocks a thread has in flight.
__device__ constexpr int batch_of(int edge) {
    return edge == 6 ? 1 : edge == 3 ? 2 : 3;
}

// Where a thread finds its value number `step`, counted from the start of `layer`.
__device__ static int value_slot(int edge, int layer, int step, int thread) {
    return layer * slice_height * edge * edge + step * slice_height * edge * lanes_of(edge) + thread;
}

__device__ static int thread_in_slice(int edge, int row, int lane) {
    return row % (slice_height * edge) * lanes_of(edge) + lane;
}

template <int Edge, class T> __device__ static T sum_blocks(sliced_blocks<T> matrix, const T *x, int row, int lane) {
    constexpr int lanes = lanes_of(Edge), width = Edge / lanes, batch = batch_of(Edge);
    int block_row = row / Edge, thread = thread_in_slice(Edge, row, lane), end = __ldg(matrix.ends + block_row);
    T sum = 0;
#pragma unroll 1
    for (int layer = __ldg(matrix.offsets + block_row / slice_height); layer < end; layer += batch) {
        int first_columns[batch];
        T values[batch * width], elements[batch * width];
#pragma unroll
        for (int item = 0; item < batch; item++)
            first_columns[item] =
                __ldg(matrix.first_columns + min(layer + item, end - 1) * slice_height + block_row % slice_height);
#pragma unroll
        for (int item = 0; item < batch * width; item++)
            values[item] =
                layer + item / width < end ? __ldcs(matrix.values + value_slot(Edge, layer, item, thread)) : padding<T>;
#pragma unroll
        for (int item = 0; item < batch * width; item++)
            elements[item] =
                __ldg(x + min(first_columns[item / width] + item % width * lanes + lane, matrix.columns - 1));
#pragma unroll
        for (int item = 0; item < batch * width; item++)
            sum += term_unless_padding(values[item], elements[item]);
    }
    return sum;
}

template <int Edge, class T>
__global__ static void __launch_bounds__(block_size) multiply_bsr(sliced_blocks<T> matrix, operands<T> vectors) {
    constexpr int lanes = lanes_of(Edge);
    int row = int(thread_number() / lanes), lane = threadIdx.x % lanes;
    T sum = row < matrix.rows ? sum_blocks<Edge>(matrix, vectors.x, row, lane) : T(0);
    store_from_lanes(vectors, row, matrix.rows, sum, lanes);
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
    int *ends = owner.allocate<int>(blocks.rows);
    each_index(blocks.rows,
               [=] __device__(int row) { ends[row] = layers.offsets[row / slice_height] + blocks.length(row); });
    int *first_columns = owner.allocate<int>(layers.total * slice_height);
    T *values = filled(owner, layers.total * slice_height * edge * edge, padding<T>);
    each_index(matrix.entries, [=] __device__(int entry) {
        int row = matrix.row_of(entry), column = matrix.indices[entry], block_row = row / edge;
        int layer = layers.offsets[block_row / slice_height] + blocks.find(block_row, column / edge) -
                    blocks.offsets[block_row];
        first_columns[layer * slice_height + block_row % slice_height] = column - column % edge;
        int lanes = lanes_of(edge), thread = thread_in_slice(edge, row, column % lanes);
        place(values + value_slot(edge, layer, column % edge / lanes, thread), matrix.values[entry]);
    });
    return {matrix.rows, matrix.columns, layers.offsets, ends, first_columns, values};
}

template <class T> multiplier<T> convert_to_bsr(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    auto kernel = plan.size == 2   ? multiply_bsr<2, T>
                  : plan.size == 3 ? multiply_bsr<3, T>
                  : plan.size == 4 ? multiply_bsr<4, T>
                                   : multiply_bsr<6, T>;
    sliced_blocks<T> sliced = slice_blocks(owner, matrix, plan.size);
    return [=](operands<T> vectors, cudaStream_t stream) {
        launch(kernel, (long long)sliced.rows * lanes_of(plan.size), stream, sliced, vectors);
    };
}

INSTANTIATE_CONVERSION(convert_to_bsr);

} // namespace sparse
