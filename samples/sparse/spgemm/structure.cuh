// The part of a bmSPARSE product that values have no say in: C's blocks, and the pairs of blocks that add up to each.
#pragma once
#include "formats/bitmap.cuh"
#include "spgemm/workspace.cuh"

namespace sparse {

struct block_structure {
    bitmap_pattern a, b, c;
    int pair_count;
    const int *pair_starts; // of each block of C, and the end
    const uint64_t *pairs;  // in the order of A's columns, so that sums are the same in every run

    __device__ static uint64_t pair_of(int in_a, int in_b) {
        return uint64_t(in_a) << 32 | in_b;
    }
    __device__ bitmap_block left_of(uint64_t pair) const {
        return a.block(int(pair >> 32));
    }
    __device__ bitmap_block right_of(uint64_t pair) const {
        return b.block(int(pair));
    }
};

block_structure find_structure(storage &owner, bitmap_pattern a, bitmap_pattern b, stopwatch &watch);

} // namespace sparse
