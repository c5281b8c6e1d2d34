// Each format is a conversion from CSR, on the GPU, that returns the way to multiply. Its arrays belong to `owner`.
#pragma once
#include "gpu/matrix.cuh"
#include <functional>

namespace sparse {

template <class T> struct operands {
    T alpha;
    const T *x;
    T beta;
    T *y;

    __device__ void store(int row, T sum) const {
        y[row] = beta == 0 ? alpha * sum : alpha * sum + beta * y[row];
    }
};

template <class T> using multiplier = std::function<void(operands<T>, cudaStream_t)>;

// The matrix has at least one entry.
#define DECLARE_CONVERSION(name, T) multiplier<T> name(storage &, const csr<T> &, sparse_plan)
#define INSTANTIATE_CONVERSION(name)                                                                                   \
    template DECLARE_CONVERSION(name, float);                                                                          \
    template DECLARE_CONVERSION(name, double)

template <class T> DECLARE_CONVERSION(convert_to_merge, T);
template <class T> DECLARE_CONVERSION(convert_to_csr, T);
template <class T> DECLARE_CONVERSION(convert_to_adaptive, T);
template <class T> DECLARE_CONVERSION(convert_to_sell, T);
template <class T> DECLARE_CONVERSION(convert_to_ell, T);
template <class T> DECLARE_CONVERSION(convert_to_dia, T);
template <class T> DECLARE_CONVERSION(convert_to_bsr, T);
template <class T> DECLARE_CONVERSION(convert_to_coo, T);
template <class T> DECLARE_CONVERSION(convert_to_bmsparse, T);
template <class T> DECLARE_CONVERSION(convert_to_cusparse, T);

// y = beta y.
template <class T> void scale(operands<T> vectors, int rows, cudaStream_t stream) {
    auto scale_row = [=] __device__(int row) { vectors.store(row, 0); };
    each_index(rows, scale_row, stream);
}

} // namespace sparse
