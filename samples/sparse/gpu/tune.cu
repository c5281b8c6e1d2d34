// The one directive that chooses a plan. Its region multiplies vectors of our own, so the program's are never part of
// a trial, and its later products go straight to the winner's kernel.
#include "gpu/rehearsal.cuh"
#include "host/numbers.h"

// As written, the region runs sparse_plan_untuned().
#define FORMAT SPARSE_MERGE
#define INDEXING SPARSE_32_BIT

namespace sparse {

template <class T>
static void score_on_cpu(int rows, const int *offsets, const int *indices, const T *values, const T *x,
                         const double *allowed, double *scores) {
    for (int row = 0; row < rows; row++) {
        long double sum = 0;
        for (int entry = offsets[row]; entry < offsets[row + 1]; entry++)
            sum += (long double)values[entry] * x[indices[entry]];
        scores[row] = score_of(double(sum), allowed[row]);
    }
}

static bool is_candidate(sparse_format format, int lanes, int sigma, int size, sparse_indexing indexing,
                         bool allows_cusparse) {
    sparse_plan plan = {format, lanes, sigma, size, indexing};
    return sparse_plan_exists(plan) && (allows_cusparse || !sparse_plan_uses_cusparse(plan));
}

// The last run of the region is the winner's, and leaves its plan in `chosen`.
template <class T>
static sparse_plan choose_plan(rehearsal *stage, csr<T> matrix, props<T> vectors, unsigned long long structure,
                               bool allows_cusparse) {
    int rows = matrix.rows;
    const int *offsets = matrix.offsets, *indices = matrix.indices;
    const T *values = matrix.values, *x = vectors.x;
    const double *allowed = vectors.allowed;
    T *y = vectors.y;
    double *scores = vectors.scores;
    int lanes = 1, sigma = 1, size = 7;
    sparse_plan chosen = {};
#pragma gputune name(spmv) key(structure, allows_cusparse)
#pragma gputune param(FORMAT: SPARSE_MERGE, SPARSE_CSR, SPARSE_ADAPTIVE, SPARSE_SELL, SPARSE_ELL, SPARSE_DIA, \
    SPARSE_BSR, SPARSE_COO, SPARSE_HYB, SPARSE_BITMAP, SPARSE_CUSPARSE_CSR1, SPARSE_CUSPARSE_CSR2, \
    SPARSE_CUSPARSE_COO1, SPARSE_CUSPARSE_COO2, SPARSE_CUSPARSE_SELL, SPARSE_CUSPARSE_BSR, \
    SPARSE_CUSPARSE_BSR_COLUMNS)
#pragma gputune param(lanes: 1..32 by *2) param(sigma: 1, 256, 4096, 65536)
#pragma gputune param(size: 1, 2, 3, 4, 6, 7, 8, 32, 64, 128)
#pragma gputune param(INDEXING: SPARSE_32_BIT, SPARSE_16_BIT, SPARSE_HOT_COLUMNS)
#pragma gputune require(is_candidate(FORMAT, lanes, sigma, size, INDEXING, allows_cusparse))
#pragma gputune out(scores[0:rows]) scratch(y, chosen) tolerance(abs: 1, rel: 0)
#pragma gputune reference(score_on_cpu(rows, offsets, indices, values, x, allowed, scores))
    {
        chosen = {FORMAT, lanes, sigma, size, INDEXING};
        rehearse(stage, chosen, x, y, allowed, scores);
    }
    return chosen;
}

template <class T> static sparse_product *tune(const sparse_matrix &matrix, sparse_candidates candidates) {
    storage temporary;
    std::shared_ptr<rehearsal> stage = begin_rehearsal(matrix);
    props<T> vectors = make_props(temporary, matrix.as_csr<T>(), matrix.precision);
    sparse_plan plan =
        choose_plan(stage.get(), matrix.as_csr<T>(), vectors, matrix.structure, candidates == SPARSE_ALL_FORMATS);
    check(cudaDeviceSynchronize());
    return take_product(stage.get(), plan);
}

} // namespace sparse

sparse_status sparse_product_tune(sparse_product **product, const sparse_matrix *matrix, sparse_candidates candidates) {
    *product = nullptr;
    sparse_status status = sparse::report([&] {
        *product = matrix->precision == SPARSE_FLOAT ? sparse::tune<float>(*matrix, candidates)
                                                     : sparse::tune<double>(*matrix, candidates);
    });
    // A stored winner may not fit in what is free today.
    bool falls_back = status == SPARSE_NO_MEMORY || status == SPARSE_REFUSED;
    return falls_back ? sparse_product_create(product, matrix, sparse_plan_untuned()) : status;
}
