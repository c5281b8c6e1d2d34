/* Arithmetic that the host and the GPU share. */
#pragma once
#include "sparse.h"
#include <float.h>
#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SHARED_FUNCTION __host__ __device__ static inline
#else
#define SHARED_FUNCTION static inline __attribute__((unused))
#endif

/* The index-th number of the SplitMix64 generator, so that any element of a matrix can be made on its own. */
SHARED_FUNCTION uint64_t random_bits(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

/* From 0.5 up to 1.5, and exact as a float. None is small enough for a lost term to go unseen. */
SHARED_FUNCTION double random_weight(uint64_t index) {
    return 0.5 + (double)(random_bits(index) >> 42) / (1 << 22);
}

/* How far a row's sum may lie from the exact one, in whatever order it is added up. `magnitude` is the sum of its
 * terms' absolute values: the result itself is no measure, since terms cancel. The last part allows for underflow, and
 * where some order may overflow, anything goes. */
SHARED_FUNCTION double allowed_error(enum sparse_precision precision, int length, double magnitude) {
    double epsilon = precision == SPARSE_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    double least = precision == SPARSE_FLOAT ? FLT_MIN : DBL_MIN, most = precision == SPARSE_FLOAT ? FLT_MAX : DBL_MAX;
    return magnitude < most / 2 ? (length + 4.0) * (epsilon * magnitude + 2 * least) : INFINITY;
}

/* The same for a sum of products of two matrices' entries. Rounding both to FP16 moves a term by up to 2^-10 of it. */
SHARED_FUNCTION double allowed_product_error(enum sparse_precision precision, int is_half, int length,
                                             double magnitude) {
    return is_half ? allowed_error(SPARSE_FLOAT, length, magnitude) + 0x1p-10 * magnitude
                   : allowed_error(precision, length, magnitude);
}

/* A row's sum in units of its allowed error, so that one tolerance of 1 serves all rows. */
SHARED_FUNCTION double score_of(double sum, double allowed) {
    return allowed <= DBL_MAX ? sum / allowed : 0;
}
