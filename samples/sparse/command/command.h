/* What the parts of the `sparse` command share. Unlike the library, they exit at a failure. */
#pragma once
#include "sparse.h"
#include <jansson.h>
#include <stdbool.h>

enum { EXIT_USAGE = 2 };

struct request {
    const char *matrix, *second; /* the second is null, another matrix, or the file of `write` */
    const char *output, *plan;
    int copies;
    enum sparse_precision precision;
    enum sparse_candidates candidates;
    bool is_json, shows_all, skips_counters, is_spgemm, allows_half;
};

__attribute__((noreturn, format(printf, 2, 3))) void die(int status, const char *format, ...);
void must(enum sparse_status status);
/* True, with the error as `refusal`, if a plan does not suit the matrix or the memory. Exits at any other failure. */
bool is_refused(enum sparse_status status, char *refusal, size_t size);
void *must_allocate(size_t count, size_t size);

/* From a file or a generator, and repeated as asked. */
struct sparse_csr load_matrix(const char *name, int copies);
/* What `info` prints. */
json_t *matrix_json(const struct sparse_csr *csr);

const char *precision_name(enum sparse_precision precision);
bool sums_agree(double found, double expected, double allowed);

/* Null where JSON has no such number. */
json_t *number_or_null(double number);
/* Takes the value over. */
void print_json(json_t *value);

void run_info(const struct request *request);
void run_spmv(const struct request *request);
void run_compare(const struct request *request);
void run_spgemm(const struct request *request);
void run_spgemm_compare(const struct request *request);
