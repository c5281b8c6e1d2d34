// cuSPARSE's algorithms at their best: 32-bit indices, a descriptor and a buffer each, and preprocessing done once.
#include "formats/blocks.cuh"
#include "formats/coo.cuh"
#include "formats/padding.cuh"
#include "formats/slices.cuh"
#include "gpu/library.cuh"
#include <climits>

namespace sparse {

struct library_call {
    cusparseHandle_t handle = nullptr;
    cusparseConstSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_ALG_DEFAULT; // sliced ELL and BSR have one each
    void *buffer = nullptr;
    cudaStream_t stream = nullptr; // these three are as last set, which spares a repeated product three calls
    void *x_values = nullptr, *y_values = nullptr;
    const int *order = nullptr; // of the rows, if they are sorted

    library_call() = default;
    library_call(const library_call &) = delete;
    ~library_call() {
        for (cusparseDnVecDescr_t vector : {x, y})
            if (vector)
                cusparseDestroyDnVec(vector);
        if (matrix)
            cusparseDestroySpMat(matrix);
        if (handle)
            cusparseDestroy(handle);
    }
};

template <class T> static void describe_slices(library_call &call, storage &owner, csr<T> matrix, sparse_plan plan) {
    slices<T> layout = slice(owner, matrix, {plan.size, plan.sigma, 1, INT_MAX}, false);
    call.order = layout.order;
    check(cusparseCreateConstSlicedEll(&call.matrix, matrix.rows, matrix.columns, matrix.entries, layout.slots,
                                       plan.size, layout.offsets, layout.columns, layout.values, index_type, index_type,
                                       from_zero, data_type<T>));
}

template <class T> static void describe_blocks(library_call &call, storage &owner, csr<T> matrix, sparse_plan plan) {
    int edge = plan.size;
    bool is_by_rows = plan.format == SPARSE_CUSPARSE_BSR;
    if (matrix.rows % edge || matrix.columns % edge)
        throw failure(sparse_fail(SPARSE_REFUSED, "the matrix's size is no multiple of %d", edge));
    block_pattern blocks = find_blocks(owner, matrix, edge);
    check_padding(matrix, double(blocks.entries) * edge * edge, sizeof(T));
    T *values = filled(owner, blocks.entries * edge * edge, T(0));
    each_index(matrix.entries, [=] __device__(int entry) {
        int row = matrix.row_of(entry), column = matrix.indices[entry];
        int within = is_by_rows ? row % edge * edge + column % edge : column % edge * edge + row % edge;
        place(values + blocks.find(row / edge, column / edge) * edge * edge + within, matrix.values[entry]);
    });
    check(cusparseCreateConstBsr(&call.matrix, blocks.rows, blocks.columns, blocks.entries, edge, edge, blocks.offsets,
                                 blocks.indices, values, index_type, index_type, from_zero, data_type<T>,
                                 is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
}

template <class T> static void describe(library_call &call, storage &owner, csr<T> matrix, sparse_plan plan) {
    switch (plan.format) {
    case SPARSE_CUSPARSE_CSR1:
    case SPARSE_CUSPARSE_CSR2:
        call.algorithm = plan.format == SPARSE_CUSPARSE_CSR1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
        return check(cusparseCreateConstCsr(&call.matrix, matrix.rows, matrix.columns, matrix.entries, matrix.offsets,
                                            matrix.indices, matrix.values, index_type, index_type, from_zero,
                                            data_type<T>));
    case SPARSE_CUSPARSE_COO1:
    case SPARSE_CUSPARSE_COO2:
        call.algorithm = plan.format == SPARSE_CUSPARSE_COO1 ? CUSPARSE_SPMV_COO_ALG1 : CUSPARSE_SPMV_COO_ALG2;
        return check(cusparseCreateConstCoo(&call.matrix, matrix.rows, matrix.columns, matrix.entries,
                                            rows_of_entries(owner, matrix), matrix.indices, matrix.values, index_type,
                                            from_zero, data_type<T>));
    case SPARSE_CUSPARSE_SELL:
        return describe_slices(call, owner, matrix, plan);
    default:
        return describe_blocks(call, owner, matrix, plan);
    }
}

template <class T> static void run(library_call &call, operands<T> vectors, cudaStream_t stream) {
    if (stream != call.stream)
        check(cusparseSetStream(call.handle, call.stream = stream));
    if (vectors.x != call.x_values)
        check(cusparseDnVecSetValues(call.x, call.x_values = const_cast<T *>(vectors.x)));
    if (vectors.y != call.y_values)
        check(cusparseDnVecSetValues(call.y, call.y_values = vectors.y));
    check(cusparseSpMV(call.handle, as_it_is, &vectors.alpha, call.matrix, call.x, &vectors.beta, call.y, data_type<T>,
                       call.algorithm, call.buffer));
}

// Ends with a product, since only that shows whether this release has the algorithm.
template <class T> static void prepare(library_call &call, storage &owner, pattern matrix) {
    storage temporary;
    T one = 1, zero = 0, *x = filled(temporary, matrix.columns, one), *y = temporary.allocate<T>(matrix.rows);
    size_t buffer_bytes = 0;
    check(cusparseCreate(&call.handle));
    check(cusparseCreateDnVec(&call.x, matrix.columns, x, data_type<T>));
    check(cusparseCreateDnVec(&call.y, matrix.rows, y, data_type<T>));
    check(cusparseSpMV_bufferSize(call.handle, as_it_is, &one, call.matrix, call.x, &zero, call.y, data_type<T>,
                                  call.algorithm, &buffer_bytes));
    call.buffer = owner.allocate<char>(buffer_bytes);
    cusparseStatus_t code = cusparseSpMV_preprocess(call.handle, as_it_is, &one, call.matrix, call.x, &zero, call.y,
                                                    data_type<T>, call.algorithm, call.buffer);
    if (code != CUSPARSE_STATUS_NOT_SUPPORTED) // it is optional
        check(code);
    run<T>(call, {one, x, zero, y}, nullptr);
}

template <class T>
static void restore_order(const int *order, const T *sorted, int rows, operands<T> vectors, cudaStream_t stream) {
    auto store_row = [=] __device__(int rank) { vectors.store(order[rank], sorted[rank]); };
    each_index(rows, store_row, stream);
}

template <class T> multiplier<T> convert_to_cusparse(storage &owner, const csr<T> &matrix, sparse_plan plan) {
    auto call = std::make_shared<library_call>();
    describe(*call, owner, matrix, plan);
    prepare<T>(*call, owner, matrix);
    if (!call->order)
        return [call](operands<T> vectors, cudaStream_t stream) { run(*call, vectors, stream); };
    T *sorted = owner.allocate<T>(matrix.rows);
    return [call, sorted, rows = matrix.rows](operands<T> vectors, cudaStream_t stream) {
        run<T>(*call, {1, vectors.x, 0, sorted}, stream);
        restore_order(call->order, sorted, rows, vectors, stream);
    };
}

INSTANTIATE_CONVERSION(convert_to_cusparse);

} // namespace sparse
