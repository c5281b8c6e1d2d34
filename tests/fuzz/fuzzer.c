/* The libFuzzer target, which `make fuzz` builds and runs. */
#include "translate.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t capacity);

struct part {
    size_t begin, end;
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (translate_bytes((const char *)bytes, length) == OUTCOME_INCONSISTENT)
        abort();
    return 0;
}

static bool is_among(uint8_t byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '_';
}

/* A word, a sign, or a run of them in which the brackets pair. */
static struct part choose_part(const uint8_t *bytes, size_t length, unsigned *seed) {
    size_t begin = (size_t)rand_r(seed) % length;
    while (begin && is_in_word(bytes[begin]) && is_in_word(bytes[begin - 1]))
        begin--;
    size_t end = begin, items = rand_r(seed) % 2 ? 1 : (size_t)rand_r(seed) % 24;
    for (size_t depth = 0; end < length && items; end++) {
        bool closes = is_among(bytes[end], ")]}");
        if (closes && !depth)
            break;
        depth += is_among(bytes[end], "([{") - closes;
        items -= !depth && !(is_in_word(bytes[end]) && end + 1 < length && is_in_word(bytes[end + 1]));
    }
    return (struct part){begin, end};
}

/* Most changes to bytes unpair a bracket, and the analysis then never runs. So every other change moves whole parts. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed) {
    if (!length || rand_r(&seed) % 2)
        return LLVMFuzzerMutate(bytes, length, capacity);
    struct part replaced = choose_part(bytes, length, &seed), copied = choose_part(bytes, length, &seed);
    int action = rand_r(&seed) % 3;
    if (action == 0)
        replaced.end = replaced.begin;
    else if (action == 1)
        copied.end = copied.begin;
    uint8_t copy[256];
    size_t added = copied.end - copied.begin, tail = length - replaced.end;
    if (added > sizeof copy || replaced.begin + added + tail > capacity)
        return LLVMFuzzerMutate(bytes, length, capacity);
    memcpy(copy, bytes + copied.begin, added);
    memmove(bytes + replaced.begin + added, bytes + replaced.end, tail);
    memcpy(bytes + replaced.begin, copy, added);
    return replaced.begin + added + tail;
}
