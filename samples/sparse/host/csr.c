#include "host/csr.h"

#include "host/error.h"
#include <stdlib.h>
#include <string.h>

enum sparse_status sparse_check_size(double rows, double columns, double entries) {
    if (rows < 0 || columns < 0 || rows > SPARSE_MOST_ROWS || columns > SPARSE_MOST_ROWS)
        return sparse_fail(SPARSE_BAD_INPUT, "the matrix would be %.12g by %.12g, and each may be from 0 to %d", rows,
                           columns, SPARSE_MOST_ROWS);
    if (entries > SPARSE_MOST_ENTRIES)
        return sparse_fail(SPARSE_BAD_INPUT, "the matrix would have %.12g entries, and the limit is %d", entries,
                           SPARSE_MOST_ENTRIES);
    return SPARSE_OK;
}

enum sparse_status sparse_csr_allocate(struct sparse_csr *csr, double rows, double columns, double entries) {
    *csr = (struct sparse_csr){0};
    enum sparse_status status = sparse_check_size(rows, columns, entries);
    if (status)
        return status;
    *csr = (struct sparse_csr){(int)rows, (int)columns, calloc((size_t)rows + 1, sizeof(int)),
                               calloc((size_t)entries + 1, sizeof(int)), calloc((size_t)entries + 1, sizeof(double))};
    if (csr->offsets && csr->indices && csr->values)
        return SPARSE_OK;
    sparse_csr_free(csr);
    sparse_fail_for_host_memory();
    return SPARSE_NO_MEMORY;
}

void sparse_csr_free(struct sparse_csr *csr) {
    free(csr->offsets);
    free(csr->indices);
    free(csr->values);
    *csr = (struct sparse_csr){0};
}

/* A counting sort, which keeps the order of equals. `next` has room for one more than the keys. */
static void sort_triplets(struct triplet *to, const struct triplet *from, size_t count, int *next, int keys,
                          int by_row) {
    memset(next, 0, (keys + 1) * sizeof *next);
    for (size_t index = 0; index < count; index++)
        next[(by_row ? from[index].row : from[index].column) + 1]++;
    for (int key = 0; key < keys; key++)
        next[key + 1] += next[key];
    for (size_t index = 0; index < count; index++)
        to[next[by_row ? from[index].row : from[index].column]++] = from[index];
}

static void gather_sorted(struct sparse_csr *csr, const struct triplet *triplets, size_t count) {
    const struct triplet *each = triplets, *end = triplets + count;
    for (int row = 0, entries = 0; row < csr->rows; row++) {
        for (; each < end && each->row == row; each++) {
            if (entries > csr->offsets[row] && csr->indices[entries - 1] == each->column) {
                csr->values[entries - 1] += each->value;
            } else {
                csr->indices[entries] = each->column;
                csr->values[entries++] = each->value;
            }
        }
        csr->offsets[row + 1] = entries;
    }
}

enum sparse_status sparse_csr_assemble(struct sparse_csr *csr, int rows, int columns, struct triplet *triplets,
                                       size_t count) {
    enum sparse_status status = sparse_csr_allocate(csr, rows, columns, (double)count);
    if (status || !count)
        return status;
    struct triplet *by_column = calloc(count, sizeof *by_column);
    int *next = malloc(((rows > columns ? rows : columns) + 1) * sizeof *next);
    if (by_column && next) {
        sort_triplets(by_column, triplets, count, next, columns, 0);
        sort_triplets(triplets, by_column, count, next, rows, 1);
        gather_sorted(csr, triplets, count);
    } else {
        sparse_csr_free(csr);
        status = sparse_fail_for_host_memory();
    }
    free(by_column);
    free(next);
    return status;
}

int sparse_longest_row(const int *offsets, int rows) {
    int longest = 0;
    for (int row = 0; row < rows; row++)
        if (offsets[row + 1] - offsets[row] > longest)
            longest = offsets[row + 1] - offsets[row];
    return longest;
}

enum sparse_status sparse_check_offsets(const int *offsets, int rows) {
    if (offsets[0] != 0)
        return sparse_fail(SPARSE_BAD_INPUT, "offsets[0] is %d, and must be 0", offsets[0]);
    for (int row = 0; row < rows; row++)
        if (offsets[row + 1] < offsets[row])
            return sparse_fail(SPARSE_BAD_INPUT, "offsets[%d] is less than the one before it", row + 1);
    return sparse_check_size(rows, 0, offsets[rows]);
}

enum sparse_status sparse_check_indices(const int *indices, int entries, int columns) {
    for (int entry = 0; entry < entries; entry++)
        if (indices[entry] < 0 || indices[entry] >= columns)
            return sparse_fail(SPARSE_BAD_INPUT, "indices[%d] is %d, in a matrix of %d columns that count from 0",
                               entry, indices[entry], columns);
    return SPARSE_OK;
}
