// A matrix in the format of one plan, ready to multiply.
#pragma once
#include "gpu/matrix.cuh"
#include <functional>

struct sparse_product {
    sparse_plan plan;
    int rows, columns;
    double conversion_s = 0;
    std::shared_ptr<sparse::storage> matrix_arrays;
    sparse::storage arrays;
    std::function<void(double alpha, const void *x, double beta, void *y, cudaStream_t stream)> multiply;
};

namespace sparse {

std::unique_ptr<sparse_product> make_product(const sparse_matrix &matrix, sparse_plan plan);

} // namespace sparse
