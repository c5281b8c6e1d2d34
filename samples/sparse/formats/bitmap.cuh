// bmSPARSE: the 8 by 8 blocks that hold entries, each as a bitmap and its values without padding. The entry in a
// block's row r and column c has bit 8r + c, and values lie in the order of their bits. So a block row's values take
// the same range as its eight rows do in CSR.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

constexpr int block_edge = 8;

// How many entries come before the one at this bit.
__device__ inline int rank_of(uint64_t bitmap, int bit) {
    return __popcll(bitmap & ((1ULL << bit) - 1));
}

__device__ inline unsigned row_of_bitmap(uint64_t bitmap, int row) {
    return unsigned(bitmap >> block_edge * row) & 0xff;
}

// One load of 16 bytes fetches it.
struct alignas(16) bitmap_block {
    uint64_t bitmap;
    int column; // in blocks
    int start;  // of its values
};

struct bitmap_pattern {
    int rows, columns, entries, block_count;
    const int *offsets; // of each block row's blocks, whose columns rise
    const bitmap_block *blocks;

    // Through the read-only cache, which lets the compiler move the load ahead of stores.
    __device__ bitmap_block block(int index) const {
        ulonglong2 words = __ldg(reinterpret_cast<const ulonglong2 *>(blocks + index));
        return {words.x, int(words.y), int(words.y >> 32)};
    }
    __host__ __device__ int block_rows() const {
        return int(pieces(rows, block_edge));
    }
    __host__ __device__ int block_columns() const {
        return int(pieces(columns, block_edge));
    }
};

// The matrix must be tidy.
bitmap_pattern find_bitmaps(storage &owner, pattern matrix);
const int *csr_offsets(storage &owner, bitmap_pattern matrix);

// One entry, with its place among the values of either format.
struct entry_link {
    int column, in_csr, in_blocks;
};

// A warp walks a block row four blocks at a time, with a lane for each of their columns. So it meets one row's entries
// side by side, and the CSR arrays are written in whole sectors.
template <class Visit> __global__ void link_entries_kernel(bitmap_pattern matrix, const int *row_offsets, Visit visit) {
    int block_row = warp_number(), lane = lane_number(), column = lane % block_edge, cursors[block_edge];
    if (block_row >= matrix.block_rows())
        return;
#pragma unroll
    for (int row = 0; row < block_edge; row++)
        cursors[row] = row_offsets[min(block_row * block_edge + row, matrix.rows)];
    int end = matrix.offsets[block_row + 1];
    for (int first = matrix.offsets[block_row]; first < end; first += warp_size / block_edge) {
        bitmap_block block = first + lane / block_edge < end ? matrix.block(first + lane / block_edge) : bitmap_block{};
#pragma unroll
        for (int row = 0; row < block_edge; row++) {
            int bit = row * block_edge + column;
            unsigned present = __ballot_sync(whole_warp, block.bitmap >> bit & 1);
            if (present >> lane & 1)
                visit(entry_link{block.column * block_edge + column, cursors[row] + rank_of(present, lane),
                                 block.start + rank_of(block.bitmap, bit)});
            cursors[row] += __popc(present);
        }
    }
}

// Calls `visit` for each entry, which is all that moving values in either direction needs.
template <class Visit> void link_entries(bitmap_pattern matrix, const int *row_offsets, Visit visit) {
    launch(link_entries_kernel<Visit>, (long long)matrix.block_rows() * warp_size, nullptr, matrix, row_offsets, visit);
}

} // namespace sparse
