/* Generated code that remembers which of its parts the user wrote, so that errors there point at the user's file. */
#pragma once
#include "testing/test.h"

struct origin {
    size_t begin, end; /* in the text */
    struct location where;
};

struct writer {
    struct text text;
    VECTOR(struct origin) origins;
    const char *path;        /* of the user's file, as the code names it */
    bool renumbers;          /* lines with the user's code get #line */
    const struct test *test; /* being written */

    size_t depth, line_count;
    size_t line_begin;           /* where the line in hand begins */
    struct location line_origin; /* of its first part that the user wrote; no source if there is none */
};

void write_text(struct writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The user's tokens. A template's type stands as the type that the test gives it. */
void write_span(struct writer *writer, struct span span);
/* The same without const and the like. */
void write_type(struct writer *writer, struct span type);
/* Ends the line in hand with this text. Braces at the ends of lines indent what is between them. */
void write_line(struct writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void write_blank_line(struct writer *writer);
/* Whole lines, as they are. */
void write_verbatim(struct writer *writer, const char *lines);

/* `wanted`, changed if the user's file gives that name a meaning that generated code would clash with. */
const char *writer_fresh_name(const struct writer *writer, const char *wanted);
/* The place in the user's files that this part of the text was copied from; no source if it was generated. */
struct location writer_origin(const struct writer *writer, struct location where);
/* Whether the user's file gives host code no function or macro of that name. */
bool lacks_on_host(const struct symbol *function);
