// The directive that chooses a plan for C = A B. A trial is a whole product, from CSR to CSR.
#include "spgemm/product.cuh"
#include "spgemm/trial.cuh"

// A macro, so that the log has the methods' names.
#define METHOD original_method

namespace sparse {

static bool is_candidate(spgemm_method method, int warps, int span, int options) {
    spgemm_plan plan = {method, warps, span};
    return spgemm_plan_exists(plan) && (method != SPGEMM_TENSOR_FP16 || options & SPGEMM_ALLOW_FP16) &&
           !(spgemm_plan_uses_cusparse(plan) && options & SPGEMM_OWN_METHODS);
}

// Each array is an argument of its own, so that gputune knows the type of its elements.
template <class T>
static void reference_digest(int rows, int inner, int columns, const int *a_offsets, const int *a_indices,
                             const T *a_values, const int *b_offsets, const int *b_indices, const T *b_values,
                             int stride, const double *allowed, double *scores, unsigned *hashes) {
    digest_on_cpu<T>({{rows, inner, a_offsets[rows], a_offsets, a_indices}, a_values},
                     {{inner, columns, b_offsets[inner], b_offsets, b_indices}, b_values},
                     {stride, allowed, scores, hashes});
}

// The last run of the region is the winner's. The options are part of the shape, since the requirement reads them.
template <class T>
static void choose_plan(trials *stage, csr<T> a, csr<T> b, digest into, unsigned long long a_structure,
                        unsigned long long b_structure, int range, int options, spgemm_plan original) {
    int rows = a.rows, inner = b.rows, columns = b.columns, stride = into.stride;
    const int *a_offsets = a.offsets, *a_indices = a.indices, *b_offsets = b.offsets, *b_indices = b.indices;
    const T *a_values = a.values, *b_values = b.values;
    const double *allowed = into.allowed;
    double *scores = into.scores;
    unsigned *hashes = into.hashes;
    spgemm_method original_method = original.method;
    int warps = original.warps, span = original.span;
#pragma gputune name(spgemm) key(a_structure, b_structure, range, original_method)
#pragma gputune param(METHOD: SPGEMM_CUDA_CORES, SPGEMM_TENSOR_FP64, SPGEMM_TENSOR_FP16, SPGEMM_CUSPARSE_1, \
    SPGEMM_CUSPARSE_2, SPGEMM_CUSPARSE_3, SPGEMM_CUSPARSE_REUSE)
#pragma gputune param(warps: 1, 2, 4, 8) param(span: 1, 4, 16)
#pragma gputune require(is_candidate(METHOD, warps, span, options))
#pragma gputune out(scores[0:rows], hashes[0:rows]) tolerance(abs: 1, rel: 0)
#pragma gputune reference(reference_digest(rows, inner, columns, a_offsets, a_indices, a_values, b_offsets, b_indices, \
    b_values, stride, allowed, scores, hashes))
    run_trial<T>(stage, {METHOD, warps, span}, {stride, allowed, scores, hashes});
}

template <class T>
static spgemm_product *tune(const spgemm_workspace &workspace, const sparse_matrix &first, const sparse_matrix &second,
                            int options, spgemm_plan original) {
    storage temporary;
    csr<T> a = first.as_csr<T>(), b = second.as_csr<T>();
    value_range range = std::max(range_of(a), &first == &second ? FITS_FP16 : range_of(b));
    bool is_half = range == FITS_FP16 && options & SPGEMM_ALLOW_FP16;
    range = is_half ? range : std::max(range, FINITE);
    std::shared_ptr<trials> stage = begin_trials(workspace, first, second);
    digest into = prepare_digest(temporary, a, b, first.precision, is_half);
    choose_plan(stage.get(), a, b, into, first.structure, second.structure, range, options, original);
    return take_product(stage.get());
}

static sparse_status tune_from(spgemm_product **product, spgemm_workspace *workspace, const sparse_matrix *a,
                               const sparse_matrix *b, int options, spgemm_plan original) {
    return report([&] {
        check_factors(workspace, a, b);
        if (options & ~(SPGEMM_OWN_METHODS | SPGEMM_ALLOW_FP16))
            throw failure(sparse_fail(SPARSE_BAD_INPUT, "%d is no sum of options", options));
        *product = (a->precision == SPARSE_FLOAT ? tune<float> : tune<double>)(*workspace, *a, *b, options, original);
    });
}

} // namespace sparse

// gputune tunes only a region that works as written. Where one plan finds no memory, it is written with a leaner one.
sparse_status spgemm_tune(spgemm_product **product, spgemm_workspace *workspace, const sparse_matrix *a,
                          const sparse_matrix *b, int options) {
    *product = nullptr;
    const spgemm_plan originals[] = {spgemm_plan_untuned(), {SPGEMM_CUSPARSE_2, 1, 1}, {SPGEMM_CUSPARSE_3, 1, 1}};
    for (spgemm_plan original : originals) {
        if (options & SPGEMM_OWN_METHODS && spgemm_plan_uses_cusparse(original))
            break;
        sparse_status status = sparse::tune_from(product, workspace, a, b, options, original);
        if (status != SPARSE_NO_MEMORY && status != SPARSE_REFUSED)
            return status;
    }
    sparse_status status = spgemm_create(product, workspace, a, b, spgemm_plan_untuned());
    if (*product)
        (*product)->facts.is_fallback = true;
    return status;
}
