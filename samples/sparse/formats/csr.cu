// CSR as it is, with 1 to 32 lanes for each row.
#include "formats/entries.cuh"

namespace sparse {

template <class T, class Columns>
__global__ static void __launch_bounds__(block_size)
    multiply_csr(entries<T, Columns> all, const int *offsets, int rows, int lane_bits, operands<T> vectors) {
    int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1), row = int(thread_number() >> lane_bits);
    T sum = row < rows ? all.sum_terms(vectors.x, __ldg(offsets + row) + lane, lanes, __ldg(offsets + row + 1)) : 0;
    store_from_lanes(vectors, row, rows, sum, lanes);
}

template <class T> multiplier<T> convert_to_csr(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    return with_indexing(owner, plan, [&](auto encode) -> multiplier<T> {
        auto all = entries_of(matrix.values, encode(matrix.indices, matrix.entries));
        return [=](operands<T> vectors, cudaStream_t stream) {
            launch(multiply_csr<T, decltype(all.columns)>, (long long)matrix.rows * plan.lanes, stream, all,
                   matrix.offsets, matrix.rows, __builtin_ctz(plan.lanes), vectors);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_csr);

} // namespace sparse
