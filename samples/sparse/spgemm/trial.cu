#include "spgemm/trial.cuh"

#include "spgemm/product.cuh"
#include "spgemm/stored.cuh"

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

template <class T> value_range range_of(csr<T> given) {
    storage temporary;
    tidy_pattern matrix = tidy(temporary, given);
    const T *values = tidy_values(temporary, matrix, given.values);
    int *range = filled<int>(temporary, 1, FITS_FP16);
    each_index(matrix.entries, [=] __device__(int entry) {
        int own = fits<half_bits>(values[entry]) ? FITS_FP16 : fits<T>(values[entry]) ? FINITE : NOT_FINITE;
        if (own > FITS_FP16 && own > __ldcg(range))
            atomicMax(range, own);
    });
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

template value_range range_of(csr<float>);
template value_range range_of(csr<double>);
template void run_trial<float>(trials *, spgemm_plan, digest);
template void run_trial<double>(trials *, spgemm_plan, digest);

} // namespace sparse
