/* A short text for people, held by value. What does not fit is cut off. */
#pragma once
#include <jansson.h>

struct phrase {
    char text[400];
};

struct phrase phrase_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
void phrase_add(struct phrase *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Paths and source text may be in any encoding, and JSON may not: there, '?' stands for bytes outside UTF-8. */
json_t *json_from_bytes(const char *text);
