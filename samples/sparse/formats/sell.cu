// SELL-C-sigma with one warp for each slice, so C is 32 divided by the lanes that share a row.
#include "formats/long_rows.cuh"
#include "formats/slices.cuh"

namespace sparse {

// A lane's loads follow one another, so a longer row would still be running when the rest has finished.
constexpr int most_entries_per_lane = 64;

struct is_longer {
    pattern matrix;
    int limit;

    __device__ bool operator()(int row) const {
        return matrix.length(row) > limit;
    }
};

struct slice_map {
    int rows, count, lane_bits;
    const int *offsets, *order;
};

template <class T, class Columns>
__global__ static void __launch_bounds__(block_size)
    multiply_sell(entries<T, Columns> sliced, slice_map map, entries<T, Columns> unsliced, long_rows<T> longest,
                  operands<T> vectors) {
    if (int(blockIdx.x) < longest.blocks())
        return longest.multiply(unsliced, vectors);
    unsigned thread = (blockIdx.x - longest.blocks()) * block_size + threadIdx.x;
    int index = thread / warp_size, rank = thread >> map.lane_bits, lanes = 1 << map.lane_bits;
    if (index >= map.count)
        return;
    int row = rank >= map.rows || thread & (lanes - 1) ? -1 : map.order ? __ldcs(map.order + rank) : rank;
    T sum = sliced.sum_terms(vectors.x, __ldg(map.offsets + index) + thread % warp_size, warp_size,
                             __ldg(map.offsets + index + 1));
    sum = sum_lanes(sum, lanes);
    if (row >= 0)
        vectors.store(row, sum);
}

template <class T> multiplier<T> convert_to_sell(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    slicing shape = {warp_size / plan.lanes, plan.sigma, plan.lanes, most_entries_per_lane * plan.lanes};
    long_rows<T> longest = find_long_rows<T>(owner, matrix, is_longer{matrix, shape.longest});
    slices<T> layout = slice(owner, matrix, shape, longest.count > 0);
    slice_map map = {matrix.rows, layout.count, __builtin_ctz(plan.lanes), layout.offsets, layout.order};
    long long threads = (long long)longest.blocks() * block_size + (long long)layout.count * warp_size;
    return with_index_bits(owner, plan, [&](auto encode) -> multiplier<T> {
        auto sliced = entries_of(layout.values, encode(layout.columns, layout.slots));
        auto unsliced = entries_of(matrix.values, encode(matrix.indices, longest.count ? matrix.entries : 0));
        return [=](operands<T> vectors, cudaStream_t stream) {
            launch(multiply_sell<T, decltype(sliced.columns)>, threads, stream, sliced, map, unsliced, longest,
                   vectors);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_sell);

} // namespace sparse
