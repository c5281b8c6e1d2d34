// Merge-path CSR. The work is one path whose steps are entries and ends of rows, and every thread walks an equal part
// of it, whatever the rows' lengths.
#include "formats/carries.cuh"

namespace sparse {

struct alignas(8) path_point {
    int row, entry;
};

// `ends` has the entry at which each row ends.
__device__ static path_point point_after(int steps, const int *ends, int rows) {
    int row = first_index(rows, [=](int each) { return ends[each] + each >= steps; });
    return {row, steps - row};
}

static const path_point *cut_path(storage &owner, pattern matrix, int tile_steps, int tiles) {
    path_point *points = owner.allocate<path_point>(tiles + 1);
    each_index(tiles + 1, [=] __device__(int tile) {
        points[tile] =
            point_after(min(tile * tile_steps, matrix.rows + matrix.entries), matrix.offsets + 1, matrix.rows);
    });
    return points;
}

// A thread's part. Earlier threads may have begun its first row, and later ones go on with its last.
template <class T> struct walk {
    int first_row, last_row;
    T head, tail;
};

template <int Items, class T>
__device__ static walk<T> walk_path(const T *staged, const int *ends, path_point size, int tile_row,
                                    const operands<T> &vectors) {
    path_point at = point_after(min(int(threadIdx.x) * Items, size.row + size.entry), ends, size.row);
    walk<T> own = {at.row, at.row, 0, 0};
#pragma unroll
    for (int step = 0; step < Items; step++) {
        if (at.entry < (at.row < size.row ? ends[at.row] : size.entry)) {
            own.tail += staged[at.entry++];
        } else if (at.row < size.row) {
            if (at.row == own.first_row)
                own.head = own.tail;
            else
                vectors.store(tile_row + at.row, own.tail);
            own.tail = 0;
            own.last_row = ++at.row;
        }
    }
    return own;
}

// What the block's earlier threads have added to this one's first row.
template <class T> __device__ static T carried_in(const walk<T> &own) {
    __shared__ int warp_rows[warps_per_block];
    __shared__ T warp_sums[warps_per_block];
    int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    T through_here = sum_along_row(own.last_row, own.tail), before = __shfl_up_sync(whole_warp, through_here, 1);
    if (lane == warp_size - 1) {
        warp_rows[warp] = own.last_row;
        warp_sums[warp] = through_here;
    }
    __syncthreads();
    T sum = lane ? before : T(0);
    while (warp-- && warp_rows[warp] == own.first_row)
        sum += warp_sums[warp];
    return sum;
}

template <int Items, class T, class Columns>
__global__ static void __launch_bounds__(block_size)
    multiply_merge(entries<T, Columns> all, const int *offsets, const path_point *points, carries<T> left,
                   operands<T> vectors) {
    __shared__ T staged[Items * block_size];
    __shared__ int ends[Items * block_size];
    path_point begin = points[blockIdx.x], end = points[blockIdx.x + 1];
    path_point size = {end.row - begin.row, end.entry - begin.entry};
    all.template stage_terms<Items>(staged, vectors.x, begin.entry, end.entry);
    for (int row = threadIdx.x; row < size.row; row += block_size)
        ends[row] = __ldcs(offsets + begin.row + row + 1) - begin.entry;
    __syncthreads();
    walk<T> own = walk_path<Items>(staged, ends, size, begin.row, vectors);
    T earlier = carried_in(own);
    bool ends_a_row = own.last_row > own.first_row;
    if (ends_a_row)
        vectors.store(begin.row + own.first_row, earlier + own.head);
    if (threadIdx.x == block_size - 1) {
        left.rows[blockIdx.x] = end.row;
        left.sums[blockIdx.x] = ends_a_row ? own.tail : earlier + own.tail;
    }
}

template <class T> multiplier<T> convert_to_merge(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    carries<T> left(owner, pieces(matrix.rows + matrix.entries, plan.size * block_size));
    const path_point *points = cut_path(owner, matrix, plan.size * block_size, left.count);
    return with_indexing(owner, plan, [&](auto encode) -> multiplier<T> {
        auto all = entries_of(matrix.values, encode(matrix.indices, matrix.entries));
        using Columns = decltype(all.columns);
        // Odd numbers spread the threads' walks over the banks of shared memory.
        auto kernel = plan.size == 3 ? multiply_merge<3, T, Columns> : multiply_merge<7, T, Columns>;
        return [=](operands<T> vectors, cudaStream_t stream) {
            launch(kernel, (long long)left.count * block_size, stream, all, matrix.offsets, points, left, vectors);
            add_carries(left, matrix.rows, vectors, stream);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_merge);

} // namespace sparse
