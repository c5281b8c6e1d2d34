// What all calls of cuSPARSE share.
#pragma once
#include "gpu/failure.cuh"
#include <cusparse.h>

namespace sparse {

template <class T> constexpr cudaDataType data_type = sizeof(T) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;
constexpr cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
constexpr cusparseIndexBase_t from_zero = CUSPARSE_INDEX_BASE_ZERO;
constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

inline void check(cusparseStatus_t code) {
    bool is_refusal = code == CUSPARSE_STATUS_NOT_SUPPORTED || code == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    sparse_status status = is_refusal                             ? SPARSE_REFUSED
                           : code == CUSPARSE_STATUS_ALLOC_FAILED ? SPARSE_NO_MEMORY
                                                                  : SPARSE_SYSTEM_FAILED;
    if (code)
        throw failure(sparse_fail(status, "cuSPARSE answers: %s", cusparseGetErrorString(code)));
}

} // namespace sparse
