// The ways for a warp to add products of 8 by 8 blocks to a block of C. Each takes two pairs at a time, of which the
// second may be missing, and is then all padding.
#pragma once
#include "formats/padding.cuh"
#include "spgemm/stored.cuh"
#include "spgemm/tensor.cuh"

namespace sparse {

template <class Stored> struct alignas(2 * sizeof(Stored)) couple { Stored first, second; };

// What lane 4g + t holds of a pair: A(g, k) and B(k, g), for k = 2t and 2t + 1.
template <class Stored> struct fragment { couple<Stored> left, right; };

struct no_shared_memory {};

// Padding times an infinity is no number, so where there are such values it has to be skipped.
template <class T, bool SkipsPadding> struct cuda_cores {
    using stored = T;
    static constexpr bool needs_tensor_cores = false;
    static constexpr int pitch = 10; // of B's couples of rows, which keeps them in different banks
    struct shared_memory {
        couple<T> left[warp_size], right[4 * pitch];
    };
    T sums[2] = {};

    __device__ static T add_term(T sum, T left, T right) {
        return SkipsPadding && (is_padding(left) || is_padding(right)) ? sum : sum + left * right;
    }

    __device__ void add_pair(fragment<T> own, shared_memory &dense) {
        int g = lane_number() / 4, t = lane_number() % 4;
        __syncwarp();
        dense.left[4 * g + t] = own.left;
        dense.right[pitch * t + g] = own.right;
        __syncwarp();
#pragma unroll
        for (int step = 0; step < 4; step++) {
            couple<T> left = dense.left[4 * g + step];
#pragma unroll
            for (int item = 0; item < 2; item++) {
                couple<T> right = dense.right[pitch * step + 2 * t + item];
                sums[item] = add_term(add_term(sums[item], left.first, right.first), left.second, right.second);
            }
        }
    }

    __device__ void add(fragment<T> first, fragment<T> second, bool has_second, shared_memory &dense) {
        add_pair(first, dense);
        if (has_second)
            add_pair(second, dense);
    }
};

// The order of k is free, so one instruction takes the even k and the next the odd.
template <class T> struct tensor_fp64 {
    using stored = T;
    using shared_memory = no_shared_memory;
    static constexpr bool needs_tensor_cores = true;
    double sums[2] = {};

    __device__ void add_pair(fragment<T> own) {
        mma_fp64(sums, own.left.first, own.right.first);
        mma_fp64(sums, own.left.second, own.right.second);
    }

    __device__ void add(fragment<T> first, fragment<T> second, bool has_second, shared_memory &) {
        add_pair(first);
        if (has_second)
            add_pair(second);
    }
};

// Both pairs go into one instruction: the blocks of A side by side, and those of B one above the other.
struct tensor_fp16 {
    using stored = half_bits;
    using shared_memory = no_shared_memory;
    static constexpr bool needs_tensor_cores = true;
    float sums[2] = {};

    __device__ static unsigned word(couple<half_bits> halves) {
        return halves.first | unsigned(halves.second) << 16;
    }

    __device__ void add(fragment<half_bits> first, fragment<half_bits> second, bool, shared_memory &) {
        mma_fp16(sums, {word(first.left), word(second.left)}, {word(first.right), word(second.right)});
    }
};

} // namespace sparse
