// The values of a bmSPARSE product whose structure is known.
#pragma once
#include "spgemm/engines.cuh"
#include "spgemm/product.cuh"
#include "spgemm/structure.cuh"

namespace sparse {

// Four rows of a block. Counting bits costs half as much in 32 of them.
struct alignas(8) half_block {
    unsigned bits;
    int start;
};

struct alignas(16) staged_pair {
    half_block left[2], right[2];
};

__device__ inline void split(half_block (&halves)[2], bitmap_block block) {
    halves[0] = {unsigned(block.bitmap), block.start};
    halves[1] = {unsigned(block.bitmap >> 32), block.start + __popc(unsigned(block.bitmap))};
}

// The values at a bit and at the one `Step` further on.
template <int Step, class Stored>
__device__ couple<Stored> load_couple(const Stored *values, half_block half, int bit) {
    bool has_first = half.bits >> bit & 1, has_second = half.bits >> (bit + Step) & 1;
    int first = half.start + __popc(half.bits & ((1U << bit) - 1));
    int second = Step == 1 ? first + has_first : half.start + __popc(half.bits & ((1U << (bit + Step)) - 1));
    return {has_first ? __ldg(values + first) : padding<Stored>, has_second ? __ldg(values + second) : padding<Stored>};
}

template <class Stored>
__device__ fragment<Stored> load_fragment(factor_values<Stored> values, const staged_pair &pair, bool is_there) {
    int g = lane_number() / 4, t = lane_number() % 4;
    int left_bit = block_edge * g + 2 * t, right_bit = block_edge * 2 * t + g;
    return {load_couple<1>(values.a, is_there ? pair.left[left_bit / 32] : half_block{}, left_bit % 32),
            load_couple<block_edge>(values.b, is_there ? pair.right[right_bit / 32] : half_block{}, right_bit % 32)};
}

// Each lane fetches the blocks of one pair. Otherwise every pair would wait for three loads in a row.
__device__ inline void stage_pairs(staged_pair (&staged)[warp_size], const block_structure &product, int first,
                                   int end) {
    __syncwarp();
    if (first + lane_number() < end) {
        uint64_t pair = __ldcs(product.pairs + first + lane_number());
        staged_pair own;
        split(own.left, product.left_of(pair));
        split(own.right, product.right_of(pair));
        staged[lane_number()] = own;
    }
    __syncwarp();
}

template <class T, class Sum> __device__ void store_block(T *values, bitmap_block block, const Sum (&sums)[2]) {
    unsigned bits = unsigned(block.bitmap >> 2 * lane_number());
    T *place = values + block.start + rank_of(block.bitmap, 2 * lane_number());
    if (bits & 1)
        *place++ = T(sums[0]);
    if (bits & 2)
        *place = T(sums[1]);
}

// A warp takes `span` neighbouring blocks of C, whose pairs lie end to end. Each value is written once, by one lane.
template <class Engine, int Warps, class T>
__global__ void __launch_bounds__(Warps *warp_size)
    multiply_blocks(block_structure product, factor_values<typename Engine::stored> values, T *c_values, int span) {
    __shared__ staged_pair staged[Warps][warp_size];
    __shared__ typename Engine::shared_memory engine_memory[Warps];
    int warp = threadIdx.x / warp_size, block = (blockIdx.x * Warps + warp) * span;
    if (block >= product.c.block_count)
        return;
    int end_block = min(block + span, product.c.block_count), last_end = __ldg(product.pair_starts + end_block);
    for (int pair = __ldg(product.pair_starts + block), window = pair - warp_size; block < end_block; block++) {
        bitmap_block target = product.c.block(block);
        Engine engine;
        for (int end = __ldg(product.pair_starts + block + 1); pair < end;) {
            bool has_second = pair + 1 < end;
            if (pair + has_second >= window + warp_size)
                stage_pairs(staged[warp], product, window = pair, last_end);
            const staged_pair *next = &staged[warp][pair - window];
            engine.add(load_fragment(values, next[0], true), load_fragment(values, next[has_second], has_second),
                       has_second, engine_memory[warp]);
            pair += 1 + has_second;
        }
        store_block(c_values, target, engine.sums);
    }
}

// It is the code that counts: a newer GPU can run what was built for an older one.
template <class Kernel> void check_tensor_cores(Kernel *kernel) {
    cudaFuncAttributes attributes = {};
    check(cudaFuncGetAttributes(&attributes, kernel));
    if (attributes.ptxVersion < 80)
        throw failure(sparse_fail(SPARSE_REFUSED,
                                  "Tensor Cores need a GPU and a build for sm_80 or later, and this build is for sm_%d",
                                  attributes.ptxVersion));
}

template <class Engine, class T>
void multiply_values(const block_structure &product, spgemm_plan plan, factor_values<typename Engine::stored> values,
                     T *c_values) {
    auto kernel = plan.warps == 2   ? multiply_blocks<Engine, 2, T>
                  : plan.warps == 4 ? multiply_blocks<Engine, 4, T>
                                    : multiply_blocks<Engine, 8, T>;
    if (Engine::needs_tensor_cores)
        check_tensor_cores(kernel);
    launch_blocks(kernel, pieces(product.c.block_count, plan.warps * plan.span), plan.warps * warp_size, nullptr,
                  product, values, c_values, plan.span);
}

} // namespace sparse
