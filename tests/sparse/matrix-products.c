/* Checks C = A B through spgemm.h: matrix-products CASE... It prints what ran.
 * All values are small integers, so every plan, FP16 too, must give exactly the result of a dense product. */
#include "expect.h"
#include "spgemm.h"
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

enum kind { SCATTERED, GAPPED, UNTIDY, KIND_COUNT };

/* Of 100 places, `percent` have an entry. A gapped matrix lacks whole rows and block rows. An untidy one has its
 * columns in no order, and some twice. */
static struct sparse_csr make(int rows, int columns, int percent, enum kind kind) {
    size_t room = (size_t)rows * columns;
    struct sparse_csr csr = {rows, columns, zeros(rows, sizeof(int)), zeros(room, sizeof(int)),
                             zeros(room, sizeof(double))};
    for (int row = 0, entry = 0; row < rows; csr.offsets[++row] = entry) {
        bool is_gap = kind == GAPPED && (row % 5 == 0 || row / 8 % 3 != 1);
        for (int column = 0; column < columns && !is_gap; column++) {
            if (draw(100) < percent) {
                csr.indices[entry] = kind == UNTIDY ? draw(columns) : column;
                csr.values[entry++] = draw(20) ? draw(9) - 4 : -0.0;
            }
        }
    }
    return csr;
}

/* `inner` is A's columns and B's rows. Without a percentage for B, it is A itself. */
static const struct shape {
    const char *name;
    int rows, inner, columns, a_percent, b_percent;
    enum kind kind;
} shapes[] = {
    {"square", 61, 61, 61, 20, 0, SCATTERED},
    {"rectangular", 19, 43, 70, 30, 15, SCATTERED},
    {"dense", 24, 16, 32, 100, 100, SCATTERED},
    {"thin", 90, 90, 90, 1, 1, SCATTERED},
    {"gapped", 70, 66, 37, 30, 30, GAPPED},
    {"untidy", 33, 27, 41, 40, 30, UNTIDY},
    {"untidy-square", 30, 30, 30, 30, 0, UNTIDY},
    {"deep", 9, 603, 10, 40, 40, SCATTERED},
    {"wide", 3, 9, 700, 60, 30, SCATTERED},
    {"outer", 41, 1, 35, 90, 90, SCATTERED},
    {"single", 1, 1, 1, 100, 100, SCATTERED},
    {"no-meeting", 12, 7, 12, 50, 50, GAPPED},
    {"no-inner", 5, 0, 6, 50, 50, SCATTERED},
    {"no-rows", 0, 9, 9, 50, 50, SCATTERED},
    {0},
};

struct problem {
    struct sparse_csr a, b;
    enum sparse_precision precision;
    struct spgemm_workspace *workspace;
    struct sparse_matrix *a_on_gpu, *b_on_gpu;
};

static bool is_squaring(const struct problem *problem) {
    return problem->a.offsets == problem->b.offsets;
}

static struct problem pose(struct sparse_csr a, struct sparse_csr b, enum sparse_precision precision) {
    struct problem problem = {.a = a, .b = b, .precision = precision};
    EXPECT(!spgemm_workspace_create(&problem.workspace) && !sparse_matrix_upload(&problem.a_on_gpu, precision, &a));
    problem.b_on_gpu = problem.a_on_gpu;
    EXPECT(is_squaring(&problem) || !sparse_matrix_upload(&problem.b_on_gpu, precision, &b));
    return problem;
}

static struct problem pose_shape(const struct shape *shape, enum sparse_precision precision) {
    struct sparse_csr a = make(shape->rows, shape->inner, shape->a_percent, shape->kind);
    return pose(a, shape->b_percent ? make(shape->inner, shape->columns, shape->b_percent, shape->kind) : a, precision);
}

static void leave_gpu(struct problem *problem) {
    spgemm_workspace_destroy(problem->workspace);
    sparse_matrix_destroy(problem->a_on_gpu);
    if (!is_squaring(problem))
        sparse_matrix_destroy(problem->b_on_gpu);
}

static void leave_host(struct problem *problem) {
    if (!is_squaring(problem))
        sparse_csr_free(&problem->b);
    sparse_csr_free(&problem->a);
}

static enum sparse_status create(struct spgemm_product **product, const struct problem *problem,
                                 struct spgemm_plan plan) {
    snprintf(situation, sizeof situation, "%s in %s", spgemm_plan_name(plan).text,
             problem->precision == SPARSE_FLOAT ? "float" : "double");
    return spgemm_create(product, problem->workspace, problem->a_on_gpu, problem->b_on_gpu, plan);
}

static void expect_row(const struct sparse_csr *a, const struct sparse_csr *b, const struct sparse_csr *c, int row) {
    double *sums = zeros(b->columns, sizeof *sums);
    bool *is_met = zeros(b->columns, sizeof *is_met);
    for (int left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
        for (int right = b->offsets[a->indices[left]]; right < b->offsets[a->indices[left] + 1]; right++) {
            sums[b->indices[right]] += a->values[left] * b->values[right];
            is_met[b->indices[right]] = true;
        }
    }
    int entry = c->offsets[row];
    for (int column = 0; column < b->columns; entry += is_met[column++]) {
        EXPECT(!is_met[column] || (entry < c->offsets[row + 1] && c->indices[entry] == column));
        EXPECT(!is_met[column] || (isnan(sums[column]) ? isnan(c->values[entry]) : c->values[entry] == sums[column]));
    }
    EXPECT(entry == c->offsets[row + 1]);
    free(sums);
    free(is_met);
}

static void expect_product(const struct spgemm_product *product, const struct sparse_csr *a,
                           const struct sparse_csr *b) {
    struct sparse_csr c;
    EXPECT(!spgemm_download(&c, product));
    EXPECT(c.rows == a->rows && c.columns == b->columns && c.offsets[0] == 0);
    EXPECT(c.offsets[c.rows] == spgemm_result(product).entries);
    for (int row = 0; row < c.rows; row++)
        expect_row(a, b, &c, row);
    sparse_csr_free(&c);
}

/* The same structure. Its values are the caller's to free. */
static struct sparse_csr with_other_values(struct sparse_csr csr) {
    csr.values = zeros(csr.offsets[csr.rows], sizeof *csr.values);
    for (int entry = 0; entry < csr.offsets[csr.rows]; entry++)
        csr.values[entry] = draw(7) - 3;
    return csr;
}

static enum sparse_status update_a(struct spgemm_product *product, const struct sparse_csr *a,
                                   enum sparse_precision precision) {
    int count = a->offsets[a->rows];
    size_t size = precision == SPARSE_FLOAT ? sizeof(float) : sizeof(double);
    float *floats = zeros(count, sizeof *floats);
    void *values = NULL;
    for (int entry = 0; entry < count; entry++)
        floats[entry] = (float)a->values[entry];
    EXPECT(!cudaMalloc(&values, (count + 1) * size));
    EXPECT(!cudaMemcpy(values, precision == SPARSE_FLOAT ? (void *)floats : a->values, count * size,
                       cudaMemcpyHostToDevice));
    enum sparse_status status = spgemm_update(product, values, NULL);
    EXPECT(!cudaFree(values));
    free(floats);
    return status;
}

/* A square's two factors then differ. */
static void check_update(const struct problem *problem, struct spgemm_product *product) {
    struct sparse_csr a = with_other_values(problem->a);
    struct spgemm_result before = spgemm_result(product);
    EXPECT(!update_a(product, &a, problem->precision));
    expect_product(product, &a, &problem->b);
    EXPECT(spgemm_result(product).values == before.values && spgemm_result(product).indices == before.indices);
    struct spgemm_facts facts = spgemm_facts(product);
    EXPECT(facts.stage_us[SPGEMM_PAIR] + facts.stage_us[SPGEMM_SORT] + facts.stage_us[SPGEMM_SYMBOLIC] == 0);
    free(a.values);
}

static void check_plan(const struct problem *problem, struct spgemm_plan plan) {
    struct spgemm_product *product;
    EXPECT(!create(&product, problem, plan));
    expect_product(product, &problem->a, &problem->b);
    check_update(problem, product);
    spgemm_destroy(product);
}

static void check_every_plan(const struct shape *shape, enum sparse_precision precision) {
    struct problem problem = pose_shape(shape, precision);
    struct spgemm_plan plan;
    for (int index = 0; spgemm_plan_at(index, &plan); index++) {
        check_plan(&problem, plan);
        puts(situation);
    }
    leave_gpu(&problem);
    leave_host(&problem);
}

static void check_random_shapes(void) {
    for (int turn = 0; turn < 300; turn++) {
        struct shape shape = {"",
                              draw(40),
                              draw(draw(8) ? 40 : 400),
                              draw(40),
                              1 + draw(1 + draw(100)),
                              1 + draw(1 + draw(100)),
                              draw(KIND_COUNT)};
        struct problem problem = pose_shape(&shape, turn % 3 ? SPARSE_DOUBLE : SPARSE_FLOAT);
        struct spgemm_plan plan;
        EXPECT(spgemm_plan_at(turn % 31, &plan));
        check_plan(&problem, plan);
        puts(situation);
        leave_gpu(&problem);
        leave_host(&problem);
    }
}

static struct spgemm_plan plan_named(const char *name) {
    struct spgemm_plan plan;
    EXPECT(!spgemm_plan_named(&plan, name));
    return plan;
}

/* They spread exactly as far as the structure takes them, also when they come with an update, and then go again. */
static void check_non_finite(const char *name, enum sparse_precision precision) {
    struct sparse_csr a = make(37, 37, 12, SCATTERED), b = make(37, 29, 12, SCATTERED), spoilt = with_other_values(a);
    spoilt.values[3] = INFINITY;
    spoilt.values[40] = NAN;
    struct problem problem = pose(a, b, precision);
    struct spgemm_product *product;
    EXPECT(!create(&product, &problem, plan_named(name)) && !update_a(product, &spoilt, precision));
    expect_product(product, &spoilt, &b);
    EXPECT(spgemm_facts(product).method_used != SPGEMM_TENSOR_FP64);
    EXPECT(!spgemm_update(product, NULL, NULL) && spgemm_facts(product).method_used == plan_named(name).method);
    expect_product(product, &a, &b);
    spgemm_destroy(product);
    leave_gpu(&problem);
    b.values[17] = -INFINITY;
    problem = pose(a, b, precision);
    check_plan(&problem, plan_named(name));
    puts(situation);
    free(spoilt.values);
    leave_gpu(&problem);
    leave_host(&problem);
}

static void check_half_range(void) {
    static const double values[] = {65504, 0x1p-14, 65520, -1e5, 6e-5, -1e-300, INFINITY, NAN};
    struct sparse_csr a = make(1, 1, 100, SCATTERED), b = make(1, 9, 100, SCATTERED);
    struct problem problem = pose(a, b, SPARSE_DOUBLE);
    struct spgemm_product *product;
    EXPECT(!create(&product, &problem, plan_named("tensor-fp16")));
    for (size_t index = 0; index < sizeof values / sizeof *values; index++) {
        double last = a.values[0];
        a.values[0] = values[index];
        enum sparse_status status = update_a(product, &a, SPARSE_DOUBLE);
        EXPECT(status == SPARSE_OK || status == SPARSE_REFUSED);
        puts(status ? sparse_error() : "right");
        a.values[0] = status ? last : a.values[0];
        expect_product(product, &a, &b);
    }
    spgemm_destroy(product);
    leave_gpu(&problem);
    leave_host(&problem);
}

/* Other values have the same decision, unless they are not finite. The product outlives all that it was made from. */
static void check_tuning(void) {
    struct sparse_csr a = make(45, 45, 30, SCATTERED);
    for (int turn = 0; turn < 3; turn++) {
        struct spgemm_product *product;
        a.values[0] = turn == 2 ? INFINITY : turn * 1e6;
        struct problem problem = pose(a, a, SPARSE_DOUBLE);
        EXPECT(!spgemm_tune(&product, problem.workspace, problem.a_on_gpu, problem.b_on_gpu, 0));
        leave_gpu(&problem);
        expect_product(product, &a, &a);
        check_update(&problem, product);
        puts(spgemm_plan_name(spgemm_facts(product).plan).text);
        spgemm_destroy(product);
    }
    sparse_csr_free(&a);
}

static void check_misuse(void) {
    struct problem problem = pose(make(3, 4, 100, SCATTERED), make(4, 4, 100, SCATTERED), SPARSE_DOUBLE);
    struct spgemm_product *product;
    struct sparse_matrix *in_float, *a = problem.a_on_gpu, *b = problem.b_on_gpu;
    struct spgemm_plan plan = spgemm_plan_untuned();
    EXPECT(!sparse_matrix_upload(&in_float, SPARSE_FLOAT, &problem.b));
    expect_bad_input(spgemm_create(&product, problem.workspace, a, a, plan));
    expect_bad_input(spgemm_tune(&product, problem.workspace, a, in_float, 0));
    expect_bad_input(spgemm_create(&product, NULL, a, b, plan));
    expect_bad_input(spgemm_tune(&product, problem.workspace, a, b, 4));
    expect_bad_input(create(&product, &problem, (struct spgemm_plan){SPGEMM_CUSPARSE_1, 4, 4}));
    EXPECT(!product && !create(&product, &problem, plan));
    expect_bad_input(spgemm_update(product, NULL, problem.b.values));
    leave_gpu(&problem);
    leave_host(&problem);
}

static void check_case(const char *name) {
    static const char *const full_methods[] = {"cuda-cores",    "tensor-fp64",   "cusparse-alg1",
                                               "cusparse-alg2", "cusparse-alg3", "cusparse-reuse"};
    if (strcmp(name, "random") == 0)
        return check_random_shapes();
    if (strcmp(name, "half-range") == 0)
        return check_half_range();
    if (strcmp(name, "tuning") == 0)
        return check_tuning();
    if (strcmp(name, "misuse") == 0)
        return check_misuse();
    const struct shape *shape = shapes;
    while (shape->name && strcmp(shape->name, name) != 0)
        shape++;
    EXPECT(shape->name || strcmp(name, "non-finite") == 0);
    for (enum sparse_precision precision = SPARSE_DOUBLE; precision <= SPARSE_FLOAT; precision++) {
        if (shape->name)
            check_every_plan(shape, precision);
        for (size_t index = 0; !shape->name && index < sizeof full_methods / sizeof *full_methods; index++)
            check_non_finite(full_methods[index], precision);
    }
}

int main(int count, char **words) {
    EXPECT(count >= 2);
    for (int index = 1; index < count; index++)
        check_case(words[index]);
    EXPECT(!cudaGetLastError());
}
