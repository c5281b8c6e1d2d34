/* A matrix on the GPU with its vectors and the CPU's answer, on which products are checked and timed. */
#pragma once
#include "command/choice.h"
#include "command/machine.h"

struct bench {
    int rows, columns, entries;
    enum sparse_precision precision;
    double least_bytes; /* the values, the used elements of x, and y, each moved once */
    struct sparse_matrix *matrix;
    void *x, *y, *fetched;
    double *expected, *allowed;
    struct machine machine;
    cudaEvent_t began, ended;
};

struct bench bench_open(const struct request *request);
void bench_close(struct bench *bench);

/* Tunes, and checks the result. */
struct sparse_plan bench_tune(const struct bench *bench, enum sparse_candidates candidates, struct choice *choice);
/* Exits if the product differs from the CPU's by more than rounding. */
void bench_check(const struct bench *bench, struct sparse_product *product);
void bench_multiply(const struct bench *bench, struct sparse_product *product, int times);
/* The time of one among this many in a row, as a solver makes them. */
double bench_time_us(const struct bench *bench, struct sparse_product *product, int times);

void bench_print_heading(const struct bench *bench);
json_t *bench_json(const struct bench *bench);
