// Which square blocks of a matrix hold entries, as the pattern of a smaller matrix.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

struct block_pattern : pattern {
    // The number of the block at this place, which must hold an entry.
    __device__ int find(int block_row, int block_column) const {
        const int *own = indices + offsets[block_row];
        return offsets[block_row] + first_index(length(block_row), [=](int each) { return own[each] >= block_column; });
    }
};

block_pattern find_blocks(storage &owner, pattern matrix, int edge);

} // namespace sparse
