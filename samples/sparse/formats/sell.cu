// SELL-C-sigma with one warp for each slice, so C is 32 divided by the lanes that share a row.
#include "formats/hot.cuh"
#include "formats/long_rows.cuh"
#include "formats/slices.cuh"
#include <algorithm>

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

template <class T, class Columns> struct sell {
    int rows, count, lane_bits;
    const int *offsets, *order;
    entries<T, Columns> sliced, unsliced;
    long_rows<T> longest;

    __device__ void multiply_slice(int index, const operands<T> &vectors) const {
        int lane = threadIdx.x % warp_size, lanes = 1 << lane_bits;
        int rank = index * (warp_size >> lane_bits) + (lane >> lane_bits);
        int row = rank >= rows || lane & (lanes - 1) ? -1 : order ? __ldcs(order + rank) : rank;
        T sum = sliced.sum_terms(vectors.x, __ldg(offsets + index) + lane, warp_size, __ldg(offsets + index + 1));
        sum = sum_lanes(sum, lanes);
        if (row >= 0)
            vectors.store(row, sum);
    }

    // A warp's task is a chunk of a long row, or after those a slice.
    __host__ __device__ int tasks() const {
        return longest.count + count;
    }
    __device__ void carry_out(int task, const operands<T> &vectors) const {
        if (task < longest.count)
            longest.multiply(task, unsliced, vectors);
        else
            multiply_slice(task - longest.count, vectors);
    }
};

template <class T, class Columns>
__global__ static void __launch_bounds__(block_size) multiply_sell(sell<T, Columns> matrix, operands<T> vectors) {
    if (warp_number() < matrix.tasks())
        matrix.carry_out(warp_number(), vectors);
}

constexpr int resident_block_size = 1024;

// The blocks take turns through the tasks, and a block's next one goes to whichever of its warps is free.
template <class T>
__global__ static void __launch_bounds__(resident_block_size, 1)
    multiply_hot_sell(sell<T, hot_columns> matrix, operands<T> vectors) {
    __shared__ int turns;
    if (threadIdx.x == 0)
        turns = 0;
    load_hot_elements(vectors.x, matrix.sliced.columns.hot_count);
    for (;;) {
        int turn = threadIdx.x % warp_size ? 0 : atomicAdd(&turns, 1);
        int task = __shfl_sync(whole_warp, turn, 0) * gridDim.x + blockIdx.x;
        if (task >= matrix.tasks())
            return;
        matrix.carry_out(task, vectors);
    }
}

template <class T, class Encode> static auto make_sell(storage &owner, csr<T> matrix, sparse_plan plan, Encode encode) {
    slicing shape = {warp_size / plan.lanes, plan.sigma, plan.lanes, most_entries_per_lane * plan.lanes};
    long_rows<T> longest = find_long_rows<T>(owner, matrix, is_longer{matrix, shape.longest});
    slices<T> layout = slice(owner, matrix, shape, longest.count > 0);
    auto sliced = entries_of(layout.values, encode(layout.columns, layout.slots));
    auto unsliced = entries_of(matrix.values, encode(matrix.indices, longest.count ? matrix.entries : 0));
    return sell<T, decltype(sliced.columns)>{
        matrix.rows, layout.count, __builtin_ctz(plan.lanes), layout.offsets, layout.order, sliced, unsliced, longest};
}

static int device_attribute(cudaDeviceAttr attribute) {
    int device = 0, value = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

template <class T> static multiplier<T> convert_to_hot_sell(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    // The rest stays L1, where loads in flight need room.
    int shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) * 5 / 6;
    check(cudaFuncSetAttribute(multiply_hot_sell<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    storage temporary;
    packing order = plan_packing(owner, temporary, matrix, shared_bytes / sizeof(T));
    T *packed = owner.allocate<T>(order.count);
    auto converted = make_sell(owner, matrix, plan,
                               [&](const int *columns, int count) { return recode(owner, order, columns, count); });
    int blocks = std::min(device_attribute(cudaDevAttrMultiProcessorCount), converted.tasks());
    return [=](operands<T> vectors, cudaStream_t stream) {
        cudaLaunchConfig_t config = {
            dim3(blocks), dim3(resident_block_size), order.hot_count * sizeof(T), stream, nullptr, 0};
        pack(order, vectors.x, packed, stream);
        vectors.x = packed;
        check(cudaLaunchKernelEx(&config, multiply_hot_sell<T>, converted, vectors));
    };
}

template <class T> multiplier<T> convert_to_sell(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    if (plan.indexing == SPARSE_HOT_COLUMNS)
        return convert_to_hot_sell(owner, matrix, plan);
    return with_indexing(owner, plan, [&](auto encode) -> multiplier<T> {
        auto converted = make_sell(owner, matrix, plan, encode);
        return [=](operands<T> vectors, cudaStream_t stream) {
            launch(multiply_sell<T, decltype(converted.sliced.columns)>, (long long)converted.tasks() * warp_size,
                   stream, converted, vectors);
        };
    });
}

INSTANTIATE_CONVERSION(convert_to_sell);

} // namespace sparse
