/* cuSPARSE's products of two matrices, on the CPU. Each step asks for a buffer, and works when it is given one.
 * Algorithm 1 asks for CUDA_FAKE_SPGEMM_BYTES, and fails with less. */
#include "libraries.h"

#include <stdbool.h>
#include <stdlib.h>

#define OPERATIONS cusparseHandle_t handle, cusparseOperation_t on_a, cusparseOperation_t on_b
#define PATTERNS                                                                                                       \
    OPERATIONS, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c,                      \
        cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t state
#define VALUES                                                                                                         \
    OPERATIONS, const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void *beta,         \
        cusparseSpMatDescr_t c, cudaDataType type, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t state

struct accumulator {
    double *sums;
    bool *is_met;
    int *columns, count;
    int64_t terms;
};

static void accumulate_row(struct accumulator *row_of_c, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b,
                           int64_t row, cudaDataType type) {
    for (int left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
        for (int right = b->offsets[a->columns[left]]; right < b->offsets[a->columns[left] + 1]; right++) {
            int column = b->columns[right];
            if (right > b->offsets[a->columns[left]] && column <= b->columns[right - 1])
                abort(); /* the real one needs rising columns too */
            if (!row_of_c->is_met[column])
                row_of_c->columns[row_of_c->count++] = column;
            row_of_c->is_met[column] = true;
            row_of_c->sums[column] += get(a->values, left, type) * get(b->values, right, type);
            row_of_c->terms++;
        }
    }
}

static int by_column(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

/* Only counts while C has no arrays. CUDA_FAKE_SPGEMM_FAULT spoils the first entry: 1 its value, 2 its column. */
static cusparseStatus_t multiply(cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c,
                                 cudaDataType type) {
    struct accumulator own = {calloc(b->size, sizeof(double)), calloc(b->size, 1), calloc(b->size, sizeof(int)), 0, 0};
    long long fault = fake_setting("CUDA_FAKE_SPGEMM_FAULT", 0);
    int *offsets = (int *)c->offsets;
    if (!own.sums || !own.is_met || !own.columns)
        abort();
    c->entries = offsets[0] = 0;
    for (int64_t row = 0; row < a->rows; offsets[++row] = (int)c->entries, own.count = 0) {
        accumulate_row(&own, a, b, row, type);
        qsort(own.columns, own.count, sizeof(int), by_column);
        for (int *column = own.columns; column < own.columns + own.count; column++, c->entries++) {
            if (c->values) {
                ((int *)c->columns)[c->entries] = *column + (fault == 2 && !c->entries);
                set((void *)c->values, c->entries, type, own.sums[*column] + (fault == 1 && !c->entries ? 1e-6 : 0));
            }
            own.sums[*column] = own.is_met[*column] = 0;
        }
    }
    spend_on_terms(own.terms);
    free(own.sums);
    free(own.is_met);
    free(own.columns);
    return CUSPARSE_STATUS_SUCCESS;
}

static cusparseStatus_t ask(size_t *bytes) {
    *bytes = 1;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_workEstimation(VALUES, size_t *bytes, void *buffer) {
    return ask(bytes);
}

cusparseStatus_t cusparseSpGEMM_estimateMemory(VALUES, float share, size_t *bytes, void *buffer, size_t *work_bytes) {
    return ask(buffer ? work_bytes : bytes);
}

cusparseStatus_t cusparseSpGEMM_compute(VALUES, size_t *bytes, void *buffer) {
    size_t needed = algorithm == CUSPARSE_SPGEMM_ALG1 ? fake_setting("CUDA_FAKE_SPGEMM_BYTES", 1) : 1;
    if (buffer)
        return *bytes < needed ? CUSPARSE_STATUS_INSUFFICIENT_RESOURCES : multiply(a, b, c, type);
    *bytes = needed;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_copy(VALUES) {
    return multiply(a, b, c, type);
}

cusparseStatus_t cusparseSpGEMMreuse_workEstimation(PATTERNS, size_t *bytes, void *buffer) {
    return ask(bytes);
}

/* No type is given, and reading floats stays within the values of either. */
cusparseStatus_t cusparseSpGEMMreuse_nnz(PATTERNS, size_t *first_bytes, void *first, size_t *second_bytes, void *second,
                                         size_t *third_bytes, void *third) {
    return first ? multiply(a, b, c, CUDA_R_32F) : ask(first_bytes) ?: ask(second_bytes) ?: ask(third_bytes);
}

cusparseStatus_t cusparseSpGEMMreuse_copy(PATTERNS, size_t *bytes, void *buffer) {
    return ask(bytes);
}

cusparseStatus_t cusparseSpGEMMreuse_compute(VALUES) {
    return multiply(a, b, c, type);
}

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t *state) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t state) {
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns, int64_t entries,
                                   void *offsets, void *indices, void *values, cusparseIndexType_t offset_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type) {
    return cusparseCreateConstCsr((cusparseConstSpMatDescr_t *)matrix, rows, columns, entries, offsets, indices, values,
                                  offset_type, index_type, base, type);
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t *rows, int64_t *columns,
                                      int64_t *entries) {
    *entries = matrix->entries;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t matrix, void *values) {
    matrix->values = values;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void *offsets, void *indices, void *values) {
    matrix->offsets = offsets;
    matrix->columns = indices;
    return cusparseSpMatSetValues(matrix, values);
}
