#include "command/spgemm/factors.h"

#include "command/spgemm/check.h"
#include <stdint.h>

static void check_sizes(const struct factors *factors, const struct request *request) {
    const struct sparse_csr *a = &factors->a, *b = &factors->b;
    if (a->columns != b->rows && !request->second)
        die(EXIT_FAILURE, "%s is %d by %d, so it has no square; name a second matrix", request->matrix, a->rows,
            a->columns);
    if (a->columns != b->rows)
        die(EXIT_FAILURE, "%s has %d columns and %s has %d rows, so there is no product", request->matrix, a->columns,
            request->second, b->rows);
}

/* The host's values become those that the GPU has. */
static struct sparse_matrix *upload(struct sparse_csr *csr, enum sparse_precision precision) {
    struct sparse_matrix *matrix;
    must(sparse_matrix_upload(&matrix, precision, csr));
    for (int entry = 0; precision == SPARSE_FLOAT && entry < csr->offsets[csr->rows]; entry++)
        csr->values[entry] = (float)csr->values[entry];
    return matrix;
}

/* cuSPARSE takes some memory from the default pool, which should keep it as the workspace's does. */
static void keep_default_pool(void) {
    cudaMemPool_t pool = NULL;
    int device = 0;
    must_cuda(cudaGetDevice(&device) ?: cudaDeviceGetDefaultMemPool(&pool, device));
    must_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
}

struct factors factors_open(const struct request *request) {
    struct factors factors = {.a = load_matrix(request->matrix, request->copies), .precision = request->precision};
    factors.b = request->second ? load_matrix(request->second, request->copies) : factors.a;
    check_sizes(&factors, request);
    factors.machine = machine_describe();
    factors.a_on_gpu = upload(&factors.a, factors.precision);
    factors.b_on_gpu = request->second ? upload(&factors.b, factors.precision) : factors.a_on_gpu;
    must(spgemm_workspace_create(&factors.workspace));
    keep_default_pool();
    for (int entry = 0; entry < factors.a.offsets[factors.a.rows]; entry++)
        factors.terms += factors.b.offsets[factors.a.indices[entry] + 1] - factors.b.offsets[factors.a.indices[entry]];
    return factors;
}

void factors_close(struct factors *factors) {
    spgemm_workspace_destroy(factors->workspace);
    if (factors->b_on_gpu != factors->a_on_gpu) {
        sparse_matrix_destroy(factors->b_on_gpu);
        sparse_csr_free(&factors->b);
    }
    sparse_matrix_destroy(factors->a_on_gpu);
    sparse_csr_free(&factors->a);
}

enum sparse_status factors_multiply(const struct factors *factors, struct spgemm_plan plan,
                                    struct spgemm_product **product) {
    return spgemm_create(product, factors->workspace, factors->a_on_gpu, factors->b_on_gpu, plan);
}

struct spgemm_product *factors_tune(const struct factors *factors, const struct request *request,
                                    struct choice *choice) {
    struct spgemm_product *product;
    int options = (request->candidates == SPARSE_OWN_FORMATS ? SPGEMM_OWN_METHODS : 0) |
                  (request->allows_half ? SPGEMM_ALLOW_FP16 : 0);
    *choice = choice_begin();
    must(spgemm_tune(&product, factors->workspace, factors->a_on_gpu, factors->b_on_gpu, options));
    choice_end(choice, "spgemm", spgemm_plan_name(spgemm_facts(product).plan));
    choice->has_fallen_back = spgemm_facts(product).is_fallback;
    return product;
}

struct sparse_csr factors_check(const struct factors *factors, const struct spgemm_product *product) {
    struct sparse_csr c;
    struct spgemm_plan plan = spgemm_facts(product).plan;
    struct sparse_plan_name name = spgemm_plan_name(plan);
    must(spgemm_download(&c, product));
    check_product(&(struct claimed_product){&factors->a, &factors->b, &c, factors->precision,
                                            plan.method == SPGEMM_TENSOR_FP16, name.text});
    return c;
}

static void print_size(char name, const struct sparse_csr *csr) {
    printf("%c is %d by %d, with %d entries\n", name, csr->rows, csr->columns, csr->offsets[csr->rows]);
}

void factors_print_heading(const struct factors *factors, const struct sparse_csr *c) {
    print_size('A', &factors->a);
    if (factors->b_on_gpu != factors->a_on_gpu)
        print_size('B', &factors->b);
    print_size('C', c);
    printf("%lld multiplications, in %s\n%s, cuSPARSE %s\n\n", factors->terms, precision_name(factors->precision),
           factors->machine.device.name, factors->machine.cusparse);
}

json_t *factors_json(const struct factors *factors, const struct sparse_csr *c) {
    return json_pack("{so so so sI ss ss ss}", "a", matrix_json(&factors->a), "b", matrix_json(&factors->b), "c",
                     matrix_json(c), "multiplications", (json_int_t)factors->terms, "precision",
                     precision_name(factors->precision), "device", factors->machine.device.name, "cusparse",
                     factors->machine.cusparse);
}
