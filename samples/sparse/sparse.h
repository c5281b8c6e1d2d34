/* Sparse matrix-vector products on the GPU, in the format that gputune finds fastest for each matrix.
 *
 * Arguments are borrowed. What a function makes is the caller's to free, and a matrix or product is left empty on
 * failure. */
#ifndef SPARSE_H
#define SPARSE_H
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SPARSE_MOST_ROWS = 500000000, SPARSE_MOST_ENTRIES = 1500000000 }; /* the first is for columns too */

enum sparse_status {
    SPARSE_OK,
    SPARSE_BAD_INPUT,
    SPARSE_REFUSED, /* the format does not suit this matrix */
    SPARSE_NO_MEMORY,
    SPARSE_SYSTEM_FAILED /* CUDA, cuSPARSE or the file system */
};

/* Why this thread's last failing call failed. */
const char *sparse_error(void);

/* ---- On the host. None of these needs a GPU. ---- */

/* Row r has the entries from offsets[r] up to offsets[r + 1]. Those made here have rising columns in each row. */
struct sparse_csr {
    int rows, columns;
    int *offsets, *indices;
    double *values;
};

/* Matrix Market, gzip'd or not. */
enum sparse_status sparse_read(struct sparse_csr *csr, const char *path);
enum sparse_status sparse_write(const struct sparse_csr *csr, const char *path);

/* Both are symmetric and positive definite, on a cube with `side` nodes along each edge. `points` is 7, 19 or 27. */
enum sparse_status sparse_stencil(struct sparse_csr *csr, int side, int points);
enum sparse_status sparse_fem(struct sparse_csr *csr, int side, int unknowns_per_node);
/* A power-law graph of 2^scale vertices in scrambled order. Edges that are drawn twice are merged. */
enum sparse_status sparse_rmat(struct sparse_csr *csr, int scale, int edges_per_vertex);
/* Copies of `block` along the diagonal. */
enum sparse_status sparse_repeat(struct sparse_csr *csr, const struct sparse_csr *block, int copies);

void sparse_csr_free(struct sparse_csr *csr);

/* ---- Plans: the ways to store and multiply a matrix. ---- */

enum sparse_format {
    SPARSE_MERGE,
    SPARSE_CSR,
    SPARSE_ADAPTIVE,
    SPARSE_SELL,
    SPARSE_ELL,
    SPARSE_DIA,
    SPARSE_BSR,
    SPARSE_COO,
    SPARSE_HYB,
    SPARSE_BITMAP,
    SPARSE_CUSPARSE_CSR1,
    SPARSE_CUSPARSE_CSR2,
    SPARSE_CUSPARSE_COO1,
    SPARSE_CUSPARSE_COO2,
    SPARSE_CUSPARSE_SELL,
    SPARSE_CUSPARSE_BSR,
    SPARSE_CUSPARSE_BSR_COLUMNS,
    SPARSE_FORMAT_COUNT
};

enum sparse_indexing {
    SPARSE_32_BIT,
    SPARSE_16_BIT,     /* columns as distances from a shared base */
    SPARSE_HOT_COLUMNS /* the most used elements of x are kept in shared memory */
};

/* A number that the format does not use is 1. */
struct sparse_plan {
    enum sparse_format format;
    int lanes; /* threads that share a row */
    int sigma; /* rows are sorted by length within windows of this many */
    int size;  /* a block's edge, a slice's rows, or the entries that a thread takes */
    enum sparse_indexing indexing;
};

struct sparse_plan_name {
    char text[64]; /* such as "sell lanes=2 sigma=256 16-bit" */
};

/* Merge-path CSR, which suits any matrix and multiplies the CSR arrays as they are. */
struct sparse_plan sparse_plan_untuned(void);
/* Gives each plan in turn, counting from 0. Returns 0 past the last. */
int sparse_plan_at(int index, struct sparse_plan *plan);
int sparse_plan_exists(struct sparse_plan plan);
int sparse_plan_uses_cusparse(struct sparse_plan plan);
struct sparse_plan_name sparse_plan_name(struct sparse_plan plan);
enum sparse_status sparse_plan_named(struct sparse_plan *plan, const char *name);

/* ---- On the current CUDA device. ---- */

enum sparse_precision { SPARSE_DOUBLE, SPARSE_FLOAT };

struct sparse_matrix;
struct sparse_product;
struct CUstream_st; /* what a cudaStream_t points at */

/* Waits for the device, and copies CSR arrays from its memory or the host's. The values are of `precision`; columns may
 * come in any order. */
enum sparse_status sparse_matrix_create(struct sparse_matrix **matrix, enum sparse_precision precision, int rows,
                                        int columns, const int *offsets, const int *indices, const void *values);
/* The same, with the values rounded to `precision`. */
enum sparse_status sparse_matrix_upload(struct sparse_matrix **matrix, enum sparse_precision precision,
                                        const struct sparse_csr *csr);
/* Its products stay valid. */
void sparse_matrix_destroy(struct sparse_matrix *matrix);

enum sparse_candidates { SPARSE_ALL_FORMATS, SPARSE_OWN_FORMATS /* without cuSPARSE's */ };

/* Converts the matrix to the plan that gputune finds fastest, or has stored for this structure. Where it cannot tune,
 * or that plan finds no memory, it takes the untuned one. Both functions wait for the device. Clear any pending CUDA
 * error first, or they may fail with it. */
enum sparse_status sparse_product_tune(struct sparse_product **product, const struct sparse_matrix *matrix,
                                       enum sparse_candidates candidates);
enum sparse_status sparse_product_create(struct sparse_product **product, const struct sparse_matrix *matrix,
                                         struct sparse_plan plan);
void sparse_product_destroy(struct sparse_product *product);

struct sparse_product_facts {
    struct sparse_plan plan;
    double conversion_s;
    size_t bytes; /* of GPU memory, beyond the matrix's own */
};
struct sparse_product_facts sparse_product_facts(const struct sparse_product *product);

/* Queues y = alpha A x + beta y. x and y are on the device, in the matrix's precision, and do not overlap; y is not
 * read if beta is 0. It may be captured in a graph. A product has one workspace, so its calls must not run at once. */
enum sparse_status sparse_multiply(struct sparse_product *product, double alpha, const void *x, double beta, void *y,
                                   struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif
#endif
