#include "formats/coo.cuh"

#include "formats/carries.cuh"
#include <climits>

namespace sparse {

constexpr int coo_items = 8, coo_run = coo_items * warp_size;

template <class T>
__global__ static void __launch_bounds__(block_size) add_coo(coo<T> matrix, carries<T> left, operands<T> vectors) {
    int run = warp_number(), lane = threadIdx.x % warp_size, first = run * coo_run + lane;
    if (run >= left.count)
        return;
    int rows[coo_items], next_rows[coo_items];
#pragma unroll
    for (int item = 0; item < coo_items; item++) {
        int entry = first + item * warp_size;
        rows[item] = entry < matrix.count ? __ldg(matrix.rows + entry) : INT_MAX;
        next_rows[item] = entry + 1 < matrix.count ? __ldg(matrix.rows + entry + 1) : INT_MAX;
    }
    T terms[coo_items], carry = 0;
    entries<T, wide_columns>{matrix.values, {matrix.columns}}.load_terms(terms, vectors.x, first, warp_size,
                                                                         matrix.count);
#pragma unroll
    for (int item = 0; item < coo_items; item++) {
        T sum = sum_along_row(rows[item], lane ? terms[item] : terms[item] + carry);
        bool ends_row = rows[item] != next_rows[item];
        if (ends_row) // the row's only writer; an atomic addition just need not wait for y
            atomicAdd(vectors.y + rows[item], vectors.alpha * sum);
        carry = __shfl_sync(whole_warp, ends_row ? T(0) : sum, warp_size - 1);
    }
    if (lane == warp_size - 1) {
        left.rows[run] = rows[coo_items - 1];
        left.sums[run] = carry;
    }
}

const int *rows_of_entries(storage &owner, pattern matrix) {
    int *rows = owner.allocate<int>(matrix.entries);
    each_index(matrix.entries, [=] __device__(int entry) { rows[entry] = matrix.row_of(entry); });
    return rows;
}

template <class T> multiplier<T> coo_adder(storage &owner, coo<T> matrix, int rows) {
    carries<T> left(owner, pieces(matrix.count, coo_run));
    return [=](operands<T> vectors, cudaStream_t stream) {
        launch(add_coo<T>, (long long)left.count * warp_size, stream, matrix, left, vectors);
        add_carries(left, rows, vectors, stream);
    };
}

template <class T> multiplier<T> convert_to_coo(storage &owner, const csr<T> &matrix, sparse_plan) {
    coo<T> listed = {matrix.entries, rows_of_entries(owner, matrix), matrix.indices, matrix.values};
    return [rows = matrix.rows, add = coo_adder(owner, listed, matrix.rows)](operands<T> vectors, cudaStream_t stream) {
        scale(vectors, rows, stream);
        add(vectors, stream);
    };
}

template multiplier<float> coo_adder(storage &, coo<float>, int);
template multiplier<double> coo_adder(storage &, coo<double>, int);
INSTANTIATE_CONVERSION(convert_to_coo);

} // namespace sparse
