// A matrix with rising columns in each row, which bmSPARSE and cuSPARSE's SpGEMM both need.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

struct tidy_pattern : pattern {
    // For each entry, a range of `sources`: the given entries that add up to it. Null if the matrix was tidy as given.
    const int *source_starts;
    const uint64_t *sources;
};

tidy_pattern tidy(storage &owner, pattern given);

template <class T> const T *tidy_values(storage &owner, tidy_pattern matrix, const T *given) {
    if (!matrix.sources)
        return given;
    T *values = owner.allocate<T>(matrix.entries);
    each_index(matrix.entries, [=] __device__(int entry) {
        double sum = 0;
        for (int source = matrix.source_starts[entry]; source < matrix.source_starts[entry + 1]; source++)
            sum += given[matrix.sources[source]];
        values[entry] = T(sum);
    });
    return values;
}

} // namespace sparse
