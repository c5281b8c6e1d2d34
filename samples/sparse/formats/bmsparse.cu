// bmSPARSE times a vector. The lanes of a row share the eight columns of each block.
#include "formats/bitmap.cuh"
#include "formats/entries.cuh"
#include "formats/tidy.cuh"

namespace sparse {

template <int Lanes, class T>
__device__ static T sum_blocks(bitmap_pattern matrix, const T *values, const T *x, int row) {
    constexpr int width = block_edge / Lanes;
    int column = threadIdx.x % Lanes * width, bit = row % block_edge * block_edge + column;
    int end = __ldg(matrix.offsets + row / block_edge + 1);
    T sum = 0;
#pragma unroll Lanes
    for (int index = __ldg(matrix.offsets + row / block_edge); index < end; index++) {
        bitmap_block block = matrix.block(index);
        unsigned bits = unsigned(block.bitmap >> bit);
        const T *value = values + block.start + rank_of(block.bitmap, bit);
        T terms[width], elements[width];
#pragma unroll
        for (int item = 0; item < width; item++) {
            bool is_there = bits >> item & 1;
            terms[item] = is_there ? __ldcs(value) : T(0);
            elements[item] = is_there ? __ldg(x + block.column * block_edge + column + item) : T(0);
            value += is_there;
        }
#pragma unroll
        for (int item = 0; item < width; item++)
            sum += terms[item] * elements[item];
    }
    return sum;
}

template <int Lanes, class T>
__global__ static void __launch_bounds__(block_size)
    multiply_bmsparse(bitmap_pattern matrix, const T *values, operands<T> vectors) {
    int row = int(thread_number() / Lanes);
    T sum = row < matrix.rows ? sum_blocks<Lanes>(matrix, values, vectors.x, row) : T(0);
    store_from_lanes(vectors, row, matrix.rows, sum, Lanes);
}

template <class T> static const T *pack(storage &owner, bitmap_pattern blocks, const int *offsets, const T *given) {
    T *values = owner.allocate<T>(blocks.entries);
    link_entries(blocks, offsets, [=] __device__(entry_link link) { values[link.in_blocks] = given[link.in_csr]; });
    return values;
}

template <class T> multiplier<T> convert_to_bmsparse(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    storage temporary;
    tidy_pattern sorted = tidy(temporary, matrix);
    bitmap_pattern blocks = find_bitmaps(owner, sorted);
    const T *values = pack(owner, blocks, sorted.offsets, tidy_values(temporary, sorted, matrix.values));
    auto kernel = plan.lanes == 1   ? multiply_bmsparse<1, T>
                  : plan.lanes == 2 ? multiply_bmsparse<2, T>
                                    : multiply_bmsparse<4, T>;
    return [=](operands<T> vectors, cudaStream_t stream) {
        launch(kernel, (long long)blocks.rows * plan.lanes, stream, blocks, values, vectors);
    };
}

INSTANTIATE_CONVERSION(convert_to_bmsparse);

} // namespace sparse
