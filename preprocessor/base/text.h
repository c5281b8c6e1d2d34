/* A string that grows in an arena, and small operations on strings. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

struct text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds `string` as a C string literal. */
void text_add_quoted(struct text *text, const char *string);
const char *text_string(const struct text *text);

bool string_equal(const char *left, const char *right);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* `words` is a list separated by single spaces. */
bool string_among(const char *string, const char *words);
/* The hash of the bytes, as 32 hexadecimal digits. */
const char *string_digest(struct arena *arena, const char *bytes, size_t length);

/* Keeps the candidate that `wanted` most likely is a misspelling of; `best` stays null if none is near. */
struct suggestion {
    const char *wanted, *best;
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
