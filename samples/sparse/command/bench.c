#include "command/bench.h"

#include "host/numbers.h"
#include <stdlib.h>

static size_t element_bytes(const struct bench *bench) {
    return bench->precision == SPARSE_FLOAT ? sizeof(float) : sizeof(double);
}

static double x_element(int column) {
    return random_weight(column) * (random_bits(~(uint64_t)column) & 1 ? 1 : -1);
}

static void multiply_on_cpu(struct bench *bench, const struct sparse_csr *csr) {
    double *used_x = must_allocate(csr->columns, sizeof *used_x), used_count = 0;
    bench->expected = must_allocate(csr->rows, sizeof(double));
    bench->allowed = must_allocate(csr->rows, sizeof(double));
    for (int row = 0; row < csr->rows; row++) {
        long double sum = 0;
        double magnitude = 0;
        for (int entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++) {
            double *element = &used_x[csr->indices[entry]];
            if (*element == 0) {
                *element = x_element(csr->indices[entry]);
                used_count++;
            }
            sum += (long double)csr->values[entry] * *element;
            magnitude += fabs(csr->values[entry] * *element);
        }
        bench->expected[row] = (double)sum;
        bench->allowed[row] = allowed_error(bench->precision, csr->offsets[row + 1] - csr->offsets[row], magnitude);
    }
    bench->least_bytes = (bench->entries + used_count + bench->rows) * (double)element_bytes(bench);
    free(used_x);
}

static void make_vectors(struct bench *bench) {
    size_t size = element_bytes(bench);
    void *x = must_allocate(bench->columns, size);
    for (int column = 0; column < bench->columns; column++) {
        if (bench->precision == SPARSE_FLOAT)
            ((float *)x)[column] = (float)x_element(column);
        else
            ((double *)x)[column] = x_element(column);
    }
    must_cuda(cudaMalloc(&bench->x, (bench->columns + 1) * size));
    must_cuda(cudaMalloc(&bench->y, (bench->rows + 1) * size));
    must_cuda(cudaMemcpy(bench->x, x, bench->columns * size, cudaMemcpyHostToDevice));
    bench->fetched = must_allocate(bench->rows, size);
    free(x);
}

struct bench bench_open(const struct request *request) {
    struct sparse_csr csr = load_matrix(request->matrix, request->copies);
    struct bench bench = {
        .rows = csr.rows, .columns = csr.columns, .entries = csr.offsets[csr.rows], .precision = request->precision};
    bench.machine = machine_describe();
    must_cuda(cudaEventCreate(&bench.began) ?: cudaEventCreate(&bench.ended));
    must(sparse_matrix_upload(&bench.matrix, bench.precision, &csr));
    multiply_on_cpu(&bench, &csr);
    make_vectors(&bench);
    sparse_csr_free(&csr);
    return bench;
}

void bench_close(struct bench *bench) {
    sparse_matrix_destroy(bench->matrix);
    must_cuda(cudaFree(bench->x) ?: cudaFree(bench->y));
    must_cuda(cudaEventDestroy(bench->began) ?: cudaEventDestroy(bench->ended));
    free(bench->fetched);
    free(bench->expected);
    free(bench->allowed);
}

void bench_multiply(const struct bench *bench, struct sparse_product *product, int times) {
    while (times--)
        must(sparse_multiply(product, 1, bench->x, 0, bench->y, NULL));
}

void bench_check(const struct bench *bench, struct sparse_product *product) {
    size_t bytes = bench->rows * element_bytes(bench);
    must_cuda(cudaMemset(bench->y, 0xff, bytes)); /* not a number, in either precision */
    bench_multiply(bench, product, 1);
    must_cuda(cudaMemcpy(bench->fetched, bench->y, bytes, cudaMemcpyDeviceToHost));
    for (int row = 0; row < bench->rows; row++) {
        double found =
            bench->precision == SPARSE_FLOAT ? ((float *)bench->fetched)[row] : ((double *)bench->fetched)[row];
        if (!sums_agree(found, bench->expected[row], bench->allowed[row]))
            die(EXIT_FAILURE, "%s gives %.17g for row %d, and the CPU %.17g",
                sparse_plan_name(sparse_product_facts(product).plan).text, found, row + 1, bench->expected[row]);
    }
}

struct sparse_plan bench_tune(const struct bench *bench, enum sparse_candidates candidates, struct choice *choice) {
    struct sparse_product *product;
    *choice = choice_begin();
    must(sparse_product_tune(&product, bench->matrix, candidates));
    struct sparse_plan plan = sparse_product_facts(product).plan;
    choice_end(choice, "spmv", sparse_plan_name(plan));
    choice->has_fallen_back =
        *choice->decision.config && !strstr(choice->decision.config, "SPARSE_MERGE") && plan.format == SPARSE_MERGE;
    bench_check(bench, product);
    sparse_product_destroy(product);
    return plan;
}

double bench_time_us(const struct bench *bench, struct sparse_product *product, int times) {
    float elapsed_ms = 0;
    bench_multiply(bench, product, 1); /* so that the caches hold what this product leaves in them */
    must_cuda(cudaEventRecord(bench->began, NULL));
    bench_multiply(bench, product, times);
    must_cuda(cudaEventRecord(bench->ended, NULL) ?: cudaEventSynchronize(bench->ended));
    must_cuda(cudaEventElapsedTime(&elapsed_ms, bench->began, bench->ended));
    return 1e3 * elapsed_ms / times;
}

void bench_print_heading(const struct bench *bench) {
    printf("%d by %d, %d entries, in %s\n%s, cuSPARSE %s\n\n", bench->rows, bench->columns, bench->entries,
           precision_name(bench->precision), bench->machine.device.name, bench->machine.cusparse);
}

json_t *bench_json(const struct bench *bench) {
    return json_pack("{si si si ss sf ss ss}", "rows", bench->rows, "columns", bench->columns, "nonzeros",
                     bench->entries, "precision", precision_name(bench->precision), "least_bytes", bench->least_bytes,
                     "device", bench->machine.device.name, "cusparse", bench->machine.cusparse);
}
