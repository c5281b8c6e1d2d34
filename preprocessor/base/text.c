#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { LONGEST_SUGGESTION = 64 };

static char *extend(struct text *text, size_t length) {
    text->bytes = arena_reserve(text->arena, text->bytes, text->length, text->length + length + 1, &text->capacity, 1);
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void text_append(struct text *text, const char *bytes, size_t length) {
    memcpy(extend(text, length), bytes, length);
}

void text_add(struct text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_format(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(text, length), length + 1, format, arguments);
    va_end(arguments);
}

void text_add_quoted(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\' || (at[0] == '?' && at > string && at[-1] == '?'))
            text_format(text, "\\%c", *at);
        else if ((unsigned char)*at < ' ')
            text_format(text, "\\%03o", (unsigned)*at);
        else
            text_append(text, at, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

bool string_equal(const char *left, const char *right) {
    return strcmp(left, right) == 0;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}

bool string_among(const char *string, const char *words) {
    for (const char *word = words; *string && (word = strchr(word, *string)); word++) {
        if (word != words && word[-1] != ' ')
            continue;
        size_t length = 1;
        while (string[length] && string[length] == word[length])
            length++;
        if (!string[length] && (word[length] == ' ' || !word[length]))
            return true;
    }
    return false;
}

const char *string_digest(struct arena *arena, const char *bytes, size_t length) {
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

/* Levenshtein distance, blind to letter case. */
static size_t edit_distance(const char *left, const char *right) {
    size_t row[LONGEST_SUGGESTION + 1] = {0}, length = strlen(right);
    for (size_t column = 0; column <= length; column++)
        row[column] = column;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            size_t replaced = diagonal + (tolower((unsigned char)*left) != tolower((unsigned char)right[column - 1]));
            diagonal = row[column];
            row[column] = smaller(replaced, smaller(row[column], row[column - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate) {
    if (strlen(candidate) > LONGEST_SUGGESTION ||
        strnlen(suggestion->wanted, LONGEST_SUGGESTION + 1) > LONGEST_SUGGESTION ||
        string_equal(candidate, suggestion->wanted))
        return;
    size_t distance = edit_distance(suggestion->wanted, candidate);
    bool is_near = distance <= smaller(2, strlen(suggestion->wanted) / 2);
    /* Two swapped letters cost as much as two wrong ones, and are the likelier slip. */
    distance = 2 * distance - (strspn(suggestion->wanted, candidate) == strlen(suggestion->wanted) && distance);
    if (is_near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
