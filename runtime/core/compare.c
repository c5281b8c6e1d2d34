#include "core/compare.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, CHUNK_BYTES = 4096 };

static uint64_t infinity_bits(enum gputune_type type) {
    return type == GPUTUNE_HALF       ? 0x7c00
           : type == GPUTUNE_BFLOAT16 ? 0x7f80
           : type == GPUTUNE_FLOAT    ? 0x7f800000
                                      : 0x7ffULL << 52;
}

/* Magnitudes order as their bits do, so the median is found one digit at a time, without a copy to sort. */
double median_magnitude(enum gputune_type type, const void *elements, size_t count, const void *unlike) {
    unsigned width = 8 * element_size(type) - 1, top = (width - 1) / DIGIT_BITS * DIGIT_BITS;
    uint64_t prefix = 0, infinity = infinity_bits(type);
    size_t rank = 0;
    for (int shift = (int)top; shift >= 0; shift -= DIGIT_BITS) {
        size_t counts[DIGIT_VALUES] = {0}, total = 0;
        for (size_t index = 0; index < count; index++) {
            uint64_t whole = element_bits(type, elements, index), bits = whole & ((1ULL << width) - 1);
            if (bits && bits < infinity && bits >> shift >> DIGIT_BITS == prefix &&
                !(unlike && whole == element_bits(type, unlike, index))) {
                counts[bits >> shift & (DIGIT_VALUES - 1)]++;
                total++;
            }
        }
        if (!total)
            return 0;
        if (shift == (int)top)
            rank = (total - 1) / 2;
        unsigned digit = 0;
        while (rank >= counts[digit])
            rank -= counts[digit++];
        prefix = prefix << DIGIT_BITS | digit;
    }
    return element_real(type, prefix);
}

static double relative_tolerance(enum gputune_type type, struct tolerance tolerance) {
    if (tolerance.relative >= 0)
        return tolerance.relative;
    return type == GPUTUNE_DOUBLE ? 1e-10 : type == GPUTUNE_FLOAT ? 1e-4 : 2e-2;
}

/* A buffer may be mostly something else, such as a table of "infinities" of which the launch writes one row, so the
 * written elements' median is a bound too. Where the buffer held its answer already, a variant's differences stand in
 * for what is written. Below zero for no scale. */
static double scale_of(const struct expectation *expected, const void *actual) {
    size_t count = expected->size / element_size(expected->type);
    double whole = median_magnitude(expected->type, expected->bytes, count, NULL), written = whole;
    if (expected->before)
        written = median_magnitude(expected->type, expected->bytes, count,
                                   memcmp(expected->before, expected->bytes, expected->size) != 0 ? expected->before
                                                                                                  : actual);
    return fmin(whole, written) > 0 ? fmin(whole, written) : -1;
}

struct comparison {
    const struct expectation *expected;
    const void *actual;
    struct tolerance tolerance;
    double scale; /* zero until it is needed, which is seldom */
    struct difference difference;
};

static bool reals_match(struct comparison *comparison, double truth, double value) {
    struct tolerance tolerance = comparison->tolerance;
    if (!isfinite(truth) || !isfinite(value) || tolerance.is_exact)
        return truth == value || (isnan(truth) && isnan(value));
    double relative = relative_tolerance(comparison->expected->type, tolerance);
    double excess = fabs(value - truth) - relative * fabs(truth);
    if (excess <= 0 || tolerance.absolute >= 0)
        return excess <= fmax(tolerance.absolute, 0);
    if (comparison->scale == 0)
        comparison->scale = scale_of(comparison->expected, comparison->actual);
    return excess <= relative * comparison->scale;
}

static void note(struct difference *difference, size_t index, uint64_t expected_bits, uint64_t actual_bits) {
    if (difference->count++ == 0)
        *difference = (struct difference){1, index, difference->total, expected_bits, actual_bits};
}

static void compare_elements(struct comparison *comparison, size_t begin, size_t end) {
    enum gputune_type type = comparison->expected->type;
    for (size_t index = begin; index < end; index++) {
        uint64_t truth = element_bits(type, comparison->expected->bytes, index),
                 value = element_bits(type, comparison->actual, index);
        if (truth != value && !(element_is_floating(type) &&
                                reals_match(comparison, element_real(type, truth), element_real(type, value))))
            note(&comparison->difference, index, truth, value);
    }
}

struct difference compare(const struct expectation *expected, const void *actual, struct tolerance tolerance) {
    const char *truth = expected->bytes, *values = actual;
    size_t size = element_size(expected->type), whole_bytes = expected->size / size * size;
    struct comparison comparison = {expected, actual, tolerance, 0, {.total = (expected->size + size - 1) / size}};
    for (size_t begin = 0; begin < whole_bytes; begin += CHUNK_BYTES) {
        size_t length = whole_bytes - begin < CHUNK_BYTES ? whole_bytes - begin : CHUNK_BYTES;
        if (memcmp(truth + begin, values + begin, length) != 0)
            compare_elements(&comparison, begin / size, (begin + length) / size);
    }
    /* An allocation may end in the middle of an element. */
    uint64_t truth_tail = 0, value_tail = 0;
    memcpy(&truth_tail, truth + whole_bytes, expected->size - whole_bytes);
    memcpy(&value_tail, values + whole_bytes, expected->size - whole_bytes);
    if (truth_tail != value_tail)
        note(&comparison.difference, whole_bytes / size, truth_tail, value_tail);
    return comparison.difference;
}

static struct phrase value_text(enum gputune_type type, uint64_t bits) {
    if (element_is_floating(type))
        return phrase_format("%.*g", type == GPUTUNE_DOUBLE ? 17 : 9, element_real(type, bits));
    if (element_is_signed(type))
        return phrase_format("%lld", element_integer(type, bits));
    return phrase_format("%llu", (unsigned long long)bits);
}

struct phrase element_name(enum gputune_type type, const char *name, long long offset) {
    if (type == GPUTUNE_OPAQUE)
        return phrase_format("byte %lld of %s", offset, name);
    return phrase_format("%s[%lld]", name, offset / (long long)element_size(type));
}

struct phrase difference_describe(const struct difference *difference, enum gputune_type type, const char *name,
                                  long long offset) {
    struct phrase phrase = element_name(type, name, offset + (long long)(difference->first * element_size(type)));
    phrase_add(&phrase, " is %s, not %s; %zu of %zu %s differ", value_text(type, difference->actual_bits).text,
               value_text(type, difference->expected_bits).text, difference->count, difference->total,
               type == GPUTUNE_OPAQUE ? "bytes" : "elements");
    return phrase;
}

struct phrase difference_describe_number(const struct difference *difference, enum gputune_type type,
                                         const char *name) {
    return phrase_format("%s is %s, not %s", name, value_text(type, difference->actual_bits).text,
                         value_text(type, difference->expected_bits).text);
}
