#include "core/element.h"

#include <math.h>
#include <string.h>

size_t element_size(enum gputune_type type) {
    static const unsigned char sizes[] = {
        [GPUTUNE_OPAQUE] = 1,   [GPUTUNE_INT8] = 1,   [GPUTUNE_INT16] = 2,  [GPUTUNE_INT32] = 4,  [GPUTUNE_INT64] = 8,
        [GPUTUNE_UINT8] = 1,    [GPUTUNE_UINT16] = 2, [GPUTUNE_UINT32] = 4, [GPUTUNE_UINT64] = 8, [GPUTUNE_HALF] = 2,
        [GPUTUNE_BFLOAT16] = 2, [GPUTUNE_FLOAT] = 4,  [GPUTUNE_DOUBLE] = 8,
    };
    return sizes[type];
}

bool element_is_floating(enum gputune_type type) {
    return type >= GPUTUNE_HALF;
}

bool element_is_signed(enum gputune_type type) {
    return type >= GPUTUNE_INT8 && type <= GPUTUNE_INT64;
}

/* Every host of a CUDA device is little-endian. The constant sizes let each copy be one load. */
uint64_t element_bits(enum gputune_type type, const void *elements, size_t index) {
    const unsigned char *bytes = elements;
    uint64_t bits = 0;
    switch (element_size(type)) {
    case 2:
        memcpy(&bits, bytes + 2 * index, 2);
        return bits;
    case 4:
        memcpy(&bits, bytes + 4 * index, 4);
        return bits;
    case 8:
        memcpy(&bits, bytes + 8 * index, 8);
        return bits;
    default:
        return bytes[index];
    }
}

long long element_integer(enum gputune_type type, uint64_t bits) {
    uint64_t sign = element_is_signed(type) ? 1ULL << (8 * element_size(type) - 1) : 0;
    return (long long)((bits ^ sign) - sign);
}

static double real_of_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

double element_real(enum gputune_type type, uint64_t bits) {
    union {
        uint64_t bits;
        float single;
        double full;
    } value = {type == GPUTUNE_BFLOAT16 ? bits << 16 : bits};
    if (type == GPUTUNE_HALF)
        return real_of_half(bits);
    return type == GPUTUNE_DOUBLE ? value.full : value.single;
}
