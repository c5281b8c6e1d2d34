/* The calls of cuSPARSE and cuBLAS that the sparse library and its solver make, on the CPU. */
#include "libraries.h"

#include <cublas_v2.h>
#include <stdlib.h>

struct cusparseDnVecDescr {
    void *values;
};

static cusparseStatus_t describe(cusparseConstSpMatDescr_t *matrix, struct cusparseSpMatDescr description) {
    struct cusparseSpMatDescr *copy = malloc(sizeof *copy);
    if (copy)
        *copy = description;
    *matrix = copy;
    return copy ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

cusparseStatus_t cusparseCreateConstCsr(cusparseConstSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                        int64_t entries, const void *offsets, const void *indices, const void *values,
                                        cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                        cusparseIndexBase_t base, cudaDataType type) {
    return describe(matrix, (struct cusparseSpMatDescr){CSR, rows, entries, columns, offsets, indices, values});
}

cusparseStatus_t cusparseCreateConstCoo(cusparseConstSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                        int64_t entries, const void *row_indices, const void *indices,
                                        const void *values, cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
    return describe(matrix, (struct cusparseSpMatDescr){COO, rows, entries, 1, row_indices, indices, values});
}

cusparseStatus_t cusparseCreateConstSlicedEll(cusparseConstSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                              int64_t entries, int64_t slots, int64_t height, const void *offsets,
                                              const void *indices, const void *values, cusparseIndexType_t offset_type,
                                              cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                              cudaDataType type) {
    return describe(matrix, (struct cusparseSpMatDescr){SLICED_ELL, rows, slots, height, offsets, indices, values});
}

cusparseStatus_t cusparseCreateConstBsr(cusparseConstSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                        int64_t blocks, int64_t height, int64_t width, const void *offsets,
                                        const void *indices, const void *values, cusparseIndexType_t offset_type,
                                        cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type,
                                        cusparseOrder_t order) {
    return describe(
        matrix, (struct cusparseSpMatDescr){order == CUSPARSE_ORDER_ROW ? BLOCKS_BY_ROWS : BLOCKS_BY_COLUMNS,
                                            rows * height, blocks * height * width, height, offsets, indices, values});
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
    free((void *)matrix);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *vector, int64_t size, void *values, cudaDataType type) {
    *vector = malloc(sizeof **vector);
    return *vector ? cusparseDnVecSetValues(*vector, values) : CUSPARSE_STATUS_ALLOC_FAILED;
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void *values) {
    vector->values = values;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
    free((void *)vector);
    return CUSPARSE_STATUS_SUCCESS;
}

struct place {
    int64_t row, column;
};

/* `range` is the row, slice or block row of the slot before, and becomes this one's. */
static struct place place_of(cusparseConstSpMatDescr_t matrix, int64_t slot, int64_t *range) {
    int64_t size = matrix->layout == CSR ? 1 : matrix->size, area = matrix->layout >= BLOCKS_BY_ROWS ? size * size : 1,
            index = slot / area;
    if (matrix->layout == COO)
        return (struct place){matrix->offsets[slot], matrix->columns[slot]};
    while (matrix->offsets[*range + 1] <= index)
        ++*range;
    if (matrix->layout < BLOCKS_BY_ROWS)
        return (struct place){*range * size + slot % size, matrix->columns[slot]};
    int64_t major = slot % area / size, minor = slot % size, by_rows = matrix->layout == BLOCKS_BY_ROWS;
    return (struct place){*range * size + (by_rows ? major : minor),
                          matrix->columns[index] * size + (by_rows ? minor : major)};
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t operation, const void *alpha,
                              cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x, const void *beta,
                              cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t algorithm, void *buffer) {
    for (int64_t row = 0; row < matrix->rows; row++)
        set(y->values, row, type, get(beta, 0, type) == 0 ? 0 : get(beta, 0, type) * get(y->values, row, type));
    for (int64_t slot = 0, range = 0; slot < matrix->entries; slot++) {
        struct place at = place_of(matrix, slot, &range);
        if (at.column >= 0)
            set(y->values, at.row, type,
                get(y->values, at.row, type) +
                    get(alpha, 0, type) * get(matrix->values, slot, type) * get(x->values, at.column, type));
    }
    spend_on_terms(matrix->entries);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t handle, cusparseOperation_t operation, const void *alpha,
                                         cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x,
                                         const void *beta, cusparseDnVecDescr_t y, cudaDataType type,
                                         cusparseSpMVAlg_t algorithm, size_t *bytes) {
    *bytes = 0;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t operation, const void *alpha,
                                         cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x,
                                         const void *beta, cusparseDnVecDescr_t y, cudaDataType type,
                                         cusparseSpMVAlg_t algorithm, void *buffer) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType property, int *value) {
    *value = 0;
    return CUSPARSE_STATUS_SUCCESS;
}

const char *cusparseGetErrorString(cusparseStatus_t status) {
    return "the fake cuSPARSE failed";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return "the fake cuBLAS failed";
}

cublasStatus_t cublasDdot(cublasHandle_t handle, int count, const double *x, int x_step, const double *y, int y_step,
                          double *result) {
    for (*result = 0; count--; x += x_step, y += y_step)
        *result += *x * *y;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDaxpy(cublasHandle_t handle, int count, const double *alpha, const double *x, int x_step,
                           double *y, int y_step) {
    for (; count--; x += x_step, y += y_step)
        *y += *alpha * *x;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDscal(cublasHandle_t handle, int count, const double *alpha, double *x, int step) {
    for (; count--; x += step)
        *x *= *alpha;
    return CUBLAS_STATUS_SUCCESS;
}
