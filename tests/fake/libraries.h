/* What the files of the fake cuSPARSE and cuBLAS share. */
#pragma once
#include "fake.h"
#include <cusparse.h>

enum layout { CSR, COO, SLICED_ELL, BLOCKS_BY_ROWS, BLOCKS_BY_COLUMNS };

struct cusparseSpMatDescr {
    enum layout layout;
    int64_t rows, entries, size; /* of a CSR row, a slice, or a block's edge */
    const int *offsets, *columns;
    const void *values;
};

static inline double get(const void *numbers, int64_t index, cudaDataType type) {
    return type == CUDA_R_32F ? ((const float *)numbers)[index] : ((const double *)numbers)[index];
}

static inline void set(void *numbers, int64_t index, cudaDataType type, double value) {
    if (type == CUDA_R_32F)
        ((float *)numbers)[index] = (float)value;
    else
        ((double *)numbers)[index] = value;
}

static inline void spend_on_terms(int64_t terms) {
    fake_clock_us += 1 + (double)terms * (double)fake_setting("CUDA_FAKE_CUSPARSE_NS", 1000) / 1e3;
}
