// Lists each pair A(I, K), B(K, J) whose product has an entry, sorts the pairs by (I, J), and multiplies their bitmaps.
#include "spgemm/structure.cuh"

#include "gpu/primitives.cuh"
#include "spgemm/product.cuh"

namespace sparse {

constexpr uint64_t first_column = 0x0101010101010101;

// The places at which an entry of B's block would meet one of this block of A: row k, if this has column k.
__device__ static uint64_t places_met_by(uint64_t bitmap) {
    uint64_t places = 0;
    for (int inner = 0; inner < block_edge; inner++)
        places |= bitmap & first_column << inner ? 0xffULL << block_edge * inner : 0;
    return places;
}

// Multiplying a column by a row copies the row to each place that the column has, and nothing carries.
__device__ static uint64_t multiply_bitmaps(uint64_t left, uint64_t right) {
    uint64_t product = 0;
    for (int inner = 0; inner < block_edge; inner++)
        product |= (left >> inner & first_column) * row_of_bitmap(right, inner);
    return product;
}

struct pair_counter {
    int *counts;

    __device__ void take(int, int, int, int) const {}
    __device__ void finish(int in_a, int count) const {
        counts[in_a] = count;
    }
};

struct pair_writer {
    const int *starts, *block_rows; // for each block of A
    place_code code;
    uint64_t *keys, *pairs;

    __device__ void take(int in_a, int in_b, int block_column, int rank) const {
        keys[starts[in_a] + rank] = code.key(block_rows[in_a], block_column);
        pairs[starts[in_a] + rank] = block_structure::pair_of(in_a, in_b);
    }
    __device__ void finish(int, int) const {}
};

// A warp tries one block of A against a block row of B.
template <class Taker> __global__ static void filter_pairs(bitmap_pattern a, bitmap_pattern b, Taker taker) {
    int in_a = warp_number(), lane = lane_number(), count = 0;
    if (in_a >= a.block_count)
        return;
    bitmap_block left = a.block(in_a);
    uint64_t places = places_met_by(left.bitmap);
    for (int first = b.offsets[left.column], end = b.offsets[left.column + 1]; first < end; first += warp_size) {
        bitmap_block right = first + lane < end ? b.block(first + lane) : bitmap_block{};
        unsigned kept = __ballot_sync(whole_warp, (right.bitmap & places) != 0);
        if (kept >> lane & 1)
            taker.take(in_a, first + lane, right.column, count + rank_of(kept, lane));
        count += __popc(kept);
    }
    if (lane == 0)
        taker.finish(in_a, count);
}

static ranges count_pairs(storage &temporary, bitmap_pattern a, bitmap_pattern b) {
    int *counts = temporary.allocate<int>(a.block_count);
    launch(filter_pairs<pair_counter>, (long long)a.block_count * warp_size, nullptr, a, b, pair_counter{counts});
    ranges layout = lay_out(temporary, a.block_count, [=] __device__(int block) { return counts[block]; });
    if (layout.total > SPARSE_MOST_ENTRIES)
        throw failure(
            sparse_fail(SPARSE_NO_MEMORY,
                        "the product is too large for bmSPARSE: it has %lld pairs of blocks, and there is room for %d",
                        layout.total, SPARSE_MOST_ENTRIES));
    return layout;
}

static const int *block_row_of_each(storage &owner, bitmap_pattern matrix) {
    int *rows = owner.allocate<int>(matrix.block_count);
    each_index(matrix.block_count,
               [=] __device__(int block) { rows[block] = range_holding(matrix.offsets, matrix.block_rows(), block); });
    return rows;
}

static bitmap_pattern multiply_symbolically(storage &owner, block_structure product, place_code code, groups places) {
    storage temporary(owner.source);
    bitmap_block *blocks = owner.allocate<bitmap_block>(places.count);
    each_index(places.count, [=] __device__(int block) {
        uint64_t bitmap = 0;
        for (int pair = places.starts[block]; pair < places.starts[block + 1] && ~bitmap; pair++)
            bitmap |= multiply_bitmaps(product.left_of(product.pairs[pair]).bitmap,
                                       product.right_of(product.pairs[pair]).bitmap);
        blocks[block] = {bitmap, code.column(places.keys[block]), 0};
    });
    ranges values =
        lay_out(temporary, places.count, [=] __device__(int block) { return __popcll(blocks[block].bitmap); });
    check_entries(values.total, "");
    each_index(places.count, [=] __device__(int block) { blocks[block].start = values.offsets[block]; });
    const int *offsets = row_offsets(owner, product.a.block_rows(), code, places);
    return {product.a.rows, product.b.columns, int(values.total), places.count, offsets, blocks};
}

block_structure find_structure(storage &owner, bitmap_pattern a, bitmap_pattern b, stopwatch &watch) {
    storage temporary(owner.source);
    place_code code(a.block_rows(), b.block_columns());
    ranges layout = count_pairs(temporary, a, b);
    uint64_t *keys = temporary.allocate<uint64_t>(layout.total), *pairs = owner.allocate<uint64_t>(layout.total);
    pair_writer writer = {layout.offsets, block_row_of_each(temporary, a), code, keys, pairs};
    launch(filter_pairs<pair_writer>, (long long)a.block_count * warp_size, nullptr, a, b, writer);
    watch.mark(SPGEMM_PAIR);

    groups places = group_by_key(owner, temporary, keys, pairs, int(layout.total), code.bits);
    watch.mark(SPGEMM_SORT);

    block_structure product = {a, b, {}, int(layout.total), places.starts, pairs};
    product.c = multiply_symbolically(owner, product, code, places);
    watch.mark(SPGEMM_SYMBOLIC);
    return product;
}

} // namespace sparse
