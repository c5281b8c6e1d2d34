#include "core/digest.h"

#include <string.h>
#include <xxhash.h>

static void fold(struct digest *digest, uint64_t low, uint64_t high) {
    uint64_t parts[] = {digest->low, digest->high, low, high};
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    *digest = (struct digest){hash.low64, hash.high64};
}

void digest_add(struct digest *digest, const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    fold(digest, hash.low64, hash.high64);
}

void digest_add_text(struct digest *digest, const char *text) {
    digest_add(digest, text, text ? strlen(text) : 0);
}

void digest_add_number(struct digest *digest, uint64_t number) {
    fold(digest, number, 0);
}

bool digest_equal(struct digest left, struct digest right) {
    return left.low == right.low && left.high == right.high;
}
