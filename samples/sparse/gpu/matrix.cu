#include "gpu/matrix.cuh"

#include "host/csr.h"
#include <cfloat>
#include <cmath>
#include <xxhash.h>

namespace sparse {

static std::vector<int> host_copy(const int *from, int count) {
    std::vector<int> copy(count);
    fetch(copy.data(), from, count);
    return copy;
}

static uint64_t hash(const std::vector<int> &numbers, uint64_t seed) {
    return XXH3_64bits_withSeed(numbers.data(), numbers.size() * sizeof(int), seed);
}

static bool is_tidy(const std::vector<int> &offsets, const std::vector<int> &indices) {
    for (size_t row = 0; row + 1 < offsets.size(); row++)
        for (int entry = offsets[row] + 1; entry < offsets[row + 1]; entry++)
            if (indices[entry] <= indices[entry - 1])
                return false;
    return true;
}

static void check_given(const void *array, bool is_needed, const char *name) {
    if (is_needed && !array)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "the matrix's %s are null", name));
}

static sparse_matrix upload(sparse_precision precision, int rows, int columns, const int *given_offsets,
                            const int *given_indices, const void *values) {
    if (precision != SPARSE_DOUBLE && precision != SPARSE_FLOAT)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "the precision is SPARSE_DOUBLE or SPARSE_FLOAT"));
    check(sparse_check_size(rows, columns, 0));
    check_given(given_offsets, true, "offsets");
    std::vector<int> offsets = host_copy(given_offsets, rows + 1);
    check(sparse_check_offsets(offsets.data(), rows));
    int entries = offsets[rows];
    check_given(given_indices, entries, "indices");
    check_given(values, entries, "values");
    std::vector<int> indices = host_copy(given_indices, entries);
    check(sparse_check_indices(indices.data(), entries, columns));

    auto arrays = std::make_shared<storage>();
    size_t value_bytes = entries * (precision == SPARSE_FLOAT ? sizeof(float) : sizeof(double));
    return {precision,
            {rows, columns, entries, arrays->copy(given_offsets, rows + 1), arrays->copy(given_indices, entries),
             is_tidy(offsets, indices)},
            arrays->copy(static_cast<const char *>(values), value_bytes),
            sparse_longest_row(offsets.data(), rows),
            hash(indices, hash(offsets, columns)),
            arrays};
}

static std::vector<float> rounded_values(const sparse_csr &csr) {
    check(sparse_check_size(csr.rows, csr.columns, 0));
    check(sparse_check_offsets(csr.offsets, csr.rows));
    std::vector<float> rounded(csr.offsets[csr.rows]);
    for (size_t entry = 0; entry < rounded.size(); entry++) {
        if (std::isfinite(csr.values[entry]) && std::fabs(csr.values[entry]) > FLT_MAX)
            throw failure(sparse_fail(SPARSE_BAD_INPUT, "the value %g is too large for a float", csr.values[entry]));
        rounded[entry] = float(csr.values[entry]);
    }
    return rounded;
}

} // namespace sparse

sparse_status sparse_matrix_create(sparse_matrix **matrix, sparse_precision precision, int rows, int columns,
                                   const int *offsets, const int *indices, const void *values) {
    *matrix = nullptr;
    return sparse::report([&] {
        sparse::check(cudaDeviceSynchronize()); // any stream may still be filling the arrays
        sparse_matrix uploaded = sparse::upload(precision, rows, columns, offsets, indices, values);
        // A copy between device arrays returns early, and the caller may now change its own.
        sparse::check(cudaDeviceSynchronize());
        *matrix = new sparse_matrix(uploaded);
    });
}

sparse_status sparse_matrix_upload(sparse_matrix **matrix, sparse_precision precision, const sparse_csr *csr) {
    *matrix = nullptr;
    return sparse::report([&] {
        bool needs_rounding = precision == SPARSE_FLOAT && csr->offsets && csr->values;
        std::vector<float> rounded = needs_rounding ? sparse::rounded_values(*csr) : std::vector<float>();
        const void *values = needs_rounding ? static_cast<const void *>(rounded.data()) : csr->values;
        sparse::check(
            sparse_matrix_create(matrix, precision, csr->rows, csr->columns, csr->offsets, csr->indices, values));
    });
}

void sparse_matrix_destroy(sparse_matrix *matrix) {
    delete matrix;
}
