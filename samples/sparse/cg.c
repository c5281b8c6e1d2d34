/* Conjugate gradients with a tuned product: solves A x = b for a symmetric positive definite A, where b is A times
 * ones.
 *
 *     sparse-cg [FILE]    without a file, a finite-element cube of 273,375 unknowns
 *
 * The vector operations are cuBLAS's. The system is solved untuned too, to show what tuning gains. */
#include "sparse.h"
#include <cublas_v2.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ITERATIONS = 100000, DEFAULT_SIDE = 45, DEFAULT_UNKNOWNS = 3 };
static const double tolerance = 1e-10;

struct solver {
    cublasHandle_t blas;
    int size;
    double *b, *x, *residual, *direction, *image;
};

static void require(int holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "sparse-cg: %s\n", otherwise);
        exit(1);
    }
}

static void check_sparse(enum sparse_status status) {
    require(!status, sparse_error());
}

static void check_cuda(cudaError_t error) {
    require(!error, cudaGetErrorString(error));
}

static void check_blas(cublasStatus_t status) {
    require(!status, cublasGetStatusString(status));
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static double dot(const struct solver *solver, const double *left, const double *right) {
    double result;
    check_blas(cublasDdot(solver->blas, solver->size, left, 1, right, 1, &result));
    return result;
}

static void add_times(const struct solver *solver, double *to, double factor, const double *from) {
    check_blas(cublasDaxpy(solver->blas, solver->size, &factor, from, 1, to, 1));
}

static void copy(const struct solver *solver, double *to, const double *from) {
    check_cuda(cudaMemcpy(to, from, solver->size * sizeof *to, cudaMemcpyDefault));
}

/* Returns the number of iterations. */
static int iterate(const struct solver *solver, struct sparse_product *a) {
    check_cuda(cudaMemset(solver->x, 0, solver->size * sizeof(double)));
    copy(solver, solver->residual, solver->b);
    copy(solver, solver->direction, solver->b);
    double squared = dot(solver, solver->b, solver->b), goal = tolerance * tolerance * squared;
    require(squared > 0 && isfinite(squared), "the matrix is singular, or not finite");
    int iteration = 0;
    for (; squared > goal; iteration++) {
        require(iteration < MOST_ITERATIONS, "it does not converge; the matrix is ill-conditioned, or not symmetric");
        check_sparse(sparse_multiply(a, 1, solver->direction, 0, solver->image, NULL));
        double curvature = dot(solver, solver->direction, solver->image), earlier = squared;
        require(curvature > 0, "the matrix is not positive definite");
        add_times(solver, solver->x, squared / curvature, solver->direction);
        add_times(solver, solver->residual, -squared / curvature, solver->image);
        squared = dot(solver, solver->residual, solver->residual);
        check_blas(cublasDscal(solver->blas, solver->size, &(double){squared / earlier}, solver->direction, 1));
        add_times(solver, solver->direction, 1, solver->residual);
    }
    return iteration;
}

/* The residual that the iteration carries drifts from the true one, so that is computed anew. */
static void solve(const struct solver *solver, struct sparse_product *a, const char *label) {
    double began_ms = now_ms();
    int iterations = iterate(solver, a);
    double elapsed_ms = now_ms() - began_ms;
    copy(solver, solver->residual, solver->b);
    check_sparse(sparse_multiply(a, -1, solver->x, 1, solver->residual, NULL));
    double residual = sqrt(dot(solver, solver->residual, solver->residual) / dot(solver, solver->b, solver->b));
    printf("%-8s %-34s %d iterations in %.1f ms, residual %.1e\n", label,
           sparse_plan_name(sparse_product_facts(a).plan).text, iterations, elapsed_ms, residual);
    require(residual < 100 * tolerance, "the solution does not fit the system");
}

static struct solver open_solver(const struct sparse_csr *csr) {
    struct solver solver = {.size = csr->rows};
    double **vectors[] = {&solver.b, &solver.x, &solver.residual, &solver.direction, &solver.image, NULL};
    double *row_sums = calloc(csr->rows, sizeof *row_sums);
    require(row_sums != NULL, "the host is out of memory");
    for (double ***vector = vectors; *vector; vector++)
        check_cuda(cudaMalloc((void **)*vector, csr->rows * sizeof(double)));
    for (int row = 0; row < csr->rows; row++)
        for (int entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++)
            row_sums[row] += csr->values[entry];
    copy(&solver, solver.b, row_sums);
    free(row_sums);
    check_blas(cublasCreate(&solver.blas));
    return solver;
}

int main(int count, char **words) {
    struct sparse_csr csr;
    struct sparse_matrix *matrix;
    struct sparse_product *tuned, *untuned;
    require(count == 1 || (count == 2 && *words[1] != '-'), "usage: sparse-cg [MATRIX-MARKET-FILE]");
    check_sparse(count > 1 ? sparse_read(&csr, words[1]) : sparse_fem(&csr, DEFAULT_SIDE, DEFAULT_UNKNOWNS));
    require(csr.rows && csr.rows == csr.columns, "the matrix must be square, and not empty");
    check_sparse(sparse_matrix_upload(&matrix, SPARSE_DOUBLE, &csr));
    check_sparse(sparse_product_tune(&tuned, matrix, SPARSE_ALL_FORMATS));
    check_sparse(
        sparse_product_create(&untuned, matrix, (struct sparse_plan){SPARSE_CUSPARSE_CSR1, 1, 1, 1, SPARSE_32_BIT}));

    struct solver solver = open_solver(&csr);
    iterate(&solver, tuned); /* loads cuBLAS's kernels, which would count against whichever came first */
    solve(&solver, tuned, "tuned");
    solve(&solver, untuned, "untuned");

    cublasDestroy(solver.blas);
    sparse_product_destroy(tuned);
    sparse_product_destroy(untuned);
    sparse_matrix_destroy(matrix);
    sparse_csr_free(&csr);
    return 0;
}
