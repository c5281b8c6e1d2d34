/* C = A B for sparse matrices on the GPU, in bmSPARSE or by cuSPARSE, whichever gputune finds faster.
 *
 * The rules of sparse.h hold. Work runs on the default stream, and each function returns when it is done. */
#ifndef SPGEMM_H
#define SPGEMM_H
#include "sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Plans. None of these needs a GPU. ---- */

enum spgemm_method {
    SPGEMM_CUDA_CORES,
    SPGEMM_TENSOR_FP64,
    SPGEMM_TENSOR_FP16, /* rounds A and B to FP16, and adds in FP32 */
    SPGEMM_CUSPARSE_1,
    SPGEMM_CUSPARSE_2,
    SPGEMM_CUSPARSE_3,
    SPGEMM_CUSPARSE_REUSE,
    SPGEMM_METHOD_COUNT
};

/* Both numbers are 1 for cuSPARSE. */
struct spgemm_plan {
    enum spgemm_method method;
    int warps; /* in a thread block */
    int span;  /* blocks of C that one warp computes */
};

/* On CUDA cores, which every GPU has, and right for all values. */
struct spgemm_plan spgemm_plan_untuned(void);
/* Gives each plan in turn, counting from 0. Returns 0 past the last. */
int spgemm_plan_at(int index, struct spgemm_plan *plan);
int spgemm_plan_exists(struct spgemm_plan plan);
int spgemm_plan_uses_cusparse(struct spgemm_plan plan);
struct sparse_plan_name spgemm_plan_name(struct spgemm_plan plan);
enum sparse_status spgemm_plan_named(struct spgemm_plan *plan, const char *name);

/* ---- On the current CUDA device. ---- */

/* A pool of GPU memory, which makes every product but the first quick to allocate. One thread at a time may use a
 * workspace and its products. They stay valid when it, or A or B, is destroyed. */
struct spgemm_workspace;
enum sparse_status spgemm_workspace_create(struct spgemm_workspace **workspace);
void spgemm_workspace_destroy(struct spgemm_workspace *workspace);

/* C, and what computing it again needs. It has an entry wherever entries of A and B meet, even if they are zero or
 * cancel. */
struct spgemm_product;

enum spgemm_option {
    SPGEMM_OWN_METHODS = 1, /* without cuSPARSE's */
    SPGEMM_ALLOW_FP16 = 2
};

/* Computes C with the plan that gputune finds fastest, or has stored for these structures. If that finds no memory,
 * leaner ones are tried. `options` is 0 or a sum of the above. A and B have one precision, and may
 * be one matrix. Clear any pending CUDA error first, or these may fail with it. */
enum sparse_status spgemm_tune(struct spgemm_product **product, struct spgemm_workspace *workspace,
                               const struct sparse_matrix *a, const struct sparse_matrix *b, int options);
/* FP16 is refused for values that it cannot hold. FP64 Tensor Cores leave infinities and NaNs to the CUDA cores. */
enum sparse_status spgemm_create(struct spgemm_product **product, struct spgemm_workspace *workspace,
                                 const struct sparse_matrix *a, const struct sparse_matrix *b, struct spgemm_plan plan);
/* Computes C's values again, in place, from device arrays that stand for those that A and B were made with. Null stands
 * for the very values that it was made with. A refusal leaves C as it was. */
enum sparse_status spgemm_update(struct spgemm_product *product, const void *a_values, const void *b_values);
void spgemm_destroy(struct spgemm_product *product);

/* CSR arrays on the device, which last as long as the product. Columns rise in each row. */
struct spgemm_result {
    int rows, columns, entries;
    const int *offsets, *indices;
    const void *values; /* in the precision of A and B */
};
struct spgemm_result spgemm_result(const struct spgemm_product *product);
enum sparse_status spgemm_download(struct sparse_csr *csr, const struct spgemm_product *product);

enum spgemm_stage {
    SPGEMM_CONVERT_IN,
    SPGEMM_PAIR,
    SPGEMM_SORT,
    SPGEMM_SYMBOLIC,
    SPGEMM_NUMERIC, /* all of cuSPARSE's work counts as this */
    SPGEMM_CONVERT_OUT,
    SPGEMM_STAGE_COUNT
};

struct spgemm_facts {
    struct spgemm_plan plan;
    int is_fallback;                         /* spgemm_tune found memory only for the untuned plan */
    int a_blocks, b_blocks, c_blocks, pairs; /* 0 for cuSPARSE */
    size_t bytes;                            /* of GPU memory that it holds, with C */
    /* The rest is about the latest call that computed C. */
    enum spgemm_method method_used;
    size_t peak_bytes;
    double stage_us[SPGEMM_STAGE_COUNT]; /* with allocation, and adding up to the whole */
};
struct spgemm_facts spgemm_facts(const struct spgemm_product *product);

#ifdef __cplusplus
}
#endif
#endif
