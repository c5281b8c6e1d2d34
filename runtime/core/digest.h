/* 128-bit hashes, built up one part at a time from a zeroed digest. Stored keys are made of these. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct digest {
    uint64_t low, high;
};

void digest_add(struct digest *digest, const void *bytes, size_t size);
/* Null counts as empty. */
void digest_add_text(struct digest *digest, const char *text);
void digest_add_number(struct digest *digest, uint64_t number);
bool digest_equal(struct digest left, struct digest right);
