#include "command/command.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void die(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("sparse: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void must(enum sparse_status status) {
    if (status)
        die(EXIT_FAILURE, "%s", sparse_error());
}

bool is_refused(enum sparse_status status, char *refusal, size_t size) {
    bool is_refusal = status == SPARSE_REFUSED || status == SPARSE_NO_MEMORY;
    if (is_refusal)
        snprintf(refusal, size, "%s", sparse_error());
    else
        must(status);
    return is_refusal;
}

void *must_allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        die(EXIT_FAILURE, "the host is out of memory");
    return memory;
}

const char *precision_name(enum sparse_precision precision) {
    return precision == SPARSE_FLOAT ? "float" : "double";
}

/* Whether a sum ends as an infinity or as no number depends on the order, and so does whether it overflows. */
bool sums_agree(double found, double expected, double allowed) {
    if (!isfinite(allowed))
        return isfinite(expected) || !isfinite(found);
    return fabs(found - expected) <= allowed;
}

json_t *number_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

void print_json(json_t *value) {
    if (json_dumpf(value, stdout, 0) != 0)
        die(EXIT_FAILURE, "cannot write the output");
    putchar('\n');
    json_decref(value);
}
