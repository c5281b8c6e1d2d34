/* Making and checking CSR arrays on the host. */
#pragma once
#include "sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

struct triplet {
    int row, column;
    double value;
};

/* The sizes are doubles, so that a product of any ints can be checked. */
enum sparse_status sparse_check_size(double rows, double columns, double entries);
/* The offsets are zero. */
enum sparse_status sparse_csr_allocate(struct sparse_csr *csr, double rows, double columns, double entries);
/* Sorts the triplets into rows, and adds up those at one place. Overwrites them. */
enum sparse_status sparse_csr_assemble(struct sparse_csr *csr, int rows, int columns, struct triplet *triplets,
                                       size_t count);

int sparse_longest_row(const int *offsets, int rows);

enum sparse_status sparse_check_offsets(const int *offsets, int rows);
enum sparse_status sparse_check_indices(const int *indices, int entries, int columns);

#ifdef __cplusplus
}
#endif
