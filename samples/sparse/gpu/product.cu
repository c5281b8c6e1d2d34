#include "gpu/product.cuh"

#include "formats/formats.cuh"
#include <chrono>

namespace sparse {

template <class T> static multiplier<T> convert(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    if (!matrix.entries)
        return [rows = matrix.rows](operands<T> vectors, cudaStream_t stream) { scale(vectors, rows, stream); };
    switch (plan.format) {
    case SPARSE_MERGE:
        return convert_to_merge(owner, matrix, plan);
    case SPARSE_CSR:
        return convert_to_csr(owner, matrix, plan);
    case SPARSE_ADAPTIVE:
        return convert_to_adaptive(owner, matrix, plan);
    case SPARSE_SELL:
        return convert_to_sell(owner, matrix, plan);
    case SPARSE_ELL:
    case SPARSE_HYB:
        return convert_to_ell(owner, matrix, plan);
    case SPARSE_DIA:
        return convert_to_dia(owner, matrix, plan);
    case SPARSE_BSR:
        return convert_to_bsr(owner, matrix, plan);
    case SPARSE_COO:
        return convert_to_coo(owner, matrix, plan);
    case SPARSE_BITMAP:
        return convert_to_bmsparse(owner, matrix, plan);
    default:
        return convert_to_cusparse(owner, matrix, plan);
    }
}

template <class T> static void fill(sparse_product &product, const sparse_matrix &matrix) {
    multiplier<T> typed = convert(product.arrays, matrix.as_csr<T>(), product.plan);
    product.multiply = [typed](double alpha, const void *x, double beta, void *y, cudaStream_t stream) {
        typed({T(alpha), static_cast<const T *>(x), T(beta), static_cast<T *>(y)}, stream);
    };
}

std::unique_ptr<sparse_product> make_product(const sparse_matrix &matrix, sparse_plan plan) {
    if (!sparse_plan_exists(plan))
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "there is no such plan; sparse_plan_at gives those that exist"));
    auto product = std::make_unique<sparse_product>();
    product->plan = plan;
    product->rows = matrix.pattern.rows;
    product->columns = matrix.pattern.columns;
    product->matrix_arrays = matrix.arrays;
    check(cudaDeviceSynchronize());
    auto began = std::chrono::steady_clock::now();
    (matrix.precision == SPARSE_FLOAT ? fill<float> : fill<double>)(*product, matrix);
    check(cudaDeviceSynchronize());
    product->conversion_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return product;
}

} // namespace sparse

sparse_status sparse_product_create(sparse_product **product, const sparse_matrix *matrix, sparse_plan plan) {
    *product = nullptr;
    return sparse::report([&] { *product = sparse::make_product(*matrix, plan).release(); });
}

void sparse_product_destroy(sparse_product *product) {
    delete product;
}

struct sparse_product_facts sparse_product_facts(const sparse_product *product) {
    return {product->plan, product->conversion_s, product->arrays.bytes()};
}

sparse_status sparse_multiply(sparse_product *product, double alpha, const void *x, double beta, void *y,
                              cudaStream_t stream) {
    if ((!x && product->columns) || (!y && product->rows))
        return sparse_fail(SPARSE_BAD_INPUT, "x or y is null");
    if (x && x == y)
        return sparse_fail(SPARSE_BAD_INPUT, "x and y are the same vector");
    return sparse::report([&] { product->multiply(alpha, x, beta, y, stream); });
}
