#include "formats/bitmap.cuh"

#include "gpu/primitives.cuh"
#include <climits>

namespace sparse {

constexpr int past_the_end = INT_MAX;

// A row's entries, one block at a time.
struct row_reader {
    const int *next, *end;
    int column;

    __device__ row_reader(pattern matrix, long long row)
        : next(matrix.indices + matrix.offsets[row < matrix.rows ? row : matrix.rows]),
          end(row < matrix.rows ? matrix.indices + matrix.offsets[row + 1] : next) {
        advance();
    }
    __device__ void advance() {
        column = next < end ? __ldg(next++) : past_the_end;
    }
    __device__ unsigned take_block(int block_column) {
        unsigned bits = 0;
        for (; column != past_the_end && column / block_edge == block_column; advance())
            bits |= 1U << column % block_edge;
        return bits;
    }
};

template <class T, class Combine> __device__ static T across_rows(T value, Combine combine) {
    for (int distance = 1; distance < block_edge; distance *= 2)
        value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
    return value;
}

// Eight lanes merge the rows of a block row, which gives its blocks in order without a sort. It is run twice: to count
// them, and then with their `offsets` to write them.
template <bool Writes>
__global__ static void merge_rows(pattern matrix, int *counts, const int *offsets, bitmap_block *blocks) {
    long long row = thread_number();
    bool is_leader = row % block_edge == 0 && row < matrix.rows;
    int count = 0, start = is_leader ? matrix.offsets[row] : 0,
        first = Writes && is_leader ? offsets[row / block_edge] : 0;
    for (row_reader reader(matrix, row); __ballot_sync(whole_warp, reader.column != past_the_end);) {
        int least = across_rows(reader.column, [](int left, int right) { return min(left, right); });
        uint64_t bitmap = uint64_t(reader.take_block(least / block_edge)) << row % block_edge * block_edge;
        if constexpr (Writes) {
            bitmap = across_rows(bitmap, [](uint64_t left, uint64_t right) { return left | right; });
            if (is_leader && bitmap)
                blocks[first + count] = {bitmap, least / block_edge, start};
            start += __popcll(bitmap);
        }
        count += least != past_the_end;
    }
    if (!Writes && is_leader)
        counts[row / block_edge] = count;
}

bitmap_pattern find_bitmaps(storage &owner, pattern matrix) {
    storage temporary(owner.source);
    int block_rows = int(pieces(matrix.rows, block_edge)), *counts = temporary.allocate<int>(block_rows);
    launch(merge_rows<false>, matrix.rows, nullptr, matrix, counts, nullptr, nullptr);
    ranges layout = lay_out(owner, block_rows, [=] __device__(int block_row) { return counts[block_row]; });
    bitmap_block *blocks = owner.allocate<bitmap_block>(layout.total);
    launch(merge_rows<true>, matrix.rows, nullptr, matrix, nullptr, layout.offsets, blocks);
    return {matrix.rows, matrix.columns, matrix.entries, int(layout.total), layout.offsets, blocks};
}

const int *csr_offsets(storage &owner, bitmap_pattern matrix) {
    int *offsets = owner.allocate<int>(matrix.rows + 1);
    each_index(matrix.rows + 1, [=] __device__(int row) {
        int first = matrix.offsets[row / block_edge],
            end = row % block_edge ? matrix.offsets[row / block_edge + 1] : first;
        int offset = first < matrix.block_count ? matrix.block(first).start : matrix.entries;
#pragma unroll 8
        for (int block = first; block < end; block++)
            offset += rank_of(matrix.block(block).bitmap, row % block_edge * block_edge);
        offsets[row] = offset;
    });
    return offsets;
}

} // namespace sparse
