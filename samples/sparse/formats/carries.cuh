// For formats that cut the work without regard to rows. The piece that ends a row stores it, each other piece leaves
// its part as a carry, and a second kernel adds those in a fixed order.
#pragma once
#include "formats/entries.cuh"

namespace sparse {

template <class T> struct carries {
    int count;
    int *rows; // rising; one past the matrix's last is ignored
    T *sums;

    carries(storage &owner, long long pieces_of_work)
        : count(int(pieces_of_work)), rows(owner.allocate<int>(count)), sums(owner.allocate<T>(count)) {}
};

// Each lane gets the total of itself and the lanes before it that have its row. Rows rise with the lanes.
template <class T> __device__ T sum_along_row(int row, T sum) {
    for (int distance = 1; distance < warp_size; distance *= 2) {
        int earlier_row = __shfl_up_sync(whole_warp, row, distance);
        T earlier_sum = __shfl_up_sync(whole_warp, sum, distance);
        if (int(threadIdx.x % warp_size) >= distance && earlier_row == row)
            sum += earlier_sum;
    }
    return sum;
}

template <class T> __global__ void add_carries_kernel(carries<T> left, int matrix_rows, operands<T> vectors) {
    int first = warp_number(), lane = threadIdx.x % warp_size;
    int row = first < left.count ? left.rows[first] : matrix_rows;
    if (row >= matrix_rows || (first && left.rows[first - 1] == row))
        return;
    T sum = 0;
    for (int index = first + lane; index < left.count && left.rows[index] == row; index += warp_size)
        sum += left.sums[index];
    sum = sum_lanes(sum, warp_size);
    if (lane == 0)
        vectors.y[row] += vectors.alpha * sum;
}

template <class T> void add_carries(carries<T> left, int matrix_rows, operands<T> vectors, cudaStream_t stream) {
    launch(add_carries_kernel<T>, (long long)left.count * warp_size, stream, left, matrix_rows, vectors);
}

} // namespace sparse
