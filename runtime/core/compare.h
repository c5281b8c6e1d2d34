/* Whether one buffer matches another within the tolerance. */
#pragma once
#include "core/element.h"
#include "core/phrase.h"

struct tolerance {
    bool is_exact;
    double absolute, relative; /* below zero for the default */
};

struct expectation {
    enum gputune_type type;
    const void *bytes;
    size_t size;
    const void *before; /* the buffer as the launch found it; may be null */
};

struct difference {
    size_t count, first, total; /* in elements */
    uint64_t expected_bits, actual_bits;
};

struct difference compare(const struct expectation *expected, const void *actual, struct tolerance tolerance);
/* The median magnitude of the finite, non-zero elements (the lower of two), or zero without any.
 * Elements that `unlike` has too are left out, unless it is null. */
double median_magnitude(enum gputune_type type, const void *elements, size_t count, const void *unlike);

/* "c[77] is nan, not 14; 1 of 512 elements differ". The buffer begins `offset` bytes after what `name` points at. */
struct phrase difference_describe(const struct difference *difference, enum gputune_type type, const char *name,
                                  long long offset);
/* "total is 3, not 14" */
struct phrase difference_describe_number(const struct difference *difference, enum gputune_type type, const char *name);
/* "c[77]", or "byte 308 of c" where the type is unknown. */
struct phrase element_name(enum gputune_type type, const char *name, long long offset);
