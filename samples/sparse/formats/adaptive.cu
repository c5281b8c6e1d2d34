// Adaptive CSR. A block takes whole rows, stages their terms in shared memory with coalesced loads, and gives each row
// as many lanes as it can spare.
#include "formats/long_rows.cuh"

namespace sparse {

// A tile has the rows that begin in one stretch of the path through all rows and entries. The stretch is shorter than
// the stage by this much, which is room for the last row; if that does not fit, it is a long row.
constexpr int overhang = 256;

struct alignas(16) row_tile {
    int row, end_row, entry, end_entry;
};

struct overflows {
    pattern matrix;
    const row_tile *tiles;
    int capacity;

    __device__ bool operator()(int row) const {
        return matrix.offsets[row + 1] - tiles[(matrix.offsets[row] + row) / (capacity - overhang)].entry > capacity;
    }
};

static const row_tile *cut_into_tiles(storage &owner, pattern matrix, int capacity, int count) {
    row_tile *tiles = owner.allocate<row_tile>(count);
    each_index(count, [=] __device__(int index) {
        int begin = index * (capacity - overhang), end = begin + capacity - overhang;
        int row = first_index(matrix.rows, [=](int each) { return matrix.offsets[each] + each >= begin; });
        int end_row = first_index(matrix.rows, [=](int each) { return matrix.offsets[each] + each >= end; });
        end_row -= matrix.offsets[end_row] - matrix.offsets[row] > capacity;
        tiles[index] = {row, end_row, matrix.offsets[row], matrix.offsets[end_row]};
    });
    return tiles;
}

template <class T>
__device__ static void sum_staged_rows(const T *staged, row_tile tile, const int *offsets, const operands<T> &vectors) {
    int lane_bits = 5;
    while (lane_bits && (tile.end_row - tile.row) << lane_bits > block_size)
        lane_bits--;
    int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
    for (int first = tile.row; first < tile.end_row; first += block_size >> lane_bits) {
        int row = first + (threadIdx.x >> lane_bits);
        T sum = 0;
        if (row < tile.end_row)
            for (int entry = __ldg(offsets + row) + lane, end = __ldg(offsets + row + 1); entry < end; entry += lanes)
                sum += staged[entry - tile.entry];
        store_from_lanes(vectors, row, tile.end_row, sum, lanes);
    }
}

template <int Items, class T, class Columns>
__global__ static void __launch_bounds__(block_size)
    multiply_adaptive(entries<T, Columns> all, const int *offsets, const row_tile *tiles, long_rows<T> longest,
                      operands<T> vectors) {
    __shared__ T staged[Items * block_size];
    if (int(blockIdx.x) < longest.blocks())
        return longest.multiply(warp_number(), all, vectors);
    row_tile tile = tiles[blockIdx.x - longest.blocks()];
    all.template stage_terms<Items>(staged, vectors.x, tile.entry, tile.end_entry);
    __syncthreads();
    sum_staged_rows(staged, tile, offsets, vectors);
}

template <class T> multiplier<T> convert_to_adaptive(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    int capacity = plan.size * block_size, count = int(pieces(matrix.entries + matrix.rows, capacity - overhang));
    const row_tile *tiles = cut_into_tiles(owner, matrix, capacity, count);
    long_rows<T> longest = find_long_rows<T>(owner, matrix, overflows{matrix, tiles, capacity});
    return with_indexing(owner, plan, [&](auto encode) -> multiplier<T> {
        auto all = entries_of(matrix.values, encode(matrix.indices, matrix.entries));
        using Columns = decltype(all.columns);
        auto kernel = plan.size == 4 ? multiply_adaptive<4, T, Columns> : multiply_adaptive<8, T, Columns>;
        return [=](operands<T> vectors, cudaStream_t stream) {
            launch(kernel, (long long)(longest.blocks() + count) * block_size, stream, all, matrix.offsets, tiles,
                   longest, vectors);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_adaptive);

} // namespace sparse
