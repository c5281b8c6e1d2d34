#include "spgemm/trial.cuh"

#include "spgemm/product.cuh"
#include "spgemm/stored.cuh"
#include <string>

namespace sparse {

struct trials {
    const spgemm_workspace &workspace;
    const sparse_matrix &a, &b;
    std::unique_ptr<spgemm_product> latest;
    int count;

    // The pool would go on holding as much as the greediest plan took.
    ~trials() {
        if (count > 1)
            workspace.shared->memory.trim();
    }
};

template <class T> static void widen_range(int *range, csr<T> matrix) {
    each_index(matrix.entries, [=] __device__(int entry) {
        T value = matrix.values[entry];
        int own = fits<half_bits>(value) ? FITS_FP16 : fits<T>(value) ? FINITE : NOT_FINITE;
        if (own > FITS_FP16 && own > __ldcg(range))
            atomicMax(range, own);
    });
}

template <class T> value_range range_of(csr<T> a, csr<T> b) {
    storage temporary;
    int *range = filled<int>(temporary, 1, FITS_FP16);
    widen_range(range, a);
    widen_range(range, b);
    return value_range(to_host(range));
}

std::shared_ptr<trials> begin_trials(const spgemm_workspace &workspace, const sparse_matrix &a,
                                     const sparse_matrix &b) {
    return std::shared_ptr<trials>(new trials{workspace, a, b, nullptr, 0});
}

template <class T> void run_trial(trials *self, spgemm_plan plan, digest into) {
    self->count++;
    self->latest.reset();
    self->latest = make_spgemm(self->workspace, self->a, self->b, plan);
    take_digest(csr<T>{self->latest->c, static_cast<const T *>(self->latest->values)}, into);
}

spgemm_product *take_product(trials *self) {
    check(cudaDeviceSynchronize());
    return self->latest.release();
}

sparse_status multiply_frugally(spgemm_product **product, spgemm_workspace *workspace, const sparse_matrix *a,
                                const sparse_matrix *b, bool allows_cusparse) {
    sparse_status status = spgemm_create(product, workspace, a, b, spgemm_plan_untuned());
    if (status != SPARSE_NO_MEMORY || !allows_cusparse)
        return status;
    std::string first_cause = sparse_error();
    for (spgemm_method method : {SPGEMM_CUSPARSE_1, SPGEMM_CUSPARSE_2, SPGEMM_CUSPARSE_3}) {
        status = spgemm_create(product, workspace, a, b, {method, 1, 1});
        if (status != SPARSE_NO_MEMORY && status != SPARSE_REFUSED)
            return status;
    }
    return sparse_fail(SPARSE_NO_MEMORY, "%s; cuSPARSE cannot compute it either", first_cause.c_str());
}

template value_range range_of(csr<float>, csr<float>);
template value_range range_of(csr<double>, csr<double>);
template void run_trial<float>(trials *, spgemm_plan, digest);
template void run_trial<double>(trials *, spgemm_plan, digest);

} // namespace sparse
