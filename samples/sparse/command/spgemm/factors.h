/* A and B, on the host and on the GPU. */
#pragma once
#include "command/choice.h"
#include "command/machine.h"
#include "spgemm.h"

struct factors {
    struct sparse_csr a, b; /* the same arrays if B was not given */
    struct sparse_matrix *a_on_gpu, *b_on_gpu;
    struct spgemm_workspace *workspace;
    enum sparse_precision precision;
    long long terms; /* multiplications in A B */
    struct machine machine;
};

struct factors factors_open(const struct request *request);
void factors_close(struct factors *factors);

enum sparse_status factors_multiply(const struct factors *factors, struct spgemm_plan plan,
                                    struct spgemm_product **product);
struct spgemm_product *factors_tune(const struct factors *factors, const struct request *request,
                                    struct choice *choice);
/* Returns C, after checking it against the CPU. */
struct sparse_csr factors_check(const struct factors *factors, const struct spgemm_product *product);

/* Both take C. */
void factors_print_heading(const struct factors *factors, const struct sparse_csr *c);
json_t *factors_json(const struct factors *factors, const struct sparse_csr *c);
