/* Checks the sparse library through its header: products CASE. It prints what ran, and exits 1 at the first fault.
 * All values are small integers, so every plan must give exactly the CPU's result. */
#include "expect.h"
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int banded(int row) {
    return 5 + row % 2;
}

static int skewed(int row) {
    return row == 300 ? 5000 : row == 699 ? 1025 : row % 97 == 5 ? 300 + row : row % 3 ? draw(4) : 0;
}

static int gapped(int row) {
    return row % 2000 == 1000 ? 40 : 0;
}

static int at_the_edges(int row) {
    static const int lengths[] = {64, 65, 767, 768, 1024, 255, 256, 257, 1792, 2048, 2049, 512, 513};
    return lengths[row];
}

/* More columns than the hot ones. */
static int crowded(int row) {
    return 90 + row % 60;
}

static int few(int row) {
    return row % 9;
}

static int many(int row) {
    return 40000 + row;
}

static int none(int row) {
    return row & 0;
}

static int one(int row) {
    return row + 1;
}

/* A `reach` of 0 puts a row's entries side by side. Otherwise they are unsorted, and some come twice. */
static const struct shape {
    const char *name;
    int rows, columns, reach;
    int (*length)(int row);
} shapes[] = {
    {"banded", 1200, 1212, 0, banded},
    {"odd", 331, 329, 0, banded},
    {"skewed", 700, 6000, 6000, skewed},
    {"gapped", 4500, 60, 60, gapped},
    {"edges", 13, 2100, 0, at_the_edges},
    {"wide", 300, 400000, 400000, few},
    {"borderline", 300, 66000, 65540, few},
    {"crowded", 520, 900000, 900000, crowded},
    {"one-row", 1, 40000, 0, many},
    {"single", 1, 1, 0, one},
    {"empty", 12, 12, 0, none},
    {"no-rows", 0, 0, 0, none},
    {0},
};

static struct sparse_csr make(const struct shape *shape) {
    enum { MOST_ENTRIES = 1 << 16 };
    static int offsets[MOST_ENTRIES], indices[MOST_ENTRIES];
    static double values[MOST_ENTRIES];
    for (int row = 0, entry = 0; row < shape->rows; row++) {
        for (int place = 0, length = shape->length(row); place < length; place++, entry++) {
            indices[entry] = (row + (shape->reach ? draw(shape->reach) : place)) % shape->columns;
            values[entry] = draw(20) ? draw(9) - 4 : -0.0;
        }
        offsets[row + 1] = entry;
    }
    return (struct sparse_csr){shape->rows, shape->columns, offsets, indices, values};
}

struct vector {
    enum sparse_precision precision;
    int count;
    double *numbers;
    void *device;
};

static struct vector vector_make(enum sparse_precision precision, int count) {
    struct vector vector = {precision, count, calloc(count + 1, sizeof(double)), NULL};
    EXPECT(vector.numbers && !cudaMalloc(&vector.device, (count ?: 1) * (precision == SPARSE_FLOAT ? 4 : 8)));
    return vector;
}

static void vector_copy(const struct vector *vector, enum cudaMemcpyKind direction) {
    int is_float = vector->precision == SPARSE_FLOAT, is_upload = direction == cudaMemcpyHostToDevice;
    float *floats = calloc(vector->count + 1, sizeof *floats);
    void *host = is_float ? (void *)floats : vector->numbers;
    EXPECT(floats && !cudaDeviceSynchronize());
    for (int index = 0; index < vector->count; index++)
        floats[index] = (float)vector->numbers[index];
    EXPECT(!cudaMemcpy(is_upload ? vector->device : host, is_upload ? host : vector->device,
                       vector->count * (is_float ? 4 : 8), direction));
    EXPECT(!cudaDeviceSynchronize());
    for (int index = 0; is_float && index < vector->count; index++)
        vector->numbers[index] = floats[index];
    free(floats);
}

struct problem {
    struct sparse_csr csr;
    struct vector x, y;
    cudaStream_t stream;
};

static void multiply_in_graph(const struct problem *problem, struct sparse_product *product, double alpha,
                              double beta) {
    cudaGraph_t graph;
    cudaGraphExec_t ready = NULL;
    EXPECT(!cudaStreamBeginCapture(problem->stream, cudaStreamCaptureModeGlobal));
    EXPECT(!sparse_multiply(product, alpha, problem->x.device, beta, problem->y.device, problem->stream));
    EXPECT(!cudaStreamEndCapture(problem->stream, &graph) && !cudaGraphInstantiate(&ready, graph, 0));
    EXPECT(!cudaGraphLaunch(ready, problem->stream) && !cudaStreamSynchronize(problem->stream));
    EXPECT(!cudaGraphExecDestroy(ready) && !cudaGraphDestroy(graph));
}

/* With a beta of 0, y begins as no number. With any other, the product goes through a graph. */
static void check_product(struct problem *problem, struct sparse_product *product, double alpha, double beta) {
    const struct sparse_csr *csr = &problem->csr;
    for (int row = 0; row < csr->rows; row++)
        problem->y.numbers[row] = beta == 0 ? NAN : (double)(row % 7);
    vector_copy(&problem->x, cudaMemcpyHostToDevice);
    vector_copy(&problem->y, cudaMemcpyHostToDevice);
    if (beta == 0)
        EXPECT(!sparse_multiply(product, alpha, problem->x.device, beta, problem->y.device, problem->stream));
    else
        multiply_in_graph(problem, product, alpha, beta);
    vector_copy(&problem->y, cudaMemcpyDeviceToHost);
    for (int row = 0; row < csr->rows; row++) {
        double sum = 0;
        for (int entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++)
            sum += csr->values[entry] * problem->x.numbers[csr->indices[entry]];
        double expected = alpha * sum + beta * (row % 7), found = problem->y.numbers[row];
        if (isnan(expected) ? !isnan(found) : found != expected) {
            printf("%s: row %d is %g, not %g\n", situation, row, found, expected);
            exit(1);
        }
    }
}

static void check_plan(struct problem *problem, struct sparse_product *product) {
    check_product(problem, product, 1, 0);
    double *first = problem->x.numbers, *last = first + (problem->csr.columns ? problem->csr.columns - 1 : 0);
    struct sparse_plan plan = sparse_product_facts(product).plan;
    /* Padding must not spread these to other rows. cuSPARSE's blocks hold plain zeros, and do. */
    if (plan.format != SPARSE_CUSPARSE_BSR && plan.format != SPARSE_CUSPARSE_BSR_COLUMNS)
        *first = *last = NAN;
    check_product(problem, product, -2, 3);
    *first = *last = 2;
}

static struct problem pose(struct sparse_csr csr, enum sparse_precision precision) {
    struct problem problem = {csr, vector_make(precision, csr.columns), vector_make(precision, csr.rows), NULL};
    for (int column = 0; column < csr.columns; column++)
        problem.x.numbers[column] = 1 + draw(5);
    EXPECT(!cudaStreamCreateWithFlags(&problem.stream, cudaStreamNonBlocking));
    return problem;
}

static void dismiss(struct problem *problem) {
    free(problem->x.numbers);
    free(problem->y.numbers);
    EXPECT(!cudaFree(problem->x.device) && !cudaFree(problem->y.device));
}

static void check_every_plan(struct sparse_csr csr, enum sparse_precision precision) {
    struct problem problem = pose(csr, precision);
    struct sparse_matrix *matrix;
    struct sparse_plan plan;
    EXPECT(!sparse_matrix_upload(&matrix, precision, &csr));
    for (int index = 0; sparse_plan_at(index, &plan); index++) {
        struct sparse_product *product;
        snprintf(situation, sizeof situation, "%s in %s", sparse_plan_name(plan).text,
                 precision == SPARSE_FLOAT ? "float" : "double");
        enum sparse_status status = sparse_product_create(&product, matrix, plan);
        EXPECT(status == SPARSE_OK || (status == SPARSE_REFUSED && !product));
        if (!status)
            check_plan(&problem, product);
        printf("%s: %s\n", situation, status ? sparse_error() : "right");
        sparse_product_destroy(product);
    }
    sparse_matrix_destroy(matrix);
    dismiss(&problem);
}

/* Other values have the same structure, and one moved entry makes another. */
static void check_tuning(void) {
    struct problem problem = pose(make(&shapes[1]), SPARSE_DOUBLE);
    for (int turn = 0; turn < 3; turn++) {
        struct sparse_matrix *matrix;
        struct sparse_product *product;
        problem.csr.values[0] += turn == 1;
        problem.csr.indices[0] += 9 * (turn == 2);
        EXPECT(!sparse_matrix_upload(&matrix, SPARSE_DOUBLE, &problem.csr));
        EXPECT(!sparse_product_tune(&product, matrix, SPARSE_OWN_FORMATS));
        sparse_matrix_destroy(matrix);
        check_plan(&problem, product);
        puts(sparse_plan_name(sparse_product_facts(product).plan).text);
        sparse_product_destroy(product);
    }
    dismiss(&problem);
}

static void check_misuse(void) {
    struct sparse_matrix *matrix;
    struct sparse_product *product;
    const int offsets[] = {0, 1, 2}, indices[] = {0, 1};
    const double values[] = {1, 2};
    expect_bad_input(sparse_matrix_create(&matrix, SPARSE_DOUBLE, 2, 2, (int[]){1, 2, 3}, indices, values));
    expect_bad_input(sparse_matrix_create(&matrix, SPARSE_DOUBLE, 2, 2, (int[]){0, 2, 1}, indices, values));
    expect_bad_input(sparse_matrix_create(&matrix, SPARSE_DOUBLE, 2, 1, offsets, indices, values));
    expect_bad_input(sparse_matrix_create(&matrix, SPARSE_DOUBLE, -2, 2, offsets, indices, values));
    expect_bad_input(sparse_matrix_create(&matrix, SPARSE_DOUBLE, 2, 2, offsets, indices, NULL));
    expect_bad_input(sparse_matrix_upload(&matrix, SPARSE_FLOAT,
                                          &(struct sparse_csr){2, 2, (int[]){0, 1, -1}, (int[]){0}, (double[]){1}}));
    EXPECT(!matrix);
    int *on_device;
    EXPECT(!cudaMalloc((void **)&on_device, sizeof offsets));
    EXPECT(!cudaMemcpy(on_device, offsets, sizeof offsets, cudaMemcpyHostToDevice));
    EXPECT(!sparse_matrix_create(&matrix, SPARSE_DOUBLE, 2, 2, on_device, on_device, values));
    expect_bad_input(sparse_product_create(&product, matrix, (struct sparse_plan){SPARSE_CSR, 3, 1, 1, SPARSE_32_BIT}));
    EXPECT(!product &&
           !sparse_product_create(&product, matrix, (struct sparse_plan){SPARSE_CSR, 2, 1, 1, SPARSE_32_BIT}));
    expect_bad_input(sparse_multiply(product, 1, on_device, 0, on_device, NULL));
    expect_bad_input(sparse_multiply(product, 1, on_device, 0, NULL, NULL));
}

int main(int count, char **words) {
    EXPECT(count == 2);
    const struct shape *shape = shapes;
    while (shape->name && strcmp(shape->name, words[1]) != 0)
        shape++;
    if (strcmp(words[1], "tuning") == 0) {
        check_tuning();
    } else if (strcmp(words[1], "misuse") == 0) {
        check_misuse();
    } else {
        EXPECT(shape->name != NULL);
        struct sparse_csr csr = make(shape);
        check_every_plan(csr, SPARSE_DOUBLE);
        check_every_plan(csr, SPARSE_FLOAT);
    }
    EXPECT(!cudaGetLastError());
}
