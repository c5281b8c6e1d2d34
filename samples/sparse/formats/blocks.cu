#include "formats/blocks.cuh"

#include "gpu/primitives.cuh"

namespace sparse {

block_pattern find_blocks(storage &owner, pattern matrix, int edge) {
    storage temporary;
    int rows = int(pieces(matrix.rows, edge)), columns = int(pieces(matrix.columns, edge));
    long long *places = temporary.allocate<long long>(matrix.entries);
    each_index(matrix.entries, [=] __device__(int entry) {
        places[entry] = (long long)(matrix.row_of(entry) / edge) << 32 | matrix.indices[entry] / edge;
    });
    sort(places, matrix.entries);
    int count = keep_distinct(places, matrix.entries);
    int *offsets = owner.allocate<int>(rows + 1), *indices = owner.allocate<int>(count);
    each_index(rows + 1, [=] __device__(int row) {
        offsets[row] = first_index(count, [=](int block) { return places[block] >> 32 >= row; });
    });
    each_index(count, [=] __device__(int block) { indices[block] = int(places[block] & 0xffffffff); });
    return {{rows, columns, count, offsets, indices}};
}

} // namespace sparse
