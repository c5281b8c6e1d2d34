/* The kernels that check and prepare trials. Their threads share nothing but atomics, so they also run one by one on a
 * CPU. */
#include "summary.h"

typedef unsigned long long word;

static __device__ word first_index() {
    return blockIdx.x * (word)blockDim.x + threadIdx.x;
}

static __device__ word thread_count() {
    return gridDim.x * (word)blockDim.x;
}

static __device__ word scramble(word bits) {
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
    return bits ^ bits >> 32;
}

/* The buffer is bytes `skip` to `end` of `live`, which is aligned; `start` is the same before the launch.
 * The digest is a sum of hashes of each word with its position, so the order of adding does not matter. */
extern "C" __global__ void summarize(const word *live, const word *start, word skip, word end, summary *total) {
    summary own = {};
    for (word index = first_index(); 8 * index < end; index += thread_count()) {
        word mask = index ? ~0ULL : ~0ULL << 8 * skip;
        if (end - 8 * index < 8)
            mask &= ~(~0ULL << 8 * (end - 8 * index));
        word value = live[index] & mask, change = value ^ (start[index] & mask), place = scramble(index + 1);
        own.digest_low += scramble(value + place);
        own.digest_high += scramble(value * 0x9e3779b97f4a7c15ULL ^ place);
        if (change && !own.changed_words)
            own.not_first_change = ~(8 * index + (__ffsll((long long)change) - 1) / 8 - skip);
        own.changed_words += change != 0;
        own.changed_to_nonzero += change && value;
    }
    atomicAdd(&total->digest_low, own.digest_low);
    atomicAdd(&total->digest_high, own.digest_high);
    if (own.changed_words) {
        atomicAdd(&total->changed_words, own.changed_words);
        atomicAdd(&total->changed_to_nonzero, own.changed_to_nonzero);
        atomicMax(&total->not_first_change, own.not_first_change);
    }
}

/* Flips `bits` in the first byte of every `stride`, which is a power of two. */
extern "C" __global__ void spoil(unsigned char *probe, const unsigned char *result, word size, word stride, word bits) {
    for (word index = first_index(); index < size; index += thread_count())
        probe[index] = result[index] ^ (index & (stride - 1) ? 0 : bits);
}

/* Halves each element of `unit` bytes: a float if it has `fraction_bits`. Every integer counts as signed, so that all
 * ones, the usual "none", stay what they are. */
extern "C" __global__ void halve(unsigned char *probe, const unsigned char *result, word size, word unit,
                                 word fraction_bits) {
    for (word begin = first_index() * unit; begin < size; begin += thread_count() * unit) {
        word bits = 0, sign = 1ULL << (8 * unit - 1), length = size - begin < unit ? size - begin : unit;
        for (word byte = 0; byte < length; byte++)
            bits |= (word)result[begin + byte] << 8 * byte;
        if (!fraction_bits)
            bits = bits >> 1 | (bits & sign);
        else if ((bits & ~sign) >> fraction_bits)
            bits -= 1ULL << fraction_bits;
        for (word byte = 0; byte < length; byte++)
            probe[begin + byte] = (unsigned char)(bits >> 8 * byte);
    }
}

/* Takes into `start` each whole `unit` of the probe that a launch has changed, and counts them. */
extern "C" __global__ void keep_overwritten(unsigned char *start, const unsigned char *probe, const unsigned char *live,
                                            word size, word unit, word *total) {
    word count = 0;
    for (word begin = first_index() * unit; begin + unit <= size; begin += thread_count() * unit) {
        bool is_overwritten = false;
        for (word index = begin; index < begin + unit; index++)
            is_overwritten |= live[index] != probe[index];
        for (word index = begin; is_overwritten && index < begin + unit; index++)
            start[index] = probe[index];
        count += is_overwritten;
    }
    if (count)
        atomicAdd(total, count);
}

/* Holds the stream until the host has queued all that is timed. It gives up in the end, so that it cannot deadlock. */
extern "C" __global__ void gate(const volatile int *is_open) {
    for (long long began = clock64(); !*is_open && clock64() - began < 200000000;)
        ;
}
