#include "formats/hot.cuh"

#include "gpu/primitives.cuh"
#include <algorithm>
#include <climits>

namespace sparse {

// The low half of each key is a column, the most used first. Returns how many are used at all.
static int rank_columns(long long *keys, pattern matrix) {
    storage temporary;
    int *uses = filled(temporary, matrix.columns, 0), *used_count = filled(temporary, 1, 0);
    each_index(matrix.entries, [=] __device__(int entry) {
        if (atomicAdd(uses + matrix.indices[entry], 1) == 0)
            atomicAdd(used_count, 1);
    });
    each_index(matrix.columns,
               [=] __device__(int column) { keys[column] = (long long)(INT_MAX - uses[column]) << 32 | column; });
    sort(keys, matrix.columns);
    return to_host(used_count);
}

packing plan_packing(storage &owner, storage &temporary, pattern matrix, int most_hot) {
    long long *keys = temporary.allocate<long long>(matrix.columns);
    int count = rank_columns(keys, matrix), hot_count = std::min(most_hot, count);
    // Each of the two groups keeps the order of x, so that packing reads it in two sweeps.
    each_index(count,
               [=] __device__(int rank) { keys[rank] = (long long)(rank >= hot_count) << 32 | int(keys[rank]); });
    sort(keys, count);
    int *columns = owner.allocate<int>(count), *places = temporary.allocate<int>(matrix.columns);
    each_index(count, [=] __device__(int place) {
        columns[place] = int(keys[place]);
        places[columns[place]] = place;
    });
    return {hot_count, count, columns, places};
}

hot_columns recode(storage &owner, packing order, const int *columns, int count) {
    int *places = owner.allocate<int>(count);
    each_index(count, [=] __device__(int position) {
        places[position] = columns[position] == no_column ? no_column : order.places[columns[position]];
    });
    return {{places}, order.hot_count};
}

} // namespace sparse
