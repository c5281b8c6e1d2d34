/* A test directive matched with its kernel: where each argument comes from, and the sizes to run. */
#pragma once
#include "syntax/directive.h"
#include "testing/kernel.h"

/* The threads of a block that neither the test nor the kernel gives. */
enum { USUAL_BLOCK = 256 };

struct test_size {
    struct token *name;
    const struct kernel_parameter *parameter; /* null for a name of the test's own */
    VECTOR(long long) values;                 /* the listed ones; then one for each case */
};

/* A name that the host program declares: for a value, for a param as written, or for a parameter's default. */
struct test_value {
    struct token *name;
    const struct kernel_parameter *parameter; /* may be null */
    struct span value;
    bool is_param, is_constant;
};

enum contents_kind { CONTENTS_DEFAULT, CONTENTS_RANDOM, CONTENTS_NUMBER, CONTENTS_FILE, CONTENTS_EXPRESSION };

struct test_contents {
    enum contents_kind kind;
    struct span span; /* for `random`, its bounds, which may be empty */
};

struct test_array {
    const struct kernel_parameter *parameter; /* made up for a __constant__ or __device__ array */
    struct span length;                       /* empty for that of the only size */
    struct test_contents contents, expected;
    const struct declaration *global; /* null for a parameter */
    bool is_listed;
};

struct test {
    struct unit *unit;
    const struct directive *directive;
    struct kernel kernel;
    VECTOR(struct test_size) sizes;
    VECTOR(struct test_value) values; /* in the order of their declarations */
    VECTOR(struct test_array) arrays;
    size_t listed_count, case_count; /* the cases after the listed ones are the awkward ones */
    bool is_tuned;
};
typedef VECTOR(struct test) test_list;

/* False after an error. */
bool test_read(struct unit *unit, const struct directive *directive, struct test *test);

/* Each is null if there is none of that name. */
struct test_size *test_size_named(const struct test *test, const struct symbol *name);
struct test_value *test_value_named(const struct test *test, const struct symbol *name);
struct test_array *test_array_named(const struct test *test, const struct symbol *name);
const struct argument *test_value_clause(const struct test *test, const struct symbol *name);

bool test_reads_files(const struct test *test);
bool test_has_section_of(const struct test *test, const struct test_array *array);
/* The block's sides, without any dim3() around them; empty for the usual block. */
struct span test_block(const struct test *test);
bool span_has_symbol(struct span span, const struct symbol *symbol);

/* The parts of test_read. Each reports its errors. */
void test_read_sizes(struct test *test);
void test_add_awkward_sizes(struct test *test);
void test_match_values(struct test *test);
void test_match_arrays(struct test *test);
/* False, with an error, if a size or a value cannot have this name. */
bool test_may_declare(const struct test *test, const struct token *name);
/* Reports what the directive lacks, with a line that may do. */
void test_report_lack(const struct test *test, struct location where, const char *lack);
